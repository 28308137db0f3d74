import numpy as np
import pytest
import soundfile
import trimesh

from engine import meshes
from engine.errors import UserError
from engine.world.belongings import belongings
from tests.engine.world.worlds import RADIUS, ball, cell, space
from tests.systems import unix_only

FORMATS = ("glb", "obj", "stl", "ply")


@pytest.fixture
def folder(tmp_path):
    """Crates of 2 x 4 x 2 that stand on their origin, and sounds of half a second."""
    (folder := tmp_path / "world").mkdir()
    crate = trimesh.creation.box(bounds=[[-1, 0, -1], [1, 4, 1]])
    for suffix in FORMATS:
        crate.export(folder / f"crate.{suffix}")
    for suffix in ("wav", "ogg", "flac"):
        soundfile.write(folder / f"beep.{suffix}", np.sin(np.arange(4000)) / 2, 8000)
    crate.export(tmp_path / "outside.stl")
    return folder


def crate(**keys):
    return {"name": "crate", "type": "solid", **keys}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("shape", "depth"),
    [
        ("box", 0.5),
        ("cylinder", np.sqrt((0.5 + RADIUS) ** 2 - 0.09) - RADIUS),
        ("sphere", np.sqrt((1 + RADIUS) ** 2 - 0.09 - 0.25) - RADIUS),
        ("none", None),
    ],
)
def test_a_ball_hits_the_shape_round_a_model(folder, suffix, shape, depth):
    solid = crate(model=f"crate.{suffix}", scale=0.5, shape=shape)
    running = space(solid, ball(position=[0.3, 1.5, 5], velocity=[0, 0, -50]), folder=str(folder))
    expected = [] if depth is None else [pytest.approx((5 - depth - RADIUS) / 50)]
    assert [contact.time_s for contact in running.step(60)] == expected
    assert running.things[0].models == (str(folder / f"crate.{suffix}"),)


def test_frames_take_turns_each_with_its_sound(folder):
    frames = [
        {"model": "crate.obj", "seconds": 1, "sound": "beep.wav"},
        {"model": "crate.ply", "seconds": 2, "sound": "beep.ogg"},
    ]
    running, seen = space(crate(frames=frames), folder=str(folder)), []
    for ticks in (30, 60, 60, 120, 120):
        running.step(ticks)
        effects = running.effects()
        seen.append((effects.frames[0][1], [(each.file[-3:], each.age_s) for each in effects.sounds]))
    assert seen == [(0, [("wav", 0.25)]), (0, []), (1, [("ogg", 0.25)]), (1, []), (0, [("wav", 0.25)])]
    assert belongings(running.file) == ["beep.ogg", "beep.wav", "crate.obj", "crate.ply"]


def test_a_trigger_plays_its_frames_and_its_sound_once(folder):
    frames = [{"model": "crate.obj", "seconds": 0.01}, {"model": "crate.ply", "seconds": 1}]
    hit = cell("crate", "blue", "bounce", {"name": "trigger", "sound": "beep.flac"})
    thrown = ball(position=[0, 1, 2], velocity=[0, 0, -2])
    running, seen = space(crate(frames=frames, loop=False), thrown, hit, folder=str(folder)), []
    for ticks in (50, 20, 240):
        running.step(ticks)
        seen.append((running.effects().frames[0][1], len(running.effects().sounds)))
    assert seen == [(0, 0), (1, 1), (0, 0)]


def test_a_sound_is_an_object_that_moves(folder):
    running = space(
        {"name": "bee", "type": "sound", "sound": "beep.wav", "velocity": [2, 0, 0]}, folder=str(folder)
    )
    running.step(120)
    (heard,) = running.effects().sounds
    assert (heard.position, heard.loop) == (pytest.approx((2, 0, 0)), True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "gone.stl"}, "model: there is no file"),
        ({"model": "../outside.stl"}, "model: .* outside the world's folder"),
        ({"model": "..\\outside.stl"}, "outside the world's folder"),
        ({"model": "link.stl"}, "outside the world's folder"),
        ({"model": "/outside.stl"}, "outside the world's folder"),
        ({"model": "a\0b.stl"}, "cannot be the name of a file"),
        ({"model": "beep.wav"}, "is not a model"),
        ({"model": "broken.ply"}, "cannot read the model"),
        ({"model": "huge.stl"}, "over 64 MB"),
        ({"model": "detailed.ply"}, "too detailed"),
        ({"model": "painted.obj"}, "outside its folder"),
        ({"model": "crate.stl", "scale": 9000}, "give it a scale"),
        ({"frames": [{"model": "crate.stl", "sound": "broken.wav"}]}, "frames: sound: cannot read the sound"),
    ],
)
@unix_only
def test_a_bad_file_is_refused_with_its_key(folder, keys, message):
    (folder / "link.stl").symlink_to(folder.parent / "outside.stl")
    for name in ("broken.ply", "broken.wav"):
        (folder / name).write_text("nonsense")
    (folder / "detailed.ply").write_text("ply\nformat ascii 1.0\nelement face 999999999\nend_header\n")
    (folder / "painted.obj").write_text("mtllib ../paint.mtl\n" + (folder / "crate.obj").read_text())
    with (folder / "huge.stl").open("wb") as file:
        file.truncate(meshes.MOST_BYTES + 1)
    with pytest.raises(UserError, match=f'object "crate": .*{message}'):
        space(crate(**keys), folder=str(folder))


def test_an_obj_takes_its_materials_colour_or_else_the_objects(folder):
    (folder / "red.mtl").write_text("newmtl red\nKd 1 0 0\n")
    (folder / "red.obj").write_text("mtllib red.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (folder / "bare.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    assert meshes.read_mesh(folder / "red.obj").vertices[0, 6:] == pytest.approx([1, 0, 0, 1])
    assert meshes.read_mesh(folder / "bare.obj").vertices[0, 9] == 0
