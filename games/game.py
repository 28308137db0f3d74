"""A game in progress. The same samples and edits, tick for tick, always give the same snapshots."""

import zlib
from collections.abc import Sequence

from msgspec.structs import replace

from engine.events import (
    TICK_HZ,
    Edit,
    PlaceTracker,
    Recentre,
    Resume,
    Sample,
    Serve,
    SetProperty,
    Teleport,
    Turn,
    UsePlayer,
    UseSensors,
)
from engine.properties import checked, with_value
from engine.snapshot import Contact, Snapshot
from engine.spatial.vector import scale, sub
from engine.world.objects import Floor, Racquet
from engine.world.world import World
from games.ballistics import without_racquet
from games.file import MATCH_BALL, GameFile, playable
from games.referee import Referee
from games.serving import serve, tee
from tracking.player import Player
from tracking.rig import Avatar, Rig

BREATHER_S = 0.5  # after a rally, before a swing can call for the next ball


class Game:
    def __init__(self, file: GameFile, player: Player) -> None:
        self.file, self.rules = file, file.game
        self.world = World(playable(file))
        leaves = self.world.leaves
        self.ball = max(
            self.world.balls, key=lambda name: (name in self.world.free, MATCH_BALL in leaves[name].tags)
        )
        self.racquet = next(name for name, leaf in leaves.items() if isinstance(leaf, Racquet))
        floors = {name for name, leaf in leaves.items() if isinstance(leaf, Floor)}
        self.referee = Referee(self.rules, self.racquet, floors)
        self.rig = Rig(player, self.rules.waist)
        self.avatar: Avatar | None = None  # as last tracked
        self.tracked = False
        self.blink = 0.0  # how dark the picture should be, from 0 to 1
        self.ticks = 0
        self.idle_s = BREATHER_S  # since the ball was last in play
        self.snapshot = self._snapshot((), 0)

    @property
    def time_s(self) -> float:
        return self.ticks / TICK_HZ

    @property
    def side(self) -> float:
        """The sign of X on the forehand side."""
        return -1.0 if self.rig.player.left_handed else 1.0

    def tick(self, samples: Sequence[Sample], edits: Sequence[Edit]) -> Snapshot:
        """While the hand is not tracked the world stands still, and so holds the ball."""
        for edit in edits:
            self._apply(edit)
        for sample in samples:
            self.rig.add(sample)
        self.ticks += 1
        avatar = self.rig.avatar(self.time_s)
        self.tracked = avatar is not None
        contacts = self._play(avatar) if avatar else ()
        state_hash = self.world.hashed(self.snapshot.state_hash)
        self.snapshot = self._snapshot(
            contacts, zlib.crc32(avatar.body.poses.data, state_hash) if avatar else state_hash
        )
        return self.snapshot

    def _apply(self, edit: Edit) -> None:
        match edit:
            case Serve():
                empty = without_racquet(self.world, self.racquet)
                racquet = self.world.state(self.racquet).pose
                self.world.launch(self.ball, *serve(empty, self.ball, self.rules, racquet, self.side))
                self.referee.serve()
            case Recentre():
                self.rig.recentre()
            case Turn():
                self.rig.turn(edit.angle_rad)
            case Teleport():
                x, _, z = sub(self.rules.inside(edit.position, 0.3), self.rig.stands_at)
                self.rig.carry((x, 0.0, z), jump=True)
            case Resume():
                self.rig.forget()
            case UseSensors():
                self.rig.use_sensors(edit)
            case PlaceTracker():
                self.rig.place(edit.room_from_tracker)
            case UsePlayer():
                self.rig.use_player(checked(edit.player, Player, "player"))
            case SetProperty(name="tracking"):
                self.rig.settings = with_value(self.rig.settings, edit.key, edit.value, edit.name)
            case SetProperty(name="game"):
                self.rules = self.referee.rules = with_value(self.rules, edit.key, edit.value, edit.name)
            case SetProperty():
                self.world.set_property(edit.name, edit.key, edit.value)

    def _play(self, avatar: Avatar) -> tuple[Contact, ...]:
        world = self.world
        self.idle_s = 0.0 if self.referee.score.in_play else self.idle_s + 1 / TICK_HZ
        if self.idle_s > BREATHER_S and self.avatar and not avatar.jumped and not self.rig.in_room:
            self._serve_to_swing(self.avatar, avatar)
        self.avatar = avatar
        world.move(self.racquet, avatar.racquet, jump=avatar.jumped)
        found = world.step()
        held_s = self.time_s - world.time_s
        contacts = (
            tuple(replace(contact, time_s=contact.time_s + held_s) for contact in found) if found else ()
        )
        own = [contact for contact in contacts if contact.ball == self.ball]
        self.referee.watch(own, world.state(self.ball).pose.position, world.resting_on(self.ball))
        return contacts

    def _serve_to_swing(self, before: Avatar, now: Avatar) -> None:
        velocity = scale(sub(now.racquet.position, before.racquet.position), TICK_HZ)
        place = tee(self.rules, now.racquet, velocity)
        if place and self.world.resting_on(self.ball) != self.racquet:
            self.world.launch(self.ball, place)
            self.referee.serve()

    def _snapshot(self, contacts: tuple[Contact, ...], state_hash: int) -> Snapshot:
        bodies = (self.avatar.body,) if self.avatar else ()
        things, poses = self.world.things, self.world.poses()
        return Snapshot(self.time_s, things, poses, bodies, contacts, self.referee.score, state_hash)
