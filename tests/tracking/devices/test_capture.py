import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine.errors import UserError
from tests.tracking.bench import RADPS, circling, say, virtual
from tests.tracking.devices.formats import FORMATS
from tests.tracking.devices.worked import POSES, WORKED
from tracking.devices.axes import to_room, to_tracker
from tracking.devices.capture import read_capture
from tracking.devices.reading import INCH_M, angles_deg
from tracking.logs.read import LogOptions, read_log


@pytest.mark.parametrize(
    ("name", "stations", "commands"),
    [
        ("fastrak", 3, b"C"),
        ("isotrak", 2, b"C"),
        ("liberty", 1, b"F1\rO*,2,7\rC\r"),
        ("patriot", 2, b"C\r"),
        ("flock", 1, b"\x40"),
        ("flock", 3, b"\x50\x32\x03\x50\x23\x01\x40"),
        ("fastrak", 2, b"fC"),
        ("fastrak", 1, b"O1,2,11,0\rfC"),
        ("patriot", 2, b"F1\rC\r"),
        ("patriot", 2, b"F1\rO*,2,7,8,9\rC\r"),
        ("fastrak", 2, FORMATS["fastrak"][2] + b"C"),
        ("isotrak", 2, FORMATS["isotrak text"][2] + b"C"),
        ("isotrak", 2, FORMATS["isotrak binary"][2] + b"C"),
        ("patriot", 2, FORMATS["patriot"][2] + b"C\r"),
    ],
)
def test_a_capture_gives_the_true_poses_at_the_true_times(name, stations, commands):
    device = virtual(name, stations)
    samples = read_capture(name, b"typed" + say(device, commands, 6 / RADPS))
    assert len(samples) > 80
    assert {sample.sensor for sample in samples} == {str(n + 1) for n in range(stations)}
    for sample in samples:
        truth = to_room(circling(int(sample.sensor), sample.time_s))
        assert sample.pose.position == pytest.approx(truth.position, abs=2e-4)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n", b"\r", b"\r\r\n", b"  \n"])
def test_commands_and_replies_in_a_terminal_capture_are_skipped(line_end):
    first, second = WORKED["fastrak angles"]
    capture = (
        b"S21S3F0  0      102.06\r\nP" + first + second + b"P" + first[:9] + b"c" + first[9:] + second + first
    )
    samples = read_capture("Fastrak", capture.replace(b"\r\n", line_end))
    assert [(round(s.time_s * 120), s.sensor) for s in samples] == [(0, "1"), (1, "2"), (3, "2"), (4, "1")]
    assert samples[0].pose.position == pytest.approx((0.127, 0.254, -0.508))


@pytest.mark.parametrize("name", ["fastrak", "isotrak", "liberty", "flock"])
@pytest.mark.parametrize("content", [b"", b"time,x\n1,2\n", bytes(range(256)) * 4])
def test_what_is_no_capture_is_refused(name, content):
    with pytest.raises(UserError, match="--device"):
        read_capture(name, content)


def test_a_bird_whose_scale_may_have_been_changed_is_refused():
    with pytest.raises(UserError, match="power-on"):
        read_capture("flock", say(virtual("flock"), b"\x5d\x4d\x01\x50\x03\x01\x00\x40"))


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("form", WORKED)
def test_every_worked_record_is_read_from_a_capture(form, typed):
    name = form.split()[0].replace("bird", "flock")
    poll = (b"B" if name == "flock" else b"P") * typed
    samples = read_capture(name, (poll + b"".join(WORKED[form])) * 3)
    assert len(samples) == 6
    for sample, (inches, angles) in zip(samples, POSES * 3, strict=True):
        position, rotation = to_tracker(sample.pose)
        sign = np.sign(position[0])  # a lone Bird leaps between the two poses, as if through the transmitter
        assert np.divide(position, sign * INCH_M) == pytest.approx(inches, abs=0.009)
        turn = Rotation.from_euler("ZYX", angles, degrees=True).inv() * Rotation.from_quat(rotation)
        assert turn.magnitude() < 5e-4


@pytest.mark.parametrize(
    ("record", "inches", "angles"),
    [
        (
            "303120 ac612442 aa268941 b2eb51c2 d781c9c2 81913f40 bf7cbf42 2030 0d0a",
            (41.095, 17.144, -52.480),
            (-100.754, 2.993, 95.744),
        ),
        ("303120 b816 4509 6a63 1c5c 2201 1922", (41.408, 17.604, -51.990), (-100.63, 3.56, 96.17)),
    ],
)
def test_bytes_from_a_real_fastrak(record, inches, angles):
    """From Utilities/polhemus/polhemusdata.txt in the GitHub repository dgobbi/AIGS."""
    (sample,) = read_capture("fastrak", bytes.fromhex(record))
    position, rotation = to_tracker(sample.pose)
    assert np.divide(position, INCH_M) == pytest.approx(inches, abs=0.001)
    assert angles_deg(rotation) == pytest.approx(angles, abs=0.01)


def test_records_are_read_before_and_after_a_change_of_format():
    parts = [b"".join(WORKED[f"fastrak {form}"]) for form in ("angles", "quaternion", "floats", "angles")]
    samples = read_capture("fastrak", b"O1,2,11,1\r".join(parts), rate_hz=10)
    assert [(s.time_s, s.sensor) for s in samples] == [(n / 20, "12"[n % 2]) for n in range(8)]


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("fastrak", b"uC"),
        ("fastrak", b"ufC"),
        ("isotrak", b"uC"),
        ("patriot", b"U1\rC\r"),
        ("liberty", b"U1\rF1\rC\r"),
    ],
)
def test_a_polhemus_that_was_set_to_centimetres(name, commands, tmp_path):
    (tmp_path / "capture").write_bytes(say(virtual(name), commands, 1 / RADPS))
    table = read_log(tmp_path / "capture", LogOptions("cm", device=name))
    truths = [to_room(circling(1, time_s)).position for time_s in table["time_s"]]
    assert table["position"] == pytest.approx(np.array(truths), abs=2e-4)


def test_flagged_records_and_a_status_in_centimetres_are_remarked_on(caplog):
    first, second = WORKED["fastrak angles"]
    read_capture("fastrak", b"21S3F0  0      102.06\n" + first + second)
    assert not caplog.text
    assert len(read_capture("fastrak", b"21S3F2  0      102.06\n" + first + b"02k" + second[3:])) == 1
    assert "left out 1 records" in caplog.text
    assert "--units cm" in caplog.text
