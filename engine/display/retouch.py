"""What a projector needs done to a finished picture: mirroring, and a blend mask."""

import pygame
from OpenGL import GL

from engine.display.gpu import INSTANCE_WIDTH, Canvas, Programs, Stream, Texture
from engine.display.mesh import square

PROGRAM = "repaint RETOUCH"


class Retouch:
    def __init__(self, flips: tuple[bool, bool], mask: pygame.Surface | None) -> None:
        """`flips` are sideways and upside down. The mask lies on the picture as the viewer sees it."""
        self._flips, self._programs, self._square, self._mask = flips, Programs(), Stream(square()), Texture()
        self._square.fill([(0.0,) * INSTANCE_WIDTH])
        size, texels = (mask.size, pygame.image.tobytes(mask, "RGB")) if mask else ((1, 1), b"\xff" * 3)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGB8, *size, 0, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, texels)
        self._programs.use(PROGRAM, 1)
        GL.glUniform1i(GL.glGetUniformLocation(self._programs[PROGRAM], "mask"), 1)

    def draw(self, drawn: Canvas, eyes: int) -> None:
        """Into the bound framebuffer, at the same size."""
        GL.glViewport(0, 0, *drawn.size)
        GL.glDisable(GL.GL_CLIP_DISTANCE0)
        GL.glDisable(GL.GL_BLEND)
        for unit, texture in ((GL.GL_TEXTURE1, self._mask), (GL.GL_TEXTURE0, drawn.colour)):
            GL.glActiveTexture(unit)
            texture.bind()
        self._programs.use(PROGRAM, 1)
        self._programs.set("form", *self._flips, eyes)
        self._square.draw(1)
