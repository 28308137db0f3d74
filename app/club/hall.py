"""Being in a room that one walks about in."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from app.club.courts import file_of
from app.club.crowd import Crowd, Figure
from app.club.limbs import Limbs
from app.club.scenery import Glass, Scenery
from app.club.viewpoint import Viewpoint
from app.club.visit import Visit
from app.club.walker import BODY_M, Obstacles, Point, Walker, heading_of, on_floor
from app.session import Session
from engine.errors import UserError
from engine.events import TICK_HZ
from engine.network import news
from engine.network.avatar import Avatar
from engine.network.protocol import Tables
from engine.network.room import Room
from engine.snapshot import Contact, Segment, Snapshot
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import heading
from engine.spatial.vector import Vector, add, clamp
from engine.world.objects import Portal
from engine.world.world import World

ELBOW_M = 1.2  # between those who arrive together
REACH_M = BODY_M + 0.1  # a door in a wall opens to somebody this near, who walks towards it
DOORSTEP_M = 1.6  # from the door that one has come out of
LEEWAY_M = 5.0  # that one may walk off the edge of the floor


class Arrival(NamedTuple):
    at: Point
    heading_rad: float = 0.0


class Hall:
    def __init__(self, visit: Visit, session: Session, room: Room, arrival: Arrival | str | None) -> None:
        """An `arrival` may be the room that one has come from, by the door that leads there."""
        self.room, self._visit, self._client = room, visit, visit.client
        self.me = room.person(visit.client.seat)
        self.limbs, self._crowd = Limbs(session), Crowd()
        self.figures: list[Figure] = []  # of the others, in this room and through the glass
        self.velocity: Point = 0j  # that keys or a stick ask for
        self.through: Portal | None = None  # the one just walked into
        self.time_s = self._owed_ticks = 0.0
        self._build(room.world)
        self._furnish([])
        self.put(arrival if isinstance(arrival, Arrival) else self._arrival(arrival))
        self.advance([], 0.0, 0.0)

    def put(self, arrival: Arrival) -> None:
        self.walker = Walker(self.obstacles.clear(arrival.at), arrival.heading_rad)
        self.camera = Viewpoint(arrival.heading_rad)
        self._facing_rad = self._looked_rad = arrival.heading_rad

    @property
    def head(self) -> Vector:
        return apply(self.walker.pose, tuple(self.limbs.body.poses[Segment.HEAD, :3].tolist()))

    @property
    def eye(self) -> Vector:
        return self.head if self.limbs.feet_from_tracker else self.camera.eye.position

    def advance(self, heard: list[news.News], elapsed_s: float, lead_s: float) -> Snapshot:
        self._follow(heard)
        self.time_s += elapsed_s
        ticks, self._owed_ticks = divmod(self._owed_ticks + elapsed_s * TICK_HZ, 1.0)
        contacts: list[Contact] = list(self.world.step(int(ticks))) if ticks else []
        self._walk(elapsed_s)
        self.limbs.advance(elapsed_s, lead_s, self.walker.walked_m, self.walker.speed_mps > 0.3)
        me, now_s, head = self._show_myself(), self._visit.now_s, self.head
        self.figures = self._crowd.figures(self.room, self._visit.others(), head, now_s)
        self.figures += self.scenery.look(self._client, heard, self.eye, now_s)
        self.snapshot = self.scenery.snapshot(self.time_s, [me, *self.figures], contacts)
        return self.snapshot

    def _follow(self, heard: list[news.News]) -> None:
        changes = [n for n in heard if isinstance(n, news.Reset | news.Edited) and n.room == self.room.name]
        for change in changes:
            if isinstance(change, news.Reset):
                self.room = self._client.room or self.room
                self._build(change.world)
            else:
                with suppress(UserError):  # it is one's own, and the hub will say what is wrong with it
                    self.world.apply(change.edit)
        if changes:
            self._furnish(self.scenery.courts)

    def _build(self, tables: Tables) -> None:
        self.file = file_of(self._client, tables)
        self.world = World(self.file)

    def _furnish(self, courts: list[Glass]) -> None:
        self.scenery = Scenery(self.world, self._client.courts, courts)
        self.obstacles = Obstacles(self.world.things, self.world.poses())

    def _arrival(self, origin: str | None) -> Arrival:
        for name, portal in self.world.portals.items():
            if origin and portal.to == origin:
                sill = self.scenery.sills[name]
                return Arrival(on_floor(apply(sill, (0.0, 0.0, DOORSTEP_M))), heading(sill.rotation))
        row, place = divmod(self._client.seat - 1, 5)
        aside = (place + 1) // 2 * (1 if place % 2 else -1)
        return Arrival(on_floor(self.file.game.waist) + ELBOW_M * complex(aside, -(row % 3)))

    def _walk(self, elapsed_s: float) -> None:
        walker, head, grid = self.walker, self.head, self.room.grid
        if self.velocity:
            walker.route = []
        velocity = self.velocity or walker.wish(elapsed_s, self.obstacles)
        walker.walk(velocity, elapsed_s, self.obstacles, on_floor(head) - walker.at)
        x, z = (
            clamp(value, low - LEEWAY_M, low + cells * grid.cell_m + LEEWAY_M)
            for value, low, cells in zip((walker.at.real, walker.at.imag), grid.low, grid.cells, strict=True)
        )
        walker.at = complex(x, z)
        if velocity:
            reach = velocity / abs(velocity) * REACH_M
            self.through = self.world.portal_between(head, add(self.head, (reach.real, 0.0, reach.imag)))
        if velocity and self.camera.mode != "first-person":
            self._facing_rad = heading_of(velocity)
        elif self.camera.heading_rad != self._looked_rad or self.camera.mode == "first-person":
            self._facing_rad = self.camera.heading_rad
        self._looked_rad = self.camera.heading_rad
        if self.limbs.feet_from_tracker is None:  # in a headset, turning the body would turn the view
            walker.face(self._facing_rad, elapsed_s)
        self.camera.feet = walker.pose.position

    def _show_myself(self) -> Figure:
        """To the others, too."""
        body = replace(self.limbs.body, colour=self.me.colour)
        me = Figure(self.me, body, self.limbs.racquet).placed(self.walker.pose)
        if self._client.room is self.room:
            held = None if me.racquet is None else me.racquet.tolist()
            racquet = Pose(tuple(held[:3]), tuple(held[3:])) if held else None
            self._client.move(Avatar(me.body, racquet, self._visit.now_s))
        return me
