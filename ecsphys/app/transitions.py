"""Fades and wipes, from the last picture before a change of scene to the scenes after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from ecsphys import checks
from ecsphys.components.color import Color, rgba
from ecsphys.render.effects import Effect, Uniform
from ecsphys.render.steps import Keep, Pass, Retouch, Step

if TYPE_CHECKING:
    from ecsphys.render.quads import View

TransitionKind: TypeAlias = Literal[
    "fade", "wipe left", "wipe right", "wipe up", "wipe down", "iris"
]

# For each point, how early it changes: from 0 to 1.
_TIMES = {
    "wipe left": "1.0 - uv.x",
    "wipe right": "uv.x",
    "wipe up": "uv.y",
    "wipe down": "1.0 - uv.y",
    "iris": "2.0 * length((uv - 0.5) * resolution) / length(resolution)",
}
_CLOSING_IRIS = f"1.0 - {_TIMES['iris']}"
_SOFT_EDGE = 0.02

_CODE = """
uniform sampler2D ecsphys_kept;
uniform vec3 curtain;
uniform float progress;
vec4 effect(vec2 uv) {{
    vec4 kept = texture(ecsphys_kept, uv), now = texture(picture, uv), plain = vec4(curtain, 1.0);
    return mix({old}, {new}, {share});
}}
"""


class Transition:
    """It runs on ticks, so that a replay waits just as long."""

    def __init__(self, kind: TransitionKind, seconds: float, color: Color | None) -> None:
        self._kind = checks.choice(kind, "transition", get_args(TransitionKind))
        self._seconds = checks.positive(seconds, "seconds")
        self._color = None if color is None else rgba(color)
        self._before: list[Step] = []
        self._elapsed = 0.0
        self.begun = False

    def begin(self, before: list[Step] | None) -> None:
        """With no picture to leave, the whole time goes to revealing the new one."""
        if not self.begun:
            self.begun, self._before = True, list(map(_frozen, before or ()))

    def advance(self, dt: float) -> None:
        self._elapsed += dt * self.begun

    @property
    def over(self) -> bool:
        return self._elapsed >= self._seconds * (1 + 1e-9)

    @property
    def hides_scene(self) -> bool:
        """Whether the old picture is still being covered, so that the new scene should wait."""
        return self._has_halves and self._elapsed <= self._seconds / 2 * (1 + 1e-9)

    def steps(self, after: list[Step], early: float, screen: View) -> list[Step]:
        """The picture `early` seconds before the end of the last tick."""
        progress = min(max((self._elapsed - early) / self._seconds, 0.0), 1.0)
        if not self.begun:
            return after
        if self._color is None and self._before:
            return [*self._before, Keep(), *after, self._mix("kept", "now", progress, screen)]
        if not self._has_halves:
            return [*after, self._mix("plain", "now", progress, screen)]
        if progress < 0.5:
            return [*self._before, self._mix("now", "plain", 2 * progress, screen)]
        return [*after, self._mix("plain", "now", 2 * progress - 1, screen)]

    @property
    def _has_halves(self) -> bool:
        return self._color is not None and bool(self._before)

    def _mix(self, old: str, new: str, progress: float, screen: View) -> Retouch:
        share = "progress"
        if self._kind != "fade":
            when = _CLOSING_IRIS if (self._kind, new) == ("iris", "plain") else _TIMES[self._kind]
            front = f"progress * {1 + _SOFT_EDGE}"
            share = f"smoothstep(0.0, {_SOFT_EDGE}, {front} - ({when}))"
        uniforms = [
            Uniform("curtain", "vec3", np.array([(self._color or (0, 0, 0))[:3]], float)),
            Uniform("progress", "float", np.array([[progress]])),
        ]
        code = _CODE.format(old=old, new=new, share=share)
        return Retouch(Effect(code, "The transition", uniforms, screen, 0.0))


def _frozen(step: Step) -> Step:
    """A pass's rows are views of tables that later frames write to."""
    if not isinstance(step, Pass):
        return step
    return step._replace(calls=[call._replace(rows=call.rows.copy()) for call in step.calls])
