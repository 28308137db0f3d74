"""A game in progress. The same samples and edits, tick for tick, always give the same snapshots."""

import math
import zlib
from collections.abc import Sequence

from msgspec.structs import replace

from engine.errors import UserError
from engine.events import (
    TICK_HZ,
    TICK_S,
    Edit,
    Fly,
    PlaceTracker,
    Recentre,
    Resume,
    Sample,
    Serve,
    SetPlayArea,
    SetProperty,
    Teleport,
    Turn,
    UsePlayer,
    UseSensors,
    WorldEdit,
)
from engine.online import OnlineEdit
from engine.properties import checked, with_value
from engine.snapshot import Contact, Snapshot
from engine.spatial.pose import Pose
from engine.spatial.vector import UP, ZERO, across, add, sub
from games.area import PlayArea
from games.arena import OPPONENT, PLAYER, Arena
from games.autoplay import AutoPlayer
from games.file import GameFile, check_rules
from games.footwork import Footwork
from games.online.rival import Rival
from games.puppet.puppet import SOLVED_ROLES
from games.referee.sports import Stance
from games.rules import Rules
from games.serving import Server
from games.travel import Travel
from tracking.player import Player
from tracking.rig import Avatar

NEAR_RACQUET_M = 1.5  # a ball further off is not hit in this tick
BACKSWING_MPS = 1.0
BODY_ROOM_M = 0.3  # a player is never teleported nearer to a wall


