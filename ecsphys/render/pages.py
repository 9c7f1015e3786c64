"""The atlas's pages as textures. Import it only once `context.prepare` has run."""

from __future__ import annotations

import numpy as np
from pyglet import gl

from ecsphys.render import gpu
from ecsphys.render.atlas import Atlas
from ecsphys.render.slots import MIP_LEVELS, Patch


class Pages:
    """Keeps the current context's copy of an atlas up to date."""

    def __init__(self, atlas: Atlas) -> None:
        self.textures: dict[int, int] = {}
        self._atlas = atlas
        self._stamp = 0

    def update(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0)
        sizes = self._atlas.pages
        for page in self.textures.keys() - sizes.keys():
            gpu.delete(gl.glDeleteTextures, self.textures.pop(page))
        for page in sizes.keys() - self.textures.keys():
            self.textures[page] = _new_page(*sizes[page])
        for patch in self._atlas.patches(since=self._stamp):
            gl.glBindTexture(gl.GL_TEXTURE_2D, self.textures[patch.page])
            _send_patch(patch)
        self._stamp = self._atlas.stamp

    def close(self) -> None:
        gpu.delete(gl.glDeleteTextures, *self.textures.values())


def _new_page(width: int, height: int) -> int:
    page = gpu.new(gl.glGenTextures)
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
