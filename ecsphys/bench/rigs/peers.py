"""The engines that ecsphys is measured against. Both are optional."""

import importlib.util

from ecsphys.bench.rigs.base import MakeRig
from ecsphys.bench.rigs.box2d import Box2dRig
from ecsphys.bench.rigs.chipmunk import PymunkRig


def installed_peers() -> dict[str, MakeRig]:
    peers = (Box2dRig, PymunkRig)
    return {peer.name: peer for peer in peers if importlib.util.find_spec(peer.name)}
