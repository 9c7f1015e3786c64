"""Copies the packages that a game needs, at the versions that are installed, and their licences.

Where an installed one holds machine code that would not run for the player, pip fetches the wheel
of that version for the target.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ecsphys.errors import NotFoundError
from ecsphys.files import new_folder
from ecsphys.jit import cache
from ecsphys.shipping import binaries
from ecsphys.shipping.systems import PYTHON, System

# Only compiling and the command line use these.
_FOR_AUTHORS = {"numba", "rich", "anyascii"}
_UNUSED = (
    *("*/__pycache__/*", "*.pyi", "*.pth", "*.pdb", "*.a", "*.lib", "../*", "bin/*", "*-info/*"),
    *("ecsphys/jit/lib/*", "ecsphys/app/templates/*", "ecsphys/bench/*", "ecsphys/shipping/*"),
    "ecsphys/testbed/*",
)
_UNUSED_BY_THE_ENGINE = (
    *("*/tests/*", "*.h", "*.c", "*.pxd", "*.pyx", "numpy/f2py/*", "numpy/distutils/*"),
    *("numpy/_pyinstaller/*", "numpy/*/_examples/*", "PIL/_avif.*", "PIL/_imagingtk.*"),
    *("numpy/_core/_simd.*", "pyglet/media/*", "fontpkg_inter/*Italic*"),
)
_LICENCE = re.compile(
    r"(^|/)(licen[cs]e|copying|notice|ofl)[^/]*(?<!\.py)(?<!\.pyc)$|-info/licenses/", re.I
)


class Packages:
    """Fills a folder that goes on the player's module path."""

    def __init__(
        self, system: System, folder: Path, licences: Path, say: Callable[[str], object]
    ) -> None:
        self._system, self._folder, self._licences, self._say = system, folder, licences, say
        self._seen: dict[str, metadata.Distribution] = {}
        self._extras: set[tuple[str, str]] = set()
        self.engines: list[Path] = []
        """The modules of the engine's dependencies, whose source nothing reads."""
        self.others: list[Path] = []
        """The modules of the game's."""

    def add_engine(self) -> None:
        self.add_module(find_spec("ecsphys"))
        self.others.clear()
        for text in metadata.requires("ecsphys") or ():
            needed = Requirement(text)
            if needed.name not in _FOR_AUTHORS and self._applies(needed, ""):
                self.add(needed, is_engines=True)
        # Pillow's libraries for the formats that were left out.
        users = filter(binaries.is_binary, self._folder.glob("PIL/*"))
        offered = [*self._folder.glob("pillow.libs/*"), *self._folder.glob("PIL/.dylibs/*")]
        for library in set(offered) - set(binaries.needed(users, offered)):
            library.unlink()

    def add(self, requirement: Requirement, is_engines: bool = False) -> None:
        """A distribution, and all that it requires on the target."""
        name = canonicalize_name(requirement.name)
        if name == "ecsphys":
            return
        if name not in self._seen:
            self._say(name)
            self._seen[name] = found = self._fitting(requirement)
            self._copy(_files_of(found), is_engines)
            self.describe(found)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in self._extras:
                self._extras.add((name, extra))
                for needed in map(Requirement, self._seen[name].requires or ()):
                    if self._applies(needed, extra):
                        self.add(needed, is_engines)

    def add_module(self, spec: ModuleSpec | None, without: Collection[Path] = ()) -> None:
        """A top module or package, from wherever it is."""
        files = dict(_files_of_module(spec))
        if not self._system.is_this_one:
            for name, file in files.items():
                if binaries.is_binary(file) and not name.startswith("ecsphys/"):
                    raise NotFoundError(f"{file} has no build for {self._system.name}.")
        self._copy(
            {n: f for n, f in files.items() if not any(map(f.is_relative_to, without))}, False
        )

    def describe(self, found: metadata.Distribution, has: Callable[[str], bool] = bool) -> None:
        """Write its metadata, with the entry points whose modules it `has`, and its licences."""
        name = f"{canonicalize_name(found.name).replace('-', '_')}-{found.version}"
        folder = self._folder / f"{name}.dist-info"
        folder.mkdir(parents=True, exist_ok=True)
        about = found.read_text("METADATA") or found.read_text("PKG-INFO") or ""
        (folder / "METADATA").write_text(about.partition("\n\n")[0] + "\n", "utf-8")
        points = [point for point in found.entry_points if has(point.module)]
        lines = [f"[{point.group}]\n{point.name} = {point.value}\n" for point in points]
        (folder / "entry_points.txt").write_text("".join(lines), "utf-8")
        texts = [
            f for f in found.files or () if _LICENCE.search(f.as_posix()) and ".." not in f.parts
        ]
        for text in texts:
            if (source := Path(text.locate())).is_file():
                inside = re.sub(r".*-info/(licenses/)?", "", text.as_posix())
                binaries.copy(source, self._licences / name / inside)
        if not (self._licences / name).exists():
            # It carries no text, so its metadata is all that it says of its terms.
            binaries.copy(folder / "METADATA", self._licences / name / "METADATA.txt")

    def _applies(self, needed: Requirement, extra: str) -> bool:
        return not needed.marker or needed.marker.evaluate({**self._system.markers, "extra": extra})

    def _fitting(self, requirement: Requirement) -> metadata.Distribution:
        try:
            found = metadata.distribution(requirement.name)
        except metadata.PackageNotFoundError:
            return self._fetch(f"{requirement.name}{requirement.specifier}")
        # conda's builds lean on libraries elsewhere in their environment.
        runs_there = self._system.is_this_one and "conda" not in (
            found.read_text("INSTALLER") or ""
        )
        is_pure = "-none-any" in (found.read_text("WHEEL") or "-none-any")
        if runs_there or (is_pure and not any(map(binaries.is_binary, _files_of(found).values()))):
            return found
        return self._fetch(f"{found.name}=={found.version}")

    def _fetch(self, wanted: str) -> metadata.Distribution:
        name = re.sub(r"[^\w.]+", "-", wanted)
        folder = cache.folder() / "ship" / f"wheels-{self._system.name}-{PYTHON}" / name
        if not folder.is_dir():
            with new_folder(folder) as draft:
                install(["--no-deps", wanted], self._system, draft)
        return next(iter(metadata.distributions(path=[str(folder)])))

    def _copy(self, files: dict[str, Path], is_engines: bool) -> None:
        unused = (*_UNUSED, *_UNUSED_BY_THE_ENGINE) if is_engines else _UNUSED
        for name, file in files.items():
            if file.is_file() and not any(fnmatchcase(name, each) for each in unused):
                # Somebody else's binary may read what follows its segments.
                binaries.copy(file, self._folder / name, strip=is_engines)
                if name.endswith(".py"):
                    (self.engines if is_engines else self.others).append(self._folder / name)


