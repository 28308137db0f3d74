"""What the pixels show, offscreen."""

import math

import msgspec
import numpy as np
import pygame
import pytest
from OpenGL import GL

from engine.display.overlay import CENTRE, TOP_RIGHT, Box, Label, Mark, text_width
from engine.display.view import View, looking_at, perspective, project
from engine.display.window import Window
from engine.snapshot import Contact, Effects, Evidence, Flow, Line, Score, Segment, Thing
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.rotation import NO_ROTATION, from_turn
from tests.engine.display.scenes import QUARTER, VIEW, ball, court, plate, player, snapshot

pytestmark = pytest.mark.display

SIZE = (480, 270)
AHEAD = perspective(ORIGIN, math.radians(50), 16 / 9)


@pytest.fixture(scope="module", params=[0, 1], ids=["multisampled", "plain"])
def draw(request):
    with Window(SIZE, visible=False, quality=request.param) as window:

        def pixels(*shown, view=VIEW, marks=(), overlay=()):
            """The last of these snapshots, with no traces of an earlier test. Indexed by x, then y."""
            for one in (snapshot([]), *shown):
                window.draw(one, view, marks, overlay)
            assert GL.glGetError() == GL.GL_NO_ERROR
            return pygame.surfarray.array3d(window.picture()).astype(int)

        yield pixels


def changed(before, after, by=12):
    """The centres of the pixels that differ."""
    return np.argwhere(np.abs(after - before).max(axis=2) > by) + 0.5


def middle(pixels):
    return (pixels.min(axis=0) + pixels.max(axis=0)) / 2


def place(view, point):
    return np.multiply(project(view, point), SIZE)


def colour_at(picture, view, point):
    return picture[tuple(place(view, point).astype(int))]


@pytest.mark.parametrize("view", [VIEW, View(VIEW.eye, -0.5, 1.1, -0.6, 0.3)], ids=["centred", "lopsided"])
@pytest.mark.parametrize("point", [(0.0, 1.0, -4.0), (1.3, 0.2, -0.5), (-0.6, 1.4, 0.3)])
def test_a_ball_lands_within_a_pixel_of_its_computed_place(draw, view, point):
    drawn = changed(draw(snapshot([]), view=view), draw(snapshot([ball(point)]), view=view))
    assert math.dist(middle(drawn), place(view, point)) < 1


@pytest.mark.parametrize("kind", ["landing", "target", "pointer"])
def test_a_mark_lands_within_a_pixel_of_its_computed_place(draw, kind):
    point, empty = (0.8, 0.0, -1.0), snapshot(court())
    drawn = changed(draw(empty), draw(empty, marks=[Mark(kind, point, 0.12, "#00ff00")]))
    width, height = np.ptp(drawn, axis=0)
    assert math.dist(middle(drawn), place(VIEW, point)) < 1
    assert (height < 0.7 * width) == (kind == "landing")


def test_the_ball_is_easy_to_see_at_the_far_wall(draw):
    without, with_ball = draw(snapshot(court())), draw(snapshot([*court(), ball((0.5, 1.5, -4.1))]))
    assert len(changed(without, with_ball, by=100)) >= 16


def test_the_shadow_is_straight_below_the_ball_on_the_nearest_floor(draw):
    room = [*court(), plate("shelf", (1, 1), (-1.0, 0.6, -2.0))]
    without = draw(snapshot(room))
    for x, floor_y in ((1.0, 0.0), (-1.0, 0.6)):
        drawn = changed(without, draw(snapshot([*room, ball((x, 1.6, -2.0))])))
        shadow = drawn[drawn[:, 1] > place(VIEW, (x, 1.3, -2.0))[1]]
        assert math.dist(middle(shadow), place(VIEW, (x, floor_y, -2.0))) < 1.5


def test_spin_shows(draw):
    still, turned = (
        draw(snapshot([ball((0, 0, -0.4), rotation=from_turn((angle, 0, 0)))]), view=AHEAD)
        for angle in (0, 1)
    )
    assert len(changed(still, turned)) > 100


def test_a_wall_hides_the_play_only_from_its_front(draw):
    def ball_colour(tilt, finish):
        wall = plate("wall", (4, 4), (0, 0, -1), (tilt, 0, 0), "#ff0000", finish)
        return colour_at(
            draw(snapshot([wall, ball((0, 0, -2), "#00ff00", 0.3)]), view=AHEAD), AHEAD, (0, 0, -2)
        )

    clear = colour_at(draw(snapshot([ball((0, 0, -2), "#00ff00", 0.3)]), view=AHEAD), AHEAD, (0, 0, -2))
    assert list(ball_colour(-QUARTER, "paint")) == list(clear)
    assert ball_colour(QUARTER, "glass")[1] > 0.8 * clear[1]
    assert list(ball_colour(QUARTER, "paint")) != list(clear)


