"""How a command is to be watched. pygame and OpenGL are loaded only if there is a picture."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, Literal

from typer import Option

from app.options import Force, Seconds
from engine.errors import UserError
from engine.files import check_writable

if TYPE_CHECKING:
    from app.memory import Memory
    from app.screen import Screen
    from app.walls.venue import Venue

HEADSET_OPENGL = (4, 3)  # SteamVR takes nothing older
SIZE = re.compile(r"\s*\d{1,6}\s*[xX*,]\s*\d{1,6}\s*")
Display = Literal["desktop", "hmd", "side-by-side", "top-bottom", "interlaced", "anaglyph"]


@dataclass(frozen=True)
class Viewing:
    seconds: Seconds = None
    headless: Annotated[bool, Option("--headless", help="No window and no sound, and no waiting.")] = False
    screenshot: Annotated[Path | None, Option(metavar="FILE.png", help="Save the last frame.")] = None
    force: Force = False
    display: Annotated[Display, Option(case_sensitive=False, help="What it is shown on.")] = "desktop"
    size: Annotated[str, Option(metavar="WxH", help="The size of the window or picture.")] = "960x540"
    full_screen: Annotated[bool, Option("--full-screen", help="Fill the screen, as F11 does.")] = False
    quality: Annotated[
        int | None, Option(metavar="N", help="Fix the picture's quality; 0 is the finest.")
    ] = None
    eye_spacing: Annotated[float, Option(metavar="M", help="In stereo. Negative swaps the eyes.")] = 0.063
    convergence: Annotated[float, Option(metavar="M", help="What is this far away lies on the screen.")] = 2.5
    unsqueezed: Annotated[bool, Option("--unsqueezed", help="For stereo halves that are not stretched.")] = (
        False
    )
    model: Annotated[
        list[str] | None, Option(metavar="PART=FILE", help="Draw a glTF model as the racquet or a body part.")
    ] = None
    speakers: Annotated[
        str, Option(metavar="LAYOUT", help="auto, headphones, stereo, quad, 5.1, 7.1 or cube.")
    ] = "auto"

    def __post_init__(self) -> None:
        if self.screenshot:
            check_writable(self.screenshot, self.force)
        if not SIZE.fullmatch(self.size):
            raise UserError(f'--size is "{self.size}", but must be a width and a height, such as 960x540')
        for model in self.model or ():
            if "=" not in model:
                raise UserError(f'--model is "{model}", but must name a part too, such as racquet={model}')

    def with_tracker(self, kind: str) -> "Viewing":
        """A headset tracks only while it is given pictures. With --headless it gets them only for that."""
        if kind == "openxr" and self.display not in ("desktop", "hmd"):
            raise UserError(f"--tracker openxr is shown in the headset; drop --display {self.display}")
        if self.headless and self.display == "hmd" and kind in ("mouse", "log"):
            return replace(self, display="desktop")
        return replace(self, display="hmd") if kind == "openxr" else self

    def models(self) -> dict[str, Path]:
        pairs = (model.split("=", 1) for model in self.model or ())
        return {part.lower(): Path(file).expanduser() for part, file in pairs}

    @contextmanager
    def screen(
        self, memory: "Memory | None" = None, venue: "Venue | None" = None
    ) -> Iterator["Screen | None"]:
        """The last frame shown on it becomes the screenshot."""
        if self.headless and not self.screenshot and self.display != "hmd":
            yield None
            return
        from app.memory import recall
        from app.screen import Screen
        from engine.display.stereo import Stereo
        from engine.display.window import Window
        from engine.sound.sound import Sound

        width, height = map(int, re.findall(r"\d+", self.size))
        stereo = Stereo(abs(self.eye_spacing), self.convergence, self.eye_spacing < 0, not self.unsqueezed)
        display: Final = "desktop" if self.display == "hmd" else self.display
        opengl = HEADSET_OPENGL if self.display == "hmd" else (3, 3)
        speakers = venue.post.speakers if venue else self.speakers
        if (self.speakers, self.display) == ("auto", "hmd"):
            speakers = "headphones"
        walls = venue.post.drawn if venue and self.display != "hmd" else None
        with (
            Sound(speakers) if speakers and not self.headless else nullcontext() as sound,
            walls.open()
            if walls
            else Window((width, height), not self.headless, display, stereo, self.quality, opengl) as window,
        ):
            window.use_models(self.models())
            if self.full_screen and not (self.headless or walls):
                window.toggle_full_screen()
            screen = Screen(window, sound, venue)
            if self.display == "hmd":
                screen.put_on_headset((memory or recall()).headset)
            try:
                yield screen
                if self.screenshot:
                    screen.save(self.screenshot)
            finally:
                screen.take_off_headset()
