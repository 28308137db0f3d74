"""What `site control` does to a site's computers, from its window and from the command line alike."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from app.site.file import Site
from app.site.key import key_path, load_key
from app.site.roles import duties, named
from app.site.runner import KILL_S, ORDER_S
from engine.errors import UserError
from engine.network.calls import Caller, Refused, Unreachable
from engine.network.link import Address
from ui.control.messages import ABSENT, ALIVE, AnyOrder, Look, Pause, Progress, Start, Status, Stop

ANSWER_S = 3.0
STARTING_S = 180.0  # the first start on a machine compiles
AGAIN_S = 0.1


class Controller:
    def __init__(self, site: Site) -> None:
        self._site, identity = site, load_key(site).issue("controller")
        self._callers = {c.name: Caller(Address(c.address, c.port), identity) for c in site.computers}
        self._locks = {name: threading.Lock() for name in self._callers}
        self.statuses = dict.fromkeys(self._callers, Status("unknown"))
        self._parts = {  # each application's computers, the primary first
            each.name: [duty.computer.name for duty in duties(site, each.configuration)]
            for each in site.applications
        }

    def close(self) -> None:
        for name, caller in self._callers.items():
            with self._locks[name]:
                caller.close()

    @property
    def primary(self) -> str | None:
        """The computer that is simulating, as last seen."""
        alive = (
            (name, status.application) for name, status in self.statuses.items() if status.phase in ALIVE
        )
        return next((name for name, running in alive if self._parts.get(running, [name])[0] == name), None)

    def look(self) -> None:
        self._tell(self._callers, Look())

    def tend(self, name: str) -> None:
        """Look at one computer. If it has come back it joins in, and if its primary has failed it stops."""
        before, status = self.statuses[name], self._ask(name, Look())
        if before.phase in ABSENT and status.phase == "idle" and (primary := self.primary):
            leader = self._ask(primary, Look())
            if leader.phase in ALIVE and name in self._parts.get(leader.application, ()):
                self._ask(name, Start(leader.application))
        elif status.phase in ALIVE and self._has_failed(self._parts.get(status.application, [name])[0]):
            self._ask(name, Stop())

    def start(self, name: str) -> None:
        """Whatever else is running stops first. Only the primary has to be there."""
        application = named(self._site.applications, name, "application", self._site.path).name
        primary, *nodes = self._parts[application]
        self._require(primary, Look())
        if self.statuses[primary].phase not in ALIVE or self.statuses[primary].application != application:
            self.stop()
        self._require(primary, Start(application))
        self._tell(nodes, Start(application))
        _complain(
            (node, self.statuses[node].refusal) for node in nodes if self.statuses[node].phase not in ABSENT
        )

    def await_start(self, name: str) -> None:
        parts = self._parts[named(self._site.applications, name, "application", self._site.path).name]

        def waited_for() -> list[str]:
            starting = [part for part in parts if self.statuses[part].phase == "starting"]
            return starting if self.statuses[parts[0]].phase in ALIVE else []

        self._await(waited_for, STARTING_S)
        if self.statuses[parts[0]].phase == "failed":
            self._tell(parts[1:], Stop())
        failed = (part for part in parts if self.statuses[part].phase == "failed")
        _complain((part, self.statuses[part].trouble or "it failed") for part in failed)

    def stop(self) -> None:
        self._tell(self._callers, Stop())
        self._await(lambda: [name for name, s in self.statuses.items() if s.phase == "stopping"], KILL_S + 2)
        if all(status.phase in ABSENT for status in self.statuses.values()):
            _complain((name, status.refusal) for name, status in self.statuses.items())

    def order(self, order: AnyOrder) -> Progress:
        """For the running application. Every computer hears of a pause."""
        if (primary := self.primary) is None:
            absent = [f"{name} is {s.phase}" for name, s in self.statuses.items() if s.phase in ABSENT]
            raise UserError(f"no application is running ({', '.join(absent) or 'start one first'})")
        status = self._ask(primary, order)
        if status.refusal:
            raise UserError(status.refusal)
        if isinstance(order, Pause):
            self._tell(
                [name for name, s in self.statuses.items() if s.phase in ALIVE and name != primary], order
            )
        return status.progress

    def _has_failed(self, name: str) -> bool:
        """It is asked again, since it may have been started anew."""
        return self.statuses[name].phase == "failed" and self._ask(name, Look()).phase == "failed"

    def _require(self, name: str, order: AnyOrder) -> None:
        _complain([(name, self._ask(name, order).refusal)])

    def _await(self, names: Callable[[], list[str]], seconds: float) -> None:
        """Until there are none. The others are looked at too, unless they are away."""
        deadline_s = time.monotonic() + seconds
        while waiting := names():
            if time.monotonic() > deadline_s:
                _complain(
                    (name, f"still {self.statuses[name].phase} after {seconds:g} s") for name in waiting
                )
            time.sleep(AGAIN_S)
            self._tell([name for name, status in self.statuses.items() if status.phase not in ABSENT], Look())

    def _tell(self, names: Iterable[str], order: AnyOrder) -> None:
        with ThreadPoolExecutor(len(self._callers)) as pool:
            list(pool.map(lambda name: self._ask(name, order), names))

    def _ask(self, name: str, order: AnyOrder) -> Status:
        wait_s = ANSWER_S + (0 if isinstance(order, Look | Start | Stop) else ORDER_S)
        with self._locks[name]:
            try:
                answer = self._callers[name].call(msgspec.json.encode(order), wait_s)
                status = msgspec.json.decode(answer, type=Status)
            except Unreachable as error:
                status = Status("unreachable", refusal=f"{error}; run `backwall site node` there")
            except Refused as error:
                way_out = f"give every machine the same file as {key_path(self._site)}"
                status = Status("locked", refusal=f"{error}; {way_out}")
            except msgspec.DecodeError:
                status = Status("unreachable", refusal="it has another version of Backwall; install the same")
            self.statuses[name] = status
        return status


def _complain(problems: Iterable[tuple[str, str]]) -> None:
    if said := [f"{name}: {problem}" for name, problem in problems if problem]:
        raise UserError("\n".join(said))
