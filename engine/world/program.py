"""From the matrix's rules to the calls of one step, in their order."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.vector import ZERO, across, add_scaled, dot, length, scale
from engine.world import state as columns
from engine.world.catalogue import interactions, settings
from engine.world.crowd import ACTS, YIELDS, collide_balls
from engine.world.flight import BLOWN_UP_M, stop
from engine.world.matrix import Rule
from engine.world.slots import packed
from engine.world.state import ROOM, Act, Rows, Step, add_vector, pose_at, set_vector, vector_at
from engine.world.stepping import Call
from engine.world.sweep import Flight, away_from, first_touch, within_reach

SLIDES = 3  # enough to reach into a corner
MOST_STEPS = 16  # in a tick, which makes the error of an orbit or a spring 256 times smaller
CELLS_A_TICK = 8000  # a tick is cut no finer than takes this much work: about 1% of a core
CELLS_IN_PLAY = 500  # likewise with a player, whose forecast of five seconds must fit in a frame
EXACT = ("air", "colour", "trigger", "integrate")  # these gain nothing from shorter steps


def make_calls(
    rules: Sequence[Rule], balls: set[int], own_columns: Mapping[str, int], sounds: Sequence[str]
) -> list[Call]:
    """Cells off the diagonal; the changes that they put aside; the diagonal; and last, triggers."""
    between: list[Call] = []
    diagonal: list[Call] = []
    triggers: list[Call] = []
    changed: set[int] = set()
    for item, actors, targets in rules:
        declared, values = interactions()[item["name"]], list[float]()
        for key, value in settings(item).items():
            slot = declared.slots[key]
            given: Any = sounds.index(value) if slot.kind == "sound" else value
            values += packed(slot, given, own_columns, diagonal=not actors)
            if slot.kind == "output" and value != "to.acceleration":
                changed.update(targets)
        call = Call(declared.act, actors or (ROOM,), targets, values)
        if declared.name == "bounce" and not balls.isdisjoint(actors):
            sides = dict.fromkeys(balls.intersection(actors), ACTS)
            sides |= {row: sides.get(row, 0) | YIELDS for row in targets}
            between.append(Call(collide_balls, (), sorted(sides), [sides[row] for row in sorted(sides)]))
            changed.update(targets)
            call = call._replace(actors=[row for row in actors if row not in balls])
        if call.actors:
            (triggers if declared.name == "trigger" else between if actors else diagonal).append(call)
    watched = sorted({row for call in triggers for row in call.targets})
    changes = [Call(remember, (), watched), Call(commit, (), sorted(changed))]
    return between + [call for call in changes if call.targets] + diagonal + triggers


def every_act() -> list[Act]:
    """All that a call can name."""
    return [remember, *(each.act for each in interactions().values()), commit, collide_balls]


def steps_a_tick(rules: Sequence[Rule], balls: set[int], swung: bool, played: bool) -> int:
    """One, unless forces vary from place to place, balls meet, or a surface is `swung` round by a group."""
    cells, fine = 0, swung
    for item, actors, targets in rules:
        if item["name"] == "bounce":
            surfaces = sum(row not in balls for row in actors)
            among_balls = surfaces < len(actors)
            cells, fine = cells + len(targets) * (surfaces + among_balls), fine or among_balls
        else:
            uniform = item == {"name": "gravity"} and actors == (ROOM,)
            cells += len(targets) * max(len(actors), 1)
            fine = fine or not (uniform or item["name"] in EXACT)
    affordable = (CELLS_IN_PLAY if played else CELLS_A_TICK) // max(cells, 1)
    return max(1, min(MOST_STEPS, affordable)) if fine else 1


def remember(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    state = step.state
    for row in targets:
        set_vector(state, row, columns.BEFORE, vector_at(state, row, columns.POSITION))
        state[row, columns.FIRST_BOUNCE] = 0.0


def commit(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    state, offers, contacts = step.state, step.offers, step.contacts
    for row in targets:
        if state[row, columns.PENDING] != 0.0:
            _change(state, offers, contacts, row, step.start_s, step.span_s)


@compilable
def _change(state: Floats, offers: Rows, contacts: Floats, row: int, start_s: float, span_s: float) -> None:
    """A change of position slides along any surface in its way."""
    shift, radius_m = vector_at(state, row, columns.NEW_POSITION), state[row, columns.RADIUS]
    faster, spin = vector_at(state, row, columns.NEW_VELOCITY), vector_at(state, row, columns.NEW_SPIN)
    state[row, columns.PENDING] = 0.0
    for column in range(columns.NEW_POSITION, columns.NEW_SPIN + 3):
        state[row, column] = 0.0
    size = dot(shift, shift) + (dot(faster, faster) + dot(spin, spin)) * span_s**2
    if not size < BLOWN_UP_M**2 or state[row, columns.MOTION] == columns.STOPPED:
        stop(state, contacts, row, start_s)
        return
    for _ in range(SLIDES):
        way = Flight(vector_at(state, row, columns.POSITION), scale(shift, 1 / span_s), ZERO)
        free_s, touched = span_s, ROOM
        for index in range(1, offers[row, 0] + 1 if dot(shift, shift) > 0.0 else 0):
            surface = int(offers[row, index])
            if within_reach(state, surface, way.position, radius_m + length(shift), span_s):
                touch_s = first_touch(state, surface, way, radius_m, 0.0, span_s)
                free_s, touched = (touch_s, surface) if touch_s < free_s else (free_s, touched)
        position = add_scaled(way.position, way.velocity, free_s)
        set_vector(state, row, columns.POSITION, position)
        if touched == ROOM:
            break
        _, normal = away_from(state, touched, pose_at(state, touched, columns.POSE), position)
        shift = scale(across(shift, normal), 1 - free_s / span_s)
    add_vector(state, row, columns.VELOCITY, faster, 1.0)
    add_vector(state, row, columns.SPIN, spin, 1.0)
