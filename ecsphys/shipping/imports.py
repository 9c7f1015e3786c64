"""The modules that a game reaches, read from its source so that no branch is overlooked.

The game's own code and plugins are followed module by module. Any other package is taken whole, and
says itself what it requires.
"""

import ast
import sys
from collections.abc import Iterator
from functools import cached_property
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ecsphys.errors import InvalidValueError
from ecsphys.hooks import discovery
from ecsphys.shipping.project import SITES

_CATCHING = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_CONDITIONS = ("sys.platform", "os.name", "platform.system", "version_info")
_NEVER = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")


class Imports:
    def __init__(self, folder: Path, top: str) -> None:
        """`folder` is first on the module path, and `top` is the game's module or package."""
        self._folder, self._top = folder, top
        self._plugins = discovery.installed()
        self.found: dict[str, ModuleSpec] = {}
        """Each module that is followed, and the top of each other package."""
        self.trees: dict[Path, ast.Module] = {}
        self.standard: dict[str, str | None] = {}
        """Each standard module, and a place that cannot do without it."""
        self.missing: dict[str, str] = {}

    @cached_property
    def owners(self) -> dict[str, list[metadata.Distribution]]:
        """The distributions that provide each top module."""
        found = metadata.packages_distributions()
        return {top: [*map(metadata.distribution, dict.fromkeys(found[top]))] for top in found}

    def is_local(self, top: str) -> bool:
        """Whether it is the game's neighbour, and so among the game's files."""
        if top == self._top or self._folder.name in SITES:
            return top == self._top
        spec = PathFinder.find_spec(top, [str(self._folder)])
        return spec is not None and (spec.origin is not None or top not in self.owners)

    def is_followed(self, top: str) -> bool:
        plugins = {point.module.partition(".")[0] for point in self._plugins.values()}
        is_own = self.is_local(top) or top in plugins or top not in self.owners
        return is_own and top != "ecsphys"

    def add_file(self, file: Path, package: str = "") -> None:
        if file in self.trees:
            return
        try:
            self.trees[file] = tree = ast.parse(file.read_bytes(), str(file))
        except (SyntaxError, ValueError) as error:
            raise InvalidValueError(f"{file} is not valid Python: {error}.") from error
        for name, line, is_required in _imports(tree, True):
            if package or not name.startswith("."):
                self.add(resolve_name(name, package), f"{file}:{line}" if is_required else None)
        # `World(plugins=["buoyancy"])` imports by name. A plugin's own words are no such wish.
        if self.is_local(package.partition(".")[0] or file.stem):
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and node.value in self._plugins:
                    self.add(self._plugins[str(node.value)].module, None)

    def add(self, name: str, needed_at: str | None) -> None:
        """A module and the packages above it. With `needed_at`, it is noted if it is missing."""
        top, *rest = name.split(".")
        if top in sys.stdlib_module_names or top == "__main__":
            self.standard[top] = self.standard.get(top) or needed_at
            return
        spec = self._reach(top, None)
        for part in rest if self.is_followed(top) else ():
            if spec is None or spec.submodule_search_locations is None:
                break
            spec = self._reach(f"{spec.name}.{part}", list(spec.submodule_search_locations))
        if spec is None and needed_at:
            self.missing.setdefault(name if top in self.found else top, needed_at)

    def _reach(self, name: str, path: list[str] | None) -> ModuleSpec | None:
        if name in self.found:
            return self.found[name]
        spec = _find_in(name, path or [str(self._folder)])
        if path is None and not (spec and spec.origin):
            spec = find_spec(name) or spec
        if spec is not None:
            self.found[name] = spec
            if self.is_followed(name.partition(".")[0]) and (spec.origin or "").endswith(".py"):
                self.add_file(Path(str(spec.origin)).resolve(), spec.parent or "")
        return spec


def _find_in(name: str, path: list[str]) -> ModuleSpec | None:
    """Under its last name, since a namespace package would ask for its parent to be imported."""
    if spec := PathFinder.find_spec(name.rpartition(".")[2], path):
        spec.name = name
        if (places := spec.submodule_search_locations) is not None:
            spec.submodule_search_locations = list(places)
    return spec


def _imports(node: ast.AST, is_required: bool) -> Iterator[tuple[str, int, bool]]:
    """Each module's name and line, and whether the code fails without it."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import():
            yield from ((alias.name, node.lineno, is_required) for alias in node.names)
        case ast.ImportFrom():
            origin = "." * node.level + (node.module or "")
            yield origin, node.lineno, is_required
            stem = f"{origin}." if node.module else origin
            yield from ((stem + alias.name, node.lineno, False) for alias in node.names)
        case ast.Call(ast.Name("import_module") | ast.Attribute(_, "import_module"), [first]):
            if isinstance(first, ast.Constant) and isinstance(first.value, str):
                yield first.value, node.lineno, is_required
        case ast.If(test) if ast.unparse(test) in _NEVER:
            children = list(node.orelse)
        case ast.If(test):
            is_required &= not any(each in ast.unparse(test) for each in _CONDITIONS)
        case ast.Try():
            is_required &= not any(not h.type or _catches(h.type) for h in node.handlers)
        case ast.With():
            is_required &= not any(map(_catches, node.items))
    for child in children:
        yield from _imports(child, is_required)


def _catches(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Name) and each.id in _CATCHING for each in ast.walk(node))
