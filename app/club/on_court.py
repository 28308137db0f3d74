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
from engine.network.room import Person, Room
from engine.snapshot import Snapshot
from ui.club.hud import COURT_KEYS
from ui.hud import Controls, hud

QUEUE_M = (0.7, 0.8)  # between those who wait, and from them to the glass


class OnCourt(Court):
    def __init__(self, visit: Visit, session: Session, room: Room, match: Match) -> None:
        super().__init__(match, session.memory, session.player_name)
        self.room, self._visit, self.side = room, visit, Side(visit.client, match)
        self.figures: list[Figure] = []  # of the others
        self._people: dict[int, Person | None] = {}  # by seat; one who drops out keeps their colour
        self._spectator: Spectator | None = None
        self._unbound, self._notice = set(CALLERS_KEYS), ""

    def listen(self, screen: Screen, keys: Mapping[int, Callable[[], None]]) -> bool:
        """False if the player wants the menu."""
        return self._listen(screen, keys)

    def step(self, heard: list[news.News], elapsed_s: float, lead_s: float, paused: bool) -> Frame:
        """A pause is the other player's too: a rally under way is played again."""
        client, side, now_s = self._visit.client, self.side, self._visit.now_s
        self.room = client.room or self.room
        self._tell(side.notice if client.connected else "")
        frame = self.frame() if paused else self.advance(elapsed_s, lead_s)
        side.poll(heard, now_s)
        seats = side.seats or (client.seat,)
        if side.queuing:
            self._spectator = self._spectator or Spectator(client, self.room.name, self.match.game.file)
            frame, seats = self._watch(frame, self._spectator.poll(heard, now_s)), self._spectator.seats
        else:
            self._spectator = None
        self._people = {
            seat: self.room.person(seat) if seat in self.room.state.members else self._people.get(seat)
            for seat in seats
        }
        bodies, self.figures = list(frame.snapshot.bodies), []
        for index, person in enumerate([*self._people.values()][: len(bodies)]):
            if person:
                bodies[index] = replace(bodies[index], colour=person.colour)
                if person.seat != client.seat:
                    self.figures.append(Figure(person, bodies[index], None))
        return frame._replace(snapshot=replace(frame.snapshot, bodies=tuple(bodies)))

    def _offered(self, keys: Controls) -> Controls:
        if self._wearer:
            return keys
        return (*(key for key in super()._offered(keys) if key[0] not in ("V", "Esc")), *COURT_KEYS)

    def _watch(self, own: Frame, match: Snapshot) -> Frame:
        """The others' match in place of one's own idle game, while one stands behind the glass."""
        game, client, score = self.match.game, self._visit.client, match.score
        x = game.rules.low[0] + QUEUE_M[0] * (1 + client.seat % 6)
        client.move(standing(x, game.rules.high[2] + QUEUE_M[1], 0.0, self._visit.now_s))
        keys = () if self._wearer else COURT_KEYS
        hint = "" if score.in_play and len(match.bodies) == 2 else self._notice
        overlay = hud(game.file.name, score, 0, keys, hint)
        in_the_way = self._wearer and score.in_play
        return own._replace(snapshot=match, marks=(), overlay=() if in_the_way else overlay)

    def _tell(self, notice: str) -> None:
        """In place of the hint, for as long as it holds."""
        if notice:
            self.say(notice)
        elif self._notice:
            self._message_ends_s = 0.0
        self._notice = notice
