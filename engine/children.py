"""Child processes that run a module of this Backwall, and talk to their parent through two pipes."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

ROOT = Path(__file__).parents[1]

if sys.platform == "win32":
    _OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP = {"process_group": 0}


def python(module: str, *arguments: str) -> tuple[str, ...]:
    """The command for a module. Nothing in the current folder can take the place of one of ours."""
    return (sys.executable, "-P", "-m", module, *arguments)


def start(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Options are Popen's. Ctrl-C reaches only the parent, which then ends its children in order."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    options["env"] = {**os.environ, "PYTHONPATH": path, **options.get("env", {})}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **_OWN_GROUP, **options}
    return subprocess.Popen(command, **options)


def parents_pipes() -> tuple[BinaryIO, BinaryIO]:
    """For the child to call first: from its parent, and to it. The first closes however the parent ends.

    They stop being standard input and output. So nothing that prints can spoil a message, the child's own
    children do not hold them, and Windows can load a library while a thread waits on the pipe.
    """
    sys.stdout.flush()
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    return reader, writer
