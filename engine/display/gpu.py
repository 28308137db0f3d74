"""The few OpenGL objects that everything is drawn with."""

import ctypes
import functools
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_5, GL_3_1  # the same calls, without the costly handling of arrays

from engine.display.mesh import Mesh
from engine.display.overlay import Size

Singles = NDArray[np.float32]

SHADERS = Path(__file__).with_name("shaders")
# The widths of the inputs that common.glsl declares, in the order of their locations.
INSTANCE_LAYOUT = (3, 4, 4, 4, 4)  # position, rotation, shape, extra, colour
VERTEX_LAYOUT = (3, 3, 4, 1)  # corner, normal, paint, bone
INSTANCE_WIDTH = sum(INSTANCE_LAYOUT)
POSE_WIDTH = 7
BLOCKS = ("Camera", "Room", "Skeleton")  # uniform blocks, in the order of their binding points


@functools.lru_cache(maxsize=256)
def rgba(colour: str) -> tuple[float, ...]:
    """From "#rrggbb" or "#rrggbbaa" to four numbers from 0 to 1, still in sRGB."""
    return pygame.Color(colour).normalize()


class Programs(dict[str, int]):
    """Shader programs, compiled on first use. "plate WOOD" is plate.glsl with WOOD defined."""

    def __missing__(self, name: str) -> int:
        stem, *options = name.split()
        source = "".join((SHADERS / f"{part}.glsl").read_text("utf-8") for part in ("common", stem))
        program: int = GL.glCreateProgram()
        for stage, kind in (("VERTEX", GL.GL_VERTEX_SHADER), ("FRAGMENT", GL.GL_FRAGMENT_SHADER)):
            defines = "".join(f"#define {option}\n" for option in (stage, *options))
            shader = GL.glCreateShader(kind)
            GL.glShaderSource(shader, f"#version 330 core\n{defines}{source}")
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise RuntimeError(f"shader {name}: {GL.glGetShaderInfoLog(shader)!r}")
            GL.glAttachShader(program, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(program)
        if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
            raise RuntimeError(f"shader {name}: {GL.glGetProgramInfoLog(program)!r}")
        for binding, block in enumerate(BLOCKS):
            if (index := GL.glGetUniformBlockIndex(program, block)) != GL.GL_INVALID_INDEX:
                GL.glUniformBlockBinding(program, index, binding)
        self[name] = program
        return program


class Buffer:
    def __init__(self, target: int = GL.GL_ARRAY_BUFFER) -> None:
        self.name = int(GL.glGenBuffers(1))
        self._target = target

    def bind(self) -> None:
        GL.glBindBuffer(self._target, self.name)

    def fill(self, values: ArrayLike, dtype: type[np.generic] = np.float32) -> None:
        data = np.asarray(values, dtype).tobytes()
        self.bind()
        GL_1_5.glBufferData(self._target, len(data), data, GL.GL_DYNAMIC_DRAW)

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self.name])


class Block(Buffer):
    """The values of one uniform block, for every program."""

    def __init__(self, name: str, vectors: int) -> None:
        super().__init__(GL.GL_UNIFORM_BUFFER)
        self.fill(np.zeros((vectors, 4)))
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, BLOCKS.index(name), self.name)


class Batch:
    """Instances of one mesh, drawn in one call. They are rows of `instances`, from `first` on."""

    def __init__(self, mesh: Mesh, instances: Buffer, first: int = 0, count: int = 0) -> None:
        self.count = count
        self._indices = mesh.triangles.size
        self._array = int(GL.glGenVertexArrays(1))
        self._vertices, self._triangles = Buffer(), Buffer(GL.GL_ELEMENT_ARRAY_BUFFER)
        GL.glBindVertexArray(self._array)
        self._triangles.fill(mesh.triangles, np.uint16)
        self._vertices.fill(mesh.vertices)
        _declare(VERTEX_LAYOUT, location=0, row=0, divisor=0)
        instances.bind()
        _declare(INSTANCE_LAYOUT, location=len(VERTEX_LAYOUT), row=first, divisor=1)

    def draw(self, program: int) -> None:
        GL.glUseProgram(program)
        GL.glBindVertexArray(self._array)
        GL_3_1.glDrawElementsInstanced(GL.GL_TRIANGLES, self._indices, GL.GL_UNSIGNED_SHORT, None, self.count)

    def delete(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        self._vertices.delete()
        self._triangles.delete()


class Stream(Batch):
    """A batch with a buffer of its own, for instances that come and go."""

    def __init__(self, mesh: Mesh) -> None:
        self._instances = Buffer()
        super().__init__(mesh, self._instances)

    def fill(self, instances: Singles | list[tuple[float, ...]]) -> None:
        self.count = len(instances)
        if self.count:
            self._instances.fill(instances)


def _declare(layout: tuple[int, ...], location: int, row: int, divisor: int) -> None:
    stride = 4 * sum(layout)
    offset = row * stride
    for index, width in enumerate(layout, location):
        GL.glEnableVertexAttribArray(index)
        GL.glVertexAttribPointer(index, width, GL.GL_FLOAT, False, stride, ctypes.c_void_p(offset))
        GL.glVertexAttribDivisor(index, divisor)
        offset += 4 * width


class Canvas:
    """Colour and depth to draw on, away from the screen."""

    def __init__(self, size: Size, samples: int = 0) -> None:
        self.size, self.samples = size, samples
        self.name = int(GL.glGenFramebuffers(1))
        self._stores = GL.glGenRenderbuffers(2)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        kinds = ((GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0), (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT))
        for store, (kind, attachment) in zip(self._stores, kinds, strict=True):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, store)
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, kind, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, store)

    def copy_to(self, framebuffer: int, size: Size) -> None:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        smoothing = GL.GL_NEAREST if size == self.size else GL.GL_LINEAR
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, smoothing)

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self.name])
        GL.glDeleteRenderbuffers(2, self._stores)
