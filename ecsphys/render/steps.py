"""A frame, as the list of steps that paints it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from ecsphys.render.effects import Effect
    from ecsphys.render.lights import Lighting
    from ecsphys.render.quads import DrawCall, View

Area: TypeAlias = tuple[float, float, float, float]
"""The left, bottom, right and top of a viewport, as shares of the picture."""

WHOLE: Area = (0.0, 0.0, 1.0, 1.0)


class Pass(NamedTuple):
    """Draw calls, back to front, that share a view."""

    view: View
    calls: list[DrawCall]
    area: Area = WHOLE
    lighting: Lighting | None = None
    effect: Effect | None = None
    """With one, the calls are drawn by themselves, and its result is laid over the rest."""


class Retouch(NamedTuple):
    """Replace the picture so far with what a shader makes of it."""

    effect: Effect


class Keep:
    """Set the picture so far aside, for a later `Retouch` to mix in, and start again."""


Step: TypeAlias = Pass | Retouch | Keep
