"""The game's own fragment shaders, as far as they can be understood without OpenGL."""

from __future__ import annotations

import math
import os
import re
import traceback
from functools import lru_cache
from itertools import count
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.components.color import rgba
from ecsphys.errors import InvalidTypeError, InvalidValueError, unknown_name

if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from ecsphys.render.atlas import Source
    from ecsphys.render.quads import View

# Past this many, the image that a shader used longest ago is let go.
MOST_KEPT_IMAGES = 32

# `main` comes first, so that every line after it is the game's own.
PRELUDE = """#version 330 core
uniform sampler2D picture;
uniform vec2 resolution;
uniform float time;
uniform mat3 ecsphys_view;
in vec2 ecsphys_uv;
out vec4 ecsphys_color;
vec2 to_world(vec2 uv) { return (ecsphys_view * vec3(uv - 0.5, 1.0)).xy; }
vec4 effect(vec2 uv);
void main() { ecsphys_color = effect(ecsphys_uv); }
#line 1
"""

NUMBERS = {
    **dict.fromkeys(("float", "int", "bool"), 1),
    **{f"{prefix}vec{width}": width for prefix in ("", "i") for width in (2, 3, 4)},
}
"""How many numbers each type of uniform takes."""
MOST_IMAGES = 8

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_UNIFORM = re.compile(r"\buniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s*([^;]*);")
_DECLARATOR = re.compile(r"(?:^|,)\s*(\[[^]]*\])?\s*(\w+)\s*(\[[^]]*\])?")
_SUPPLIED = re.compile(
    r"#\s*version|\bvoid\s+main\b|\buniform\s+\w+\s+(?:picture|resolution|time)\b"
)
# Mesa writes "0:3(5): error", NVIDIA "0(3) : error", and the others "ERROR: 0:3:".
_COMPLAINT = re.compile(r"(?:ERROR: )?\d+[:(](\d+)(?:\(\d+\))?\)? ?: *(?!warning| )(.*)")


class Shader:
    """A GLSL function `vec4 effect(vec2 uv)` that gives the colour of each pixel of a picture.

    `source` is the code, or the name of a file among the assets. Each keyword sets the `uniform`
    of that name, and is then an attribute that can be assigned or tweened.
    """

    def __init__(self, source: str | PathLike[str], /, **uniforms: Any) -> None:
        if not isinstance(source, str | PathLike):
            raise InvalidTypeError(f"A Shader takes GLSL code or a file's name, not {source!r}.")
        self._source = os.fspath(source)
        self._is_code = isinstance(source, str) and ("(" in source and "{" in source)
        self._label = self._source
        if self._is_code:
            caller = traceback.extract_stack(limit=2)[0]
            self._label = f"The shader made at {Path(caller.filename).name}:{caller.lineno}"
            _declarations(self._source, self._label)
        for name, value in uniforms.items():
            setattr(self, name, value)
        _live[next(_serials)] = self

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _OWN and self._is_code and type(self) is not BlankShader:
            _uniform(self._source, self._label, name, value)
        super().__setattr__(name, value)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __repr__(self) -> str:
        return f"<Shader: {self._label}>"


class BlankShader(Shader):
    """Takes the place of a saved shader whose code the game lacks. It takes any uniform."""

    def __init__(self) -> None:
        super().__init__("vec4 effect(vec2 uv) { return texture(picture, uv); }")
        _live.popitem()


_OWN = ("_source", "_is_code", "_label")
_live: WeakValueDictionary[int, Shader] = WeakValueDictionary()
_serials = count()


def live_shaders() -> list[Shader]:
    """Every shader that the program still holds, newest first."""
    return list(_live.values())[::-1]


def source_of(shader: Shader) -> tuple[str, bool]:
    """Its code or its file's name, and whether that is code."""
    return vars(shader)["_source"], vars(shader)["_is_code"]


def uniforms_of(shader: Shader) -> dict[str, Any]:
    return {name: value for name, value in vars(shader).items() if name not in _OWN}


class Uniform(NamedTuple):
    name: str
    type: str
    value: Any
    """An array of numbers, or of an image's pixels."""


class Effect(NamedTuple):
    """A shader as it is in one frame."""

    code: str
    label: str
    uniforms: list[Uniform]
    view: View
    time: float


def optional_shader(value: Any, name: str) -> Shader | None:
    if value is not None and not isinstance(value, Shader):
        raise InvalidTypeError(f"{name} must be an ecsphys.Shader or None, not {value!r:.60}.")
    return value