class Game(Arena):
    def __init__(self, file: GameFile, player: Player) -> None:
        super().__init__(file, player)
        self.tracked = False
        self._server, self._footwork = Server(self), Footwork(self)
        self.travel = Travel(self, self._apply)
        self.world.needed = frozenset((self.ball, *(seat.racquet for seat in self.seats)))
        self._opponent: AutoPlayer | None = None
        self.rival: Rival | None = None  # in place of the computer, from the first online edit on
        if self.rules.match:
            roles = UseSensors({role: role for role in SOLVED_ROLES}, in_room=True)
            self.seats[OPPONENT].rig.use_sensors(roles)
            self._opponent = AutoPlayer(self, self.rules.opponent or 1, self.rules.seed, OPPONENT)
        self._assist()
        self.snapshot = self._snapshot((), 0)

    @property
    def blink(self) -> float:
        """How dark the picture should be, from 0 to 1."""
        return self._footwork.blink

    def tick(self, samples: Sequence[Sample], edits: Sequence[Edit]) -> Snapshot:
        """While the hand is not tracked the world stands still, and so holds the ball."""
        for edit in edits:
            self._apply(edit)
        for sample in samples:
            self.rig.add(sample)
        self.ticks += 1
        if self.rival:
            self.rival.attend()
        self.travel.move()
        if not self.travel.away:
            self._footwork.move(self.tracked)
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
                self._server.ask()
            case Recentre():
                self.rig.recentre()
            case Turn():
                self.rig.turn(edit.angle_rad)
            case Teleport():
                step = sub(self.rules.inside(edit.position, BODY_ROOM_M), self.rig.stands_at)
                self.rig.carry(across(step, UP), jump=True)
                self._footwork.cancel()
            case SetPlayArea():
                self.area = PlayArea(self.rig, edit)
            case Resume():
                self.rig.forget()
            case UseSensors():
                self.rig.use_sensors(edit)
            case PlaceTracker():
                self.rig.place(edit.room_from_tracker, edit.fixed)
            case UsePlayer():
                self.rig.use_player(checked(edit.player, Player, "player"))
            case SetProperty(name="tracking"):
                self.rig.settings = with_value(self.rig.settings, edit.key, edit.value, edit.name)
            case SetProperty(name="game"):
                self._use_rules(with_value(self.rules, edit.key, edit.value, edit.name))
            case Fly():
                self.travel.flight = edit
            case _ if isinstance(edit, OnlineEdit) and self.rules.match:
                self.rival, self._opponent = self.rival or Rival(self), None
                self.rival.apply(edit)
            case _ if isinstance(edit, WorldEdit):
                self.world.apply(edit)
                self.forecast = None
        self._assist()

    def _use_rules(self, rules: Rules) -> None:
        if (bool(rules.match), bool(rules.machine)) != (bool(self.rules.match), bool(self.rules.machine)):
            raise UserError("game: a match or a machine cannot come or go during play; start another game")
        check_rules(rules, self.world)
        self.rules = self.rival.agreed(rules) if self.rival else rules
        if self._opponent:
            self._opponent.level = rules.opponent or 1

    def _assist(self) -> None:
        """Bring the world and the referee into line with the rules."""
        pace, size, strict = self.rules.assistance
        if pace != self.world.pace:
            self.world.set_pace(pace)
        for seat in (PLAYER, OPPONENT) if self.rival else (PLAYER,):  # the computer gets no help
            self.size_racquet(seat, size)
        self.referee.use(self.rules, strict and not self.stays_put(PLAYER))

    def _play(self, avatar: Avatar) -> tuple[Contact, ...]:
        world, referee, before = self.world, self.referee, self.avatar
        self.idle_s = 0.0 if referee.score.in_play else self.idle_s + TICK_S
        if not referee.score.in_play and (not self.rival or self.awaits_serve):
            self._server.attend()
            if before and not avatar.jumped and self.is_tracked(PLAYER):
                self._server.meet_swing(_carried_along(before, avatar), avatar.racquet)
            if self.rival and referee.score.in_play:
                self.rival.served()
        if self._opponent:
            self._move_opponent(self._opponent)
        elif self.rival and (seen := self.rival.avatar()):
            self._hold(OPPONENT, seen)
        self._hold(PLAYER, avatar)
        stepped = world.step()
        found = tuple(stepped) if stepped else ()
        referee.watch([contact for contact in found if contact.ball == self.ball], self._stances())
        if self.rival:
            found = self.rival.follow(found)
        self.look_ahead()
        held_s = self.time_s - world.time_s
        return tuple(replace(c, time_s=c.time_s + held_s) for c in found) if found else ()

    def _move_opponent(self, brain: AutoPlayer) -> None:
        seat = self.seats[OPPONENT]
        samples = brain.samples(SOLVED_ROLES)
        for sample in samples:
            seat.rig.add(sample)
        if avatar := seat.rig.avatar(samples[0].time_s):
            self._hold(OPPONENT, avatar)

    def _hold(self, number: int, avatar: Avatar) -> None:
        """Only the arm's own movement sweeps the racquet. Footwork just sets it down further on."""
        seat = self.seats[number]
        if seat.avatar and avatar.carried is not ZERO:
            self.world.move(seat.racquet, _carried_along(seat.avatar, avatar))
        self.world.move(seat.racquet, avatar.racquet, jump=avatar.jumped)
        self.world.set_solid(seat.racquet, self._is_solid(number, avatar))
        seat.avatar = avatar

    def _is_solid(self, number: int, avatar: Avatar) -> bool:
        referee, before, tracked = self.referee, self.seats[number].avatar, self.is_tracked(number)
        if not referee.may_touch(number, careless=tracked):
            return False
        if math.dist(self.world.position(self.ball), avatar.racquet.position) > NEAR_RACQUET_M:
            return True
        ball = self.world.state(self.ball)
        if tracked and self.area.forbids(ball.pose.position):
            return False  # so a ball near a real wall is never worth a lunge
        forgiven = (
            self.rules.full_court and referee.play.stage == "free" and not (tracked and referee.book.strict)
        )
        if not (before and forgiven):
            return True
        # A ball that comes off the back wall has to get past the backswing.
        back_mps = (avatar.racquet.position[2] - before.racquet.position[2] - avatar.carried[2]) * TICK_HZ
        return back_mps < min(ball.velocity[2], BACKSWING_MPS)

    def _stances(self) -> list[Stance]:
        if not (self.referee.sport and self.referee.book.strict and self.referee.score.in_play):
            return []
        return [Stance(seat.chest, self.world.position(seat.racquet)) for seat in self.seats]

    def _snapshot(self, contacts: tuple[Contact, ...], state_hash: int) -> Snapshot:
        bodies = tuple([seat.avatar.body for seat in self.seats if seat.avatar])
        things, poses, effects = self.world.things, self.world.poses(), self.world.effects()
        if self.rival:
            self.rival.show(poses)
        return Snapshot(self.time_s, things, poses, bodies, contacts, self.referee.score, state_hash, effects)


def _carried_along(before: Avatar, now: Avatar) -> Pose:
    """Where the racquet would be if the arm had kept still."""
    return Pose(add(before.racquet.position, now.carried), before.racquet.rotation)
