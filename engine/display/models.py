"""glTF models that stand in for the racquet or for parts of the body."""

import functools
import io
import json
import struct
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from engine.display.mesh import VERTEX_WIDTH, Mesh, joined
from engine.errors import UserError

PARTS = ("racquet", "chest", "head", "upper_arm", "forearm", "hand")
MOST_BYTES = 64_000_000  # of a model and the files that it refers to
MOST_TRIANGLES = 200_000
MOST_NODES = 2_000
LARGEST_TEXTURE_PX = 4096
GAMMA = 2.2  # glTF's colours are linear, except in textures
SPANS_M = (0.01, 3.0)  # a model outside these was made in other units


def load_model(part: str, path: Path) -> Mesh:
    if part not in PARTS:
        raise UserError(f'there is no part "{part}" to replace; choose from {", ".join(PARTS)}')
    if path.suffix.lower() not in (".glb", ".gltf"):
        raise UserError(f"{path} is not a glTF model; export it as .glb or .gltf")
    try:
        mesh = _read(path)
    except UserError:
        raise
    except Exception as error:  # trimesh answers a damaged file with whatever it happened to trip over
        raise UserError(
            f"cannot read the model {path} ({error!s:.200}); export it again as glTF 2.0"
        ) from error
    span_m = np.ptp(mesh.vertices[:, :3], axis=0).max()
    if not SPANS_M[0] <= span_m <= SPANS_M[1]:
        raise UserError(f"{path} is {span_m:.3g} m across, which is no {part}; export it in metres")
    return mesh


class _Folder:
    """Hands trimesh the files beside and below a model, and no others."""

    def __init__(self, model: Path) -> None:
        self._model, self._bytes_left = model, MOST_BYTES

    def __getitem__(self, uri: str) -> bytes:
        return self.read(self.place(uri))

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
        return path.read_bytes()


def _read(path: Path) -> Mesh:
    import trimesh

    folder, binary = _Folder(path), path.suffix.lower() == ".glb"
    data = folder.read(path)
    if binary:
        if not data.startswith(b"glTF"):
            raise ValueError("it does not start as a .glb file does")
        _check(json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]), path, folder)
    else:
        header = json.loads(data)
        _check(header, path, folder)
        data = json.dumps(header).encode()  # trimesh takes only plain UTF-8
    scene: Any = trimesh.load_scene(io.BytesIO(data), "glb" if binary else "gltf", resolver=folder)  # type: ignore[arg-type]
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    solids = [
        (matrix, scene.geometry[name]) for matrix, name in placed if hasattr(scene.geometry[name], "faces")
    ]
    if not solids:
        raise UserError(f"{path} has 0 triangles; export it with its meshes")
    return joined(*(_mesh(solid, matrix) for matrix, solid in solids))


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
        limits = f"{MOST_TRIANGLES:,} triangles and {MOST_NODES:,} objects"
        raise UserError(f"{path} is too detailed; export it with at most {limits}")


def _mesh(solid: Any, matrix: Any) -> Mesh:
    if not 0 <= solid.faces.min() <= solid.faces.max() < len(solid.vertices):
        raise ValueError("a triangle has a corner that does not exist")
    turn = matrix[:3, :3]
    vertices = np.zeros((len(solid.vertices), VERTEX_WIDTH))
    vertices[:, :3] = solid.vertices @ turn.T + matrix[:3, 3]
    vertices[:, 3:6] = solid.vertex_normals @ np.linalg.pinv(turn)
    vertices[:, 6:10] = _paint(solid.visual)
    return Mesh(vertices, np.array(solid.faces[:, :: -1 if np.linalg.det(turn) < 0 else 1]))


def _paint(visual: Any) -> Any:
    """A colour for each vertex, in sRGB. A model with none takes the colour of the shirt or racquet."""
    material = getattr(visual, "material", None)
    factor, picture = getattr(material, "baseColorFactor", None), getattr(material, "baseColorTexture", None)
    layers = [] if factor is None else [(factor[None, :3] / 255) ** (1 / GAMMA)]
    if visual.kind == "vertex":
        layers.append((visual.vertex_colors[:, :3] / 255) ** (1 / GAMMA))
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
