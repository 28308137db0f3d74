"""The editor: a ray and a click go in, edits and marks come out."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from engine.display.overlay import Mark, Panel
from engine.errors import UserError
from engine.events import AddObject, Restart, SetCell
from engine.spatial.pose import ORIGIN, Pose, apply
from engine.spatial.rotation import rotate, unrotate
from engine.spatial.vector import FORWARD, ZERO, Vector, distance, dot, sub
from engine.world.file import Table
from engine.world.objects import Racquet
from engine.world.world import World
from ui.editor import lines
from ui.editor.bench import Bench
from ui.editor.board import HEIGHT, WIDTH, Button, Layout, Page, place_on, sign, tag
from ui.editor.carrying import Carried
from ui.editor.cell_pages import CellPage
from ui.editor.object_pages import delete_object, look_page, object_page, room_page
from ui.editor.picking import Hit, Ray, pointed_at
from ui.editor.world_pages import carrying_page, fallen_balls, home_page
from ui.theme import ACCENT, INK

LINGER_S = 0.35  # a ball that moves from under the pointer can still be clicked for this long
MOST_LINES = 60
WHICH_CELL = re.compile(r'^interaction from ".*?" to ".*?": (do:? )?')  # the board's title says so
SECOND_INK = "#5aa9ff"


@dataclass
class _Opened:
    make: Callable[[], Page]
    chosen: tuple[str, ...]
    leaf: int = 0


class Editor:
    def __init__(
        self,
        bench: Bench,
        tools: Callable[[], Sequence[Button]] = tuple,
        extras: Callable[[], Sequence[Button]] = tuple,
    ) -> None:
        """`tools` stand beside Undo and Redo on every page, and `extras` end the first page."""
        self.bench, self._tools, self.extras = bench, tools, extras
        self.carried: Carried | None = None
        self.copied: Table | None = None
        self.ignored: Collection[str] = ()  # such as the racquet that does the pointing
        self.reach_m = 3.0  # how far along the ray a new object hangs
        self.moves_every_s = 0.0  # at most, by the world's clock, of what is carried
        self.advice = ""  # at the foot of the board, when there is nothing else to say
        self._trail = [_Opened(partial(home_page, self), ())]
        self._ray, self._board = Ray(ZERO, FORWARD), Panel(ORIGIN, 1.0)
        self._eye = ORIGIN
        self._place: tuple[float, float, float] | None = None  # on the board, and how far along the ray
        self._hit: Hit | None = None
        self._hit_s = 0.0
        self._message, self._bad = "", False
        self._layout: Layout | None = None
        self._laid_out_for: object = None
        self._column: list[tuple[str, str]] = []  # what acts on the chosen object, with the colour of each

    @property
    def world(self) -> World:
        return self.bench.world

    @property
    def chosen(self) -> tuple[str, ...]:
        """No object, one, or the one that acts and the one acted upon."""
        return self._trail[-1].chosen

    @property
    def layout(self) -> Layout:
        """A page about something that has gone gives way to the one before."""
        scene = self.world.scene
        while self._layout is None or not (self.carried or self._laid_out_for is scene):
            try:
                self._layout, self._laid_out_for = self._lay_out(), scene
            except UserError:
                self._trail.pop()
        return self._layout

    def point(self, ray: Ray | None, board: Panel) -> None:
        """Call once a frame, and before a click. With no ray, nothing is pointed at."""
        self._ray, self._board, self._place = ray or self._ray, board, ray and place_on(board, ray)
        world, ray = self.world, None if self._place else ray
        if self.carried:
            self._hit = None
            with self.guarded(changes=False):
                self.carried = self.carried if self.has(self.carried.name) else None
                if self.carried:
                    self.carried.follow(ray, self.moves_every_s)
            return
        hit, last = ray and pointed_at(world, ray, self.ignored), self._hit
        escaped = (
            ray and last and last.thing.name in world.free and not (hit and hit.thing.name in world.free)
        )
        if not (escaped and last and any(world.state(last.thing.name).velocity) and self._lingers(world)):
            self._hit, self._hit_s = hit, world.time_s

    def click(self) -> None:
        with self.guarded():
            button, hit = self._button, self._hit
            if self._place:
                if button and button.action:
                    button.action()
            elif self.carried:
                self.carried.follow(self._ray)
                self.put_down()
            elif hit and self.chosen == (hit.thing.name,) and self._can_move(hit.thing.name):
                self.carried = Carried.grabbed(self.bench, hit.thing.name, self._ray, hit.distance_m)
            elif hit:
                (self.touch if self._awaits_second else self.choose)(hit.thing.name)
            else:
                del self._trail[1:]

    @contextmanager
    def guarded(self, changes: bool = True) -> Iterator[None]:
        """Round whatever the user asks for. A refusal is shown on the board."""
        if changes:
            self._message = ""
        try:
            yield
        except UserError as error:
            self.say(WHICH_CELL.sub("", str(error)), bad=True)
        if changes:
            self._layout = None

    def say(self, message: str, bad: bool = False) -> None:
        """Until the next click."""
        self._message, self._bad = message[:1].upper() + message[1:], bad

    def has(self, name: str) -> bool:
        return name in self.world.scene.rows

    def open(self, make: Callable[[], Page]) -> None:
        self._trail.append(_Opened(make, self.chosen))

    def back(self) -> bool:
        """Put back what is carried, or leave a page. False on the first."""
        if carried := self.carried:
            self.carried = None
            done = self.bench.done  # to which the panel may have added, or from which it may have undone
            if carried.begun and done and done[-1].words == carried.words:
                self.bench.undo()
                self.bench.undone.pop()
        elif len(self._trail) > 1:
            self._trail.pop()
        else:
            return False
        return True

    def choose(self, name: str) -> None:
        page = partial(room_page, self) if name == "room" else partial(object_page, self, name)
        self._trail[1:] = [_Opened(page, (name,))]

    def pair(self, actor: str, target: str) -> None:
        self._trail[2:] = [_Opened(CellPage(self, actor, target), (actor, target))]

    def touch(self, name: str) -> None:
        if len(self.chosen) == 1:
            self.pair(self.chosen[0], name)
        else:
            self.choose(name)

    def on_touching(self, name: str) -> str:
        return f"What {self.chosen[0]} does to {name}" if len(self.chosen) == 1 else name

    def add(self, edit: AddObject, *cells: SetCell) -> None:
        """It appears in the hand, and its look is offered when it has been put down."""
        name = edit.table["name"]
        self.bench.do(f"add {name}", edit, *cells)
        self.choose(name)
        self.open(partial(look_page, self, name))
        self.carried = Carried(self.bench, name, f"add {name}", self.reach_m)
        self.carried.begun = True
        self.carried.follow(Ray(self._ray.start, rotate(self._eye.rotation, FORWARD)))

    def carry(self, name: str) -> None:
        reach_m = distance(self._ray.start, self.world.position(name))
        self.carried = Carried(self.bench, name, f"move {name}", reach_m)

    def put_down(self) -> None:
        self.carried = None

    def delete(self) -> None:
        if len(self.chosen) == 1 and self.chosen != ("room",):
            self.put_down()
            delete_object(self, self.chosen[0])

    def undo(self) -> None:
        """Balls that have fallen through the floor meanwhile come back too."""
        self.put_down()
        if self.bench.done:
            self.bench.undo()
            self.say(f"Undone: {self.bench.undone[-1].words}")
            if fallen := fallen_balls(self.world):
                self.bench.do("restart", Restart(fallen))

    def redo(self) -> None:
        self.put_down()
        if self.bench.undone:
            self.bench.redo()
            self.say(f"Done again: {self.bench.done[-1].words}")

    def turn_leaf(self, leaf: int) -> None:
        self._trail[-1].leaf = leaf

    def marks(self, eye: Pose, board: Panel) -> list[Mark]:
        """All that there is to draw, for someone who looks from here."""
        self._eye, self._board = eye, board
        layout, world, hit, marks = self.layout, self.world, self._hit, list[Mark]()
        for name, ink in zip(self.chosen, (ACCENT, SECOND_INK), strict=False):
            marks += lines.outline(world, name, eye.position, ink, lines.THICK_RAD)
        for actor, ink in self._column:
            marks += lines.influence(world, actor, self.chosen[-1], ink, eye.position, len(self.chosen) == 2)
        if self.carried:
            marks += lines.plumb_line(world, self.carried.name, ACCENT)
        point_rad = self._board.width_m / WIDTH / max(_depth_m(eye, self._board.pose.position), 0.5)
        if hit and self.has(name := hit.thing.name):
            if name not in self.chosen:
                marks += lines.outline(world, name, eye.position, INK, lines.THIN_RAD)
            moves = self.chosen == (name,) and self._can_move(name)
            place = self._ray.at(hit.distance_m)
            point_m = point_rad * max(_depth_m(eye, place), 0.3)
            above = apply(Pose(place, eye.rotation), (0.0, 30 * point_m, 0.0))
            words = f"Move {name}" if moves else self.on_touching(name) if self._awaits_second else name
            marks.append(tag(words, above, eye, point_m))
        index = layout.button_at(*self._place[:2]) if self._place else None
        button = self._button or Button("")
        marks += (
            lines.outline(world, button.about, eye.position, INK, lines.THICK_RAD) if button.about else ()
        )
        foot = self._message or button.hint[:1].upper() + button.hint[1:] or self.advice
        face = layout.face(index, foot, self._bad and bool(self._message))
        return [*marks, sign(face, (WIDTH, HEIGHT), self._board)]

    def beam(self) -> list[Mark]:
        """For a hand or a controller, which has no pointer on a screen."""
        found_m = self._place[2] if self._place else self._hit.distance_m if self._hit else None
        if self.carried and not self._place:
            found_m = distance(self._ray.start, self.world.position(self.carried.name))
        end = self._ray.at(found_m or self.reach_m)
        dot = [Mark("pointer", end, 0.005 * found_m, INK)] if found_m else []
        return [lines.line(self._ray.start, end, INK, strength=0.7), *dot]

    @property
    def _button(self) -> Button | None:
        index = self.layout.button_at(*self._place[:2]) if self._place else None
        return None if index is None else self.layout.buttons[index][0]

    @property
    def _awaits_second(self) -> bool:
        """On an object's own page. From those that it leads to, a click chooses afresh."""
        return len(self._trail) == 2 and len(self.chosen) == 1

    def _lingers(self, world: World) -> bool:
        return 0 <= world.time_s - self._hit_s < LINGER_S

    def _can_move(self, name: str) -> bool:
        return not isinstance(self.world.leaves.get(name), Racquet)

    def _lay_out(self) -> Layout:
        bench, opened, matrix = self.bench, self._trail[-1], self.world.matrix
        page = carrying_page(self, self.carried) if self.carried else opened.make()
        column = {self.chosen[0]: matrix.cell(*self.chosen)} if len(self.chosen) == 2 else {}
        if len(self.chosen) == 1:
            column = matrix.acting_on(self.chosen[0])
        self._column = [(actor, lines.ink_of(do)) for actor, do in column.items()][:MOST_LINES]
        tools = [
            Button("Undo", self.undo, f"Undo: {bench.done[-1].words}") if bench.done else Button("Undo"),
            Button("Redo", self.redo, f"Redo: {bench.undone[-1].words}") if bench.undone else Button("Redo"),
            *self._tools(),
        ]
        back = Button("Back", self.back)
        return Layout(page, tools, back if len(self._trail) > 1 else None, opened.leaf, self.turn_leaf)


def _depth_m(eye: Pose, point: Vector) -> float:
    return dot(unrotate(eye.rotation, sub(point, eye.position)), FORWARD)
