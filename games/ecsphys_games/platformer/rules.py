"""How a level plays."""

import math
from dataclasses import dataclass
from pathlib import Path

import ecsphys as ep
from ecsphys.tiled import Placed
from ecsphys_games.platformer import things
from ecsphys_games.platformer.things import Hero, Lever, Patrol, Pool, ShieldEnds

DUST = ep.Particles(color="#fff4dcb0", size=0.2, end_size=0.35, speed=(0.5, 1.8), spread=3, drag=4)
SPARKS = ep.Particles(color="#ffe66b", size=0.16, end_size=0.02, speed=(2, 5), drag=4)
GOO = ep.Particles(color="#c98cff", size=0.22, speed=(2, 6), spread=2.6, gravity=(0, -18))
DROPS = ep.Particles(color="#d9f6ff", size=0.16, speed=(2, 6), spread=1.4, gravity=(0, -18))


@dataclass
class Won:
    """An event: the hero is home."""


@dataclass
class Lost:
    """An event: the hero has no hearts left."""


def save_file(game: ep.Game) -> Path:
    return game.save_folder / "checkpoint.save"


class Rules:
    """The systems and handlers of a level, whether it is new or loaded from a save."""

    def __init__(self, scene: ep.Scene) -> None:
        self.scene, self.world, self.audio = scene, scene.world, scene.game.audio
        self.fox: ep.Entity = self.world.query(Hero)[0][0]
        self.hero, self.character = self.fox[Hero], self.fox[ep.Character]
        scene.camera.height = 11.25
        self._watch_the_fox()
        for system in (self._steer, self._swim, self._animate, self._patrol, self._keep_safe):
            scene.system(system)
        scene.on(ShieldEnds)(self._lower_shield)
        self.world.on_begin(Hero, "coin")(self._collect)
        self.world.on_begin(Hero, "enemy")(self._meet_enemy)
        self.world.on_begin(Hero, "spikes")(self._meet_spikes)
        self.world.on_begin(Hero, "flag")(self._raise_flag)
        self.world.on_begin(Hero, Lever)(self._pull)
        self.world.on_begin(Hero, "den", once=True)(lambda *_: scene.start(self._go_home()))

    @property
    def position(self) -> ep.Vec2:
        return self.fox[ep.Transform].position

    @property
    def busy(self) -> bool:
        """Whether a script has the stage, so that the player has no control."""
        return bool(self.scene.scripts)

    def save(self) -> None:
        self.scene.save(save_file(self.scene.game))

    def _watch_the_fox(self) -> None:
        self.scene.camera.follow(self.fox, lag=0.18, offset=(1.5, 1.2))

    def _steer(self, scene: ep.Scene, dt: float) -> None:
        keys = scene.input
        if self.busy:
            self.character.control()
        else:
            self.character.control(keys.axis("left", "right"), keys.held("jump"), keys.held("down"))

    def _swim(self, scene: ep.Scene, dt: float) -> None:
        x, y = self.position
        pools = (pool for _, pool in self.world.query(Pool) if pool.low.x < x < pool.high.x)
        depth = max((pool.high.y - y for pool in pools), default=0.0)
        if (depth > 0) != self.hero.swimming:
            self.hero.swimming = depth > 0
            for setting, value in (things.SWIMMING if depth > 0 else things.WALKING).items():
                setattr(self.character, setting, value)
            scene.burst(DROPS, self.position, 14)
            self.audio.play("splash")
        if self.hero.swimming and not self.busy:
            self.character.max_fall_speed = 4 if scene.input.held("down") else 1.5
            if scene.input.pressed("jump"):
                # Near the surface a stroke is a leap onto the bank.
                self.character.velocity = self.character.velocity._replace(
                    y=10 if depth < 0.7 else 4
                )
                scene.burst(DUST, self.position, 4)

    def _animate(self, scene: ep.Scene, dt: float) -> None:
        character, sprite, animation = self.character, self.fox[ep.Sprite], self.fox[ep.Animation]
        across, up = character.velocity
        if abs(across) > 0.1:
            sprite.flip_x = across < 0
        if self.hero.swimming:
            animation.play(things.RUNNING, 7)
        elif not character.grounded:
            animation.play(things.RISING if up > 0 else things.FALLING)
        elif abs(across) > 0.3:
            animation.play(things.RUNNING, 18)
        else:
            animation.play(things.STANDING, 6)
        sprite.opacity = 0.35 if self.hero.shielded and scene.time % 0.2 < 0.1 else 1
        if character.jumped:
            self.audio.play("jump")
        if character.jumped or character.landed:
            scene.burst(DUST, self.position - (0, 0.7), 5)

    def _patrol(self, scene: ep.Scene, dt: float) -> None:
        for entity, route, transform in self.world.query(Patrol, ep.Transform):
            route.time += dt
            # A cosine eases into each turn, which gives the player time to step on and off.
            phase = math.pi * route.time * route.speed / (route.end - route.start).length
            offset = route.start.lerp(route.end, (1 - ep.maths.cos(phase)) / 2) - transform.position
            if walker := entity.get(ep.Character):
                walker.control(offset.x * 4)
            else:
                entity[ep.RigidBody].velocity = offset / dt
            if "enemy" in entity and abs(offset.x) > 1e-3:
                entity[ep.Sprite].flip_x = offset.x < 0

    def _keep_safe(self, scene: ep.Scene, dt: float) -> None:
        if self.position.y < -1:
            self.fox[ep.Transform].position = self.hero.checkpoint
            self.character.velocity = (0, 0)
            self.hero.shielded = False
            self._hurt()

    def _collect(self, fox: ep.Entity, coin: ep.Entity, contact: ep.Contact) -> None:
        self.hero.coins += 1
        self.scene.burst(SPARKS, coin[ep.Transform].position, 10)
        self.audio.play("ding")
        coin.despawn()

    def _meet_enemy(self, fox: ep.Entity, enemy: ep.Entity, contact: ep.Contact) -> None:
        offset = self.position - enemy[ep.Transform].position
        if self.character.velocity.y < 0 and offset.y > 0.4:
            self.character.velocity = self.character.velocity._replace(y=9)
            self.scene.burst(GOO if "slime" in enemy else SPARKS, enemy[ep.Transform].position, 18)
            self.audio.play("stomp")
            enemy.despawn()
        elif self._hurt():
            self.character.velocity = (math.copysign(8, offset.x), 7)

    def _meet_spikes(self, fox: ep.Entity, spikes: ep.Entity, contact: ep.Contact) -> None:
        self._hurt()
        self.character.velocity = self.character.velocity._replace(y=11)

    def _hurt(self) -> bool:
        if self.hero.shielded or self.busy:
            return False
        self.hero.hearts -= 1
        self.hero.shielded = True
        self.scene.after(1.5, ShieldEnds())
        self.scene.camera.shake(0.18)
        self.audio.play("ouch")
        if self.hero.hearts <= 0:
            self.scene.emit(Lost())
        return True

    def _lower_shield(self, event: ShieldEnds) -> None:
        self.hero.shielded = False

    def _raise_flag(self, fox: ep.Entity, flag: ep.Entity, contact: ep.Contact) -> None:
        flag.remove("flag")
        flag[ep.Animation].play(things.FLAG[4:], 10)
        self.hero.checkpoint = flag[ep.Transform].position
        self.hero.hearts = things.HEARTS
        self.scene.burst(SPARKS, self.hero.checkpoint + ep.Vec2(0.3, 0.6), 24)
        self.audio.play("saved")
        self.save()

    def _pull(self, fox: ep.Entity, lever: ep.Entity, contact: ep.Contact) -> None:
        gate = next(e for e, placed in self.world.query(Placed) if placed.id == lever[Lever].gate)
        lever.remove(Lever)
        lever[ep.Sprite].image = things.LEVER[1]
        self.scene.start(self._open(gate))

    @ep.script
    async def _open(self, gate: ep.Entity) -> None:
        scene, transform = self.scene, gate[ep.Transform]
        self.audio.play("clunk")
        scene.camera.follow(gate, lag=0.25)
        await ep.wait.seconds(0.9)
        self.audio.play("rumble")
        scene.camera.shake(0.06, 1.3)
        scene.burst(DUST, transform.position - (0, 1.4), 16)
        await scene.tween(transform, 1.2, position=transform.position + ep.Vec2(0, 2.7))
        self._watch_the_fox()
        await ep.wait.seconds(0.4)

    @ep.script
    async def _go_home(self) -> None:
        self.audio.play("home")
        for color in ("#ffe66b", "#ff8fb3", "#8ff7ff", "#b9ef6b"):
            confetti = ep.Particles(
                color=color, speed=(4, 9), spread=1.6, gravity=(0, -9), life=(1, 1.6)
            )
            self.scene.burst(confetti, self.position + ep.Vec2(0, 1), 30)
            await ep.wait.seconds(0.3)
        self.scene.emit(Won())
