"""How a colour is mixed with what is behind it."""

from typing import Literal, TypeAlias, get_args

Blend: TypeAlias = Literal[
    "normal", "add", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge",
    "color-burn", "hard-light", "soft-light", "difference", "exclusion",
]  # fmt: skip
"""The blend modes of Tiled, which are those of CSS with "add" besides."""

BLENDS: tuple[Blend, ...] = get_args(Blend)
