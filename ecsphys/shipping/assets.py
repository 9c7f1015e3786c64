"""Finds the assets that a game names and that its players would not have."""

import ast
import json
import re
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ecsphys.app.assets import FONT_SUFFIXES, SOUND_SUFFIXES
from ecsphys.app.finding import find_file
from ecsphys.app.sheets import IMAGE_SUFFIXES
from ecsphys.errors import EcsphysError

_MAPS = (".tmx", ".tsx", ".tx")
SUFFIXES = (*IMAGE_SUFFIXES, *SOUND_SUFFIXES, *FONT_SUFFIXES, *_MAPS, ".json", ".glsl", ".frag")

_KINDS = {"image": IMAGE_SUFFIXES, "sound": SOUND_SUFFIXES, "font": FONT_SUFFIXES, "file": ()}
# The calls whose first argument names an asset, by how their names end.
_CALLS = {
    "image": ("Sprite", "canvas.image", "assets.image", "assets.frames"),
    "sound": ("audio.play", "audio.music", "assets.sound"),
    "file": ("load_map", "assets.path", "assets.atlas", "assets.clips"),
}
_KEYWORDS = {"image": "image", "texture": "image", "icon": "image", "font": "font"}
_TAKING_KEYWORDS = ("Sprite", "Style", "Particles", "Text", "Game", "canvas.text")


def missing(
    trees: dict[Path, ast.Module], folder: Path, made: list[str], shipped: Collection[Path]
) -> Iterator[str]:
    """A line for each name in the source that nothing shipped answers to. `made` holds globs."""
    nodes = [(file, node) for file, tree in trees.items() for node in ast.walk(tree)]
    uses = [(file, *use) for file, node in nodes for use in _uses(node)]
    added = [n.args[0] for _, n in nodes if _is_call(n, "assets.add") and n.args]  # type: ignore[attr-defined]
    made = [*made, *filter(None, map(_pattern, added))]
    if not all(map(_pattern, added)):
        # It adds names that it works out, and such a name is often listed somewhere.
        used = {text for _, _, text in uses}
        made += [escape(n.value) for _, n in nodes if _is_text(n) and n not in used]  # type: ignore[attr-defined]
    atlases = "".join(f.read_text("utf-8", "replace") for f in shipped if f.suffix == ".json")
    for file, kind, text in sorted(uses, key=lambda use: (use[0], use[2].lineno)):
        name = re.sub(r"#\d+,\d+,\d+,\d+$", "", str(text.value))
        if not name or any(fnmatchcase(name, pattern) for pattern in made):
            continue
        try:
            path = find_file(folder, name, kind, _KINDS[kind])
        except EcsphysError as error:
            frame = json.dumps(name.rpartition(":")[2], ensure_ascii=False)[:-1]
            if kind != "image" or not re.search(re.escape(frame) + r'(\.\w+)?"', atlases):
                yield f"{file}:{text.lineno}: {error}"
        else:
            if path.resolve() not in shipped:
                yield f"{file}:{text.lineno}: {path} is not among the files to ship."


def missing_from_maps(shipped: Collection[Path]) -> Iterator[str]:
    """A line for each tileset, template and image that a map refers to in vain."""
    for file in sorted(each for each in shipped if each.suffix.lower() in _MAPS):
        # A `.tsx` may be something else, and a map that is broken says so when it is loaded.
        with suppress(ElementTree.ParseError, ValueError, LookupError):
            named = (e.get("source") or e.get("template") for e in ElementTree.parse(file).iter())
            for name in sorted({each for each in named if each and not each.startswith(":")}):
                try:
                    is_shipped = find_file(file.parent, name, "file").resolve() in shipped
                except EcsphysError:
                    is_shipped = False
                if not is_shipped or Path(name).is_absolute():
                    yield f"{file} refers to {name}, which is not among the files to ship."


def left_behind(
    trees: dict[Path, ast.Module], opened: list[Path], shipped: Collection[Path], theirs: list[Path]
) -> Iterator[str]:
    """A line for each file that was read from where a player has none. `theirs` are packages."""
    theirs = [
        *theirs,
        *(Path(each).resolve() for each in sysconfig.get_paths().values() if "lib" in each.lower()),
    ]
    read = [f.resolve() for f in opened if f.suffix.lower() in (*SUFFIXES, ".txt", ".csv", ".toml")]
    read = [f for f in read if not f.parent.name.endswith("-info")]
    for file in read:
        if file not in shipped and not any(map(file.is_relative_to, theirs)):
            yield f"The game reads {file}, which is not among the files to ship."
    for source, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                path = Path(node.value)
                if len(path.parts) > 1 and any(file.is_relative_to(path) for file in read):
                    yield f"{source}:{node.lineno}: Only you have {path}; start from __file__."


def _is_call(node: ast.AST, *endings: str) -> bool:
    return isinstance(node, ast.Call) and f".{ast.unparse(node.func)}".endswith(
        tuple(f".{each}" for each in endings)
    )


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _uses(node: Any) -> Iterator[tuple[str, ast.Constant]]:
    for kind, endings in _CALLS.items():
        if _is_call(node, *endings) and node.args:
            yield from ((kind, text) for text in _texts(node.args[0]))
    for keyword in node.keywords if _is_call(node, *_TAKING_KEYWORDS) else ():
        if keyword.arg in _KEYWORDS:
            yield from ((_KEYWORDS[keyword.arg], text) for text in _texts(keyword.value))


def _texts(node: Any) -> list[ast.Constant]:
    if isinstance(node, ast.IfExp):
        return [*_texts(node.body), *_texts(node.orelse)]
    return [node] if _is_text(node) else []


def _pattern(node: Any) -> str | None:
    """A glob for the names that an expression can give, if it says anything of them."""
    parts: list[Any] = node.values if isinstance(node, ast.JoinedStr) else [node]
    pattern = "".join(escape(part.value) if _is_text(part) else "*" for part in parts)
    return pattern if pattern.strip("*") else None
