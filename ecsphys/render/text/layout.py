"""Fills lines with words. Unicode's rules (UAX #14) say where a line may break."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple, TypeAlias

from unicode_segmentation_rs import graphemes, line_break_units

from ecsphys import checks
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.render.text.direction import embedding_levels, visual_order
from ecsphys.render.text.faces import CAP_HEIGHT
from ecsphys.render.text.shaping import Word

# From one baseline to the next, in ems.
LINE_HEIGHT = 1.3

Shaper: TypeAlias = Callable[[str, bool], Word]
"""Shapes text, right to left or not."""

_NEW_LINE = re.compile("(\r\n|[\n\r\v\f\x85\u2028\u2029])")
_UNPRINTABLE = re.compile("[\x00-\x09\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")
# Each digit is a word, with any marks on it, so that a counter never has anything new to shape.
_DIGIT_OR_WORD = re.compile("[0-9][\u0300-\u036f\u20e3\ufe0f]*|[^0-9]+")
_SPACES = " \N{EM SPACE}\N{IDEOGRAPHIC SPACE}"
# Text must fit in the width that it was measured to have, whatever the rounding.
_SLACK = 1e-6


class Run(NamedTuple):
    """A word at its place in a line."""

    word: Word
    start: int
    x: float


class Line(NamedTuple):
    start: int
    stop: int
    """The index after its last character, short of a newline and of spaces at a wrap."""
    runs: list[Run]
    width: float


class Block(NamedTuple):
    """Lines in ems. Each is to be moved right by `share` of the room that it leaves in `width`."""

    text: str
    lines: list[Line]
    width: float
    share: float

    @property
    def height(self) -> float:
        return -baseline(len(self.lines) - 1)

    def indent(self, line: Line) -> float:
        return self.share * (self.width - line.width)


def baseline(line: int) -> float:
    """A line's y, from the top of the first line's capitals."""
    return -CAP_HEIGHT - line * LINE_HEIGHT


def lay_out(text: str, shape: Shaper, width: float | None, align: str) -> Block:
    """Break text at its newlines, and wherever it would be wider than `width`."""
    text = _UNPRINTABLE.sub(_stand_in, text)
    lines: list[Line] = []
    start = 0
    for index, part in enumerate(_NEW_LINE.split(text)):
        if index % 2 == 0:
            lines += _paragraph(part, start, shape, width, align == "justify")
        start += len(part)
    if width is None:
        width = max([line.width for line in lines])
    return Block(text, lines, width, {"center": 0.5, "right": 1.0}.get(align, 0.0))


def plain_words(text: str) -> list[str] | None:
    """The words of text that `lay_out` would only put side by side, if it need not wrap."""
    if not text.isprintable() or embedding_levels(text) is not None:
        return None
    return [word for unit in line_break_units(text) for word in _DIGIT_OR_WORD.findall(unit)]


def _stand_in(unprintable: re.Match[str]) -> str:
    if unprintable[0] >= "\ud800":
        return "?"
    return "\N{EM SPACE}" if unprintable[0] == "\t" else "\N{WORD JOINER}"


def _paragraph(
    text: str, start: int, shape: Shaper, width: float | None, justify: bool
) -> Iterator[Line]:
    levels = embedding_levels(text)

    def words(unit: str, at: int) -> list[tuple[Word, int, int]]:
        """A unit's words, each with its index and level."""
        parts = _DIGIT_OR_WORD.findall(unit) if levels is None else _by_level(unit, at, levels)
        found = []
        for part in parts:
            level = 0 if levels is None else levels[at]
            found.append((shape(part, level == 1), at, level))
            at += len(part)
        return found

    def measure(unit: str, at: int) -> float:
        return sum(word.advance for word, _, _ in words(unit, at))

    units = line_break_units(text)
    rows = [units] if width is None else _wrap(units, measure, width + _SLACK)
    first = 0
    for row in rows:
        wrapped = row is not rows[-1]
        placed, at = [], first
        for unit in [*row[:-1], _at_wrap(row[-1])] if wrapped else row:
            placed += words(unit, at)
            at += len(unit)
        if levels is not None:
            placed = [placed[run] for run in visual_order([level for _, _, level in placed])]
        runs, pen = [], 0.0
        for word, index, _ in placed:
            runs.append(Run(word, start + index, pen))
            pen += word.advance
        line = Line(start + first, start + at, runs, pen)
        if width is not None and pen > width and text.endswith(tuple(_SPACES), 0, at):
            # The spaces that end a paragraph hang outside the block.
            line = line._replace(width=width)
        yield _justified(line, width) if justify and wrapped and width else line
        first += sum(map(len, row))


