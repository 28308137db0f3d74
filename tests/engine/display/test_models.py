"""glTF models, written here by hand from the format's own description."""

import base64
import json
import math
import struct
import subprocess
import sys

import numpy as np
import pygame
import pytest

from engine.display.models import load_model
from engine.display.view import perspective, project
from engine.display.window import Window
from engine.errors import UserError
from engine.meshes import MOST_BYTES
from engine.snapshot import Segment
from engine.spatial.pose import ORIGIN, Pose, apply
from tests.conftest import ROOT
from tests.engine.display.scenes import player, snapshot
from tests.systems import unix_only

CORNERS = 0.05 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], np.float32)
FACES = np.array([0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5], np.uint16)
DATA = CORNERS.tobytes() + FACES.tobytes()
EMBEDDED = "data:application/octet-stream;base64," + base64.b64encode(DATA).decode()


def gem(uri=EMBEDDED, **changes):
    """A magenta octahedron, 10 cm across, whose middle is 10 cm along X."""
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [0.1, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1]}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 24, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 72}, {"buffer": 0, "byteOffset": 72, "byteLength": 48}],
        "buffers": [{"byteLength": len(DATA)} | ({"uri": uri} if uri else {})],
    } | changes


def glb(model):
    text = json.dumps(model).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(DATA), b"BIN") + DATA
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "models").mkdir()

    def save(content, name="gem.gltf"):
        path = tmp_path / "models" / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return save


def test_every_way_of_storing_a_model_gives_the_same_mesh(saved):
    saved(DATA, "my gem.bin")
    paths = (
        saved(gem()),
        saved(gem("my%20gem.bin"), "apart.gltf"),
        saved(glb(gem(None)), "GEM.GLB"),
        saved(json.dumps(gem()).encode("utf-8-sig"), "marked.gltf"),
    )
    for path in paths:
        mesh = load_model("head", path)
        assert mesh.vertices[:, :3] == pytest.approx(np.add(CORNERS, (0.1, 0, 0)))
        assert mesh.vertices[:, 3:6] == pytest.approx(CORNERS / 0.05, abs=1e-6)
        assert mesh.vertices[0, 6:10] == pytest.approx((1, 0, 1, 1))


def test_a_mirrored_object_still_faces_outwards(saved):
    mesh = load_model("head", saved(gem(nodes=[{"mesh": 0, "scale": [-1, 1, 1]}])))
    a, b, c = mesh.vertices[mesh.triangles.T, :3]
    assert (np.sum(np.cross(b - a, c - a) * a, axis=1) > 0).all()


def test_a_texture_gives_each_corner_its_colour(saved, tmp_path):
    picture = pygame.Surface((2, 2))
    picture.set_at((0, 0), (200, 100, 50))  # the first vertex has (0.05, 0), which is at the top left
    pygame.image.save(picture, tmp_path / "models" / "skin.png")
    model = gem(images=[{"uri": "skin.png"}], textures=[{"source": 0}])
    model["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    model["accessors"].append({"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC2"})
    model["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = 2
    assert load_model("head", saved(model)).vertices[0, 6:10] * 255 == pytest.approx(
        (200, 100, 50, 255), abs=1
    )


@pytest.mark.parametrize("uri", ["../gem.bin", "%2e%2e/gem.bin", "{outside}", "file://{outside}", "link.bin"])
@pytest.mark.parametrize("kind", ["buffer", "image"])
@unix_only
def test_nothing_outside_the_folder_is_read(saved, tmp_path, uri, kind):
    outside = tmp_path / "gem.bin"
    outside.write_bytes(DATA)
    (tmp_path / "models" / "link.bin").symlink_to(outside)
    uri = uri.format(outside=outside)
    with pytest.raises(UserError, match="outside its folder"):
        load_model("head", saved(gem(uri) if kind == "buffer" else gem(images=[{"uri": uri}])))


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "gem.gltf", "export it again"),
        (b"[" * 100_000, "gem.gltf", "export it again"),
        (glb(gem(None))[:-30], "gem.glb", "export it again"),
        (b"solid gem", "gem.glb", "does not start"),
        (b"solid gem", "gem.stl", "not a glTF model"),
        (gem("lost.bin"), "gem.gltf", "no file .*lost.bin"),
        (gem(nodes=[{}]), "gem.gltf", "0 triangles"),
        (gem(nodes=[{"mesh": 0, "scale": [100] * 3}]), "gem.gltf", "10 m across.*metres"),
        (gem(nodes=[{"mesh": 0}] * 3000), "gem.gltf", "too detailed"),
        (
            gem(accessors=[{"componentType": 5126, "count": 10**11, "type": "VEC3"}] * 2),
            "gem.gltf",
            "detailed",
        ),
        (gem(nodes=[{"children": [1]}, {"mesh": 0, "children": [0]}]), "gem.gltf", "export it again"),
        (gem(extensionsRequired=["KHR_draco_mesh_compression"]), "gem.gltf", "needs KHR_draco"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_is_refused_by_name_and_cause(saved, content, name, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        load_model("head", saved(content, name))
    assert name in str(refusal.value)


def test_a_huge_file_and_an_unknown_part_are_refused(saved):
    path = saved(b"glTF", "huge.glb")
    with path.open("r+b") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(UserError, match="over 64 MB"):
        load_model("head", path)
    with pytest.raises(UserError, match=r'"tail".*racquet, chest'):
        load_model("tail", path)


def test_trimesh_is_loaded_only_for_a_model():
    code = "import sys, engine.display.window; sys.exit('trimesh' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, timeout=60).returncode == 0


@pytest.mark.display
@pytest.mark.parametrize("part", ["racquet", "head", "hand"])
def test_a_model_rides_on_its_part_and_the_off_arm_gets_its_mirror_image(saved, part):
    body, racquet = player(chest=(0.0, 0.2, -2.0))
    segment = lambda row: Pose(tuple(body.poses[row, :3]), tuple(body.poses[row, 3:]))  # noqa: E731
    points = {
        "racquet": [apply(racquet[1], (0.1, 0.3, 0))],
        "head": [apply(segment(Segment.HEAD), (0.1, 0.3, 0))],
        "hand": [
            apply(segment(Segment.HAND), (0.1, 0.3, 0)),
            apply(segment(Segment.OFF_HAND), (-0.1, 0.3, 0)),
        ],
    }[part]
    view, shown = perspective(ORIGIN, 1.0, 1.0), snapshot([racquet], [body])
    with Window((300, 300), visible=False) as window:
        window.draw(shown, view)
        window.use_models({part: saved(gem(nodes=[{"mesh": 0, "translation": [0.1, 0.3, 0]}]))})
        window.draw(shown, view)
        red, green, blue = np.moveaxis(pygame.surfarray.array3d(window.picture()).astype(int), 2, 0)
    magenta = np.argwhere((red > green + 50) & (blue > green + 50)) + 0.5
    for point in points:
        place = np.multiply(project(view, point), 300)
        assert math.dist(magenta[np.hypot(*(magenta - place).T) < 15].mean(axis=0), place) < 2
