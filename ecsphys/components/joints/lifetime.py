"""The ends of joints that game code did not remove itself."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.joints.base import Joint
from ecsphys.storage.bodies import JOINTS, NONE

if TYPE_CHECKING:
    from ecsphys.components.binding import Physics


def joints_of(physics: Physics, body: int) -> list[Joint]:
    """A body's joints, oldest first."""
    table, found = physics.state.joints.rows, {}
    edge = physics.table.rows[body].first_edge[JOINTS]
    while edge != NONE:
        found[edge >> 1] = physics.store.joints.owners[edge >> 1]
        edge = table[edge >> 1].next[edge & 1]
    return list(reversed(found.values()))


def dismiss(physics: Physics, joint: Joint, hook: str, wake: bool) -> None:
    """Undo a joint now. It leaves its entity at the database's next `follow_up`."""
    entity = joint._entity
    assert entity is not None
    joint._detach(physics, entity, wake)
    if hook in physics.joint_hooks:
        physics.joint_news.append((hook, entity))
    physics.database.consequences.append(partial(_discard, joint))


def break_joints(physics: Physics) -> None:
    """Dismiss those that the solver has listed."""
    listed, rows = physics.state.work.broken_joints, physics.state.joints.rows
    broken = sorted(listed.used.tolist(), key=lambda row: rows[row].serial)
    listed.count = 0
    for row in broken:
        dismiss(physics, physics.store.joints.owners[row], "joint_broken", True)
    physics.database.follow_up()


def _discard(joint: Joint) -> None:
    entity = joint._entity
    if entity is None or entity._components.get(type(joint)) is not joint:
        return
    # A joint that was put on a body's entity must not take the body with it.
    if sum(isinstance(each, PhysicsComponent) for each in entity._components.values()) > 1:
        entity.remove(type(joint))
    else:
        entity.despawn()
