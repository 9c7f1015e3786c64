"""The ends of joints that game code did not remove itself."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.joints.base import Joint
from ecsphys.storage.bodies import JOINTS, NONE

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding


def joints_of(binding: TableBinding, body: int) -> list[Joint]:
    """A body's joints, oldest first."""
    table, found = binding.state.joints.rows, {}
    edge = binding.table.rows[body].first_edge[JOINTS]
    while edge != NONE:
        found[edge >> 1] = binding.store.joints.owners[edge >> 1]
        edge = table[edge >> 1].next[edge & 1]
    return list(reversed(found.values()))


def destroy_joint(binding: TableBinding, joint: Joint, hook: str, wake: bool) -> None:
    """Undo a joint now. It leaves its entity at the database's next `apply_deferred_edits`."""
    entity = joint._entity
    assert entity is not None
    joint._detach(binding, entity, wake)
    if hook in binding.heard_hooks:
        binding.pending_joint_events.append((hook, entity))
    binding.database.deferred_edits.append(partial(_discard, joint))


def break_joints(binding: TableBinding) -> None:
    """Dismiss those that the solver has listed."""
    listed, rows = binding.state.work.broken_joints, binding.state.joints.rows
    broken = sorted(listed.used.tolist(), key=lambda row: rows[row].serial)
    listed.count = 0
    for row in broken:
        destroy_joint(binding, binding.store.joints.owners[row], "joint_broken", True)
    binding.database.apply_deferred_edits()


def _discard(joint: Joint) -> None:
    entity = joint._entity
    if entity is None or entity._components.get(type(joint)) is not joint:
        return
    # A joint that was put on a body's entity must not take the body with it.
    if sum(isinstance(each, PhysicsComponent) for each in entity._components.values()) > 1:
        entity.remove(type(joint))
    else:
        entity.despawn()
