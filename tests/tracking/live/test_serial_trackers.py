import itertools
import os
from contextlib import ExitStack

import psutil
import pytest
import serial

from engine.errors import UserError
from tests.systems import linux_only
from tests.tracking.bench import at_least, circling, errors, plugged_in, read_until, virtual, wait_until
from tracking.devices.axes import to_tracker
from tracking.emulators.wire import Wire
from tracking.live import probe
from tracking.live.address import parse_address
from tracking.live.tracker import LiveTracker


def assert_true_poses(samples, tolerance_m=4e-4):
    for sample in samples:
        error_m, error_rad = errors(int(sample.sensor), to_tracker(sample.pose))
        assert error_m < tolerance_m
        assert error_rad < 1e-5 + 6 * tolerance_m
    for sensor in {sample.sensor for sample in samples}:
        times = [sample.time_s for sample in samples if sample.sensor == sensor]
        assert times == sorted(set(times))
    assert all(sample.time_s <= sample.arrival_s for sample in samples)


def resting(station, time_s):
    return circling(station, 0.1)


def until_health(tracker, state, words=""):
    return read_until(
        tracker, lambda _: tracker.health().state == state and words in tracker.health().message
    )


@pytest.mark.parametrize(
    ("name", "stations", "baud", "options", "tolerance_m", "rate"),
    [
        ("fastrak", 4, None, {}, 1e-6, "30 Hz"),
        ("fastrak", 1, 19200, {}, 1e-6, "40 Hz"),
        ("isotrak", 2, None, {}, 1e-4, "30 Hz"),
        ("isotrak", 1, 19200, {}, 1e-4, "60 Hz"),
        ("isotrak", 2, 9600, {"motion": resting}, 1e-4, "20 Hz"),
        ("liberty", 2, None, {}, 1e-6, "120 Hz"),
        ("liberty", 5, None, {"motion": resting}, 1e-6, "48 Hz"),
        ("patriot", 2, None, {}, 1e-6, "60 Hz"),
        ("flock", 1, 9600, {}, 2e-4, "51.7 Hz"),
        ("flock", 3, None, {}, 2e-4, "103 Hz"),
        ("flock", 2, None, {"extended_range": True}, 4e-4, "103 Hz"),
    ],
)
def test_a_device_left_streaming_on_a_bad_line_reads_right(name, stations, baud, options, tolerance_m, rate):
    device = virtual(name, stations, ["press@0.2"], wire=Wire(damage=0.05, batch_s=0.016), **options)
    device.leave_streaming()
    with plugged_in(device, baud) as port, LiveTracker(f"{name}:{port}", baud=baud) as tracker:
        samples = read_until(
            tracker, lambda samples: samples and samples[-1].time_s > samples[0].time_s + 0.6
        )
        assert tracker.stations() == tuple(str(n + 1) for n in range(stations))
        assert rate in tracker.title
    assert_true_poses(samples, tolerance_m)
    assert {sample.sensor for sample in samples if sample.buttons} == {"1"}


@pytest.mark.parametrize(
    ("name", "model"),
    [("fastrak", "Fastrak"), ("isotrak", "Isotrak"), ("patriot", "Patriot"), ("flock", "Flock")],
)
def test_auto_finds_port_device_and_rate_and_saves_nothing(name, model, monkeypatch):
    baud = 9600 if name == "fastrak" else 115200
    device, heard = virtual(name), bytearray()
    hear = device.hear
    device.hear = lambda byte: (heard.append(byte), hear(byte))
    with plugged_in(device, baud) as port, plugged_in(virtual("fastrak"), 1200) as slow:
        monkeypatch.setenv("BACKWALL_PORTS", os.pathsep.join([slow, f"{port}-missing", port]))
        with LiveTracker("auto") as tracker:
            assert_true_poses(read_until(tracker, at_least(10)))
            assert tracker.title.startswith(model)
            assert "115200" in tracker.title
        wait_until(lambda: not device.streaming and device.baud in (None, baud))
    assert not set(heard) & set(b"W\x0b\x17\x19")


def test_faults_show_in_the_health_and_pass():
    faults = ["unplug:2@0.3+1", "far:1@1.3+1", "reboot@2.5+0.7"]
    with (
        plugged_in(virtual("fastrak", 2, faults, resting)) as port,
        LiveTracker(f"fastrak:{port}") as tracker,
    ):
        assert tracker.health().state == "starting"
        samples = until_health(tracker, "streaming", "Sensor 2 is silent")
        samples += until_health(tracker, "streaming", "Sensor 1 is out of range")
        samples += until_health(tracker, "lost")
        samples += until_health(tracker, "streaming") + read_until(tracker, at_least(20))
        assert tracker.errors["1"] > 0
    assert_true_poses(samples)


