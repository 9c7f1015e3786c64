"""OpenGL's objects, as the painters use them. Import it only once `context.prepare` has run."""

from __future__ import annotations

import ctypes
from typing import Any, TypeAlias

import numpy as np
from pyglet import gl

from ecsphys.render.quads import Floats

Viewport: TypeAlias = tuple[int, int, int, int]
"""The left, bottom, width and height, in pixels."""

# Texture units.
PAGE_UNIT, CORNERS_UNIT, PICTURE_UNIT, LIGHT_UNIT, SHADOW_UNIT, KEPT_UNIT = range(6)
FIRST_FREE_UNIT = 6


def new(generate: Any) -> int:
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def delete(function: Any, *names: int) -> None:
    function(len(names), (gl.GLuint * len(names))(*names))


def attribute(buffer: int, location: int, size: int, stride: int, offset: int) -> None:
    """Declare an input that has one value for each instance. Lengths are in floats."""
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glEnableVertexAttribArray(location)
    gl.glVertexAttribPointer(location, size, gl.GL_FLOAT, False, 4 * stride, 4 * offset)
    gl.glVertexAttribDivisor(location, 1)


def stream(buffer: int, values: Floats) -> None:
    values = np.ascontiguousarray(values, np.float32)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, values.nbytes, values.ctypes.data, gl.GL_STREAM_DRAW)


def fill_texture(
    storage: int, size: tuple[int, int], wrap: int, address: int | None = None
) -> None:
    """Give the bound texture a size, and perhaps RGBA bytes. It is smoothed, and has no mipmaps."""
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, storage, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, address
    )
    for name, value in (
        (gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR),
        (gl.GL_TEXTURE_MAG_FILTER, gl.GL_LINEAR),
        (gl.GL_TEXTURE_WRAP_S, wrap),
        (gl.GL_TEXTURE_WRAP_T, wrap),
    ):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, name, value)


class Surface:
    """A texture on one unit that can be drawn into, or filled from what has been drawn."""

    def __init__(self, unit: int, storage: int = gl.GL_RGBA8) -> None:
        self._unit, self._storage = unit, storage
        self._texture, self._framebuffer = new(gl.glGenTextures), new(gl.glGenFramebuffers)
        self._size = 0, 0

    def bind(self) -> None:
        """Let shaders read it."""
        self._select()
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def draw_into(self, size: tuple[int, int]) -> int:
        """Send drawing here, and return the framebuffer."""
        self._fit(size)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture2D(
            gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0
        )
        gl.glViewport(0, 0, *size)
        return self._framebuffer

    def copy(self, viewport: Viewport) -> None:
        """Take a part of what has been drawn."""
        self._fit(viewport[2:])
        gl.glCopyTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, *viewport)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def close(self) -> None:
        delete(gl.glDeleteFramebuffers, self._framebuffer)
        delete(gl.glDeleteTextures, self._texture)

    def _select(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + self._unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)

    def _fit(self, size: tuple[int, int]) -> None:
        self._select()
        if size != self._size:
            self._size = size
            fill_texture(self._storage, size, gl.GL_CLAMP_TO_EDGE)
