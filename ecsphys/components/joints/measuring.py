"""What a plugin's joint is given and returns, and the loop that the solver calls around it."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecsphys.compiler.arguments import Stored, fetch
from ecsphys.compiler.builder import FAULT_CELLS
from ecsphys.compiler.kinds import INT, NOTHING, Kind, Memory
from ecsphys.compiler.routines import Routine, mode
from ecsphys.errors import PluginError
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.jit import LANES
from ecsphys.storage.store import Store
from ecsphys.storage.workspace import Callback, JointBlock

_ZERO = Vec2(0.0, 0.0)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3, *[ctypes.c_int64] * 3)


class JointRow(NamedTuple):
    """One length or angle that a joint measures, and its Jacobian.

    The rate of `position` is `linear_a.dot(a's velocity) + angular_a * a's angular velocity`, plus
    the same for `b`. The velocities are those of the centres of mass.
    """

    position: float
    linear_a: Vec2 = _ZERO
    angular_a: float = 0.0
    linear_b: Vec2 = _ZERO
    angular_b: float = 0.0


@dataclass(frozen=True, slots=True)
class JointEnd:
    """One of a joint's two bodies, where it is in the middle of a step."""

    anchor: Vec2
    """In the world."""
    arm: Vec2
    """From the centre of mass to the anchor."""
    angle: float
    _rotation: Vec2
    _local_anchor: Vec2

    @property
    def center(self) -> Vec2:
        """Its centre of mass, in the world."""
        return self.anchor - self.arm

    def rotate(self, vector: VecLike) -> Vec2:
        """Turn a direction from the body's frame into the world's."""
        x, y = vector
        return self._rotation * x + self._rotation.perpendicular() * y

    def to_world(self, point: VecLike) -> Vec2:
        return self.anchor + self.rotate(point - self._local_anchor)

    def to_local(self, point: VecLike) -> Vec2:
        offset = point - self.anchor
        return self._local_anchor + (self._rotation.dot(offset), self._rotation.cross(offset))  # noqa: RUF005


def _at(vectors: Any, lane: int) -> Vec2:
    return Vec2(vectors[0][lane], vectors[1][lane])


def _write(out: Any, lane: int, row: JointRow) -> None:
    """A `Jacobian` holds a's half negated."""
    jacobian, (ax, ay), (bx, by) = out.jacobian, row.linear_a, row.linear_b
    out.position[lane] = row.position
    jacobian.linear_a[0][lane], jacobian.linear_a[1][lane] = -ax, -ay
    jacobian.linear_b[0][lane], jacobian.linear_b[1][lane] = bx, by
    jacobian.angular_a[lane], jacobian.angular_b[lane] = -row.angular_a, row.angular_b


def _loop_around(fields: Any, places: tuple[int, ...]) -> Callable[[Any, int], None]:
    first, second, third = places

    def measure_lanes(block: Any, wanted: int) -> None:
        lanes, now, driven = block.plugin, block.now, block.plugin.driven
        for lane in range(LANES):
            if wanted >> lane & 1:
                own = fetch(fields, lanes.fields[lane])
                anchor = Vec2(lanes.anchor_x[lane], lanes.anchor_y[lane]) + _at(lanes.shift, lane)
                a = JointEnd(
                    anchor,
                    _at(now.arm_a, lane),
                    lanes.angle_a[lane] + lanes.turn_a[lane],
                    _at(lanes.rotation_a, lane),
                    own.local_anchor_a,
                )
                b = JointEnd(
                    anchor + _at(now.gap, lane),
                    _at(now.arm_b, lane),
                    lanes.angle_b[lane] + lanes.turn_b[lane],
                    _at(lanes.rotation_b, lane),
                    own.local_anchor_b,
                )
                rows = own.rows(a, b)
                if driven:
                    _write(block.rows[0], lane, rows[first] if first >= 0 else JointRow(0.0))
                _write(block.rows[1], lane, rows[second] if second >= 0 else JointRow(0.0))
                _write(block.rows[2], lane, rows[third] if third >= 0 else JointRow(0.0))
        lanes.finished = True

    return measure_lanes


class Measurer(Routine):
    """One class's `rows`, for a block. `places` says which goes in each of the block's, or -1."""

    is_callback = True

    def __init__(self, fields: Any, places: tuple[int, ...]) -> None:
        super().__init__(_loop_around(fields, places), fields.rows)

    def read_signature(self) -> tuple[dict[str, Kind], Kind]:
        return {"block": Memory(JointBlock), "wanted": INT}, NOTHING.kind


class _Caller:
    """A `Measurer` in one world, with what it last raised."""

    def __init__(self, measurer: Measurer, index: int) -> None:
        self.measurer, self.index = measurer, index
        self.cells = (ctypes.c_int64 * FAULT_CELLS)()
        self.raised: BaseException | None = None
        self._in_python = _CALLBACK(self._interpret)

    def _interpret(self, *arguments: Any) -> int:
        _, _, block, _, wanted, _ = arguments
        try:
            self.measurer.python(JointBlock.from_address(block), wanted)  # type: ignore[attr-defined]
        except BaseException as error:
            self.raised = error
        return 0

    def aim(self, callback: Callback) -> None:
        in_python = ctypes.cast(self._in_python, ctypes.c_void_p).value or 0
        callback.address = self.measurer.address if self.measurer.is_native else in_python
        callback.cells = ctypes.addressof(self.cells)

    def take_error(self) -> BaseException | None:
        error = self.measurer.fault(self.cells) if self.cells[0] else self.raised
        self.cells[0], self.raised = 0, None
        return error


class PluginJoints:
    """Keeps one world's `callbacks` and `plugin_joints`, and all that they point to."""

    def __init__(self, store: Store) -> None:
        self._store, self._work = store, store.state.work
        self._callers: dict[Measurer, _Caller] = {}
        self._fields: dict[int, Stored] = {}
        self._in_python = mode.in_python

    def link(self, row: int, measurer: Measurer, fields: Stored) -> None:
        """Call whenever a joint takes a row, or its fields change."""
        table, callbacks = self._work.plugin_joints, self._work.callbacks
        if measurer not in self._callers:
            callbacks.append(Callback())
            caller = _Caller(measurer, callbacks.count - 1)
            caller.aim(callbacks[caller.index])
            self._callers[measurer] = caller
        table.reserve(row + 1)
        table.count = table.capacity
        table[row].callback, table[row].fields = self._callers[measurer].index, fields.address
        self._fields[row] = fields

    def before_solve(self) -> None:
        if self._in_python != mode.in_python:
            for caller in self._callers.values():
                caller.aim(self._work.callbacks[caller.index])
            self._in_python = mode.in_python

    def take_failures(self) -> list[BaseException]:
        row, self._work.failed_joint = self._work.failed_joint - 1, 0
        joint = self._store.joints.owners[row]
        errors = [error for each in self._callers.values() if (error := each.take_error())]
        for error in errors:
            error.add_note(f"{joint!r} could not be measured, and was left slack.")
        message = f"{joint!r} returned a row that is not finite, and was left slack."
        return errors or [PluginError(message)]
