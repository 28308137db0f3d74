"""`site import`: the flat screens of an SGCT configuration, as a site. Its addresses are only copied."""

import itertools
import math
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from app.site.checks import MOST_OF_A_KIND, NEAREST_VIEWER_M
from app.site.file import Computer, Screen, Site, folded
from app.site.parsing import parse_site
from app.site.sgct_tables import Table, is_number
from engine.errors import UserError
from engine.files import check_writable, written_whole
from engine.properties import checked
from engine.spatial.rotation import rotate
from engine.spatial.vector import ZERO, Vector, add, scale, sub

CURVED = ("Fisheye", "SphericalMirror", "Cylindrical", "Equirectangular", "Cubemap")
STEREO = {
    **dict.fromkeys(("none", "no_stereo"), "mono"),
    **dict.fromkeys(("active", "quadbuffer"), "quad-buffered"),
    "anaglyph_red_cyan": "anaglyph",
    "side_by_side": "side-by-side",
    "top_bottom": "top-bottom",
    "vertical_interlaced": "interlaced",
}
MIRRORS = {(True, False): "horizontal", (False, True): "vertical", (True, True): "both"}
UNSTATED_PLANE: tuple[Vector, Vector, Vector] = ((-1, -1, -2), (-1, 1, -2), (1, 1, -2))


class LeftOut(Exception):
    """Why a viewport cannot be a screen."""


def import_site(source: Path, out: Path, lift_m: float, overwrite: bool) -> tuple[Site, list[str]]:
    """Also gives a line for each thing that is not carried over."""
    check_writable(out, overwrite)
    if out.exists() and source.exists() and out.samefile(source):
        raise UserError(f"{out} is the file to import; choose another name for the site")
    importer = Importer(source, out, lift_m)
    tables = importer.site()
    try:
        site = parse_site(tables, out)
    except UserError as error:
        raise UserError(f"{source} makes no valid site: {str(error).removeprefix(f'{out}: ')}") from None
    with written_whole(out, overwrite) as draft:
        draft.write_text(tomlkit.dumps(tables), encoding="utf-8")
    return site, importer.notes


class Importer:
    def __init__(self, source: Path, out: Path, lift_m: float) -> None:
        self.notes: list[str] = []
        self._source, self._out, self._lift = source, out, (0.0, lift_m, 0.0)
        self._file, self._names = Table.read(source), set[str]()
        self._user = (self._file.tables("users") or [Table({}, "")])[0]
        self._eye = add(_user_position(self._user), self._lift)

    def site(self) -> dict[str, Any]:
        file, screens = self._file, list[dict[str, Any]]()
        file.ignore("version", "$schema", "firmsync", "generator", "meta")  # frames are always locked
        master = file.get("serveraddress" if "serveraddress" in file else "masteraddress", str, "")
        computers: list[dict[str, Any]] = []
        for number, node in enumerate(file.tables("nodes"), 1):
            node.ignore("port", "datatransferport")  # they are for SGCT's own protocol
            computer: dict[str, Any] = {"name": f"node{number}", "address": node.get("address", str)}
            if drawn := [
                s for window in node.tables("windows") for s in self._screens(window, f"node{number}")
            ]:
                computers.append(computer)
                screens += drawn
        if not screens:
            raise UserError("\n".join([f"{self._source} has no flat screen to import", *self.notes]))
        computers.sort(key=lambda computer: computer["address"] != master)
        if master and computers[0]["address"] != master:
            computers.insert(0, {"name": "primary", "address": master})
        for index, computer in enumerate(computers):  # two addresses may be one machine's
            computer["port"] = Computer("any").port + 2 * index
        viewer = {
            "position": _rounded(self._eye),
            "eye_spacing": self._user.get("eyeseparation", float, 0.06),
        }
        self._user.ignore("name")
        self.notes += [f"Not carried over: {where}: {keys}" for where, keys in file.unread()]
        if (
            lowest_m := min(s[key][1] for s in screens for key in ("lower_left", "lower_right", "upper_left"))
        ) < 0:
            self.notes.append(
                f"The screens reach {-lowest_m:g} m below the floor; "
                f"--lift {self._lift[1] - lowest_m:g} stands them on it"
            )
        return {
            "version": 1,
            "name": self._source.stem,
            "viewer": viewer,
            "computer": computers,
            "screen": screens,
        }

    def _screens(self, window: Table, computer: str) -> Iterator[dict[str, Any]]:
        viewports = window.tables("viewports")
        if window.get("hidden", bool, False) or not window.get("draw3d", bool, True) or not viewports:
            self._leave(window, "it is hidden, or has no view of the scene")
            return
        window.ignore("id", "border")
        name, stereo = window.get("name", str, ""), self._stereo(window)
        for viewport in viewports:
            try:
                screen = {"name": "screen", "computer": computer} | self._placed(window, viewport) | stereo
                if (eye := viewport.get("eye", str, "center").lower()) in ("left", "right") and not stereo:
                    screen["stereo"] = f"{eye}-eye"
                screen |= self._plane(window, viewport) | self._mask(viewport)
                yield screen | {"name": self._unused(name)}
            except LeftOut as reason:
                self._leave(viewport, str(reason))

    def _placed(self, window: Table, viewport: Table) -> dict[str, Any]:
        size, (x, y) = window.pair("size"), viewport.pair("pos", (0, 0))
        (columns, rows), (across, up) = window.pair("res", size), viewport.pair("size", (1, 1))
        placed: dict[str, Any] = {"pixels": [round(columns * across), round(rows * up)]}
        if "pos" in window or (across, up) != (1, 1):
            left, top = window.pair("pos", (0, 0))
            placed["window"] = [round(left + x * size[0]), round(top + (1 - y - up) * size[1])]
        if (monitor := window.get("monitor", float, 0)) > 0:
            placed["monitor"] = round(monitor)
        if window.get("fullscreen", bool, False) and (across, up) == (1, 1):
            placed["full_screen"] = True
        return placed

    def _stereo(self, window: Table) -> dict[str, str]:
        given = window.get("stereo", str, "none").lower()
        if (stereo := STEREO.get(given.removesuffix("_inverted"))) is None:
            self.notes.append(f'Not carried over: {window.where}: stereo "{given[:40]}"; the screen is mono')
        if stereo in (None, "mono"):
            return {}
        return {"stereo": str(stereo)} | ({"eye_order": "right-left"} if given.endswith("_inverted") else {})

    def _plane(self, window: Table, viewport: Table) -> dict[str, Any]:
        viewport.ignore("tracked")  # a view follows the head whenever one is tracked
        own = self._user.get("name", str, "")
        if (user := viewport.get("user", str, own)) != own:
            self.notes.append(
                f'Not carried over: {viewport.where}: user "{user[:40]}"; a site has one viewer'
            )
        lower_left, upper_left, upper_right = (add(corner, self._lift) for corner in _corners(viewport))
        lower_right = add(lower_left, sub(upper_right, upper_left))
        keys = ("lower_left", "lower_right", "upper_left")
        corners = dict(zip(keys, map(_rounded, (lower_left, lower_right, upper_left)), strict=True))
        try:
            away_m = checked({"name": "screen", **corners}, Screen, "as a screen").distance_m(self._eye)
        except UserError as error:
            raise LeftOut(error) from None
        if abs(away_m) < NEAREST_VIEWER_M:
            raise LeftOut("the user is in its plane; give users a pos in front of it")
        if away_m < 0:  # its corners are named from behind, which mirrors the picture
            corners = dict(zip(keys, map(_rounded, (lower_right, lower_left, upper_right)), strict=True))
        mirror = MIRRORS.get(
            (window.get("mirrorx", bool, False) != (away_m < 0), window.get("mirrory", bool, False))
        )
        return corners | ({"mirror": mirror} if mirror else {})

    def _mask(self, viewport: Table) -> dict[str, str]:
        if not (name := viewport.get("blendmask", str, "")):
            return {}
        if not os.path.isfile(path := self._source.parent / name):  # noqa: PTH113 (it takes any text)
            self.notes.append(
                f'Not carried over: {viewport.where}: blendmask "{name[:200]}"; it is not there'
            )
            return {}
        return {"blend_mask": Path(os.path.relpath(path, self._out.parent)).as_posix()}

    def _unused(self, name: str) -> str:
        if len(self._names) == MOST_OF_A_KIND:
            raise UserError(f"{self._source} has over {MOST_OF_A_KIND} viewports, the limit for a site")
        stem = " ".join(re.findall(r"\w+(?:[.-]\w+)*", unicodedata.normalize("NFC", name[:50])))
        names = itertools.chain(
            [stem] * bool(stem), (f"{stem or 'screen'}{n}" for n in itertools.count(1 + bool(stem)))
        )
        name = next(each for each in names if folded(each) not in self._names)
        self._names.add(folded(name))
        return name

    def _leave(self, table: Table, reason: str) -> None:
        table.drop()
        self.notes.append(f"Not carried over: {table.where}: {reason}")


