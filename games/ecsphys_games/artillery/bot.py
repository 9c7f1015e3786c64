"""The computer's gunner. It gives the same orders as a player, and sees no more than one."""

import random

import numpy as np

import ecsphys as ep
from ecsphys_games.artillery import weapons
from ecsphys_games.artillery.duel import Crate, Duel
from ecsphys_games.artillery.field import GRAVITY, ONLY_GROUND
from ecsphys_games.artillery.gunner import CHARGE_TIME, GRIP, HIGHEST_AIM, LOWEST_AIM, Orders

SKILLS = {"Recruit": 11.0, "Sergeant": 6.0, "General": 2.0}
"""By how many metres each may miss."""
BEST_RANGE = 26.0
PATIENCE = 2.5
"""The seconds for which it swings in search of a good landing."""

# Each row is one time of flight, cut into steps for the rays that test it.
_A, _B = weapons.flight(np.outer(np.arange(2, 22) * 0.2, np.linspace(0, 1, 13)))
_FALL = np.arange(12) * 0.15


class Bot:
    def __init__(self, duel: Duel, side: int, error: float, seed: float) -> None:
        self.duel, self.error, self.dice = duel, error, random.Random(seed)
        self.me, self.foe = duel.gunners[side], duel.gunners[1 - side]
        self.orders = Orders()

    async def play(self) -> None:
        await ep.wait.until(lambda: self.duel.live)
        await ep.wait.first(fight=self._fight(), over=ep.wait.until(lambda: not self.duel.live))
        self.orders = Orders()

    async def _fight(self) -> None:
        while True:
            # It shoots only from a standstill, but a long fall must not stop it for good.
            await ep.wait.first(shot=self._shoot(), late=ep.wait.seconds(5))
            self.orders = Orders()
            await self._travel()
            self.orders = Orders()

    async def _shoot(self) -> None:
        me, miss = self.me, ep.Vec2(self.dice.uniform(-self.error, self.error), 0)
        await ep.wait.until(lambda: me.grounded)
        await ep.wait.seconds(0.1 + 0.1 * self.error)
        while (velocity := self._solution(self.foe.position + miss)) is not None:
            if velocity.x * me.facing < 0:
                self.orders.move = -0.4 * me.facing
                await ep.wait.seconds(0.05)
                self.orders.move = 0
            aim = ep.Vec2(abs(velocity.x), velocity.y).angle
            if abs(aim - me.aim) < 0.02 and not me.reloading:
                charge = (velocity.length - weapons.SLOWEST) / (weapons.FASTEST - weapons.SLOWEST)
                self.orders.fire = True
                await ep.wait.seconds(charge * CHARGE_TIME)
                return
            while abs(aim - me.aim) > 0.003 or me.reloading:
                self.orders.lift = min(max(15 * (aim - me.aim), -1), 1)
                await ep.wait.tick()
            self.orders.lift = 0

    def _solution(self, target: ep.Vec2) -> ep.Vec2 | None:
        """The velocity whose shell lands nearest to a target, and not at the gunner's own feet."""
        start, pull = self.me.position + GRIP, weapons.pull(self.duel.field.wind.velocity)
        velocities = (np.array(target - start) - _B[:, -1:] * pull) / _A[:, -1:]
        paths = np.add(start, _A[..., None] * velocities[:, None] + _B[..., None] * pull)
        # A shell is thicker than a ray, so each path is tried a little high and a little low.
        paths = np.stack([paths + np.array([0, lift]) for lift in (-0.3, 0.3)], axis=2)
        hits = self.duel.world.raycast_batch(
            paths[:, :-1].reshape(-1, 2), paths[:, 1:].reshape(-1, 2), filter=ONLY_GROUND
        )
        struck, points = hits.hit.reshape(len(paths), -1), hits.points.reshape(len(paths), -1, 2)
        options = []
        for row, (x, y) in enumerate(velocities.tolist()):
            velocity = ep.Vec2(abs(x), y)
            end = (
                ep.Vec2(*points[row, struck[row].argmax()].tolist())
                if struck[row].any()
                else target
            )
            if (
                weapons.SLOWEST < velocity.length < weapons.FASTEST
                and LOWEST_AIM < velocity.angle < HIGHEST_AIM
                and (end - start).length > 3.5
            ):
                options.append((max((end - target).length, 1.5), row, ep.Vec2(x, y)))
        return min(options)[2] if options else None

    async def _travel(self) -> None:
        """Go for a crate, or towards a good range, or just somewhere else."""
        me, gap = self.me, self.foe.position.x - self.me.position.x
        crates = [place.position for _, _, place in self.duel.world.query(Crate, ep.Transform)]
        near = [
            p.x for p in crates if abs(p.x - me.position.x) < 12 and abs(p.y - me.position.y) < 5
        ]
        closer = self.dice.random() < (0.8 if abs(gap) > BEST_RANGE else 0.3)
        step = self.dice.uniform(2, 6) * (1 if closer == (gap > 0) else -1)
        goal = near[0] if near else me.position.x + step
        way = 1 if goal > me.position.x else -1
        far = closer and not near and abs(gap) > BEST_RANGE
        for _ in range(150):
            await ep.wait.tick()
            brink = not self._dry(me.position.x + 1.6 * way, me.position.y)
            if (goal - me.position.x) * way < 0:
                return
            if far and me.facing == way and me.hold and (me.hold.point - me.position).x * way > 3:
                await self._tap_rope()
                return await self._swing(way)
            if brink:
                return
            self.orders.move = way
            self.orders.jump = me.grounded and me.entity[ep.Character].wall is not None

    async def _swing(self, way: int) -> None:
        """Climb clear of the ground, and let go where it is safe to, or at last just anywhere."""
        me, scene = self.me, self.duel.scene
        began = scene.time
        while me.rope:
            self.orders = Orders(way if me.velocity.x * way > -1 else -way, me.rope.length > 7)
            past = (me.position.x - me.rope.bends[-1].point.x) * way > 1
            late = (scene.time - began) / PATIENCE
            if late > 2 or ((past or late > 1) and self._would_land(0 if late > 1 else 2.5)):
                await self._tap_rope()
            await ep.wait.seconds(0.05)

    def _would_land(self, room: float) -> bool:
        """Whether a fall from here ends on a floor, with `room` on each side."""
        me, field = self.me, self.duel.field
        path = np.add(me.position, np.outer(_FALL, me.velocity))
        path[:, 1] -= GRAVITY / 2 * _FALL * _FALL
        hits = field.world.raycast_batch(path[:-1], path[1:], filter=ONLY_GROUND)
        first = int(hits.hit.argmax())
        x, y = hits.points[first].tolist()
        floor = hits.hit[first] and hits.normals[first, 1] > 0.6
        return bool(floor) and all(self._dry(x + step, y) for step in (-room, 0, room))

    async def _tap_rope(self) -> None:
        self.orders = Orders(rope=True)
        await ep.wait.seconds(0.05)
        self.orders = Orders()

    def _dry(self, x: float, y: float) -> bool:
        """Whether there is footing below a point, or a jump above it."""
        field = self.duel.field
        hit = field.ground_below((x, y + 2.5))
        return hit is not None and hit.point.y > field.sea_level + 1.2
