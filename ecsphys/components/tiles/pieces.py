"""The static entities that hold a map's colliders: one for each surface of each chunk.

An edit of a collider costs by its number of links, so one collider for a whole map would make every
edit as slow as the map is large.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ecsphys import checks
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.collider import Collider
from ecsphys.components.one_way import OneWay
from ecsphys.components.tiles.grid import Chunk
from ecsphys.components.tiles.tile import Tile
from ecsphys.components.transform import Transform
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.base import Pose, Shape

TAG = "terrain"


class TilePiece(PhysicsComponent):
    """Says whose colliders an entity holds. As a physics component, it costs a snapshot nothing."""

    __slots__ = ("chunk", "owner", "surface")
    visible = False

    def __init__(self, owner: Entity, row: int, column: int, surface: int) -> None:
        self._entity, self._row = None, -1
        self.owner, self.surface = owner, checks.integer(surface, "a surface")
        self.chunk = checks.integer(row, "a chunk's row"), checks.integer(column, "its column")

    def __repr__(self) -> str:
        return f"TilePiece({self.owner!r}, {self.chunk})"

    def __reduce__(self) -> tuple[Any, ...]:
        return TilePiece, (self.owner, *self.chunk, self.surface)


def find_pieces(database: Database, owner: Entity) -> dict[Chunk, tuple[Entity, ...]]:
    found: dict[Chunk, tuple[Entity, ...]] = defaultdict(tuple)
    for entity, piece in database.query((TilePiece,)):
        if piece.owner is owner:
            found[piece.chunk] += (entity,)
    return found


def usable(pieces: Iterable[Entity]) -> list[Entity]:
    """Game code may have despawned a piece, or taken it apart."""
    parts = Transform, Collider, TilePiece
    return [piece for piece in pieces if piece.alive and all(part in piece for part in parts)]


def refit(
    owner: Entity,
    chunk: Chunk,
    pose: Pose,
    pieces: Iterable[Entity],
    shapes: Mapping[int, Sequence[Shape]],
    palette: Sequence[Tile],
) -> tuple[Entity, ...]:
    """Give a chunk's pieces their new shapes. Fixtures that stay the same keep their contacts."""
    kept = {}
    for piece in usable(pieces):
        if (surface := piece[TilePiece].surface) in shapes:
            _reshape(piece[Collider], shapes[surface])
            kept[surface] = piece
        else:
            piece.despawn()
    for surface in sorted(shapes.keys() - kept.keys()):
        tile = palette[surface]
        collider = Collider(
            *shapes[surface],
            friction=tile.friction,
            restitution=tile.restitution,
            sensor=tile.sensor,
            filter=tile.filter,
        )
        marks = [TilePiece(owner, *chunk, surface), TAG, tile.tag or TAG]
        marks += [OneWay()] if tile.one_way else []
        kept[surface] = owner.world.spawn(Transform(pose.position, pose.angle), collider, *marks)
    return tuple(kept.values())


def _reshape(collider: Collider, shapes: Sequence[Shape]) -> None:
    missing = Counter(shapes)
    for fixture in collider.fixtures:
        if missing[fixture.shape]:
            missing[fixture.shape] -= 1
        else:
            collider.remove(fixture)
    for shape in missing.elements():
        collider.add(shape)
