"""Writing a file or a folder whole, or not at all.

The new one is made beside its place under another name, and then renamed. So a full disk, Ctrl-C
or a power cut leaves what was there, and a reader never sees half of anything.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows refuses to replace a file that a virus scanner or an indexer has open.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()


def replace_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file. If this raises, `OSError` or anything else, the old one is as it was."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device has nothing to lose, and a folder raises the usual error.
        Path(path).write_bytes(data)
        return
    with _beside(path, os.unlink) as (draft, target):
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        _rename(draft, target)


@contextmanager
def new_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a folder to fill. It takes the place of `path`, which is missing or empty."""
    # An empty one stays, since the user's shell may be in it.
    place = Path(path, "draft") if os.path.isdir(path) else path
    with _beside(place, shutil.rmtree) as (draft, _):
        draft.mkdir(parents=True)
        yield draft
        if place is not path:
            for each in list(draft.iterdir()):
                shutil.move(each, path)
        else:
            _rename(draft, Path(path))


@contextmanager
def _beside(
    path: str | os.PathLike[str], remove: Callable[[Path], None]
) -> Iterator[tuple[Path, Path]]:
    """A free name for a draft, and what it is to replace, which a link leads to."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.tmp")
    try:
        yield draft, target
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        with suppress(OSError):
            remove(draft)


def _rename(draft: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    os.replace(draft, target)
