"""People at the editor. They know only what is drawn, and act only through the pointer or a tracker."""

import math
from types import SimpleNamespace

import pygame

from app.court import Court
from app.editor.building import Building
from app.feeds import LiveFeed, PuppetFeed
from app.match import Match
from app.memory import Memory
from app.screen import Screen
from engine.display.overlay import Box, Label
from engine.display.stereo import Stereo
from engine.display.view import project
from engine.events import TICK_S, Sample
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_axes, slerp
from engine.spatial.vector import UP, across, add_scaled, length, sub, unit
from games.game import Game
from games.mouse import MousePlayer
from tracking.player import Player
from tracking.rig import Poser

SIZE = (960, 540)
YARD = """\
# A yard to build in.
version = 1
name = "Yard"

[game]
waist = [-1, 1, 1.5]  # out of the way

# The ground.
[[object]]
name = "floor"
type = "floor"
size = [8, 10]  # metres

# It lies still until something acts on it.
[[object]]
name = "blue"
type = "ball"
position = [1, 0.0286, -1.5]

[[object]]
name = "racquet"
type = "racquet"
position = [-1, 1, 1]
"""
GARDEN = """\
# A garden, as a person types it.
name = "Garden"

[values]  # for all to read
pull = 2  # strongly

[game]
waist = [-1, 1, 1.5]

[[room]]
name = "garden"

[[room]]
name = "shed"  # no air in here
air_density = 0

[[type]]
name = "balloon"
type = "ball"
radius = 0.15
values.lift = -0.1  # gently

[[object]]
name = "lawn"
type = "floor"
size = [8, 10]
  [[object.lines]]
  start = [-1, 0]
  end = [1, 0]

# ---- The windmill ----

[[object]]
name = "sails"
type = "group"
shared = true

[[object]]
name = "blade"
type = "paddle"
parent = "sails"
position = [0.5, 0, 0]

[[object]]
name = "mill"
type = "instance"
of = "sails"
transforms = [{ path = [[0, 0, 0, 0, 0, 0, 0, 1], [9, 0, 0, 0, 0, 0, 1, 1]] }, { position = [0, 2, -2] }]

[[object]]
name = "cart"
type = "group"
position = [2, 0, -2]

[[object]]
name = "crate"
type = "solid"
parent = "cart"

# [[object]]
# name = "for later"

[[object]]
name = "red"
type = "balloon"
position = [1, 1, -1]

[[object]]
name = "door"
type = "portal"
to = "shed"
position = [-2, 1, -3]

[[interaction]]
from = "room"
to = "balloon"
[[interaction.do]]
name = "gravity"
strength = "to.lift"

[[interaction]]
from = "crate"
to = "red"
do = [
    "bounce",
    { name = "attract", strength = "room.pull" },  # so that it stays near
]

[[action]]
name = "Paint"
set = { door.colour = "#cccccc" }

# The end.
"""


class User:
    def __init__(self, file, clock=None, draft=None):
        window = SimpleNamespace(size=SIZE, refresh_hz=60.0, stereo=Stereo())
        window.to_picture = lambda position: (position[0] / SIZE[0], position[1] / SIZE[1])
        self.game, self.clock = Game(file, Player()), clock
        self.match = Match(self.game, self.feed())
        self.court = Court(self.match, Memory(), "")
        self.screen, self.draft = Screen(window), draft

    def __enter__(self):
        for _ in range(4):
            self.pass_time()
            self.court.advance(1 / 60)
        self.court.camera.view(self.game.snapshot, SIZE)
        self._editing = self.court.for_editing()
        self._editing.__enter__()
        self.building = Building(self.court, self.screen, self.draft)
        self.editor = self.building.editor
        self.wait(2)
        return self

    def __exit__(self, *_):
        self._editing.__exit__(None, None, None)
        self.match.close()

    @property
    def world(self):
        return self.game.world

    @property
    def board(self):
        return [mark for mark in self.frame.marks if mark.kind == "sign"][-1]

    @property
    def words(self):
        return " ".join(item.text for item in self.board.face if isinstance(item, Label))

    def pass_time(self):
        pass

    def wait(self, frames=1, frame_s=1 / 60):
        for _ in range(frames):
            self.pass_time()
            self.frame = self.building.step(frame_s)

    def key(self, key, mod=0, letter=""):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, mod=mod, unicode=letter))
        self.wait()

    def place_of(self, label):
        """In the room, of a button with these words or of this colour."""
        board, (width, height) = self.board, (length(side) / self.board.radius_m for side in self.board.sides)
        labels = [i.place for i in board.face if isinstance(i, Label) and i.text == label and i.size < 18]
        found = labels or [i.centre for i in board.face if isinstance(i, Box) and i.colour == label]
        assert found, f"{label!r} is not on the board: {self.words}"
        across_m = add_scaled(board.position, board.sides[0], (found[0].x + 3) / width - 0.5)
        return add_scaled(across_m, board.sides[1], 0.5 - found[0].y / height)

    def press(self, *labels):
        for label in labels:
            self.click(self.place_of(label))

    def pick(self, *names):
        for name in names:
            self.click(self.world.position(name))


