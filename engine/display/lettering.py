"""Draws an overlay in one call. Text is set at the size of the screen's own pixels, so it stays crisp."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from engine.display.gpu import POSE_WIDTH, Programs, Stream, rgba
from engine.display.mesh import square
from engine.display.overlay import Box, Overlay, Size, font, point_size, printable

CAPITAL_HEIGHT = 0.73  # of the font, as a part of its size
STRETCH = 4  # text is set this much too wide and squeezed, so that small letters are evenly spaced
NO_POSE = (0.0,) * POSE_WIDTH


class Lettering:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._items = Stream(square())
        self._shown: tuple[Overlay, Size] | None = None
        GL.glBindTexture(GL.GL_TEXTURE_2D, GL.glGenTextures(1))  # the only texture, so it stays bound
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)

    def draw(self, overlay: Overlay, size: Size) -> None:
        if not overlay:
            return
        if (overlay, size) != self._shown:
            self._lay_out(overlay, size)
            self._shown = (overlay, size)
        self._items.draw(self._programs["overlay"])

    def _lay_out(self, overlay: Overlay, size: Size) -> None:
        """Place every item, and pack the labels into rows of one sheet."""
        point = point_size(size)
        instances = []
        packed = []
        sheet_x = sheet_y = sheet_height = 0
        for item in overlay:
            if isinstance(item, Box):
                x, y = item.centre.within(size)
                width, height = round(item.width * point), round(item.height * point)
                left, top = x - width / 2, y - height / 2
                source = (0.0, 0.0, 0.0, item.radius * point)
            else:
                size_px = max(round(item.size * point), 1)
                letters, ascent = _letters(item.text, size_px)
                letters = letters[:, : size[0]]
                height, width = letters.shape
                if sheet_x + width > size[0]:
                    sheet_x, sheet_y = 0, sheet_height
                packed.append((letters, sheet_x, sheet_y))
                source = (sheet_x, sheet_y, 1.0, 0.0)
                sheet_x, sheet_height = sheet_x + width, max(sheet_height, sheet_y + height)
                x, y = item.place.within(size)
                left = x - item.align * width
                top = y + CAPITAL_HEIGHT * size_px / 2 - ascent
            instances.append((*NO_POSE, round(left), round(top), width, height, *source, *rgba(item.colour)))
        self._items.fill(instances)

        sheet = np.zeros((max(sheet_height, 1), size[0]), np.uint8)
        for letters, x, y in packed:
            sheet[y : y + letters.shape[0], x : x + letters.shape[1]] = letters
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_R8, size[0], len(sheet), 0, GL.GL_RED, GL.GL_UNSIGNED_BYTE, sheet
        )


@functools.lru_cache(maxsize=128)
def _letters(text: str, size_px: int) -> tuple[NDArray[np.uint8], int]:
    """How much of each pixel the text covers, from 0 to 255, and how many rows lie above its baseline."""
    text = printable(text)
    size: Any = (STRETCH * size_px, size_px)  # pygame takes a pair, though its types say otherwise
    raw, (width, height) = font().render_raw(text, size=size)
    wide = np.pad(np.frombuffer(raw, np.uint8).reshape(height, width), ((0, 0), (0, -width % STRETCH)))
    cover = wide.reshape(height, wide.shape[1] // STRETCH, STRETCH).mean(axis=2).astype(np.uint8)
    return cover, font().get_rect(text, size=size).y
