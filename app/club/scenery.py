"""A room as it is seen: its own world, the courts behind their doors, and everybody's racquets."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from app.club.courts import regulation
from app.club.crowd import Crowd, Figure, moved
from app.online.ledger import has_stand_in, is_alone
from app.online.spectator import Spectator
from engine.display.overlay import Mark
from engine.network.client import Client
from engine.network.news import News
from engine.snapshot import Contact, Floats, Score, Snapshot, Thing
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, rotate
from engine.spatial.vector import Vector, clamp, distance, lerp
from engine.world.world import World
from games.file import playable
from ui.club.tags import board, board_name

DOOR_M = (0.9, 0.05)  # a court's door is this far from its right wall, and behind its back wall
BOARD_M = (5.35, 0.45)  # above the floor, and out from the glass
FRONT_M = 4.5
WATCHED_M = (22.0, 25.0)  # a match is followed from the first distance on, until beyond the second
AWAY = (0.0, -5000.0, 0.0, *NO_ROTATION)  # for what is not in use, so that the things stay the same
RACQUETS_AT_ONCE = 4  # are added when they run out
RACQUET = Thing("", "racquet", (0.3, 0.01, 0.3), "#e8552d")
NO_SCORE = Score()


@functools.cache
def _empty_court(game: str) -> tuple[tuple[Thing, ...], Floats]:
    world = World(playable(regulation(game)))
    return world.things, world.poses()


class Glass:
    """A court, seen from outside."""

    def __init__(self, room: str, sill: Pose, game: str) -> None:
        """`sill` is on the floor, in the middle of its door."""
        self.room, self.sill, self._file = room, sill, regulation(game)
        rules = self._file.game
        self._pose = compose(
            sill, Pose((DOOR_M[0] - rules.high[0], 0.0, -DOOR_M[1] - rules.high[2]), NO_ROTATION)
        )
        self._board = compose(
            self._pose, Pose((rules.middle_m, BOARD_M[0], rules.high[2] + BOARD_M[1]), NO_ROTATION)
        )
        self._glass = (rules.middle_m, 0.0, rules.high[2])
        things, poses = _empty_court(game)
        self.things = tuple(replace(thing, name=f"{room}/{thing.name}") for thing in things)
        self._rows = {thing.name: row for row, thing in enumerate(things) if thing.shape != "plate"}
        self.poses = self._empty = moved(self._pose, poses)
        self._empty[list(self._rows.values())] = AWAY
        self.figures: list[Figure] = []
        self.contacts: list[Contact] = []
        self.spectator: Spectator | None = None
        self._crowd, self.news = Crowd(), ""
        self.open = False  # whether somebody there would play whoever came

    def look(self, client: Client, heard: list[News], eye: Vector, now_s: float) -> None:
        people, eye = client.rooms.get(self.room, 0), apply(invert(self._pose), eye)
        self.poses, self.figures, self.contacts, self.open = self._empty, [], [], False
        self.news = ("Free", "One is waiting", "Match on")[min(people, 2)]
        if not people or distance(eye, self._glass) > WATCHED_M[self.spectator is not None]:
            self.spectator = None
            return
        spectator = self.spectator = self.spectator or Spectator(client, self.room, self._file)
        snapshot, room = spectator.poll(heard, now_s), client.watched(self.room)
        if room is None:
            return
        self.open = is_alone(room) or has_stand_in(room)
        players = [room.person(seat) for seat in spectator.seats if seat in room.state.members]
        if spectator.on and len(players) == len(snapshot.bodies) == 2:
            self._show(snapshot, eye)
            for person, body in zip(players, snapshot.bodies, strict=True):
                self.figures.append(Figure(person, replace(body, colour=person.colour), None))
            one, other = (board_name(person.name) for person in players)
            self.news = "{}  {} : {}  {}".format(one, *snapshot.score.points, other)
        elif len(members := list(room.state.members.values())) == 1:
            self.news = f"{board_name(members[0].name)} is waiting"
        drawn = {figure.person.seat for figure in self.figures}
        rest = (person for person in room.people() if person.avatar and person.seat not in drawn)
        self.figures += self._crowd.figures(room, rest, eye, now_s)
        self.figures = [
            figure.placed(self._pose)._replace(in_sight=self._in_sight(eye, figure.head))
            for figure in self.figures
        ]

    def fronts(self, point: Vector) -> bool:
        """Whether somebody here is watching people, from too near the glass to read the board."""
        return bool(self.figures) and distance(apply(invert(self._pose), point), self._glass) < FRONT_M

    def board(self) -> Mark:
        return board(self._board, self.room, self.news)

    def _in_sight(self, eye: Vector, point: Vector) -> bool:
        """Whether the line between them, in the court's own frame, goes through its back wall."""
        rules = self._file.game
        x = lerp(eye, point, clamp((eye[2] - rules.high[2]) / max(eye[2] - point[2], 1e-6), 0.0, 1.0))[0]
        return rules.low[0] < x < rules.high[0]

    def _show(self, snapshot: Snapshot, eye: Vector) -> None:
        """A ball would show through walls, as it does through a player."""
        self.poses, pose = self._empty.copy(), self._pose
        for thing, own, placed in zip(
            snapshot.things, snapshot.poses, moved(pose, snapshot.poses), strict=True
        ):
            if thing.name in self._rows and (thing.shape != "ball" or self._in_sight(eye, tuple(own[:3]))):
                self.poses[self._rows[thing.name]] = placed
        self.contacts = [
            replace(
                contact,
                surface=f"{self.room}/{contact.surface}",
                ball=f"{self.room}/{contact.ball}",
                point=apply(pose, contact.point),
                normal=rotate(pose.rotation, contact.normal),
            )
            for contact in snapshot.contacts
        ]


