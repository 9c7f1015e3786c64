"""The order of a paragraph that has Hebrew or Arabic in it.

Each character gets a level: even ones run left to right, and odd ones right to left. These are
the implicit rules of Unicode's bidirectional algorithm (UAX #9), without embeddings, isolates or
the pairing of brackets.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

# Left, right, digit, separator of digits, sign or unit, and combining mark. The rest are neutral.
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "CS": ",", "ES": ",", "ET": "%"}
_KINDS["NSM"] = "'"


def embedding_levels(paragraph: str) -> list[int] | None:
    """Each character's level, or None if all run left to right."""
    if paragraph.isascii():
        return None
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(each), " ") for each in paragraph)
    if "R" not in kinds:
        return None
    base = next(kind for kind in kinds if kind in "LR")
    kinds = re.sub("(.)'+", lambda mark: mark[1] * len(mark[0]), base + kinds + base)
    kinds = re.sub("%*9+(,9+)*%*", lambda number: "9" * len(number[0]), kinds)
    kinds = re.sub("L[^LR]+", lambda after: after[0].replace("9", "L"), kinds)

    def between(neutrals: re.Match[str]) -> str:
        before, after = (kinds[at] == "L" for at in (neutrals.start() - 1, neutrals.end()))
        return (base if before != after else "L" if before else "R") * len(neutrals[0])

    level = {"L": 0 if base == "L" else 2, "R": 1, "9": 2}
    return [level[kind] for kind in re.sub("[^LR9]+", between, kinds)[1:-1]]


def visual_order(levels: Sequence[int]) -> list[int]:
    """A line's runs from the left: each stretch of level 2 is reversed, then each of 1 or more."""
    order = list(range(len(levels)))
    for lowest in (2, 1):
        high = [level >= lowest for level in levels]
        stretches = groupby(order, high.__getitem__)
        order = [run for turned, runs in stretches for run in list(runs)[:: -1 if turned else 1]]
    return order
