"""Rules for the bounding volume trees."""

import numpy as np

from ecsphys.storage.bodies import NONE
from ecsphys.storage.invariants.rules import ends, lists_exactly, require, within
from ecsphys.storage.state import State
from ecsphys.storage.trees import Tree


def check_tree(state: State, kind: int, tree: Tree) -> None:
    fixtures, nodes = state.fixtures.used, tree.nodes.used
    queued, belongs = fixtures["queued"][:, kind], fixtures["tree"] == kind
    lists_exactly(tree.pending.used, queued, "a tree's pending list")
    places = tree.places.array[: len(fixtures)] - 1
    hung = places != NONE
    require(~hung | belongs, "a tree holds a stranger")
    require(~belongs | hung | queued, "a fixture is missing from its tree")
    require(tree.size == hung.sum(), "a tree's size is wrong")
    require(tree.build_items.capacity >= belongs.sum(), "a tree has no room to be rebuilt")
    if not tree.size:
        return

    low = np.stack([nodes["low_x"], nodes["low_y"]], axis=-1).reshape(-1, 2)
    high = np.stack([nodes["high_x"], nodes["high_y"]], axis=-1).reshape(-1, 2)
    children, used = nodes["children"].ravel(), low[:, 0] <= high[:, 0]
    leaves, branches = np.flatnonzero(used & (children >= 0)), np.flatnonzero(used & (children < 0))
    lists_exactly(children[leaves], hung, "a tree")
    require(places[children[leaves]] == leaves, "an item does not know its place")
    within(~children[branches], 1, len(nodes) - 1, "a node's child")
    require(nodes["place"][~children[branches]] == branches, "a node does not know its place")
    above = np.full(len(nodes), NONE)
    above[~children[branches]] = branches
    ends(above >> 3, "a tree's nodes")
    lanes = np.flatnonzero(used)[np.flatnonzero(used) >= 8]
    parents = above[lanes >> 3]
    require(parents != NONE, "a node hangs from nothing")
    require((low[parents] <= low[lanes]) & (high[parents] >= high[lanes]), "a box sticks out")
    settled = np.flatnonzero(hung & ~queued)
    for side, name in ((low, "low"), (high, "high")):
        wanted = state.fat_boxes.array[name][settled].astype(np.float32)
        require(side[places[settled]] == wanted, "a tree holds a stale box")