class Scenery:
    def __init__(self, world: World, games: Mapping[str, str], earlier: Sequence[Glass]) -> None:
        """Make another after each edit. The `earlier` courts that have not moved carry on."""
        self._world = world
        self.sills = {
            name: compose(world.state(name).pose, Pose((0.0, -portal.size[1] / 2, 0.0), NO_ROTATION))
            for name, portal in world.portals.items()
        }
        doors = {portal.to: self.sills[name] for name, portal in world.portals.items() if portal.to}
        kept = {(court.room, court.sill): court for court in earlier}
        self.courts = [
            kept.get(door) or Glass(*door, game) for door in doors.items() if (game := games.get(door[0]))
        ]
        self._things = (*world.things, *(thing for court in self.courts for thing in court.things))
        self._racquets = 0

    def look(self, client: Client, heard: list[News], eye: Vector, now_s: float) -> list[Figure]:
        """Those who are seen through the glass."""
        for court in self.courts:
            court.look(client, heard, eye, now_s)
        client.watch(*(court.room for court in self.courts if court.spectator))
        return [figure for court in self.courts for figure in court.figures]

    def snapshot(self, time_s: float, figures: Sequence[Figure], contacts: Sequence[Contact]) -> Snapshot:
        held = [figure.racquet for figure in figures if figure.racquet is not None]
        while self._racquets < len(held):
            numbers = range(self._racquets, self._racquets + RACQUETS_AT_ONCE)
            self._things += tuple(replace(RACQUET, name=f"/racquet {number}") for number in numbers)
            self._racquets += RACQUETS_AT_ONCE
        world, spare = self._world, [AWAY] * (self._racquets - len(held))
        poses = np.vstack([world.poses(), *(court.poses for court in self.courts), *held, *spare])
        contacts = (*contacts, *(contact for court in self.courts for contact in court.contacts))
        bodies, effects = tuple(figure.body for figure in figures), world.effects()
        if effects and effects.colours:
            rest = "".join(thing.colour[1:7] for thing in self._things[len(world.things) :])
            effects = replace(effects, colours=effects.colours + bytes.fromhex(rest))
        return Snapshot(
            time_s, self._things, poses, bodies, contacts, NO_SCORE, world.hashed(), effects, False
        )
