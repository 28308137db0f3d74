import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from app.site.loading import load_site
from app.viewing import Viewing
from app.walls.projection import Projection
from app.walls.scene import Scene, Watching
from engine.display.overlay import TOP_LEFT, Box
from engine.display.view import project, through
from engine.errors import UserError
from engine.snapshot import Line, Score, Snapshot, Thing
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.rotation import NO_ROTATION, from_heading
from tests.app.walls.rooms import BALL_M, FRONT, magenta, middle, on_front, pixels, write_site

pytestmark = pytest.mark.display

EYE = (0.2, 1.5, 0.3)
BALL = Thing("ball", "ball", (0.2, 0.2, 0.2), "#ff00ff")


def scene_of(thing=BALL, pose=(*BALL_M, *NO_ROTATION), eye=EYE, overlay=(), **watching):
    snapshot = Snapshot(0.0, (thing,), np.array([pose]), (), (), Score(), 0)
    return Scene(snapshot, (), overlay, Watching(ORIGIN, Pose(eye, NO_ROTATION))._replace(**watching))


def pictures(site, scenes, folder):
    """For each scene, what every screen shows."""
    projection = Projection(site, site.screens, site.screens[0].name, Viewing(headless=True))
    with projection.open() as walls:
        for scene in scenes:
            projection.draw(walls, scene)
            projection.save(walls, scene, folder / "seen.png")
            yield {screen.name: pixels(folder / f"seen-{screen.name}.png") for screen in site.screens}


def seen(folder, scene, variants, **tables):
    screens = [FRONT | {"name": name} | keys for name, keys in variants.items()]
    (shown,) = pictures(load_site(str(write_site(folder, screen=screens, **tables))), [scene], folder)
    return shown


@given(st.integers(0, 10**6))
def test_a_point_is_drawn_where_the_line_of_sight_meets_the_screen(seed):
    chance = np.random.default_rng(seed)
    right, up, out = Rotation.random(rng=chance).as_matrix().T
    corner, (width, height), (u, v) = chance.normal(size=3), chance.uniform(0.2, 5, 2), chance.random(2)
    eye = corner + chance.normal(size=2) @ [right, up] + chance.uniform(0.05, 4) * out
    point = eye + chance.uniform(0.3, 9) * (corner + u * width * right + v * height * up - eye)
    view = through(*(tuple(each) for each in (corner, corner + width * right, corner + height * up, eye)))
    assert project(view, tuple(point)) == pytest.approx((u, 1 - v), abs=1e-9)


def test_an_eye_in_or_behind_a_screen_still_has_a_view():
    for z in (-1.5, -2.0):
        view = through(FRONT["lower_left"], FRONT["lower_right"], FRONT["upper_left"], (0.0, 1.0, z))
        assert -1e3 < view.left < view.right < 1e3


def crossing(weights):
    """Where a stripe meets the edge beside the first column, from its middle in the first four."""
    assert weights[:, :4].max(axis=0).min() > 50
    middles = [np.average(np.arange(len(weights)) + 0.5, weights=weights[:, n]) for n in range(4)]
    return np.polyfit(np.arange(4) + 0.5, middles, 1)[1]


@pytest.mark.parametrize("other", ["right", "floor"])
def test_a_line_across_two_cave_screens_meets_within_a_pixel_wherever_the_head_is(other, tmp_path):
    """The line is painted on a plate beyond the corner. Each screen is also held against plain geometry."""
    chance, scenes, expected = np.random.default_rng(9), [], []
    for _ in range(12):
        eye = chance.uniform((-1.2, 0.5, -1.2), (1.2, 2.1, 1.3))
        share = chance.uniform(0.25, 0.75)
        on_seam = np.array((1.5, 2.4 * (1 - share), -1.5) if other == "right" else (3 * share - 1.5, 0, -1.5))
        sight = (on_seam - eye) / np.linalg.norm(on_seam - eye)
        along = np.cross(sight, (0, 1, 0) if other == "right" else (1, 0, 0))
        along = Rotation.from_rotvec(sight * chance.uniform(-0.4, 0.4)).apply(along / np.linalg.norm(along))
        facing = Rotation.from_matrix(np.column_stack([along, -sight, np.cross(along, -sight)])).as_quat()
        plate = Thing("plate", "plate", (9, 0, 9), "#101010", lines=(Line((-4, 0), (4, 0), 0.06, "#ff00ff"),))
        scenes.append(scene_of(plate, (*(on_seam + sight), *facing), tuple(eye.tolist())))
        expected.append(share * (320 if other == "right" else 400))
    misses = []
    for shown, place in zip(pictures(load_site("cave"), scenes, tmp_path), expected, strict=True):
        front, beside = magenta(shown["front"]), magenta(shown[other])
        ends = [
            crossing(w) for w in ((front[:, ::-1], beside) if other == "right" else (front[::-1].T, beside.T))
        ]
        misses.append(abs(ends[0] - ends[1]))
        assert ends == pytest.approx([place, place], abs=0.5)
    print(f"the worst miss is {max(misses):.2f} pixels")
    assert max(misses) < 1


