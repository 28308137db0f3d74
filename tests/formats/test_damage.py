"""What `benchmarks.fuzz` has found, and inputs of the same kinds."""

import base64
import math
from contextlib import closing

import pytest
from msgspec.structs import replace

from app.hub import inspector
from app.hub.keys import load_keys
from app.match import demonstration
from app.memory import recall
from app.site.loading import load_site
from app.study.protocol import load_study
from app.study.results import Results
from engine.errors import UserError
from engine.events import AddObject, Sample
from engine.files import user_folder
from engine.network import protocol as wire
from engine.network.certificates import Authority
from engine.network.journal import Journal
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from engine.world.world import World
from games.file import load_game
from tests.formats.kept import FOLDER, content, put
from tracking.logs.read import read_log
from tracking.player import Player
from tracking.recording.format import SAMPLES
from tracking.recording.output import Output
from tracking.recording.writer import Recorder
from tracking.table import to_table
from ui.report.files import write_report

JSON_READERS = {
    "memory.json": recall,
    "keys.json": lambda: load_keys(user_folder()),
    "001-P1/progress.json": lambda: (
        Results(user_folder(), load_study(str(FOLDER / "protocol.toml")).protocol, "P1", None, True).progress
    ),
}


@pytest.mark.parametrize("name", JSON_READERS)
def test_a_kept_json_file_may_have_a_byte_order_mark_but_no_other_encoding_or_endless_nesting(name):
    path, read = put(name), JSON_READERS[name]
    good, opened = path.read_bytes(), read()
    path.write_bytes(b"\xef\xbb\xbf" + good)
    assert read() == opened
    latin = good.replace("Zoë".encode(), b"Zo\xeb").replace(b"P1", b"P\xeb").replace(b"BEGIN", b"\xeb")
    for bad in (latin, b'{"more":' + b"[" * 100_000):
        path.write_bytes(bad)
        with pytest.raises(UserError, match="is damaged"):
            read()


def test_a_key_on_an_unknown_curve_is_called_damaged():
    identity = Authority.create().issue("seat-1.0")
    first, *lines, last = identity.key.splitlines()
    spoilt = base64.b64decode("".join(lines)).replace(b"\x3d\x03\x01\x07", b"\x3d\x37\x01\x07")
    with pytest.raises(ValueError, match="not supported"):
        _ = replace(identity, key=f"{first}\n{base64.encodebytes(spoilt).decode()}{last}\n").name


def test_a_report_of_a_racquet_of_no_size_is_refused(tmp_path):
    match = demonstration(load_game("squash"), Player())
    with Recorder(tmp_path / "a.mcap", {}, False) as recorder:
        while not match.game.snapshot.score.hits and match.game.ticks < 5000:
            match.tick()
            shown = match.game.snapshot
            recorder.add(
                [], [], replace(shown, things=tuple(replace(it, size=(0, 0, 0)) for it in shown.things))
            )
    with pytest.raises(UserError, match="no game could have"):
        write_report(tmp_path / "a.mcap", tmp_path / "a.html", False)


def test_a_protocols_game_may_be_too_long_for_a_files_name():
    (path := put("protocol.toml")).write_bytes(content("protocol.toml").replace(b"squash", b"x" * 5000))
    with pytest.raises(UserError, match=r"protocol\.toml: game: "):
        load_study(str(path))


@pytest.mark.parametrize(
    "table",
    [
        '[[application]]\nname = "a"\nworld = "LONG"',
        '[[tracker]]\nname = "a"\ndevice = "log:LONG"',
        '[[screen]]\nname = "a"\nblend_mask = "LONG"\n'
        "lower_left = [0, 0, -1]\nlower_right = [1, 0, -1]\nupper_left = [0, 1, -1]",
    ],
)
def test_so_may_any_file_that_a_site_names(tmp_path, table):
    (path := tmp_path / "site.toml").write_text("version = 1\n" + table.replace("LONG", "x" * 300))
    with pytest.raises(UserError, match=r"there is no (game or )?file"):
        load_site(str(path))
    with pytest.raises(UserError, match="there is no game or file"):
        load_game("x" * 300)


def test_a_sample_at_no_time_is_damage(tmp_path):
    match, path = demonstration(load_game("squash"), Player()), tmp_path / "a.mcap"
    with Recorder(path, {}, False) as recorder:
        recorder.add([match.samples[0]._replace(time_s=math.inf)], [], match.game.snapshot)
    with pytest.raises(UserError, match="time is not a number"):
        write_report(path, tmp_path / "a.html", False)


def test_a_hub_does_not_count_up_to_billions_of_seats():
    put("keys.json").write_bytes(content("keys.json").replace(b'"seats":3', b'"seats":2147483648'))
    with pytest.raises(UserError, match="seats"):
        load_keys(user_folder())


def test_a_journal_whose_schema_is_not_text_is_called_damaged():
    (path := put("rooms.sqlite")).write_bytes(
        content("rooms.sqlite").replace(b"sqlite_auto", b"sqlit\xa4_auto")
    )
    with pytest.raises(UserError, match="move it away"):
        Journal(path)


@pytest.mark.parametrize("event", [wire.Gone(), wire.Unlock("blue", "")])
def test_a_journal_whose_entries_do_not_fit_its_room_is_called_damaged(tmp_path, event):
    state = inspector.load(str(FOLDER / "world.toml"), 10, False)[0]["yard"]
    with closing(Journal(tmp_path / "rooms.sqlite")) as journal:
        journal.save("yard", state)
        journal.append("yard", wire.Entry(1, 2, state.mark, 67, 0, event))
        with pytest.raises(UserError, match="is damaged"):
            journal.load("yard")


def test_an_edit_from_another_machine_may_hold_a_table_whose_keys_are_not_text():
    edit = AddObject({"name": "new", "type": "solid", "frames": [{7: "x"}]})
    with pytest.raises(UserError, match="must be a table"):
        World(load_game("paddle")).apply(edit)


@pytest.mark.filterwarnings("error")
def test_a_huge_quaternion_before_an_unfinished_line_is_refused_without_a_warning(tmp_path):
    rows = "time,sensor,x,y,z,qx,qy,qz,qw\n0,hand,0,1,0,0,1e308,0,0.8\n1,hand,0,1,0,0,0,0.8,0.6"
    (tmp_path / "log.csv").write_text(rows)
    with pytest.raises(UserError, match="line 2: the quaternion"):
        read_log(tmp_path / "log.csv")


@pytest.mark.filterwarnings("error")
def test_a_report_of_impossible_numbers_is_refused_and_leaves_no_file(tmp_path):
    samples = [Sample(time_s, "hand", Pose((0.0, 1e308, 0.0), NO_ROTATION), time_s) for time_s in (0.0, 0.1)]
    with (path := tmp_path / "far.mcap").open("wb") as file:
        output = Output(file, None)
        output.add(SAMPLES, 0, to_table(samples).tobytes())
        output.finish()
    with pytest.raises(UserError, match="no game could have"):
        write_report(path, tmp_path / "far.html", False)
    assert list(tmp_path.iterdir()) == [path]
