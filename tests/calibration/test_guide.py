import math

import pytest
from msgspec.structs import replace

from benchmarks.follower import Follower
from benchmarks.mocap import NOISY
from calibration import postures
from calibration.guide import PATIENCE_S, Guide
from calibration.linkage import ARM_ROLES
from engine.events import ROLES
from engine.snapshot import Segment
from engine.spatial.pose import ORIGIN, Pose, compose
from engine.spatial.rotation import from_heading, from_turn, rotate, turn_between
from engine.spatial.vector import RIGHT, UP
from tracking.player import Mount, Player

TWO = ("hand", "back")


def degrees_apart(a, b):
    return math.degrees(math.hypot(*turn_between(a.rotation, b.rotation)))


def guided(person, roles, start=None):
    guide = Guide(start or Player(hand=person.player.hand), roles)
    return guide, person.follow(guide, roles)[-1].time_s


def run(guide, sensors_at, seconds):
    for frame in range(int(seconds * 30)):
        guide.feed(frame / 30, sensors_at(frame / 30))
    return guide


@pytest.mark.parametrize(
    ("roles", "hand", "size"),
    [
        (("hand",), "right", 1.0),
        (TWO, "left", 0.65),
        (("hand", "head"), "right", 1.2),
        (ARM_ROLES, "left", 0.9),
        (ROLES, "right", 1.0),
    ],
)
def test_a_sloppy_person_is_measured_in_under_30_s_within_the_stated_uncertainty(roles, hand, size):
    room = Pose((0.6, 1.0, -0.4), from_heading(2.5))
    person = Follower(3, hand, size, room_from_tracker=room)
    guide, took_s = guided(person, roles)
    assert guide.failure is None
    assert took_s < 30
    assert guide.progress == 1
    truths = {
        "upper_arm": [person.player.upper_arm_m],
        "forearm": [person.player.forearm_m],
        "shoulder": person.player.shoulder_m,
        "grip": [math.radians(person.player.grip_deg)],
        "transmitter_position": room.position,
        "transmitter_heading": [2.5],
    }
    for name, truth in truths.items():
        values, deviations, _ = guide.result.measures[name]
        assert all(abs(v - t) < 3.5 * d for v, t, d in zip(values, truth, deviations, strict=True)), name
    assert guide.result.measures["forearm"].deviation[0] < 0.02


@pytest.mark.parametrize("roles", [TWO, ARM_ROLES])
def test_sensors_and_transmitter_may_be_any_way_up(roles):
    room = Pose((0.0, 2.4, 0.5), from_turn((2.9, 0.4, 0.6)))
    person = Follower(1, errors=NOISY, wrong_deg=0.0, room_from_tracker=room)
    turns = dict(zip(roles, [(0.0, math.pi, 0.0), (1.5, 0.0, 1.5), (0.0, -1.6, 0.3)], strict=False))
    mounts = {
        role: Mount(person.player.mount(role).position, from_turn(turn)) for role, turn in turns.items()
    }
    person.player = replace(person.player, mounts=replace(person.player.mounts, **mounts))
    found = guided(person, roles, Player(height_m=person.player.height_m))[0].result
    assert all(degrees_apart(found.player.mount(role), person.player.mount(role)) < 3 for role in roles)
    assert degrees_apart(found.room_from_tracker, room) < 3
    assert math.dist(found.room_from_tracker.position, room.position) < 0.06
    assert found.player.forearm_m == pytest.approx(person.player.forearm_m, abs=0.015)
    assert found.player.grip_deg == pytest.approx(person.player.grip_deg, abs=3)


@pytest.mark.parametrize("hand", ["right", "left"])
def test_the_figure_holds_a_racquet_upright_once_the_grip_is_asked_for(hand):
    guide = Guide(Player(hand=hand), TWO)
    assert guide.racquet is None
    Follower(hand=hand).follow(guide, TWO)
    guide._waited_s = 1.0  # until the figure has reached its pose
    assert rotate(guide.racquet.rotation, RIGHT) == pytest.approx(UP)


def test_someone_who_ignores_the_guide_is_told_which_pose_was_missed():
    person = Follower()
    guide = run(Guide(Player(), TWO), lambda t: person.sensors(t, postures.HANGING, TWO), 45)
    assert postures.BENT.instruction in guide.failure
    assert guide.result is None


def test_a_silent_sensor_is_named():
    guide = run(Guide(Player(), TWO), lambda t: {"hand": ORIGIN}, PATIENCE_S + 1)
    assert "no samples from the back sensor" in guide.failure


def test_standing_still_when_asked_to_swing_is_too_little_movement():
    person, guide = Follower(errors=NOISY), Guide(Player(), ARM_ROLES)

    def lazily(time_s):
        asked = postures.HANGING if guide.instruction.startswith("Swing") else guide.posture
        return person.sensors(time_s, asked, ARM_ROLES)

    assert "too little movement" in run(guide, lazily, PATIENCE_S + 20).failure


def test_a_back_sensor_that_falls_sideways_between_poses_is_noticed():
    person, guide = Follower(), Guide(Player(), TWO)

    def slipping(time_s):
        worn = person.sensors(time_s, guide.posture, TWO)
        return worn | {"back": compose(worn["back"], Pose((0, 0, 0), from_turn((0, 0, 0.9 * (time_s > 9)))))}

    assert "strap slipped" in run(guide, slipping, 30).failure


def test_the_wrong_hand_is_refused():
    guide, _ = guided(Follower(hand="left"), TWO, Player(hand="right"))
    assert "not on the right hand" in guide.failure


def test_the_poses_start_again_for_someone_who_was_late_to_the_centre():
    person, guide = Follower(errors=NOISY, wrong_deg=0.0), Guide(Player(), TWO)

    def late(time_s):
        away = Pose((min(max(6 - time_s, 0), 1), 0.0, 0.0), ORIGIN.rotation)
        return {
            role: compose(away, pose) for role, pose in person.sensors(time_s, guide.posture, TWO).items()
        }

    assert run(guide, late, 30).result.room_from_tracker.position[0] == pytest.approx(0, abs=0.03)


def test_the_poses_start_again_if_the_first_was_taken_for_another():
    person, guide, said = Follower(), Guide(Player(), TWO), set()

    def distracted(time_s):
        said.add(guide.instruction)
        return person.sensors(time_s, postures.SIDEWAYS if time_s < 5 else guide.posture, TWO)

    assert run(guide, distracted, 45).result.player.forearm_m == pytest.approx(
        person.player.forearm_m, abs=0.03
    )
    assert f"From the start again. {postures.HANGING.instruction}" in said


def test_a_back_sensor_worn_on_the_elbow_does_not_start_the_poses_again_for_ever():
    person, guide = Follower(), Guide(Player(), TWO)

    def swapped(time_s):
        worn = person.sensors(time_s, postures.SIDEWAYS if time_s % 10 > 5 else postures.HANGING, ARM_ROLES)
        return worn | {"back": worn["elbow"]}

    assert "the back sensor kept leaving its place" in run(guide, swapped, 45).failure


def test_the_demonstration_shows_the_pose_with_the_racquet_arm():
    guide = run(Guide(Player(hand="left"), ["hand"]), lambda t: {"hand": ORIGIN}, 6)
    assert guide.instruction == postures.BENT.instruction
    assert guide.demonstration.poses[Segment.HAND, :3] == pytest.approx((-0.18, 1.4 - 0.29, -0.26))
    assert 0 < guide.progress < 0.2
