"""What the speed and quality tables share: a row for each scene, and a column for each engine."""

from collections.abc import Collection
from functools import partial
from importlib.metadata import version
from typing import Any

from ecsphys import checks
from ecsphys.bench.rigs.base import MakeRig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.rigs.peers import installed_peers


def chosen_scenes(names: list[str], known: Collection[str]) -> list[str]:
    return [checks.choice(name, "scene", known) for name in names] or list(known)


def all_rigs(options: dict[str, Any]) -> dict[str, MakeRig]:
    return {"ecsphys": partial(EcsphysRig, **options), **installed_peers()}


def peers_note(peers: list[str]) -> str:
    if not peers:
        return 'No peer is installed. In a checkout, pip install ".[bench]" adds both.'
    return "Peers: " + ", ".join(f"{peer} {version(peer)}" for peer in peers)
