"""Who sees and hears whom in one room. The hub gathers poses and voices here, and deals them out."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.network.avatar import RECORD, chest_of
from engine.network.grid import Cell, Grid
from engine.spatial.vector import Vector

FULL_RATES = 22  # poses that a listener gets at most, counted in people at the full rate: 70 kB/s
NEAREST = 12  # who keep the full rate in any crowd
VOICES = 4  # heard at once, nearest first
SPEAKING_S = 0.3  # after a packet, for which its speaker keeps a place among those
RANKING_S = 0.2  # between sortings of who is nearest

PLACE = struct.Struct("<HBB")  # seat and cell

Voices = list[tuple[int, bytes]]


@dataclass(slots=True)
class _Walker:
    position: Vector
    cell: Cell
    poses: int  # counted from its seat, so that those sent at a lower rate take turns
    spoke_s: float = -math.inf


class Crowd:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._walkers: dict[int, _Walker] = {}
        self._poses: list[tuple[int, int, bytes]] = []  # seat, count and record
        self._packets: list[tuple[int, bytes]] = []
        self._ranked_s = -math.inf
        self._rows: dict[int, int] = {}  # of each seat in the matrices, which are by listener, then sender
        self._distances = np.zeros((0, 0), np.float32)
        self._strides = np.zeros((0, 0), np.int32)  # every how many poses one is sent; 0 for never

    def move(self, seat: int, avatar: bytes) -> None:
        if (position := chest_of(avatar)) is None:
            return
        if walker := self._walkers.get(seat):
            walker.position, walker.cell = position, self.grid.cell(position[0], position[2], walker.cell)
            walker.poses += 1
        else:
            walker = self._walkers[seat] = _Walker(position, self.grid.cell(position[0], position[2]), seat)
        self._poses.append((seat, walker.poses, RECORD.pack(seat, avatar)))

    def speak(self, seat: int, packet: bytes, now_s: float) -> None:
        if seat in self._walkers:
            self._walkers[seat].spoke_s = now_s
            self._packets.append((seat, packet))

    def remove(self, seat: int) -> None:
        self._walkers.pop(seat, None)
        self._poses = [pose for pose in self._poses if pose[0] != seat]
        self._packets = [packet for packet in self._packets if packet[0] != seat]

    def places(self) -> bytes:
        return b"".join(PLACE.pack(seat, *walker.cell) for seat, walker in self._walkers.items())

    def audience(self, speaker: int) -> dict[int, float]:
        """How loud somebody is to each person in the aura, themselves included."""
        if speaker not in self._walkers:
            return {}
        x, _, z = self._walkers[speaker].position
        return {
            seat: loudness
            for seat, other in self._walkers.items()
            if (loudness := self.grid.loudness(math.hypot(other.position[0] - x, other.position[2] - z)))
        }

    def fresh(self, seats: list[int]) -> bytes:
        """The poses of these people that are waiting to be dealt."""
        return b"".join(record for seat, _, record in self._poses if seat in seats)

    def deal(self, now_s: float) -> Iterator[tuple[int, bytes, Voices]]:
        """Each listener's share of what has arrived since the last time."""
        if not (self._poses or self._packets):
            return
        if now_s - self._ranked_s > RANKING_S or self._rows.keys() != self._walkers.keys():
            self._rank()
            self._ranked_s = now_s
        (records, ends), voices = self._deal_poses(), self._deal_voices(now_s)
        self._poses, self._packets, start = [], [], 0
        for (seat, row), end in zip(self._rows.items(), ends, strict=True):
            if end > start or row in voices:
                yield seat, records[start:end], voices.get(row, [])
            start = end

    def _rank(self) -> None:
        self._rows = {seat: row for row, seat in enumerate(self._walkers)}
        x, _, z = np.array([walker.position for walker in self._walkers.values()], np.float32).T
        self._distances = np.sqrt(np.square(x[:, None] - x) + np.square(z[:, None] - z))
        u, v = np.array([walker.cell for walker in self._walkers.values()], np.int16).T
        near = (abs(u[:, None] - u) <= 1) & (abs(v[:, None] - v) <= 1) | self.grid.broadcast
        np.fill_diagonal(near, False)
        self._strides = near.astype(np.int32)
        counts = near.sum(axis=1)
        if not self.grid.broadcast and len(rows := np.flatnonzero(counts > FULL_RATES)):
            distances = np.where(near[rows], self._distances[rows], np.inf)
            nearest = np.argpartition(distances, NEAREST, axis=1)[:, :NEAREST]
            self._strides[rows] *= -((NEAREST - counts[rows, None]) // (FULL_RATES - NEAREST))
            self._strides[rows[:, None], nearest] = 1

    def _deal_poses(self) -> tuple[bytes, list[int]]:
        """The records for one listener after another, and where each listener's end."""
        strides = self._strides[:, [self._rows[seat] for seat, _, _ in self._poses]]
        counts = np.array([count for _, count, _ in self._poses], np.int32)
        due = (strides > 0) & (counts % np.maximum(strides, 1) == 0)
        records = np.frombuffer(b"".join(record for _, _, record in self._poses), f"V{RECORD.size}")
        return records[np.nonzero(due)[1]].tobytes(), (due.sum(axis=1).cumsum() * RECORD.size).tolist()

    def _deal_voices(self, now_s: float) -> dict[int, Voices]:
        voices: dict[int, Voices] = defaultdict(list)
        if not self._packets:
            return voices
        sent = {seat for seat, _ in self._packets}
        speakers = [s for s, w in self._walkers.items() if s in sent or now_s - w.spoke_s < SPEAKING_S]
        rows = [self._rows[seat] for seat in speakers]
        distances = self._distances[:, rows]
        distances[rows, range(len(rows))] = np.inf
        heard = distances < (np.inf if self.grid.broadcast else self.grid.cell_m)
        if len(speakers) > VOICES and not self.grid.broadcast:
            np.put_along_axis(heard, np.argpartition(distances, VOICES, axis=1)[:, VOICES:], False, axis=1)
        for seat, packet in self._packets:
            for row in np.flatnonzero(heard[:, speakers.index(seat)]).tolist():
                voices[row].append((seat, packet))
        return voices
