"""Impacts, breaking and explosions."""

import math
from dataclasses import dataclass

import ecsphys as ep
from ecsphys_games.slingshot.things import MATERIALS, Health, Shot
from ecsphys_plugins.explosions import Blast, Explosive
from ecsphys_plugins.fracture import shatter

# Slower knocks do no harm, so that towers can settle.
HARMLESS_SPEED = 1.6
SHOT_BONUS = 2.0
BLAST_ENERGY = 100.0
TOP_SPIN = 20.0
RUBBLE_SECONDS = 1.6, 3.0

DUST = ep.Particles(color="#ffffffb0", size=0.25, end_size=0.6, speed=(0.5, 2.5), drag=3)
PUFF = ep.Particles(size=0.6, end_size=0.05, end_color="white", speed=(3, 7), drag=5, radius=0.3)
SMOKE = ep.Particles(
    color="#4a4458c0",
    size=0.5,
    end_size=1.5,
    speed=(4, 13),
    drag=4,
    gravity=(0, 4),
    life=(0.7, 1.3),
)
FLAMES = [
    ep.Particles(
        color=color,
        end_color=ember,
        size=size,
        end_size=0,
        speed=(1, speed),
        drag=5,
        life=(0.35, 0.7),
        layer=11,
    )
    for color, ember, size, speed in (
        ("#ff6a24", "#c9302f", 1.9, 15),
        ("#ffc93d", "#ff7a24", 1.4, 10),
        ("#fffbe0", "#ffd84d", 1.1, 5),
    )
]


@dataclass(frozen=True)
class Scored:
    points: int
    position: ep.Vec2


class Damage:
    """A plugin that turns the energy of impacts and blasts into cracks, rubble and points."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene = scene
        self.last_sound = 0.0

    @ep.hookimpl
    def plugin_added(self, world: ep.World) -> None:
        world.on_hit(min_speed=HARMLESS_SPEED)(self.hit)

    def hit(self, a: ep.Entity, b: ep.Entity, contact: ep.Contact) -> None:
        if not (a.alive and b.alive):
            return
        # What a collision without bounce would take out of the pair.
        lightness = math.fsum(
            1 / side[ep.RigidBody].mass for side in (a, b) if ep.RigidBody in side
        )
        energy = ep.maths.pow(contact.approach_speed - HARMLESS_SPEED, 2) / (2 * lightness)
        point = contact.points[0]
        self.thud(a if Health in a else b, point, energy)
        for victim, other, shot in ((a, b, b.get(Shot)), (b, a, a.get(Shot))):
            if victim.alive and (health := victim.get(Health)):
                resistance = health.left
                self.hurt(victim, energy * (SHOT_BONUS if shot else 1), point)
                if shot and health.left <= 0:
                    punch_through(other[ep.RigidBody], shot, resistance)

    def thud(self, thing: ep.Entity, point: ep.Vec2, energy: float) -> None:
        scene = self.scene
        if energy > 4:
            scene.burst(DUST, point, min(int(energy / 4), 6))
        if energy > 1 and scene.time > self.last_sound + 0.06:
            self.last_sound = scene.time
            sound = MATERIALS[thing[Health].material].sound if Health in thing else "stone"
            pitch = scene.game.random.uniform(0.85, 1.2)
            scene.game.audio.play(sound, min(energy / 20, 1), pitch, (point.x - 12) / 30)

    def hurt(self, thing: ep.Entity, energy: float, point: ep.Vec2) -> None:
        health = thing[Health]
        health.left -= energy
        if health.left <= 0:
            self.destroy(thing, point)
        elif health.left < 0.7 * health.full:
            if "grump" in thing:
                thing[ep.Animation].play(["grump hurt"])
            elif ep.Style in thing:
                thing[ep.Style].texture = f"{health.material} cracked"

    def destroy(self, thing: ep.Entity, point: ep.Vec2) -> None:
        scene, kind = self.scene, thing.remove(Health).material
        material, place = MATERIALS[kind], thing[ep.Transform].position
        if kind == "tnt":
            thing[Explosive].fuse = 0.05
            return
        chips = ep.Particles(color=material.color, end_size=0.05, speed=(2, 7), gravity=(0, -14))
        scene.burst(chips, point, 10)
        scene.emit(Scored(material.points, place))
        scene.game.audio.play("pop" if kind == "grump" else "crack", 0.6)
        if kind == "grump":
            scene.burst(PUFF, place, 14)
            thing.despawn()
            return
        for piece in shatter(thing, point, material.pieces):
            seconds = scene.game.random.uniform(*RUBBLE_SECONDS)
            scene.start(self.fade(piece, seconds), owner=piece)

    async def fade(self, piece: ep.Entity, seconds: float) -> None:
        await ep.wait.seconds(seconds)
        await self.scene.tween(piece[ep.Style], 0.25, opacity=0)
        piece.despawn()

    def explode(self, blast: Blast) -> None:
        scene = self.scene
        for particles in (SMOKE, *FLAMES):
            scene.burst(particles, blast.center, 16)
        scene.camera.shake(0.3, 0.5)
        scene.game.audio.play("boom")
        if blast.source is not None and "tnt" in blast.source:
            scene.emit(Scored(MATERIALS["tnt"].points, blast.center))
        for hit in blast.hits:
            if body := hit.entity.get(ep.RigidBody):
                # A push on the corner of a splinter would spin it faster than the engine allows.
                body.angular_velocity = min(max(body.angular_velocity, -TOP_SPIN), TOP_SPIN)
            if Health in hit.entity and Explosive not in hit.entity:
                self.hurt(hit.entity, BLAST_ENERGY * hit.share * hit.share, hit.point)


def punch_through(body: ep.RigidBody, shot: Shot, resistance: float) -> None:
    """The solver stopped the shot against a thing that then broke: give back what was left."""
    left = shot.velocity.dot(shot.velocity) - 2 * resistance / body.mass
    speed = 0.85 * math.sqrt(max(left, 0))
    if speed > body.velocity.length:
        body.velocity = shot.velocity = shot.velocity.normalized() * speed
