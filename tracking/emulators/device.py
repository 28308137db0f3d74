"""What all virtual trackers do: measure at a steady pace, mirror by hemisphere, stream, and reboot."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, Quaternion, conjugate, multiply
from engine.spatial.vector import Vector, dot, scale
from tracking.emulators.faults import BOOT_S
from tracking.emulators.scene import Scene
from tracking.emulators.wire import Wire

BACKLOG_S = 0.002  # a measurement that would wait longer for the line is discarded
LONGEST_STALL_S = 1.0  # after a longer one, the measurements that were missed are not made up


@dataclass
class Station:
    """The settings of one sensor."""

    items: tuple[int, ...] = (2, 4, 1)  # a Polhemus record's contents
    active: bool = True
    hemisphere: Vector = (1.0, 0.0, 0.0)
    tracking: bool = False  # the hemisphere follows the sensor
    boresight: Quaternion = NO_ROTATION


class VirtualTracker(ABC):
    most_stations: ClassVar[int]
    in_turn: ClassVar[bool] = False
    latency_s: ClassVar[float]
    reach_m: float  # along each axis
    period_s: float  # between measurements: of one station if they go in turn, else of all

    def __init__(self, scene: Scene, wire: Wire) -> None:
        self.scene = scene
        self.wire = wire
        self.baud: int | None = None  # as set by a command, in place of the switches' rate
        self.now_s = 0.0
        self._awake_s: float | None = None  # when it will have booted
        self._next_s = math.inf
        self._turn = 0
        self.power_on()

    def power_on(self) -> None:
        self.stations = {number: Station() for number in range(1, self.most_stations + 1)}
        self.baud = None
        self.paused = False
        self.stop()

    @abstractmethod
    def hear(self, byte: int) -> None: ...

    @abstractmethod
    def record(self, station: int, time_s: float, polled: bool) -> bytes: ...

    @abstractmethod
    def leave_streaming(self) -> None:
        """Take on the settings that another program might have left behind."""

    def greeting(self) -> bytes:
        return b""

    def receive(self, commands: bytes, now_s: float) -> None:
        self.advance(now_s)
        for byte in commands:
            if self._awake_s is None:
                self.hear(byte)

    def advance(self, now_s: float) -> None:
        self.now_s = now_s
        if self.scene.has("reboot", now_s):
            self.reboot(0.0)
        elif self._awake_s is not None and now_s >= self._awake_s:
            self._awake_s = None
            self.reply(self.greeting())
        if now_s - self._next_s > LONGEST_STALL_S:
            self._next_s = now_s
        while self._next_s <= now_s:
            ready_s = self._next_s + self.latency_s
            stations = self.reporting()
            if stations and not self.paused and self.wire.free_s <= ready_s + BACKLOG_S:
                if self.in_turn:
                    self._turn = next((station for station in stations if station > self._turn), stations[0])
                for station in [self._turn] if self.in_turn else stations:
                    self.wire.send_record(self.record(station, self._next_s, False), ready_s)
            self._next_s += self.period_s

    def next_s(self) -> float:
        return self._next_s

    def reporting(self) -> list[int]:
        return [number for number in self.scene.plugged_in(self.now_s) if self.stations[number].active]

    @property
    def streaming(self) -> bool:
        return self._next_s < math.inf

    def stream(self, by_host: bool = True) -> None:
        if by_host:
            self.scene.start(self.now_s, streaming=True)
        if not self.streaming:
            self._next_s, self._turn = self.now_s, 0

    def stop(self) -> None:
        self._next_s = math.inf

    def poll(self) -> None:
        """Stations that go in turn are measured now. Otherwise the latest measurement is sent, even again."""
        self.scene.start(self.now_s, streaming=False)
        for place, station in enumerate(self.reporting()):
            if self.in_turn:
                time_s = self.now_s + place * self.period_s
            else:
                time_s = (self.now_s - self.latency_s) // self.period_s * self.period_s
            self.wire.send_record(
                self.record(station, time_s, True), max(time_s + self.latency_s, self.now_s)
            )

    def reboot(self, deaf_s: float = BOOT_S) -> None:
        self.power_on()
        self._awake_s = self.now_s + deaf_s

    def reply(self, message: bytes) -> None:
        self.wire.send(message, self.now_s)

    def measure(self, number: int, time_s: float) -> Pose:
        station = self.stations[number]
        position, rotation = self.scene.pose(number, time_s)
        if dot(position, station.hemisphere) < 0.0:
            position = scale(position, -1.0)
        if station.tracking:
            station.hemisphere = position
        return Pose(position, multiply(rotation, station.boresight))

    def set_hemisphere(self, number: int, vector: Vector) -> None:
        station = self.stations[number]
        station.tracking = not any(vector)
        if any(vector):
            station.hemisphere = vector

    def set_boresight(self, number: int, on: bool) -> None:
        seen = on and number in self.scene.stations
        rotation = self.scene.pose(number, self.now_s).rotation if seen else NO_ROTATION
        self.stations[number].boresight = conjugate(rotation)


def scalar_first(rotation: Quaternion) -> tuple[float, ...]:
    return (rotation[3], *rotation[:3])


def counts(value: float, full_scale: int) -> int:
    """A fraction of full scale as a signed integer. Unclamped, +1 would wrap round to -1."""
    return min(max(round(value * full_scale), -full_scale), full_scale - 1)


def seven_bit_words(fractions: list[float]) -> bytes:
    """Each as fourteen bits in two bytes, low first."""
    words = [counts(fraction, 8192) for fraction in fractions]
    return bytes(byte for word in words for byte in (word & 0x7F, word >> 7 & 0x7F))
