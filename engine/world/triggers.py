"""What sets a trigger off in the step just flown: a ball that bounced off it, or came into it."""

from engine.compiled import compilable
from engine.spatial.vector import Vector, add_scaled, lerp
from engine.world import state as columns
from engine.world.access import Packed, read_number
from engine.world.state import TRIGGERED, Rows, Step, report, vector_at
from engine.world.sweep import NEVER
from engine.world.volumes import entry


@compilable
def report_bounces(step: Step, actor: int, targets: Rows, points: Packed, sound: float) -> None:
    contacts = step.contacts
    for line in range(int(contacts[0, 1]) + 1, int(contacts[0, 0]) + 1):
        if contacts[line, 1] == actor and contacts[line, 9] >= 0:
            for row in targets:
                if row == contacts[line, 2]:
                    _signal(step, contacts[line, 0], actor, row, vector_at(contacts, line, 3), points, sound)


@compilable
def report_entries(step: Step, volume: int, row: int, points: Packed, sound: float) -> None:
    """The ball's centre is followed in straight lines, from bounce to bounce."""
    state, contacts = step.state, step.contacts
    start, since = vector_at(state, row, columns.BEFORE), 0.0  # times are shares of the step
    first, last = _bounces(step, row)
    for line in range(first, last + 1):
        end, until = vector_at(state, row, columns.POSITION), 1.0
        if line < last:
            point, normal = vector_at(contacts, line, 3), vector_at(contacts, line, 6)
            end = add_scaled(point, normal, state[row, columns.RADIUS])
            until = (contacts[line, 0] - step.start_s) / step.span_s
        part = entry(state, volume, start, since, end, until)
        if part < NEVER:
            time_s = step.start_s + (since + part * (until - since)) * step.span_s
            _signal(step, time_s, volume, row, lerp(start, end, part), points, sound)
        start, since = end, until


@compilable
def _signal(
    step: Step, time_s: float, actor: int, row: int, point: Vector, points: Packed, sound: float
) -> None:
    scored = read_number(step.state, points, actor, row)
    report(step.contacts, time_s, actor, row, point, (scored, sound, 0.0), TRIGGERED)


@compilable
def _bounces(step: Step, row: int) -> tuple[int, int]:
    """The range of the contacts' lines that holds this ball's bounces off surfaces."""
    contacts = step.contacts
    first = end = int(step.state[row, columns.FIRST_BOUNCE])
    while 0 < end <= contacts[0, 0] and contacts[end, 2] == row and contacts[end, 9] >= 0:
        end += 1
    return first, end
