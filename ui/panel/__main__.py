"""The panel's process. The game starts it, and holds the other ends of its standard input and output."""

import os
import sys
from typing import BinaryIO

import msgspec

from engine.children import parents_pipes
from ui.panel.link import Link
from ui.panel.messages import Ask, GiveUp, State

MOST_STATE_BYTES = 64 << 20  # the largest scene's tree takes about 4 MB
NICENESS = 5  # where the two share a core, the game goes first


def main() -> None:
    reader, writer = parents_pipes()
    if sys.platform != "win32":
        os.nice(NICENESS)
    try:
        import tkinter
    except ImportError as error:
        return _give_up(
            writer, f"needs Python's Tk ({error}); install it, as python3-tk on Debian or python-tk on macOS"
        )
    from ui.panel.window import Panel

    try:
        panel = Panel(Link(reader, writer, State, MOST_STATE_BYTES))
    except tkinter.TclError as error:
        return _give_up(writer, f"cannot open its window: {error}")
    return panel.run()


def _give_up(writer: BinaryIO, reason: str) -> None:
    writer.write(msgspec.json.encode(Ask(action=GiveUp(f"the control panel {reason}"))) + b"\n")
    writer.flush()


if __name__ == "__main__":
    main()
    os._exit(0)  # the link's thread may be reading its pipe, which an orderly exit would wait for
