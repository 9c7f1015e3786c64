"""Builds platform wheels, which carry compiled code, so that a first run compiles nothing.

    python tools/wheels.py [--out FOLDER] [SYSTEM ...]

It needs the extra `ship`, and this checkout installed with `pip install -e`.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import ecsphys
from ecsphys.shipping import linking, rehearsal
from ecsphys.shipping.systems import SYSTEMS, system_named

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ("ecsphys", "games", "plugins", "pyproject.toml", "README.md", "LICENSE")
# The libraries ask nothing of the system but `memset` and its kin.
TAGS = {
    "linux": "manylinux2014_x86_64",
    "linux-arm": "manylinux2014_aarch64",
    "windows": "win_amd64",
    "macos": "macosx_11_0_arm64",
}


def bundled_modules():
    for folder in (ROOT / "games", ROOT / "plugins"):
        for file in sorted(folder.rglob("*.py")):
            if b"compiled" in file.read_bytes():
                parts = file.relative_to(folder).with_suffix("").parts
                yield ".".join(parts).removesuffix(".__init__")


def run(module, *arguments):
    subprocess.run(
        [sys.executable, "-m", module, *arguments], check=True, stdout=subprocess.DEVNULL
    )


def plain_wheel(scratch):
    """From a copy, since setuptools would add whatever an earlier build left in `build`."""
    (copy := scratch / "source").mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, copy)
    run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, copy)
    return next(scratch.glob("*.whl"))


def build(systems, out):
    linking.precompile(system.kernels for system in systems)
    programs = rehearsal.programs_of(list(bundled_modules()), [])
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        plain = plain_wheel(Path(name))
        for system in systems:
            folder = Path(name, system.name)
            run("wheel", "unpack", "--dest", folder, plain)
            (files,) = folder.iterdir()
            linking.write_libraries(system.kernels, programs, files / "ecsphys/jit/lib")
            (about,) = files.glob("*.dist-info/WHEEL")
            text = about.read_text().replace("py3-none-any", f"py3-none-{TAGS[system.name]}")
            about.write_text(text.replace("Root-Is-Purelib: true", "Root-Is-Purelib: false"))
            run("wheel", "pack", "--dest-dir", out, files)
            print(f"Wrote {next(out.glob(f'*-{ecsphys.__version__}-*{TAGS[system.name]}.whl'))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=", ".join(SYSTEMS))
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    if Path(ecsphys.__file__).resolve().parents[1] != ROOT:
        sys.exit(f"The ecsphys in use is not that of {ROOT}; run `pip install -e .` there.")
    build([system_named(name) for name in arguments.systems or SYSTEMS], arguments.out)
