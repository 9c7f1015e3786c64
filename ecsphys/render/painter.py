"""Sends prepared quads to OpenGL 3.3. Import it only once `context.prepare` has run."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ecsphys.components.blend import BLENDS
from ecsphys.render import gpu, quads, shaders
from ecsphys.render.atlas import Atlas
from ecsphys.render.effect_painter import EffectPainter
from ecsphys.render.gpu import Surface, Viewport
from ecsphys.render.light_painter import LightPainter
from ecsphys.render.pages import Pages
from ecsphys.render.quads import DrawCall, Family, Floats
from ecsphys.render.steps import Area, Keep, Pass, Retouch, Step

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecsphys.render.lights import Lighting

# The factors of source and destination for the blend modes that need no look at what is behind.
_OVER = gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA
_FACTORS = {
    "multiply over opaque": (gl.GL_DST_COLOR, gl.GL_ONE_MINUS_SRC_ALPHA),
    "screen": (gl.GL_ONE, gl.GL_ONE_MINUS_SRC_COLOR),
    "exclusion": (gl.GL_ONE_MINUS_DST_COLOR, gl.GL_ONE_MINUS_SRC_COLOR),
}
_SAMPLERS = {"corners": gpu.CORNERS_UNIT, "behind": gpu.PICTURE_UNIT, "light": gpu.LIGHT_UNIT}
_CLIP_PLANES = range(gl.GL_CLIP_DISTANCE0, gl.GL_CLIP_DISTANCE0 + 4)


class Painter:
    """Draws frames in the current context, with one instanced call for each `DrawCall`."""

    def __init__(self, atlas: Atlas, pixel_art: bool = False) -> None:
        self.pixel_art = pixel_art
        self._programs: dict[tuple[Any, ...], ShaderProgram] = {}
        self._pages = Pages(atlas)
        self._points_sent: Floats | None = None
        self._layout = gpu.new(gl.glGenVertexArrays)
        self._poses, self._rows = gpu.new(gl.glGenBuffers), gpu.new(gl.glGenBuffers)
        self._corners = gpu.new(gl.glGenTextures)
        self._behind, self._layer = Surface(gpu.PICTURE_UNIT), Surface(gpu.PICTURE_UNIT)
        self._kept = Surface(gpu.KEPT_UNIT)
        self._effects = EffectPainter()
        self._lights: LightPainter | None = None
        self._lighting: Lighting | None = None
        self._target = 0
        gl.glBindVertexArray(self._layout)
        gpu.attribute(self._poses, 0, size=3, stride=3, offset=0)
        for group in range(7):
            gpu.attribute(self._rows, 1 + group, size=4, stride=quads.WIDTH, offset=4 * group)
        gpu.attribute(self._rows, 8, size=1, stride=quads.WIDTH, offset=quads.FAMILY)

    def paint(self, steps: Iterable[Step], viewport: Viewport, target: int = 0) -> None:
        """Clear to black, and paint a frame into the viewport of the bound framebuffer."""
        self._pages.update()
        self._target, self._lighting = target, None
        gl.glEnable(gl.GL_BLEND)
        _clear(1)
        for step in steps:
            if isinstance(step, Pass):
                self._pass(step, viewport)
            elif isinstance(step, Retouch):
                self._retouch(step, viewport)
            elif isinstance(step, Keep):
                self._kept.copy(viewport)
                _clear(1)

    def capture(self, steps: Iterable[Step], size: tuple[int, int]) -> Image:
        """Draw into an image of this size, whatever the window's."""
        from PIL import Image

        target, colors = gpu.new(gl.glGenFramebuffers), gpu.new(gl.glGenRenderbuffers)
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        try:
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, colors)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, *size)
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
            gl.glFramebufferRenderbuffer(
                gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, colors
            )
            self.paint(steps, (0, 0, *size), target)
            gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        finally:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
            gpu.delete(gl.glDeleteFramebuffers, target)
            gpu.delete(gl.glDeleteRenderbuffers, colors)
        return Image.fromarray(pixels[::-1, :, :3])

    def close(self) -> None:
        """Free what it holds on the GPU."""
        gpu.delete(gl.glDeleteTextures, self._corners)
        self._pages.close()
        gpu.delete(gl.glDeleteBuffers, self._poses, self._rows)
        gpu.delete(gl.glDeleteVertexArrays, self._layout)
        for part in (self._behind, self._layer, self._kept, self._effects, self._lights):
            if part is not None:
                part.close()
        for program in self._programs.values():
            program.delete()

    def _pass(self, step: Pass, picture: Viewport) -> None:
        view, calls, area, lighting, effect = step
        viewport = _part(picture, area)
        size = viewport[2:]
        if 0 in size or not (calls or effect):
            return
        if lighting is not None and lighting is not self._lighting:
            self._lights, self._lighting = self._lights or LightPainter(), lighting
            self._lights.paint(lighting, view, size)
        if effect is None:
            self._aim(viewport, picture)
        else:
            self._layer.draw_into(size)
            _clear(0)
        gl.glBindVertexArray(self._layout)
        for call in calls:
            self._draw(call, step, (0, 0, *size) if effect else viewport)
        try:
            if effect is not None:
                self._aim(viewport, picture)
                self._layer.bind()
                gl.glBlendFunc(*_OVER)
                self._effects.paint(effect, size)
        finally:
            gl.glDisable(gl.GL_SCISSOR_TEST)

    def _retouch(self, step: Retouch, picture: Viewport) -> None:
        gl.glViewport(*picture)
        self._behind.copy(picture)
        # The picture stays opaque, whatever alpha the shader gives.
        gl.glBlendFuncSeparate(gl.GL_ONE, gl.GL_ZERO, gl.GL_ZERO, gl.GL_ONE)
        self._effects.paint(step.effect, picture[2:])

    def _aim(self, viewport: Viewport, picture: Viewport) -> None:
        """Draw into a viewport, which may stick out of the picture."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._target)
        gl.glViewport(*viewport)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*picture)

    def _draw(self, call: DrawCall, step: Pass, viewport: Viewport) -> None:
        view = step.view
        blend: str = BLENDS[int(call.rows[0, quads.FLAGS]) // quads.BLEND_STEP]
        if blend == "multiply" and step.effect is None:
            blend = "multiply over opaque"
        if blend in shaders.BLEND_FORMULAS:
            self._behind.copy(viewport)
        gl.glBlendFuncSeparate(*_FACTORS.get(blend, _OVER), *_OVER)
        # The other modes work on what is behind, which has had its light already.
        program = self._program(call, blend, step.lighting is not None and blend == "normal")
        program.use()
        program["view"] = 2 / view.width, 2 / view.height, view.height / viewport[3]
        program["turn"] = math.cos(view.angle), math.sin(view.angle)
        if len(call.points) and call.points is not self._points_sent:
            self._points_sent = call.points
            _send_corners(self._corners, call.points)
        if call.page >= 0:
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._pages.textures[call.page])
        gpu.stream(self._poses, call.poses)
        gpu.stream(self._rows, call.rows)
        planes = _CLIP_PLANES if call.clip else ()
        if planes:
            program["clip"] = call.clip
        for plane in planes:
            gl.glEnable(plane)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(call.rows))
        for plane in planes:
            gl.glDisable(plane)

    def _program(self, call: DrawCall, blend: str, lit: bool) -> ShaderProgram:
        families = call.rows[:, quads.FAMILY]
        family = Family(int(families[0])) if (families == families[0]).all() else None
        wanted = {
            "LIT": lit,
            "CLIPPED": call.clip is not None,
            "POLYGONS": len(call.points) > 0 and call.rows[:, quads.COUNT].any(),
            "TEXTURED": call.page >= 0,
            "PIXEL_ART": self.pixel_art,
        }
        defines = [name for name, on in wanted.items() if on]
        variant = (family, blend, *defines)
        if variant not in self._programs:
            vertex, fragment = shaders.sources(family, blend, *defines)
            program = ShaderProgram(Shader(vertex, "vertex"), Shader(fragment, "fragment"))
            for name in _SAMPLERS.keys() & program.uniforms.keys():
                program[name] = _SAMPLERS[name]
            self._programs[variant] = program
        return self._programs[variant]


def _clear(alpha: float) -> None:
    gl.glClearColor(0, 0, 0, alpha)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)


def _part(picture: Viewport, area: Area) -> Viewport:
    """Each side is rounded by itself, so that viewports which meet leave no gap."""
    x, y, width, height = picture
    left, bottom, right, top = (
        round(a * b) for a, b in zip(area, (width, height) * 2, strict=True)
    )
    return x + left, y + bottom, right - left, top - bottom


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
