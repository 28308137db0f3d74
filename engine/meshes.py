"""Reading models: glTF, OBJ, STL and PLY."""

import functools
import io
import json
import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.snapshot import Floats

SUFFIXES = (".glb", ".gltf", ".obj", ".stl", ".ply")
MOST_BYTES = 64_000_000  # of a model and the files that it refers to
MOST_TRIANGLES = 200_000
MOST_NODES = 2_000
LARGEST_TEXTURE_PX = 4096
SMOOTH = 0.9  # the cosine between two normals
GAMMA = 2.2  # glTF's colours are linear, except in textures


class Triangles(NamedTuple):
    vertices: Floats  # position, normal, sRGB paint with alpha
    corners: NDArray[np.int64]
    files: tuple[Path, ...] = ()  # the model, and all that it refers to


def read_mesh(path: Path) -> Triangles:
    """Shared between callers, and read again only when the file changes."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path} is not a model; export it as {', '.join(SUFFIXES)}")
    if not path.is_file():
        raise UserError(f"cannot read the model {path}: there is no file {path}")
    return _remembered(path, path.stat().st_mtime_ns, path.stat().st_size)


@functools.lru_cache(maxsize=512)
def _remembered(path: Path, changed_ns: int, size: int) -> Triangles:
    try:
        return _read(path)
    except UserError:
        raise
    except Exception as error:  # trimesh answers a damaged file with whatever it happened to trip over
        form = "glTF 2.0" if path.suffix.lower() in (".glb", ".gltf") else path.suffix[1:].upper()
        raise UserError(
            f"cannot read the model {path} ({error!s:.200}); export it again as {form}"
        ) from error


class _Folder:
    """Hands trimesh the files beside and below a model, and no others."""

    def __init__(self, model: Path) -> None:
        self._model, self._bytes_left = model, MOST_BYTES
        self.files: list[Path] = []

    def __getitem__(self, uri: str) -> bytes:
        return self.read(self.place(uri))

    get = __getitem__  # by which trimesh asks for an OBJ's textures

    def place(self, uri: str) -> Path:
        folder, name = self._model.parent.absolute(), Path(unquote(uri))
        if not (urlsplit(uri).scheme or name.anchor) and (folder / name).resolve().is_relative_to(
            folder.resolve()
        ):
            return folder / name
        raise UserError(
            f'{self._model} refers to "{uri:.200}", outside its folder; export it as one .glb file'
        )

    def read(self, path: Path) -> bytes:
        if not path.is_file():
            raise UserError(f"cannot read the model {self._model}: there is no file {path}")
        self._bytes_left -= path.stat().st_size
        if self._bytes_left < 0:
            raise UserError(f"{self._model} is over {MOST_BYTES // 10**6} MB; export a simpler model")
        self.files.append(path)
        return path.read_bytes()


def _read(path: Path) -> Triangles:
    import trimesh

    folder, kind = _Folder(path), path.suffix.lower()[1:]
    data = folder.read(path)
    if kind == "glb":
        if not data.startswith(b"glTF"):
            raise ValueError("it does not start as a .glb file does")
        _check(json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]), path, folder)
    elif kind == "gltf":
        header = json.loads(data)
        _check(header, path, folder)
        data = json.dumps(header).encode()  # trimesh takes only plain UTF-8
    elif kind == "obj":
        data = data.decode("utf-8-sig", "replace").encode()
        for name in re.findall(r"^\s*mtllib\s+(.+?)\s*$", data.decode(), re.MULTILINE):
            folder.place(name)
    if (
        data.count(b"\nf " if kind == "obj" else b"endfacet") > MOST_TRIANGLES
        or _stated_faces(data, kind) > MOST_TRIANGLES
    ):
        raise _too_detailed(path)
    scene: Any = trimesh.load_scene(io.BytesIO(data), kind, resolver=folder)  # type: ignore[arg-type]
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    solids = [
        (matrix, scene.geometry[name]) for matrix, name in placed if hasattr(scene.geometry[name], "faces")
    ]
    count = sum(len(solid.faces) for _, solid in solids)
    if count > MOST_TRIANGLES:
        raise _too_detailed(path)
    if not count:
        raise UserError(f"{path} has 0 triangles; export it with its meshes")
    parts = [_mesh(solid, matrix, kind in ("glb", "gltf")) for matrix, solid in solids if len(solid.faces)]
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    corners = [part.corners + start for part, start in zip(parts, starts, strict=True)]
    vertices = np.concatenate([part.vertices for part in parts])
    return Triangles(vertices, np.concatenate(corners), tuple(folder.files))


def _stated_faces(data: bytes, kind: str) -> int:
    """What the header of a PLY or a binary STL says."""
    if kind == "ply":
        return max(map(int, re.findall(rb"element face (\d+)", data[:10_000])), default=0)
    count = int.from_bytes(data[80:84], "little")
    return count if kind == "stl" and len(data) == 84 + 50 * count else 0


def _too_detailed(path: Path) -> UserError:
    limits = f"{MOST_TRIANGLES:,} triangles and {MOST_NODES:,} objects"
    return UserError(f"{path} is too detailed; export it with at most {limits}")


def _check(header: Any, path: Path, folder: _Folder) -> None:
    """Before trimesh, which would pass over a missing picture, and set aside memory for any count."""
    if needed := header.get("extensionsRequired"):
        raise UserError(f"{path} needs {', '.join(needed):.200}; export it without compression or extensions")
    for source in (*header.get("buffers", ()), *header.get("images", ())):
        if not (uri := source.get("uri", "data:")).startswith("data:"):
            folder.place(uri)
    counts = [abs(accessor["count"]) for accessor in header.get("accessors", ())]
    nodes = header.get("nodes", ())
    uses = Counter(node.get("mesh") for node in nodes)
    corners = [
        max(
            counts[part.get("indices", part["attributes"]["POSITION"])],
            counts[part["attributes"]["POSITION"]],
        )
        * max(uses[index], 1)
        for index, mesh in enumerate(header.get("meshes", ()))
        for part in mesh["primitives"]
    ]
    if max(sum(corners) / 3, sum(counts) / 20) > MOST_TRIANGLES or max(len(nodes), len(corners)) > MOST_NODES:
        raise _too_detailed(path)


def _mesh(solid: Any, matrix: Any, gltf: bool) -> Triangles:
    if not 0 <= solid.faces.min() <= solid.faces.max() < len(solid.vertices):
        raise ValueError("a triangle has a corner that does not exist")
    turn = matrix[:3, :3]
    vertices = np.zeros((len(solid.vertices), 10))
    vertices[:, :3] = solid.vertices @ turn.T + matrix[:3, 3]
    vertices[:, 3:6] = solid.vertex_normals @ np.linalg.pinv(turn)
    vertices[:, 6:10] = _paint(solid.visual, GAMMA if gltf else 1.0)
    if not np.isfinite(vertices).all():
        raise ValueError("a corner is not a number")
    corners = np.array(solid.faces[:, :: -1 if np.linalg.det(turn) < 0 else 1])
    return Triangles(vertices, corners) if gltf else _creased(vertices, corners, solid)


def _creased(vertices: Floats, corners: NDArray[np.int64], solid: Any) -> Triangles:
    """These formats seldom mark sharp edges, so a corner that leans far takes its face's normal."""
    apart, flat = vertices[corners], solid.face_normals[:, None]
    sharp = (apart[..., 3:6] * flat).sum(axis=2, keepdims=True) < SMOOTH
    apart[..., 3:6] = np.where(sharp, flat, apart[..., 3:6])
    if solid.visual.kind == "face":
        apart[..., 6:10] = solid.visual.face_colors[:, None] / 255
    return Triangles(apart.reshape(-1, 10), np.arange(corners.size).reshape(-1, 3))


def _paint(visual: Any, gamma: float) -> Any:
    """A colour for each vertex, in sRGB. A model with none takes the colour of the shirt or racquet."""
    material = getattr(visual, "material", None)
    if material is not None and hasattr(material, "to_pbr"):  # an OBJ's, which may be trimesh's stand-in
        material = material.to_pbr() if material.kwargs else None
    factor, picture = getattr(material, "baseColorFactor", None), getattr(material, "baseColorTexture", None)
    layers = [] if factor is None else [(factor[None, :3] / 255) ** (1 / gamma)]
    if visual.kind == "vertex":
        layers.append((visual.vertex_colors[:, :3] / 255) ** (1 / gamma))
    if picture is not None and visual.uv is not None:
        if max(picture.size) > LARGEST_TEXTURE_PX:
            raise ValueError(f"a texture is over {LARGEST_TEXTURE_PX} pixels wide or high")
        columns, rows = (visual.uv * (1, -1) % 1 * picture.size).astype(int).T % np.array(picture.size)[
            :, None
        ]
        layers.append(np.asarray(picture.convert("RGB"))[rows, columns] / 255)
    return (
        np.pad(functools.reduce(np.multiply, layers), ((0, 0), (0, 1)), constant_values=1) if layers else 0.0
    )
