"""The systems that a game can be shipped to."""

import sys
from typing import NamedTuple

from ecsphys.errors import unknown_name
from ecsphys.jit.targets import this_system

PYTHON = "{}.{}".format(*sys.version_info)
"""A game ships with the release of Python that it was written on, whose bytecode is made here."""


class System(NamedTuple):
    name: str
    kernels: str
    """A key of `targets.TRIPLES`."""
    conda: str
    wheels: tuple[str, ...]
    """The platform tags that pip may choose from, newest first."""
    platform: str
    machine: str

    @property
    def is_windows(self) -> bool:
        return self.platform == "win32"

    @property
    def is_this_one(self) -> bool:
        return self.kernels == this_system()

    @property
    def markers(self) -> dict[str, str]:
        """What a requirement's condition sees there."""
        return {
            "os_name": "nt" if self.is_windows else "posix",
            "sys_platform": self.platform,
            "platform_system": "Windows" if self.is_windows else self.platform.title(),
            "platform_machine": self.machine,
        }


def _linux(name: str, conda: str, machine: str) -> System:
    tags = (*(f"manylinux_2_{minor}" for minor in range(28, 4, -1)), "manylinux2014")
    wheels = tuple(f"{tag}_{machine}" for tag in tags)
    return System(name, f"linux-{machine}", conda, wheels, "linux", machine)


SYSTEMS = {
    system.name: system
    for system in (
        _linux("linux", "linux-64", "x86_64"),
        _linux("linux-arm", "linux-aarch64", "aarch64"),
        System("windows", "windows-x86_64", "win-64", ("win_amd64",), "win32", "AMD64"),
        System("macos", "macos-aarch64", "osx-arm64", ("macosx_13_0_arm64",), "darwin", "arm64"),
    )
}


def system_named(name: str | None) -> System:
    """With no name, this machine's."""
    name = name or next((s.name for s in SYSTEMS.values() if s.is_this_one), this_system())
    if name not in SYSTEMS:
        raise unknown_name("target", name, SYSTEMS)
    return SYSTEMS[name]
