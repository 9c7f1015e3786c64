"""Decides what a bundle holds of a game, and names whatever would be missing from it."""

import os
import re
from collections.abc import Iterable, Iterator
from glob import escape
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

import ecsphys
from ecsphys.app import catalog
from ecsphys.errors import NotFoundError
from ecsphys.hooks import discovery
from ecsphys.shipping import assets, binaries, interpreter
from ecsphys.shipping.imports import Imports
from ecsphys.shipping.packages import Packages
from ecsphys.shipping.project import Project
from ecsphys.shipping.rehearsal import rehearse
from ecsphys.shipping.systems import System

_IMPORT = re.compile(rb"^\s*(?:import|from) (\w+)", re.MULTILINE)


class Contents:
    def __init__(self, project: Project, system: System, icon: Path) -> None:
        """Reads the game and plays it. That writes its icon, if it has one."""
        self._project, self._system = project, system
        self._top = project.module.partition(".")[0]
        self._imports = imports = Imports(project.source.parent, self._top)
        own = project.files(project.home)
        if project.entry:
            imports.add(project.module, project.name)
        else:
            imports.add_file(project.source)
        for name in project.packages:
            imports.add(name, "[tool.ecsphys.ship]")
        _refuse(self._missing_modules())

        wanted = [name for name in imports.found if name != project.module]
        self.findings = found = rehearse(project.game, wanted, icon)
        for name in found.modules:
            # What it imported by a name that it worked out.
            top = name.partition(".")[0]
            if top in imports.found and imports.is_followed(top):
                imports.add(name, None)
        self._modules = [name for name in wanted if name in found.modules]

        self._others = self._other_entries()
        tops = [project.home]
        # A lone installed module's default folder is all of site-packages.
        is_default = project.home.is_file() and found.assets == project.source.parent
        if found.assets.is_dir() and not (is_default or found.assets.is_relative_to(project.home)):
            own += project.files(found.assets)
            tops.append(found.assets)
        self.files = sorted({f for f in own if not any(map(f.is_relative_to, self._others))})
        self._root = Path(os.path.commonpath([project.source.parent, *tops]))
        _refuse([*self._missing_modules(), *self._missing_files()])

    def about(self) -> dict[str, Any]:
        """What `cli/shipped.py` needs to start the game."""
        project, here = self._project, Path.cwd().resolve()
        inside = here.is_relative_to(self._root) and any(here in f.parents for f in self.files)
        return {
            "name": project.name,
            "title": self.findings.title,
            "ecsphys": ecsphys.__version__,
            "is_file": project.entry is None,
            "game": project.game if project.entry else self._inside(project.source),
            "path": self._inside(project.source.parent),
            "folder": self._inside(here if inside else project.source.parent),
            "modules": self._modules,
        }

    def write_game(self, folder: Path) -> None:
        for file in self.files:
            binaries.copy(file, folder / self._inside(file), strip=False)

    def write_packages(self, packages: Packages) -> set[str]:
        """Returns the modules that the game and its own packages import."""
        imports = self._imports
        packages.add_engine()
        described = {"ecsphys": metadata.distribution("ecsphys")}
        for top, spec in imports.found.items():
            if "." in top or top == "ecsphys" or self._is_own(spec):
                continue
            if imports.is_followed(top) and not self._has_machine_code(top):
                packages.add_module(spec, without=self._others)
                described |= {each.name: each for each in imports.owners.get(top, ())}
            else:
                for owner in imports.owners[top]:
                    packages.add(Requirement(owner.name))
        for point in [*discovery.installed().values(), *filter(None, [self._project.entry])]:
            if point.module in imports.found and point.dist:
                described[point.dist.name] = point.dist
        for each in described.values():
            packages.describe(each, imports.found.__contains__)
        named = {name for file in packages.others for name in _IMPORT.findall(file.read_bytes())}
        return {*imports.standard, *map(bytes.decode, named)}

    def _inside(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _is_own(self, spec: ModuleSpec) -> bool:
        """Of a top module. One in a virtual environment within the game's folder is not."""
        home, folder = self._project.home, self._project.source.parent
        return all(place.parent == folder and place.is_relative_to(home) for place in _places(spec))

    def _has_machine_code(self, top: str) -> bool:
        owners = [each for each in self._imports.owners.get(top, ()) if each.name != "ecsphys"]
        return any(binaries.is_binary(Path(f)) for each in owners for f in each.files or ())

    def _other_entries(self) -> list[Path]:
        """The games and plugins that only share a package with those in use."""
        found = self._imports.found
        others: list[Path] = []
        for group in (catalog.GROUP, discovery.GROUP):
            for point in metadata.entry_points(group=group):
                top, _, rest = point.module.partition(".")
                if rest and top in found and point.module not in found:
                    for place in _places(found[top]):
                        path = place / rest.replace(".", "/")
                        others += path, path.with_suffix(".py")
        return others

    def _missing_modules(self) -> Iterator[str]:
        for name, place in self._imports.missing.items():
            yield f"{place}: The module {name} is not installed."
        for name, needed_at in self._imports.standard.items():
            if needed_at and interpreter.lacks(name, self._system):
                yield f"{needed_at}: A game shipped for {self._system.name} has no module {name}."

    def _missing_files(self) -> Iterator[str]:
        found, shipped = self.findings, {file.resolve() for file in self.files}
        own, theirs = [self._project.source], list[Path]()
        for name, spec in self._imports.found.items():
            if "." not in name:
                (own if self._is_own(spec) else theirs).extend(_places(spec))
        trees = self._imports.trees
        trees = {file: trees[file] for file in trees if any(map(file.is_relative_to, own))}
        for file in sorted(trees.keys() - shipped):
            yield f"The game imports {file}, which is not among the files to ship."
        made = [*map(escape, found.made), *self._project.made]
        yield from assets.missing(trees, found.assets, made, shipped)
        yield from assets.missing_from_maps(shipped)
        yield from assets.left_behind(trees, found.opened, shipped, theirs)


def _places(spec: ModuleSpec) -> list[Path]:
    return [Path(each).resolve() for each in spec.submodule_search_locations or [str(spec.origin)]]


def _refuse(problems: Iterable[str]) -> None:
    if lines := "".join(f"\n  {line}" for line in dict.fromkeys(problems)):
        raise NotFoundError(f"The game would not be whole on a player's machine:{lines}")
