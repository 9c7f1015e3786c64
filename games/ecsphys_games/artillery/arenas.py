"""The three battlefields. Each is the same on both sides, but for the roughness of its ground."""

from dataclasses import dataclass
from typing import NamedTuple

WIDTH, HEIGHT = 72, 32
SEA_LEVEL = 3.0
START = 16.0, 15.0
"""The left gunner stands on the ground below this point."""


class Lump(NamedTuple):
    """An oval of ground in the left half, and how far it reaches each way from its middle."""

    x: float
    y: float
    across: float
    up: float
    down: float


@dataclass(frozen=True, kw_only=True)
class Arena:
    name: str
    lumps: tuple[Lump, ...]
    caves: tuple[Lump, ...] = ()
    sky: tuple[str, str]
    sun: str
    clouds: str
    skyline: tuple[str, str]
    sea: tuple[str, str]
    turf: tuple[str, str]
    soil: tuple[str, str, str]
    plant: str
    leaves: str
    """The colour of what blows about in the wind."""
    stars: int = 0


ARENAS = (
    Arena(
        name="Puffin Sound",
        lumps=(
            *(Lump(16, 3, 12, 6.5, 9), Lump(7, 5, 5, 8, 9), Lump(25, 2, 5, 5, 6)),
            *(Lump(36, 1, 2.6, 7, 6), Lump(34.5, 19.5, 4.5, 1.4, 3.6), Lump(21, 20.5, 3.2, 1, 2.6)),
        ),
        sky=("#2f8fe8", "#d9f4ff"),
        sun="#fffbe0",
        clouds="#ffffffe6",
        skyline=("#b5dcf5", "#8cc7dd"),
        sea=("#2479c4", "#3aa5e6"),
        turf=("#8fdc4a", "#4fae35"),
        soil=("#a06a3c", "#8b5832", "#c08d58"),
        plant="tree",
        leaves="#b6f06a",
    ),
    Arena(
        name="Broken Arch",
        lumps=(
            *(Lump(14, 3, 11.5, 6.5, 9), Lump(5, 4, 3, 10, 9)),
            *(Lump(36, 4, 12, 15, 16), Lump(11, 21, 3.2, 1, 2.6)),
        ),
        caves=(Lump(36, 3, 8, 12, 12), Lump(26, 10, 5, 2, 1.6)),
        sky=("#54449e", "#ffbf75"),
        sun="#fff0bd",
        clouds="#ffcdbdb0",
        skyline=("#e39a9a", "#b26f90"),
        sea=("#4b3f94", "#7a5cb8"),
        turf=("#ffdf94", "#eab05e"),
        soil=("#cc6a3e", "#b55433", "#e89560"),
        plant="cactus",
        leaves="#ffe2a8",
    ),
    Arena(
        name="Frost Steps",
        lumps=(
            *(Lump(14, 8.5, 9.5, 2, 7.5), Lump(28.5, 4, 4, 2.6, 6), Lump(35, 14.5, 4, 1.4, 3.6)),
            *(Lump(23, 21, 3.4, 1.1, 2.8), Lump(7, 19.5, 3, 1, 2.6), Lump(36, 27, 3, 1, 2.2)),
        ),
        sky=("#0c1238", "#4a5aa8"),
        sun="#eef2ff",
        clouds="#9aa8e840",
        skyline=("#4b59a3", "#323f85"),
        sea=("#17285e", "#27509a"),
        turf=("#ffffff", "#bfdcf7"),
        soil=("#6675a8", "#566394", "#93a4d1"),
        plant="pine",
        leaves="#ffffff",
        stars=70,
    ),
)
