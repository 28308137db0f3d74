"""Someone at the real control panel, with a pointer and a keyboard. Needs openbox, as focus matters."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.desktop import Desktop, virtual_desktop

MAIN = "Backwall control panel"
CONTROLS = ("TEntry", "TCombobox", "TCheckbutton", "TScale")
PATIENCE_S = 30


class Widget(NamedTuple):
    window: str
    kind: str
    text: str
    x: int
    y: int
    width: int
    height: int
    state: list[str]
    choices: list[str]

    @property
    def middle(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


class User:
    def __init__(self, desktop: Desktop, folder: Path) -> None:
        self.desktop, self._asking = desktop, folder / "asking"
        desktop.environment["PYTHONPATH"] = str(Path(__file__).parent / "panel_spy")
        desktop.environment["BACKWALL_PANEL_SPY"] = str(self._asking)

    def until(self, found: Callable[[], object], what: str = "it"):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := found()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{what} never appeared")
            time.sleep(0.02)
        return result

    def widgets(self, window: str = MAIN) -> list[Widget]:
        self._asking.touch()
        self.until(lambda: not self._asking.exists(), "the panel")
        seen = map(Widget._make, json.loads(self._asking.with_suffix(".json").read_text()))
        return [widget for widget in seen if widget.window.removesuffix(" - Backwall") == window]

    def find(self, text: str, window: str = MAIN, kinds: tuple[str, ...] = ()) -> Widget:
        """The enabled widget whose text holds this with the least besides."""

        def best() -> Widget | None:
            seen = [w for w in self.widgets(window) if w.kind in (kinds or (w.kind,))]
            found = [w for w in seen if text in w.text and "disabled" not in w.state]
            return min(found, key=lambda widget: len(widget.text), default=None)

        return self.until(best, repr(text))

    def beside(self, label: str, window: str = MAIN) -> list[Widget]:
        """The controls to the right of a label."""
        at = self.find(label, window, ("TLabel",))
        level = (w for w in self.widgets(window) if w.x > at.x and w.y <= at.middle[1] < w.y + w.height)
        return sorted((widget for widget in level if widget.kind in CONTROLS), key=lambda widget: widget.x)

    def click(self, target: str | Widget, window: str = MAIN, times: int = 1) -> None:
        if isinstance(target, str):
            target = self.find(target, window, ("TButton", "TRadiobutton", "Row"))
        self.desktop.do(
            "mousemove", *target.middle, "sleep", 0.05, "click", "--repeat", times, "--delay", 40, 1
        )

    def type(self, entry: Widget, text: str, then: str = "Return") -> None:
        self.click(entry)
        self.desktop.do("sleep", 0.1, "key", "Home", "ctrl+k")
        self.desktop.do("type", "--", text)
        self.desktop.do("key", then)

    def choose(self, box: Widget, choice: str) -> None:
        self.click(box)
        self.desktop.do("sleep", 0.4, "key", "ctrl+Home", *["Down"] * box.choices.index(choice), "Return")

    def move(self, window: str, x: int, y: int) -> None:
        title = window if window == MAIN else f"{window} - Backwall"
        self.until(lambda: self.widgets(window), window)
        found = ("search", "--sync", "--onlyvisible", "--name", f"^{title}$")

        def moved() -> bool:
            """Asked again until it is, since a window that is still being laid out goes back."""
            self.desktop.do(*found, "windowmove", x, y, "windowraise", "sleep", 0.1)
            return abs(self.widgets(window)[0].x - x) < 20

        self.until(moved, "the moved window")

    @contextmanager
    def backwall(self, *arguments: object) -> Iterator[subprocess.Popen]:
        """Plays with the panel open, the game's window at the top left and the panel below it."""
        with self.desktop.backwall("play", *arguments, "--panel") as process:
            self.move(MAIN, 0, 390)
            self.desktop.do("search", "--sync", "--onlyvisible", "--name", "^Backwall$", "windowmove", 0, 0)
            yield process

    def picture(self, window: str = MAIN) -> np.ndarray:
        whole = self.widgets(window)[0]
        return self.desktop.look()[whole.y : whole.y + whole.height, whole.x : whole.x + whole.width]


@contextmanager
def user_at_a_desktop(size: tuple[int, int] = (1900, 1000)) -> Iterator[User]:
    with virtual_desktop(size) as desktop, tempfile.TemporaryDirectory() as folder:
        ready = Path(folder) / "ready"
        manager = ["openbox", "--sm-disable", "--startup", f"touch {ready}"]
        environment = {**desktop.environment, "XDG_CACHE_HOME": folder, "XDG_CONFIG_HOME": folder}
        with subprocess.Popen(
            manager, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as openbox:
            try:
                user = User(desktop, Path(folder))
                user.until(ready.exists, "the window manager")
                yield user
            finally:
                openbox.kill()
