"""One right arm, in closed form: from the wrist and whatever else is known, to elbow and shoulder."""

import math
from typing import NamedTuple

from engine.compiled import compilable
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_axes, multiply, normalised, rotate, turned, unrotate
from engine.spatial.vector import (
    FORWARD,
    RIGHT,
    UP,
    Vector,
    across,
    add,
    add_scaled,
    clamp,
    cross,
    distance,
    dot,
    length,
    lerp,
    scale,
    sub,
    unit,
)
from tracking.arm.prior import Build, Guess

MAX_FLEXION_RAD = math.radians(150)  # beyond it the forearm would be inside the upper arm
EASY_WRIST_RAD = math.radians(80)  # bent further than this, the wrist swivels the elbow to ease itself
SHOULDER_RANGE = (
    0.09,
    0.27,
    0.27,
)  # how far the collarbone lets it go along the chest's axes, in arm lengths
SOFT_REACH = 0.01  # the share of full reach over which the elbow eases straight; at zero it would snap
SHOULDER_GIVE = 0.5  # where the guessed shoulder and bones disagree, the share that the shoulder gives way
SWIVEL_INERTIA_S = 0.0004  # the swivel's lag, when the guessed elbow is an arm's length off the axis
SWIVEL_MPS = 0.8  # the elbow goes round the arm's axis at most this much faster than the wrist moves
STRAP_SLACK_M = 0.035  # two sensors may disagree by this much about a forearm that has the right length
SHOULDER_DOUBT_M = 0.012  # the prior's error in the shoulder, along each axis
TILT_DOUBT = 3.0  # a strap's tilt adds this many times the variance of its slip, at the bone's far end
HINGE_DOUBT = 0.35  # the sine of the bend at which an elbow's own plane counts as much as the guessed one


class Arm(NamedTuple):
    upper_arm: Pose  # at the shoulder
    forearm: Pose  # at the elbow
    hand: Pose  # at the wrist


@compilable
def inferred_arm(
    hand: Pose, guess: Guess, build: Build, last_wrist: Vector, last_swivel: Vector, step_s: float
) -> tuple[Arm, Vector]:
    """Two-bone inverse kinematics. Also returns the swivel: the elbow's direction from the arm's axis."""
    upper_m, forearm_m, wrist = build.upper_arm_m, build.forearm_m, hand.position
    shoulder = on_collarbone(guess.shoulder, guess.chest, build)
    elbow = lerp(
        add_scaled(shoulder, guess.upper_arm, upper_m), add_scaled(wrist, guess.forearm, -forearm_m), 0.5
    )
    attached = add_scaled(wrist, unit(sub(elbow, wrist), UP), forearm_m)
    shoulder = lerp(shoulder, add_scaled(attached, unit(sub(shoulder, attached), UP), upper_m), SHOULDER_GIVE)
    shoulder = on_collarbone(shoulder, guess.chest, build)

    axis = unit(sub(wrist, shoulder), RIGHT)
    span_m = _possible_span(distance(wrist, shoulder), build)
    along_m = (span_m**2 + forearm_m**2 - upper_m**2) / (2 * span_m)
    centre = add_scaled(wrist, axis, -along_m)
    radius_m = math.sqrt(max(forearm_m**2 - along_m**2, 0.0))

    pull = scale(across(sub(elbow, wrist), axis), 1.0 / (upper_m + forearm_m))
    fingers = rotate(hand.rotation, RIGHT)
    bend = dot(fingers, sub(wrist, add_scaled(centre, unit(pull, UP), radius_m))) / forearm_m
    pull = add_scaled(pull, across(fingers, axis), -0.5 * max(math.cos(EASY_WRIST_RAD) - bend, 0.0))
    limit_rad = (SWIVEL_MPS * step_s + distance(wrist, last_wrist)) / max(radius_m, 1e-6)
    swivel = _swivelled(last_swivel, pull, axis, limit_rad, step_s)

    elbow = add_scaled(centre, swivel, radius_m)
    return _arm_through(add_scaled(wrist, axis, -span_m), elbow, hand, guess.hinge), swivel


@compilable
def steadied(at_elbow: Pose, likely_shoulder: Vector, doubt_m2: float, build: Build) -> Pose:
    """One Kalman update of the upper arm's measured pose, by where the chest says that its shoulder is."""
    bone = rotate(at_elbow.rotation, RIGHT)
    miss = sub(likely_shoulder, add_scaled(at_elbow.position, bone, -build.upper_arm_m))
    miss = scale(miss, STRAP_SLACK_M / max(length(miss), STRAP_SLACK_M))
    sideways = across(miss, bone)
    along_m2 = 2 * doubt_m2 + SHOULDER_DOUBT_M**2  # the two sensors' errors, and the prior's
    sideways_m2 = along_m2 + TILT_DOUBT * doubt_m2
    shift = add_scaled(scale(sub(miss, sideways), doubt_m2 / along_m2), sideways, doubt_m2 / sideways_m2)
    turn = scale(cross(sideways, bone), TILT_DOUBT * doubt_m2 / sideways_m2 / build.upper_arm_m)
    return Pose(add(at_elbow.position, shift), turned(at_elbow.rotation, turn))


