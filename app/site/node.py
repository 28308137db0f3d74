"""`site node`: waits on each machine for the orders of a controller that holds the site's key."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

import msgspec

from app.site.file import Computer, Site
from app.site.key import load_key
from app.site.runner import PLAY, Runner
from app.site.virtual_projector import VirtualProjector
from engine.network.calls import Answerer
from engine.network.link import Address
from ui.control.messages import AnyOrder, Status

TICK_S = 0.02
UNKNOWN = "this computer does not know that order; install the same Backwall everywhere"

_decode = msgspec.json.Decoder(AnyOrder).decode


def serve_node(
    site: Site,
    computers: Sequence[Computer],
    finished: Callable[[], bool] = lambda: False,
    play: Sequence[str] = PLAY,
) -> None:
    """As each of these computers. The site's first also stands in for its emulated projectors."""
    key = load_key(site)
    runners = [Runner(site, computer, play) for computer in computers]
    with ExitStack() as stack:
        answerers = []
        for computer in computers:
            address = Address(computer.address, computer.port)
            answerers.append(stack.enter_context(closing(Answerer(address, key.issue("node", listens=True)))))
        for projector in site.projectors if site.computers[0] in computers else ():
            if projector.emulated:
                stack.enter_context(closing(VirtualProjector(projector.port, projector.password)))
        stack.callback(_stop, runners)
        for computer in computers:
            print(
                f"{computer.name} is listening on {Address(computer.address, computer.port)}", file=sys.stderr
            )
        phases = dict.fromkeys(computers, "idle")
        while not finished():
            for computer, runner, answerer in zip(computers, runners, answerers, strict=True):
                for question, answer in answerer.questions():
                    hear(runner, question, answer)
                runner.tick()
                if phases[computer] != runner.phase:
                    phases[computer], status = runner.phase, runner.status()
                    news = (status.phase, status.application, status.trouble and f"({status.trouble})")
                    print(f"{computer.name}:", *filter(None, news), file=sys.stderr)
            time.sleep(TICK_S)


def hear(runner: Runner, question: bytes, answer: Callable[[bytes], None]) -> None:
    def reply(status: Status) -> None:
        answer(msgspec.json.encode(status))

    try:
        runner.take(_decode(question), reply)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        reply(runner.status(UNKNOWN))


def _stop(runners: Sequence[Runner]) -> None:
    for runner in runners:
        runner.stop()
    while any(runner.phase == "stopping" for runner in runners):
        for runner in runners:
            runner.tick()
        time.sleep(TICK_S)
