"""Rules for contacts and joints: their lists, their colours and their islands."""

import numpy as np

from ecsphys.checks import LARGEST
from ecsphys.storage.bodies import AT_REST, CONTACTS, DYNAMIC, JOINTS, NONE
from ecsphys.storage.contacts import OVERFLOW
from ecsphys.storage.invariants.rules import (
    Array,
    finite,
    free_list,
    linked,
    lists_exactly,
    points_at,
    require,
    within,
)
from ecsphys.storage.joints import BREAKS, KINDS, PIN
from ecsphys.storage.state import State
from ecsphys.storage.store import Store


def check_contacts(state: State) -> None:
    table, fixtures = state.contacts.used, state.fixtures.used
    require(len(table) > 0, "the blank contact is missing")
    _check_blank(table[:1])
    live = table["key"] != 0
    contacts = table[live]
    finite(contacts, "contacts")
    require(state.contact_count == len(contacts), "the count of pairs is wrong")
    require(
        state.touching_count == contacts["was_touching"].sum(), "the count of contacts is wrong"
    )
    free = ~live
    free[0] = False
    following = np.where(table["next"][:, 0] == 0, NONE, table["next"][:, 0])
    require(table["next"][free, 0] >= 0, "a free contact leads nowhere")
    require(state.free_contact >= 0, "the first free contact is out of range")
    free_list(state.free_contact or NONE, following, free, "the free contacts")

    points_at(contacts["fixtures"], fixtures["tree"] != NONE, "a contact's fixture")
    require(fixtures["body"][contacts["fixtures"]] == contacts["bodies"], "a contact's bodies")
    older, newer = fixtures["serial"][contacts["fixtures"]].T
    require((older < newer) & (contacts["key"] == (older << 32) + newer), "a contact's key")
    require(len(np.unique(contacts["key"])) == len(contacts), "a pair has two contacts")
    within(contacts["count"], 0, 2, "a contact's count of points")
    within(contacts["withheld_depth"], 0, np.inf, "a contact's hidden overlap")
    within(contacts["frame"], 0, 1, "a contact's frame")
    _check_graph(state, table, live, CONTACTS, "contacts")

    entries = state.active.used
    _check_entries(table, live, entries["contact"], "contacts")
    resting = (state.bodies.used["solver_index"][contacts["bodies"]] == AT_REST).all(axis=1)
    require(resting | (contacts["entry"] != NONE), "an awake contact is not listed")
    require(
        entries["deep_overlap"] == (table["withheld_depth"][entries["contact"]] > 0),
        "a deep overlap is not listed",
    )
    require(~entries["awaits_plugin"], "a contact is still waiting for a narrowphase")
    solved = entries[entries["bucket"] != NONE]
    own = table[solved["contact"]]
    right = (own["colour"] != NONE) & (solved["bucket"] == 2 * own["colour"] + 2 - own["count"])
    require(right & (own["count"] > 0), "a contact is in the wrong bucket")


def _check_blank(blank: Array) -> None:
    """Each new contact starts as a copy of it."""
    wanted = _BLANK.copy()
    # Empty lanes store their impulses here.
    wanted["impulses"] = blank["impulses"]
    require(blank == wanted, "the blank contact has been written to")
    finite(blank, "the blank contact")


_BLANK = Store().state.contacts.used.copy()


def check_joints(state: State) -> None:
    table = state.joints.used
    live = table["serial"] != 0
    joints = table[live]
    finite(joints, "joints")
    finite(joints["notch"], "a ratchet's notch", LARGEST**2)
    finite(joints["axis_or_ground_points"], "a joint's guides", 2 * LARGEST)
    for name in ("anchors", "reference", "ratio", "tooth"):
        finite(joints["frames"][name], f"a joint's {name}", 2 * LARGEST)
    within(joints["serial"], 1, state.serial, "a joint's serial")
    within(joints["kind"], 0, KINDS - 1, "a joint's kind")
    within(joints["parts"], 0, 2 * BREAKS - 1, "a joint's parts")
    points_at(joints["bodies"], state.bodies.used["entity"] != 0, "a joint's body")
    _check_graph(state, table, live, JOINTS, "joints")
    entries = state.active_joints.used
    _check_entries(table, live, entries["joint"], "joints")
    for name in ("colour", "kind"):
        require(entries[name] == table[name][entries["joint"]], f"a listed joint's {name}")
    ends = state.bodies.used[joints["bodies"]]
    in_island = ends["island"] != NONE
    usable = ends["options"]["enabled"].all(axis=1) & in_island.any(axis=1)
    require((joints["colour"] != NONE) == usable, "a joint is wrongly at work or idle")
    awake = (in_island & (ends["solver_index"] != AT_REST)).any(axis=1)
    require((joints["entry"] != NONE) == (usable & awake), "a joint is wrongly listed")


def _check_entries(table: Array, live: Array, listed: Array, what: str) -> None:
    lists_exactly(listed, live & (table["entry"] != NONE), f"the list of active {what}")
    require(table["entry"][listed] == np.arange(len(listed)), f"active {what} are misplaced")


def _check_graph(state: State, table: Array, live: Array, which: int, what: str) -> None:
    bodies = state.bodies.used
    alive = bodies["entity"] != 0
    ends = table["bodies"][live]
    two = ends[:, 0] != ends[:, 1]
    pinned = which == JOINTS and table["kind"][live] == PIN
    require(two != pinned, f"one of the {what} has the same body twice")
    edges, owner = np.repeat(live, 2), table["bodies"].ravel()
    following, previous = table["next"].ravel(), table["previous"].ravel()
    heads = np.where(alive, bodies["first_edge"][:, which], NONE)
    linked(heads, following, edges, owner, f"the lists of {what}")
    inner = np.flatnonzero(edges & (following != NONE))
    require(previous[following[inner]] == inner, f"the lists of {what} differ backwards")
    require(previous[heads[heads != NONE]] == NONE, f"the lists of {what} have no start")
    counts = np.bincount(ends.ravel(), minlength=len(bodies))
    require((counts == bodies["edge_count"][:, which])[alive], f"a body's count of {what}")

    colour = table["colour"][live]
    within(colour, NONE, OVERFLOW, f"the colour of one of the {what}")
    islands = bodies["island"][ends[colour != NONE]]
    together = (islands[:, 0] == islands[:, 1]) ^ (islands.min(axis=1) == NONE)
    require(together, f"one of the {what} links two islands, or none")
    taken = (colour != NONE) & (colour != OVERFLOW)
    holders = np.concatenate([ends[taken, 0], ends[taken & two, 1]])
    colours = np.concatenate([colour[taken], colour[taken & two]]).astype(np.int64)
    dynamic = bodies["options"]["kind"][holders] == DYNAMIC
    holders, colours = holders[dynamic].astype(np.int64), colours[dynamic]
    distinct = len(np.unique(holders * 64 + colours)) == len(holders)
    require(distinct, f"two {what} of one colour share a body")
    bits = np.zeros(len(bodies), np.int64)
    np.bitwise_or.at(bits, holders, 1 << colours)
    require((bits == bodies["colours"][:, which])[alive], f"a body's colours for {what}")
