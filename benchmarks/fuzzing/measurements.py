"""Parsers of what trackers measure, and of recordings."""

from contextlib import closing
from functools import partial

from mcap.reader import make_reader
from mcap.writer import Writer

from app.memory import Memory
from app.replaying import replay_game
from app.session import Session
from app.source import Choice
from app.viewing import Viewing
from benchmarks.fuzzing.mutations import TEXT, as_bytes, as_json, as_msgpack
from benchmarks.fuzzing.reading import finite, saved
from engine.errors import UserError
from engine.files import user_folder
from games.file import load_game
from tests.tracking.devices.formats import FORMATS, records_of
from tests.tracking.live import test_vrpn as vrpn
from tests.tracking.logs.test_mocap import skeleton
from tests.tracking.logs.test_text import SAVED_AS
from tracking.devices.reading import Fault
from tracking.live.vrpn import BrokenStream, Messages
from tracking.logs.read import LogOptions, read_log
from ui.report.files import write_report


def log(path, **options):
    table = read_log(path, LogOptions(**options))
    finite(table["time_s"], table["position"], table["rotation"])


def logs():
    for text in SAVED_AS.values():
        yield text.encode(), TEXT, saved("log.csv", log)
    lab = saved("log.txt", partial(log, units="in", axes="tracker", rate=60.0))
    yield b"x1 y1 z1 a1 e1 r1 x2 y2 z2 a2 e2 r2\n" + b"10.5 2 -3 90 10 5 12 1 -8 0 45 170\n" * 4, TEXT, lab
    yield b"X;Y;Z;r11;r12;r13;r21;r22;r23;r31;r32;r33\n" + b"1,5;2;3;1;0;0;0;1;0;0;0;1\n" * 4, TEXT, lab


def bvh():
    for names in ("biovision", "mixamo", "acclaim"):
        yield skeleton(names, 30).encode(), TEXT, saved("take.bvh", log)


def captures():
    for form, (device, *_) in FORMATS.items():
        records = records_of(form, 12)
        if device == "flock":  # as at power-on, with no byte for the button
            records = [record[:14] + record[15:] for record in records]
        yield b"".join(records), (as_bytes,), saved("raw", partial(log, device=device))


def decoders():
    def read(decoder, data):
        whole, cut = decoder().feed(data), decoder()
        pieces = [reading for at in range(0, len(data), 7) for reading in cut.feed(data[at : at + 7])]
        finite(
            *(
                reading.position + reading.rotation
                for reading in whole + pieces
                if reading.fault <= Fault.SELF_TEST
            )
        )

    for form, (*_, decoder) in FORMATS.items():
        yield b"".join(records_of(form, 12)), (as_bytes,), partial(read, decoder)


def vrpn_streams():
    def read(data):
        try:
            finite(*((time_s, *it.position, *it.rotation) for time_s, it in Messages("Wand").feed(data)))
        except BrokenStream as error:
            raise UserError(error) from None

    stream = vrpn.GREETING
    for kind, name in enumerate((b"vrpn_Button Change", b"vrpn_Button States", b"vrpn_Base text_message")):
        stream += vrpn.naming(-2, kind, name) + vrpn.message(3, kind, b"\0\0\0\1" * 2) + vrpn.pose(3)
    yield stream, (as_bytes,), read


def recordings():
    """Checksums stop nearly all damage to the file, so each message is also spoilt inside a sound one."""

    def read(path):
        write_report(path, user_folder() / "report.html", True)
        replay_game(path, Viewing(headless=True), True, None)

    def with_message(place, data):
        with (path := user_folder() / "made.mcap").open("wb") as file:
            writer = Writer(file)
            writer.start()
            channels = {topic: writer.register_channel(topic, "", 0) for topic in sorted(dict(found))}
            for index, (topic, message) in enumerate(found):
                writer.add_message(
                    channels[topic], message.log_time, data if index == place else message.data, 0
                )
            writer.finish()
        read(path)

    with closing(Session(Choice(autoplay=4), None, Memory())) as session:
        match = session.start(load_game("squash"))
        session.record(match, good := user_folder() / "good.mcap")
        for _ in range(200):
            match.tick()
    with good.open("rb") as file:
        found = [
            (channel.topic, it)
            for _, channel, it in make_reader(file).iter_messages()
            if channel.topic != "/tf"
        ]
    yield good.read_bytes(), (as_bytes,), saved("a.mcap", read)
    for place, (_, message) in enumerate(found):
        yield message.data, (as_json, as_msgpack, as_msgpack, as_bytes), partial(with_message, place)


PARSERS = (logs, bvh, captures, decoders, vrpn_streams, recordings)