@compilable
def measured_arm(hand: Pose, at_elbow: Pose, build: Build) -> Arm:
    """From the upper arm's own sensor. `at_elbow` has that bone's axes and the elbow's centre."""
    to_elbow = sub(at_elbow.position, hand.position)
    excess_m = length(to_elbow) - build.forearm_m
    held = clamp(
        2.0 - abs(excess_m) / STRAP_SLACK_M, 0.0, 1.0
    )  # past the slack, it is the length that is wrong
    elbow = add_scaled(
        at_elbow.position,
        unit(to_elbow, UP),
        -math.copysign(min(abs(excess_m), held * STRAP_SLACK_M), excess_m),
    )
    shoulder = add_scaled(elbow, rotate(at_elbow.rotation, RIGHT), -build.upper_arm_m)
    return Arm(Pose(shoulder, at_elbow.rotation), _forearm_to(elbow, hand), hand)


@compilable
def balancing_arm(chest: Pose, other_wrist: Vector, build: Build) -> Arm:
    """An arm with no sensor: bent and ready, making way as the other hand comes across or goes up."""
    arm_m = build.upper_arm_m + build.forearm_m
    other = scale(unrotate(chest.rotation, sub(other_wrist, chest.position)), 1.0 / arm_m)
    crossing = 0.5 + 0.5 * math.tanh(2.5 * other[0])
    raised = 0.5 + 0.5 * math.tanh(2.5 * (other[1] - 0.3))
    upper = unit((0.35 + 0.3 * crossing, -0.9 + 0.35 * raised, -0.2 + 0.55 * crossing - 0.2 * raised), UP)
    forearm = unit((-0.15 + 0.75 * crossing, -0.05 - 0.25 * crossing + 0.6 * raised, -0.9), UP)
    upper, forearm = rotate(chest.rotation, upper), rotate(chest.rotation, forearm)
    hinge = unit(cross(upper, forearm), UP)
    shoulder = apply(chest, build.shoulder_m)
    elbow = add_scaled(shoulder, upper, build.upper_arm_m)
    half_palm_down = from_axes(forearm, unit(across(add(hinge, rotate(chest.rotation, UP)), forearm), hinge))
    return Arm(
        Pose(shoulder, from_axes(upper, hinge)),
        Pose(elbow, half_palm_down),
        Pose(add_scaled(elbow, forearm, build.forearm_m), half_palm_down),
    )


@compilable
def on_collarbone(shoulder: Vector, chest: Pose, build: Build) -> Vector:
    """The shoulder, drawn back towards its mean place until the collarbone can reach it."""
    rest = apply(chest, build.shoulder_m)
    x, y, z = unrotate(chest.rotation, sub(shoulder, rest))
    strain = length((x / SHOULDER_RANGE[0], y / SHOULDER_RANGE[1], z / SHOULDER_RANGE[2]))
    return lerp(rest, shoulder, 1.0 / max(strain / (build.upper_arm_m + build.forearm_m), 1.0))


@compilable
def _swivelled(last: Vector, pull: Vector, axis: Vector, limit_rad: float, step_s: float) -> Vector:
    """Turn towards the pull: slowly where it is weak, and never so fast that the elbow seems to jump."""
    if step_s == 0.0:
        return unit(pull, _any_across(axis))
    last = unit(across(last, axis), _any_across(axis))
    beside = cross(axis, last)
    turn_rad = math.atan2(dot(pull, beside), dot(pull, last) + SWIVEL_INERTIA_S / step_s)
    turn_rad = clamp(turn_rad, -limit_rad, limit_rad)
    return add_scaled(scale(last, math.cos(turn_rad)), beside, math.sin(turn_rad))


@compilable
def _possible_span(wanted_m: float, build: Build) -> float:
    """The distance from shoulder to wrist that is nearest to the one wanted."""
    upper_m, forearm_m = build.upper_arm_m, build.forearm_m
    soft_m = SOFT_REACH * (upper_m + forearm_m)
    easing_m = wanted_m - (upper_m + forearm_m - soft_m)
    if easing_m > 0.0:
        return upper_m + forearm_m - soft_m * math.exp(-easing_m / soft_m)
    return max(
        wanted_m, math.sqrt(upper_m**2 + forearm_m**2 + 2 * upper_m * forearm_m * math.cos(MAX_FLEXION_RAD))
    )


@compilable
def _arm_through(shoulder: Vector, elbow: Vector, hand: Pose, likely_hinge: Vector) -> Arm:
    upper = unit(sub(elbow, shoulder), RIGHT)
    hinge = add_scaled(cross(upper, unit(sub(hand.position, elbow), RIGHT)), likely_hinge, HINGE_DOUBT)
    rotation = from_axes(upper, unit(across(hinge, upper), _any_across(upper)))
    return Arm(Pose(shoulder, rotation), _forearm_to(elbow, hand), hand)


@compilable
def _forearm_to(elbow: Vector, hand: Pose) -> Pose:
    """The forearm does all the twisting, so the hand differs from it by a pure swing."""
    x, y, z = unit(unrotate(hand.rotation, sub(hand.position, elbow)), RIGHT)
    swing = normalised((0.0, -z, y, 1.0 + x)) if x > -1.0 + 1e-12 else (0.0, 1.0, 0.0, 0.0)
    return Pose(elbow, multiply(hand.rotation, swing))


@compilable
def _any_across(axis: Vector) -> Vector:
    return unit(cross(axis, UP), FORWARD)
