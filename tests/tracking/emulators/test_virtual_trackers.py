import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from engine.spatial.pose import Pose
from tests.tracking.bench import say, virtual
from tests.tracking.devices.worked import POSES, WORKED
from tracking.emulators.catalogue import EMULATORS
from tracking.emulators.wire import Wire


def posed(station, time_s):
    inches, angles = POSES[station - 1]
    rotation = Rotation.from_euler("ZYX", angles, degrees=True).as_quat(canonical=True)
    return Pose(tuple(np.multiply(inches, 0.0254).tolist()), tuple(rotation.tolist()))


@pytest.mark.parametrize(
    ("form", "name", "commands"),
    [
        ("fastrak angles", "fastrak", b"P"),
        ("fastrak quaternion", "fastrak", b"O1,2,11,1\rO2,2,11,1\rP"),
        ("fastrak floats", "fastrak", b"O1,2,11,1\rO2,2,11,1\rfP"),
        ("fastrak 16BIT", "fastrak", b"O1,18,20\rO2,18,20\rP"),
        ("isotrak binary", "isotrak", b"O2,11\rufC"),
        ("liberty angles", "patriot", b"p"),
        ("liberty floats", "liberty", b"o*,2,7\rf1\rc\r"),
        ("flock", "flock", b"\x50\x32\x02\x50\x23\x01\xf1\x5d\xf2\x5d\x42"),
    ],
)
def test_records_are_the_worked_bytes(form, name, commands):
    sent = say(virtual(name, 2, motion=posed), commands).replace(b"-0.00", b" 0.00")
    assert sent.startswith(b"".join(WORKED[form]))


def test_birds_records_are_the_worked_bytes():
    assert say(virtual("flock", motion=posed), b"\x42") == WORKED["bird angles"][0]
    second = virtual("flock", motion=lambda _, time_s: posed(2, time_s))
    assert say(second, b"\x5a\x42") == WORKED["bird matrix"][1]
    extended = virtual("flock", 2, motion=posed, extended_range=True)
    assert say(extended, b"\x42") == b""  # nothing runs before auto-config
    assert say(extended, b"\x50\x32\x03\x4f\x24") == bytes([0xD1, 0xE0, 0xE0]).ljust(14, b"\0")
    assert say(extended, b"\x50\x23\x01\xf2\x5d\xf3\x5d\x42") == b"".join(WORKED["flock with an ERC"])


def test_a_fastrak_answers_queries_and_mistakes():
    device = virtual("fastrak", 1)
    assert len(say(device, b"S")) == 55
    assert say(device, b"fuS").startswith(b"21S3F3")
    assert say(device, b"l1\rO1\r") == b"21l1000\r\n21O 2 4 1\r\n"
    assert say(device, b"\r").startswith(b"2 E*ERROR**ERROR* EC -99")
    assert b"EC  -3" in say(device, b"O9,2\r")
    assert say(device, b"\x19S", 1.0) == b""
    say(device, b"", 1.5)
    assert say(device, b"S").startswith(b"21S3F0")


def test_the_hemisphere_mirrors_unless_the_device_tracks_it():
    def crossing(station, time_s):
        return Pose((0.0254 - time_s, 0.508, 0.0), (0, 0, 0, 1))

    assert say(virtual("fastrak", motion=crossing), b"C").splitlines()[-1][10:17] == b" -20.00"
    assert say(virtual("fastrak", motion=crossing), b"H1,0,0,0\rC").splitlines()[-1][10:17] == b"  20.00"


@pytest.mark.parametrize(("baud", "records"), [(115200, 120), (9600, 20)])
def test_the_line_sets_the_pace_and_stations_keep_their_order(baud, records):
    lines = say(virtual("fastrak", 3, wire=Wire(baud)), b"C", 1.0).splitlines()
    assert len(lines) == pytest.approx(records, abs=1)
    assert [line[:2] for line in lines[:6]] == [b"01", b"02", b"03"] * 2


def test_a_stylus_pauses_a_fastrak_unless_told_not_to():
    assert len(say(virtual("fastrak", faults=["press@0.1+0.1"]), b"C", 1.0).splitlines()) < 15
    assert len(say(virtual("fastrak", faults=["press@0.1+0.1"]), b"e1,0\rC", 1.0).splitlines()) > 115


def test_a_liberty_stops_on_a_poll_and_greets_after_a_reboot():
    device = virtual("liberty", 3)
    assert say(device, b"\x150\r") == b"00u  00070007\r\n"
    assert say(device, b"S\r") == b"Invalid Command\r\n"
    say(device, b"C\r")
    say(device, b"P")
    assert say(device, b"\x19\r", 3.0) == b"LIBERTY Ready!\r\n"


WORDS = [
    b"O1,",
    b"O",
    b"H1,",
    b"*,",
    b"\r",
    b"P",
    b"C",
    b"f",
    b"F1",
    b"1e999",
    b"2,",
    b"51",
    b"\x50",
    b"\x4f",
    b"B1",
]


@pytest.mark.parametrize("name", EMULATORS)
@given(st.lists(st.binary(max_size=6) | st.sampled_from(WORDS), max_size=40))
def test_no_commands_break_a_device(name, words):
    device = virtual(name, 2)
    say(device, b"".join(words), 0.02)
    assert math.isfinite(device.wire.free_s)


def test_a_reboot_ends_by_itself():
    assert b"Ready!" in say(virtual("patriot", 1, ["reboot@0.5"]), b"C\r", 3.0)
