"""Feeds spoilt inputs to each parser. Anything but a result or the parser's own refusal is a finding.

python -m benchmarks.fuzz [--seconds 20] [--seed 2] [--keep FOLDER] [PARSER ...]
"""

import argparse
import contextlib
import io
import logging
import os
import random
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from benchmarks.fuzzing import files, measurements, messages, online, sites
from benchmarks.fuzzing.mutations import mutated
from engine.children import ROOT
from engine.errors import UserError

# Each yields good inputs, with the ways to spoil one and what reads it.
PARSERS = {
    each.__name__: each for kind in (measurements, files, messages, online, sites) for each in kind.PARSERS
}
SLOW_S = 10.0  # of processor time, for one small input


class TooSlow(BaseException):
    pass


def _too_slow(*_):
    raise TooSlow


@contextlib.contextmanager
def limited():
    signal.signal(signal.SIGPROF, _too_slow)
    signal.setitimer(signal.ITIMER_PROF, SLOW_S)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("error", RuntimeWarning)
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def fuzz(parser, seconds, chance):
    """How many inputs were tried, how many were taken, and the shortest for each finding."""
    with contextlib.redirect_stderr(io.StringIO()):
        for data, _, read in parser:
            read(data)  # each good one must be taken. This also compiles
    tried, taken, findings, end_s = 0, 0, {}, time.process_time() + seconds
    while time.process_time() < end_s:
        good, ways, read = chance.choice(parser)
        data = mutated(good, ways, chance)
        tried += 1
        try:
            with limited():
                read(data)
            taken += 1
        except UserError:
            pass
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [
                f for f in frames if f.filename.startswith(str(ROOT)) and "site-packages" not in f.filename
            ]
            ours = [frame for frame in ours if frame.filename != __file__]
            place = f"{type(error).__name__} at {Path(ours[-1].filename).relative_to(ROOT)}:{ours[-1].lineno}"
            if place not in findings or len(data) < len(findings[place][1]):
                findings[place] = (f"{error!a:.150}", data, good, "".join(traceback.format_exception(error)))
    return tried, taken, findings


def main():
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("parsers", nargs="*", help=", ".join(PARSERS))
    options.add_argument("--seconds", type=float, default=3.0, help="of processor time for each parser")
    options.add_argument("--seed", type=int, default=1)
    options.add_argument("--keep", type=Path, help="a folder for each finding's input and traceback")
    arguments, found = options.parse_args(), 0
    logging.disable()
    for name in arguments.parsers or PARSERS:
        with tempfile.TemporaryDirectory() as home:
            os.environ["BACKWALL_HOME"] = home
            chance = random.Random(f"{name} {arguments.seed}")
            tried, taken, findings = fuzz(list(PARSERS[name]()), arguments.seconds, chance)
        print(f"{name:12} {tried:7} inputs, {taken / tried:4.0%} taken, {len(findings)} findings", flush=True)
        for number, (place, (message, *contents)) in enumerate(findings.items(), 1):
            print(f"    {number}. {place}: {message}")
            if arguments.keep:
                arguments.keep.mkdir(exist_ok=True)
                for suffix, content in zip(("bad", "good", "txt"), contents, strict=True):
                    raw = content if isinstance(content, bytes) else content.encode(errors="replace")
                    (arguments.keep / f"{name}-{number}.{suffix}").write_bytes(raw)
        found += len(findings)
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
