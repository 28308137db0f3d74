"""Small sites, and the real command run in the test's own process."""

import json
from contextlib import redirect_stdout
from io import StringIO

import numpy as np
import pygame
import tomlkit

from app.cli import command_line

FRONT = {
    "name": "front",
    "lower_left": [-1.5, 0, -1.5],
    "lower_right": [1.5, 0, -1.5],
    "upper_left": [-1.5, 2.4, -1.5],
    "pixels": [200, 160],
}
BALL_M = (0.7, 1.0, -3.0)
WORLD = f"""
gravity = 0
[[object]]
name = "mark"
type = "ball"
radius = 0.1
position = {list(BALL_M)}
colour = "#ff00ff"
tags = ["mark"]
[[object]]
name = "play"
type = "ball"
position = [0, 1, 4]
tags = ["match-ball"]
"""


def write_site(folder, **tables):
    (folder / "site.toml").write_text(tomlkit.dumps(tables))
    return folder / "site.toml"


def write_world(folder):
    (folder / "world.toml").write_text(WORLD)
    return folder / "world.toml"


def run(*arguments):
    with redirect_stdout(StringIO()) as out:
        command_line()([*map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(out.getvalue().splitlines()[-1])


def pixels(picture):
    """Rows of red, green and blue, from a surface or a file."""
    surface = picture if isinstance(picture, pygame.Surface) else pygame.image.load(picture)
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(float)


def magenta(picture):
    red, green, blue = picture.transpose(2, 0, 1)
    return np.clip(np.minimum(red, blue) - green - 10, 0, None)


def middle(weights):
    """In pixels from the top left corner."""
    rows, columns = np.nonzero(weights > 20)
    return np.array([columns.mean(), rows.mean()]) + 0.5


def on_front(eye, point=BALL_M):
    """Where the line of sight goes through FRONT, in its pixels."""
    x, y, _ = np.array(eye) + (np.array(point) - eye) * (-1.5 - eye[2]) / (point[2] - eye[2])
    return np.array([(x + 1.5) / 3 * 200, (2.4 - y) / 2.4 * 160])
