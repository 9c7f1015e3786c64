"""What can be fired, how it flies, and what its blast looks like."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import ecsphys as ep
from ecsphys_games.artillery.field import BARREL, CRATE, GRAVITY, SHELL, WIND_DRAG, Field
from ecsphys_plugins.explosions import Blast, Explosive

SLOWEST, FASTEST = 9.0, 37.0
RADIUS, MASS = 0.2, 1.0
SLOWING = WIND_DRAG * 2 * RADIUS / MASS
"""The share of its speed through the air that a shell loses in a second."""
CRATER = 0.55
"""As a share of the blast's radius."""


class Weapon(NamedTuple):
    name: str
    image: str
    size: float
    radius: float
    damage: float


WEAPONS = {
    "shell": Weapon("Shell", "shell", 1.1, 3.4, 25),
    "bomb": Weapon("Big bomb", "bomb", 1.4, 6.0, 42),
    "cluster": Weapon("Cluster", "cluster", 1.2, 2.6, 16),
    "bomblet": Weapon("Bomblet", "cluster", 0.6, 2.4, 13),
    "drill": Weapon("Drill", "drill", 1.3, 2.5, 22),
    "barrel": Weapon("Barrel", "barrel", 1.4, 4.6, 34),
}

SMOKE = ep.Particles(color="#ffffffb0", size=0.22, end_size=0.6, speed=(0, 0.4), rate=45, layer=0)
FIRE = ep.Particles(color="#ffc83d", end_color="#ff3a1c00", drag=6, life=(0.25, 0.5))
SOOT = ep.Particles(image="glow", color="#2a2230", drag=3, gravity=(0, 3), life=(0.7, 1.4), layer=9)
FLASH = ep.Particles(image="glow", color="#ff9c3a", speed=(0, 0), life=(0.2, 0.2), additive=True)


@dataclass
class Shell:
    kind: str
    side: int
    bores: int = 5
    """How many more times a drill goes on after its blast."""


def launch(world: ep.World, shell: Shell, start: ep.Vec2, velocity: ep.Vec2) -> ep.Entity:
    """It passes through the gunner who fired it, but its blast does not spare them."""
    weapon, hits = WEAPONS[shell.kind], ep.Filter(SHELL, ~CRATE, group=-1 - shell.side)
    return world.spawn(
        ep.Transform(start, velocity.angle),
        ep.RigidBody(mass=MASS, velocity=velocity, bullet=True),
        ep.Collider(ep.Circle(RADIUS), filter=hits),
        ep.Sprite(weapon.image, weapon.size, layer=1),
        Explosive(weapon.radius, 45, chain_delay=None),
        replace(SMOKE),
        shell,
    )


def stand_barrel(world: ep.World, spot: ep.Vec2) -> None:
    weapon = WEAPONS["barrel"]
    world.spawn(
        ep.Transform(spot + ep.Vec2(0, 0.6)),
        ep.RigidBody(mass=12),
        ep.Collider(ep.Box(0.86, 1.1), friction=0.9, filter=ep.Filter(BARREL)),
        ep.Sprite(weapon.image, weapon.size, layer=1),
        Explosive(weapon.radius, 45, chain_delay=0.2),
    )


def speed_of(charge: float) -> float:
    return SLOWEST + (FASTEST - SLOWEST) * charge


def flight(times: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`a` and `b`, where a shell is at `start + a * velocity + b * pull(wind)` after each time.

    With k for `SLOWING`, v' = pull - k v, so b = (kt - 1 + exp(-kt)) / k² and a = t - k b.
    """
    series = np.ones_like(times)
    for term in range(12, 2, -1):
        series = 1 - SLOWING * times / term * series
    b = times * times / 2 * series
    return times - SLOWING * b, b


def pull(wind: tuple[float, float]) -> ep.Vec2:
    """The acceleration of a shell at rest."""
    return ep.Vec2(SLOWING * wind[0], -GRAVITY)


def go_off(field: Field, blast: Blast) -> Weapon:
    """Dig a blast's crater, show it, and let loose whatever it held."""
    assert blast.source is not None
    scene, center, radius = field.scene, blast.center, blast.radius
    shell = blast.source.get(Shell)
    kind = shell.kind if shell else "barrel"
    gone = field.crater(center, CRATER * radius)

    field.sound("boom", center, min(radius / 4.5, 1), pitch=1.7 - radius / 6)
    for camera in scene.cameras[:2]:
        camera.shake(max(0.12 * radius - 0.015 * (camera.position - center).length, 0))
    clods = ep.Particles(size=0.3, speed=(4, 14), spread=2.4, gravity=(0, -20), life=(0.7, 1.3))
    for color in (field.arena.soil[1], field.arena.turf[1]):
        scene.burst(
            replace(clods, color=color, end_color=color, end_size=0.1), center, int(2 * gone)
        )
    for look, size, count in ((SOOT, 0.9, 14), (FIRE, 0.32, 30)):
        sized = replace(
            look, size=size * radius, end_size=0.6 * size * radius, speed=(radius, 4 * radius)
        )
        scene.burst(sized, center, count)
    scene.burst(replace(FLASH, size=3 * radius), center, 1)

    if shell and kind == "cluster":
        for step in range(-2, 3):
            velocity = ep.Vec2(2.2 * step, field.dice.uniform(9, 13))
            launch(field.world, Shell("bomblet", shell.side), center, velocity)
    elif shell and kind == "drill" and shell.bores and gone:
        onward = blast.source[ep.RigidBody].velocity.normalized() * 14
        launch(field.world, replace(shell, bores=shell.bores - 1), center, onward)
    return WEAPONS[kind]
