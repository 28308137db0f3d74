"""The wand and a joystick, through a real session. The joystick is one of SDL's virtual ones."""

import ctypes
from contextlib import closing
from dataclasses import replace

import pygame
import pytest

from app.feeds import LiveFeed
from app.memory import Memory
from app.session import Session
from app.site.loading import load_site
from app.source import Choice
from app.viewing import Viewing
from app.walls.post import Post
from app.walls.standing import Standing
from app.walls.venue import Venue
from app.walls.where import Where
from engine.display.context import _sdl
from engine.events import TICK_S, Sample
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, heading
from games.file import load_game
from tracking.live.tracker import Health

SERVE, MENU, GRAB, FLY = 1, 2, 4, 8  # the CAVE's wand


class Held:
    """A live tracker whose hand is still, and whose buttons a test presses."""

    title, buttons, other_buttons, ticks = "held", 0, 0, 0

    def stations(self):
        return ("1", "2")

    def read(self):
        self.ticks += 1
        time_s, pose = self.ticks * TICK_S, Pose((0.2, 0.0, -0.5), NO_ROTATION)
        return [
            Sample(time_s, "2", pose, time_s, self.other_buttons),
            Sample(time_s, "1", pose, time_s, self.buttons),
        ]

    def health(self):
        return Health("streaming", "")

    def close(self):
        pass


class Player:
    def __init__(self, venue, session):
        self.controls, self.wand = venue.controls, Held()
        session.source.live, session.source.choice = self.wand, replace(session.source.choice, tracker="held")
        self.match = session.start(load_game("paddle"))
        self.game, self.standing = self.match.game, Standing(venue.post.site.viewer)
        assert isinstance(self.match.feed, LiveFeed)
        self.wait()

    def wait(self, ticks=3, in_menu=False):
        """The keys that came of it."""
        keys = []
        for _ in range(ticks):
            self.match.tick()
            keys += self.controls.events(pygame.event.get(), self, in_menu)
        return [(event.type, event.key) for event in keys]

    def hold(self, buttons, **options):
        self.wand.buttons = buttons
        return self.wait(**options)

    @property
    def site(self):
        return self.standing.of_player(self.game, self.game.snapshot)[0]


@pytest.fixture
def player(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.display.init()
    post = Post(load_site("cave"), Where(), Viewing(headless=True), None)
    with closing(Venue(post)) as venue, closing(Session(Choice(), None, Memory(), None, venue)) as session:
        yield Player(venue, session)
    pygame.joystick.quit()
    pygame.display.quit()


def test_only_the_wands_serve_button_serves(player):
    player.wand.other_buttons = SERVE
    assert player.hold(GRAB) == [] and player.hold(MENU) == [(pygame.KEYDOWN, pygame.K_ESCAPE)]
    player.wait(120)
    assert not player.game.referee.score.in_play
    player.hold(SERVE, ticks=10)
    assert player.game.referee.score.in_play


def test_the_wand_steps_through_menus_and_grabs_in_the_editor(player):
    assert player.hold(GRAB, in_menu=True) == [(pygame.KEYDOWN, pygame.K_DOWN)]
    assert player.hold(FLY, in_menu=True) == [(pygame.KEYDOWN, pygame.K_UP)]
    player.match.feed.buttons_serve = False
    assert player.hold(GRAB) + player.hold(0) == [
        (kind, pygame.K_SPACE) for kind in (pygame.KEYDOWN, pygame.KEYUP)
    ]


def test_the_site_flies_along_with_its_play_area_while_the_button_is_held(player):
    before = player.site
    player.hold(FLY, ticks=120)
    player.hold(0)
    after = player.site
    player.wait(30)
    assert player.site == after
    assert sum(
        (a - b) ** 2 for a, b in zip(after.position, before.position, strict=True)
    ) ** 0.5 == pytest.approx(2, abs=0.1)
    assert [player.game.area.forbids(apply(after, (x, 1.0, 0.0))) for x in (-1.3, -1.1, 1.1, 1.3)] == [
        True,
        False,
        False,
        True,
    ]


def test_a_joystick_that_is_plugged_in_later_serves_flies_and_turns(player):
    sdl = _sdl()
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    if sdl.SDL_JoystickAttachVirtual(0, 4, 8, 0) != 0:
        pytest.skip("unplug the real joystick")
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(0))
    player.wait()
    for button, key in ((0, pygame.K_SPACE), (7, pygame.K_ESCAPE)):
        sdl.SDL_JoystickSetVirtualButton(stick, button, 1)
        assert player.wait() == [(pygame.KEYDOWN, key)]
    before = player.site
    sdl.SDL_JoystickSetVirtualAxis(stick, 1, -32768)  # pushed away, which the site inverts
    player.wait(60)
    assert player.site.position[2] - before.position[2] == pytest.approx(-1, abs=0.1)
    sdl.SDL_JoystickSetVirtualAxis(stick, 3, 32767)
    player.wait()
    assert heading(player.site.rotation) < 0
    sdl.SDL_JoystickDetachVirtual(0)
    player.wait()
    stopped = player.site
    player.wait()
    assert player.site == stopped