def test_the_ball_shows_through_the_body(draw):
    body, _ = player(chest=(0.0, 0.2, -1.5))
    without, behind = (draw(snapshot(things, [body]), view=AHEAD) for things in ([], [ball((0, 0, -3))]))
    assert math.dist(middle(changed(without, behind)), place(AHEAD, (0, 0, -3))) < 1


def test_a_line_is_painted_where_it_is_given_in_the_plate(draw):
    stripe = Line((0.5, -1.0), (0.5, 0.0), 0.2, "#ff0000")
    picture = draw(
        snapshot([plate("wall", (4, 2), (0, 0, -3), (QUARTER, 0, 0), lines=(stripe,))]), view=AHEAD
    )
    red = np.argwhere(picture[..., 0] > 2 * picture[..., 1] + 20) + 0.5
    assert red.min(axis=0) == pytest.approx(place(AHEAD, (0.4, 1.0, -3)), abs=1.5)
    assert red.max(axis=0) == pytest.approx(place(AHEAD, (0.6, 0.0, -3)), abs=1.5)


def test_light_is_linear_and_the_picture_is_srgb(draw):
    def linear(grey):
        wall = plate("wall", (4, 4), (0, 0, -3), (QUARTER, 0, 0), "#" + f"{grey:02x}" * 3)
        shown = colour_at(draw(snapshot([wall]), view=AHEAD), AHEAD, (0.3, 0.3, -3))[1]
        return [((value / 255 + 0.055) / 1.055) ** 2.4 for value in (grey, shown)]

    (dark, dark_shown), (pale, pale_shown) = linear(90), linear(250)
    assert dark_shown / pale_shown == pytest.approx(dark / pale, rel=0.05)


@pytest.mark.parametrize("shape", ["racquet", "disc"])
def test_a_round_head_has_the_size_of_its_thing(draw, shape):
    head = Thing("head", shape, (0.3, 0.01, 0.3), "#ffffff"), Pose((0, 0, -1), from_turn((QUARTER, 0, 0)))
    drawn = changed(draw(snapshot([]), view=AHEAD), draw(snapshot([head]), view=AHEAD))
    assert drawn.max(axis=0) == pytest.approx(place(AHEAD, (0.15, -0.15, -1)), abs=1)
    assert drawn[:, 1].min() == pytest.approx(place(AHEAD, (0, 0.15, -1))[1], abs=1)


def test_guessed_segments_are_not_drawn(draw):
    evidence = tuple(Evidence.MEASURED if part == Segment.HAND else Evidence.GUESSED for part in Segment)
    body, _ = player(evidence=evidence)
    drawn = changed(draw(snapshot([])), draw(snapshot([], [body])))
    assert np.abs(drawn - place(VIEW, body.poses[Segment.HAND, :3])).max() < 15


def test_the_head_is_left_out_for_the_eye_inside_it(draw):
    body, _ = player(chest=(0.0, 1.4, 0.0))
    view = perspective(looking_at((0.0, 1.65, 0.15), (0.0, 1.9, -1.0)), 0.8, 16 / 9)
    assert len(changed(draw(snapshot([]), view=view), draw(snapshot([], [body]), view=view))) == 0


def test_legs_reach_the_floor_and_a_waist_high_floor_has_none(draw):
    view = perspective(Pose((0.0, 0.0, 4.0), NO_ROTATION), 1.0, 16 / 9)
    empty = draw(snapshot([]), view=view)
    for chest_m in (1.5, 1.2, 0.42):
        drawn = changed(empty, draw(snapshot([], [player((0.0, chest_m, 0.0))[0]]), view=view))
        assert drawn[:, 1].max() == pytest.approx(SIZE[1] / 2, abs=4)


def test_a_deep_crouch_keeps_its_legs(draw):
    upright, low = (player((0.0, chest_m, -1.0))[0] for chest_m in (1.4, 0.75))
    crouching = draw(snapshot([], [upright]), snapshot([], [low], time_s=0.5))
    legs = changed(draw(snapshot([], [low])), crouching)
    assert legs[:, 1].max() == pytest.approx(place(VIEW, (0.0, 0.0, -0.95))[1], abs=4)


