"""A package reaches another through its unprefixed names. The uses that remain may only fall.

ruff's SLF001 limits the files that touch any private attribute. This counts the uses that cross a
package's border: `thing._name`, where only other packages' classes have a `_name`.
"""

import ast
from collections import Counter, defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "ecsphys"

# Most are of an entity's components or a shape's packed parts, on paths that are flat for speed.
BUDGET = {
    "algorithms": 2,
    "collision": 2,
    "components": 41,
    "ecs": 1,
    "hooks": 11,
    "systems": 1,
    "world": 6,
}
NAMED_TUPLE = {"_asdict", "_fields", "_make", "_replace"}  # public, despite their look


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in NAMED_TUPLE


def on_self(node):
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def attributes_defined(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and on_self(node):
            yield node.attr
        for member in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(member, ast.FunctionDef):
                yield member.name
            elif isinstance(member, ast.Assign | ast.AnnAssign):
                names = (each for each in ast.walk(member) if isinstance(each, ast.Name))
                yield from (each.id for each in names if isinstance(each.ctx, ast.Store))


def crossings(sources):
    """For each package of `(package, source)` pairs, its uses of others' private names."""
    trees, owners = [(package, ast.parse(source)) for package, source in sources], defaultdict(set)
    for package, tree in trees:
        for name in filter(is_private, attributes_defined(tree)):
            owners[name].add(package)
    counts = Counter()
    for package, tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and not on_self(node):
                counts[package] += bool(owners[node.attr]) and package not in owners[node.attr]
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("ecsphys."):
                foreign = node.module.split(".")[1] != package
                counts[package] += foreign * sum(is_private(each.name) for each in node.names)
    return +counts


def test_no_package_is_over_its_budget():
    counts = crossings(
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), path.read_text("utf-8"))
        for path in PACKAGE.rglob("*.py")
    )
    assert not counts - Counter(BUDGET), "Give the owning package a function that does the job."
    assert not Counter(BUDGET) - counts, "Lower the budget."


def test_only_uses_across_a_border_are_counted():
    owner = "class A:\n    _size: int\n    def f(self, other):\n        self._age = other._size"
    user = "from ecsphys.a.b import _f, g\nx._size, x._age, x._unknown, x.size, self._size"
    assert crossings([("a", owner), ("b", user)]) == {"b": 3}
