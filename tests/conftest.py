import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the program does, before numpy is loaded

import pytest
from hypothesis import settings

from benchmarks.desktop import virtual_desktop

ROOT = Path(__file__).parent.parent

# A shell's background job ignores Ctrl-C, and so would the commands that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the settings, players or scores of whoever runs it."""
    monkeypatch.setenv("BACKWALL_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def data():
    """The folder of real motion capture, tracker logs and VRPN traffic."""
    folder = os.environ.get("BACKWALL_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set BACKWALL_DATA to the folder of real motion capture and logs")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def command():
    """The real command, as the start of an argument list."""
    return [sys.executable, str(ROOT / "main.py")]


@pytest.fixture
def backwall(command, tmp_path):
    """Runs the real command in a scratch folder, and checks how it ended."""

    def run(*arguments, fails=False, timeout=240, **options):
        result = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            **options,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        return result

    return run


@pytest.fixture
def desktop(own_folders):
    """A virtual X screen."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("install Xvfb and xdotool to drive a real window")
    with virtual_desktop() as screen:
        yield screen
