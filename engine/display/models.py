"""glTF models that stand in for the racquet or for parts of the body."""

from pathlib import Path

import numpy as np

from engine.display.mesh import Mesh
from engine.errors import UserError
from engine.meshes import read_mesh

PARTS = ("racquet", "chest", "head", "upper_arm", "forearm", "hand")
SPANS_M = (0.01, 3.0)  # a model outside these was made in other units


def load_model(part: str, path: Path) -> Mesh:
    if part not in PARTS:
        raise UserError(f'there is no part "{part}" to replace; choose from {", ".join(PARTS)}')
    if path.suffix.lower() not in (".glb", ".gltf"):
        raise UserError(f"{path} is not a glTF model; export it as .glb or .gltf")
    mesh = model_mesh(path)
    span_m = np.ptp(mesh.vertices[:, :3], axis=0).max()
    if not SPANS_M[0] <= span_m <= SPANS_M[1]:
        raise UserError(f"{path} is {span_m:.3g} m across, which is no {part}; export it in metres")
    return mesh


def model_mesh(path: Path) -> Mesh:
    vertices, triangles, _ = read_mesh(path)
    return Mesh(np.pad(vertices, ((0, 0), (0, 1))), triangles)
