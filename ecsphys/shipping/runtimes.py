"""Fetching the CPython that a game ships with.

It is conda-forge's build, which runs from any folder and on old systems. `runtimes.json` pins each
package by its checksum, and `tools/runtimes.py` writes that file.
"""

import asyncio
import hashlib
import json
import os
import shutil
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ecsphys.errors import InvalidValueError, NotFoundError
from ecsphys.files import new_folder
from ecsphys.jit import cache
from ecsphys.shipping.systems import PYTHON, System

PINS = Path(__file__).with_name("runtimes.json")
_TIMEOUT = 600


def download(system: System, on_package: Callable[[str], object] = id) -> Path:
    """The pinned runtime, from the cache if it is there."""
    pins = json.loads(PINS.read_bytes()).get(f"{system.conda} {PYTHON}")
    if not pins:
        raise NotFoundError(
            f"No Python {PYTHON} is pinned for {system.name}; give one with --runtime."
        )
    digest = hashlib.sha256(repr(pins).encode()).hexdigest()[:12]
    folder = cache.folder() / "ship" / f"python-{system.name}-{digest}"
    if not folder.is_dir():
        with new_folder(folder) as draft:
            for file, checksum in pins.items():
                on_package(Path(file).name)
                _add_package(file, checksum, draft)
    return folder


def _add_package(file: str, checksum: str, prefix: Path) -> None:
    from rattler import Channel, Client, package_streaming

    url = Channel(os.environ.get("ECSPHYS_RUNTIME_CHANNEL") or "conda-forge").base_url + file
    with TemporaryDirectory() as scratch:
        archive, files = Path(scratch, Path(file).name), Path(scratch, "files")
        try:
            asyncio.run(package_streaming.download_to_path(Client(timeout=_TIMEOUT), url, archive))
        except Exception as error:
            # rattler's errors have no common base class.
            raise NotFoundError(
                f"Cannot download {url} ({error}). Try again, or give a Python with --runtime."
            ) from error
        if (found := hashlib.sha256(archive.read_bytes()).hexdigest()) != checksum:
            raise InvalidValueError(
                f"{url} has the SHA-256 {found}, not the pinned {checksum}, so it was not used."
            )
        package_streaming.extract(archive, files)
        if (licences := files / "info" / "licenses").is_dir():
            shutil.copytree(licences, prefix / "licenses" / archive.name.rsplit("-", 1)[0])
        shutil.rmtree(files / "info")
        shutil.copytree(files, prefix, symlinks=True, dirs_exist_ok=True)


def unpacked(runtime: Path, scratch: Path) -> Path:
    """The top folder of a Python that was given as a folder or as an archive."""
    if not runtime.exists():
        raise NotFoundError(f"There is no runtime at {runtime}.")
    if runtime.is_file():
        try:
            if zipfile.is_zipfile(runtime):
                shutil.unpack_archive(runtime, scratch, "zip")
            else:
                with tarfile.open(runtime) as archive:
                    archive.extractall(scratch, filter="data")
        except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
            raise InvalidValueError(f"{runtime} is not a whole zip or tar archive.") from error
        runtime = scratch
    inside = list(runtime.iterdir())
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else runtime
