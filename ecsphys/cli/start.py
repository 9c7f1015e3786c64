"""What a shipped game's executable runs. If the game crashes, it leaves a log and a message.

It is copied out of the package, and imports ecsphys late, so that it can report a failure of that.
"""

import faulthandler
import json
import os
import site
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import platformdirs

_LONGEST_LOG = 1 << 20


def main() -> int:
    files = Path(__file__).resolve().parents[1]
    about = json.loads((files / "game.json").read_bytes())
    log = _open_log(about["name"])
    faulthandler.enable(log)
    # A program that was started from Windows's desktop has neither.
    sys.stdout, sys.stderr = sys.stdout or log, sys.stderr or log
    try:
        _settle(files)
        from ecsphys.cli.shipped import run

        return run(about, files / "game")
    except KeyboardInterrupt:
        return 130
    except SystemExit:
        raise
    except BaseException as error:
        _report(error, about, log)
        return 2


def _settle(files: Path) -> None:
    vars(sys)["frozen"] = True
    site.setquit()
    for name in ("NUMBA_BOUNDSCHECK", "ECSPHYS_INTERPRET"):
        os.environ.pop(name, None)
    if sys.platform == "win32":
        os.add_dll_directory(str(files / "runtime"))
    elif (certificates := files / "runtime" / "cacert.pem").exists():
        os.environ.setdefault("SSL_CERT_FILE", str(certificates))


def _open_log(name: str) -> TextIO:
    def opened(folder: Path) -> TextIO:
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / f"{name}.log"
        is_long = file.exists() and file.stat().st_size > _LONGEST_LOG
        return open(file, "w" if is_long else "a", 1, "utf-8", "backslashreplace")

    try:
        return opened(platformdirs.user_log_path("ecsphys", False))
    except OSError:
        import tempfile

        return opened(Path(tempfile.gettempdir()))


def _report(error: BaseException, about: dict[str, Any], log: TextIO) -> None:
    import platform
    import traceback

    details = "".join(traceback.format_exception(error))
    heading = f"{time.ctime()}: {about['title']}, ecsphys {about['ecsphys']}, {platform.platform()}"
    with suppress(OSError):
        log.write(f"{heading}\n{details}\n")
    cause = f"{type(error).__name__}: {error}"[:500]
    message = f"{about['title']} has stopped.\n\n{cause}\n\nThe details are in {log.name}"
    if sys.stderr is not log:
        print(details, message, sep="\n", file=sys.stderr, flush=True)
    if {"--headless", "--check", "--autoplay", "--frames"}.isdisjoint(sys.argv):
        # It may be the window that failed, and the log is written.
        with suppress(Exception):
            _show(about["title"], message)


def _show(title: str, message: str) -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, title, 0x10)
    else:
        from ecsphys.app.notice import show

        show(title, message)


if __name__ == "__main__":
    sys.exit(main())
