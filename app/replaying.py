"""Running `replay` on a recorded game. Showing it simulates nothing; verifying it simulates everything."""

import itertools
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.result import Result
from app.viewing import Viewing
from engine.errors import UserError
from engine.events import TICK_HZ, Role
from engine.properties import checked
from tracking.player import Player
from tracking.recording.input import is_recording
from tracking.recording.reader import Recording

if TYPE_CHECKING:
    from app.walls.venue import Venue
    from games.game import Game


def holds_a_game(path: Path) -> bool:
    """Rather than samples alone."""
    if not is_recording(path):
        return False
    with Recording(path) as recording:
        return recording.setup is not None


def replay_game(
    path: Path, viewing: Viewing, verify: bool, ghost: Sequence[Role] | None, venue: "Venue | None" = None
) -> Result:
    with Recording(path) as recording, viewing.screen(venue.memory() if venue else None, venue) as screen:
        setup, result = recording.setup or {}, Result()
        ticks = recording.tick_count
        if viewing.seconds is not None:
            ticks = min(ticks, max(1, round(min(viewing.seconds, 1e9) * TICK_HZ)))
        if ticks == 0:
            raise UserError(f"{path} ended before its first tick, so there is nothing to replay")
        if verify and not setup.get("verifiable", True):
            raise UserError(f"{path} holds only what was seen in a clubhouse's hall; drop --verify")
        world, player = setup.get("world"), checked(setup.get("player"), Player, f"{path}: player")
        if screen:
            from app.theatre import Theatre

            theatre = Theatre.of(recording, str(path), ticks, ghost or ())
            if venue:
                from games.file import GameFile

                venue.watch(checked(world, GameFile, f"{path}: world"))
            if viewing.headless:
                for frame in theatre.last_frames():
                    screen.show(frame)
            else:
                with suppress(KeyboardInterrupt):
                    theatre.show(screen)
                ticks = theatre.tick + 1
        game = _game_again(world, player, path) if verify else None
        for samples, edits, snapshot in itertools.islice(recording.ticks(), ticks):
            result.add(samples, edits, snapshot)
            if game:
                again = game.tick(samples, edits)
                if (again.state_hash, again.score) != (snapshot.state_hash, snapshot.score):
                    raise UserError(
                        f"{path} does not verify: it first comes out differently at {again.time_s:.3f} s. "
                        "It was changed, or made by another release or on another kind of machine"
                    )
        result.frames = ticks if viewing.headless else theatre.frames
        if verify:
            print(f"{path}: all {ticks} ticks came out the same, bit for bit", file=sys.stderr)
        return result


def _game_again(world: object, player: Player, path: Path) -> "Game":
    from games.file import parse_game
    from games.game import Game

    return Game(parse_game(world, f"{path}: world"), player)
