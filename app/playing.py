"""Running `play`: puts the session and the window together, and takes them apart again."""

import sys
import time
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from app.compiling import load_compiled_code
from app.match import Match
from app.memory import recall
from app.play_options import PlayOptions
from app.result import Result
from app.session import Session
from app.source import Choice
from app.viewing import Viewing
from engine.errors import UserError
from engine.files import check_writable
from games.file import GAMES, load_game

if TYPE_CHECKING:
    from app.walls.venue import Venue

UNSEEN_FRAME_S = 1 / 60


def play_game(
    name: str | None, options: PlayOptions, choice: Choice, viewing: Viewing, venue: "Venue | None"
) -> Result:
    """With no name, the menu comes first."""
    record = options.record
    if name is None and (viewing.headless or record or viewing.seconds is not None):
        raise UserError(f"say which game to play: {', '.join(GAMES)}, or a world file")
    if options.panel and viewing.headless:
        raise UserError("--panel needs the game's window; drop --headless")
    if record:
        check_writable(record, viewing.force)
    file = load_game(name or GAMES[0])
    if name and options.opponent and file.game.opponent is None:
        raise UserError(f"{name} is played alone; drop --opponent, or play racquetball or squash-match")
    if name and options.difficulty and not file.game.full_court:
        print(f"backwall: --difficulty is for matches and drills, so {name} is as usual", file=sys.stderr)
    load_compiled_code(file)
    viewing, memory = viewing.with_tracker(choice.kind), venue.memory() if venue else recall()
    settings = venue.post.duty.settings if venue else {}
    with (
        viewing.screen(memory, venue) as screen,
        closing(Session(choice, options.player, memory, screen.visor if screen else None, venue)) as session,
    ):
        session.opponent = options.opponent or settings.get("play.opponent")
        session.difficulty = options.difficulty or settings.get("play.difficulty")
        with suppress(KeyboardInterrupt):
            if screen and (screen.visor or not viewing.headless):
                from app.headset.menus import welcome
                from app.menus import home
                from app.stage import Stage

                stage = Stage(screen, session)
                if options.panel:
                    stage.open_panel()
                start = partial(stage.start, file, record, viewing.seconds, viewing.force)
                first = start if name else partial(home, stage)
                unattended = viewing.headless or viewing.seconds is not None
                stage.run(first if unattended else partial(welcome, stage, first), partial(home, stage))
            else:
                match = session.start(file, viewing.seconds)
                if record:
                    session.record(match, record, viewing.force)
                if venue and (venue.post.networked or venue.post.supervisor):
                    _run_unseen(session, match, venue)
                else:
                    match.run_headless()
        if screen and viewing.headless and session.match and not screen.visor:
            from app.court import Court

            court = Court(session.match, session.memory, session.player_name)
            for snapshot in session.match.latest:  # the picture keeps a trail, and marks where the ball hit
                screen.show(court.frame()._replace(snapshot=snapshot))
        return session.result


def _run_unseen(session: Session, match: Match, venue: "Venue") -> None:
    """With no window, but by the clock: there are nodes to be given frames, or a controller to answer."""
    from app.court import Court

    court, due_s = Court(match, session.memory, session.player_name), time.perf_counter()
    while not match.over:
        venue.poll()
        frame = court.frame()._replace(silent=True) if venue.paused else court.advance(UNSEEN_FRAME_S)
        match.count_frame(UNSEEN_FRAME_S)
        venue.send(frame)
        venue.meet(None)
        due_s = max(due_s + UNSEEN_FRAME_S, now_s := time.perf_counter())
        time.sleep(due_s - now_s)
