"""Write a component's settings into its row."""

from ecsphys.dynamics.graph import link_joint, unlink_joint
from ecsphys.dynamics.islands.awake import rouse
from ecsphys.dynamics.joints.gear import advance_ratchet
from ecsphys.jit import inner, kernel, select
from ecsphys.storage.bodies import (
    JOINTS,
    NONE,
)
from ecsphys.storage.edges import attach, detach
from ecsphys.storage.joints import (
    BREAKS,
    HINGE,
    LINE_BITS,
    LINES,
    LOOSE_TIE,
    MOTOR,
    PIN,
    RANGE,
    SPRING,
    STOP,
    TIE,
    UNLIMITED,
    Drive,
    Effort,
    JointSpec,
)
from ecsphys.storage.state import State

# `UNLIMITED` may round down in a float32.
LIMITED = 0.5 * UNLIMITED


@inner
def _follow_drive(drive: Drive, effort: Effort) -> int:
    """Return the parts of a line that are in use. The others forget their impulses."""
    stops = drive.low > -LIMITED or drive.high < LIMITED
    parts = SPRING * int(drive.hertz > 0.0) | MOTOR * int(drive.motor_strength > 0.0)
    parts |= STOP * int(stops) | RANGE * int(stops and drive.low < drive.high)
    effort.spring = select(parts & SPRING != 0, effort.spring, 0.0)
    effort.motor = select(parts & MOTOR != 0, effort.motor, 0.0)
    effort.low = select(parts & STOP != 0, effort.low, 0.0)
    effort.high = select(parts & RANGE != 0, effort.high, 0.0)
    return parts


@kernel
def configure_joint(s: State, row: int, spec: JointSpec, waking: bool) -> None:
    """The row's `bodies` and `kind` must be set. After a change of `collide`, refilter a body."""
    joint, mounting = s.joints[row], spec.mounting
    resets = joint.serial == 0 or mounting.tooth != joint.mounting.tooth
    joint.mounting, joint.tie, joint.drives = mounting, spec.tie, spec.drives
    joint.guides[0], joint.guides[1], joint.collide = spec.guides[0], spec.guides[1], spec.collide
    joint.parts = BREAKS * int(min(mounting.break_force, mounting.break_torque) < LIMITED)
    if joint.kind == HINGE or joint.kind == PIN:
        joint.parts |= TIE | LOOSE_TIE * int(spec.tie.rigid == 0.0)
    for k in range(LINES):
        parts = _follow_drive(joint.drives.lines[k], joint.efforts.lines[k])
        joint.parts |= parts << (LINE_BITS * k)
    if resets:
        a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
        angle = b.angle - mounting.ratio * a.angle - mounting.reference
        joint.notch = 0.0
        if mounting.tooth != 0.0:
            joint.notch = mounting.tooth * (int(angle / mounting.tooth) - 1)
            advance_ratchet(joint, angle)
    if waking:
        rouse(s, joint.bodies[0])
        rouse(s, joint.bodies[1])


@kernel
def add_joint(s: State, row: int) -> None:
    """Enter a row whose `bodies`, `kind` and `collide` are set. Call `refilter_body` afterwards."""
    joint = s.joints[row]
    s.serial += 1
    joint.serial, joint.colour, joint.entry = s.serial, NONE, NONE
    attach(s.bodies, s.joints, JOINTS, row)
    link_joint(s, row)


@kernel
def remove_joint(s: State, row: int, waking: bool) -> None:
    unlink_joint(s, row, waking)
    detach(s.bodies, s.joints, JOINTS, row)
    s.joints[row].serial = 0
