"""Takes a frame from the renderer to the pixels of one window, at a given quality."""

from collections.abc import Sequence

import pygame
from OpenGL import GL

from engine.display.gpu import Canvas
from engine.display.overlay import Size
from engine.display.pacing import Quality
from engine.display.renderer import Renderer
from engine.display.retouch import Retouch
from engine.display.stereo import Display
from engine.display.view import View

WORTHWHILE_SCALE = 0.75  # a picture is drawn smaller only if that saves about half of its pixels
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Screen:
    def __init__(self, hidden_size: Size | None, renderer: Renderer | None = None) -> None:
        """A hidden window may own no pixels, so it gets a canvas of `hidden_size` in their place."""
        name, version = (GL.glGetString(part).decode() for part in (GL.GL_RENDERER, GL.GL_VERSION))
        self.description = f"{name}, OpenGL {version}"
        self.in_software = any(word in name.lower() for word in SOFTWARE_RENDERERS)
        self.renderer = renderer or Renderer()
        self._hidden = Canvas(hidden_size) if hidden_size else None
        self._rough = Canvas((1, 1))  # for a picture that is multisampled, or is to be stretched
        self._pair = Canvas((1, 1))  # two eyes, side by side
        self._spare = Canvas((1, 1))  # takes turns with the pair, if that is retouched
        self._size = hidden_size or (1, 1)

    @property
    def _framebuffer(self) -> int:
        return self._hidden.name if self._hidden else 0

    def fit(self, size: Size) -> None:
        self._hidden = self._hidden and self._hidden.remade(size)

    def reveal(self) -> None:
        """From the hidden canvas, if there is one, to the current window."""
        if self._hidden:
            self._hidden.copy_to(0, self._hidden.size)

    def draw(self, views: Sequence[View], size: Size, quality: Quality, aside: bool = False) -> None:
        """The prepared frame, at this size for each view. One goes to the window, and two to the pair.

        The overlay can then be drawn on top. With `aside` one goes to the pair too, to be retouched.
        """
        whole = (len(views) * size[0], size[1])
        if len(views) == 1 and not aside:
            self._size, target = size, self._framebuffer
        else:
            self._pair = self._pair.remade(whole)
            target = self._pair.name
        scale = quality.most_rows / size[1]
        drawn = (max(round(size[0] * scale), 1), round(size[1] * scale)) if scale < WORTHWHILE_SCALE else size
        rough = quality.samples > 0 or drawn != size
        self._rough = self._rough.remade(
            (len(views) * drawn[0], drawn[1]) if rough else (1, 1), quality.samples
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._rough.name if rough else target)
        self.renderer.draw(views, drawn, quality.samples > 0)
        if rough:
            self._rough.copy_to(target, whole)
            GL.glViewport(0, 0, *whole)

    def retouch(self, retouch: Retouch, eyes: int) -> None:
        """From the pair. One eye goes on to the window, and two stay in the pair."""
        drawn = self._pair
        if eyes == 1:
            self._size = drawn.size
        else:
            self._pair, self._spare = self._spare.remade(drawn.size), drawn
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer if eyes == 1 else self._pair.name)
        retouch.draw(drawn, eyes)

    def deal(self) -> None:
        """From the pair to a quad-buffered window's two back buffers."""
        width, height = self._pair.size[0] // 2, self._pair.size[1]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)
        for side, buffer in enumerate((GL.GL_BACK_LEFT, GL.GL_BACK_RIGHT)):
            GL.glDrawBuffer(buffer)
            self._pair.copy_to(0, (width, height), (side * width, 0, (side + 1) * width, height))
        GL.glDrawBuffer(GL.GL_BACK)

    def confine(self, part: tuple[int, int, int, int] | None) -> None:
        """Until further notice, draw only on this rectangle of pixels."""
        (GL.glEnable if part else GL.glDisable)(GL.GL_SCISSOR_TEST)
        if part:
            GL.glScissor(*part)

    def finish(self) -> None:
        GL.glFinish()

    def combine(self, display: Display, size: Size, top_row: int) -> None:
        """From the pair to the window, whose first row is this far down the screen."""
        self._size = size
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, *size)
        self._pair.colour.bind()
        self.renderer.combine(display, top_row + size[1] - 1)

    def hand_over(self, framebuffer: int, size: Size) -> None:
        """From the pair to a headset's framebuffer, and the middle of the left eye to the window."""
        self._size = size
        self._pair.copy_to(framebuffer, self._pair.size)
        width, height = self._pair.size[0] // 2, self._pair.size[1]
        scale = min(width / size[0], height / size[1])
        x, y = int(width - scale * size[0]) // 2, int(height - scale * size[1]) // 2
        self._pair.copy_to(self._framebuffer, size, (x, y, width - x, height - y))

    def read(self) -> pygame.Surface:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._framebuffer)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        pixels = GL.glReadPixels(0, 0, *self._size, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
        return pygame.image.frombytes(bytes(pixels), self._size, "RGB", flipped=True)
