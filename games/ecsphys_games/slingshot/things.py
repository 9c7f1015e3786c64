"""What stands in a level, and what is fired at it."""

import math
from dataclasses import dataclass

import ecsphys as ep
from ecsphys_games.slingshot.art import CREATURE_SCALE
from ecsphys_games.slingshot.levels import Piece
from ecsphys_plugins.explosions import Explosive


@dataclass(frozen=True)
class Material:
    density: float
    toughness: float
    """The joules that break a square metre of it."""
    points: int
    pieces: int
    sound: str
    color: str
    outline: str


MATERIALS = {
    "glass": Material(0.9, 14, 50, 5, "glass", "#d8f4ff", "#4d9fc7"),
    "wood": Material(1.0, 42, 100, 3, "wood", "#dda05a", "#6e401b"),
    "stone": Material(2.6, 120, 150, 4, "stone", "#a4aebd", "#4c5568"),
    "tnt": Material(0.8, 9, 200, 0, "wood", "#e2452f", "#6b1a18"),
    "grump": Material(0.8, 4, 500, 0, "squeak", "#b583f5", "#2b1b2e"),
}

BLAST_RADIUS, BLAST_IMPULSE = 4.2, 7.0

# Radius and density.
SHOTS = {"berry": (0.45, 3.4), "boulder": (0.6, 4.5), "bomb": (0.52, 2.5)}


@dataclass
class Health:
    material: str
    full: float
    left: float


@dataclass
class Shot:
    velocity: ep.Vec2
    """Before the last step: a shot that breaks through keeps some of it."""
    struck: bool = False


def spawn_piece(world: ep.World, piece: Piece) -> ep.Entity:
    material = MATERIALS[piece.kind]
    width, height, angle = piece.width, piece.height, 0.0
    shape: ep.ConvexShape
    if piece.form == "ball":
        shape = ep.Circle(width / 2)
    elif piece.form == "roof":
        shape = ep.Polygon([(-width / 2, -height / 2), (width / 2, -height / 2), (0, height / 2)])
    elif height > width:
        # A post is a plank on its end, so that the grain runs along it.
        shape, angle = ep.Box(height, width), math.pi / 2
    else:
        shape = ep.Box(width, height)
    parts: list[object]
    if piece.kind == "grump":
        frames = ["grump calm"] * 24 + ["grump blink"]
        parts = [
            ep.Sprite(frames[0], width / 2 * CREATURE_SCALE),
            ep.Animation(frames, 7, time=piece.x + piece.y),
        ]
    elif piece.kind == "tnt":
        parts = [ep.Sprite("tnt"), Explosive(BLAST_RADIUS, BLAST_IMPULSE, chain_delay=0.2)]
    else:
        texture = f"{piece.kind} whole"
        parts = [ep.Style(outline=material.outline, texture=texture, texture_size=2)]
    toughness = material.toughness * shape.area
    return world.spawn(
        ep.Transform((piece.x, piece.y + height / 2), angle),
        ep.RigidBody(angular_damping=2.5 if piece.form == "ball" else 0.0),
        ep.Collider(shape, density=material.density, friction=0.7),
        Health(piece.kind, toughness, toughness),
        *parts,
        piece.kind,
    )


def spawn_shot(world: ep.World, kind: str, x: float) -> ep.Entity:
    """A shot that waits on the grass. It has no body until it is fired."""
    radius, _ = SHOTS[kind]
    sprite = ep.Sprite(kind, radius * CREATURE_SCALE, layer=1)
    return world.spawn(ep.Transform((x, radius)), sprite)


def fire(entity: ep.Entity, kind: str, velocity: ep.Vec2) -> None:
    radius, density = SHOTS[kind]
    entity.add(ep.RigidBody(velocity=velocity, angular_velocity=-2, angular_damping=1, bullet=True))
    entity.add(ep.Collider(ep.Circle(radius), density=density, restitution=0.25))
    entity.add(Shot(velocity))
    if kind == "bomb":
        entity.add(Explosive(BLAST_RADIUS, BLAST_IMPULSE))
