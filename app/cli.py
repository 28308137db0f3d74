"""The command line: gathers the commands, and turns a user's mistake into one message."""

import atexit
import dataclasses
import functools
import gc
import importlib
import inspect
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Callable
from typing import Any

import typer

from app import commands
from engine.errors import UserError

INTERRUPTED = 130
NEW_OBJECTS = 50_000  # between collections. At Python's 700, they take a seventh of the start


def run() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would go to standard output
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its threads spin
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)  # taking numba's objects apart would take another third of a second
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that files are closed on the way out
    for stream in (sys.stdout, sys.stderr):  # Windows would write to a file or a pipe in its local code page
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        command_line()(sys.argv[1:] or ["play"], prog_name="backwall")
    except UserError as error:
        sys.exit(f"backwall: {error}")
    except OSError as error:
        sys.exit(f"backwall: {error.filename or 'the system says'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def command_line() -> typer.Typer:
    cli = typer.Typer(
        help="Racquetball, played with your own tracked arm. With no command, opens the menu.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    cli.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(importlib.import_module(f"app.commands.{module.name}"), module.name)
        if isinstance(command, typer.Typer):  # it has commands of its own
            cli.add_typer(command, name=module.name)
        else:
            cli.command()(_spread(command))
    return cli


def _spread(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter that is a dataclass stands for a group of options, one for each field."""
    own = dict(inspect.signature(command).parameters)
    groups = {
        name: own.pop(name).annotation for name in list(own) if dataclasses.is_dataclass(own[name].annotation)
    }
    members = {
        name: [field for field in inspect.signature(group).parameters.values() if field.name not in own]
        for name, group in groups.items()
    }

    def call(**given: Any) -> None:
        for name, fields in members.items():
            given[name] = groups[name](**{field.name: given.pop(field.name) for field in fields})
        command(**given)

    functools.update_wrapper(call, command, assigned=("__name__", "__doc__"))
    parameters = [*own.values(), *(field for fields in members.values() for field in fields)]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call
