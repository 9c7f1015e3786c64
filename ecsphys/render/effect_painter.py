"""Runs shaders over pictures. Import it only once `context.prepare` has run."""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from ecsphys.render import gpu
from ecsphys.render.effects import NUMBERS, Effect, compilable, compile_error

_VERTEX = """#version 330 core
out vec2 ecsphys_uv;
void main() {
    ecsphys_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * ecsphys_uv - 1.0, 0.0, 1.0);
}
"""

# Shaders that are edited or generated as the game runs would otherwise pile up.
MOST_PROGRAMS = 32


class EffectPainter:
    """Compiles each shader once, and fills the viewport with it."""

    def __init__(self) -> None:
        self._programs: dict[tuple[str, ...], int] = {}
        self._images: dict[int, tuple[NDArray[np.uint8], int]] = {}
        self._layout = gpu.new(gl.glGenVertexArrays)

    def paint(self, effect: Effect, size: tuple[int, int]) -> None:
        """The picture must be on its texture unit."""
        program, view = self._program(effect), effect.view

        def place(name: str) -> int:
            return int(gl.glGetUniformLocation(program, name.encode()))

        gl.glUseProgram(program)
        gl.glUniform1i(place("picture"), gpu.PICTURE_UNIT)
        gl.glUniform1i(place("ecsphys_kept"), gpu.KEPT_UNIT)
        gl.glUniform2f(place("resolution"), *size)
        gl.glUniform1f(place("time"), effect.time)
        cos, sin = math.cos(view.angle), math.sin(view.angle)
        axes = view.width * cos, view.width * sin, 0, -view.height * sin, view.height * cos, 0
        matrix = (gl.GLfloat * 9)(*axes, view.x, view.y, 1)
        gl.glUniformMatrix3fv(place("ecsphys_view"), 1, False, matrix)
        unit = gpu.FIRST_FREE_UNIT
        for name, kind, value in effect.uniforms:
            if kind == "sampler2D":
                self._bind_image(unit, value)
                gl.glUniform1i(place(name), unit)
                unit += 1
            else:
                _set_numbers(place(name), kind, value)
        gl.glBindVertexArray(self._layout)
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    def close(self) -> None:
        for program in self._programs.values():
            gl.glDeleteProgram(program)
        gpu.delete(gl.glDeleteTextures, *(texture for _, texture in self._images.values()))
        gpu.delete(gl.glDeleteVertexArrays, self._layout)

    def _program(self, effect: Effect) -> int:
        # A program remembers its uniforms, so one that leaves some at their defaults is another.
        key = effect.code, *(uniform.name for uniform in effect.uniforms)
        program = self._programs[key] = self._programs.pop(key, 0) or _link(effect)
        if len(self._programs) > MOST_PROGRAMS:
            gl.glDeleteProgram(self._programs.pop(next(iter(self._programs))))
        return program

    def _bind_image(self, unit: int, pixels: NDArray[np.uint8]) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        kept = self._images.pop(id(pixels), None)
        _, texture = self._images[id(pixels)] = kept or (pixels, gpu.new(gl.glGenTextures))
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        if kept is None:
            size = pixels.shape[1], pixels.shape[0]
            gpu.fill_texture(gl.GL_RGBA8, size, gl.GL_REPEAT, pixels.ctypes.data)
        if len(self._images) > MOST_PROGRAMS:
            gpu.delete(gl.glDeleteTextures, self._images.pop(next(iter(self._images)))[1])
        gl.glActiveTexture(gl.GL_TEXTURE0)


def _set_numbers(place: int, kind: str, values: NDArray[np.float64]) -> None:
    is_float = kind == "float" or kind.startswith("vec")
    flat = values.ravel().tolist()
    numbers = (
        (gl.GLfloat * len(flat))(*flat) if is_float else (gl.GLint * len(flat))(*map(round, flat))
    )
    getattr(gl, f"glUniform{NUMBERS[kind]}{'f' if is_float else 'i'}v")(place, len(values), numbers)


def _link(effect: Effect) -> int:
    """pyglet's own classes would bury the driver's log in theirs, and raise a BaseException."""
    program, log = gl.glCreateProgram(), ""
    for stage, code in (
        (gl.GL_VERTEX_SHADER, _VERTEX),
        (gl.GL_FRAGMENT_SHADER, compilable(effect.code)),
    ):
        shader, text = gl.glCreateShader(stage), ctypes.create_string_buffer(code.encode())
        pointer = ctypes.cast(text, ctypes.POINTER(ctypes.c_char))
        gl.glShaderSource(shader, 1, ctypes.byref(pointer), None)
        gl.glCompileShader(shader)
        log += _log(gl.glGetShaderInfoLog, shader)
        gl.glAttachShader(program, shader)
        gl.glDeleteShader(shader)
    gl.glLinkProgram(program)
    linked = gl.GLint()
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, ctypes.byref(linked))
    if not linked.value:
        log += _log(gl.glGetProgramInfoLog, program)
        gl.glDeleteProgram(program)
        raise compile_error(effect, log)
    return int(program)


def _log(read: Any, name: int) -> str:
    text = ctypes.create_string_buffer(8192)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace") + "\n"
