"""A scene's shaders in a snapshot, and in a file.

A file holds no code. It names each shader, and holds the values of its uniforms.
"""

from __future__ import annotations

import hashlib
from copy import deepcopy
from pathlib import PureWindowsPath
from typing import Any, TypeAlias

from ecsphys.render.effects import BlankShader, Shader, live_shaders, source_of, uniforms_of

Shaders: TypeAlias = dict[float | None, Shader]
Held: TypeAlias = dict[float | None, tuple[Shader, dict[str, Any]]]


def hold(shaders: Shaders) -> Held:
    return {place: (each, deepcopy(uniforms_of(each))) for place, each in shaders.items()}


def take_back(held: Held) -> Shaders:
    return {place: _refilled(each, deepcopy(uniforms)) for place, (each, uniforms) in held.items()}


def note(shaders: Shaders) -> list[tuple[Any, ...]]:
    return [(place, *_name_of(each), uniforms_of(each)) for place, each in shaders.items()]


def put_back(noted: list[tuple[Any, ...]], present: Shaders) -> Shaders:
    """`present` are those that the scene's function has set up. They are the first choice."""
    shaders: Shaders = {}
    for place, name, is_code, uniforms in noted:
        own = [present[place]] if place in present else []
        same = (each for each in (*own, *live_shaders()) if _is_named(each, name, is_code))
        if (shader := next(same, None)) is not None:
            shaders[place] = _refilled(shader, uniforms)
        elif not is_code:
            shaders[place] = _refilled(Shader(name), uniforms)
        elif own:
            shaders[place] = own[0]  # The game has a new version of it.
        else:
            shaders[place] = _refilled(BlankShader(), uniforms)  # for tweens and scripts to hold
    return shaders


def _name_of(shader: Shader) -> tuple[str, bool]:
    source, is_code = source_of(shader)
    return hashlib.sha256(source.encode()).hexdigest() if is_code else source, is_code


def _is_named(shader: Shader, name: str, is_code: bool) -> bool:
    # A game's folder may have moved. Windows' paths take either kind of slash.
    own, own_is_code = _name_of(shader)
    return own_is_code == is_code and PureWindowsPath(own).name == PureWindowsPath(name).name


def _refilled(shader: Shader, uniforms: dict[str, Any]) -> Shader:
    for name in uniforms_of(shader).keys() - uniforms.keys():
        delattr(shader, name)
    for name, value in uniforms.items():
        setattr(shader, name, value)
    return shader
