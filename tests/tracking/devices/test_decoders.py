import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tests.tracking.bench import damage_trial
from tests.tracking.devices.formats import FORMATS, records_of
from tests.tracking.devices.worked import POSES, WORKED
from tracking.devices import fastrak, flock, isotrak, liberty
from tracking.devices.reading import INCH_M, Fault, angles_deg, from_angles

DECODERS = {
    "fastrak angles": lambda: fastrak.text_decoder(False),
    "fastrak quaternion": lambda: fastrak.text_decoder(True),
    "fastrak floats and stylus": fastrak.binary_decoder,
    "isotrak binary": lambda: isotrak.binary_decoder(False),
    "liberty angles": lambda: liberty.text_decoder(False),
    "liberty floats and stylus": liberty.binary_decoder,
    "bird angles": lambda: flock.BirdRecords(flock.STANDARD_SCALE_M, (), words=6, button=False),
    "flock": lambda: flock.BirdRecords(flock.STANDARD_SCALE_M, (1, 2), button=False),
    "flock with an ERC": lambda: flock.BirdRecords(flock.EXTENDED_SCALE_M, (2, 3), button=False),
}


@pytest.mark.parametrize("form", DECODERS)
def test_worked_records(form):
    readings = DECODERS[form]().feed(b"".join(WORKED[form]) + b"\x80")
    assert [reading.station for reading in readings] == [1, 1 if form == "bird angles" else 2]
    for reading, (inches, angles) in zip(readings, POSES, strict=True):
        assert np.divide(reading.position, INCH_M) == pytest.approx(inches, abs=0.009)
        turn = Rotation.from_euler("ZYX", angles, degrees=True).inv() * Rotation.from_quat(reading.rotation)
        assert turn.magnitude() < 5e-4


@given(st.tuples(st.floats(-179, 179), st.floats(-90, 90), st.floats(-179, 179)))
def test_angles_agree_with_scipy_both_ways(angles):
    truth = Rotation.from_euler("ZYX", angles, degrees=True)
    assert (truth.inv() * Rotation.from_quat(from_angles(*angles))).magnitude() < 1e-9
    back = Rotation.from_euler("ZYX", angles_deg(tuple(truth.as_quat())), degrees=True)
    assert (truth.inv() * back).magnitude() < 1e-6


@pytest.mark.parametrize("largest_chunk", [None, 3, 200])
@pytest.mark.parametrize("form", FORMATS)
def test_lost_and_inserted_bytes(form, largest_chunk):
    wrong, delivered, damaged = damage_trial(records_of(form, 3000), FORMATS[form][3], largest_chunk)
    assert wrong <= (damaged // 100 if form == "lone bird" else 0)
    assert delivered >= 0.99


@pytest.mark.parametrize("form", FORMATS)
def test_no_single_damage_anywhere_gives_a_wrong_pose(form):
    records = records_of(form, 8)
    new_decoder = FORMATS[form][3]
    truth = {reading[:4] for reading in new_decoder().feed(b"".join(records))}
    for victim in (2, 3):
        record = records[victim]
        inserts = {*record, *b"\x00\x01\x02\x10\r\n 012@\x80\xb0\xff"}
        for at in range(len(record)):
            for copy in [
                record[:at] + record[at + 1 :],
                *(record[:at] + bytes([x]) + record[at:] for x in inserts),
            ]:
                readings = new_decoder().feed(b"".join([*records[:victim], copy, *records[victim + 1 : 6]]))
                assert {reading[:4] for reading in readings} <= truth, (at, copy)


@pytest.mark.parametrize("form", FORMATS)
@given(st.data())
def test_any_bytes_give_only_poses_and_the_stream_recovers(form, data):
    records = records_of(form, 8)
    pieces = st.builds(
        lambda r, a, b: r[a:b], st.sampled_from(records), st.integers(0, 20), st.integers(0, 60)
    )
    decoder = FORMATS[form][3]()
    for chunk in data.draw(st.lists(st.binary(max_size=40) | pieces, max_size=12)):
        for reading in decoder.feed(chunk):
            if reading.fault <= Fault.SELF_TEST:
                assert math.hypot(*reading.position) < 10
                assert math.hypot(*reading.rotation) == pytest.approx(1, abs=0.01)
    assert len(decoder.feed(b"".join(records))) >= 6


@pytest.mark.parametrize(
    ("letter", "fault"),
    [(b"d", Fault.SELF_TEST), (b"x", Fault.OUT_OF_RANGE), (b"l", Fault.NO_SIGNAL), (b"m", Fault.NONE)],
)
def test_error_letters(letter, fault):
    record = WORKED["fastrak floats and stylus"][0]
    assert [r.fault for r in fastrak.binary_decoder().feed(record[:2] + letter + record[3:])] == [fault]


def test_damaged_records_are_counted_so_that_time_goes_on():
    records = records_of("fastrak", 4)
    readings = fastrak.binary_decoder().feed(
        records[0] + records[1][1:] + b"!" + records[2][:-1] + records[3]
    )
    assert [reading.lost for reading in readings] == [0, 2]