def install(arguments: Iterable[str], system: System, folder: Path) -> None:
    """Have pip put wheels for a system into a folder."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-input"]
    command += ["--only-binary=:all:", f"--target={folder}", *arguments]
    command += [f"--platform={tag}" for tag in system.wheels]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        wanted = " ".join(each for each in arguments if not each.startswith("-"))
        errors = "\n".join(line for line in done.stderr.splitlines() if "WARNING" not in line)
        raise NotFoundError(f"pip got no wheel of {wanted} for {system.name}:\n{errors[-2000:]}")


def _files_of(found: metadata.Distribution) -> dict[str, Path]:
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if found.read_text("RECORD") and not origin.get("dir_info", {}).get("editable"):
        return {file.as_posix(): Path(file.locate()) for file in found.files or ()}
    tops = (found.read_text("top_level.txt") or found.name.replace("-", "_")).split()
    return {name: file for top in tops for name, file in _files_of_module(find_spec(top))}


def _files_of_module(spec: ModuleSpec | None) -> Iterator[tuple[str, Path]]:
    if spec is None:
        return
    if spec.submodule_search_locations is None:
        yield Path(str(spec.origin)).name, Path(str(spec.origin))
    for folder in (Path(each).resolve() for each in spec.submodule_search_locations or ()):
        for file in sorted(folder.rglob("*")):
            if "/." not in (name := f"{spec.name}/{file.relative_to(folder).as_posix()}"):
                yield name, file
