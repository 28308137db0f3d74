"""The way in: pyopenxr is slow to import, and on some systems cannot be imported at all."""

import importlib
import os
from contextlib import closing
from typing import TYPE_CHECKING

from engine.errors import UserError

if TYPE_CHECKING:
    from engine.display.xr.headset import Headset


class NoHeadset(UserError):
    """Nothing is broken: there is no runtime, it is not running, or no headset is connected to it."""


class HeadsetLost(UserError):
    """The runtime has died, and the headset can only be closed."""


def describe_headset() -> str:
    """The headset and its runtime, or a UserError that says what is missing. Needs no window."""
    _load()
    from engine.display.xr.runtime import Runtime

    with closing(Runtime()) as runtime:
        return runtime.description


def open_headset() -> "Headset":
    """It draws with the current OpenGL context, so close it before the window."""
    _load()
    from engine.display.xr.headset import Headset

    return Headset()


def _load() -> None:
    os.environ.setdefault("XR_LOADER_DEBUG", "none")  # else it prints a screenful where there is no runtime
    os.environ.setdefault("OXR_NO_PRINTING", "1")  # and Monado another where there is
    try:
        importlib.import_module("xr")
    except (ImportError, OSError, AttributeError, NotImplementedError) as error:
        cause = f" ({error})" if str(error) else ""
        raise NoHeadset(f"OpenXR cannot be loaded here{cause}; use Linux or Windows, with OpenGL") from error
