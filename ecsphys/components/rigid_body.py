"""What makes an entity move."""

from collections.abc import Callable
from functools import partial
from struct import Struct
from threading import get_ident
from typing import Any

from ecsphys import checks
from ecsphys.checks import flag, non_negative, number
from ecsphys.components import pushes
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.body_options import (
    BodyKind,
    BodyOption,
    Options,
    check_kind,
    check_options,
    edited,
    keywords_of,
)
from ecsphys.components.transform import BODY_SIZE, ZERO
from ecsphys.dynamics.bodies import set_velocity
from ecsphys.dynamics.islands.sleep import force_sleep, wake_body
from ecsphys.dynamics.shortcuts import (
    read_spin,
    read_velocity,
    try_angular_impulse,
    try_force,
    try_force_at,
    try_impulse,
    try_impulse_at,
    try_spin,
    try_torque,
    try_velocity,
)
from ecsphys.dynamics.targets import clear_forces, set_target
from ecsphys.ecs.turns import brief, out_of_turn
from ecsphys.errors import StateError
from ecsphys.geometry.vector import Vec2, VecLike, vector
from ecsphys.jit.layouts import layout_of
from ecsphys.storage.bodies import AT_REST, Body
from ecsphys.storage.contacts import CHANGED, DISABLED

_read_motion = layout_of(Body, "velocity", "spin").unpack_from
_STILL = (0.0, 0.0)
_read_row = Struct(f"{BODY_SIZE}s").unpack_from


def _vector(stored: Any) -> Vec2:
    return tuple.__new__(Vec2, (stored.x, stored.y))


