"""The system that moves characters.

It runs before the solver, while everything stands still. It works out with casts where each
character may be at the end of the step, and sets the kinematic body's velocity to get there, so
that sensors, contacts and interpolation work as they do for any body. Level and upright motion are
swept one after the other: that way no wall can slow a fall, and gravity cannot cause a creep.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.errors import InvalidValueError
from ecsphys.gameplay.character import UP, ZERO, Character
from ecsphys.gameplay.character_sweeps import SKIN, SLIDES, TINY, Sweeper, Touch, along, is_dynamic
from ecsphys.geometry.base import ConvexShape
from ecsphys.geometry.vector import Vec2

if TYPE_CHECKING:
    from ecsphys.components.fixture import Fixture
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

# A tap on "drop" lasts long enough to sink into the platform.
_DROP_TIME = 0.1
# A falling character watches for platforms that rise at up to this speed.
_FASTEST_LIFT = 20.0
# Ground that is teleported further than this in a step leaves its rider behind.
_FARTHEST_CARRY = 1.0


def move_characters(world: World, dt: float) -> None:
    """The system that moves every `Character`."""
    for entity, character in world.query(Character):
        body = _body(entity)
        if body.enabled:
            motion = _Step(entity, character, dt).displacement()
            # Any velocity at all, or any assignment, would keep what it touches awake.
            velocity = motion / dt if motion.length > TINY else ZERO
            if velocity != body.velocity:
                body.velocity = velocity


def _body(entity: Entity) -> RigidBody:
    if RigidBody not in entity:
        entity.add(RigidBody("kinematic"))
    body = entity[RigidBody]
    if body.kind != "kinematic" or not body.all_contacts:
        body.kind, body.all_contacts = "kinematic", True
    return body


def _solid_fixture(entity: Entity) -> Fixture:
    collider = entity.get(Collider)
    solid = [fixture for fixture in collider.fixtures if not fixture.sensor] if collider else []
    if len(solid) != 1 or not isinstance(solid[0].shape, ConvexShape):
        raise InvalidValueError(
            f"The Character on entity {int(entity)} needs a Collider with one solid convex shape, "
            f"such as a Capsule, but has {[fixture.shape for fixture in solid] or 'none'}."
        )
    return solid[0]


def _surface_velocity(touch: Touch) -> Vec2:
    body = touch.entity.get(RigidBody)
    return ZERO if body is None else body.velocity_at(touch.point)


def _within(elapsed: float | None, limit: float) -> bool:
    return elapsed is not None and elapsed <= limit + 1e-9


class _Step:
    """One step of one character."""

    def __init__(self, entity: Entity, character: Character, dt: float) -> None:
        self.entity, self.character, self.dt = entity, character, dt
        self.sweeper = Sweeper(
            entity, _solid_fixture(entity), character.max_slope, character.step_height
        )
        self.vx, self.vy = character.velocity
        self.on_ground = False

    def displacement(self) -> Vec2:
        character, sweeper = self.character, self.sweeper
        start, was_grounded = sweeper.position, character.grounded
        character.wall = character.ceiling = None
        self._catch_up_with_ground()
        character.crushed = not sweeper.escape(character.ground, lambda other: Character in other)
        self._obey()
        if self.on_ground:
            floor = self._walk()
        else:
            if was_grounded:
                self.vy += max(character._carried.y, 0.0)
            floor = self._fly()
        self._stand(floor)
        character.landed = character.grounded and not was_grounded
        character.velocity = Vec2(self.vx, self.vy)
        character._expected = sweeper.position
        self._let_time_pass()
        return sweeper.position - start

    def _catch_up_with_ground(self) -> None:
        """Follow ground that was teleported, as by a tween, or did not move as foreseen."""
        character, sweeper = self.character, self.sweeper
        ground = character.ground
        if ground is None or not ground.alive or Transform not in ground:
            return
        self.on_ground = True
        if (sweeper.position - character._expected).length < SKIN:
            pose = ground[Transform]
            foot = pose.position + character._anchor.rotated(pose.angle)
            lag = foot - (sweeper.position + character._foot)
            if SKIN / 100 < lag.length < _FARTHEST_CARRY:
                sweeper.slide(lag, ignore=ground)

    def _obey(self) -> None:
        character = self.character
        rate = character.acceleration if self.on_ground else character.air_acceleration
        change = character._move * character.speed - self.vx
        self.vx += min(max(change, -rate * self.dt), rate * self.dt)
        self.sweeper.dropping = character._drop or _within(character._since_drop, _DROP_TIME)
        if self.vy > 0:
            self.on_ground, character._since_ground = False, None
        elif self.on_ground:
            character._since_ground = 0.0
        character.jumped = _within(character._since_press, character.jump_buffer) and _within(
            character._since_ground, character.coyote_time
        )
        if character.jumped:
            self.vy = math.sqrt(2 * character.gravity * character.jump_height)
            self.on_ground, character._rising = False, True
            character._since_press = character._since_ground = None
        elif self.vy != character._left_with or self.vy <= 0:
            # Only a jump can be cut short, not a velocity that the game assigned.
            character._rising = False
        if character._rising and not character._jump:
            self.vy *= character.jump_cut
            character._rising = False

    def _let_time_pass(self) -> None:
        character = self.character
        character._left_with = self.vy
        for clock in ("_since_press", "_since_ground", "_since_drop"):
            if (elapsed := getattr(character, clock)) is not None:
                setattr(character, clock, elapsed + self.dt)

    def _walk(self) -> Touch | None:
        character = self.character
        distance = self.vx * self.dt
        self._move_across(distance)
        downhill = abs(distance) * math.tan(character.max_slope) if character.snap else 0.0
        if floor := self._find_floor(max(character.snap, downhill) + 2 * SKIN):
            return floor
        return self._move_upright()

    def _fly(self) -> Touch | None:
        self._move_across((self.vx + self.character._carried.x) * self.dt)
        return self._move_upright() or self._meet_rising_floor()

    def _move_across(self, distance: float) -> None:
        """Cover a level distance, climbing the slopes and steps on the way."""
        sweeper = self.sweeper
        goal, motion = sweeper.position.x + distance, Vec2(distance, 0.0)
        for _ in range(SLIDES):
            if (touch := sweeper.advance(motion)) is None:
                return
            left = goal - sweeper.position.x
            if sweeper.is_level(touch.normal):
                normal = touch.normal
                motion = along(Vec2(left, -left * normal.x / normal.y), normal)
            elif abs(left) < TINY or not (self.on_ground and self._step_up(left)):
                self._meet_wall(touch, math.copysign(1.0, distance))
                return
            else:
                return

    def _step_up(self, distance: float) -> bool:
        character, sweeper = self.character, self.sweeper
        if not character.step_height:
            return False
        start = sweeper.position
        highest = character._expected.y + character._foot.y + character.step_height + SKIN
        sweeper.advance(UP * (character.step_height + SKIN))
        # Even at a crawl it has to get across the skin and over the edge.
        sweeper.advance(Vec2(math.copysign(max(abs(distance), 2 * SKIN), distance), 0.0))
        moved = sweeper.position - start
        floor = sweeper.cast(UP * -(moved.y + SKIN)) if abs(moved.x) > SKIN else None
        if floor and floor.point.y <= highest and sweeper.supports(floor):
            sweeper.position -= UP * max(floor.travel, 0.0)
            return True
        sweeper.position = start
        return False

    def _meet_wall(self, touch: Touch, side: float) -> None:
        character = self.character
        character.wall = touch.entity
        if not self.on_ground:
            character._carried = ZERO
        if not is_dynamic(touch.entity):
            # It keeps pace with a wall that is moving away.
            self.vx = side * min(side * self.vx, max(side * _surface_velocity(touch).x, 0.0))
            return
        crate = touch.entity[RigidBody]
        shortfall = side * (self.vx + character._carried.x - crate.velocity.x)
        if (impulse := min(crate.mass * shortfall, character.push_force * self.dt)) > 0:
            # Through the centre of mass, so that a crate slides and does not tip.
            crate.apply_impulse((side * impulse, 0.0))

    def _move_upright(self) -> Touch | None:
        """Rise or fall for the step. Returns the floor if it lands."""
        character, sweeper = self.character, self.sweeper
        before = self.vy
        self.vy = max(before - character.gravity * self.dt, -character.max_fall_speed)
        # The mean speed makes a jump's height the same at any step length.
        rise = (before + self.vy) / 2 * self.dt
        start, motion, slope = sweeper.position, UP * rise, 0.0
        for _ in range(SLIDES):
            if (touch := sweeper.advance(motion)) is None:
                break
            if rise > 0 and sweeper.is_level(-touch.normal):
                character.ceiling, self.vy = touch.entity, min(self.vy, 0.0)
                break
            # Between two steep slopes it can fall no further, and must be able to jump out.
            wedged = slope * touch.normal.x < 0
            if rise < 0 and (wedged or sweeper.supports(touch._replace(travel=0.0))):
                return touch
            if wedged:
                character.ceiling, self.vy = touch.entity, min(self.vy, 0.0)
                break
            slope = touch.normal.x
            motion = along(UP * (start.y + rise - sweeper.position.y), touch.normal)
        return None

    def _find_floor(self, reach: float) -> Touch | None:
        """Settle on a floor that is within reach below."""
        floor = self.sweeper.cast(UP * -reach)
        if floor is None or not self.sweeper.supports(floor):
            return None
        if floor.travel > SKIN / 100:
            self.sweeper.position -= UP * floor.travel
        elif floor.travel < -SKIN / 4:
            self.sweeper.advance(UP * -floor.travel)
        return floor

    def _meet_rising_floor(self) -> Touch | None:
        """Land on a platform that will have come up to the feet by the end of the step."""
        floor = self.sweeper.cast(UP * (-_FASTEST_LIFT * self.dt))
        if floor is None:
            return None
        lift = _surface_velocity(floor).y
        if lift <= max(self.vy, 0.0) or floor.travel > lift * self.dt:
            return None
        return self._find_floor(lift * self.dt)

    def _stand(self, floor: Touch | None) -> None:
        """Ride on the floor for the step, and weigh on it."""
        character, sweeper = self.character, self.sweeper
        if floor is None:
            character.ground, character.ground_normal = None, UP
            return
        ground, pose = floor.entity, floor.entity[Transform]
        shifted = ground != character.ground or self.vx != 0
        character.ground, character.ground_normal = ground, floor.normal
        self.vy = 0.0
        velocity = _surface_velocity(floor)
        belt = -floor.normal.perpendicular() * floor.fixture.tangent_speed
        character._carried = velocity + belt
        character._anchor = (floor.point - pose.position).rotated(-pose.angle)
        character._anchor += belt.rotated(-pose.angle) * self.dt
        character._foot = floor.point - sweeper.position
        sweeper.slide(velocity * self.dt, ignore=ground)
        sweeper.slide(belt * self.dt)
        if is_dynamic(ground) and character.mass:
            weight = self.entity.world.gravity * character.mass
            ground[RigidBody].apply_force(weight, floor.point, wake=shifted)
