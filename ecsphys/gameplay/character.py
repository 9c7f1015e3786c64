"""The component that makes an entity walk and jump."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from ecsphys import checks
from ecsphys.errors import InvalidValueError, unknown_name
from ecsphys.geometry.vector import Vec2, vector
from ecsphys.saved_classes import saved_by_name

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

ZERO = Vec2(0.0, 0.0)
UP = Vec2(0.0, 1.0)


@saved_by_name
@dataclass
class Character:
    """Walks and jumps by `control`, sliding along whatever it meets. Up is +y.

    The entity needs a `Transform` and a `Collider` with one solid convex shape, such as a capsule,
    and any number of sensors. It is given a kinematic body. Every setting may change at any time.
    """

    speed: float = 6.0
    """Metres a second, measured level, at full `move`."""
    jump_height: float = 2.5
    """How high a jump goes when the button is held."""
    _: KW_ONLY
    gravity: float = 30.0
    """Its own, since a jump under real gravity feels slow."""
    acceleration: float = 60.0
    air_acceleration: float = 35.0
    max_fall_speed: float = 20.0
    max_slope: float = math.radians(50)
    """Steeper ground cannot be climbed or stood on."""
    step_height: float = 0.3
    """It walks up ledges this high."""
    snap: float = 0.3
    """It keeps to ground that falls away by this much."""
    coyote_time: float = 0.1
    """It can still jump this long after walking off a ledge."""
    jump_buffer: float = 0.12
    """A jump that is pressed this long before landing still counts."""
    jump_cut: float = 0.45
    """What is left of a jump's speed when the button is let go early."""
    push_force: float = 40.0
    """The most newtons that it pushes a dynamic body with."""
    mass: float = 1.0
    """How it weighs on a dynamic body that it stands on."""
    velocity: Vec2 = ZERO
    """Relative to the ground. Assign to it for a spring, a stroke or a knock."""

    ground: Entity | None = field(default=None, init=False, repr=False)
    """What it stands on."""
    ground_normal: Vec2 = field(default=UP, init=False, repr=False)
    wall: Entity | None = field(default=None, init=False, repr=False)
    """What it walked into in the last step."""
    ceiling: Entity | None = field(default=None, init=False, repr=False)
    """What it hit its head on in the last step."""
    jumped: bool = field(default=False, init=False, repr=False)
    """Whether it jumped in the last step."""
    landed: bool = field(default=False, init=False, repr=False)
    """Whether it landed in the last step."""
    crushed: bool = field(default=False, init=False, repr=False)
    """Whether something is pressing it into something else."""

    _move: float = field(default=0.0, init=False, repr=False)
    _jump: bool = field(default=False, init=False, repr=False)
    _drop: bool = field(default=False, init=False, repr=False)
    _since_press: float | None = field(default=None, init=False, repr=False)
    _since_ground: float | None = field(default=None, init=False, repr=False)
    _since_drop: float | None = field(default=None, init=False, repr=False)
    _rising: bool = field(default=False, init=False, repr=False)
    _left_with: float = field(default=0.0, init=False, repr=False)
    # The ground's velocity, of which the level part is kept through a jump.
    _carried: Vec2 = field(default=ZERO, init=False, repr=False)
    # Where it should be now, where its foot is from there, and that point in the ground's frame.
    _expected: Vec2 = field(default=ZERO, init=False, repr=False)
    _foot: Vec2 = field(default=ZERO, init=False, repr=False)
    _anchor: Vec2 = field(default=ZERO, init=False, repr=False)

    def control(self, move: float = 0.0, jump: bool = False, drop: bool = False) -> None:
        """Say what the player is holding. It stays so until the next call.

        `move` is from -1, left, to 1, right. `drop` falls through one-way platforms.
        """
        move = min(max(checks.number(move, "move"), -1.0), 1.0)
        jump, drop = checks.flag(jump, "jump"), checks.flag(drop, "drop")
        if jump and not self._jump:
            self._since_press = 0.0
        if drop:
            self._since_drop = 0.0
        self._move, self._jump, self._drop = move, jump, drop

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self.ground is not None

    @staticmethod
    def __system__(world: World, dt: float) -> None:
        from ecsphys.gameplay.character_motion import move_characters

        move_characters(world, dt)

    def __setattr__(self, name: str, value: Any) -> None:
        if check := _CHECKS.get(name):
            value = check(value, f"Character.{name}")
        elif name not in self.__dataclass_fields__:
            known = (known for known in self.__dataclass_fields__ if not known.startswith("_"))
            raise unknown_name("Character field", name, known)
        self.__dict__[name] = value


def _up_to(most: float, words: str) -> Callable[[Any, str], float]:
    def check(value: Any, name: str) -> float:
        if (result := checks.non_negative(value, name)) > most:
            raise InvalidValueError(f"{name} must be {words}, not {value}.")
        return result

    return check


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(
        (
            *("speed", "jump_height", "gravity", "acceleration", "air_acceleration"),
            *("max_fall_speed", "step_height", "snap", "coyote_time", "jump_buffer"),
            *("push_force", "mass"),
        ),
        checks.non_negative,
    ),
    "max_slope": _up_to(1.5, "in radians and at most 1.5, as in math.radians(50)"),
    "jump_cut": _up_to(1, "from 0 to 1"),
    "velocity": vector,
}
