from types import SimpleNamespace

import pygame
import pytest

from app import feeds
from tests.app.editor.users import YARD


@pytest.fixture
def events(monkeypatch):
    """pygame's queue, with no window."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.quit()
    pygame.display.init()
    yield
    pygame.display.quit()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now_s=100.0, perf_counter=lambda: clock.now_s)
    monkeypatch.setattr(feeds, "time", clock)
    return clock


@pytest.fixture
def yard(tmp_path):
    path = tmp_path / "yard.toml"
    path.write_text(YARD)
    return path
