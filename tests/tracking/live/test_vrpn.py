import csv
import socket
import struct
import threading
from contextlib import contextmanager, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from tests.tracking.bench import at_least, read_until
from tracking.live.tracker import LiveTracker
from tracking.live.vrpn import COOKIE, BrokenStream, Messages


def message(sender, kind, body):
    return struct.pack(">3I2iI", 24 + len(body), 7, 0, sender, kind, 0) + body + b"\xee" * (-len(body) % 8)


def naming(kind, number, name):
    return message(number, kind, struct.pack(">I", len(name) + 1) + name + b"\0")


def pose(sender, sensor=0):
    return message(sender, 9, struct.pack(">i4x7d", sensor, 1, 2, 3, 0, 0, 0, 1))


NAMES = [naming(-1, 3, b"Wand"), naming(-1, 4, b"Wand1"), naming(-2, 9, b"vrpn_Tracker Pos_Quat")]
GREETING = COOKIE + b"".join(NAMES)


@contextmanager
def serving(*sessions):
    """Sends each session to one client in turn, and hangs up."""

    def serve():
        with suppress(OSError):
            for session in sessions:
                with server.accept()[0] as client:
                    client.sendall(session[:24])
                    cookies.append(client.recv(24))
                    client.sendall(session[24:])

    cookies = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        thread = threading.Thread(target=serve)
        thread.start()
        yield server.getsockname()[1]
        thread.join()
    assert set(cookies) == {b"vrpn: ver. 07.38  0\0\0\0\0\0"}


@pytest.mark.parametrize("name", ["Tracker0", "Tracker1"])
@pytest.mark.parametrize("size", [1, 37, 99999])
def test_real_traffic_reads_as_vrpns_own_client_read_it(data, name, size):
    traffic, messages = (data / "vrpn" / "server.bin").read_bytes(), Messages(name)
    poses = [pose for at in range(0, len(traffic), size) for pose in messages.feed(traffic[at : at + size])]
    with (data / "vrpn" / "expected.csv").open() as file:
        expected = [
            [float(cell) for cell in (row[0], *row[2:])] for row in csv.reader(file) if row[1] == name
        ]
    for (time_s, reading), row in zip(poses, expected, strict=True):
        assert [time_s, reading.station - 1, *reading.position, *reading.rotation] == pytest.approx(
            row, abs=1e-6
        )
    held = [reading.buttons for _, reading in poses]
    assert [now for before, now in zip([0, *held], held, strict=False) if now != before] == [1, 0, 1, 0]


def test_real_traffic_through_the_driver(data):
    traffic = (data / "vrpn" / "server.bin").read_bytes()
    with serving(traffic) as port, LiveTracker(f"vrpn:Tracker0@127.0.0.1:{port}", axes="tracker") as tracker:
        samples = read_until(tracker, at_least(240))
        assert tracker.stations() == ("1", "2")
    assert samples[0].pose.position == pytest.approx((-0.18415, -0.0762, -0.3175))
    assert samples[-2].time_s - samples[0].time_s == pytest.approx(2, abs=0.1)


def test_it_reconnects_to_a_server_that_hung_up():
    sessions = [GREETING + pose(4) + pose(3), GREETING + pose(3, sensor=1)]
    with serving(*sessions) as port, LiveTracker(f"vrpn:Wand@127.0.0.1:{port}", axes="room") as tracker:
        samples = read_until(tracker, at_least(2))
    assert [(sample.sensor, sample.pose.position) for sample in samples] == [
        ("1", (1, 2, 3)),
        ("2", (1, 2, 3)),
    ]


def test_no_server_or_another_protocol_is_reported():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        spec = f"vrpn:Wand@127.0.0.1:{closed.getsockname()[1]}"
        with LiveTracker(spec, axes="room") as tracker, pytest.raises(UserError, match="cannot reach"):
            read_until(tracker, at_least(1))
    with pytest.raises(BrokenStream, match="version 7"):
        Messages("Wand").feed(b"HTTP/1.1 400 Bad Request\r\n")


def test_a_wrong_name_is_answered_with_the_right_ones():
    with serving(GREETING + pose(3)) as port:
        spec = f"vrpn:wand@127.0.0.1:{port}"
        with LiveTracker(spec, axes="room") as tracker, pytest.raises(UserError, match="Wand, Wand1"):
            read_until(tracker, at_least(1))


@given(
    st.lists(
        st.binary(max_size=30)
        | st.builds(message, st.integers(2, 4), st.integers(-2, 12), st.binary(max_size=70))
    )
)
def test_any_stream_is_read_or_called_broken(pieces):
    messages = Messages("Wand")
    kinds = [b"vrpn_Button Change", b"vrpn_Button States", b"vrpn_Base text_message"]
    messages.feed(GREETING + b"".join(naming(-2, 10 + n, kind) for n, kind in enumerate(kinds)))
    with suppress(BrokenStream):
        for piece in pieces:
            assert all(
                0 < reading.station <= 200 and reading.buttons < 256 for _, reading in messages.feed(piece)
            )
