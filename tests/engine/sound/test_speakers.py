import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.sound.speakers import CUBE, Array, Placed, layout
from engine.spatial.vector import FORWARD, unit

directions = st.tuples(*[st.floats(-1, 1)] * 3).map(lambda vector: unit(vector, FORWARD))
GRID = [(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if x or y or z]


@given(st.lists(st.sampled_from(GRID), min_size=2, max_size=8, unique=True), directions)
def test_any_array_keeps_the_power(speakers, direction):
    away_m = np.linalg.norm(speakers, axis=1)
    heard = Array(Placed(speakers)).gains(direction) / away_m * away_m.max()
    assert np.square(heard).sum() == pytest.approx(1)


@given(directions)
def test_the_speakers_of_a_cube_add_up_to_the_direction(direction):
    gains = Array(Placed(CUBE)).gains(direction)
    assert unit(tuple(gains @ np.array(CUBE)), FORWARD) == pytest.approx(direction, abs=1e-4)
    assert (gains > 1e-4).sum() <= 3


def test_a_pair_follows_the_tangent_law():
    half, angle = math.radians(30), math.radians(12)
    pair = Array(Placed([(side * math.sin(half), 0, -math.cos(half)) for side in (-1, 1)]))
    left, right = pair.gains((math.sin(angle), 0, -math.cos(angle)))
    assert (right - left) / (right + left) == pytest.approx(math.tan(angle) / math.tan(half))


def test_a_flat_ring_shares_what_is_overhead():
    ring = Placed([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])
    assert Array(ring).gains((0, 1, 0)) == pytest.approx([0.5] * 4)


def test_positions_are_seen_from_the_listener_and_a_near_speaker_is_turned_down():
    array = Array(Placed([(1, 1.6, 3), (5, 1.6, 3), (2, 3.1, 3)], listener=(2, 1.6, 3)))
    gains = [array.gains(direction) for direction in ((-1, 0, 0), (1, 0, 0), (0, 1, 0))]
    assert gains == pytest.approx(np.diag([1 / 3, 1, 1 / 2]), abs=1e-6)


def test_a_name_may_be_typed_in_any_case():
    assert layout(" Headphones ") == layout("headphones")


@pytest.mark.parametrize(
    ("speakers", "message"),
    [
        ("9.1", '"9.1"; choose from auto, headphones'),
        (GRID[:1], "2 to 8 speakers, but this has 1"),
        (GRID[:9], "but this has 9"),
        ([(1, 0, 0), (0, 0, 0)], "speaker 2 is at"),
        ([(1, 0), (0, 0, 1)], "speaker 1 is at"),
        ([(math.nan, 0, 0), (0, 0, 1)], "speaker 1 is at"),
        ([(1, 0, 0), (0, 1, 0), (2, 0, 0)], "speakers 1 and 3 have the same direction"),
    ],
)
def test_a_bad_layout_is_named(speakers, message):
    with pytest.raises(UserError, match=message):
        layout(speakers if isinstance(speakers, str) else Placed(speakers))