class RigidBody(PhysicsComponent, brief=True):
    """A "dynamic" body obeys forces, a "kinematic" one only its velocity, and a "static" one stays.

    Every argument is also an attribute that can be assigned at any time. Points and vectors are in
    the world's frame, and `velocity` is that of the centre of mass.

    >>> body = ep.RigidBody(mass=2)
    >>> crate = ep.World().spawn(ep.Transform(), body, ep.Collider(ep.Box(1, 1)))
    >>> body.apply_impulse((6, 0))
    >>> body.velocity.x
    3.0
    """

    __slots__ = ("_last", "_motion", "_options")

    kind = BodyOption[BodyKind](check_kind, '"dynamic", "kinematic" or "static".')
    bullet = BodyOption[bool](flag, "Whether CCD also sweeps it against dynamic bodies.")
    can_sleep = BodyOption[bool](flag, "False keeps its whole island awake.")
    fixed_rotation = BodyOption[bool](flag, "It never turns.")
    fixed_translation = BodyOption[bool](flag, "It only turns.")
    gravity_scale = BodyOption[float](number, "Its share of the world's gravity.")
    linear_damping = BodyOption[float](
        non_negative, "The rate, per second, at which its velocity decays."
    )
    angular_damping = BodyOption[float](
        non_negative, "The rate, per second, at which its spin decays."
    )
    enabled = BodyOption[bool](
        flag, "A disabled body stays put, meets nothing, and no query finds it."
    )
    all_contacts = BodyOption[bool](
        flag, "A kinematic body also reports touching static and kinematic ones."
    )

    def __init__(
        self,
        kind: BodyKind = "dynamic",
        *,
        velocity: VecLike = _STILL,
        angular_velocity: float = ZERO,
        bullet: bool = False,
        fixed_rotation: bool = False,
        fixed_translation: bool = False,
        gravity_scale: float = 1.0,
        linear_damping: float = 0.0,
        angular_damping: float = 0.0,
        can_sleep: bool = True,
        asleep: bool = False,
        enabled: bool = True,
        all_contacts: bool = False,
        mass: float | None = None,
        inertia: float | None = None,
        center_of_mass: VecLike | None = None,
    ) -> None:
        # In the order declared above. As keywords they would slow every spawn.
        self._options: Options = check_options(
            mass, inertia, center_of_mass, kind, bullet, can_sleep, fixed_rotation,
            fixed_translation, gravity_scale, linear_damping, angular_damping, enabled,
            all_contacts,
        )  # fmt: skip
        x, y = _STILL if velocity is _STILL else checks.pair(velocity, "velocity")
        spin = angular_velocity
        spin = spin if spin is ZERO else number(spin, "angular_velocity")
        self._motion = x, y, spin, asleep is not False and flag(asleep, "asleep")
        self._last: bytes | None = None
        self._entity, self._row = None, -1

    @property
    @out_of_turn
    def velocity(self) -> Vec2:
        """Of the centre of mass, in metres per second."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("velocity")  # type: ignore[no-any-return]
        if self._row < 0:
            return Vec2(*self._motion[:2])
        return read_velocity(self._binding.state, self._row)

    @velocity.setter
    @out_of_turn
    def velocity(self, value: VecLike) -> None:
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and try_velocity(self._binding.state, self._row, value)
        ):
            self._set_velocity(value)

    @property
    @out_of_turn
    def angular_velocity(self) -> float:
        """Anticlockwise, in radians per second."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("angular_velocity")  # type: ignore[no-any-return]
        if self._row < 0:
            return self._motion[2]
        return read_spin(self._binding.state, self._row)

    @angular_velocity.setter
    @out_of_turn
    def angular_velocity(self, value: float) -> None:
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and try_spin(self._binding.state, self._row, value)
        ):
            self._set_spin(value)

    @property
    @out_of_turn
    def asleep(self) -> bool:
        """Assigning True puts its whole island to sleep, unless sleep is off. False wakes it."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("asleep")  # type: ignore[no-any-return]
        if self._row < 0:
            return self._motion[3]
        options = self._options
        if self._binding.table.rows[self._row].solver_index != AT_REST or not options.enabled:
            return False
        return options.kind == "dynamic" or (options.kind != "static" and self._binding.may_sleep)

    @asleep.setter
    def asleep(self, value: bool) -> None:
        value = flag(value, "asleep")
        if self._row >= 0 or self._editable():
            change = force_sleep if value and self._binding.may_sleep else wake_body
            change(self._binding.state, self._row)
        else:
            self._motion = (*self._motion[:3], value)

    @property
    @out_of_turn
    def mass(self) -> float:
        """In kilograms, from its fixtures. Assign a number to override it, or None to undo that."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("mass")  # type: ignore[no-any-return]
        if self._row < 0:
            return self._options.mass or self._outside().mass
        return self._binding.table.rows[self._row].mass

    @mass.setter
    def mass(self, value: float | None) -> None:
        self._edit(mass=value)

    @property
    def inertia(self) -> float:
        """About the centre of mass. It can be overridden like `mass`."""
        if self._row >= 0:
            return self._data().inertia
        return self._options.inertia or self._outside().inertia

    @inertia.setter
    def inertia(self, value: float | None) -> None:
        self._edit(inertia=value)

    @property
    def center_of_mass(self) -> Vec2:
        """In the entity's own frame. It can be overridden like `mass`."""
        if self._row >= 0:
            return _vector(self._data().local_center)
        return self._options.center_of_mass or Vec2(*self._outside().local_center)

    @center_of_mass.setter
    def center_of_mass(self, value: VecLike | None) -> None:
        self._edit(center_of_mass=value)

    @property
    def world_center(self) -> Vec2:
        """The centre of mass in the world."""
        return _vector(self._data().center)

    @property
    def rotation_radius(self) -> float:
        """From the centre of mass to its farthest point."""
        return self._data().max_extent

    @property
    def force(self) -> Vec2:
        """The sum of the forces applied for the next step."""
        return _vector(self._data().force)

    @property
    def torque(self) -> float:
        """The sum of the torques applied for the next step."""
        return self._data().torque

    @property
    def last_force(self) -> Vec2:
        """The sum of the forces that the last step applied, gravity aside."""
        return _vector(self._data().last_force)

    @property
    def last_torque(self) -> float:
        """The sum of the torques that the last step applied."""
        return self._data().last_torque

    def velocity_at(self, point: VecLike) -> Vec2:
        """The velocity of the part of the body that is at a point of the world."""
        arm = vector(point, "point") - _vector(self._data().center)
        return self.velocity + arm.perpendicular() * self.angular_velocity

    @out_of_turn
    def apply_force(
        self,
        vector: VecLike,
        point: VecLike | None = None,
        *,
        duration: float | None = None,
        wake: bool = True,
    ) -> None:
        """Push at a point, or else through the centre of mass, for `duration` or the next step.

        The point of a lasting force moves with the body, and its direction stays. With
        `wake=False` it is a steady load like gravity: the body may fall asleep under it, and a
        sleeping body ignores it.
        """
        if not (
            self._row >= 0
            and duration is None
            and (wake is True or wake is False)
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and (
                try_force(self._binding.state, self._row, vector, wake)
                if point is None
                else try_force_at(self._binding.state, self._row, vector, point, wake)
            )
        ):
            self._push(pushes.apply_force, vector, point, duration, wake)

    @out_of_turn
    def apply_torque(
        self, torque: float, *, duration: float | None = None, wake: bool = True
    ) -> None:
        """Twist anticlockwise, for `duration` or the next step."""
        if not (
            self._row >= 0
            and duration is None
            and (wake is True or wake is False)
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and try_torque(self._binding.state, self._row, torque, wake)
        ):
            self._push(pushes.apply_torque, torque, duration, wake)

    def clear_forces(self) -> None:
        """Take back the forces and torques for the next step, and end those that last."""
        if self._editable():
            clear_forces(self._binding.state, self._row)

    @out_of_turn
    def apply_impulse(self, vector: VecLike, point: VecLike | None = None) -> None:
        """Change its momentum now, at a point or else through the centre of mass."""
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and (
                try_impulse(self._binding.state, self._row, vector)
                if point is None
                else try_impulse_at(self._binding.state, self._row, vector, point)
            )
        ):
            self._push(pushes.apply_impulse, vector, point)

    @out_of_turn
    def apply_angular_impulse(self, impulse: float) -> None:
        """Change its angular momentum now."""
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and try_angular_impulse(self._binding.state, self._row, impulse)
        ):
            self._push(pushes.apply_angular_impulse, impulse)

    def move_to(
        self, position: VecLike, angle: float | None = None, duration: float | None = None
    ) -> None:
        """Send a kinematic body's origin to a point in `duration`, or in the next step, and stop.

        Unlike a teleport, this pushes and carries other bodies. With no `angle` it spins on as it
        did. Assigning a velocity, or another `move_to`, ends the move.
        """
        x, y = checks.pair(position, "position")
        goal = 0.0 if angle is None else number(angle, "angle")
        time = 0.0 if duration is None else non_negative(duration, "duration")
        if self.kind != "kinematic":
            raise StateError(
                f"move_to needs a kinematic body, and this one is {self.kind}. Drive a dynamic"
                " body with a MotorJoint, or teleport it by its Transform."
            )
        if self._in_world("move it"):
            state = self._binding.state
            state.kinematic_targets.reserve(state.kinematic_targets.count + 1)
            set_target(state, self._row, x, y, goal, angle is not None, time)

    def __repr__(self) -> str:
        return f"RigidBody({self.kind!r}, velocity={tuple(self.velocity)})"

    def __reduce__(self) -> tuple[Any, ...]:
        keywords = keywords_of(self._options)
        keywords |= {"velocity": tuple(self.velocity), "angular_velocity": self.angular_velocity}
        return partial(RigidBody, **keywords, asleep=self.asleep), ()

    def _data(self) -> Body:
        return self._binding.table.rows[self._row] if self._row >= 0 else self._outside()

    def _read_motion(self) -> tuple[Any, ...]:
        """The velocity's x and y, and the spin."""
        if self._row < 0:
            return self._motion
        return _read_motion(self._binding.table.buffer, self._row * BODY_SIZE)

    def _outside(self) -> Body:
        """The row as it was left, for the events about a despawned body."""
        if self._last is None:
            raise StateError("A RigidBody has no mass or place until spawned with a Transform.")
        return Body.from_buffer_copy(self._last)  # type: ignore[attr-defined, no-any-return]

    @brief
    def _set_velocity(self, value: VecLike) -> None:
        self._set_motion(checks.pair(value, "velocity"), self._read_motion()[2])

    @brief
    def _set_spin(self, value: float) -> None:
        self._set_motion(self._read_motion()[:2], number(value, "angular_velocity"))

    @brief
    def _push(self, push: Callable[..., None], *arguments: Any) -> None:
        push(self, *arguments)

    def _set_motion(self, velocity: tuple[float, float], spin: float) -> None:
        if self._row >= 0 or self._editable():
            set_velocity(self._binding.state, self._row, velocity[0], velocity[1], spin)
        else:
            self._motion = (*velocity, spin, self._motion[3])

    def _edit(self, reason: int | None = None, **changes: Any) -> None:
        options = edited(self._options, changes)
        if self._editable() and options != self._options:
            reason = reason or (CHANGED if options.enabled else DISABLED)
            self._binding.set_options(self._row, options, reason)
        self._options = options

    def _release(self) -> None:
        self._last = last = _read_row(self._binding.table.buffer, self._row * BODY_SIZE)[0]
        x, y, spin = _read_motion(last)
        self._motion, self._row = (x, y, spin, False), -1
