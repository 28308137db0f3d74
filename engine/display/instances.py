"""The things of one world, as instances. Built once; after that only their poses change."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.display import equipment, scenery
from engine.display.gpu import INSTANCE_WIDTH, POSE_WIDTH, Batch, Buffer, rgba
from engine.display.mesh import Mesh, square
from engine.display.models import model_mesh
from engine.display.scoreboard import hang
from engine.errors import UserError
from engine.meshes import read_mesh
from engine.snapshot import RACQUET_SHAFT_M, Effects, Floats, Snapshot, Thing, as_pose
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import rotate
from engine.spatial.vector import UP, scale

FLOORS = 4  # the largest this many take shadows; as in common.glsl
ROOM_VECTORS = 2 + 3 * FLOORS
FOLLOWED_BALLS = 4  # the first this many get trails, show through bodies and are never drawn tiny
# A ball's least radius and its outline, as parts of the picture's height. At the far wall it would be 0.004.
FOLLOWED_LOOK, CROWD_LOOK = (0.009, 0.002), (0.001, 0.0)
LEAST_LAMP_HEIGHT_M = 2.4
LEVEL = 0.7  # a plate whose normal rises more than this is a floor
LAMP, JOINT, STEEL = "#fffaf0", "#7fb8c4", "#aab4c2"
PANE_M, MOST_PANES = 2.0, 16
BALL_BLUR, SOLID_BLUR = 0.012, 0.07  # metres of a shadow's edge for each metre of height
NOTHING = (0.0, 0.0, 0.0, 0.0)
CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
HIDDEN, GLOW, COLOUR = POSE_WIDTH + 3, POSE_WIDTH + 4, slice(-4, -1)  # of an instance: shape.w, extra.x, rgb
GLOW_S = 0.6
CLOCK_ROUND_S = 3600.0  # a shader's clock has only so many digits
SHAPES = {
    "square": square,
    "disc": equipment.disc,
    "box": scenery.box,
    "sphere": scenery.sphere,
    "cylinder": scenery.cylinder,
}

Model = str | Path | tuple[float, ...]  # a shape's name, a file, or the size of a racquet or of a doorway


class Instances:
    def __init__(self, snapshot: Snapshot, racquet: Mesh | None) -> None:
        """`racquet` stands in for the generated one, strings and all."""
        self.things, self._racquet = snapshot.things, racquet
        self.batches: dict[str, list[Batch]] = defaultdict(list)  # by program
        self.followed_balls: list[int] = []
        self._looks: dict[tuple[str, Model], list[tuple[float, ...]]] = defaultdict(list)
        self._frames: dict[int, list[tuple[Path, int]]] = defaultdict(list)  # a model, and which look of it
        plates = {
            row: as_pose(snapshot.poses[row]) for row, t in enumerate(self.things) if t.shape == "plate"
        }
        self._room = np.zeros((ROOM_VECTORS, 4), np.float32)
        self._furnish(plates)
        self.scoreboard = hang([(self.things[row], pose) for row, pose in plates.items()])
        adders = {
            "ball": self._add_ball,
            "plate": self._add_plate,
            "disc": self._add_disc,
            "racquet": self._add_racquet,
            "solid": self._add_solid,
            "field": self._add_volume,
            "trigger": self._add_volume,
            "portal": self._add_portal,
            "sound": self._add_sound,
        }
        for row, thing in enumerate(self.things):
            if not (thing.models and self._add_models(row, thing)):
                adders[thing.shape](row, thing)

        table = np.array([look for looks in self._looks.values() for look in looks], np.float32)
        table = table.reshape(-1, 1 + INSTANCE_WIDTH - POSE_WIDTH)
        self._rows = table[:, 0].astype(np.intp)
        self._instances = np.zeros((len(table), INSTANCE_WIDTH), np.float32)
        self._instances[:, POSE_WIDTH:] = table[:, 1:]
        programs = [program.split()[0] for (program, _), looks in self._looks.items() for _ in looks]
        self._tinted = np.flatnonzero(np.isin(programs, ("ball", "plate", "solid")))
        self._buffer = Buffer()
        first, firsts = 0, {}
        for (program, model), looks in self._looks.items():
            self.batches[program].append(Batch(_mesh(model, racquet), self._buffer, first, len(looks)))
            firsts[program, model], first = first, first + len(looks)
        self._reels = {row: [firsts["solid", m] + n for m, n in each] for row, each in self._frames.items()}
        self._lit: dict[str, list[int]] = defaultdict(list)  # the instances that glow when a thing triggers
        self._glowing: set[str] = set()
        for index in np.flatnonzero(np.isin(programs, ("haze", "solid"))).tolist():
            self._lit[self.things[self._rows[index]].name].append(index)
        self._looks.clear()

    def move(self, poses: Floats, effects: Effects | None) -> NDArray[np.float32]:
        """Put everything in its place, and return the Room block of common.glsl."""
        self._instances[:, :POSE_WIDTH] = poses.take(self._rows, axis=0)
        if effects:
            self._show(effects)
        self._buffer.fill(self._instances)
        for index, row in enumerate(self._floors):
            self._room[2 + 3 * index, :3] = poses[row, :3]
            self._room[3 + 3 * index] = poses[row, 3:]
        return self._room

    def delete(self) -> None:
        self._buffer.delete()
        for batches in self.batches.values():
            for batch in batches:
                batch.delete()

    def _show(self, effects: Effects) -> None:
        self._room[1, 3] = effects.clock_s % CLOCK_ROUND_S
        if len(effects.colours) == 3 * len(self.things):
            colours = np.frombuffer(effects.colours, np.uint8).reshape(-1, 3)
            self._instances[self._tinted, COLOUR] = colours[self._rows[self._tinted]] / 255
        for row, frame in effects.frames:
            for index, instance in enumerate(self._reels.get(row, ())):
                self._instances[instance, HIDDEN] = index != frame
        glows = {s.trigger: 1 - (effects.clock_s - s.time_s) / GLOW_S for s in effects.signals}
        for name in glows.keys() | self._glowing:
            self._instances[self._lit.get(name, []), GLOW] = max(glows.get(name, 0.0), 0.0)
        self._glowing = set(glows)

    def _furnish(self, plates: dict[int, Pose]) -> None:
        """Choose the floors, and hang two rows of three lamps over the space that the plates span."""
        sizes = {row: self.things[row].size for row in plates}
        rise = {row: rotate(pose.rotation, UP)[1] for row, pose in plates.items()}
        floors = (row for row in plates if rise[row] > LEVEL)
        self._floors = sorted(floors, key=lambda row: -sizes[row][0] * sizes[row][2])[:FLOORS]
        for index, row in enumerate(self._floors):
            self._room[4 + 3 * index, :2] = (sizes[row][0] / 2, sizes[row][2] / 2)

        corners = [
            apply(pose, (x * sizes[row][0] / 2, 0.0, z * sizes[row][2] / 2))
            for row, pose in plates.items()
            for x, z in CORNERS
        ] or [(0.0, 0.0, 0.0)]
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        (width, height, length), (x, _, z) = high - low, (low + high) / 2
        height = max(height, LEAST_LAMP_HEIGHT_M, 0.3 * max(width, length))
        row_x, next_z = 0.27 * width, 0.34 * length
        self._room[0] = (x, low[1] + height, z, height)
        self._room[1] = (row_x / height, 0.0, next_z / height, 0.0)

        lamps = [(x + i * row_x, low[1] + height, z + j * next_z) for i in (-1, 1) for j in (-1, 0, 1)]
        for row in (row for row in plates if rise[row] < -LEVEL):
            half = (sizes[row][0] / 2, sizes[row][2] / 2)
            for u, above, v in (apply(invert(plates[row]), lamp) for lamp in lamps):
                if abs(above) < 0.1 and abs(u) < half[0] and abs(v) < half[1]:
                    ends = (u, v - 0.13 * height, u, v + 0.13 * height)
                    self._add("line", row, ends, (*half, 0.05 * height, 1.0), LAMP)

    def _add(
        self,
        program: str,
        row: int,
        shape: tuple[float, ...],
        extra: tuple[float, ...],
        colour: str,
        model: Model = "square",
    ) -> None:
        self._looks[program, model].append((row, *shape, *extra, *rgba(colour)))

    def _add_ball(self, row: int, ball: Thing) -> None:
        radius_m = ball.size[0] / 2
        followed = len(self.followed_balls) < FOLLOWED_BALLS
        shape = (radius_m, *(FOLLOWED_LOOK if followed else CROWD_LOOK), 0.0)
        self._add("ball", row, shape, NOTHING, ball.colour)
        self._add("shadow", row, (0.0, 0.0, 0.0, 1.4 * radius_m), (0.0, 0.0, 0.0, BALL_BLUR), "#000000c8")
        if followed:
            self.followed_balls.append(row)
            self._add("ball HIDDEN", row, shape, NOTHING, ball.colour)

    def _add_plate(self, row: int, plate: Thing) -> None:
        x, z = plate.size[0] / 2, plate.size[2] / 2
        self._add(f"plate {plate.finish.upper()}", row, (x, z, 0.0, 0.0), NOTHING, plate.colour)
        for line in plate.lines:
            self._add("line", row, (*line.start, *line.end), (x, z, line.width / 2, 0.0), line.colour)
        if plate.finish == "glass":
            self._add_fittings(row, x, z)
        for a, b in zip(CORNERS, CORNERS[1:] + CORNERS[:1], strict=True):
            self._add(
                "stroke EDGE",
                row,
                (a[0] * x, 0.0, a[1] * z, 0.0),
                (b[0] * x, 0.0, b[1] * z, 0.0),
                plate.colour,
            )

    def _add_fittings(self, row: int, x: float, z: float) -> None:
        """The joints between panes of glass, and the steel plates that hold them."""
        panes = min(round(2 * x / PANE_M), MOST_PANES)
        for u in np.linspace(-x, x, panes + 1)[1:-1]:
            self._add("line", row, (u, -z, u, z), (x, z, 0.006, -0.22), JOINT)
            for v in (0.04 - z, z - 0.04):  # any between would be taken for a ball's marks
                self._add("line", row, (u - 0.05, v, u + 0.05, v), (x, z, 0.018, -0.55), STEEL)

    def _add_disc(self, row: int, disc: Thing) -> None:
        x, y, z = (max(extent / 2, 1e-4) for extent in disc.size)
        self._add("solid", row, (x, y, z, 0.0), NOTHING, disc.colour, model="disc")
        self._add_shadow(row, 0.8 * x)

    def _add_solid(self, row: int, solid: Thing) -> None:
        self._add("solid", row, (*scale(solid.size, 0.5), 0.0), NOTHING, solid.colour, model=solid.form)
        self._add_shadow(row, _footprint_m(solid))

    def _add_shadow(self, row: int, radius_m: float) -> None:
        self._add("shadow", row, (0.0, 0.0, 0.0, radius_m), (0.0, 0.0, 0.0, SOLID_BLUR), "#00000060")

    def _add_models(self, row: int, thing: Thing) -> bool:
        """False if one is gone, as it may be when a recording is shown elsewhere."""
        try:
            for file in thing.models:
                read_mesh(Path(file))
        except UserError:
            return False
        for index, file in enumerate(thing.models):
            model = Path(file)
            self._frames[row].append((model, len(self._looks["solid", model])))
            self._add("solid", row, (*(thing.scale,) * 3, float(index > 0)), NOTHING, thing.colour, model)
        self._add_shadow(row, _footprint_m(thing))
        return True

    def _add_volume(self, row: int, volume: Thing) -> None:
        half = scale(volume.size, 0.5)
        self._add("haze", row, (*half, float(volume.shape == "trigger")), NOTHING, volume.colour, volume.form)
        for start, end in scenery.outline(volume.form, half):
            self._add("stroke OUTLINE", row, (*start, 0.0), (*end, 0.0), volume.colour)
        for start, end, phase, rate in scenery.streaks(volume.flow, volume.form, half) if volume.flow else ():
            self._add("stroke FLOW", row, (*start, phase), (*end, rate), volume.colour)

    def _add_portal(self, row: int, portal: Thing) -> None:
        x, y, _ = scale(portal.size, 0.5)
        self._add("portal", row, (x, y, 0.0, 0.0), NOTHING, portal.colour)
        self._add("solid", row, (1.0, 1.0, 1.0, 0.0), NOTHING, portal.colour, model=(x, y))

    def _add_sound(self, row: int, sound: Thing) -> None:
        half = scale(sound.size, 0.5)
        self._add("solid", row, (*scale(half, 0.6), 0.0), NOTHING, sound.colour, model="sphere")
        for start, end in scenery.outline("sphere", scale(half, 1.5)):
            self._add("stroke OUTLINE", row, (*start, 0.0), (*end, 0.0), sound.colour)

    def _add_racquet(self, row: int, racquet: Thing) -> None:
        radius_m = racquet.size[0] / 2
        self._add("solid", row, (1.0, 1.0, 1.0, 0.0), NOTHING, racquet.colour, model=racquet.size)
        if not self._racquet:
            self._add("strings", row, (radius_m - equipment.FRAME_M, 0.0, 0.0, 0.0), NOTHING, racquet.colour)
        reach_m = 0.45 * radius_m
        self._add("shadow", row, (-reach_m, 0.0, 0.0, reach_m), (reach_m, 0.0, 0.0, SOLID_BLUR), "#00000050")
        self._add("shadow", row, (-RACQUET_SHAFT_M, 0, 0, 0.012), (-radius_m, 0, 0, SOLID_BLUR), "#00000030")


def _footprint_m(thing: Thing) -> float:
    return min(thing.size[0], thing.size[2]) / 2


def _mesh(model: Model, racquet: Mesh | None) -> Mesh:
    match model:
        case Path():
            return model_mesh(model)
        case str():
            return SHAPES[model]()
        case (x, y):
            return scenery.doorway(x, y)
    return racquet or equipment.racquet((model[0], model[1], model[2]))
