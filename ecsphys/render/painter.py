"""Sends prepared quads to OpenGL 3.3. Import it only once `context.prepare` has run."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ecsphys.render import quads, shaders
from ecsphys.render.atlas import MIP_LEVELS, Atlas, Patch
from ecsphys.render.quads import DrawCall, Family, Floats, Pass

if TYPE_CHECKING:
    from PIL.Image import Image

Viewport = tuple[int, int, int, int]


class Painter:
    """Draws frames in the current context, with one instanced call for each `DrawCall`."""

    def __init__(self, atlas: Atlas, pixel_art: bool = False) -> None:
        self._atlas = atlas
        self._pixel_art = pixel_art
        self._programs: dict[tuple[str, ...], ShaderProgram] = {}
        self._pages: list[int] = []
        self._patches_sent = 0
        self._points_sent: Floats | None = None
        self._layout = _new(gl.glGenVertexArrays)
        self._poses, self._rows = _new(gl.glGenBuffers), _new(gl.glGenBuffers)
        self._corners = _new(gl.glGenTextures)
        gl.glBindVertexArray(self._layout)
        _attribute(self._poses, 0, size=3, stride=3, offset=0)
        for group in range(6):
            _attribute(self._rows, 1 + group, size=4, stride=quads.WIDTH, offset=4 * group)

    def paint(self, passes: Iterable[Pass], viewport: Viewport) -> None:
        """Clear to black, and draw the passes into the viewport."""
        self._send_patches()
        gl.glViewport(*viewport)
        gl.glClearColor(0, 0, 0, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glBindVertexArray(self._layout)
        for view, calls in passes:
            for call in calls:
                program = self._program(call)
                program.use()
                program["view"] = 2 / view.width, 2 / view.height, view.height / viewport[3]
                self._draw(call)

    def capture(self, passes: Iterable[Pass], size: tuple[int, int]) -> Image:
        """Draw into an image of this size, whatever the window's."""
        from PIL import Image

        target, colors = _new(gl.glGenFramebuffers), _new(gl.glGenRenderbuffers)
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        try:
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, colors)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, *size)
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
            gl.glFramebufferRenderbuffer(
                gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, colors
            )
            self.paint(passes, (0, 0, *size))
            gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        finally:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
            _delete(gl.glDeleteFramebuffers, target)
            _delete(gl.glDeleteRenderbuffers, colors)
        return Image.fromarray(pixels[::-1, :, :3])

    def close(self) -> None:
        """Free what it holds on the GPU."""
        _delete(gl.glDeleteTextures, self._corners, *self._pages)
        _delete(gl.glDeleteBuffers, self._poses, self._rows)
        _delete(gl.glDeleteVertexArrays, self._layout)
        for program in self._programs.values():
            program.delete()

    def _draw(self, call: DrawCall) -> None:
        if len(call.points) and call.points is not self._points_sent:
            self._points_sent = call.points
            _send_corners(self._corners, call.points)
        if call.page >= 0:
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._pages[call.page])
        _stream(self._poses, call.poses)
        _stream(self._rows, call.rows)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(call.rows))

    def _program(self, call: DrawCall) -> ShaderProgram:
        family = Family(int(call.rows[0, quads.FAMILY]))
        wanted = {
            family.name: True,
            "POLYGONS": len(call.points) > 0 and call.rows[:, quads.COUNT].any(),
            "TEXTURED": call.page >= 0,
            "PIXEL_ART": self._pixel_art and family is not Family.GLYPH,
        }
        variant = tuple(name for name, on in wanted.items() if on)
        if variant not in self._programs:
            vertex, fragment = shaders.sources(*variant)
            program = ShaderProgram(Shader(vertex, "vertex"), Shader(fragment, "fragment"))
            if "corners" in program.uniforms:
                program["corners"] = 1
            self._programs[variant] = program
        return self._programs[variant]

    def _send_patches(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self._pages += [_new_page(*size) for size in self._atlas.pages[len(self._pages) :]]
        for patch in self._atlas.patches[self._patches_sent :]:
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._pages[patch.page])
            _send_patch(patch)
        self._patches_sent = len(self._atlas.patches)


def _new(generate: Any) -> int:
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def _delete(delete: Any, *names: int) -> None:
    delete(len(names), (gl.GLuint * len(names))(*names))


def _attribute(buffer: int, location: int, size: int, stride: int, offset: int) -> None:
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glEnableVertexAttribArray(location)
    gl.glVertexAttribPointer(location, size, gl.GL_FLOAT, False, 4 * stride, 4 * offset)
    gl.glVertexAttribDivisor(location, 1)


def _stream(buffer: int, values: Floats) -> None:
    values = np.ascontiguousarray(values, np.float32)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, values.nbytes, values.ctypes.data, gl.GL_STREAM_DRAW)


def _send_corners(texture: int, points: Floats) -> None:
    size = shaders.CORNERS_A_ROW, -(-len(points) // shaders.CORNERS_A_ROW)
    padded = np.zeros((size[0] * size[1], 2), np.float32)
    padded[: len(points)] = points
    gl.glActiveTexture(gl.GL_TEXTURE1)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, gl.GL_NEAREST)
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RG32F, *size, 0, gl.GL_RG, gl.GL_FLOAT, padded.ctypes.data
    )
    gl.glActiveTexture(gl.GL_TEXTURE0)


def _new_page(width: int, height: int) -> int:
    page = _new(gl.glGenTextures)
    gl.glBindTexture(gl.GL_TEXTURE_2D, page)
    for level in range(MIP_LEVELS):
        size = width >> level, height >> level
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, level, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None
        )
    for name, value in (
        (gl.GL_TEXTURE_MAX_LEVEL, MIP_LEVELS - 1),
        (gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR),
        (gl.GL_TEXTURE_MAG_FILTER, gl.GL_LINEAR),
        (gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP_TO_EDGE),
        (gl.GL_TEXTURE_WRAP_T, gl.GL_CLAMP_TO_EDGE),
    ):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, name, value)
    return page


def _send_patch(patch: Patch) -> None:
    """Upload each mipmap of one patch: regenerating the whole page's would drop a frame."""
    pixels = patch.pixels
    for level in range(MIP_LEVELS):
        if level:
            tall = pixels[0::2].astype(np.uint16) + pixels[1::2]
            pixels = ((tall[:, 0::2] + tall[:, 1::2] + 2) >> 2).astype(np.uint8)
        pixels = np.ascontiguousarray(pixels)
        place = patch.x >> level, patch.y >> level, pixels.shape[1], pixels.shape[0]
        gl.glTexSubImage2D(
            gl.GL_TEXTURE_2D, level, *place, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data
        )
