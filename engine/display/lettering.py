"""Draws an overlay in one call. Text is set at the size of the screen's own pixels, so it stays crisp."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from engine.display.gpu import Programs, Stream, Texture, rgba
from engine.display.mesh import square
from engine.display.overlay import Box, Overlay, Panel, Size, font, point_size, printable
from engine.spatial.rotation import NO_ROTATION

CAPITAL_HEIGHT = 0.73  # of the font, as a part of its size
STRETCH = 4  # text is set this much too wide and squeezed, so that small letters are evenly spaced


class Lettering:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._items = Stream(square())
        self._sheet = Texture()
        self._shown: tuple[Overlay, Size] | None = None

    def draw(
        self, overlay: Overlay, size: Size, eyes: int, panel: Panel | None = None, point: float | None = None
    ) -> None:
        """Set on a page of `size` pixels, `point` to a point, which covers the picture or else the panel."""
        if not overlay:
            return
        self._sheet.bind()
        if (overlay, size) != self._shown:
            self._lay_out(overlay, size, point or point_size(size))
            self._shown = (overlay, size)
        self._programs.use("overlay PANEL" if panel else "overlay", eyes)
        if panel:
            self._programs.set("panel_centre", *panel.pose.position, panel.width_m / size[0])
            self._programs.set("panel_rotation", *panel.pose.rotation)
        self._items.draw(eyes)

    def _lay_out(self, overlay: Overlay, size: Size, point: float) -> None:
        """Place every item, and pack the labels into rows of one sheet."""
        instances = []
        packed = []
        sheet_x = sheet_y = sheet_height = 0
        for item in overlay:
            if isinstance(item, Box):
                x, y = item.centre.within(size, point)
                width, height = round(item.width * point), round(item.height * point)
                left, top = x - width / 2, y - height / 2
                source = (0.0, 0.0, 0.0, item.radius * point)
            else:
                size_px = max(int(item.size * point + 0.1), 1)  # rounded up, a long line would leave its box
                letters, ascent = _letters(item.text, size_px)
                letters = letters[:, : size[0]]
                height, width = letters.shape
                if sheet_x + width > size[0]:
                    sheet_x, sheet_y = 0, sheet_height
                packed.append((letters, sheet_x, sheet_y))
                source = (sheet_x, sheet_y, 1.0, 0.0)
                sheet_x, sheet_height = sheet_x + width, max(sheet_height, sheet_y + height)
                x, y = item.place.within(size, point)
                left = x - item.align * width
                top = y + CAPITAL_HEIGHT * size_px / 2 - ascent
            shape = (round(left), round(top), width, height)
            instances.append((*size, 0.0, *NO_ROTATION, *shape, *source, *rgba(item.colour)))
        self._items.fill(instances)

        sheet = np.zeros((max(sheet_height, 1), size[0]), np.uint8)
        for letters, x, y in packed:
            sheet[y : y + letters.shape[0], x : x + letters.shape[1]] = letters
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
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
