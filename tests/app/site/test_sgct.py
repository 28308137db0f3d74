import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from app.site.loading import load_site
from app.site.roles import duties
from app.site.sgct import import_site
from engine.errors import UserError


def xyz(*parts):
    return dict(zip("xyz", parts, strict=False))


def planar(**keys):
    return {"projection": {"type": "PlanarProjection", "fov": {"hfov": 80, "vfov": 50.534}, **keys}}


PLANE = {
    "type": "ProjectionPlane",
    "lowerleft": xyz(-2, 0, 0),
    "upperleft": xyz(-2, 2, 0),
    "upperright": xyz(2, 2, 0),
}
FISHEYE = {"projection": {"type": "FisheyeProjection", "fov": 180}}


def cluster(*viewports, user=None, **window):
    windows = [{"size": xyz(800, 600), "viewports": list(viewports), **window}]
    nodes = [{"address": "127.0.0.1", "port": 20401, "windows": windows}]
    return {
        "version": 1,
        "masteraddress": "127.0.0.1",
        "nodes": nodes,
        "users": [user or {"pos": xyz(0, 0, 4)}],
    }


@pytest.fixture
def imported(tmp_path):
    def run(config, lift_m=0.0):
        (tmp_path / "in.json").write_text(json.dumps(config))
        notes = import_site(tmp_path / "in.json", tmp_path / "out.toml", lift_m, overwrite=True)[1]
        return load_site(str(tmp_path / "out.toml")), "\n".join(notes)

    return run


def test_a_plane_has_other_corners_here(imported):
    site, notes = imported(cluster({"projection": PLANE}, name="Main wall"), lift_m=0.5)
    (screen,) = site.screens
    assert screen.corners == ((-2, 0.5, 0), (2, 0.5, 0), (2, 2.5, 0), (-2, 2.5, 0))
    assert (screen.name, screen.pixels, site.viewer.position, notes) == (
        "Main wall",
        (800, 600),
        (0, 0.5, 4),
        "",
    )


def test_negative_yaw_looks_left(imported):
    site, notes = imported(cluster(planar(orientation={"yaw": -20, "pitch": 0, "roll": 0})))
    assert site.screens[0].lower_left == pytest.approx((-11.305, -4.720, -6.527), abs=1e-3)
    assert site.screens[0].corners[2] == pytest.approx((4.465, 4.720, -12.267), abs=1e-3)
    assert "--lift" in notes


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.tuples(*[st.floats(-180, 180)] * 3), st.tuples(*[st.floats(5, 70)] * 4), st.booleans())
def test_any_field_of_view_agrees_with_scipy(imported, angles, sides, as_quaternion):
    (yaw, pitch, roll), (left, right, down, up) = angles, np.tan(np.radians(sides))
    turn = Rotation.from_euler("YXZ", [-yaw, pitch, -roll], degrees=True)
    spelt = (
        zip("xyzw", turn.as_quat(), strict=True)
        if as_quaternion
        else zip(("yaw", "pitch", "roll"), angles, strict=True)
    )
    fov = dict(zip(("left", "right", "down", "up"), sides, strict=True)) | {"hfov": 10, "distance": 7}
    viewport = planar(fov=fov, orientation=dict(spelt), distance=2, offset=xyz(0, 1, 0))
    site, _ = imported(cluster(viewport, user={"pos": xyz(0, 1, 0)}))
    rays = np.array([(-left, -down, -1), (right, -down, -1), (right, up, -1), (-left, up, -1)])
    assert np.allclose(site.screens[0].corners, turn.apply(2 * rays) + np.array([0, 1, 0]), atol=1e-5)


def test_viewports_share_their_window(imported):
    halves = [
        {"projection": PLANE, "eye": eye, "pos": xyz(x, 0.25), "size": xyz(0.5, 0.5)}
        for eye, x in (("left", 0), ("right", 0.5))
    ]
    site, _ = imported(cluster(*halves, pos=xyz(-100, 10), res=xyz(1600, 1200), monitor=1, mirrorx=True))
    seen = [(s.name, s.stereo, s.window, s.pixels, s.monitor, s.mirror) for s in site.screens]
    assert seen == [
        ("screen1", "left-eye", (-100, 160), (800, 600), 1, "horizontal"),
        ("screen2", "right-eye", (300, 160), (800, 600), 1, "horizontal"),
    ]


def test_the_master_is_the_primary_and_the_user_is_moved_by_a_matrix(imported):
    user = {
        "pos": xyz(1, 0, 0),
        "matrix": [0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 1.5, 2, 1],
        "eyeseparation": 0.07,
    }
    config = cluster({"projection": PLANE}, user=user, stereo="side_by_side_inverted")
    config["nodes"].insert(0, config["nodes"][0] | {"address": "127.0.0.2"})
    site, _ = imported(config)
    assert [(d.computer.address, len(d.screens)) for d in duties(site)] == [
        ("127.0.0.1", 1),
        ("127.0.0.2", 1),
    ]
    assert (site.viewer.position, site.viewer.eye_spacing) == ((0, 1.5, 3), 0.07)
    assert (site.screens[0].stereo, site.screens[0].eye_order) == ("side-by-side", "right-left")


def test_a_plane_named_from_behind_is_a_mirrored_screen(imported):
    site, _ = imported(cluster({"projection": PLANE}, user={"pos": xyz(0, 1, -3)}))
    assert (site.screens[0].lower_left, site.screens[0].mirror) == ((2, 0, 0), "horizontal")


def test_whatever_is_left_behind_is_named(imported, tmp_path):
    (tmp_path / "edge.png").touch()
    warped = {"projection": PLANE, "mesh": "warp.obj", "blendmask": "edge.png"}
    config = cluster(warped, FISHEYE, {"blendmask": "gone.png"}, stereo="checkerboard", msaa=4)
    site, notes = imported(config | {"trackers": [{"name": "vicon"}], "scene": {"scale": 2}})
    assert [screen.blend_mask for screen in site.screens] == ["edge.png", None]
    for word in (
        "warp.obj",
        "viewports[1]: a FisheyeProjection",
        "gone.png",
        "checkerboard",
        "msaa",
        "trackers",
        "scene",
    ):
        assert word in notes


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (cluster(FISHEYE), "(?s)no flat screen.*FisheyeProjection"),
        (cluster(planar(fov={"hfov": 180, "vfov": 90})), "cannot reach 90 degrees"),
        (cluster({"projection": PLANE | {"upperleft": xyz(-2, 0, 0)}}), "degenerate"),
        (cluster({"projection": PLANE | {"upperleft": xyz(1, 2)}}), "upperleft: the key z is missing"),
        (cluster({"projection": {"type": "Dome"}}), 'type is "Dome"'),
        (cluster(planar(), size=xyz("wide", 1)), r'windows\[0\]: size: x is "wide", but must be a number'),
        (cluster(planar(), size=xyz(0, 0)), "makes no valid site: screen .*pixels"),
        ([], "must be an object"),
    ],
)
def test_bad_input_writes_nothing(imported, tmp_path, config, said):
    with pytest.raises(UserError, match=said):
        imported(config)
    assert not (tmp_path / "out.toml").exists()


def test_the_command_replaces_nothing_unasked(backwall, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(cluster({"projection": PLANE}, FISHEYE)))
    assert "FisheyeProjection" in backwall("site", "import", "in.json", "out.toml").stderr
    with pytest.raises(UserError, match="--force"):
        import_site(tmp_path / "in.json", tmp_path / "out.toml", 0.0, overwrite=False)
