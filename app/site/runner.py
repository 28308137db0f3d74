"""One computer's application: started, given orders, started again if it dies, and stopped."""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
from msgspec.structs import replace

from app.site.file import Application, Computer, Site
from app.site.roles import named, own_duty
from app.site.supervisor import MOST_ORDER_BYTES, SUPERVISED
from engine import children
from engine.errors import UserError
from ui.control.messages import AnyOrder, Look, Pause, Phase, Progress, Start, Status, Stop
from ui.panel.link import Link

PLAY = children.python("main", "play")
MOST_PROGRESS_BYTES = 4 << 20
ERROR_LINES, ERROR_LINE_BYTES = 20, 1000
LOOK_S, ORDER_S = 1.0, 8.0  # after which the node answers in place of a silent application
TERMINATE_S, KILL_S = 2.0, 8.0  # after asking an application to stop
STEADY_S = 5.0  # a process that dies sooner has failed to start
MOST_FAILURES = 3  # in a row
COMPILING = "Compiling "  # begins the line that explains a slow start, and is stale after it

Reply = Callable[[Status], None]


class Errand(NamedTuple):
    order: AnyOrder
    reply: Reply
    deadline_s: float


class Child:
    """A process with a `Supervisor` in it. They take turns, so orders queue here."""

    def __init__(self, command: Sequence[str], folder: Path, first: AnyOrder, errors: deque[str]) -> None:
        process = children.start(command, cwd=folder, env={SUPERVISED: "1"}, stderr=subprocess.PIPE)
        self.process = process
        assert process.stdin and process.stdout
        self.link = Link(process.stdout, process.stdin, Progress, MOST_PROGRESS_BYTES)
        self.link.send(first)
        self.progress: Progress | None = None
        self.busy, self.started_s = True, time.monotonic()
        self.listener = threading.Thread(target=_keep_lines, args=(process.stderr, errors), daemon=True)
        self.listener.start()


class Runner:
    def __init__(self, site: Site, computer: Computer, play: Sequence[str] = PLAY) -> None:
        self._site, self._computer, self._play = site, computer, play
        self._application: Application | None = None
        self._child: Child | None = None
        self._errors: deque[str] = deque(maxlen=ERROR_LINES)
        self._errands: deque[Errand] = deque()
        self._asked: Errand | None = None
        self._stopped_s: float | None = None
        self._simulates = self._paused = self._terminated = False
        self._failures = 0

    @property
    def phase(self) -> Phase:
        if self._child is None:
            return "failed" if self._application else "idle"
        if self._stopped_s is not None:
            return "stopping"
        return "starting" if self._child.progress is None else "paused" if self._paused else "running"

    def take(self, order: AnyOrder, reply: Reply) -> None:
        """`reply` is called once, now or in a later `tick`."""
        try:
            if isinstance(order, Start):
                self._start(order.application)
            elif isinstance(order, Stop):
                self.stop()
            elif len(msgspec.json.encode(order)) >= MOST_ORDER_BYTES:
                raise UserError(f"an order may have {MOST_ORDER_BYTES >> 10} kB; put this in the world file")
            elif self.phase in ("running", "paused"):
                wait_s = LOOK_S if isinstance(order, Look) else ORDER_S
                return self._errands.append(Errand(order, reply, time.monotonic() + wait_s))
            elif not isinstance(order, Look):
                raise UserError(
                    f"the application is still {self.phase}" if self._child else "nothing is running"
                )
        except (UserError, OSError, ValueError) as error:
            return reply(self.status(str(error)))
        return reply(self.status())

    def status(self, refusal: str = "") -> Status:
        child, name = self._child, self._application.name if self._application else ""
        progress = child.progress if child and child.progress else Progress()
        process = child.process.pid if child else None
        said = (e for e in self._errors.copy() if self.phase == "starting" or not e.startswith(COMPILING))
        return Status(self.phase, name, refusal, tuple(said), progress, process)

    def stop(self) -> None:
        if self._child is None:
            self._application = None
        elif self._stopped_s is None:
            self._stopped_s, self._terminated = time.monotonic(), False
            self._child.link.close()

    def tick(self) -> None:
        child, now_s = self._child, time.monotonic()
        if child is None:
            return
        if (code := child.process.poll()) is not None:
            self._ended(child, code)
        elif self._stopped_s is None:
            self._talk(child, now_s)
        elif now_s > self._stopped_s + KILL_S:
            child.process.kill()
        elif not self._terminated and (child.progress is None or now_s > self._stopped_s + TERMINATE_S):
            self._terminated = True
            child.process.terminate()

    def _start(self, name: str) -> None:
        application = named(self._site.applications, name, "application", self._site.path)
        if self._child:
            if application is self._application and self._stopped_s is None:
                return
            raise UserError(f'"{self.status().application}" is {self.phase} here; stop it first')
        self._simulates = own_duty(self._site, application.configuration, self._computer.name).simulates
        self._errors.clear()
        self._application, self._paused, self._failures = application, False, 0
        self._launch(application)

    def _launch(self, application: Application) -> None:
        path = self._site.path.resolve()
        configuration = application.configuration or self._site.configurations[0].name
        where = ("--site", str(path), "--configuration", configuration, "--computer", self._computer.name)
        command = (*self._play, application.world, *where, *application.arguments)
        self._child = Child(command, path.parent, Pause(self._paused), self._errors)

    def _talk(self, child: Child, now_s: float) -> None:
        if progress := child.link.receive():
            child.progress, child.busy, self._paused = progress, False, progress.paused
            asked, self._asked = self._asked, None
            if asked:
                asked.reply(self.status(progress.refusal))
        if self._errands and not child.busy:
            self._asked, child.busy = self._errands.popleft(), True
            child.link.send(self._asked.order)
        self._give_up(lambda errand: now_s > errand.deadline_s, "the application is not answering")

    def _give_up(self, overdue: Callable[[Errand], bool], reason: str) -> None:
        late = [errand for errand in (self._asked, *self._errands) if errand and overdue(errand)]
        self._errands = deque(errand for errand in self._errands if errand not in late)
        self._asked = None if self._asked in late else self._asked
        for errand in late:
            status = self.status("" if isinstance(errand.order, Look) else reason)
            errand.reply(
                replace(status, progress=replace(status.progress, problem=reason if self._child else ""))
            )

    def _ended(self, child: Child, code: int) -> None:
        """A computer that only draws or plays sound starts again. A primary's game is lost with it."""
        child.link.close()
        child.listener.join(0.2)  # for its last words; a child of its own may still hold the pipe
        stopped, self._stopped_s, self._child = self._stopped_s is not None, None, None
        if stopped or code == 0 or self._application is None:
            self._application = None
        else:
            if code < 0 or not self.status().errors:
                self._errors.append(
                    f"It was ended by signal {-code}" if code < 0 else f"It ended with {code}"
                )
            steady = child.progress is not None and time.monotonic() > child.started_s + STEADY_S
            self._failures = 0 if steady else self._failures + 1
            if not self._simulates and self._failures < MOST_FAILURES:
                try:
                    self._launch(self._application)
                except OSError as error:
                    self._errors.append(f"It cannot be started again: {error}")
        self._give_up(lambda _: True, "the application has ended")


def _keep_lines(stream: IO[bytes], lines: deque[str]) -> None:
    with stream:
        while line := stream.readline(ERROR_LINE_BYTES):
            if (text := line.decode(errors="replace").rstrip()) and not (lines and lines[-1] == text):
                lines.append(text)