class MouseUser(User):
    def feed(self):
        self.clicks = []
        return PuppetFeed(MousePlayer(self.game, 0), None)

    def point(self, place):
        x, y = project(self.court.camera.view(self.frame.snapshot, SIZE), place)
        self.pixel = (round(x * SIZE[0]), round(y * SIZE[1]))
        pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=self.pixel, rel=(1, 1), buttons=(0, 0, 0)))
        self.wait()

    def click(self, place, frame_s=1 / 60):
        self.point(place)
        self.clicks.append(self.pixel)
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=self.pixel, button=1))
        self.wait(1, frame_s)


class HandUser(User):
    """One sensor with a button, read by the game's own feed on a clock that the test moves."""

    def feed(self):
        self.sensor, self.buttons, self.samples = Pose((0.0, 0.0, 0.0), NO_ROTATION), 0, []
        tracker = SimpleNamespace(read=self._read, health=lambda: SimpleNamespace(message=""), title="stylus")
        return LiveFeed(self.game, tracker, lambda: {"1": "hand"})

    def _read(self):
        samples, self.samples = self.samples, []
        return samples

    def pass_time(self):
        for _ in range(2):
            self.clock.now_s += TICK_S
            self.samples.append(Sample(self.clock.now_s, "1", self.sensor, self.clock.now_s, self.buttons))

    def point(self, place):
        """By turning the wrist, at an easy pace."""
        rig, start = self.game.rig, self.sensor
        racquet, goal = Poser(rig.player).sensor_from_racquet, start
        for _ in range(12):
            held = compose(rig.room_from_tracker, compose(goal, racquet)).position
            way = unit(sub(place, held), UP)
            wanted = Pose(held, from_axes(way, unit(across(UP, way), UP)))
            goal = Pose(
                start.position, compose(invert(rig.room_from_tracker), compose(wanted, invert(racquet)))[1]
            )
        steps = 1 + math.ceil(
            30 * math.acos(min(abs(sum(map(math.prod, zip(start[1], goal[1], strict=True)))), 1))
        )
        for step in range(steps):
            self.sensor = Pose(start.position, slerp(start.rotation, goal.rotation, (step + 1) / steps))
            self.wait()
        self.wait(8)

    def click(self, place):
        self.point(place)
        for self.buttons in (1, 0):
            self.wait(2)


def walk_through(user):
    """Section 4 of the paper, step by step."""
    user.press("Add an object", "solid")
    user.click((0.8, 0.0, 0.3))
    user.press("sphere", "#d8352a", "Back")
    user.pick("blue")
    assert "solid 1 on blue" in user.words and "bounce" in user.words  # the default for the two types
    user.press("Insert", "spring", "Copy", "Replace", "attract", "Paste", "Up")
    assert cell_names(user.world, "solid 1", "blue") == ["bounce", "spring", "attract"]
    user.press("Delete", "strength", "2", ".", "5", "Set", "Back", "power", "Bind to", "to.mass", "Back")
    user.press("Save")
    assert "Saved" in user.words


def cell_names(world, actor, target):
    return [item["name"] for item in world.matrix.cell(actor, target)]
