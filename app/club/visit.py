"""A stay in the clubhouse, whatever room it is in: the link, voice and chat. It needs no window."""

import math
import time
from collections import deque

from engine.network import news
from engine.network.client import Client
from engine.network.room import Person
from engine.sound.microphone import Microphone
from engine.sound.sound import Sound
from engine.sound.voices import TALKING_S, Voices
from engine.spatial.vector import Vector, add, distance, sub
from ui.club.chat import Line

LINES_KEPT = 200
FEW = 12  # in a fuller room, comings and goings are not announced
SETTLE_S = 1.0  # with somebody else in the room, before a file is spoken


class Visit:
    def __init__(
        self, client: Client, sound: Sound | None, microphone: Microphone | None, recital: bool = False
    ) -> None:
        """In a `recital` the microphone is a file, which is spoken once somebody is there to hear it."""
        self.client, self.sound, self.microphone, self._recital = client, sound, microphone, recital
        self.now_s = self.connected_s = time.perf_counter()
        self.lines: deque[Line] = deque(maxlen=LINES_KEPT)
        self.muted: set[int] = set()
        self.key_held = self.open_microphone = False
        self.spoke_at: float | None = None  # when it first did, in seconds since 1970
        self.packets_heard = 0
        self._voices = Voices(sound, math.inf) if sound else None
        self._spoke_s: dict[int, float] = {}
        self._alone_s = self.now_s

    @property
    def speaking(self) -> bool:
        if self._recital and self.microphone:
            started = self.spoke_at is not None or self.now_s - self._alone_s > SETTLE_S
            return started and not self.microphone.finished
        return self.key_held or self.open_microphone

    def others(self) -> list[Person]:
        room = self.client.room
        return [person for person in room.people() if person.seat != self.client.seat] if room else []

    def poll(self) -> list[news.News]:
        """Every frame, in menus too: the hub takes ten seconds of silence for leaving."""
        client, self.now_s = self.client, time.perf_counter()
        heard = client.poll(self.now_s)
        if client.connected:
            self.connected_s = self.now_s
        for item in heard:
            self._hear(item)
        self._spoke_s = {seat: at_s for seat, at_s in self._spoke_s.items() if self.now_s - at_s < TALKING_S}
        if self._recital and not (client.connected and any(person.position for person in self.others())):
            self._alone_s = self.now_s
        if self.microphone:
            if self.speaking and self.spoke_at is None:
                self.spoke_at = time.time()
            for packet in self.microphone.take(self.speaking, self.now_s):
                client.speak(packet)
        return heard

    def loudness(self, seat: int) -> float | None:
        """Of somebody who is speaking now: 1 if they are clear."""
        ends = self._between(seat) if seat in self._spoke_s else None
        return self.client.room.grid.loudness(distance(*ends)) if ends and self.client.room else None

    def note(self, text: str) -> None:
        self.lines.append(Line(self.now_s, text))

    def toggle_mute(self, seat: int) -> None:
        """Their chat is dropped too."""
        self.muted ^= {seat}
        if self._voices:
            self._voices.forget(str(seat))

    def _hear(self, item: news.News) -> None:
        room = self.client.room
        if room is None:
            return
        match item:
            case news.Voice(seat, packet) if seat not in self.muted and (ends := self._between(seat)):
                self._spoke_s[seat] = self.now_s
                self.packets_heard += 1
                if self._voices and self.sound:
                    # The ear may be a camera behind the listener. A voice comes as it would to their avatar.
                    self._voices.cell_m = math.inf if room.grid.broadcast else room.grid.cell_m
                    self._voices.place(str(seat), add(self.sound.ear.position, sub(*ends)))
                    self._voices.add(str(seat), packet, self.now_s)
            case news.Chat(seat, text) if seat not in self.muted and seat in room.state.members:
                member = room.state.members[seat]
                self.lines.append(Line(self.now_s, text, seat, member.name, member.colour))
            case news.Entered() | news.Left() if item.room == room.name and item.seat != self.client.seat:
                if self._voices:
                    self._voices.forget(str(item.seat))
                if len(room.state.members) <= FEW:
                    self.note(f"{item.name} {'came in' if isinstance(item, news.Entered) else 'went out'}")

    def _between(self, seat: int) -> tuple[Vector, Vector] | None:
        """Their chest and one's own, if both are known exactly."""
        room = self.client.room
        if room is None or not {seat, self.client.seat} <= room.state.members.keys():
            return None
        other, me = room.person(seat), room.person(self.client.seat)
        return (other.position, me.position) if other.avatar and other.position and me.position else None
