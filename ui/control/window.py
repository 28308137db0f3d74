"""The control window: hardware on the left, and applications and the running world on the right."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from engine.errors import UserError
from ui.control.hardware import Hardware
from ui.control.messages import ALIVE, AnyOrder, Pause, Status
from ui.control.plan import Computers, Mains, Plan
from ui.control.world import WorldControls
from ui.panel.look import BAD, Done, button, enable, heading, open_app, pixels, put, remark, sentence, table
from ui.theme import QUIET_INK

SIZE_PX = (1080, 640)
HARDWARE_PX = 450
TURN_MS = 100
MOST_ROWS = 6  # of applications; more scroll


class ControlWindow:
    def __init__(self, plan: Plan, computers: Computers, mains: Mains) -> None:
        self._computers, self._mains = computers, mains
        self._app = app = open_app(f"{plan.name} - Backwall site control")
        app.minsize(*(pixels(app, side) for side in SIZE_PX))
        app.pack_propagate(False)
        # Orders go out one after another. Projectors take minutes to cool, so they queue on their own.
        self._orders, self._switching = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._jobs: list[tuple[Future[Any], Done]] = []

        top = ttk.Frame(app, padding=(16, 10)).pack(fill="x")
        ttk.Separator(app).pack(fill="x")
        ttk.Label(top, text=plan.name, font="title").pack(side="left")
        self._state = ttk.Label(top, foreground=QUIET_INK).pack(side="left", padx=14)
        self._buttons = []
        for label, key, command in (
            ("Stop", "F8", self._stop),
            ("Pause", "F6", self._pause),
            ("Start", "F5", self._start),
        ):
            control = button(top, label, command, main=label == "Start").pack(side="right", padx=(8, 0))
            control.configure(width=8)
            app.bind(f"<{key}>", partial(lambda pressed, _: pressed.invoke(), control))
            self._buttons.append(control)
        self._message = remark(app, width=SIZE_PX[0] - 30, padding=(16, 4, 16, 8), foreground=BAD)
        self._message.pack(side="bottom", fill="x")

        left = ttk.ScrolledFrame(
            app, padding=(16, 14, 18, 6), width=pixels(app, HARDWARE_PX), auto_hide=True, bootstyle="round"
        )
        left.pack(side="left", fill="y")
        ttk.Separator(app, orient="vertical").pack(side="left", fill="y")
        self._hardware = Hardware(left, plan, self._switch)
        right = ttk.Frame(app, padding=(18, 14, 16, 6)).pack(fill="both", expand=True)
        heading(right, "Applications")
        columns = {"Name": 120, "What it is": 260, "Runs on": 190}
        self._offers = table(ttk.Frame(right).pack(fill="x"), columns, self._start)
        self._offers.configure(height=min(len(plan.applications), MOST_ROWS))
        for offer in plan.applications:
            self._offers.insert("", "end", offer.name, text=offer.name, values=offer[1:])
        self._offers.selection_set(self._offers.get_children()[:1])
        if not plan.applications:
            remark(right, "The site lists none. Add an [[application]] to it.").pack(anchor="w", pady=8)
        self._world = WorldControls(right, self._order)

    def run(self) -> None:
        """Closing the window leaves the application running."""
        try:
            self._turn()
            self._app.mainloop()
        finally:
            for pool in (self._orders, self._switching):
                pool.shutdown(wait=False, cancel_futures=True)

    def _leader(self) -> Status:
        primary = self._computers.primary
        return self._computers.statuses[primary] if primary else Status()

    def _start(self) -> None:
        for name in self._offers.selection():
            self._later(self._orders, partial(self._computers.start, name))

    def _pause(self) -> None:
        self._order(Pause(self._leader().phase != "paused"))

    def _stop(self) -> None:
        self._later(self._orders, self._computers.stop)

    def _order(self, order: AnyOrder, done: Done | None = None) -> None:
        self._later(self._orders, partial(self._computers.order, order), done)

    def _switch(self, names: Sequence[str], on: bool) -> None:
        self._later(self._switching, partial(self._mains.switch, names, on))

    def _later(self, pool: ThreadPoolExecutor, job: Callable[[], object], done: Done | None = None) -> None:
        """Unless `done` shows a refusal in its place, the bottom line does."""
        self._complain("")
        self._jobs.append((pool.submit(job), done or self._complain))

    def _complain(self, refusal: str) -> None:
        put(self._message, text=refusal)

    def _turn(self) -> None:
        self._app.after(TURN_MS, self._turn)
        for job, done in [entry for entry in self._jobs if entry[0].done()]:
            self._jobs.remove((job, done))
            try:
                job.result()
                done("")
            except UserError as error:
                done(str(error))
        leader, statuses = self._leader(), self._computers.statuses
        state = f"{leader.application} is {leader.phase}" if leader.application else "nothing is running"
        put(self._state, text=sentence(state))
        stop, pause, start = self._buttons
        put(pause, text="Resume" if leader.phase == "paused" else "Pause")
        enable(stop, any(status.phase in (*ALIVE, "failed") for status in statuses.values()))
        enable(pause, leader.phase in ("running", "paused"))
        enable(start, self._offers.selection())
        self._hardware.show(statuses, self._mains.powers)
        self._world.show(leader.progress)
