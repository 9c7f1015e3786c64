"""A world's parents and children, and the motion that is drawn but has no velocity behind it.

The `Parent` components are the truth. All that is kept here follows from them, or matters only to
drawing, so none of it is saved.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.bridge.drawing import read_drawn_poses
from ecsphys.components.parent import Parent
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.dynamics.hierarchy import Frame, Link, place_children, steer_children
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.base import Pose
from ecsphys.geometry.vector import Vec2
from ecsphys.jit import Table
from ecsphys.jit.rows import offset_of, size_of
from ecsphys.storage.bodies import KINEMATIC
from ecsphys.storage.invariants.rules import require

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding
    from ecsphys.ecs.entity import Entity, Key

_LOCAL, _REACHED, _GLIDE = (
    slice(start := offset_of(Link, name) // 8, start + 3) for name in ("local", "reached", "glide")
)


def refuse_dynamic(entity: Entity | None) -> InvalidValueError:
    return InvalidValueError(
        f"{'An entity' if entity is None else repr(entity)} cannot have both a Parent and a dynamic"
        ' body. Give it a RigidBody("kinematic"), or join the two with a WeldJoint.'
    )


class Hierarchy:
    """Keeps a `Link` for each body row in step with the `Parent` components."""

    def __init__(self, binding: TableBinding) -> None:
        self._binding = binding
        self.links: Table[Link] = Table(Link)
        self.in_use = False
        """Whether there has been a child or a glide. Until then nobody need call."""
        self.roots: dict[Entity, Entity] = {}
        """Each child's topmost ancestor."""
        self.revision = 0
        """Goes up when `roots` changes."""
        self._parents: dict[Entity, Entity] = {}
        self._children: dict[Entity, set[Entity]] = {}
        self._order: Table[int] | None = None
        self._gliding: list[int] = []

    def descendants(self, entity: Entity) -> list[Entity]:
        """Parents before their children."""
        found = sorted(self._children.get(entity, ()))
        for each in found:
            if each in self._children:
                found += sorted(self._children[each])
        return found

    # Changes of structure.

    def check(self, entity: Entity | None, components: dict[Key, Any]) -> None:
        """Raise if these components would make a child that cannot follow its parent."""
        if Parent not in components and entity not in self._parents:
            return
        transform, body = (
            components.get(kind) or (None if entity is None else entity.get(kind))
            for kind in (Transform, RigidBody)
        )
        if transform is None:
            raise InvalidValueError("An entity needs a Transform to have a Parent; add one too.")
        if isinstance(body, RigidBody) and body.kind == "dynamic":
            raise refuse_dynamic(entity)

    def attach(self, child: Entity, parent: Parent) -> None:
        self._enter(child, parent)
        family = [child, *self.descendants(child)]
        self._renumber(family)
        self._carry(family)

    def detach(self, child: Entity) -> None:
        """Leave a child where it is. Its own children stay with it."""
        if (parent := self._parents.pop(child, None)) is None:
            return
        siblings = self._children[parent]
        siblings.remove(child)
        if not siblings:
            del self._children[parent]
        del self.roots[child]
        self._numbers[child._row] = 0
        self._renumber(self.descendants(child))

    def body_destroyed(self, entity: Entity, despawned: bool) -> None:
        """Its descendants go with it. If it only loses its `Transform`, its children are let go."""
        edits = self._binding.database.deferred_edits
        if despawned:
            # The youngest first, so that none of them has children left to recurse into.
            edits += [each.despawn for each in reversed(self.descendants(entity))]
            for each in reversed(self.descendants(entity)):
                self.detach(each)
        else:
            for each in (entity, *sorted(self._children.get(entity, ()))):
                if each in self._parents:
                    self.detach(each)
                    edits.append(partial(_orphan, each))
        self.detach(entity)
        if entity._row < self.links.count:
            self._numbers[entity._row] = 0

    def rebuild(self) -> None:
        """Start again from the components, after a world has been restored or loaded."""
        if not (self.in_use or Parent in self._binding.database.index):
            return
        self._make_room()
        self._numbers[:] = 0
        self.roots, self._parents, self._children = {}, {}, {}
        for child, parent in self._binding.database.query((Parent,)):
            require(child._row >= 0 and parent.entity._row >= 0, "a child or parent has no place")
            self._enter(child, parent)
        tops = self._children.keys() - self._parents.keys()
        self._renumber([each for top in tops for each in self.descendants(top)])
        require(len(self.roots) == len(self._parents), "an entity is its own ancestor")

    # Edits.

    def set_local(self, child: Entity, offset: Vec2, angle: float, teleports: bool) -> None:
        """A kinematic child sweeps there in the next step, unless it `teleports`."""
        numbers, pose = self._numbers[child._row], (*offset, angle)
        numbers[_LOCAL] = pose
        if teleports or self._binding.table.rows[child._row].options.kind != KINEMATIC:
            numbers[_GLIDE] *= numbers[_REACHED] == pose
            self._carry([child, *self.descendants(child)])

    def teleported(self, entity: Entity, old: Pose) -> None:
        """Follow an assignment to a `Transform`."""
        if entity not in self._parents:
            if self._gliding and entity._row < self.links.count:
                self._numbers[entity._row, _GLIDE] *= np.equal(old, entity[Transform].pose)
            if entity in self._children:
                self._carry(self.descendants(entity))
            return
        own, link = entity[Transform], entity[Parent]
        above = link.entity[Transform]
        # What has not changed is kept exactly, or aiming a gun would slowly move it.
        offset = link.offset if own.position == old[:2] else above.to_local(own.position)
        angle = link.angle if own.angle == old.angle else own.angle - above.angle
        link._put(offset, angle, teleports=True)

    def is_affected(self, rows: Table[int]) -> bool:
        """Whether any of some bodies is a child or a parent, or is gliding."""
        if not (self.roots or self._gliding):
            return False
        children = self._in_order().used
        involved = [*self._gliding, *children, *self.links.array["parent"][children]]
        return bool(np.isin(rows.used, involved).any())

    def teleport_all(self, entities: tuple[Entity, ...], poses: NDArray[np.float64]) -> None:
        """Assign many poses, parents first."""
        self._make_room()
        depths = self.links.array["depth"][[each._row for each in entities]]
        olds = [each[Transform].pose for each in entities]
        for index in np.argsort(depths, kind="stable").tolist():
            # A child that was given no new pose goes with its parent.
            if not depths[index] or olds[index] != tuple(poses[index]):
                entities[index][Transform]._move(*poses[index].tolist())

    def glide(self, entity: Entity, component: object, name: str, value: Any) -> None:
        """Assign to a `Transform` or a `Parent`, and have the move drawn over this tick."""
        self._make_room()
        numbers, is_child = self._numbers[entity._row], entity in self._parents
        start = numbers[_REACHED] - numbers[_GLIDE] if is_child else entity[Transform].previous
        setattr(component, name, value)
        now = numbers[_REACHED] if is_child else entity[Transform].pose
        numbers[_GLIDE] = np.subtract(now, start)
        self._gliding.append(entity._row)

    # A step, and drawing.

    def begin_step(self) -> None:
        if self._gliding:
            self._numbers[self._gliding, _GLIDE] = 0
            self._gliding.clear()

    def steer(self, step: object) -> None:
        steer_children(self._binding.state, self.links, self._in_order())

    def foresee(self) -> None:
        """Set the velocities that `steer` will in this step, for those who need them sooner."""
        rows = self._in_order().used
        unsteered = self._numbers[rows]
        self.steer(None)
        self._numbers[rows] = unsteered

    def follow(self, step: object) -> None:
        place_children(self._binding.state, self.links, self._in_order(), False)

    def drawn_poses(self, rows: Table[int], alpha: float) -> NDArray[np.float64]:
        """The poses of some body rows, `alpha` of the way through the last tick."""
        poses = np.empty((rows.count, 3))
        read_drawn_poses(self._binding.state, self.links, rows, alpha, Table.wrap(Frame, poses))
        return poses

    def adjusts_drawing(self, entity: Entity | None) -> bool:
        """Whether an entity may be drawn elsewhere than between its body's last two poses."""
        return self.in_use and (entity in self._parents or bool(self._gliding))

    def drawn_pose(self, row: int, alpha: float) -> Pose:
        return Pose(*self.drawn_poses(_table([row]), alpha)[0].tolist())

    def _make_room(self) -> None:
        self.in_use, links = True, self.links
        if links.count <= self._binding.table.count:
            links.reserve(self._binding.table.count + 1)
            links.count = links.capacity
            self._numbers = links.array.view(np.float64).reshape(-1, size_of(Link) // 8)

    def _enter(self, child: Entity, parent: Parent) -> None:
        self._make_room()
        self._parents[child] = parent.entity
        self._children.setdefault(parent.entity, set()).add(child)
        numbers = self._numbers[child._row]
        numbers[_LOCAL] = numbers[_REACHED] = *parent.offset, parent.angle
        numbers[_GLIDE] = 0
        self.links[child._row].parent = parent.entity._row

    def _renumber(self, children: list[Entity]) -> None:
        """Bring depths and roots up to date. Parents must come first."""
        for child in children:
            parent = self._parents[child]
            self.links[child._row].depth = self.links[parent._row].depth + 1
            self.roots[child] = self.roots.get(parent, parent)
        self._order = None
        self.revision += 1

    def _carry(self, children: list[Entity]) -> None:
        rows = _table([each._row for each in children])
        place_children(self._binding.state, self.links, rows, True)

    def _in_order(self) -> Table[int]:
        """Parents first, and then by age, so that a loaded world does just the same."""
        if self._order is None:
            depths = self.links.array["depth"]
            rows = np.flatnonzero(depths)
            ages = self._binding.table.array["entity"][rows]
            self._order = _table(rows[np.lexsort((ages, depths[rows]))])
        return self._order


def _table(rows: Any) -> Table[int]:
    return Table.wrap(int, np.array(rows, np.int64))


def _orphan(entity: Entity) -> None:
    if entity.alive and Parent in entity:
        entity.remove(Parent)