@linux_only
def test_an_adapter_pulled_and_returned_then_a_killed_driver(tmp_path):
    link = tmp_path / "port"
    with ExitStack() as first:
        link.symlink_to(first.enter_context(plugged_in(virtual("fastrak", motion=resting))))
        with LiveTracker(f"fastrak:{link}") as tracker:
            samples = read_until(tracker, at_least(5))
            link.unlink()
            first.close()
            samples += until_health(tracker, "lost", "no port")
            with plugged_in(virtual("fastrak", motion=resting)) as port:
                link.symlink_to(port)
                assert_true_poses(samples + until_health(tracker, "streaming"))
                tracker.flip()
                (driver,) = psutil.Process().children()
                assert not [m for m in driver.memory_maps() if "numpy" in m.path or "llvm" in m.path]
                driver.kill()
                until_health(tracker, "lost")
                until_health(tracker, "streaming")
                mirrored = to_tracker(read_until(tracker, at_least(1))[-1].pose).position
    assert mirrored == pytest.approx([-value for value in resting(1, 0).position])
    assert psutil.Process().children() == []


def test_a_port_that_cannot_be_used_gets_one_clear_message(tmp_path):
    (tmp_path / "file").touch()
    with plugged_in(virtual("fastrak")) as port, serial.Serial(port, exclusive=True):
        for path, words in [
            (port, "busy"),
            (tmp_path / "none", "no port"),
            (tmp_path / "file", "not a working"),
        ]:
            with LiveTracker(f"fastrak:{path}") as tracker, pytest.raises(UserError, match=words):
                read_until(tracker, at_least(1))


def test_a_device_that_never_answers_is_reset_once_and_then_given_up(monkeypatch):
    monkeypatch.setattr(probe, "RESET_AFTER_S", 0.0)
    monkeypatch.setattr(probe, "GIVE_UP_S", 0.8)
    device, heard = virtual("fastrak"), bytearray()
    device.hear = heard.append
    with plugged_in(device) as port, pytest.raises(UserError, match=r"no fastrak answers.*null-modem"):
        probe.find(parse_address(f"fastrak:{port}"), 115200)
    assert heard.count(0x19) == 1


def test_a_port_is_opened_with_rts_low_so_that_a_bird_runs(monkeypatch):
    wires = []
    monkeypatch.setattr(serial.Serial, "open", lambda port: wires.append((port.rts, port.dtr, port.xonxoff)))
    monkeypatch.setattr(
        serial.Serial, "set_low_latency_mode", lambda port, on: wires.append(on), raising=False
    )
    probe.Line("port", 115200)
    assert wires == [(False, True, False), True]


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("fasttrack:COM1", {}, "fastrak, flock"),
        ("fastrak", {}, "needs a port"),
        ("vrpn:localhost", {}, "NAME@HOST"),
        ("vrpn:T@localhost:99999", {}, "NAME@HOST"),
        ("vrpn:T@localhost", {}, "--axes"),
        ("flock:none", {"baud": 0}, "--baud"),
        ("flock:none", {"hemisphere": "north"}, "forward, rear"),
    ],
)
def test_a_malformed_request_is_refused_at_once(spec, options, words):
    with pytest.raises(UserError, match=words):
        LiveTracker(spec, **options)


def test_the_halves_of_two_records_are_not_joined_across_a_pulled_cable():
    device = virtual("fastrak", motion=resting)
    whole, count = device.record, itertools.count()

    def record(station, time_s, polled):
        sent, number = whole(station, time_s, polled), next(count)
        return (
            sent[:7]
            if number == 5
            else b""
            if 5 < number < 50
            else bytes(8) + sent[15:]
            if number == 50
            else sent
        )

    device.record = record
    with plugged_in(device) as port, LiveTracker(f"fastrak:{port}") as tracker:
        assert_true_poses(read_until(tracker, at_least(10)))


def test_a_bird_that_sends_nothing_is_asked_why():
    with plugged_in(virtual("flock", 1, ["unplug@0"])) as port:
        with serial.Serial(port, 115200) as line:
            line.write(b"@")  # faults count from the first stream
        with LiveTracker(f"flock:{port}") as tracker, pytest.raises(UserError, match="error 5: a sensor"):
            read_until(tracker, at_least(1))


def test_the_port_of_a_bird_that_is_not_the_master_is_refused():
    device = virtual("flock", 2)
    examine = device._examine
    device._examine = lambda _, parameter: examine(2, parameter)
    with (
        plugged_in(device) as port,
        LiveTracker(f"flock:{port}") as tracker,
        pytest.raises(UserError, match=r"Bird 2 .* port of Bird 1"),
    ):
        read_until(tracker, at_least(1))


def test_a_line_too_slow_to_play_on_is_named():
    with (
        plugged_in(virtual("fastrak", 4), 9600) as port,
        LiveTracker(f"fastrak:{port}", baud=9600) as tracker,
    ):
        until_health(tracker, "streaming", "too slowly")
        assert "6.32 Hz" in tracker.title
