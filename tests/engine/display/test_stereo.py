"""What each eye gets, in every display."""

import math

import numpy as np
import pygame
import pytest
from OpenGL import GL

from engine.display.overlay import CENTRE, TOP_LEFT, Box, Label, Mark, text_width
from engine.display.stereo import Stereo
from engine.display.view import View, project
from engine.display.window import Window
from engine.errors import UserError
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import NO_ROTATION, from_turn
from tests.engine.display.scenes import VIEW, ball, court, snapshot

pytestmark = pytest.mark.display

SIZE = (480, 270)
DISPLAYS = ["side-by-side", "top-bottom", "interlaced", "anaglyph"]
WIDE = Stereo(eye_spacing_m=0.3, convergence_m=3.0)  # so that a wrong eye is many pixels out


@pytest.fixture(scope="module", params=[0, 1], ids=["multisampled", "plain"])
def window(request):
    with Window(SIZE, visible=False, quality=request.param) as window:
        yield window


def pixels(window, things, **shown):
    window.draw(snapshot(things), VIEW, **shown)
    assert GL.glGetError() == GL.GL_NO_ERROR
    return pygame.surfarray.array3d(window.picture()).astype(float)


def share(display, side):
    """Which pixels and channels an eye sees, and the corner and size of its picture in the window."""
    mask, (width, height) = np.zeros((*SIZE, 3), bool), SIZE
    corner, size = (0, 0), SIZE
    if display == "side-by-side":
        corner, size = (side * width // 2, 0), (width // 2, height)
    elif display == "top-bottom":
        corner, size = (0, side * height // 2), (width, height // 2)
    mask[corner[0] : corner[0] + size[0], corner[1] : corner[1] + size[1]] = True
    if display == "interlaced":
        mask[:, 1 - side :: 2] = False
    elif display == "anaglyph":
        mask[..., [0] if side else [1, 2]] = False
    return mask, np.array(corner), np.array(size)


def centre_of(change):
    weights = np.abs(change).sum(axis=2)
    return np.average(np.argwhere(weights > 0) + 0.5, axis=0, weights=weights[weights > 0])


def through_the_screen(point, side, stereo):
    """Where the line from an eye to the point crosses the centre view's rectangle at the convergence."""
    seen = np.array(apply(invert(VIEW.eye), point))
    eye = np.array(((side - 0.5) * stereo.eye_spacing_m, 0, 0))
    x, y, _ = (eye + (seen - eye) * stereo.convergence_m / -seen[2]) / stereo.convergence_m
    return np.array(((x - VIEW.left) / (VIEW.right - VIEW.left), (VIEW.up - y) / (VIEW.up - VIEW.down)))


@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("point", [(0.0, 1.0, -4.0), (1.3, 0.2, -0.5), (0.1, 1.4, 1.3)])
def test_a_point_lands_within_a_pixel_of_its_place_for_each_eye(window, display, swapped, point):
    window.display, window.stereo = display, Stereo(WIDE.eye_spacing_m, WIDE.convergence_m, swapped)
    change = pixels(window, [ball(point, "#ffffff", 0.02)]) - pixels(window, [])
    for side in (0, 1):
        mask, corner, size = share(display, side ^ swapped)
        expected = corner + size * through_the_screen(point, side, WIDE)
        assert math.dist(centre_of(change * mask), expected) < 1


@pytest.mark.parametrize("display", DISPLAYS)
def test_both_eyes_read_the_same_whole_text(window, display):
    window.display, window.stereo = display, WIDE
    label = Label("HIT THE BACK WALL", CENTRE, 24, "#ffffff")
    page = Box(CENTRE, 960, 540, "#000000")
    picture, inks = pixels(window, [], overlay=(page, label)), []
    for side in (0, 1):
        mask, corner, size = share(display, side)
        columns = np.flatnonzero((picture * mask).max(axis=(1, 2)) > 60)
        assert np.ptp(columns) == pytest.approx(text_width(label.text, 24) * size[0] / 960, rel=0.04)
        assert centre_of(picture * mask) == pytest.approx(corner + size / 2, abs=3)
        inks.append(picture[mask].mean())
    assert inks[0] == pytest.approx(inks[1], rel=0.02)


def test_nothing_spills_from_one_half_into_the_other(window):
    window.display, window.stereo = "side-by-side", Stereo(eye_spacing_m=0.0, squeezed=False)
    picture = pixels(window, [*court(), ball((1.7, 1.0, 0.5), diameter=0.5)])
    assert window.size == (240, 270)
    assert window.to_picture((360, 27)) == (0.75, 0.1)
    assert np.abs(picture[:240] - picture[240:]).mean() < 0.3


@pytest.mark.parametrize("values", [{"eye_spacing_m": 63}, {"eye_spacing_m": math.nan}, {"convergence_m": 0}])
def test_impossible_eyes_are_refused(values):
    with pytest.raises(UserError, match="must be"):
        Stereo(**values)


HEADSET_PX = (400, 220)
EYES = (
    View(Pose((-0.03, 1.6, 0.0), from_turn((0.0, 0.1, 0.0))), -1.2, 0.8, -1.1, 0.9),
    View(Pose((0.03, 1.6, 0.0), from_turn((0.0, -0.1, 0.0))), -0.8, 1.2, -1.1, 0.9),
)
PANEL = Pose((0.1, 1.5, -1.5), NO_ROTATION)


@pytest.fixture
def headset(window):
    """Draws into an sRGB texture with no depth, as a runtime hands out, and returns each eye's pixels."""
    texture, framebuffer = GL.glGenTextures(1), int(GL.glGenFramebuffers(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexImage2D(
        GL.GL_TEXTURE_2D, 0, GL.GL_SRGB8_ALPHA8, *HEADSET_PX, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None
    )
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, texture, 0)

    def seen(things=(), marks=(), overlay=(), **options):
        window.draw_eyes(snapshot(things), EYES, marks, overlay, PANEL, framebuffer, HEADSET_PX, **options)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, framebuffer)
        raw = GL.glReadPixels(0, 0, *HEADSET_PX, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
        assert GL.glGetError() == GL.GL_NO_ERROR
        image = pygame.image.frombytes(bytes(raw), HEADSET_PX, "RGB", flipped=True)
        return pygame.surfarray.array3d(image).astype(float).reshape(2, 200, 220, 3)

    return seen


def in_eye(side, point):
    return np.multiply(project(EYES[side], point), (200, 220))


def test_a_headset_gets_each_eye_and_the_window_the_left(window, headset):
    point = (0.3, 1.4, -1.0)
    without = headset()
    mirror = pygame.surfarray.array3d(window.picture()).astype(float)
    change = headset([ball(point, "#ffffff", 0.02)]) - without
    for side in (0, 1):
        assert math.dist(centre_of(change[side]), in_eye(side, point)) < 1
    mirrored = centre_of(pygame.surfarray.array3d(window.picture()) - mirror)
    assert mirrored == pytest.approx((in_eye(0, point) - (100, 110)) * 2.4 + (240, 135), abs=2)


def test_a_panel_hangs_where_it_is_put_and_keeps_its_colours(headset):
    without = headset()
    picture = headset(overlay=(Box(TOP_LEFT.moved(240, 135), 48, 48, "#336699"),), panel_width_m=2.0)
    for side in (0, 1):
        place = in_eye(side, apply(PANEL, (-0.5, 0.28125, 0.0)))
        assert math.dist(centre_of(picture[side] - without[side]), place) < 1
        assert tuple(picture[side][tuple(place.astype(int))]) == (0x33, 0x66, 0x99)


def test_a_blink_fades_everything_to_black(headset):
    shown = {"things": court(), "overlay": (Label("Paused", CENTRE, 90, "#ffffff"),)}
    assert headset(**shown, fade=0.5).mean() == pytest.approx(headset(**shown).mean() / 2, rel=0.02)
    assert headset(**shown, fade=1.0).max() == 0


@pytest.mark.parametrize("second_side", [(0.0, 0.5, 0.0), (0.0, 0.0, -0.5)], ids=["wall", "ceiling"])
def test_a_fence_spans_its_sides_and_fades_in(headset, second_side):
    corner, sides = (-0.5, 2.0, -1.2), ((1.0, 0.0, 0.0), second_side)
    without = headset()
    faint, full = (
        (headset(marks=[Mark("fence", corner, 0.25, "#ffffff", strength, sides)]) - without)[0]
        for strength in (0.5, 1.0)
    )
    corners = [in_eye(0, corner + np.dot((a, b), sides)) for a in (0, 1) for b in (0, 1)]
    drawn = np.argwhere(full.max(axis=2) > 8) + 0.5
    assert drawn.min(axis=0) == pytest.approx(np.min(corners, axis=0), abs=2)
    assert drawn.max(axis=0) == pytest.approx(np.max(corners, axis=0), abs=2)
    assert faint.sum() == pytest.approx(full.sum() / 2, rel=0.05)