def test_a_left_handed_body_is_the_mirror_image(draw):
    right, _ = player(chest=(0.0, 0.2, -2.0))
    left = msgspec.structs.replace(right, poses=right.poses * (-1, 1, 1, 1, -1, -1, 1), left_handed=True)
    empty = draw(snapshot([]), view=AHEAD)
    one, other = ({*map(tuple, changed(empty, draw(snapshot([], [b]), view=AHEAD)))} for b in (right, left))
    assert len(one ^ {(SIZE[0] - x, y) for x, y in other}) < 0.05 * len(one)


def flight(xs):
    return [snapshot([ball((x, 0, -2))], time_s=frame / 60) for frame, x in enumerate(xs)]


def test_a_flying_ball_has_a_trail_and_a_served_one_has_none(draw):
    alone = draw(*flight([0.4]), view=AHEAD)
    trail = changed(alone, draw(*flight([0.0, 0.1, 0.2, 0.3, 0.4]), view=AHEAD))
    assert trail[:, 0].min() < place(AHEAD, (0.1, 0, -2))[0]
    assert len(changed(alone, draw(*flight([-1.0, -0.99, -0.98, 0.4]), view=AHEAD))) == 0


def test_a_hit_leaves_a_mark_that_fades(draw):
    room, point = [*court(), ball((0, 1, 0))], (1.0, 1.0, -4.2)
    hit = snapshot(room, contacts=(Contact(0.0, "front", "ball", point, (0, 0, 1), 9.0),))
    clean = draw(snapshot(room))
    assert math.dist(middle(changed(clean, draw(hit, snapshot(room, time_s=0.5)))), place(VIEW, point)) < 1
    assert len(changed(clean, draw(hit, snapshot(room, time_s=3.0)))) == 0


def test_all_of_ten_thousand_balls_are_drawn(draw):
    points = [(x / 100 - 0.5, y / 100 - 0.5, -2.0) for x in range(100) for y in range(100)]
    drawn = changed(draw(snapshot([]), view=AHEAD), draw(snapshot([*map(ball, points)]), view=AHEAD))
    assert len(drawn) > np.prod(place(AHEAD, (0.5, -0.5, -2)) - place(AHEAD, (-0.5, 0.5, -2)))
    assert middle(drawn) == pytest.approx(place(AHEAD, (-0.005, -0.005, -2)), abs=2)


def test_a_box_keeps_its_colour_and_its_corner(draw):
    box = Box(TOP_RIGHT.moved(-60, 30), 80, 20, "#336699")
    picture = draw(snapshot([]), overlay=(box,))
    drawn = np.argwhere((picture == (0x33, 0x66, 0x99)).all(axis=2))
    assert (*drawn.min(axis=0), *drawn.max(axis=0)) == (430, 10, 469, 19)


@pytest.mark.parametrize("size", [18, 24, 60])
def test_a_label_is_centred_and_as_wide_as_measured(draw, size):
    label = Label("HIT THE BACK WALL", CENTRE, size, "#ffffff")
    drawn = changed(draw(snapshot([])), draw(snapshot([]), overlay=(label,)), by=100)
    assert middle(drawn) == pytest.approx((240, 135), abs=1.5)
    assert np.ptp(drawn[:, 0]) == pytest.approx(text_width(label.text, size) / 2, rel=0.03)


@pytest.mark.parametrize("text", ["", " ", "a\0b\n", "é 漢 🎾", "\udc80", "w" * 500])
def test_odd_text_spoils_nothing_else(draw, text):
    other = Label("Serve", TOP_RIGHT.moved(-100, 40), 30, "#ffffff")
    expected = draw(snapshot([]), overlay=(other,))
    picture = draw(snapshot([]), overlay=(Label(text, CENTRE, 20, "#ffffff"), other))
    assert (picture[:, :100] == expected[:, :100]).all()


def test_the_opponent_has_another_shirt_and_is_seen_through_when_in_the_way(draw):
    me, _ = player(chest=(0.0, 0.3, -4.0))
    beside, between = (player(chest=chest)[0] for chest in ((1.5, 0.3, -4.0), (0.0, 0.2, -2.0)))
    picture = draw(snapshot([], [me, beside]), view=AHEAD)
    mine, theirs = (colour_at(picture, AHEAD, (x, 0.02, -3.9)) for x in (0.0, 1.46))
    assert mine[1] > 2 * mine[0] and theirs[0] > 1.5 * theirs[1]
    covered = colour_at(draw(snapshot([], [me, between]), view=AHEAD), AHEAD, (0.0, 0.02, -3.9))
    assert 10 < math.dist(covered, mine) < 0.5 * math.dist(theirs, mine)


