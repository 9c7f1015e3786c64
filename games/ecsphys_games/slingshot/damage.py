"""Impacts, breaking and explosions."""

import math
from dataclasses import dataclass

import ecsphys as ep
from ecsphys_games.slingshot.things import MATERIALS, Health, Shot

# Slower knocks do no harm, so that towers can settle.
HARMLESS_SPEED = 1.6
BLAST_RADIUS = 4.2
BLAST_ENERGY = 110.0

DUST = ep.Particles(color="#ffffffb0", size=0.25, end_size=0.6, speed=(0.5, 2.5), drag=3)
PUFF = ep.Particles(size=0.7, end_size=0.1, end_color="white", speed=(2, 5), drag=5, radius=0.3)
FLAME = ep.Particles(
    image="glow",
    color="#ffc94d",
    end_color="#ff3c1400",
    size=2.0,
    end_size=3.2,
    speed=(2, 14),
    drag=5,
    life=(0.3, 0.6),
    additive=True,
    layer=11,
)
SMOKE = ep.Particles(
    color="#4a4458b0", size=0.5, end_size=1.6, speed=(2, 9), drag=4, gravity=(0, 4), life=(0.6, 1.2)
)


@dataclass(frozen=True)
class Scored:
    points: int
    position: ep.Vec2
    color: str


@dataclass(frozen=True)
class Blast:
    position: ep.Vec2


class Damage:
    """Turns the energy of impacts into cracks, rubble and points."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene = scene
        self.last_sound = 0.0
        scene.world.on_hit(min_speed=HARMLESS_SPEED)(self.hit)
        scene.on(Blast)(self.explode)

    def hit(self, a: ep.Entity, b: ep.Entity, contact: ep.Contact) -> None:
        if not (a.alive and b.alive):
            return
        # What a collision without bounce would take out of the pair.
        lightness = sum(
            1 / body.mass for body in (a.get(ep.RigidBody), b.get(ep.RigidBody)) if body
        )
        energy = (contact.approach_speed - HARMLESS_SPEED) ** 2 / (2 * lightness)
        for point in contact.points[:1]:
            self.thud(a if Health in a else b, point, energy)
        for victim, other in ((a, b), (b, a)):
            health, shot = victim.get(Health), other.get(Shot)
            if health is None or not victim.alive:
                continue
            resistance = health.left
            self.hurt(victim, energy * (2.0 if shot else 1.0))
            if shot and not victim.alive:
                punch_through(other[ep.RigidBody], shot, resistance)

    def thud(self, thing: ep.Entity, point: ep.Vec2, energy: float) -> None:
        scene = self.scene
        if energy > 4:
            scene.burst(DUST, point, min(int(energy / 4), 8))
        if energy > 1 and scene.time > self.last_sound + 0.06:
            self.last_sound = scene.time
            sound = MATERIALS[thing[Health].material].sound if Health in thing else "stone"
            pitch = scene.game.random.uniform(0.85, 1.2)
            scene.game.audio.play(sound, min(energy / 20, 1), pitch, (point.x - 12) / 30)

    def hurt(self, thing: ep.Entity, energy: float) -> None:
        health = thing[Health]
        health.left -= energy
        if health.left <= 0:
            self.destroy(thing)
        elif health.left < 0.7 * health.full:
            if "grump" in thing:
                thing[ep.Animation].play(["grump hurt"])
            elif ep.Style in thing:
                thing[ep.Style].texture = f"{health.material} cracked"

    def destroy(self, thing: ep.Entity) -> None:
        scene, kind, place = self.scene, thing[Health].material, thing[ep.Transform].position
        material = MATERIALS[kind]
        chips = ep.Particles(color=material.color, end_size=0.05, speed=(2, 7), gravity=(0, -14))
        scene.burst(chips, place, 14)
        scene.emit(Scored(material.points, place, material.color))
        scene.game.audio.play("pop" if kind == "grump" else "crack", 0.6)
        if kind == "grump":
            scene.burst(PUFF, place, 14)
        elif kind == "tnt":
            scene.after(0.05, Blast(place))
        thing.despawn()

    def explode(self, blast: Blast) -> None:
        scene = self.scene
        scene.burst(SMOKE, blast.position, 26)
        scene.burst(FLAME, blast.position, 22)
        scene.camera.shake(0.3, 0.5)
        scene.game.audio.play("boom")
        for thing, _, place in scene.world.query(Health, ep.Transform):
            away = place.position - blast.position
            nearness = 1 - away.length / BLAST_RADIUS
            if nearness > 0:
                thing[ep.RigidBody].apply_impulse(away.normalized() * 14 * nearness)
                self.hurt(thing, BLAST_ENERGY * nearness**2)


def punch_through(body: ep.RigidBody, shot: Shot, resistance: float) -> None:
    """The solver stopped the shot against a thing that then broke: give back what was left."""
    left = shot.velocity.length**2 - 2 * resistance / body.mass
    speed = 0.85 * math.sqrt(max(left, 0))
    if speed > body.velocity.length:
        body.velocity = shot.velocity = shot.velocity.normalized() * speed
