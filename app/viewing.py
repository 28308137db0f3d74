"""How `play` and `replay` are to be watched. pygame and OpenGL are loaded only if there is a picture."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from engine.errors import UserError
from engine.files import check_writable

if TYPE_CHECKING:
    from app.screen import Screen

Headless = Annotated[bool, Option("--headless", help="No window. Runs as fast as the tracker allows.")]
Screenshot = Annotated[Path | None, Option(metavar="FILE.png", help="Save the last frame.")]
Size = Annotated[str, Option(metavar="WxH", help="The size of the window or picture.")]
Display = Annotated[Literal["desktop"], Option(case_sensitive=False, help="What the game is shown on.")]
DEFAULT_SIZE = "960x540"


class Viewing:
    def __init__(
        self, headless: bool, screenshot: Path | None, size: str, seconds: float | None, overwrite: bool
    ) -> None:
        found = re.fullmatch(r"\s*(\d{1,6})\s*[xX*,]\s*(\d{1,6})\s*", size)
        if not found:
            raise UserError(f'--size is "{size}", but must be a width and a height, such as {DEFAULT_SIZE}')
        if screenshot:
            check_writable(screenshot, overwrite)
        self.headless, self.seconds, self.overwrite = headless, seconds, overwrite
        self._screenshot, self._size = screenshot, (int(found[1]), int(found[2]))

    @contextmanager
    def screen(self) -> Iterator["Screen | None"]:
        """The last frame shown on it becomes the screenshot."""
        if self.headless and not self._screenshot:
            yield None
            return
        from app.screen import Screen
        from engine.display.window import Window

        with Window(self._size, visible=not self.headless) as window:
            screen = Screen(window)
            yield screen
            if self._screenshot:
                screen.save(self._screenshot)
