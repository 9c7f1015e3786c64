"""Looking into a world: its counts, its hash and what a debug overlay draws."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.collision.broadphase.search import update_trees
from ecsphys.components.joints import Joint
from ecsphys.components.joints.lifetime import joints_of
from ecsphys.ecs.entity import Entity
from ecsphys.hooks.copies import contacts_of
from ecsphys.hooks.events import Contact
from ecsphys.storage.bodies import AT_REST, DYNAMIC, FIRST_AWAKE, NONE
from ecsphys.storage.joints import PIN
from ecsphys.storage.state import State
from ecsphys.world.core import WorldCore

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Stats:
    """A world's counts now, and its last step."""

    entities: int
    bodies: int
    """Entities with a `Transform`: statics too, which `world.bodies` leaves out."""
    awake_bodies: int
    fixtures: int
    """Convex parts: a chain counts once for each link."""
    joints: int
    islands: int
    pairs: int
    """Fixtures whose fat boxes overlap."""
    contacts: int
    """How many pairs touch."""
    recycled_contacts: int
    """Pairs whose manifold the last step kept."""
    times: dict[str, float]
    """The seconds that the last step spent in each system, and on "events"."""
    rigid_islands: int = 0
    """The awake islands that are being solved exactly."""


@dataclass(frozen=True)
class DebugView:
    """Copies of the engine's insides. Boxes are rows of (min x, min y, max x, max y)."""

    contact_points: Floats
    contact_normals: Floats
    contact_recycled: NDArray[np.bool_]
    boxes: Floats
    tree_boxes: Floats
    body_centers: Floats
    """Of the enabled dynamic bodies, like the next three."""
    body_radii: Floats
    body_islands: NDArray[np.int32]
    body_asleep: NDArray[np.bool_]
    joint_lines: Floats
    """(n, 4, 2): the first body's centre, its anchor, the second's anchor, and its centre."""
    body_rigid: NDArray[np.bool_]
    """Beside `body_islands`: whether it is awake, and its island is being solved exactly."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Release 1's pickles have no `body_rigid`.
        vars(self).update({"body_rigid": np.zeros_like(state["body_asleep"])} | state)


class Inspection(WorldCore):
    @property
    def stats(self) -> Stats:
        """Counts, and the last step's time in each system."""
        state, store = self._engine.state, self._engine.store
        return Stats(
            entities=len(self._engine.database.entities),
            bodies=len(store.bodies),
            awake_bodies=state.awake.count - FIRST_AWAKE,
            fixtures=len(store.fixtures),
            joints=len(store.joints),
            islands=state.island_count,
            pairs=state.contact_count,
            contacts=state.touching_count,
            recycled_contacts=state.recycled_count,
            times=dict(self._engine.schedule.times),
            rigid_islands=int(_rigid_islands(state).sum()),
        )

    def contacts(self, entity: Entity) -> list[Contact]:
        """What an entity touched or overlapped when the last step ended. It is `a` in each."""
        entity = self._engine.database.own(entity)
        return [] if (row := entity._row) == NONE else contacts_of(self._engine.store, entity, row)

    def joints(self, entity: Entity | None = None) -> list[Joint]:
        """The joints that hold an entity, or all of them, oldest first."""
        if entity is not None:
            row = self._engine.database.body_row(entity)
            return [] if row == NONE else joints_of(self._engine.binding, row)
        self._engine.database.check_open()
        serials, owners = self._engine.state.joints.used["serial"], self._engine.store.joints.owners
        return [owners[row] for row in np.argsort(serials).tolist() if owners[row]]

    def state_hash(self) -> str:
        """A digest of the poses, velocities, sleep and the impulses of contacts and joints."""
        self._engine.database.check_open()
        bodies, contacts = self._engine.state.bodies.used, self._engine.state.contacts.used
        bodies = _in_order(bodies, bodies["entity"], bodies["entity"] != 0)
        loaded = (contacts["key"] != 0) & contacts["impulses"]["normal"].any(axis=1)
        loads = _in_order(contacts["impulses"], contacts["key"], loaded)
        joints = self._engine.state.joints.used
        joints = _in_order(joints, joints["serial"], joints["serial"] != 0)
        efforts = joints["impulses"]["rows"]
        impulses = [loads["normal"], loads["tangent"], joints["reaction"]["point_impulse"]]
        impulses += [efforts[name] for name in efforts.dtype.names or ()]
        digest = hashlib.sha256()
        motion = (bodies[name] for name in ("position", "angle", "velocity", "spin"))
        for column in (*motion, bodies["solver_index"] == AT_REST, *impulses):
            # Adding zero makes the two zeros of floating point one.
            digest.update((column.astype("<f8") + 0.0).tobytes())
        return digest.hexdigest()

    def debug_view(self) -> DebugView:
        """Contacts, boxes, islands and joints as arrays, for a debug overlay."""
        self._engine.database.check_open()
        state = self._engine.state
        update_trees(state)
        bodies, contacts = state.bodies.used, state.contacts.used
        contacts = contacts[(contacts["key"] != 0) & contacts["was_touching"]]
        which, point = np.nonzero(np.arange(2) < contacts["count"][:, None])
        contacts = contacts[which]
        anchors = contacts["manifold"]["anchor_b"][np.arange(len(contacts)), point]
        listed = state.active.array["recycled"][contacts["entry"]]
        dynamic = bodies[(bodies["entity"] != 0) & (bodies["options"]["kind"] == DYNAMIC)]
        dynamic = dynamic[dynamic["island"] != NONE]
        boxes = state.fat_boxes.array.view(np.float64).reshape(-1, 4)[: state.fixtures.count]
        return DebugView(
            contact_points=bodies["center"][contacts["bodies"][:, 1]] + anchors,
            contact_normals=contacts["manifold"]["normal"].astype(np.float64),
            contact_recycled=listed & (contacts["entry"] != NONE),
            boxes=boxes[state.fixtures.used["tree"] != NONE],
            tree_boxes=np.concatenate([_branches(tree) for tree in self._engine.store.trees]),
            body_centers=dynamic["center"].copy(),
            body_radii=dynamic["max_extent"].astype(np.float64),
            body_islands=dynamic["island"].copy(),
            body_asleep=dynamic["solver_index"] == AT_REST,
            joint_lines=_joint_lines(state),
            body_rigid=_rigid_islands(state)[dynamic["island"]],
        )


