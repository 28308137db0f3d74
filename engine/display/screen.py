"""Takes a frame from the renderer to the pixels of one window, at a given quality."""

from collections.abc import Sequence

import pygame
from OpenGL import GL

from engine.display.gpu import Canvas
from engine.display.overlay import Mark, Overlay, Size
from engine.display.pacing import Quality
from engine.display.renderer import Renderer
from engine.display.view import View
from engine.snapshot import Snapshot

WORTHWHILE_SCALE = 0.75  # a picture is drawn smaller only if that saves about half of its pixels
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Screen:
    def __init__(self, hidden_size: Size | None) -> None:
        """A hidden window may own no pixels, so it gets a canvas of `hidden_size` in their place."""
        name, version = (GL.glGetString(part).decode() for part in (GL.GL_RENDERER, GL.GL_VERSION))
        self.description = f"{name}, OpenGL {version}"
        self.in_software = any(word in name.lower() for word in SOFTWARE_RENDERERS)
        self._renderer = Renderer()
        self._framebuffer = Canvas(hidden_size).name if hidden_size else 0
        self._canvas: Canvas | None = None
        self._size = hidden_size or (1, 1)

    def draw(
        self,
        snapshot: Snapshot,
        view: View,
        marks: Sequence[Mark],
        overlay: Overlay,
        size: Size,
        quality: Quality,
    ) -> None:
        self._size = size
        self._renderer.prepare(snapshot, marks)
        canvas = self._canvas_for(size, quality)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, canvas.name if canvas else self._framebuffer)
        self._renderer.draw(view, canvas.size if canvas else size, quality.samples > 0)
        if canvas:
            canvas.copy_to(self._framebuffer, size)
        self._renderer.draw_overlay(overlay, view, size)

    def read(self) -> pygame.Surface:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._framebuffer)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        pixels = GL.glReadPixels(0, 0, *self._size, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
        return pygame.image.frombytes(bytes(pixels), self._size, "RGB", flipped=True)

    def _canvas_for(self, size: Size, quality: Quality) -> Canvas | None:
        """None where the court can be drawn straight into the window."""
        scale = quality.most_rows / size[1]
        scaled = (
            (max(round(size[0] * scale), 1), round(size[1] * scale)) if scale < WORTHWHILE_SCALE else size
        )
        if self._canvas and (self._canvas.size, self._canvas.samples) != (scaled, quality.samples):
            self._canvas.delete()
            self._canvas = None
        if not self._canvas and (quality.samples or scaled != size):
            self._canvas = Canvas(scaled, quality.samples)
        return self._canvas
