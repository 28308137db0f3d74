"""Running `join`: puts the link, the sound, the session and the window together."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.club.attending import Attending
from app.club.card import recall_card
from app.club.courts import regulation
from app.club.dressing import Dressing
from app.club.on_court import OnCourt
from app.club.outcome import Outcome
from app.club.stay import Stay, Wishes
from app.club.visit import Visit
from app.compiling import load_compiled_code
from app.memory import recall
from app.play_options import PlayOptions
from app.screen import Screen
from app.session import UNNAMED, Session
from app.source import Choice
from app.stage import Stage
from app.viewing import Viewing
from engine.errors import UserError
from engine.events import TICK_S
from engine.files import check_writable, user_folder
from engine.network.client import Client
from engine.network.invitation import Invitation
from engine.network.protocol import MAX_NAME
from engine.sound.microphone import Microphone
from engine.sound.sound import Sound

if TYPE_CHECKING:
    from app.walls.venue import Venue

HALL_FRAME_S = 1 / 60


@dataclass(frozen=True)
class Guest:
    invitation: Invitation
    name: str | None = None
    colour: str | None = None
    speech: Path | None = None
    sound_out: Path | None = None


@contextmanager
def staying(
    guest: Guest, session: Session, sound: Sound | None, wishes: Wishes, live: bool
) -> Iterator[Stay]:
    """Only somebody who is `live` has a microphone."""
    own = Path(session.player_name).stem[:MAX_NAME]
    name = guest.name or recall_card().name or (f"{own} {guest.invitation.number}" if own == UNNAMED else own)
    session.finish()
    with ExitStack() as stack:
        microphone = stack.enter_context(Microphone(guest.speech)) if guest.speech or live else None
        client = stack.enter_context(
            Client(guest.invitation, name, guest.colour, user_folder() / "downloads")
        )
        visit = Visit(client, sound, microphone, recital=guest.speech is not None)
        yield stack.enter_context(closing(Stay(visit, session, wishes)))


def join_clubhouse(
    guest: Guest,
    wishes: Wishes,
    options: PlayOptions,
    choice: Choice,
    viewing: Viewing,
    venue: "Venue | None",
) -> Outcome:
    if options.opponent:
        raise UserError(
            "in the clubhouse, the host provides the computer player: backwall host --opponent LEVEL"
        )
    if options.panel:
        raise UserError("--panel changes one player's game, and these are shared; drop it, and build with B")
    for path in filter(None, (wishes.record, guest.sound_out)):
        check_writable(path, viewing.force)
    load_compiled_code(regulation("racquetball"))
    viewing, memory = viewing.with_tracker(choice.kind), venue.memory() if venue else recall()
    with ExitStack() as stack:
        screen = stack.enter_context(viewing.screen(memory, venue))
        sound = screen.sound if screen else None
        if guest.sound_out:
            speakers = "stereo" if viewing.speakers == "auto" else viewing.speakers
            sound = stack.enter_context(Sound(speakers, wav=guest.sound_out, overwrite=viewing.force))
        if screen:
            screen.sound = sound
        visor = screen.visor if screen else None
        session = stack.enter_context(closing(Session(choice, options.player, memory, visor, venue)))
        session.difficulty = options.difficulty
        stay = stack.enter_context(staying(guest, session, sound, wishes, live=not viewing.headless))
        with suppress(KeyboardInterrupt):
            if screen and (screen.visor or not viewing.headless):
                Attending(Stage(screen, session), stay).run()
            else:
                _run_headless(stay, sound, screen)
        return stay.outcome()


def _run_headless(stay: Stay, sound: Sound | None, screen: Screen | None) -> None:
    """In real time. Chat and whatever is waited for go to standard error. A `screen` gets the last frame."""
    frame, notice, told_s, last_s = None, "", -1.0, time.perf_counter()
    try:
        while not stay.over:
            frame_s = TICK_S if isinstance(stay.place, OnCourt) else HALL_FRAME_S
            time.sleep(max(last_s + frame_s - time.perf_counter(), 0.0))
            elapsed_s, last_s = time.perf_counter() - last_s, time.perf_counter()
            frame = stay.advance(elapsed_s)
            if frame and sound:
                sound.hear(frame.snapshot, frame.camera.view(frame.snapshot, (16, 9)).eye)
            waiting = stay.place.side.notice if isinstance(stay.place, OnCourt) else ""
            if notice != (notice := stay.notice.partition(" (")[0] or waiting) and notice:
                print(notice, file=sys.stderr)
            if stay.visit.lines and stay.visit.lines[-1].time_s > told_s:
                print(*(line for line in stay.visit.lines if line.time_s > told_s), sep="\n", file=sys.stderr)
                told_s = stay.visit.now_s
    finally:
        if screen and frame:
            screen.sound = None
            screen.show(Dressing(stay).dress(frame, screen.window.size))
