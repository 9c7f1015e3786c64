"""The prismatic joint: a wheel joint that cannot turn.

It has the three rows of `wheel.py`, with the same C and J. The angular and the perpendicular row
are locked, and the axial row has the spring, the motor and the limits.

Far along the axis, a's arm is long and the rows are tightly coupled, so Gauss-Seidel would converge
slowly. Instead each row is made orthogonal to the locked rows before it. That makes K diagonal, so
solving the rows in turn does the work of a block solve.
"""

from ecsphys.dynamics.joints.rows import decouple, parts_of
from ecsphys.jit import inner
from ecsphys.storage.joints import ANGULAR, AXIAL, PERPENDICULAR
from ecsphys.storage.workspace import JointBlock


@inner
def decouple_prismatic(block: JointBlock) -> None:
    rows = block.rows
    decouple(rows[PERPENDICULAR], block.bodies, rows[ANGULAR])
    if parts_of(block, AXIAL) != 0:
        decouple(rows[AXIAL], block.bodies, rows[ANGULAR])
        decouple(rows[AXIAL], block.bodies, rows[PERPENDICULAR])
