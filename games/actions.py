"""A world's own buttons in the control application."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec

from engine.errors import UserError
from engine.events import SetProperty
from engine.properties import about, with_value
from engine.world.world import World
from games.rules import Rules
from tracking.rig import Tracking

MOST_ACTIONS, MOST_SETTINGS = 8, 32  # the window has one row of buttons


class Action(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^\S.{0,29}\Z", description="a name of up to 30 characters")]
    set: Annotated[dict[str, dict[str, Any]], about("values by thing and key, such as room.gravity = 1.6")]

    def settings(self) -> Iterator[SetProperty]:
        for thing, values in self.set.items():
            yield from (SetProperty(thing, key.lower(), value) for key, value in values.items())


def check_actions(actions: Sequence[Action], rules: Rules, world: World) -> None:
    """Each is tried on a copy of the world as it starts."""
    names = [action.name.lower() for action in actions]
    if len(names) > MOST_ACTIONS:
        raise UserError(f"action is given {len(names)} times; the limit is {MOST_ACTIONS}")
    for action in actions:
        where, settings, trial = f'action "{action.name}"', list(action.settings()), world.copy()
        if names.count(action.name.lower()) > 1:
            raise UserError(f"{where} is given twice; remove or rename one")
        if not 0 < len(settings) <= MOST_SETTINGS:
            raise UserError(f"{where}: set has {len(settings)} values; give from 1 to {MOST_SETTINGS}")
        for edit in settings:
            try:
                if outside := {"game": rules, "tracking": Tracking()}.get(edit.name):
                    with_value(outside, edit.key, edit.value, edit.name)
                else:
                    trial.apply(edit)
            except UserError as error:
                raise UserError(f"{where}: set: {error}") from None
