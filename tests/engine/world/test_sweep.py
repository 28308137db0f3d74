import numpy as np
import pytest

from engine.spatial.vector import add_scaled
from engine.world.state import HALF_THICKNESS, PLANE
from engine.world.sweep import NEVER, TOUCH_M, Flight, first_touch, flown, passes_by
from tests.engine.world.worlds import world


@pytest.mark.parametrize(
    "surface",
    [
        {"type": "wall", "size": [3, 2]},
        {"type": "paddle", "radius": 1, "thickness": 0.1},
        *({"type": "solid", "shape": shape, "size": [1, 0.6, 1]} for shape in ("box", "sphere", "cylinder")),
    ],
)
def test_no_ball_that_would_touch_a_surface_is_said_to_pass_it(surface):
    chance = np.random.default_rng(1)
    scene = world({"name": "it", "position": [1, 2, 3], "rotation": [1, 2, 3, 4], **surface}).scene
    state, row = scene.state, scene.rows["it"]
    normal, passed, touched = tuple(state[row, PLANE : PLANE + 3]), 0, 0

    def vector(low, high):
        return tuple(chance.normal(size=3) * 10 ** chance.uniform(low, high))

    for _ in range(1000):
        radius_m, span_s = chance.uniform(0.01, 0.1), chance.choice([1, 1 / 16]) / 120
        gap_m = chance.choice([-1, 1, 1, 1]) * TOUCH_M * 10 ** chance.uniform(-1, 6)
        height_m = chance.choice([-1, 1]) * (state[row, HALF_THICKNESS] + radius_m + gap_m)
        ball = Flight(add_scaled((1, 2, 3), normal, height_m), vector(-4, 2), vector(-1, 3))
        touches = first_touch(state, row, ball, radius_m, 0.0, span_s) < NEVER
        if passes_by(state, row, ball, radius_m, span_s):
            heights_m = [np.dot(normal, flown(ball, s).position) for s in np.linspace(0, span_s, 9)]
            clear_m = np.abs(np.array(heights_m) - state[row, PLANE + 3]) - state[row, HALF_THICKNESS]
            assert not touches and clear_m.min() > radius_m
            passed += 1
        touched += touches
    assert min(passed, touched) > 200


def test_a_moving_surface_is_never_passed_on_the_quick_test():
    path = [[0, 0, 0, 0, 0, 0, 0, 1], [0.01, 0, 1, 0, 0, 0, 0, 1]]
    scene = world({"name": "bat", "type": "paddle", "path": path}).scene
    leaving = Flight((0.0, 0.5, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 0.0))
    assert not passes_by(scene.state, scene.rows["bat"], leaving, 0.03, 1 / 120)
