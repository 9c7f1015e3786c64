"""Freezes a release's own programs in one archive, to be run on every later engine.

To pin release N, run `python tests/releases/programs.py tests/releases/N` with a checkout of that
release installed. A release's archive is never rewritten. It holds:

| `docs/`     | Each page's `python` blocks as one program                  |
| `recipes/`  | Likewise the cookbook's, each with a `create` for its game   |
| `bundled/`  | The games and the bundled plugins, with their entry points  |
| `projects/` | What `ecsphys new` writes, with their entry points          |
"""

import io
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from PIL import Image

import ecsphys as ep

FILE = "programs.zip"
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def docs(root):
    for page in [root / "README.md", *(root / "docs").rglob("*.md")]:
        if blocks := BLOCK.findall(page.read_text("utf-8")):
            name = "-".join(page.relative_to(root).with_suffix("").parts).removeprefix("docs-")
            folder = "recipes" if page.parent.name == "cookbook" else "docs"
            yield f"{folder}/{name}.py", "\n".join(blocks)


def silhouette(path):
    """A picture's size and which pixels are opaque matter to a game. Its colours are only bulk."""
    with Image.open(path) as image:
        opaque = image.convert("RGBA").getchannel("A").point(lambda alpha: 255 * (alpha >= 128))
    opaque.convert("1").save(stream := io.BytesIO(), "PNG", transparency=0, optimize=True)
    return stream.getvalue()


def files(folder, under):
    for path in folder.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            content = silhouette(path) if path.suffix == ".png" else path.read_bytes()
            yield f"{under}/{path.relative_to(folder).as_posix()}", content


def metadata(folder, under):
    """What installing would write, so that a folder on the path has its entry points."""
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    name, version = project["name"], project.get("version", ep.__version__)
    info = f"{under}/{name.replace('-', '_')}-{version}.dist-info"
    yield f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    lines = []
    for group, points in project["entry-points"].items():
        lines += [f"[{group}]", *(f"{key} = {target}" for key, target in points.items())]
    yield f"{info}/entry_points.txt", "\n".join(lines) + "\n"


def bundled(root):
    yield from files(root / "games" / "ecsphys_games", "bundled/ecsphys_games")
    yield from files(root / "plugins" / "ecsphys_plugins", "bundled/ecsphys_plugins")
    yield from metadata(root, "bundled")


def projects():
    with tempfile.TemporaryDirectory() as folder:
        for name, *options in (["new-game"], ["new-plugin", "--plugin"]):
            project = Path(folder, name)
            subprocess.run([sys.executable, "-m", "ecsphys", "new", project, *options], check=True)
            yield from files(project, f"projects/{name}")
            yield from metadata(project, f"projects/{name}")


def write(folder):
    root = Path(ep.__file__).parents[1]
    with zipfile.ZipFile(folder / FILE, "w") as archive:
        for name, content in sorted([*docs(root), *bundled(root), *projects()]):
            # A `ZipInfo` has a fixed date, so that the same release gives the same archive.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
