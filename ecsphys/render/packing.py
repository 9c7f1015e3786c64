"""Finds room for rectangles on pages, and takes it back.

A page is cut into shelves, and a shelf into rectangles of about its height. Both are cut from a
line, so one free list serves for both.
"""

from __future__ import annotations

from bisect import bisect
from itertools import count
from typing import NamedTuple

PAGE_SIZE = 2048


class _Line:
    """The gaps that are left in the length of a page's side."""

    def __init__(self) -> None:
        self._gaps = [(0, PAGE_SIZE)]

    @property
    def empty(self) -> bool:
        return self._gaps == [(0, PAGE_SIZE)]

    def take(self, length: int) -> int | None:
        for index, (start, stop) in enumerate(self._gaps):
            if stop - start >= length:
                self._gaps[index : index + 1] = [(start + length, stop)] * (stop - start > length)
                return start
        return None

    def give_back(self, start: int, length: int) -> None:
        stop = start + length
        first = last = bisect(self._gaps, (start, stop))
        if first and self._gaps[first - 1][1] == start:
            first -= 1
            start = self._gaps[first][0]
        if last < len(self._gaps) and self._gaps[last][0] == stop:
            stop = self._gaps[last][1]
            last += 1
        self._gaps[first:last] = [(start, stop)]


class _Shelf(NamedTuple):
    height: int
    line: _Line


class Packer:
    """A page's number is never used again, so that a painter can tell when one has gone."""

    def __init__(self) -> None:
        self.pages: dict[int, tuple[int, int]] = {}
        """Each one's width and height."""
        self._numbers = count()
        self._heights: dict[int, _Line] = {}
        self._shelves: dict[tuple[int, int], _Shelf] = {}

    def place(self, width: int, height: int) -> tuple[int, int, int]:
        """A page, and the x and y on it. What is too large for a page gets one of its own size."""
        if max(width, height) > PAGE_SIZE:
            return self._new_page(width, height), 0, 0
        for (page, y), shelf in self._shelves.items():
            if height <= shelf.height < 2 * height and (x := shelf.line.take(width)) is not None:
                return page, x, y
        page, y = self._room_for_shelf(height)
        self._shelves[page, y] = _Shelf(height, line := _Line())
        line.take(width)
        return page, 0, y

    def free(self, page: int, x: int, y: int, width: int) -> None:
        if page in self._heights:
            shelf = self._shelves[page, y]
            shelf.line.give_back(x, width)
            if shelf.line.empty:
                del self._shelves[page, y]
                self._heights[page].give_back(y, shelf.height)
            if not self._heights[page].empty:
                return
            del self._heights[page]
        del self.pages[page]

    def _room_for_shelf(self, height: int) -> tuple[int, int]:
        for page, line in self._heights.items():
            if (y := line.take(height)) is not None:
                return page, y
        page = self._new_page(PAGE_SIZE, PAGE_SIZE)
        self._heights[page] = _Line()
        self._heights[page].take(height)
        return page, 0

    def _new_page(self, width: int, height: int) -> int:
        page = next(self._numbers)
        self.pages[page] = width, height
        return page
