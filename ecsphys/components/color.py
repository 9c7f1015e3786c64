"""Colours, as people write them and as the renderer wants them."""

from functools import lru_cache
from typing import Any, TypeAlias

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError

Color: TypeAlias = str | tuple[float, ...]
"""`"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, a CSS name, or `(r, g, b[, a])` from 0 to 1."""

Rgba: TypeAlias = tuple[float, float, float, float]

CLEAR: Rgba = (0.0, 0.0, 0.0, 0.0)
WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
_PLAIN = float, int


def rgba(value: Any, name: str = "color") -> Rgba:
    """Check a colour and return its four channels."""
    if type(value) is tuple and 3 <= (count := len(value)) <= 4:
        # Tweens and flickers assign thousands of these a frame, so the loop is written out.
        r, g, b, a = value if count == 4 else (*value, 1.0)
        if (
            type(r) in _PLAIN and 0.0 <= r <= 1.0 and type(g) in _PLAIN and 0.0 <= g <= 1.0
            and type(b) in _PLAIN and 0.0 <= b <= 1.0 and type(a) in _PLAIN and 0.0 <= a <= 1.0
        ):  # fmt: skip
            return r, g, b, a
    if isinstance(value, str):
        parsed = _parse(value)
        if parsed is None:
            raise InvalidValueError(
                f"{name} {value!r} is not a colour; use '#rrggbb', '#rrggbbaa' or a CSS name."
            )
        return parsed
    try:
        channels = [checks.number(channel, name) for channel in value]
    except TypeError:
        raise InvalidTypeError(
            f"{name} must be a colour such as '#ff8800' or (1, 0.5, 0), not {value!r}."
        ) from None
    if len(channels) not in (3, 4) or min(channels) < 0 or max(channels) > 1:
        raise InvalidValueError(
            f"{name} must be (r, g, b) or (r, g, b, a) with each from 0 to 1, not {value!r}."
        )
    return channels[0], channels[1], channels[2], channels[3] if len(channels) == 4 else 1.0


@lru_cache(maxsize=1024)
def _parse(text: str) -> Rgba | None:
    from PIL import ImageColor

    try:
        red, green, blue, alpha = (*ImageColor.getrgb(text), 255)[:4]
    except ValueError:
        return None
    return red / 255, green / 255, blue / 255, alpha / 255


def faded(color: Rgba, opacity: float) -> Rgba:
    """The colour with its alpha multiplied."""
    return color[0], color[1], color[2], color[3] * opacity


def shaded(color: Rgba, brightness: float) -> Rgba:
    """A darker colour of the same hue."""
    return color[0] * brightness, color[1] * brightness, color[2] * brightness, color[3]