@pytest.mark.parametrize(
    ("before", "after", "side"),
    [
        (Score(rally=1), Score(rally=8), -1),
        (Score(best=1), Score(best=8), 1),
        (Score(server="player"), Score(server="player", points=(7, 0)), -1),
        (Score(server="player"), Score(server="player", games=(0, 1)), 1),
        (Score(balls=20), Score(balls=19), 1),
    ],
)
def test_the_score_shows_on_the_front_wall(draw, before, after, side):
    view = perspective(looking_at((0.0, 1.3, -1.0), (0.0, 1.3, -4.2)), 1.0, 16 / 9)
    shown = (draw(msgspec.structs.replace(snapshot(court()), score=s), view=view) for s in (before, after))
    drawn = changed(*shown)
    assert len(drawn) > 4
    assert (side * (drawn[:, 0] - SIZE[0] / 2) > 0).all()
    assert (drawn[:, 1] < SIZE[1] / 2).all()


def test_the_scoreboard_keeps_clear_of_a_line(draw):
    line = Line((-3.0, -1.5), (3.0, -1.5), 0.1, "#ff0000")
    wall = plate("front", (6, 6), (0, 0, -7), (QUARTER, 0, 0), lines=(line,))
    picture = draw(snapshot([wall]), view=AHEAD)
    red, green, _ = colour_at(picture, AHEAD, (0.0, 1.5, -7.0))
    assert red > 2 * green + 100
    assert picture[SIZE[0] // 2, 20 : SIZE[1] // 2].sum(axis=1).min() < 100


def showing(thing, **effects):
    alone = snapshot([(thing, Pose((0.0, 0.0, -3.0), NO_ROTATION))])
    return msgspec.structs.replace(alone, effects=Effects(**{"clock_s": 0.0, **effects}))


@pytest.mark.parametrize("shape", ["solid", "field", "trigger", "portal"])
@pytest.mark.parametrize("form", ["box", "sphere", "cylinder"])
def test_each_shape_fills_its_size(draw, shape, form):
    thing = Thing("it", shape, (2.0, 1.0, 0.01), "#ff8000", form=form)
    drawn = changed(draw(view=AHEAD), draw(showing(thing), view=AHEAD))
    corners = np.array([place(AHEAD, (-1, 0.5, -3)), place(AHEAD, (1, -0.5, -3))])
    assert np.array([drawn.min(axis=0), drawn.max(axis=0)]) == pytest.approx(corners, abs=10)


def test_a_fields_streaks_run_and_a_value_colours_a_ball(draw):
    field = Thing("wind", "field", (2.0, 1.0, 1.0), "#ffffff", flow=Flow((3.0, 0.0, 0.0), 0.0, 0.0))
    assert len(changed(*(draw(showing(field, clock_s=time_s), view=AHEAD) for time_s in (0.0, 0.2)))) > 100
    red = draw(showing(ball((0, 0, 0), diameter=1.0)[0], colours=b"\xff\0\0"), view=AHEAD)
    assert colour_at(red, AHEAD, (0.1, -0.2, -3)).argmax() == 0


def test_an_animation_shows_one_model_at_a_time_and_a_lost_one_shows_its_shape(draw, tmp_path):
    for name, x in (("left", -1), ("right", 1)):
        (tmp_path / f"{name}.obj").write_text(f"v {x} 0 0\nv {x + 0.5} 0 0\nv {x} 0.5 0\nf 1 2 3\n")
    models = (str(tmp_path / "left.obj"), str(tmp_path / "right.obj"))
    thing, empty = Thing("it", "solid", (0.3, 0.3, 0.3), "#ff8000", models=models), draw(view=AHEAD)
    for frame, x in enumerate((-0.75, 1.25)):
        drawn = changed(empty, draw(showing(thing, frames=((0, frame),)), view=AHEAD))
        assert middle(drawn) == pytest.approx(place(AHEAD, (x, 0.25, -3)), abs=3)
    lost = msgspec.structs.replace(thing, models=(str(tmp_path / "gone.obj"),))
    drawn = changed(empty, draw(showing(lost), view=AHEAD))
    assert middle(drawn) == pytest.approx(place(AHEAD, (0, 0, -3)), abs=3)
