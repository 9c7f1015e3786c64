"""Which of esper's worlds each thread is in.

esper keeps its current world in module globals. While only the main thread is inside our worlds,
we switch those as esper would. While any other is, they hold stand-ins that look up the thread.
"""

from collections.abc import Callable
from threading import RLock, get_ident, main_thread
from typing import Any

import esper

_BY_THREAD = "ecsphys, by thread"
# Places in the tuple that esper keeps for a world.
_IDS, _CACHES, _STALE, _COUNT = 0, (4, 5), 8, 11

_lock = RLock()
_stacks: dict[int, list[str]] = {}  # the worlds that each thread is in, innermost last
_outside = ""  # the world of threads that are in none of ours
_main = main_thread().ident or 0


def enter(name: str, tables: Any) -> None:
    global _outside
    thread = get_ident()
    with _lock:
        current = esper.current_world
        esper._context_map.setdefault(name, tables)
        if not _stacks:
            _outside = current
            if thread == _main:  # As most steps are.
                _stacks[thread] = [name]
                return esper.switch_world(name)
        elif current != _BY_THREAD and _main in _stacks:
            _stacks[_main][-1] = current  # Game code may have switched by itself.
        _stacks[thread] = [*_stacks.get(thread, ()), name]
        if thread == _main and len(_stacks) == 1:
            esper.switch_world(name)
        elif current != _BY_THREAD:
            esper._context_map[_BY_THREAD] = _STAND_INS
            esper.switch_world(_BY_THREAD)


def leave(name: str) -> None:
    with _lock:
        if esper.current_world == name and _stacks.get(_main) == [name]:
            _stacks.clear()
            esper.switch_world(_outside)
            del esper._context_map[name]
            return
        # A generator can end its `with world:` on another thread than it began on.
        if (thread := get_ident()) not in _stacks:
            thread = next(each for each, stack in _stacks.items() if name in stack)
        _stacks[thread].pop()
        if not _stacks[thread]:
            del _stacks[thread]
        if not _stacks or (len(_stacks) == 1 and _main in _stacks):
            shared = esper.current_world == _BY_THREAD
            esper.switch_world(_stacks[_main][-1] if _stacks else _outside)
            if shared:
                del esper._context_map[_BY_THREAD]
                _forget_answers(_outside)
        # Left in esper's map, the world could never be collected.
        if not _stacks or not any(name in stack for stack in _stacks.values()):
            esper._context_map.pop(name, None)


def depth() -> int:
    """How many worlds this thread is inside."""
    return len(_stacks.get(get_ident(), ()))


def _forget_answers(name: str) -> None:
    for place in _CACHES:
        cache: Any = esper._context_map[name][place]
        cache.clear()


def restore_ids() -> None:
    """Undo `clear_database`'s restart of the ids, which would make old handles alias new ones."""
    tables: Any = esper._context_map[esper.current_world]
    esper._entity_count = tables[_IDS]


def _table(place: int) -> Any:
    if stack := _stacks.get(get_ident(), [])[-1:]:
        return esper._context_map[stack[0]][place]
    # Any thread may reset esper's one flag for stale caches. Our worlds do not rely on it.
    return {} if place in _CACHES else esper._context_map[_outside][place]


def _forward(method: str) -> Callable[..., Any]:
    return lambda self, *arguments: getattr(_table(self.place), method)(*arguments)


class _StandIn:
    """One of esper's tables, in the world of whichever thread asks."""

    def __init__(self, place: int) -> None:
        self.place = place

    def __getattr__(self, name: str) -> Any:
        return getattr(_table(self.place), name)

    __contains__, __getitem__ = _forward("__contains__"), _forward("__getitem__")
    __setitem__, __delitem__ = _forward("__setitem__"), _forward("__delitem__")
    __iter__, __next__, __len__ = _forward("__iter__"), _forward("__next__"), _forward("__len__")


_STAND_INS: Any = tuple(False if place == _STALE else _StandIn(place) for place in range(_COUNT))
