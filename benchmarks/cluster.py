"""Computers on one switch: a network namespace each, joined by a bridge. Needs unshare, nsenter and ip."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager


def address(number: int) -> str:
    """Of a computer, from 0. Nothing outside the namespaces can reach it, or be reached from it."""
    return f"10.77.0.{number + 2}"


@contextmanager
def switched(computers: int) -> Iterator[tuple[list[str], list[list[str]]]]:
    """What to put before a command to run it at the switch, and on each computer."""
    with ExitStack() as stack:

        def namespace(*unshare: str) -> tuple[int, list[str]]:
            """It lasts until its holder's input is closed."""
            command = [*unshare, "sh", "-c", "echo; exec cat"]
            holder = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            if not holder.stdout.readline():
                raise SystemExit("this machine does not let a user make network namespaces")
            return holder.pid, ["nsenter", "-t", str(holder.pid), "-U", "-n", "--preserve-credentials"]

        def ip(where: Sequence[str], *lines: str) -> None:
            subprocess.run(
                [*where, "ip", "-batch", "-"], input="\n".join(lines) + "\n", text=True, check=True
            )

        _, switch = namespace("unshare", "-Urn")
        ip(switch, "link add switch type bridge", "address add 10.77.0.1/24 dev switch", "link set switch up")
        places = []
        for number in range(computers):
            holder, place = namespace(*switch, "unshare", "-n")
            port = f"port{number}"
            ip(
                switch,
                f"link add {port} type veth peer cable netns {holder}",
                f"link set {port} master switch up",
            )
            ip(place, f"address add {address(number)}/24 dev cable", "link set cable up", "link set lo up")
            places.append(place)
        yield switch, places
