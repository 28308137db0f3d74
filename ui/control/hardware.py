"""The rows of the control window that stand for computers, projectors and switches."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from ui.control.messages import Power, Status
from ui.control.plan import Device, Plan
from ui.panel.look import BAD, GOOD, IDLE, heading, pixels, put, remark, sentence
from ui.theme import ACCENT, QUIET_INK

NOTE_PX = 370
NAME_PX, DETAIL_PX, STATE_PX = 85, 110, 90
LAMPS = {
    **dict.fromkeys(("running", "on"), GOOD),
    **dict.fromkeys(("starting", "stopping", "paused", "warming", "cooling"), ACCENT),
    **dict.fromkeys(("failed", "unreachable", "locked"), BAD),
    "idle": "#5aa9ff",
}
WORDS = {"idle": "ready", "locked": "wrong key", "unknown": "not known"}
SHOWN_ERRORS = 3  # lines of each computer's

Switching = Callable[[Sequence[str], bool], None]


class Lamp:
    """A device's name and state, over a note that is there only when it says something."""

    def __init__(self, parent: Any, device: Device) -> None:
        self.frame = frame = ttk.Frame(parent).pack(fill="x", pady=1)
        for column, width in enumerate((NAME_PX, DETAIL_PX, STATE_PX), 1):
            frame.columnconfigure(column, minsize=pixels(frame, width))
        frame.columnconfigure(3, weight=1)
        self._lamp = ttk.Label(frame, text="●").grid(row=0, column=0, padx=(0, 6), pady=2)
        ttk.Label(frame, text=device.name, wraplength=pixels(frame, NAME_PX)).grid(
            row=0, column=1, sticky="w"
        )
        remark(frame, device.detail, DETAIL_PX).grid(row=0, column=2, sticky="w", padx=4)
        self._state = ttk.Label(frame).grid(row=0, column=3, sticky="w")
        self._note = remark(frame, width=NOTE_PX).grid(row=1, column=1, columnspan=5, sticky="w")

    def show(self, state: str, note: str, bad: bool) -> None:
        put(self._lamp, foreground=LAMPS.get(state, IDLE))
        put(self._state, text=sentence(WORDS.get(state, state)))
        put(self._note, text=note, foreground=BAD if bad else QUIET_INK)
        if bool(note) != bool(self._note.winfo_manager()):
            self._note.grid() if note else self._note.grid_remove()


class Hardware:
    def __init__(self, frame: Any, plan: Plan, switch: Switching) -> None:
        heading(frame, "Computers")
        self._computers = {device.name: Lamp(frame, device) for device in plan.computers}
        self._powers: dict[str, Lamp] = {}
        for title, devices in (("Projectors", plan.projectors), ("Switches", plan.switches)):
            if devices:
                heading(frame, title, above=14)
            for device in devices:
                lamp = self._powers[device.name] = Lamp(frame, device)
                _on_and_off(lamp.frame, ("On", "Off"), partial(switch, [device.name]))
        if self._powers:
            _on_and_off(
                ttk.Frame(frame).pack(anchor="e", pady=(10, 0)), ("All on", "All off"), partial(switch, [])
            )

    def show(self, statuses: dict[str, Status], powers: dict[str, Power]) -> None:
        for name, lamp in self._computers.items():
            status = statuses[name]
            lines = status.errors[-SHOWN_ERRORS:] if status.phase == "failed" else status.errors[-1:]
            said = lines if status.phase == "failed" or not status.trouble else [status.trouble]
            lamp.show(status.phase, "\n".join(said), bool(status.trouble))
        for name, lamp in self._powers.items():
            lamp.show(powers[name].state, sentence(powers[name].problem), True)


def _on_and_off(frame: Any, labels: tuple[str, str], switch: Callable[[bool], None]) -> None:
    for column, label, on in zip((4, 5), labels, (True, False), strict=True):
        control = ttk.Button(
            frame, text=label, command=partial(switch, on), padding=(8, 1), width=len(labels[1])
        )
        control.grid(row=0, column=column, padx=(4, 0))