def _corners(viewport: Table) -> tuple[Vector, ...]:
    """SGCT's three: lower left, upper left and upper right."""
    if "projection" not in viewport:
        return UNSTATED_PLANE
    projection = viewport.table("projection")
    kind = projection.get("type", str)
    if kind.lower() == "projectionplane":
        return tuple(projection.vector(key) for key in ("lowerleft", "upperleft", "upperright"))
    if kind.lower() in (f"{name.lower()}projection" for name in CURVED):
        raise LeftOut(f"a {kind} is not a flat screen")
    if kind.lower() not in ("planarprojection", "texturemappedprojection"):
        raise UserError(
            f'{projection.where}: type is "{kind[:40]}"; give ProjectionPlane or PlanarProjection'
        )
    fov = projection.table("fov")
    distance = projection.get("distance", float, fov.get("distance", float, 10.0))
    left, right = (_tangent(fov, side, "hfov") for side in ("left", "right"))
    down, up = (_tangent(fov, side, "vfov") for side in ("down", "up"))
    turn, offset = projection.orientation(), projection.vector("offset", ZERO)
    rays = ((-left, -down, -1.0), (-left, up, -1.0), (right, up, -1.0))
    return tuple(add(rotate(turn, scale(ray, distance)), offset) for ray in rays)


def _tangent(fov: Table, side: str, whole: str) -> float:
    if side not in fov and whole not in fov:
        raise UserError(f"{fov.where}: the keys {whole} and {side} are both missing; add one")
    degrees = fov.get(side, float, fov.get(whole, float, 0.0) / 2)
    if abs(degrees) >= 90:
        raise LeftOut(f"a flat screen cannot reach {degrees:g} degrees {side} of its middle")
    return math.tan(math.radians(degrees))


def _user_position(user: Table) -> Vector:
    position = user.vector("pos", ZERO)
    if "orientation" in user or "matrix" not in user:
        user.ignore("matrix")
        return rotate(user.orientation(), position)
    matrix = user.get("matrix", list)
    if len(matrix) != 16 or not all(map(is_number, matrix)):
        raise UserError(f"{user.where}: matrix must be 16 numbers, column by column")
    x, y, z = (sum(matrix[4 * n + row] * part for n, part in enumerate((*position, 1.0))) for row in range(3))
    return x, y, z


def _rounded(point: Vector) -> list[float]:
    """To a micrometre."""
    return [round(part, 6) + 0.0 for part in point]
