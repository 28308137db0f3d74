"""All that is worked out from one recording, for the page, the tables and a study's rows alike."""

import math
import statistics
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from engine.errors import UserError
from engine.events import TICK_HZ, Role, SetProperty
from engine.snapshot import Floats, Snapshot
from tracking.recording.reader import Recording
from ui.report.joints import joint_angles_deg
from ui.report.quality import Frames, Mask, Track, game_tracks, log_tracks
from ui.report.shots import Cast, find_rallies, find_shots
from ui.report.tables import means

MATCH_BALL = "match-ball"  # the tag in recorded worlds. Importing it from games would load the compiler


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """What is unknown is None."""

    seconds: Annotated[float | None, means("of game time", "s")] = None
    hits: Annotated[int | None, means("by the player's racquet")] = None
    rallies: Annotated[int | None, means("that ended")] = None
    best_rally: Annotated[int | None, means("the most hits in a rally, ended or not")] = None
    mean_rally: Annotated[float | None, means("hits in a rally that ended")] = None
    rallies_won: Annotated[int | None, means("against the opponent")] = None
    rallies_lost: Annotated[int | None, means("to the opponent")] = None
    ball_speed_mps: Annotated[float | None, means("the mean of the player's shots, as they left", "m/s")] = (
        None
    )
    racquet_speed_mps: Annotated[float | None, means("the mean at the player's hits", "m/s")] = None
    off_centre_m: Annotated[float | None, means("the mean from the strings' centre to the impact", "m")] = (
        None
    )
    rate_hz: Annotated[float | None, means("that the hand's sensor achieved", "Hz")] = None
    longest_gap_s: Annotated[float | None, means("between samples of the hand", "s")] = None
    dropouts: Annotated[int | None, means("times that the hand's sensor was silent for over 0.1 s")] = None
    fallbacks: Annotated[int | None, means("times that another was, so that its joints were inferred")] = None
    frames: Annotated[int | None, means("that were shown")] = None
    late_frames: Annotated[int | None, means("that took over one and a half periods of the display")] = None


class _Object(msgspec.Struct):
    name: str = ""
    tags: tuple[str, ...] = ()


class _Rules(msgspec.Struct):
    wall: str | None = None
    match: Any = None


class _World(msgspec.Struct):
    """The little that a report needs of a world, so that those of any release will do."""

    name: str = "Game"
    game: _Rules = msgspec.field(default_factory=_Rules)
    object: tuple[_Object, ...] = ()


class Findings:
    def __init__(self, path: Path) -> None:
        with Recording(path) as recording:
            self.header, setup = recording.header, recording.setup or {}
            try:
                world = msgspec.convert(setup.get("world", {}), _World)
            except msgspec.ValidationError as error:
                raise UserError(f"{path} is damaged: its world makes no sense ({error})") from None
            self.opening = recording.snapshot(0) if recording.tick_count else None
            self.cast = _cast(self.opening, world)
            self.history = history = recording.history([self.cast.ball, *self.cast.racquets])
        if not self.opening and not len(history.samples):
            raise UserError(f"{path} ended before its first sample, so there is nothing to report")
        self.path, self.title = path, world.name if self.opening else "Tracker log"
        self.facts: dict[str, Any] = setup | history.facts
        self.tracks: Mapping[Any, Track] = (
            game_tracks(history) if self.opening else log_tracks(history.samples)
        )
        self.frames = Frames.of(history)
        self.rallies = find_rallies(history)
        self.shots = find_shots(history, self.cast, self.rallies)
        self.own_shots = [shot for shot in self.shots if shot.by == "player"]

    @cached_property
    def angles_deg(self) -> dict[str, Floats]:
        angles = joint_angles_deg(self.history.body, self.history.left_handed)
        tracked = self.measured("hand")
        return {name: np.where(tracked, values, np.nan) for name, values in angles.items()}

    def measured(self, *roles: Role) -> Mask:
        """By tick: whether the body as it was posed rests on all these sensors."""
        measured = np.ones(len(self.history.time_s), bool)
        for role in roles:
            measured &= self.tracks[role].measured if role in self.tracks else False
        posed_at = np.arange(len(measured))
        for tick, edit in self.history.edits:
            if isinstance(edit, SetProperty) and (edit.name, edit.key) == ("tracking", "delay_s"):
                posed_at[tick:] = np.arange(tick, len(measured)) - round(float(edit.value) * TICK_HZ)
        return measured[np.maximum(posed_at, 0)]

    @cached_property
    def summary(self) -> Summary:
        history, own, hand = self.history, self.own_shots, self.tracks.get("hand")
        winners = [rally.winner for rally in self.rallies]
        return Summary(
            seconds=float(history.time_s[-1] if self.opening else np.ptp(history.samples["time_s"])),
            hits=len(own),
            rallies=len(self.rallies),
            best_rally=max(score.rally for _, score in history.scores),
            mean_rally=_mean(rally.hits for rally in self.rallies),
            rallies_won=winners.count("player"),
            rallies_lost=winners.count("opponent"),
            ball_speed_mps=_mean(shot.ball_speed_mps for shot in own),
            racquet_speed_mps=_mean(shot.racquet_speed_mps for shot in own),
            off_centre_m=_mean(shot.off_centre_m for shot in own),
            rate_hz=_mean([hand.rate_hz] if hand else []),
            longest_gap_s=hand.longest_gap_s if hand else None,
            dropouts=hand.losses if hand else None,
            fallbacks=sum(track.losses for track in self.tracks.values() if track is not hand),
            frames=len(self.frames.time_s),
            late_frames=self.frames.late,
        )


def _cast(opening: Snapshot | None, world: _World) -> Cast:
    things = opening.things if opening else ()
    tagged = {item.name for item in world.object if MATCH_BALL in item.tags}
    balls = [thing for thing in things if thing.shape == "ball"]
    ball = max(balls, key=lambda thing: thing.name in tagged, default=None)
    racquets = [thing.name for thing in things if thing.shape == "racquet"]
    return Cast(
        ball.name if ball else "",
        ball.size[0] / 2 if ball else 0.0,
        dict(zip(racquets, ("player", "opponent") if world.game.match else ("player",), strict=False)),
        world.game.wall,
    )


def _mean(values: Iterable[float]) -> float | None:
    known = [value for value in values if math.isfinite(value)]
    return statistics.fmean(known) if known else None
