"""Pins the newest CPython of each supported release, for each system that a game ships to."""

import asyncio
import json
import re

from rattler import BuildString, Gateway, GenericVirtualPackage, PackageName, Version, solve
from rattler.exceptions import SolverError

from ecsphys.shipping.runtimes import PINS
from ecsphys.shipping.systems import SYSTEMS

RELEASES = ("3.11", "3.12", "3.13", "3.14")
# The oldest system of each kind that a game is to run on.
OLDEST = {
    "linux": {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"},
    "darwin": {"__osx": "13.0", "__unix": "0"},
    "win32": {"__win": "10"},
}
# Tools, what the player's system has, and what only the modules that are left out need.
UNUSED = re.compile(
    r"_.*|ld_impl.*|libgcc.*|libgomp|libstdcxx.*|libnsl|libuuid|libxcrypt|ncurses|python_abi"
    r"|readline|tk|tzdata|vc|vcomp14|xorg.*|xz-.*|liblzma-devel|zlib"
)


async def pins():
    gateway, found = Gateway(), {}
    for system in SYSTEMS.values():
        virtual = [
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in OLDEST[system.platform].items()
        ]
        for release in RELEASES:
            build = "*_cpython" if release < "3.13" else f"*_cp{release.replace('.', '')}"
            wanted, platforms = [f"python {release}.* {build}"], [system.conda, "noarch"]
            try:
                records = await solve(
                    ["conda-forge"], wanted, gateway, platforms, virtual_packages=virtual
                )
            except SolverError:
                print(f"The channel has no Python {release} for {system.name}.")
                continue
            found[f"{system.conda} {release}"] = {
                f"{each.subdir}/{each.file_name}": each.sha256.hex()
                for each in sorted(records, key=lambda each: each.file_name)
                if not UNUSED.fullmatch(each.name.normalized)
            }
    return found


if __name__ == "__main__":
    PINS.write_text(json.dumps(asyncio.run(pins()), indent=1) + "\n")
