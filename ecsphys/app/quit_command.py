"""Makes Cmd-Q close the game. Left to Cocoa, it ends the process with no `finally` block run."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_CANCEL, _TERMINATE = 0, 1
_games: list[Callable[[], None]] = []


@contextmanager
def quitting_by(close: Callable[[], None]) -> Iterator[None]:
    if sys.platform == "darwin":
        _extend_delegate()
    _games.append(close)
    try:
        yield
    finally:
        _games.pop()


def _should_terminate(delegate: Any, selector: Any, sender: Any) -> int:
    if not _games:
        return _TERMINATE
    _games[-1]()
    return _CANCEL


@cache
def _extend_delegate() -> Any:
    """Cocoa asks pyglet's application delegate first. The cache keeps the callback alive."""
    from pyglet.libs.darwin.cocoapy import runtime

    cocoa: Any = runtime
    delegate = cocoa.get_class("_AppDelegate")
    return cocoa.add_method(delegate, "applicationShouldTerminate:", _should_terminate, b"Q@:@")
