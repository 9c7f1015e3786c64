"""Games and plugins are models to copy, so they use nothing that an outsider could not.

import-linter checks which modules they import. This checks the names that they use.
"""

import ast
from pathlib import Path

import pytest

import ecsphys
import ecsphys_games
import ecsphys_plugins

NAMED_TUPLE = {"_replace", "_asdict", "_fields", "_make"}


def trespasses(sources):
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    own = set(NAMED_TUPLE)
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            own.add(node.name)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            own.add(node.target.id)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            own.add(node.attr)
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "ecsphys":
            yield from (each.name for each in node.names if each.name not in ecsphys.__all__)
        elif isinstance(node, ast.Attribute) and not node.attr.endswith("__"):
            of_package = ast.unparse(node.value) in ("ep", "ecsphys")
            private = node.attr.startswith("_") and node.attr not in own
            if private or (of_package and node.attr not in ecsphys.__all__):
                yield ast.unparse(node)


@pytest.mark.parametrize("package", [ecsphys_games, ecsphys_plugins])
def test_package_uses_only_public_names(package):
    files = Path(package.__file__).parent.rglob("*.py")
    assert list(trespasses(file.read_text("utf-8") for file in files)) == []


def test_the_check_finds_private_names():
    source = "from ecsphys import jit\nworld._state\nep.storage\nself._mine\nep.World"
    assert list(trespasses([source])) == ["jit", "world._state", "ep.storage"]
