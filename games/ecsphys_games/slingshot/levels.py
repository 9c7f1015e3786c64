"""The levels, which are JSON files in `levels/`, played in the order of their names."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Piece:
    """Something that stands with the middle of its base at `x`, `y`.

    `kind` is a material, "tnt", "grump" or "mound"; `form` is "box", "roof" or "ball".
    """

    kind: str
    x: float
    y: float
    width: float
    height: float
    form: str = "box"


@dataclass(frozen=True)
class Level:
    name: str
    hint: str
    sky: str
    shots: list[str]
    stars: list[int]
    """The scores that earn a second and a third star."""
    pieces: list[Piece]


@cache
def levels() -> list[Level]:
    found = []
    for path in sorted((Path(__file__).parent / "levels").glob("*.json")):
        data = json.loads(path.read_text(encoding="utf-8"))
        found.append(Level(**{**data, "pieces": [Piece(*row) for row in data["pieces"]]}))
    return found
