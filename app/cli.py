"""The command line: gathers the commands, and turns a user's mistake into one message."""

import importlib
import os
import pkgutil
import signal
import sys

import typer

from app import commands
from engine.errors import UserError

INTERRUPTED = 130


def run() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would go to standard output
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its threads spin
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that files are closed on the way out
    cli = typer.Typer(
        help="Racquetball, played with your own tracked arm. With no command, opens the menu.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    cli.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        cli.command()(getattr(importlib.import_module(f"app.commands.{module.name}"), module.name))
    try:
        cli(sys.argv[1:] or ["play"], prog_name="backwall")
    except UserError as error:
        sys.exit(f"backwall: {error}")
    except OSError as error:
        sys.exit(f"backwall: {error.filename or 'the system says'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