class ShaderFiles:
    """Reads shaders' files and images, and keeps them."""

    def __init__(self, find: Callable[[str], Path], source: Source) -> None:
        self.paths: dict[str, Path] = {}
        """Where each file that has been read is."""
        self._find, self._source = find, source
        self._codes: dict[str, str] = {}
        # Each image's pixels, and the names that it is made from.
        self._images: dict[str, tuple[NDArray[np.uint8], set[str]]] = {}

    def forget(self) -> None:
        """Read everything again when it is next used, which reloads shaders in place."""
        self._codes.clear()
        self._images.clear()

    def forget_images(self, changed: Collection[str]) -> None:
        for name, (_, origins) in tuple(self._images.items()):
            if not origins.isdisjoint(changed):
                del self._images[name]

    def effect(self, shader: Shader, view: View, time: float) -> Effect:
        source, is_code, label = (vars(shader)[name] for name in _OWN)
        values = {} if type(shader) is BlankShader else uniforms_of(shader)
        code = source if is_code else self._read(source)
        _declarations(code, label)
        uniforms = [_uniform(code, label, name, value) for name, value in values.items()]
        for index, (name, kind, value) in enumerate(uniforms):
            if kind == "sampler2D":
                uniforms[index] = Uniform(name, kind, self._pixels(value))
        return Effect(code, label, uniforms, view, time)

    def _read(self, name: str) -> str:
        if name not in self._codes:
            path = self.paths[name] = self._find(name)
            try:
                self._codes[name] = path.read_text("utf-8-sig")
            except UnicodeDecodeError:
                raise InvalidValueError(f"{path} is not UTF-8 text; save it as that.") from None
        return self._codes[name]

    def _pixels(self, name: str) -> NDArray[np.uint8]:
        kept = self._images.pop(name, None)
        if kept is None:
            image, origins, _ = self._source.picture(name)
            kept = np.asarray(image.convert("RGBa"))[::-1].copy(), set(origins)
        self._images[name] = kept
        if len(self._images) > MOST_KEPT_IMAGES:
            del self._images[next(iter(self._images))]
        return kept[0]


def compilable(code: str) -> str:
    """The whole fragment shader. Comments go, since some drivers take nothing but ASCII."""
    return PRELUDE + _without_comments(code) + "\n"


def compile_error(effect: Effect, log: str) -> InvalidValueError:
    """A driver's complaints, each with the line that it is about."""
    lines, reports = effect.code.split("\n"), []
    for match in filter(None, map(_COMPLAINT.match, log.splitlines())):
        number = max(min(int(match[1]), len(lines)), 1)
        reports.append(
            f"{effect.label}, line {number}: {match[2]}\n    {lines[number - 1].strip()}"
        )
    return InvalidValueError("\n".join(reports[:5]) or f"{effect.label}: {log.strip()}")


def _without_comments(code: str) -> str:
    return _COMMENT.sub(lambda match: " " + "\n" * match[0].count("\n"), code)


@lru_cache(maxsize=64)
def _declarations(code: str, label: str) -> dict[str, tuple[str, float]]:
    """The type of each uniform, and its length: 0 if it is no array, and inf if it is unknown."""
    code = _without_comments(code)
    if supplied := _SUPPLIED.search(code):
        line = code.count("\n", 0, supplied.start()) + 1
        raise InvalidValueError(
            f"{label}, line {line}: leave out `{supplied[0]}`, which is supplied."
            " Write only `vec4 effect(vec2 uv)` and what it uses."
        )
    if not re.search(r"\bvec4\s+effect\s*\(", code):
        raise InvalidValueError(f"{label} must define `vec4 effect(vec2 uv)`.")
    found = {}
    for kind, names in _UNIFORM.findall(code):
        # Commas in a default value's brackets do not separate names.
        while (plainer := re.sub(r"\([^()]*\)", "", names)) != names:
            names = plainer
        for before, name, after in _DECLARATOR.findall(names):
            size = (after or before).strip("[] ")
            found[name] = kind, int(size) if size.isdigit() else math.inf if after or before else 0
    if sum(kind == "sampler2D" for kind, _ in found.values()) > MOST_IMAGES:
        raise InvalidValueError(f"{label} may have at most {MOST_IMAGES} images; combine some.")
    return found


def _uniform(code: str, label: str, name: str, value: Any) -> Uniform:
    """Check a value against its declaration. An image stays a name."""
    declared = _declarations(code, label)
    if name not in declared:
        error = unknown_name("uniform", name, declared)
        raise type(error)(f"{label}: {error}")
    kind, length = declared[name]
    what, is_array = f"{label}: the {kind} {name}", length > 0
    if kind == "sampler2D" and not is_array:
        if not isinstance(value, str):
            raise InvalidTypeError(f"{what} takes an image's name, not {value!r:.60}.")
        return Uniform(name, kind, value)
    if kind not in NUMBERS:
        raise InvalidTypeError(f"{what} cannot be set; use sampler2D or {', '.join(NUMBERS)}.")
    width = NUMBERS[kind]
    if kind in ("vec3", "vec4") and not is_array and _is_color(value, width):
        value = rgba(value, what)[:width]
    shape = ((-1,) if is_array else ()) + ((width,) if width > 1 else ())
    numbers = checks.array(value, what, *shape) if shape else np.array(checks.number(value, what))
    if is_array and len(numbers) > length:
        raise InvalidValueError(f"{what} holds at most {length} values, not {len(numbers)}.")
    return Uniform(name, kind, numbers.reshape(-1, width))


def _is_color(value: Any, width: int) -> bool:
    """A name, or the four channels that a tween of one gives to a vec3."""
    if isinstance(value, tuple) and len(value) == 7 - width:
        return all(isinstance(channel, Real) for channel in value)
    return isinstance(value, str)
