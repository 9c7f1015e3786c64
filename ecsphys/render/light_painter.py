"""Draws a view's light into a texture. Import it only once `context.prepare` has run."""

from __future__ import annotations

import math
from itertools import pairwise

from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ecsphys.render import gpu, lights
from ecsphys.render import light_shaders as glsl
from ecsphys.render.gpu import Surface
from ecsphys.render.lights import Lighting
from ecsphys.render.quads import Floats, View
from ecsphys.world.drawing import EDGE_WIDTH

# Light varies slowly, so a taller picture shares each texel of it among several pixels.
MOST_LINES = 540
# The least softness, in texels. It smooths the edge of a hard shadow.
LEAST_SOFTNESS = 0.75
# Float32 keeps a flame smooth for this many seconds, and then its time starts again.
FLICKER_PERIOD = 3600.0


class LightPainter:
    """All the lights without shadows take one draw call, and each of the others takes two."""

    def __init__(self) -> None:
        self._light = Surface(gpu.LIGHT_UNIT, gl.GL_RGBA16F)
        self._shadows = Surface(gpu.SHADOW_UNIT)
        self._light_program = _program(glsl.LIGHT_VERTEX, glsl.LIGHT_FRAGMENT)
        self._shadow_program = _program(glsl.SHADOW_VERTEX, glsl.SHADOW_FRAGMENT)
        self._light_program["shadows"] = gpu.SHADOW_UNIT
        self._buffer = gpu.new(gl.glGenBuffers)
        self._light_layout = gpu.new(gl.glGenVertexArrays)
        gl.glBindVertexArray(self._light_layout)
        for group in range(3):
            gpu.attribute(self._buffer, group, size=4, stride=lights.WIDTH, offset=4 * group)
        self._shadow_layout = gpu.new(gl.glGenVertexArrays)
        gl.glBindVertexArray(self._shadow_layout)
        gpu.attribute(self._buffer, 0, size=4, stride=EDGE_WIDTH, offset=0)
        gpu.attribute(self._buffer, 1, size=3, stride=EDGE_WIDTH, offset=4)

    def paint(self, lighting: Lighting, view: View, pixels: tuple[int, int]) -> None:
        """Leave the light on its texture unit. The caller must bind its own target again."""
        shrink = math.ceil(pixels[1] / MOST_LINES)
        size = math.ceil(pixels[0] / shrink), math.ceil(pixels[1] / shrink)
        for program in (self._light_program, self._shadow_program):
            program["to_clip"] = 2 / view.width, 2 / view.height
            program["turn"] = math.cos(view.angle), math.sin(view.angle)
        self._shadow_program["size"] = size
        self._light_program["time"] = lighting.time % FLICKER_PERIOD
        shadow_target = self._shadows.draw_into(size)
        light_target = self._light.draw_into(size)
        gl.glClearColor(*lighting.ambient[:3], 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
        self._light_program["shadowed"] = False
        self._shine(lighting.plain)

        self._light_program["shadowed"] = True
        gl.glClearColor(0, 0, 0, 0)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glBlendEquationSeparate(gl.GL_FUNC_ADD, gl.GL_MAX)
        for light, (start, stop) in zip(
            lighting.shadowed, pairwise((0, *lighting.stops)), strict=True
        ):
            gl.glScissor(*_reach(light, view, size))
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, shadow_target)
            self._shade(light, lighting.edges[start:stop], view.height / size[1])
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, light_target)
            self._shine(light[None])
        gl.glBlendEquation(gl.GL_FUNC_ADD)
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def close(self) -> None:
        self._light.close()
        self._shadows.close()
        self._light_program.delete()
        self._shadow_program.delete()
        gpu.delete(gl.glDeleteBuffers, self._buffer)
        gpu.delete(gl.glDeleteVertexArrays, self._light_layout, self._shadow_layout)

    def _shine(self, rows: Floats) -> None:
        if len(rows):
            self._light_program.use()
            gl.glBindVertexArray(self._light_layout)
            gpu.stream(self._buffer, rows)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows))

    def _shade(self, light: Floats, edges: Floats, texel: float) -> None:
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        if len(edges):
            softness = max(light[lights.SOFTNESS], LEAST_SOFTNESS * texel)
            program = self._shadow_program
            program.use()
            program["origin"] = light[lights.X], light[lights.Y]
            program["source"] = light[lights.RADIUS], softness, light[lights.DEPTH]
            gl.glBindVertexArray(self._shadow_layout)
            gpu.stream(self._buffer, edges)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLES, 0, glsl.SHADOW_VERTICES, len(edges))


def _program(vertex: str, fragment: str) -> ShaderProgram:
    return ShaderProgram(Shader(vertex, "vertex"), Shader(fragment, "fragment"))


def _reach(light: Floats, view: View, size: tuple[int, int]) -> gpu.Viewport:
    """The texels that a light can touch."""
    scale = size[0] / view.width, size[1] / view.height
    at = complex(light[lights.X], light[lights.Y]) * complex(
        math.cos(view.angle), -math.sin(view.angle)
    )
    radius, spans = float(light[lights.RADIUS]), []
    for centre, texels, length in zip((at.real, at.imag), scale, size, strict=True):
        low = max(math.floor(length / 2 + (centre - radius) * texels), 0)
        high = min(math.ceil(length / 2 + (centre + radius) * texels), length)
        spans.append((low, max(high - low, 0)))
    (left, width), (bottom, height) = spans
    return left, bottom, width, height
