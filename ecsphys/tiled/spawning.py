"""Puts a map into a world."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, TypeAlias

from ecsphys.components.appearance import Style
from ecsphys.components.collider import Collider
from ecsphys.components.one_way import OneWay
from ecsphys.components.transform import Transform
from ecsphys.errors import InvalidTypeError
from ecsphys.saved_classes import saved_by_name
from ecsphys.tiled.editable import layer_recipe
from ecsphys.tiled.objects import MapObject
from ecsphys.tiled.terrain import Terrain, build_terrain

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.tiled.layers import TileLayer
    from ecsphys.tiled.pictures import Pictures
    from ecsphys.world.world import World

Prefab: TypeAlias = Callable[[MapObject], Any]
"""Given an object, returns its entity's components and tags, or None to leave it as scenery."""


@saved_by_name
@dataclass(frozen=True)
class Placed:
    """The component that ties an entity to the map object it came from: `level.object(id)`."""

    id: int
    name: str = ""


def spawn(
    pictures: Pictures,
    world: World,
    prefabs: Mapping[str, Prefab],
    solid: Iterable[str] | None,
    editable: Sequence[TileLayer],
) -> list[Entity]:
    level = pictures.level
    if not isinstance(prefabs, Mapping) or not all(map(callable, prefabs.values())):
        raise InvalidTypeError(
            "prefabs must map each class to a function, as in "
            f'{{"coin": lambda coin: [coin.collider(sensor=True)]}}, not {brief(prefabs)}.'
        )
    names = None if solid is None else [solid] if isinstance(solid, str) else list(solid)
    # Everything is worked out first, so that a bad map or prefab leaves the world as it was.
    recipes = {
        item: recipe
        for item in level.objects
        if item.kind in prefabs and (recipe := _object_recipe(item, prefabs[item.kind]))
    }
    terrain = build_terrain(level, names, {item.id for item in recipes}, editable)
    layers = [layer_recipe(pictures, layer, names) for layer in editable]
    entities = []
    try:
        for recipe in (*map(_terrain_recipe, terrain), *layers, *recipes.values()):
            entities.append(world.spawn(*recipe))
    except Exception:
        for entity in entities:
            entity.despawn()
        raise
    return entities


def _object_recipe(item: MapObject, prefab: Prefab) -> list[Any]:
    try:
        made = prefab(item)
        if made is None:
            return []
        recipe = list(made) if isinstance(made, Iterable) and not isinstance(made, str) else [made]
    except Exception as error:
        error.add_note(f"In the prefab for {item.kind!r}, making {item}.")
        raise
    if not any(isinstance(component, Transform) for component in recipe):
        recipe.insert(0, Transform(item.position, item.angle))
    return [*recipe, Placed(item.id, item.name), *([item.kind] if item.kind else [])]


def _terrain_recipe(terrain: Terrain) -> list[Any]:
    kind, one_way, sensor, friction, restitution = terrain.surface
    collider = Collider(*terrain.shapes, friction=friction, restitution=restitution, sensor=sensor)
    recipe = [Transform((0, 0)), collider, Style(visible=False), "terrain"]
    return recipe + [OneWay()] * one_way + [kind] * (kind not in ("", "terrain"))
