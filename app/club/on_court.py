"""Being on a court: playing, or waiting for a side to come free."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from app.agent import standing
from app.club.crowd import Figure
from app.club.visit import Visit
from app.court import CALLERS_KEYS, Court
from app.match import Match
from app.online.side import Side
from app.online.spectator import Spectator
from app.screen import Frame, Screen
from app.session import Session
from engine.network import news
from engine.network.room import Room

QUEUE_M = (0.7, 0.8)  # between those who wait, and from them to the glass
FULL = "Both sides are taken. You play when one is free"


class OnCourt(Court):
    def __init__(self, visit: Visit, session: Session, room: Room, match: Match) -> None:
        super().__init__(match, session.memory, session.player_name)
        self.room, self._visit, self.side = room, visit, Side(visit.client, match)
        self.figures: list[Figure] = []  # of the others
        self._spectator: Spectator | None = None
        self._unbound, self._notice = set(CALLERS_KEYS), ""

    def listen(self, screen: Screen, keys: Mapping[int, Callable[[], None]]) -> bool:
        """False if the player wants the menu."""
        return self._listen(screen, keys)

    def step(self, heard: list[news.News], elapsed_s: float, lead_s: float, paused: bool) -> Frame:
        """A pause is the other player's too: a rally under way is played again."""
        client, side, now_s = self._visit.client, self.side, self._visit.now_s
        self.room = client.room or self.room
        self._tell((FULL if self._spectator else side.notice) if client.connected else "")
        frame = self.frame() if paused else self.advance(elapsed_s, lead_s)
        side.poll(heard, now_s)
        snapshot, seats = frame.snapshot, [client.seat, side.opponent]
        if not side.playing and len(self.room.state.members) > 2:
            self._spectator = self._spectator or Spectator(client, self.room.name, self.match.game.file)
            snapshot, seats = self._spectator.poll(heard, now_s), list(self._spectator.seats)
            frame, rules = frame._replace(marks=()), self.match.game.rules
            x = rules.low[0] + QUEUE_M[0] * (1 + client.seat % 6)
            client.move(standing(x, rules.high[2] + QUEUE_M[1], 0.0, now_s))
        else:
            self._spectator = None
        bodies, self.figures = list(snapshot.bodies), []
        for index, seat in enumerate(seats[: len(bodies)]):
            if seat is not None and seat in self.room.state.members:
                person = self.room.person(seat)
                bodies[index] = replace(bodies[index], colour=person.colour)
                if seat != client.seat:
                    self.figures.append(Figure(person, bodies[index], None))
        return frame._replace(snapshot=replace(snapshot, bodies=tuple(bodies)))

    def _tell(self, notice: str) -> None:
        """In place of the hint, for as long as it holds."""
        if notice:
            self.say(notice)
        elif self._notice:
            self._message_ends_s = 0.0
        self._notice = notice
