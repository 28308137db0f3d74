"""What a running world shows and sounds beyond its poses: colours, animation, sounds and points."""

import bisect
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.snapshot import Effects, Floats, Signal, Sounding
from engine.spatial.vector import Vector, clamp
from engine.world import state as columns
from engine.world.objects import Modelled, Trigger
from engine.world.scene import Scene

RECENT_S = 1.0
MOST_RECENT = 32  # signals that are still shown or heard
MOST_SOUNDS = 64


class History(NamedTuple):
    """What triggers have done so far. It is replaced, never changed, so copies of a world can share it."""

    points: int = 0
    recent: tuple[tuple[Signal, str], ...] = ()  # each with its sound
    fired_s: dict[str, float] = {}  # noqa: RUF012
    stopped: tuple[str, ...] = ()

    def after(self, scene: Scene, news: Floats) -> tuple["History", list[Signal]]:
        """Given the rows of a step's contacts that are something else."""
        heard, stopped = [], list(self.stopped)
        for time_s, actor, row, x, y, z, points, sound, _, kind in sorted(news.tolist()):
            name, leaf = scene.names[int(actor)], scene.nodes[int(actor)].leaf
            if kind == columns.BLEW_UP:
                stopped.append(scene.names[int(row)])
                continue
            scored = round(clamp(points, -1e9, 1e9)) if math.isfinite(points) else 0
            own = leaf.sound if isinstance(leaf, Trigger) else None
            signal = Signal(time_s, name, scene.names[int(row)], (x, y, z), scored)
            heard.append((signal, scene.sounds[int(sound)] or own or ""))
        signals = [signal for signal, _ in heard]
        total = self.points + sum(signal.points for signal in signals)
        fired_s = self.fired_s | {signal.trigger: signal.time_s for signal in signals}
        return History(total, (*self.recent, *heard)[-MOST_RECENT:], fired_s, tuple(stopped)), signals


def effects(scene: Scene, state: Floats, history: History, time_s: float) -> Effects:
    colours = b""
    if scene.coloured:
        paints = state[scene.leaf_rows, columns.COLOUR : columns.COLOUR + 3]
        colours = np.rint(paints * 255).astype(np.uint8).tobytes()
    frames = tuple(
        (row, _frame(leaf, _age_s(scene.things[row].name, leaf, history, time_s)))
        for row, leaf in scene.animated.items()
    )
    sounds = tuple(itertools.islice(_sounds(scene, state, history, time_s), MOST_SOUNDS))
    signals = tuple(signal for signal, _ in history.recent if time_s - signal.time_s < RECENT_S)
    points = history.points if scene.scores or history.points else None
    return Effects(time_s, colours, frames, sounds, signals, points, history.stopped)


def blown_up(name: str) -> str:
    return f'"{name}" blew up, and has been stopped; weaken what acts on it'


def _starts_s(leaf: Modelled) -> list[float]:
    """Of each frame, and then the end of the last."""
    return [0.0, *itertools.accumulate(frame.seconds for frame in leaf.frames)]


def _age_s(name: str, leaf: Modelled, history: History, time_s: float) -> float:
    """Since its animation began; infinite for one that still waits for its trigger."""
    return time_s if leaf.loop else time_s - history.fired_s.get(name, -math.inf)


def _frame(leaf: Modelled, age_s: float) -> int:
    starts_s = _starts_s(leaf)
    return (bisect.bisect(starts_s, age_s % starts_s[-1] if leaf.loop else age_s) - 1) % len(leaf.frames)


def _sounds(scene: Scene, state: Floats, history: History, time_s: float) -> Iterator[Sounding]:
    clips = scene.assets.clips

    def place(name: str) -> Vector:
        x, y, z = state[scene.rows[name], :3].tolist()
        return (x, y, z)

    for signal, file in reversed(history.recent):
        if file in clips and (age_s := time_s - signal.time_s) < clips[file].seconds:
            key = f"{signal.trigger}/{signal.ball}/{signal.time_s}"
            yield Sounding(key, clips[file].path, signal.point, age_s)
    for name, sound in scene.noisy.items():
        clip = clips[sound.sound or ""]
        if sound.loop or time_s < clip.seconds / sound.pitch:
            manner = sound.volume, sound.loop, sound.pitch
            yield Sounding(f"{name}/{sound.sound}", clip.path, place(name), time_s, *manner)
    for row, leaf in scene.animated.items():
        name, starts_s = scene.things[row].name, _starts_s(leaf)
        for index, frame in enumerate(leaf.frames):
            age_s = _age_s(name, leaf, history, time_s) - starts_s[index]
            if frame.sound and age_s >= 0:
                turn, age_s = (
                    divmod(age_s, starts_s[-1]) if leaf.loop else (history.fired_s.get(name, 0), age_s)
                )
                if age_s < clips[frame.sound].seconds:
                    yield Sounding(f"{name}/{index}/{turn}", clips[frame.sound].path, place(name), age_s)
