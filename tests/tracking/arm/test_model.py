import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks import arm as benchmark
from benchmarks import mocap
from engine.events import ROLES, TICK_S
from engine.snapshot import Evidence, Segment
from engine.spatial.pose import ORIGIN, Pose, compose
from engine.spatial.rotation import NO_ROTATION, from_heading, from_turn
from tracking.arm.model import ArmModel
from tracking.arm.rows import mirrored
from tracking.player import Player

CONFIGURATIONS = [("hand", *more) for count in range(5) for more in combinations(ROLES[1:], count)]
MAIN = [("hand",), ("hand", "back"), ("hand", "head"), ("hand", "back", "elbow"), ("hand", "head", "offhand")]
SHOULDER, ELBOW, WRIST = Segment.UPPER_ARM, Segment.FOREARM, Segment.HAND


@pytest.fixture(scope="module")
def clip(data):
    return mocap.load_clips(data, "tennis05_forehand")[0]


@pytest.fixture(scope="module")
def player(clip):
    return mocap.true_players([clip])[clip.subject]


@pytest.fixture(scope="module")
def instants(clip):
    return mocap.instants(mocap.sensors(clip, ROLES, mocap.EXACT))[:720]


def solve_all(player, instants, roles=ROLES, step_s=TICK_S):
    model = ArmModel(player)
    chosen = ({role: pose for role, pose in sensors.items() if role in roles} for sensors in instants)
    return np.array([model.solve(n * step_s, sensors).poses for n, sensors in enumerate(chosen)])


def worn(player, **segments):
    return {role: compose(pose, player.mount(role)) for role, pose in segments.items()}


def apart(a, b):
    return np.linalg.norm(a[..., :3] - b[..., :3], axis=-1)


def assert_whole(poses, player, shoulders=(SHOULDER,)):
    """Each bone has its length, and points where its rotation says."""
    for shoulder in shoulders:
        outwards = 1 if (shoulder == SHOULDER) != player.left_handed else -1
        for bone, length_m in enumerate((player.upper_arm_length_m, player.forearm_length_m), shoulder):
            end = poses[:, bone, :3] + Rotation.from_quat(poses[:, bone, 3:]).apply(
                [outwards * length_m, 0, 0]
            )
            assert apart(end, poses[:, bone + 1]).max() < 1e-3
    assert np.abs(np.linalg.norm(poses[..., 3:], axis=-1) - 1).max() < 1e-9


def bend_deg(first, second):
    return np.degrees(np.arccos(benchmark.dot(benchmark.unit(first), benchmark.unit(second)).clip(-1, 1)))


@pytest.mark.parametrize("roles", CONFIGURATIONS, ids="+".join)
def test_every_configuration_follows_a_real_stroke(clip, player, instants, roles):
    poses = solve_all(player, instants, roles)
    truth = {joint: clip.fields[f"r_{joint}_pos"][: len(poses)] for joint in ("wrist", "elbow")}
    limit_m = 0.001 if "elbow" in roles else 0.025 if "back" in roles else 0.045 if "head" in roles else 0.08
    assert apart(poses[:, WRIST], truth["wrist"]).max() < 1e-9
    assert apart(poses[:, ELBOW], truth["elbow"]).mean() < limit_m
    assert apart(poses[:, SHOULDER], poses[:, Segment.CHEST]).max() < 0.3
    assert_whole(poses, player, (SHOULDER,) if "offhand" in roles else (SHOULDER, Segment.OFF_UPPER_ARM))


@pytest.mark.parametrize("name", ["tennis10_serve", "cmu14_07_reach"])
def test_two_sensors_beat_the_paper_and_ignore_a_wave_of_the_wrist(data, name):
    clips = mocap.load_clips(data, name)
    player, tracks = mocap.true_players(clips)[clips[0].subject], mocap.sensors(clips[0], ("hand", "back"))
    waved = mocap.sensors(benchmark.waved(clips[0], benchmark.DEVIATION), ("hand", "back"))
    ours, theirs = (method(tracks, player)[1] for method in (benchmark.modelled, benchmark.paper))
    truth = clips[0].fields["r_elbow_pos"]
    assert apart(ours, truth).mean() < apart(theirs, truth).mean() / 2
    moved, moved_by_paper = (method(waved, player)[1] for method in (benchmark.modelled, benchmark.paper))
    assert apart(moved, ours).mean() < apart(moved_by_paper, theirs).mean() / 5


