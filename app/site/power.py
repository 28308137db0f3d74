"""Switching a site's projectors and power switches, in an order that does them no harm."""

import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from app.site.file import Projector, Site, Switch, folded
from app.site.pjlink import projector_power
from app.site.roles import named
from engine.errors import UserError
from ui.control.messages import Power

COMMAND_S = 20.0
WAKING_S = 45.0  # from mains to PJLink
COOLING_S = 180.0
AGAIN_S = 0.5


class Mains:
    def __init__(self, site: Site) -> None:
        self._site, self._closed = site, threading.Event()
        self._devices: tuple[Projector | Switch, ...] = (*site.projectors, *site.switches)
        self.powers = {device.name: Power() for device in self._devices}  # a switch's is as last set here

    def close(self) -> None:
        self._closed.set()

    def look(self) -> None:
        self._each(self._site.projectors, self._project)

    def switch(self, names: Sequence[str], on: bool) -> None:
        """With no names, everything but the mains of computers. What fails does not hold up the rest."""
        devices = [named(self._devices, name, "projector or switch", self._site.path) for name in names]
        spared = () if on else [folded(computer.switch) for computer in self._site.computers]
        devices = devices or [device for device in self._devices if folded(device.name) not in spared]
        switches = [device for device in devices if isinstance(device, Switch)]
        projectors = [device for device in devices if isinstance(device, Projector)]
        if on:
            for switch in switches:
                self.powers[switch.name] = self._run(switch, on)
            live = [switch for switch in switches if not (switch.emulated or self.powers[switch.name].failed)]
            waking = [projector for switch in live for projector in self._fed_by(switch)]
            self._each(projectors, lambda p: self._insist(p, on, "unreachable", WAKING_S * (p in waking)))
        else:
            self._each(projectors, lambda projector: self._project(projector, on))
            for switch in switches:
                self.powers[switch.name] = self._cut(switch)
        problems = [f"{d.name}: {power.problem}" for d in devices if (power := self.powers[d.name]).failed]
        if problems:
            raise UserError("; ".join(problems))

    def _cut(self, switch: Switch) -> Power:
        """A lamp that loses its fan while hot does not last."""
        fed = self._fed_by(switch)
        self._each(fed, lambda projector: self._insist(projector, None, "cooling", COOLING_S))
        for projector in fed:
            if (state := self.powers[projector.name].state) in ("on", "warming", "cooling"):
                reason = f'projector "{projector.name}" is {state}; turn it off, and let it cool'
                return Power("on", reason, failed=True)
        return self._run(switch, False)

    def _run(self, switch: Switch, on: bool) -> Power:
        command = switch.on if on else switch.off
        try:
            if not switch.emulated:
                folder, nothing = self._site.path.parent, subprocess.DEVNULL
                subprocess.run(
                    command, cwd=folder, stdin=nothing, capture_output=True, timeout=COMMAND_S, check=True
                )
            return Power("on" if on else "off")
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip().splitlines()[-1:]
            reason = ": ".join([f"ended with {error.returncode}", *said])[:300]
        except subprocess.TimeoutExpired:
            reason = f"took over {COMMAND_S:g} s"
        except (OSError, ValueError) as error:
            reason = f"cannot be run: {getattr(error, 'strerror', error)}"
        return Power("unknown", f"{command[0]} {reason}", failed=True)

    def _fed_by(self, switch: Switch) -> list[Projector]:
        return [p for p in self._site.projectors if folded(p.switch) == folded(switch.name)]

    def _project(self, projector: Projector, on: bool | None = None) -> None:
        self.powers[projector.name] = projector_power(projector, on)

    def _insist(self, projector: Projector, on: bool | None, passing: str, seconds: float) -> None:
        """Ask again for as long as it is in that passing state."""
        deadline_s = time.monotonic() + seconds
        self._project(projector, on)
        while self.powers[projector.name].state == passing and time.monotonic() < deadline_s:
            if self._closed.wait(AGAIN_S):
                return
            self._project(projector, on)

    def _each(self, projectors: Sequence[Projector], job: Callable[[Projector], None]) -> None:
        with ThreadPoolExecutor(len(projectors) or 1) as pool:
            list(pool.map(job, projectors))