def _rigid_islands(state: State) -> NDArray[np.bool_]:
    """By island. One that is asleep keeps its count of steps, for when it wakes."""
    islands = state.islands.used
    rigid: NDArray[np.bool_] = (islands["rigid_steps"] > 0) & (islands["size"] > 0)
    rigid[rigid] = state.bodies.used["solver_index"][islands["first"][rigid]] != AT_REST
    return rigid


def _in_order(rows: NDArray[Any], keys: NDArray[Any], chosen: Any) -> NDArray[Any]:
    return np.take(rows[chosen], np.argsort(keys[chosen]))


def _joint_lines(state: State) -> Floats:
    joints = state.joints.used[state.joints.used["serial"] != 0]
    bodies = state.bodies.used[joints["bodies"]]
    local, rotation = joints["frames"]["anchors"], bodies["rotation"]
    turned = local * rotation[..., :1] + local[..., ::-1] * (-1.0, 1.0) * rotation[..., 1:]
    centers = bodies["center"]
    lines: Floats = np.concatenate([centers[:, :1], bodies["position"] + turned, centers[:, 1:]], 1)
    pins = joints["kind"] == PIN
    lines[pins, :2] = joints["axis_or_ground_points"][pins, :1]
    return lines


def _branches(tree: Any) -> Floats:
    nodes = tree.nodes.used
    sides = np.stack([nodes[name] for name in ("low_x", "low_y", "high_x", "high_y")], axis=-1)
    boxes: Floats = sides[(nodes["children"] < 0) & (sides[..., 0] <= sides[..., 2])]
    return boxes.astype(np.float64)