def _by_level(unit: str, at: int, levels: list[int]) -> Iterator[str]:
    for _, indices in groupby(range(len(unit)), lambda index: levels[at + index]):
        yield from _DIGIT_OR_WORD.findall("".join(unit[index] for index in indices))


def _wrap(units: list[str], measure: Callable[[str, int], float], width: float) -> list[list[str]]:
    """Put as many units on each line as fit. One too long for any is cut between its letters."""
    rows: list[list[str]] = [[]]
    at, used = 0, 0.0
    for unit in units:
        needed = measure(_at_wrap(unit), at)
        if rows[-1] and used + needed > width:
            rows.append([])
            used = 0.0
        if needed > width:
            *full, unit = _cut(unit, at, measure, width)
            rows[-1:] = [*([part] for part in full), []]
            at += sum(map(len, full))
        rows[-1].append(unit)
        used += measure(unit, at)
        at += len(unit)
    return rows


def _cut(unit: str, at: int, measure: Callable[[str, int], float], width: float) -> list[str]:
    parts = [""]
    for letter in graphemes(unit, True):
        if parts[-1] and letter not in _SPACES and measure(parts[-1] + letter, at) > width:
            at += len(parts[-1])
            parts.append("")
        parts[-1] += letter
    return parts


def _at_wrap(unit: str) -> str:
    """A unit as it shows at the end of a wrapped line."""
    return unit[:-1] + "-" if unit.endswith("\N{SOFT HYPHEN}") else unit.rstrip(_SPACES)


def _justified(line: Line, width: float) -> Line:
    """Widen the spaces, or in a script that has none, the gaps between all the runs."""
    words = [run.word for run in line.runs]
    gaps = [
        (not left.right_to_left and left.text.endswith(" "))
        or (right.right_to_left and right.text.endswith(" "))
        for left, right in pairwise(words)
    ]
    if not gaps:
        return line
    gaps = gaps if any(gaps) else [True] * len(gaps)
    extra = (width - line.width) / sum(gaps)
    counts = accumulate(gaps, initial=0)
    runs = [run._replace(x=run.x + n * extra) for run, n in zip(line.runs, counts, strict=True)]
    return line._replace(runs=runs, width=width)


class TextLayout:
    """Text as it would be drawn, from `Assets.measure`.

    Points are from the top left of its block, with y up, so they have a negative y.
    """

    def __init__(self, text: str, block: Block, size: float) -> None:
        self._text = text
        self._block = block
        self._size = size

    @property
    def width(self) -> float:
        """The width of the longest line."""
        return self._size * max(line.width for line in self._block.lines)

    @property
    def height(self) -> float:
        """From the top of the first line's capitals to the last baseline."""
        return self._size * self._block.height

    @property
    def lines(self) -> tuple[str, ...]:
        """The text of each line."""
        return tuple(self._text[line.start : line.stop] for line in self._block.lines)

    @property
    def stops(self) -> tuple[int, ...]:
        """The indices at which a caret may stand: never between a letter and its accent."""
        return tuple(accumulate(map(len, graphemes(self._block.text, True)), initial=0))

    def caret(self, index: int) -> Vec2:
        """The point on the baseline before `text[index]`, or after the last character."""
        index = checks.integer(index, "index", 0, len(self._text))
        number = bisect_right(self._block.lines, index, key=lambda line: line.start) - 1
        line = self._block.lines[number]
        x, index = self._block.indent(line), min(index, line.stop)
        if before := [run for run in line.runs if run.start <= index]:
            run = max(before, key=lambda run: run.start)
            x += run.x + run.word.carets[index - run.start]
        return Vec2(self._size * x, self._size * baseline(number))

    def index_at(self, point: VecLike) -> int:
        """The index of the caret nearest to a point."""
        x, y = checks.pair(point, "point")
        lines = self._block.lines
        middles = [self._size * (baseline(n) + CAP_HEIGHT / 2) for n in range(len(lines))]
        number = min(range(len(lines)), key=lambda n: abs(middles[n] - y))
        line = lines[number]
        # The end of a line that was cut within a word is the start of the next.
        last = min(line.stop, lines[number + 1].start - 1) if line is not lines[-1] else line.stop
        stops = [stop for stop in self.stops if line.start <= stop <= last]
        return min(stops, key=lambda stop: abs(self.caret(stop).x - x), default=line.start)