@pytest.mark.parametrize("roles", MAIN, ids="+".join)
def test_the_rooms_origin_and_heading_do_not_matter(player, instants, roles):
    move = Pose((30.0, -1.2, -7.0), from_heading(2.4))
    moved = [{role: compose(move, pose) for role, pose in sensors.items()} for sensors in instants]
    plain = solve_all(player, instants, roles)[..., :3].reshape(-1, 3)
    expected = Rotation.from_quat(move.rotation).apply(plain) + move.position
    assert apart(solve_all(player, moved, roles).reshape(-1, 7), expected).max() < 1e-4


@pytest.mark.parametrize("roles", MAIN, ids="+".join)
def test_a_left_handed_player_is_the_mirror_image(instants, roles):
    in_mirror = [{role: mirrored(pose) for role, pose in sensors.items()} for sensors in instants]
    left, right = solve_all(Player(hand="left"), in_mirror, roles), solve_all(Player(), instants, roles)
    assert np.abs(left - right * [-1, 1, 1, 1, -1, -1, 1]).max() < 1e-5


@pytest.mark.parametrize("size", [0.6, 1.2])
def test_a_child_and_a_giant_move_alike(clip, size):
    def poses(size):
        scaled = mocap.Clip(clip.name, {k: v * (size if "pos" in k else 1) for k, v in clip.fields.items()})
        instants = mocap.instants(mocap.sensors(scaled, ("hand", "head"), mocap.EXACT))
        return solve_all(Player(height_m=1.75 * size), instants[:360])

    assert apart(poses(size) / size, poses(1.0)).max() < 1e-4


def test_the_rate_hardly_matters(player, instants):
    fast = solve_all(player, instants, ("hand", "back"))
    slow = solve_all(player, instants[::4], ("hand", "back"), 4 * TICK_S)
    assert apart(fast[::4, ELBOW], slow[:, ELBOW]).mean() < 0.002


@pytest.mark.parametrize("later_s", [0.2, -1.0, None])
def test_a_gap_or_a_reset_forgets_everything(player, instants, later_s):
    model = ArmModel(player)
    for n, sensors in enumerate(instants[:100]):
        model.solve(n * TICK_S, sensors)
    if later_s is None:
        model.reset()
    two = {role: instants[400][role] for role in ("hand", "back")}
    after = model.solve(100 * TICK_S + (later_s or 0.0), two)
    assert np.array_equal(after.poses, ArmModel(player).solve(0.0, two).poses)


@pytest.mark.parametrize("before", MAIN, ids="+".join)
@pytest.mark.parametrize("after", MAIN, ids="+".join)
def test_a_swap_at_full_swing_makes_no_jump(player, instants, before, after):
    hand = np.array([sensors["hand"].position for sensors in instants])
    fastest = 10 + int(np.argmax(apart(hand[10:-100], hand[9:-101])))
    swapped = [{role: s[role] for role in (before if n < fastest else after)} for n, s in enumerate(instants)]
    poses, unswapped = solve_all(player, swapped), solve_all(player, instants, before)
    assert apart(poses[fastest], unswapped[fastest]).max() < 0.02
    assert apart(poses[-1], solve_all(player, instants, after)[-1]).max() < 0.03
    assert_whole(poses, player)


def test_a_drop_out_glides_away_and_back_and_leaves_the_head_alone(player, instants):
    still = [
        {r: p for r, p in instants[0].items() if r in ("hand", "head") or not 60 <= n < 80}
        for n in range(200)
    ]
    poses = solve_all(player, still)
    assert 0.0 < apart(poses[1:], poses[:-1]).max() < 0.02
    assert np.ptp(poses[:, Segment.HEAD], axis=0).max() < 1e-12
    assert apart(poses[-1], poses[0]).max() < 0.005


