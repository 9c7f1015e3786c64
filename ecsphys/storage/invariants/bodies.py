"""Rules for bodies, islands and fixtures."""

import numpy as np

from ecsphys.checks import LARGEST
from ecsphys.jit.rows import dtype_of
from ecsphys.settings import CCD_MODES, RIGID_MODES, Settings
from ecsphys.storage.bodies import AT_REST, DYNAMIC, FIRST_AWAKE, KINEMATIC, NONE
from ecsphys.storage.invariants.rules import (
    finite,
    free_list,
    linked,
    lists_exactly,
    points_at,
    require,
    within,
)
from ecsphys.storage.serials import RENUMBER_AT
from ecsphys.storage.state import State, StepSettings

FARTHEST = 1e29
"""Trees hold float32, and mark an empty lane with 1e30."""


def check_scalars(state: State) -> None:
    within(state.settings.ccd, 0, len(CCD_MODES) - 1, "the CCD mode")
    within(state.settings.rigid, 0, len(RIGID_MODES) - 1, "the rigid mode")
    values = {name: getattr(state.settings, name) for name in StepSettings.FIELDS}
    values["ccd"] = CCD_MODES[state.settings.ccd]
    values["rigid"] = RIGID_MODES[state.settings.rigid]
    Settings(**values)
    whole = np.frombuffer(state, dtype_of(State))  # type: ignore[call-overload]
    for name in ("gravity", "bounds", "origin", "greatest_inverse_mass"):
        finite(whole[name], name, FARTHEST)
    for name in ("step", "detections"):
        within(whole[name], 0, 2**62, name)
    within(state.serial, 0, 3 * RENUMBER_AT // 2, "the last serial")


def check_bodies(state: State) -> None:
    table = state.bodies.used
    live = table["entity"] != 0
    bodies, rows = table[live], np.flatnonzero(live)
    finite(bodies, "bodies")
    for name in ("center", "position", "previous_center", "local_center", "velocity", "spin"):
        finite(bodies[name], f"bodies.{name}", FARTHEST)
    finite(bodies["max_extent"], "bodies.reach", FARTHEST)
    for name in ("angle", "previous_angle"):
        finite(bodies[name], f"bodies.{name}", 2 * LARGEST)
    within(np.hypot(*bodies["rotation"].T), 0.999, 1.001, "a body's rotation")
    for name in ("mass", "inertia", "inverse_mass", "inverse_inertia", "max_extent", "min_extent"):
        within(bodies[name], 0, np.inf, f"a body's {name}")
    kind, enabled = bodies["options"]["kind"], bodies["options"]["enabled"]
    for name in ("mass", "inertia"):
        free = bodies[f"inverse_{name}"] > 0
        require(~free | ((kind == DYNAMIC) & (bodies[name] > 0)), f"a body's {name} is wrong")

    finite(state.wrapped_poses.array[rows], "wrapped_poses")
    require(state.awake.count >= FIRST_AWAKE, "the awake list is too short")
    require(~state.awake.used["kinematic"][:FIRST_AWAKE], "a reserved solver index is in use")
    awake, entries = bodies["solver_index"] != AT_REST, state.awake.used[FIRST_AWAKE:]
    lists_exactly(entries["body"], live & (table["solver_index"] != AT_REST), "the awake list")
    within(
        bodies["solver_index"][awake], FIRST_AWAKE, state.awake.count - 1, "a body's solver index"
    )
    own = state.awake.used[bodies["solver_index"][awake]]
    require(own["body"] == rows[awake], "a body has another's solver index")
    require(enabled[awake] & (kind[awake] >= KINEMATIC), "a static or disabled body is awake")
    require(own["kinematic"] == (kind[awake] == KINEMATIC), "an awake entry has the wrong kind")
    require(state.awake_kinematics == own["kinematic"].sum(), "a count of awake bodies is wrong")
    require(~(own["kinematic"] & own["ready_to_sleep"]), "a kinematic body is ready to sleep")
    require((bodies["island"] != NONE) == (enabled & (kind == DYNAMIC)), "a body's island is wrong")
    lists_exactly(
        state.sleep_changed.used, table["sleep_changed"], "the list of bodies that slept or woke"
    )


def check_targets(state: State) -> None:
    for name, rows in (
        ("timed forces", state.timed_forces.used),
        ("kinematic targets", state.kinematic_targets.used),
    ):
        finite(rows, name, FARTHEST)
        within(rows["body"], 0, state.bodies.count - 1, f"the body of one of the {name}")
        require(rows["entity"] != 0, f"one of the {name} is for a free row")


def check_islands(state: State) -> None:
    bodies, islands = state.bodies.used, state.islands.used
    member = (bodies["entity"] != 0) & (bodies["island"] != NONE)
    rows, live = np.flatnonzero(member), islands["size"] != 0
    island = bodies["island"][rows]
    points_at(island, live, "a body's island")
    require(np.bincount(island, minlength=len(islands)) == islands["size"], "an island's size")
    require(state.island_count == live.sum(), "the count of islands is wrong")
    require(~islands["diverged"], "an island that blew up has been left so")
    require(islands["scratch_count"] == 0, "an island is being counted")
    for name in ("rigid_steps", "strained_steps"):
        within(islands[name], 0, 2**30, f"an island's {name}")
    free_list(state.free_island, islands["first"], ~live, "the free islands")
    following = bodies["island_next"]
    points_at(following[rows], member, "an island's ring")
    require(bodies["island_previous"][following[rows]] == rows, "an island's ring is broken")
    # Cut open at its first body, a ring is a list.
    opened = following.copy()
    opened[rows[following[rows] == islands["first"][island]]] = NONE
    linked(np.where(live, islands["first"], NONE), opened, member, bodies["island"], "islands")
    asleep = bodies["solver_index"] == AT_REST
    require(asleep[rows] == asleep[following[rows]], "an island is half asleep")


def check_fixtures(state: State) -> None:
    bodies, table = state.bodies.used, state.fixtures.used
    alive, live = bodies["entity"] != 0, table["body"] != NONE
    fixtures = table[live]
    finite(fixtures, "fixtures")
    within(fixtures["max_extent"], 0, FARTHEST, "a fixture's reach")
    points_at(fixtures["body"], alive, "a fixture's body")
    heads = np.where(alive, bodies["first_fixture"], NONE)
    linked(heads, table["next"], live, table["body"], "the lists of fixtures")
    points_at(fixtures["owner"], live & (table["owner"] == np.arange(len(table))), "an owner")
    links = np.flatnonzero(live & (table["next"] != NONE))
    after = table["next"][links]
    in_run = (table["owner"][after] == after) | (table["owner"][after] == table["owner"][links])
    require(in_run, "a chain's links are scattered")
    within(fixtures["serial"], 1, state.serial, "a fixture's serial")
    require(len(np.unique(fixtures["serial"])) == len(fixtures), "two fixtures share a serial")

    options = bodies["options"][fixtures["body"]]
    wanted = np.where(options["enabled"], options["kind"], NONE)
    require(fixtures["tree"] == wanted, "a fixture is in the wrong tree")
    require(table["tree"][~live] == NONE, "a free fixture is in a tree")
    sensors = (fixtures["tree"] == DYNAMIC) & fixtures["material"]["sensor"]
    require(state.dynamic_sensors == sensors.sum(), "the count of sensors is wrong")
    lists_exactly(state.moved.used, table["moved"], "the list of moved fixtures")
    planted = table["tree"] != NONE
    boxes = state.fat_boxes.array[: len(table)][planted]
    finite(boxes, "boxes", FARTHEST)
    require(boxes["low"] <= boxes["high"], "a box is inside out")
    unused = state.fat_boxes.array[: len(table)][~planted]
    require((unused["low"] >= FARTHEST) & (unused["high"] <= -FARTHEST), "a spare box is not empty")
    finite(state.old_fat_boxes.array[: len(table)], "old_boxes")
