"""Draws snapshots. `prepare` once a frame, then `draw` for each screen."""

import functools
from collections.abc import Mapping, Sequence
from itertools import cycle

from OpenGL import GL

from engine.display import figure, scoreboard
from engine.display.gpu import INSTANCE_WIDTH, Batch, Block, Buffer, Programs, Stream, rgba
from engine.display.instances import ROOM_VECTORS, Instances
from engine.display.lettering import Lettering
from engine.display.mesh import Mesh, square
from engine.display.overlay import Mark, Overlay, Panel, Size
from engine.display.signs import Signs
from engine.display.skeleton import BONES, Skeleton
from engine.display.stereo import Display
from engine.display.traces import Traces, fence, ring
from engine.display.view import NEAR_M, View
from engine.snapshot import Snapshot
from engine.spatial.rotation import rotate
from engine.spatial.vector import Vector, dot

Fringe = tuple[float, float]  # how many pixels a solid swells, and its opacity

FAR_M = 2000.0
HARD_OUTLINE = ((0.0, 1.0),)
SOFT_OUTLINE = ((-0.15, 1.0), (0.45, 0.45))


class Renderer:
    """Needs a current OpenGL context, and lives as long as that does."""

    def __init__(self) -> None:
        self._programs = Programs()
        self._camera = Block("Camera", 11)
        self._room = Block("Room", ROOM_VECTORS)
        self._skeleton = Block("Skeleton", 1 + 3 * BONES)
        self._lettering, self._board = Lettering(self._programs), Lettering(self._programs)
        self._one = Buffer()  # an instance for what needs none
        self._one.fill([0.0] * INSTANCE_WIDTH)
        self._backdrop = Batch(square(), self._one, count=1)
        self._figure = Batch(figure.figure({}), self._one, count=1)
        self._racquet: Mesh | None = None
        self._shadows, self._trails, self._rings, self._guides = (Stream(square()) for _ in range(4))
        self._fences, self._veil = Stream(square()), Stream(square())
        self._signs = Signs(self._programs)
        self._eyes = 1
        self._instances: Instances | None = None
        self._batches: dict[str, list[Batch]] = {}
        self._skeletons: list[Skeleton] = []
        GL.glBlendFunc(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def use_models(self, models: Mapping[str, Mesh]) -> None:
        self._racquet = models.get("racquet")
        self._figure.delete()
        self._figure = Batch(figure.figure(models), self._one, count=1)
        if self._instances:
            self._instances.delete()
        self._instances = None

    def prepare(self, snapshot: Snapshot, marks: Sequence[Mark]) -> None:
        instances, things = self._instances, snapshot.things
        if instances is None or (instances.things is not things and instances.things != things):
            if instances is not None:
                instances.delete()
            instances = self._instances = Instances(snapshot, self._racquet)
            self._batches, self._board_panel = instances.batches, instances.scoreboard
            self._skeletons = []
            self._traces = Traces(snapshot, instances.followed_balls)
        instances.things = things
        self._room.fill(instances.move(snapshot.poses, snapshot.effects))
        worn = [body.colour for body in snapshot.bodies]
        self._shirts = tuple(own or usual for own, usual in zip([*worn, "", ""], cycle(figure.SHIRTS)))
        self._board_face = (
            scoreboard.face(snapshot.score, snapshot.effects, self._shirts) if snapshot.board else ()
        )
        del self._skeletons[len(snapshot.bodies) :]
        self._skeletons += [Skeleton() for _ in snapshot.bodies[len(self._skeletons) :]]
        for skeleton, body in zip(self._skeletons, snapshot.bodies, strict=True):
            skeleton.follow(body, snapshot.time_s)
        self._shadows.fill([shadow for skeleton in self._skeletons for shadow in skeleton.shadows])
        self._traces.follow(snapshot)
        self._trails.fill(self._traces.trails())
        self._rings.fill(self._traces.scuffs() + [ring(mark) for mark in marks if mark.kind == "landing"])
        self._guides.fill([ring(mark) for mark in marks if mark.kind in ("target", "pointer")])
        self._fences.fill([fence(mark) for mark in marks if mark.kind == "fence" and mark.strength > 0])
        self._signs.prepare(marks)

    def draw(self, views: Sequence[View], size: Size, multisampled: bool) -> None:
        """Fill the bound framebuffer with one view of this size, or with two side by side in the same calls.

        What is see-through comes after whatever shows through it.
        """
        self._look(views, size)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        GL.glDepthMask(True)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        self._draw_things("plate WOOD", "plate PAINT")
        GL.glDepthMask(False)
        self._draw(self._backdrop, "backdrop")

        GL.glEnable(GL.GL_BLEND)
        self._draw_things("line", "shadow", "stroke EDGE")
        self._draw(self._shadows, "shadow")

        if self._board_panel:
            self._board.draw(self._board_face, scoreboard.PAGE_PX, self._eyes, self._board_panel)

        GL.glDepthMask(True)
        eye, outline = views[0].eye.position, HARD_OUTLINE if multisampled else SOFT_OUTLINE
        for batch in self._batches.get("solid", ()):
            self._draw_solid(batch, "solid", outline, mirrored=False)
        in_the_way = {}
        for index, skeleton in enumerate(self._skeletons):
            if index and (opacity := skeleton.opacity(eye, self._skeletons[0].chest)) < 1:
                in_the_way[index] = opacity
            else:
                self._draw_body(index, eye, outline)
        GL.glDepthMask(False)
        GL.glDepthFunc(GL.GL_GREATER)
        self._draw_things("ball HIDDEN")
        GL.glDepthFunc(GL.GL_LEQUAL)
        self._draw(self._rings, "ring")
        self._draw(self._trails, "stroke")
        GL.glDepthMask(True)
        self._draw_things("ball")
        for index, opacity in in_the_way.items():  # first its depth alone, so that only its front shows
            self._draw_body(index, eye, ((0.0, 0.0), (0.0, opacity)))
        GL.glDepthMask(False)
        self._draw_things("strings", "stroke OUTLINE", "stroke FLOW", "haze", "portal", "plate GLASS")

        GL.glDisable(GL.GL_DEPTH_TEST)
        self._draw(self._fences, "fence")
        self._signs.draw(self._eyes)
        self._draw(self._guides, "ring")

    def draw_overlay(self, overlay: Overlay, size: Size, panel: Panel | None = None) -> None:
        """Over what `draw` drew, set on a page of this many pixels."""
        self._lettering.draw(overlay, size, self._eyes, panel)

    def darken(self, fade: float) -> None:
        if fade > 0:
            self._veil.fill([(*(0.0,) * (INSTANCE_WIDTH - 1), fade)])
            self._draw(self._veil, "veil")

    def combine(self, display: Display, bottom_row: int) -> None:
        """Fill the bound framebuffer from the two eyes in the bound texture."""
        GL.glDisable(GL.GL_CLIP_DISTANCE0)
        GL.glDisable(GL.GL_BLEND)
        self._programs.use("repaint " + display.upper().replace("-", "_"), 1)
        self._programs.set("bottom_row", bottom_row)
        self._backdrop.draw(1)

    def _look(self, views: Sequence[View], size: Size) -> None:
        self._eyes = len(views)
        GL.glViewport(0, 0, len(views) * size[0], size[1])
        (GL.glEnable if len(views) == 2 else GL.glDisable)(GL.GL_CLIP_DISTANCE0)
        camera = [*size, 0.0, 0.0]
        for view in views:
            camera += (*_clip_from_room(view), *view.eye.position, (view.up - view.down) / size[1])
        self._camera.fill(camera + camera[4:] * (2 - len(views)))

    def _draw_body(self, index: int, eye: Vector, fringes: tuple[Fringe, ...]) -> None:
        skeleton = self._skeletons[index]
        self._skeleton.fill([*rgba(self._shirts[index]), *skeleton.bones(eye)])
        self._draw_solid(self._figure, "solid BODY", fringes, skeleton.left_handed)

    def _draw_solid(self, batch: Batch, name: str, fringes: tuple[Fringe, ...], mirrored: bool) -> None:
        """A swollen fringe shows only its far side, which the solid itself hides except at its outline."""
        self._programs.use(name, self._eyes)
        GL.glEnable(GL.GL_CULL_FACE)
        for swell_px, opacity in fringes:
            GL.glCullFace(GL.GL_BACK if (swell_px <= 0) != mirrored else GL.GL_FRONT)
            self._programs.set("fringe", swell_px, opacity)
            batch.draw(self._eyes)
        GL.glDisable(GL.GL_CULL_FACE)

    def _draw_things(self, *programs: str) -> None:
        for program in programs:
            for batch in self._batches.get(program, ()):
                self._draw(batch, program)

    def _draw(self, batch: Batch, program: str) -> None:
        self._programs.use(program, self._eyes)  # even for nothing, so that none is compiled during a rally
        if batch.count:
            batch.draw(self._eyes)


@functools.lru_cache(maxsize=2)  # most cameras stand still
def _clip_from_room(view: View) -> tuple[float, ...]:
    """The matrix, column by column."""
    axes = [rotate(view.eye.rotation, axis) for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))]
    columns = [*zip(*axes, strict=True), tuple(-dot(axis, view.eye.position) for axis in axes)]
    width, height, depth = view.right - view.left, view.up - view.down, FAR_M - NEAR_M
    matrix: list[float] = []
    for (x, y, z), w in zip(columns, (0.0, 0.0, 0.0, 1.0), strict=True):
        matrix += (
            (2 * x + (view.right + view.left) * z) / width,
            (2 * y + (view.up + view.down) * z) / height,
            -((FAR_M + NEAR_M) * z + 2 * FAR_M * NEAR_M * w) / depth,
            -z,
        )
    return tuple(matrix)
