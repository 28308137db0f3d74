"""The few OpenGL objects that everything is drawn with."""

import functools
import itertools
import struct
from ctypes import c_char_p, c_int, c_ssize_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray
from OpenGL import GL

from engine.display.context import gl_function
from engine.display.mesh import Mesh
from engine.display.overlay import Size
from engine.errors import UserError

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

    def __init__(self) -> None:
        self._in_use = 0
        self._locations: dict[tuple[int, str], int] = {}

    def __missing__(self, name: str) -> int:
        stem, *options = name.split()
        source = "".join((SHADERS / f"{part}.glsl").read_text("utf-8") for part in ("common", stem, "stereo"))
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

    def use(self, name: str, eyes: int) -> None:
        self._in_use = self[name if eyes == 1 else name + " STEREO"]
        GL.glUseProgram(self._in_use)

    def set(self, uniform: str, *values: float) -> None:
        """One to four numbers, for the program in use."""
        if (location := self._locations.get((self._in_use, uniform))) is None:
            location = self._locations[self._in_use, uniform] = GL.glGetUniformLocation(self._in_use, uniform)
        (GL.glUniform1f, GL.glUniform2f, GL.glUniform3f, GL.glUniform4f)[len(values) - 1](location, *values)


class Buffer:
    def __init__(self, target: int = GL.GL_ARRAY_BUFFER) -> None:
        self.name = int(GL.glGenBuffers(1))
        self._target, self._data = target, b""
        self._send = gl_function("glBufferData", c_uint, c_ssize_t, c_char_p, c_uint)

    def bind(self) -> None:
        GL.glBindBuffer(self._target, self.name)

    def fill(self, values: NDArray[Any] | list[float]) -> None:
        """An array as it is, or numbers as singles. What the buffer already holds is not sent again."""
        data = struct.pack(f"{len(values)}f", *values) if isinstance(values, list) else values.tobytes()
        if data != self._data:
            self._data = data
            GL.glBindBuffer(self._target, self.name)
            self._send(self._target, len(data), data, GL.GL_DYNAMIC_DRAW)

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self.name])


class Block(Buffer):
    """The values of one uniform block, for every program."""

    def __init__(self, name: str, vectors: int) -> None:
        super().__init__(GL.GL_UNIFORM_BUFFER)
        self.fill([0.0] * 4 * vectors)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, BLOCKS.index(name), self.name)


class Batch:
    """Instances of one mesh, drawn in one call. They are rows of `instances`, from `first` on."""

    def __init__(self, mesh: Mesh, instances: Buffer, first: int = 0, count: int = 0) -> None:
        self.count = count
        self._eyes = 1
        self._draw = gl_function("glDrawElementsInstanced", c_uint, c_int, c_uint, c_void_p, c_int)
        self._indices = mesh.triangles.size
        self._array = int(GL.glGenVertexArrays(1))
        self._vertices, self._triangles = Buffer(), Buffer(GL.GL_ELEMENT_ARRAY_BUFFER)
        GL.glBindVertexArray(self._array)
        self._triangles.fill(mesh.triangles.astype(np.uint32))
        self._vertices.fill(mesh.vertices.astype(np.float32))
        _declare(VERTEX_LAYOUT, location=0, row=0, divisor=0)
        instances.bind()
        _declare(INSTANCE_LAYOUT, location=len(VERTEX_LAYOUT), row=first, divisor=1)

    def draw(self, eyes: int) -> None:
        """With the program in use. For two eyes, that must be a STEREO one."""
        GL.glBindVertexArray(self._array)
        if eyes != self._eyes:
            self._eyes = eyes
            for index in range(len(INSTANCE_LAYOUT)):
                GL.glVertexAttribDivisor(len(VERTEX_LAYOUT) + index, eyes)
        self._draw(GL.GL_TRIANGLES, self._indices, GL.GL_UNSIGNED_INT, None, self.count * eyes)

    def delete(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        self._vertices.delete()
        self._triangles.delete()


class Stream(Batch):
    """A batch with a buffer of its own, for instances that come and go."""

    def __init__(self, mesh: Mesh) -> None:
        self._instances = Buffer()
        super().__init__(mesh, self._instances)

    def fill(self, instances: list[tuple[float, ...]]) -> None:
        self.count = len(instances)
        if self.count:
            self._instances.fill([*itertools.chain.from_iterable(instances)])


def _declare(layout: tuple[int, ...], location: int, row: int, divisor: int) -> None:
    stride = 4 * sum(layout)
    offset = row * stride
    for index, width in enumerate(layout, location):
        GL.glEnableVertexAttribArray(index)
        GL.glVertexAttribPointer(index, width, GL.GL_FLOAT, False, stride, c_void_p(offset))
        GL.glVertexAttribDivisor(index, divisor)
        offset += 4 * width


class Texture:
    def __init__(self) -> None:
        self.name = int(GL.glGenTextures(1))
        self.bind()
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_CLAMP_TO_EDGE)

    def bind(self) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.name)

    def delete(self) -> None:
        GL.glDeleteTextures(1, [self.name])


class Canvas:
    """Colour and depth to draw on, away from the screen. Without samples, its colour is a texture."""

    def __init__(self, size: Size, samples: int = 0) -> None:
        self.size, self.samples = size, samples
        self.name = int(GL.glGenFramebuffers(1))
        self.colour = Texture()
        self._stores = GL.glGenRenderbuffers(2)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        self._attach(self._stores[0], GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)
        if samples:
            self._attach(self._stores[1], GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0)
        else:
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None)
            GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self.colour.name, 0)
        if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
            raise UserError(f"this computer cannot draw {size[0]}x{size[1]} pixels; choose a smaller size")

    def remade(self, size: Size, samples: int = 0) -> "Canvas":
        """This canvas if it fits, or else a new one in its place."""
        if (size, samples) == (self.size, self.samples):
            return self
        GL.glDeleteFramebuffers(1, [self.name])
        GL.glDeleteRenderbuffers(2, self._stores)
        self.colour.delete()
        return Canvas(size, samples)

    def copy_to(self, framebuffer: int, size: Size, part: tuple[int, int, int, int] | None = None) -> None:
        """All of it, or the part between two corners."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        smoothing = GL.GL_NEAREST if size == self.size and not part else GL.GL_LINEAR
        GL.glBlitFramebuffer(*(part or (0, 0, *self.size)), 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, smoothing)

    def _attach(self, store: int, kind: int, attachment: int) -> None:
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, store)
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, self.samples, kind, *self.size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, store)
