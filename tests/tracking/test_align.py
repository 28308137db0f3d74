import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.spatial.pose import Pose
from engine.spatial.rotation import from_heading, heading
from tracking.align import Aligner
from tracking.roles import assign_roles, parse_roles


@given(st.floats(-20, 20), st.floats(-30, 30))
def test_stations_measured_in_turn_agree_at_every_tick(speed, turning):
    aligner, roles = Aligner(), ("hand", "back", "elbow")
    for turn in range(30):
        time_s = turn / 120
        aligner.add(roles[turn % 3], time_s, Pose((speed * time_s, 0.0, 0.0), from_heading(turning * time_s)))
        for pose in aligner.at(time_s - 0.01).values() if turn > 5 else ():
            assert pose.position[0] == pytest.approx(speed * (time_s - 0.01), abs=1e-9)
            assert np.sin(heading(pose.rotation) - turning * (time_s - 0.01)) == pytest.approx(0, abs=1e-9)


def test_a_silent_sensor_is_dropped():
    aligner = Aligner()
    aligner.add("back", 0.0, Pose((0.0, 0.0, 0.0), from_heading(0)))
    assert "back" in aligner.at(0.09) and not aligner.at(0.11)


def test_roles_go_to_stations_in_order():
    assert assign_roles(["10", "2", "1"], parse_roles("Back, hand")) == {"1": "back", "2": "hand"}
    assert assign_roles(["head", "hand", "back"], ("hand", "head")) == {"hand": "hand", "head": "head"}
    with pytest.raises(UserError, match="no sensor for elbow"):
        assign_roles(["1", "2"], parse_roles("hand,back,elbow"))
    with pytest.raises(UserError, match='no role "elbo"'):
        parse_roles("hand,elbo")