def test_evidence_says_what_is_worth_drawing():
    def evidence(*roles):
        return ArmModel(Player()).solve(0.0, dict.fromkeys(roles, ORIGIN)).evidence

    assert [segment for segment in Segment if evidence("hand")[segment]] == [WRIST]
    assert Evidence.GUESSED not in evidence("hand", "head") + evidence("hand", "back")
    measured = [s for s in Segment if evidence("hand", "back", "elbow")[s] == Evidence.MEASURED]
    assert measured == [Segment.CHEST, SHOULDER, WRIST]


PATHS = {
    "to full reach and beyond": ((0.25, -0.1, -0.2), (0.3, 0.0, -0.9)),
    "out to the side": ((0.35, -0.2, -0.2), (0.9, 0.0, 0.0)),
    "overhead": ((0.3, 0.1, -0.4), (0.2, 0.6, 0.0), (0.2, 0.3, 0.3)),
    "behind the back": ((0.35, -0.45, -0.1), (0.3, -0.4, 0.2), (-0.1, -0.3, 0.2)),
    "across the body": ((0.6, -0.2, 0.0), (0.1, -0.2, -0.4), (-0.35, -0.1, -0.15)),
}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("anchor", ["back", "head"])
@pytest.mark.parametrize("twist_rad", [0.0, 1.5, 3.0])
def test_nothing_pops_on_a_slow_path(path, anchor, twist_rad):
    player, keys = Player(), np.array(PATHS[path])
    along = np.linspace(0, len(keys) - 1, 300 * len(keys))
    wrists = np.column_stack([np.interp(along, range(len(keys)), column) for column in keys.T])
    outwards = wrists - player.shoulder_centre_m
    fingers = Rotation.from_quat(
        np.c_[np.cross([1, 0, 0], outwards), np.linalg.norm(outwards, axis=1) + outwards[:, 0]]
    )
    hands = mocap.Track(wrists, fingers * Rotation.from_rotvec([twist_rad, 0, 0])).poses()
    steady = {anchor: Pose((0.0, 0.15 if anchor == "head" else 0.0, 0.0), NO_ROTATION)}
    poses = solve_all(player, [worn(player, hand=hand, **steady) for hand in hands])
    assert apart(poses[1:], poses[:-1]).max() < 0.012
    assert_whole(poses, player)


poses_near = st.builds(
    Pose,
    st.tuples(*[st.floats(-1.5, 1.5)] * 3),
    st.tuples(*[st.floats(-math.pi, math.pi)] * 3).map(from_turn),
)


@given(
    st.lists(
        st.fixed_dictionaries({"hand": poses_near}, optional={"back": poses_near, "head": poses_near}),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["left", "right"]),
)
def test_any_poses_at_all_give_a_whole_body(moments, hand):
    player = Player(hand=hand)
    poses = solve_all(player, [worn(player, **segments) for segments in moments])
    assert apart(poses[:, WRIST], np.array([segments["hand"].position for segments in moments])).max() < 1e-9
    assert_whole(poses, player, (SHOULDER, Segment.OFF_UPPER_ARM))
    first = poses[:1, :, :3]
    assert bend_deg(first[:, ELBOW] - first[:, SHOULDER], first[:, WRIST] - first[:, ELBOW]) < 150.01
    assert apart(first[:, SHOULDER], first[:, Segment.CHEST]) < 0.3


def test_the_torso_yields_to_a_hand_out_of_reach():
    player = Player()
    poses = solve_all(player, [worn(player, hand=Pose((2.0, 0.0, 0.0), NO_ROTATION), back=ORIGIN)])[0]
    assert poses[Segment.CHEST, 0] == pytest.approx(2.0 - 0.55 - 0.18, abs=0.06)


@pytest.mark.parametrize(("true_forearm_m", "drawn_m"), [(0.28, 0.26), (0.34, 0.34)])
def test_a_forearm_keeps_its_length_until_the_sensors_clearly_disagree(true_forearm_m, drawn_m):
    player, elbow, hand = Player(), (0.47, 0.0, 0.0), (0.47, 0.0, -true_forearm_m)
    sensors = worn(
        player, back=ORIGIN, elbow=Pose(elbow, NO_ROTATION), hand=Pose(hand, from_heading(math.pi / 2))
    )
    poses = solve_all(player, [sensors])[0]
    assert apart(poses[ELBOW], poses[WRIST]) == pytest.approx(drawn_m, abs=0.002)
