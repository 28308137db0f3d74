import pytest

from engine.errors import UserError
from tests.tracking.bench import RADPS, circling, say, virtual
from tests.tracking.devices.formats import FORMATS
from tests.tracking.devices.worked import WORKED
from tracking.devices.axes import to_room
from tracking.devices.capture import read_capture


@pytest.mark.parametrize(
    ("name", "stations", "commands"),
    [
        ("fastrak", 3, b"C"),
        ("isotrak", 2, b"C"),
        ("liberty", 1, b"F1\rO*,2,7\rC\r"),
        ("patriot", 2, b"C\r"),
        ("flock", 1, b"\x40"),
        ("flock", 3, b"\x50\x32\x03\x50\x23\x01\x40"),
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
