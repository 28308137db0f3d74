"""What is added to a frame in the clubhouse: names over heads, boards, chat, the map and the keys."""

from collections.abc import Iterable, Iterator

from app.club.crowd import Figure, roughly
from app.club.hall import Hall
from app.club.stay import Stay
from app.club.visit import Visit
from app.club.walker import ahead, on_floor
from app.screen import Frame
from engine.display.overlay import Mark, Overlay
from engine.spatial.vector import Vector, distance
from ui.club import chat, tags
from ui.club.hud import HEADSET_KEYS, KEYS, hall_hud, link_hud
from ui.club.plan import Dot, plan
from ui.theme import ACCENT

BUBBLE_S, KEYS_S = 7.0, 20.0
MOST_TAGS = 16  # the nearest
MAP_S = 0.1  # between drawings of the map, each of which sets all the overlay's text again
AT_DOOR_M = 2.5


class Dressing:
    def __init__(self, stay: Stay) -> None:
        self._stay, self._visit = stay, stay.visit
        self.large_map = False
        self.typed: str | None = None
        self._map: Overlay = ()
        self._mapped: tuple[int, bool] | None = None

    def toggle_map(self) -> None:
        self.large_map = not self.large_map

    def dress(self, frame: Frame, size: tuple[int, int]) -> Frame:
        stay, visit, place = self._stay, self._visit, self._stay.place
        assert place
        worn = frame.room_from_tracker is not None
        eye = frame.camera.view(frame.snapshot, size).eye.position
        if worn and frame.snapshot.bodies:
            eye = tuple(frame.snapshot.bodies[0].poses[1, :3].tolist())
        nearest = sorted(
            (each for each in place.figures if each.in_sight), key=lambda figure: distance(figure.head, eye)
        )[:MOST_TAGS]
        # On a court, a name would hide the ball or the server.
        sparing = frame.snapshot.score.in_play or (not isinstance(place, Hall) and place.side.playing)
        marks = [*frame.marks, *_tags(visit, reversed(nearest), eye, sparing)]
        overlay = frame.overlay
        if isinstance(place, Hall):
            marks = [*_signposts(place, worn), *marks]
            if not worn or place.time_s < KEYS_S:  # in a headset, it would hang in the way
                keys = HEADSET_KEYS if worn else KEYS
                overlay = hall_hud(place.room.name, len(place.room.state.members), keys, self._hint(place))
            if not worn or self.large_map:
                overlay += self._plan(place)
        typing = self.typed is not None
        lines = [line for line in visit.lines if typing or visit.now_s - line.time_s < line.shown_s]
        if not (worn and frame.snapshot.score.in_play):
            overlay += chat.log(tuple(lines[-chat.MOST_ROWS :]), self.typed)
            overlay += link_hud(stay.notice, self._microphone())
        return frame._replace(marks=marks, overlay=overlay)

    def _microphone(self) -> str:
        microphone = self._visit.microphone
        if not self._visit.speaking:
            return ""
        return "Talking" if microphone and microphone.available else "No microphone: press Enter to write"

    def _hint(self, hall: Hall) -> str:
        if hall.limbs.match and (notice := hall.limbs.match.feed.notice()):
            return notice
        for court in hall.scenery.courts:
            if court.fronts(hall.head):
                return f"{court.news}. Walk in to play" if court.open else court.news
        for name, sill in hall.scenery.sills.items():
            if abs(on_floor(sill.position) - hall.walker.at) < AT_DOOR_M and hall.world.portals[name].to:
                return f"Walk in for {hall.world.portals[name].to}"
        return (
            "Walk through a court's door to play" if hall.scenery.courts and not hall.walker.walked_m else ""
        )

    def _plan(self, hall: Hall) -> Overlay:
        if self._mapped != (due := (int(self._visit.now_s / MAP_S), self.large_map)):
            grid, at = hall.room.grid, hall.walker.at
            others = [
                Dot(
                    on_floor(p.position if p.avatar else roughly(p, grid.cell_m)),
                    p.colour,
                    p.name,
                    not p.avatar,
                )
                for p in self._visit.others()
                if p.position
            ]
            portals = hall.world.portals
            doors = {
                portals[name].to or name: on_floor(sill.position) for name, sill in hall.scenery.sills.items()
            }
            cell = hall.room.cells.get(hall.me.seat) or grid.cell(at.real, at.imag)
            me, facing = Dot(at, hall.me.colour, "You"), ahead(hall.camera.heading_rad)
            self._map, self._mapped = plan(grid, cell, me, facing, others, doors, self.large_map), due
        return self._map


def _tags(visit: Visit, figures: Iterable[Figure], eye: Vector, only_speakers: bool) -> Iterator[Mark]:
    recent = {line.seat: line for line in visit.lines if visit.now_s - line.time_s <= BUBBLE_S}
    for figure in figures:
        person, state, said = figure.person, "", ""
        if (loudness := visit.loudness(person.seat)) is not None:
            state = "talking" if loudness == 1 else chat.TOO_FAR
        if line := recent.get(person.seat):
            said, state = line.text or "", state if line.text else chat.TOO_FAR
        if only_speakers and not (state or said):
            continue
        if person.seat in visit.muted:
            state, said = "muted", ""
        far = figure.body.solidity < 1
        yield tags.tag(figure.head, eye, tags.name_face(person.name, person.colour, far, state, said))


def _signposts(hall: Hall, worn: bool) -> Iterator[Mark]:
    for court in hall.scenery.courts:
        if worn or not court.fronts(hall.head):  # or the hint, which says the same, would lie over it
            yield court.board()
    for goal in hall.walker.route[:1]:
        yield Mark("landing", (goal.real, 0.0, goal.imag), 0.3, ACCENT)
    for figure in hall.figures:
        if figure.body.solidity < 1:
            x, _, z = figure.head
            yield Mark("landing", (x, 0.0, z), hall.room.grid.cell_m / 5, figure.person.colour, 0.5)