def test_the_site_can_stand_anywhere_in_the_world(tmp_path):
    ball = (-3.0 + 5, 1.0, -0.7 + 2)  # BALL_M, turned a quarter to the left and moved
    scene = scene_of(pose=(*ball, *NO_ROTATION), room_from_site=Pose((5, 0, 2), from_heading(np.pi / 2)))
    assert middle(magenta(seen(tmp_path, scene, {"a": {}})["a"])) == pytest.approx(on_front(EYE), abs=0.6)


def test_each_eye_has_its_own_view_in_the_order_that_the_screen_states(tmp_path):
    pair = {"stereo": "side-by-side"}
    shown = seen(
        tmp_path,
        scene_of(),
        {
            "l": {"stereo": "left-eye"},
            "r": {"stereo": "right-eye"},
            "pair": pair,
            "quad": {"stereo": "quad-buffered"},
            "swapped": pair | {"eye_order": "right-left"},
            "mirrored": pair | {"mirror": "horizontal"},
        },
        viewer={"eye_spacing": 0.4},
    )
    left, right = (on_front(np.add(EYE, (x, 0, 0))) for x in (-0.2, 0.2))
    assert middle(magenta(shown["l"])) == pytest.approx(left, abs=0.6)
    assert middle(magenta(shown["r"])) == pytest.approx(right, abs=0.6)
    for name, xs in {
        "pair": (left[0], right[0]),
        "quad": (left[0], right[0]),
        "swapped": (right[0], left[0]),
        "mirrored": (200 - left[0], 200 - right[0]),
    }.items():
        halves = np.hsplit(magenta(shown[name]), 2)
        assert [2 * middle(half)[0] for half in halves] == pytest.approx(xs, abs=1.2), name


def test_mirroring_and_the_blend_mask_apply_to_the_whole_picture(tmp_path):
    ramp = np.linspace(0, 255, 200).round()[:, None, None] * np.ones((200, 160, 3))
    ramp[:, :40] = 0
    pygame.image.save(pygame.surfarray.make_surface(ramp), tmp_path / "ramp.png")
    variants = {name: {"mirror": name} for name in ("none", "horizontal", "vertical")}
    variants["both"] = {"mirror": "both", "blend_mask": "ramp.png"}
    shown = seen(tmp_path, scene_of(overlay=(Box(TOP_LEFT, 600, 700, "#ffffff"),)), variants)
    plain = shown["none"]
    assert (shown["horizontal"] == plain[:, ::-1]).all() and (shown["vertical"] == plain[::-1]).all()
    assert np.abs(shown["both"][::-1, ::-1] - plain * ramp.swapaxes(0, 1) / 255).max() <= 2


def test_a_mask_that_is_no_picture_is_refused(tmp_path):
    (tmp_path / "mask.png").write_text("not a picture")
    with pytest.raises(UserError, match=r'site.toml: screen "a": blend_mask: .*mask.png cannot be read'):
        seen(tmp_path, scene_of(), {"a": {"blend_mask": "mask.png"}})


def test_the_overlay_is_on_its_own_screen_and_in_its_area(tmp_path):
    scene = scene_of(
        pose=(0, 0, 9, *NO_ROTATION), overlay=(Box(TOP_LEFT.moved(96, 96), 192, 192, "#ff00ff"),)
    )
    further = {key: [*FRONT[key][:2], -2] for key in ("lower_left", "lower_right", "upper_left")}
    shown = seen(tmp_path, scene, {"a": {}, "b": further}, overlay={"area": [0.5, 0, 1, 0.5]})
    assert middle(magenta(shown["a"])) == pytest.approx((110, 90), abs=0.6)
    assert (magenta(shown["a"]) > 20).sum() == 20 * 20 and not magenta(shown["b"]).any()


def test_the_pattern_marks_the_wand_and_tells_the_eyes_apart(tmp_path):
    wand = (0.6, 1.5, -0.4)
    scene = scene_of(pattern=True, wand=Pose(wand, NO_ROTATION))
    shown = seen(
        tmp_path, scene, {"a": {}, "b": {}, "pair": {"stereo": "side-by-side", "pixels": [800, 320]}}
    )
    red, _, blue = shown["a"][:130].transpose(2, 0, 1)
    assert middle(blue - red - 150) == pytest.approx(on_front(EYE, wand), abs=1)
    assert (shown["a"] != shown["b"]).any() and not magenta(shown["a"]).any()
    halves = np.hsplit(shown["pair"], 2)
    assert [(half[..., 0] - half[..., 1] > 100).any() for half in halves] == [True, False]
