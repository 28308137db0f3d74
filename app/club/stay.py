"""From arriving to leaving: which room one is in, what is recorded of it, and what came of it all."""

import itertools
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from app.club.courts import game_in
from app.club.hall import Arrival, Hall
from app.club.on_court import OnCourt
from app.club.outcome import Outcome
from app.club.seeking import Search
from app.club.visit import Visit
from app.club.walker import on_floor
from app.result import Result
from app.screen import STALL_S, Frame
from app.session import Session
from engine.errors import UserError
from engine.events import TICK_HZ
from engine.network import news
from engine.network.invitation import seat_name
from engine.network.room import Room
from engine.properties import as_tables
from engine.spatial.pose import compose
from tracking.recording.writer import Recorder

FAREWELL_S = 1.0  # for the hub to take one's last actions
PATIENCE_S = 30.0  # for the first room
CLOSED_S = 20.0  # a link is seldom down for longer


@dataclass(frozen=True)
class Wishes:
    game: str | None = None
    arrival: Arrival | None = None
    seconds: float | None = None
    record: Path | None = None
    force: bool = False


class Stay:
    def __init__(self, visit: Visit, session: Session, wishes: Wishes) -> None:
        self.visit, self.session, self._client, self._wishes = visit, session, visit.client, wishes
        self.place: Hall | OnCourt | None = None  # until the next room is there, the last one
        self.frames = 0
        self.refusals: list[news.Refused] = []  # of the last frame
        self._arrival: Arrival | str | None = wishes.arrival
        self._asked, self._moving = False, True
        self._search: Search | None = Search(visit.client, wishes.game)  # until there is an opponent
        self._opened_s = self._arrived_s = visit.now_s
        self._results: list[Result] = []
        self._recordings, self._recorded_ticks = itertools.count(1), 0
        self._recorder: Recorder | None = None

    @property
    def seconds(self) -> float:
        """Since arriving, by the clock, since others' time never stands still."""
        most_s = math.inf if self._wishes.seconds is None else self._wishes.seconds
        return min(self.visit.now_s - self._arrived_s, most_s)

    @property
    def over(self) -> bool:
        return bool(self.place and self._wishes.seconds is not None and self.seconds >= self._wishes.seconds)

    @property
    def notice(self) -> str:
        """What is wrong with the link."""
        lost_s = self.visit.now_s - self.visit.connected_s
        if self._client.connected or (self._moving and lost_s < 2):
            return ""
        if self.place is None:
            return "Waiting for the hub to answer"
        advice = "Nobody sees or hears you until then" if lost_s < CLOSED_S else "Its host may have closed it"
        return f"Reconnecting to the clubhouse ({lost_s:.0f} s). {advice}"

    def go(self, room: str | None, arrival: Arrival | str | None = None) -> None:
        """With None, to where people arrive."""
        if isinstance(self.place, OnCourt) and not self._moving:
            self.place.side.leave()
        self._arrival = arrival or (self.place.room.name if self.place else self._arrival)
        self._client.enter(room)
        self._asked, self._moving, self._search = True, True, None

    def advance(self, elapsed_s: float, lead_s: float = 0.0, paused: bool = False) -> Frame | None:
        """None until there is a room to show."""
        heard, client = self.visit.poll(), self._client
        self._seek()
        if self._moving and client.room and client.seat in client.room.state.members:
            self._settle(client.room)
            heard = heard if isinstance(self.place, OnCourt) else []  # a hall is built as it is after them
        self.refusals = [item for item in heard if isinstance(item, news.Refused)]
        if self.place is None:
            self._arrived_s = self.visit.now_s
            if self._arrived_s - self._opened_s > PATIENCE_S:
                raise UserError(f"the room's hub has not answered for {PATIENCE_S:g} s; is it still running?")
            return None
        self.frames += 1
        if match := self.session.match:
            match.count_frame(elapsed_s)
            if elapsed_s > STALL_S:
                match.resume()
        if isinstance(self.place, Hall):
            return self._stroll(self.place, heard, min(elapsed_s, STALL_S), lead_s)
        if self._moving:
            return self.place.frame()
        return self.place.step(heard, min(elapsed_s, STALL_S), lead_s, paused)

    def close(self) -> None:
        try:
            if isinstance(self.place, OnCourt) and not self._moving:
                self.place.side.leave()
            end_s = time.perf_counter() + FAREWELL_S
            while self._client.connected and self._client.waiting and time.perf_counter() < end_s:
                time.sleep(0.01)
                self._client.poll(time.perf_counter())
        finally:
            self._pack_up()

    def outcome(self) -> Outcome:
        report: dict[str, Any] = {
            "seconds": self.seconds,
            "frames": self.frames,
            "seat": seat_name(self._client.seat),
            "room": self.place and self.place.room.name,
            "people": [person.name for person in self.place.room.people()] if self.place else [],
            "chat": [str(line) for line in self.visit.lines if line.seat],
            "voice_packets": self.visit.packets_heard,
            "spoke_at": self.visit.spoke_at,
        }
        if isinstance(self.place, Hall):
            report["at"] = [self.place.walker.at.real, self.place.walker.at.imag]
            report["state_hash"] = f"{self.place.snapshot.state_hash:08x}"
        return Outcome(self._results, report)

    def _seek(self) -> None:
        """Go where one wished. Going anywhere else ends the search."""
        search, place, room = self._search, self.place, None
        if search and not self._asked:
            room = search.first_room(self.visit.now_s)
        elif search and isinstance(place, OnCourt) and not self._moving:
            room = search.better_court()
            self._search = None if place.side.opponent else search
        if room:
            self.go(room)
            self._search = search

    def _stroll(self, hall: Hall, heard: list[news.News], elapsed_s: float, lead_s: float) -> Frame:
        snapshot = recorded = hall.advance(heard, elapsed_s, lead_s)
        while self._recorder and self._recorded_ticks < hall.time_s * TICK_HZ:
            self._recorder.add((), (), recorded)
            self._recorded_ticks += 1
            recorded = replace(recorded, contacts=())  # or each would be heard once for every tick
        portal, hall.through = hall.through, None
        if portal and not self._moving and self._client.connected:
            arrival = Arrival(on_floor(portal.arrive), math.radians(portal.heading))
            if portal.to in (None, hall.world.room):
                hall.put(arrival)
            else:
                self.go(portal.to, arrival)
        stage = hall.limbs.feet_from_tracker
        return Frame(snapshot, hall.camera, room_from_tracker=stage and compose(hall.walker.pose, stage))

    def _settle(self, room: Room) -> None:
        self._pack_up()
        self._client.watch()
        session, path, self._moving = self.session, self._next_recording(), False
        if room.name in self._client.courts:
            match = session.start(game_in(self._client, room))
            if path or session.source.is_mouse or session.source.live:
                session.record(match, path, self._wishes.force)
            self.place = OnCourt(self.visit, session, room, match)
        else:
            self.place = Hall(self.visit, session, room, self._arrival)
            if path:
                setup = {
                    "world": as_tables(self.place.file),
                    "player": as_tables(session.player),
                    "verifiable": False,
                }
                self._recorder, self._recorded_ticks = Recorder(path, setup, self._wishes.force), 0
        if session.match:
            self._results.append(session.match.result)

    def _next_recording(self) -> Path | None:
        """Each room that one enters has its own."""
        if (path := self._wishes.record) is None or (number := next(self._recordings)) == 1:
            return path
        names = (path.with_stem(f"{path.stem}-{later}") for later in itertools.count(number))
        return next(name for name in names if not name.exists())

    def _pack_up(self) -> None:
        recorder, self._recorder = self._recorder, None
        self.session.finish()
        if recorder:
            recorder.close()
