"""Loading the compiled code before any tracker, trial or hub would have to wait for it."""

import os
import subprocess
import threading
from contextlib import ExitStack
from typing import BinaryIO

from app.match import demonstration
from engine import children
from engine.compiled import is_first_run
from engine.spatial.pose import ORIGIN
from engine.world.program import every_act
from engine.world.stepping import address_of
from games.file import GameFile
from tracking.player import Player
from tracking.prediction import Predictor


def load_compiled_code(file: GameFile) -> None:
    """On a first run a child fills the cache from the far end of the work, which nearly halves the wait."""
    with ExitStack() as stack:
        if is_first_run():
            child = children.start(children.python(__name__), stderr=subprocess.DEVNULL)
            stack.enter_context(child)
            stack.callback(child.kill)
        demonstration(file, Player())
        _predict()


def _predict() -> None:
    """Only a live tracker's frames do, and a tracker may be plugged in during any game."""
    predictor = Predictor()
    for time_s in (0.0, 0.01):
        predictor.add(time_s, ORIGIN)
    predictor.at(0.02)


def _end_with(parent: BinaryIO) -> None:
    os.read(parent.fileno(), 1)
    os._exit(0)  # numba puts each file in its cache whole, or not at all


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=children.parents_pipes()[:1], daemon=True).start()
    _predict()
    for act in reversed(every_act()):
        address_of(act)
