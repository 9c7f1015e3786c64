"""Draws a world's entities. One that only moves costs no Python at all."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecsphys.components.appearance import Edits
from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.render.batches import Batcher, Mesh
from ecsphys.render.drawables import DRAWABLES, Resources, make_quads

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.render.quads import DrawCall, View
    from ecsphys.render.sprites import Backdrop
    from ecsphys.world.world import World


class EntityRenderer:
    """Watches a world, and remakes an entity's quads only when its looks have changed."""

    def __init__(self, world: World, resources: Resources) -> None:
        self.world = world
        self._resources = resources
        self._batcher = Batcher()
        self._group = world.group([])
        self._edits = Edits()
        self._changed: set[Entity] = set()
        # By the `id` of a drawable component, which entities may share.
        self._holders: dict[int, set[Entity]] = {}
        self._revisions: dict[Entity, tuple[Collider, int]] = {}
        self._shape_revision = world.shape_revision
        self._backdrops: dict[Entity, list[Backdrop]] = {}
        for kind in (Transform, RigidBody, Collider):
            world.observe(kind, added=self._mark_changed, removed=self._mark_changed)
        for drawable in DRAWABLES:
            world.observe(drawable, added=self._drawable_added, removed=self._drawable_removed)

    def redraw(self) -> None:
        """Remake everything, because images have been replaced."""
        self._changed.update(self.world.entities)

    def draw_calls(self, view: View) -> list[DrawCall]:
        """This frame's draw calls."""
        self._find_changes()
        while self._changed:
            entity = self._changed.pop()
            try:
                self._remake(entity)
            except BaseException:
                self._changed.add(entity)
                raise
        if self._batcher.sort():
            self._group = self.world.group(self._batcher.entities)
        calls = self._batcher.draw_calls(view, self._group.interpolated_poses())
        for entity in sorted(self._backdrops):
            x, y, _ = entity[Transform].interpolated
            calls += [backdrop.draw_call(x, y, view) for backdrop in self._backdrops[entity]]
        return calls

    def _mark_changed(self, entity: Entity, component: object) -> None:
        self._changed.add(entity)

    def _drawable_added(self, entity: Entity, component: object) -> None:
        self._changed.add(entity)
        self._holders.setdefault(id(component), set()).add(entity)

    def _drawable_removed(self, entity: Entity, component: object) -> None:
        self._changed.add(entity)
        holders = self._holders.get(id(component), set())
        holders.discard(entity)
        if not holders:
            self._holders.pop(id(component), None)

    def _find_changes(self) -> None:
        for edited in set().union(*self._edits.ids.values()):
            self._changed.update(self._holders.get(edited, ()))
        self._edits.ids.clear()
        if self._shape_revision != self.world.shape_revision:
            self._shape_revision = self.world.shape_revision
            self._changed.update(
                entity
                for entity, (collider, seen) in self._revisions.items()
                if collider.revision != seen
            )

    def _remake(self, entity: Entity) -> None:
        self._revisions.pop(entity, None)
        self._backdrops.pop(entity, None)
        meshes = []
        if entity.alive and Transform in entity:
            collider = entity.get(Collider)
            if collider is not None:
                self._revisions[entity] = collider, collider.revision
            fixtures = () if collider is None else collider.fixtures
            for made in make_quads(entity, fixtures, self._resources):
                if isinstance(made, Mesh):
                    meshes.append(made)
                else:
                    self._backdrops.setdefault(entity, []).append(made)
        self._batcher.put(entity, meshes)
