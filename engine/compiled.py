"""Compiling per-tick maths with numba, cached on disk.

numba does not notice a change to a function that a cached one calls from another file. So the cache's
folder is named after all the source that compiled code may call: its own folder, `engine.spatial` and
`engine.world`.
"""

import contextlib
import functools
import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.core.event
import numba.extending
import platformdirs

from engine.spatial import pose, rotation, vector

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}  # a wrapper would compile each body twice


def compiled(function: Function) -> Function:
    """For functions that Python calls. They are compiled on first use."""
    return cast(Function, numba.njit(cache=_choose_cache(function), **_OPTIONS)(function))


def compiled_in_place(function: Function) -> Function:
    """Likewise, for one that makes no arrays. With no references to count, a call costs a third less."""
    return cast(Function, numba.njit(cache=_choose_cache(function), _nrt=False, **_OPTIONS)(function))


def compilable(function: Function) -> Function:
    """For helpers: compiled into whatever compiled code calls them, and still plain Python elsewhere."""
    numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


@functools.cache
def compiled_address(function: Callable[..., None], signature: Any, allocates: bool) -> Any:
    """Compile now, to a function whose `.address` other compiled code can call."""
    compile_now = numba.cfunc(signature, cache=_choose_cache(function), error_model="numpy", _nrt=allocates)
    return compile_now(function)


def is_first_run() -> bool:
    """Whether there is a cache, with nothing of the world's in it yet."""
    folder = Path(_cache_folder(Path(__file__).with_name("world")))
    return os.access(folder, os.W_OK) and not any(folder.rglob("*.nbi"))


def _choose_cache(function: Callable[..., Any]) -> bool:
    """False for a user whose home cannot be written to, who then compiles at every start."""
    numba.config.CACHE_DIR = folder = _cache_folder(Path(inspect.getfile(function)).parent)
    with contextlib.suppress(OSError):
        Path(folder).mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


@functools.cache
def _cache_folder(package: Path) -> str:
    sources = [Path(__file__), *Path(pose.__file__).parent.glob("*.py"), *package.glob("*.py")]
    sources += Path(__file__).with_name("world").glob("*.py")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources)))
    return str(platformdirs.user_cache_path("backwall") / "compiled" / digest.hexdigest()[:16])


class _Progress(numba.core.event.Listener):  # type: ignore[misc]
    """Explains the wait on a first run."""

    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced:
            print("Compiling for this computer. It takes some seconds, and only once.", file=sys.stderr)
        self.announced = True

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _Progress())
for _module in (vector, rotation, pose):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            compilable(_function)
