"""The broadphase check, against brute force."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Floats
from ecsphys.collision.broadphase.aabb import FAR
from ecsphys.jit import loader
from ecsphys.testing.search import require, search

Box = tuple[float, float, float, float]
UNUSED = (FAR, FAR, -FAR, -FAR)


class Boxes(NamedTuple):
    """The same rows at each of a few calls."""

    frames: tuple[tuple[Box, ...], ...]

    def simpler(self) -> Iterator["Boxes"]:
        frames = self.frames
        for index in range(len(frames) if len(frames) > 1 else 0):
            yield Boxes(frames[:index] + frames[index + 1 :])
        size = count = len(frames[-1])
        while size := size // 2:
            for start in range(0, count, size):
                yield Boxes(tuple(frame[:start] + frame[start + size :] for frame in frames))
        rounded = tuple(tuple(map(_rounded, frame)) for frame in frames)
        if rounded != frames:
            yield Boxes(rounded)

    def code(self) -> str:
        return "\n".join(f"boxes = np.array({[list(box) for box in f]})" for f in self.frames)


def _rounded(box: Box) -> Any:
    return box if box == UNUSED else (*np.floor(box[:2]).tolist(), *np.ceil(box[2:]).tolist())


def _boxes(random: Random, progress: float) -> Boxes:
    count = 1 + int(random.random() * 300 * progress**2) + random.randrange(4)
    spread, origin = 1.5 * count**0.5, random.choice([0, 0, 0, -50, 10_000])
    grain = random.choice([0.5, 0.01, 0.01])  # A coarse one makes boxes touch exactly.

    def box() -> Any:
        x, y = (origin + random.uniform(-spread, spread) / 2 for _ in range(2))
        width, height = (random.choice([0.05, 1, 1, 1, 1, 2, 30]) * random.random() for _ in "wh")
        sides = (x, y, x + width + grain, y + height + grain)
        return tuple(round(round(side / grain) * grain, 2) for side in sides)

    frames = [tuple(box() for _ in range(count))]
    for _ in range(3):
        kept = (random.choices([old, box(), UNUSED], [6, 3, 1])[0] for old in frames[-1])
        frames.append((*kept, *(box() for _ in range(random.randrange(3)))))
    return Boxes(tuple(frames))


def _compare(found: Any, boxes: Floats, needed: Any, call: str) -> None:
    pairs = outputs.pairs(found, len(boxes))
    reaches = (boxes[:, None, :2] <= boxes[None, :, 2:]).all(axis=2)
    missing = np.triu(reaches & reaches.T & (needed[:, None] | needed), 1)
    missing[pairs.min(axis=1), pairs.max(axis=1)] = False
    for a, b in np.argwhere(missing)[:1].tolist():
        require(False, f"{call} missed the pair {boxes[a].tolist()} and {boxes[b].tolist()}.")


def _verify(algorithm: Any, case: Boxes) -> None:
    frames = [np.array(frame, np.float64).reshape(-1, 4) for frame in case.frames]
    for boxes in frames:
        if len(used := boxes[boxes[:, 0] <= boxes[:, 2]]):
            _compare(algorithm.pairs(used.copy()), used, np.ones(len(used), bool), "pairs()")
    before = frames[0][:0]
    for boxes in frames if hasattr(algorithm, "update") else ():
        boxes.flags.writeable = False
        changed = np.ones(len(boxes), bool)
        changed[: len(before)] = (boxes[: len(before)] != before).any(axis=1)
        _compare(algorithm.update(boxes, np.flatnonzero(changed)), boxes, changed, "update()")
        before = boxes


def check_broadphase(algorithm: Any, *, cases: int = 100, seed: int = 0) -> None:
    """No two boxes that overlap or touch may be missed, as boxes of all sizes come, move and go."""
    __tracebackhide__ = True
    loader.load()
    search("broadphase", algorithm, _boxes, _verify, cases, seed)
