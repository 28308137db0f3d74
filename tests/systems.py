"""Marks for tests that cannot run on every system."""

import sys

import pytest

unix_only = pytest.mark.skipif(
    sys.platform == "win32", reason="needs Unix's pseudo-terminals, signals, links or permissions"
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at a process as only Linux shows it")
