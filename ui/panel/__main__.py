"""The panel's process. The game starts it, and holds the other ends of its standard input and output."""

import os
import signal
import sys

import msgspec

from ui.panel.link import Link
from ui.panel.messages import Ask, GiveUp, State

MOST_STATE_BYTES = 64 << 20  # the largest scene's tree takes about 4 MB
NICENESS = 5  # where the two share a core, the game goes first


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the game, which then ends the panel
    if sys.platform != "win32":
        os.nice(NICENESS)
    try:
        import tkinter
    except ImportError as error:
        return _give_up(
            f"needs Python's Tk ({error}); install it, as python3-tk on Debian or python-tk on macOS"
        )
    from ui.panel.window import Panel

    try:
        panel = Panel(Link(sys.stdin.buffer, sys.stdout.buffer, State, MOST_STATE_BYTES))
    except tkinter.TclError as error:
        return _give_up(f"cannot open its window: {error}")
    return panel.run()


def _give_up(reason: str) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(Ask(action=GiveUp(f"the control panel {reason}"))) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
    os._exit(0)  # the link's thread may hold standard input, which an orderly exit would wait for
