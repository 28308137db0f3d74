"""Hosting and joining from the title menu."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
import pygame

from app.club.asking import type_line
from app.club.card import recall_card
from app.hub.attached import attached
from app.screen import Frame
from app.stage import BACK_ENTRY, Entry, Stage
from engine.errors import UserError
from engine.files import user_folder
from ui.club.chat import question
from ui.guide import banner

if TYPE_CHECKING:
    from engine.network.invitation import Invitation

MOST_OFFERED = 4
LONGEST_PATH = 1000
OPPONENT_LEVEL = 2


def clubhouse(stage: Stage) -> None:
    stage.choose("Clubhouse", "Meet other people, and play them", partial(_entries, stage))


def _entries(stage: Stage) -> list[Entry]:
    name, beside = recall_card().name, _own_invitations() / "seat-2.toml"
    second_window = Entry(
        "Join another window", "One that is hosting on this computer", partial(_join, stage, beside)
    )
    return [
        *(
            Entry(f"Join as {path.stem}", path.parent.name, partial(_join, stage, path))
            for path in invitations()
        ),
        Entry("Join with an invitation", "A file from whoever hosts", partial(_ask_invitation, stage)),
        Entry("Host for this computer", "Nothing else can reach it", partial(_host, stage, False)),
        Entry(
            "Host for the network",
            "Only those whom you send an invitation get in",
            partial(_host, stage, True),
        ),
        *([second_window] if beside.exists() else []),
        Entry(
            f"Name: {name}" if name else "Name", "What the others see", partial(_ask_name, stage), stays=True
        ),
        BACK_ENTRY,
    ]


def invitations() -> list[Path]:
    """Those used before, and then those that lie where a received file usually does."""
    lying = (
        sorted(folder.glob("seat-*.toml")) for folder in (platformdirs.user_downloads_path(), Path.cwd())
    )
    found = [*map(Path, recall_card().invitations), *(path for paths in lying for path in paths)]
    return [path for path in dict.fromkeys(found) if path.is_file()][:MOST_OFFERED]


def _own_invitations() -> Path:
    return user_folder() / "invitations"


def _ask(stage: Stage, title: str, advice: str, most_letters: int, text: str = "") -> str | None:
    def frame(typed: str, elapsed_s: float) -> Frame:
        return stage.backdrop(0.0)._replace(marks=(), overlay=question(title, advice, typed))

    return type_line(stage.screen, frame, most_letters, text)


def _ask_name(stage: Stage) -> None:
    from engine.network.protocol import MAX_NAME

    card = recall_card()
    if (name := _ask(stage, "Your name", "Enter keeps it", MAX_NAME, card.name)) is not None:
        card.name = name
        card.save()


def _ask_invitation(stage: Stage) -> None:
    typed = _ask(
        stage, "Invitation", "Drop the file on this window, or type its path. Enter joins", LONGEST_PATH
    )
    if typed:
        _join(stage, Path(typed.strip("\"'")).expanduser())
    stage.go(partial(clubhouse, stage))


def _join(stage: Stage, path: Path, hosting: bool = False) -> None:
    from app.club.attending import Attending
    from app.club.joining import Guest, staying
    from app.club.stay import Wishes
    from engine.network.invitation import load_invitation

    guest = Guest(load_invitation(path))
    _wait(stage, "Calling the clubhouse")
    with staying(guest, stage.session, stage.screen.sound, Wishes(), live=True) as stay:
        if path.parent != _own_invitations():
            card = recall_card()
            card.invitations = list(dict.fromkeys([str(path.resolve()), *card.invitations]))[:MOST_OFFERED]
            card.save()
        Attending(stage, stay, _how_to_invite(guest.invitation) if hosting else "").run()
    stage.go(partial(clubhouse, stage))


def _host(stage: Stage, for_network: bool) -> None:
    """The clubhouse closes when its host leaves."""
    from app.hub.serving import DEFAULT_ADDRESS

    folder = _own_invitations()
    address = DEFAULT_ADDRESS._replace(host="0.0.0.0") if for_network else DEFAULT_ADDRESS
    with _hub(
        stage, "--listen", str(address), "--invitations", str(folder), "--opponent", str(OPPONENT_LEVEL)
    ):
        _join(stage, folder / "seat-1.toml", hosting=True)


def _how_to_invite(own: "Invitation") -> str:
    """A computer that is on no network hosts only for itself, whichever was chosen."""
    if own.addresses[0].is_loopback:
        return 'Only this computer can join. In a second window, choose "Join another window"'
    advice = "Send each guest one file, from seat-2.toml on. The last is the computer's"
    return f"{advice}. They are in {_own_invitations()}"


@contextmanager
def _hub(stage: Stage, *options: str) -> Iterator[None]:
    """From when it serves. It ends with this process, however that ends."""
    with (
        tempfile.TemporaryDirectory() as folder,
        (log := Path(folder, "hub.log")).open("wb") as errors,
        attached("host", *options, stderr=errors) as child,
    ):
        while "Serving" not in log.read_text(errors="replace"):
            if child.poll() is not None:
                last = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise UserError(last.removeprefix("backwall: ") or "the hub ended without saying why")
            if not _wait(stage, "Opening the clubhouse"):
                stage.go(partial(clubhouse, stage))
        yield


def _wait(stage: Stage, message: str) -> bool:
    """One frame. False at Esc."""
    screen = stage.screen
    screen.show(stage.backdrop(0.0)._replace(marks=(), overlay=banner(message)))
    return not any(e.type == pygame.KEYDOWN and e.key == pygame.K_ESCAPE for e in screen.events(wait=True))
