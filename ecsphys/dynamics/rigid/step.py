"""One step of a rigid island: the soft step's sub-steps, each solved all at once.

    in each sub-step:
        integrate velocities   gravity, forces and damping, as in `solver/integration.py`
        aim the rows           their Jacobians, biases and bounds
        minimise               again while friction's bounds, the curvature or the drag were far out
        integrate positions
        relax                  if errors were worked off, minimise again without that bias

Work is counted in iterations and never in time, so the result is the same on every machine.
"""

from ecsphys.dynamics.rigid.algebra import linear_of, plus_scaled, vec3
from ecsphys.dynamics.rigid.contact_rows import aim_contacts, update_friction
from ecsphys.dynamics.rigid.curvature import (
    aim_sway,
    drop_runaway_curvature,
    pose_joints,
    update_curvature,
    update_drag,
)
from ecsphys.dynamics.rigid.gathering import gather_island, map_contact_lanes, scatter_island
from ecsphys.dynamics.rigid.joint_rows import aim_joints, sum_point_impulses
from ecsphys.dynamics.rigid.newton import kinetic_energy, measure_speeds, minimise
from ecsphys.dynamics.solver.integration import accelerated
from ecsphys.jit import clamp, inner, kernel, select
from ecsphys.storage.rigid import NORMAL, Node, PenaltyRow, RigidWork, Vec3
from ecsphys.storage.state import State

MOST_ITERATIONS = 100
"""Of Newton's method, in one sub-step. Relaxing may take as many again."""

MOST_ROUNDS = 16
"""How often one sub-step may be minimised for the sake of its joints."""

FRICTION_ROUNDS = 2
"""And how often for friction's. Its bounds need not settle: each sub-step starts from the last."""

FELT_WORK = 2e-5
"""Work below this share of the kinetic energy comes from the rounding of the errors."""

TOLERANCE = 0.2
"""In slops a second, a speed too small to matter."""


@inner
def _integrate_velocities(s: State, r: RigidWork) -> None:
    for index in range(r.count):
        node = r.nodes[index]
        block, lane = s.work.body_blocks[node.index >> 3], node.index & 7
        acceleration = s.work.accelerations[node.index]
        linear, spin = accelerated(
            s,
            linear_of(node.velocity),
            node.velocity.z,
            acceleration,
            block.linear_damping[lane],
            block.angular_damping[lane],
        )
        node.free_velocity = vec3(linear, spin)
        _hold_immovable(node)


@inner
def _hold_immovable(node: Node) -> None:
    """Where no impulse can move a body, its velocity is exactly the free one."""
    linear = select(node.inverse_mass.x > 0.0, node.velocity, node.free_velocity)
    spin = select(node.inverse_mass.z > 0.0, node.velocity.z, node.free_velocity.z)
    node.velocity = Vec3(linear.x, linear.y, spin)


@inner
def _undo_runaway(r: RigidWork) -> None:
    if r.joints.count > 0 and drop_runaway_curvature(r):
        r.iterations_left = MOST_ITERATIONS
        minimise(r)


@inner
def _solve(s: State, r: RigidWork) -> None:
    jointed = r.joints.count > 0
    measure_speeds(r)
    aim_contacts(s, r)
    if jointed:
        aim_joints(s, r)
        aim_sway(s, r)
        update_drag(s, r, True)
        if s.work.substep == 0:
            update_curvature(s, r)
    r.iterations_left = MOST_ITERATIONS
    for rounds in range(1, MOST_ROUNDS + 1):
        minimise(r)
        again = rounds < FRICTION_ROUNDS and update_friction(s, r)
        if jointed:
            again |= update_curvature(s, r)
            again |= update_drag(s, r, False)
        if not again or r.iterations_left <= 0:
            break
    _undo_runaway(r)


@inner
def _integrate_positions(r: RigidWork) -> None:
    for index in range(r.count):
        _hold_immovable(r.nodes[index])
    for index in range(r.nodes.count):
        node = r.nodes[index]
        node.offset = plus_scaled(node.offset, node.velocity, r.h)


@inner
def _spent_recovery(row: PenaltyRow) -> float:
    """The part of a row's `recovery` that is moving its bodies. The rest only holds a load."""
    spent = row.recovery - row.rest + row.penalty * row.speed
    return clamp(spent, min(row.recovery, 0.0), max(row.recovery, 0.0))


@inner
def _relax(r: RigidWork) -> None:
    """Working off an error leaves a velocity that nothing paid for. Take it back, if it matters.

    It does if a contact or a limit would part at that speed. It also does, however slow, if the
    work is felt: joints that close by a hair fling the load off a taut bridge. Then all bias goes.
    """
    parting = work = 0.0
    for index in range(r.rows.count):
        row = r.rows[index]
        row.position += select(row.part == NORMAL, r.h * row.speed, 0.0)
        if row.recovery != 0.0 and row.impulse != 0.0:
            speed = _spent_recovery(row) / row.penalty
            parting, work = (
                max(parting, select(row.low == 0.0, speed, 0.0)),
                work + row.impulse * speed,
            )
    felt = work > r.mass * r.tolerance * r.tolerance + FELT_WORK * kinetic_energy(r)
    if felt or parting > r.tolerance:
        for index in range(r.rows.count):
            row = r.rows[index]
            row.rest -= row.recovery if felt else _spent_recovery(row)
        r.iterations_left = MOST_ITERATIONS
        minimise(r)
        _undo_runaway(r)
    for index in range(r.rows.count):
        r.rows[index].step_impulse += r.rows[index].impulse
    for index in range(r.count):
        _hold_immovable(r.nodes[index])


@kernel
def solve_rigid_islands(s: State, r: RigidWork) -> bool:
    """Solve the islands in `work.strains`, from number `solved` on. False asks for more room."""
    work = s.work
    r.h, r.tolerance = work.h, TOLERANCE * s.settings.slop
    if r.contact_lanes.capacity < s.contacts.count or r.places.capacity < s.awake.count:
        return False
    map_contact_lanes(s, r)
    while r.solved < work.strains.count:
        if not gather_island(s, r, s.islands[work.strains[r.solved].island]):
            return False
        if r.joints.count > 0:
            pose_joints(s, r, 0.0)
        for substep in range(s.settings.substeps):
            work.substep = substep
            _integrate_velocities(s, r)
            _solve(s, r)
            _integrate_positions(r)
            _relax(r)
            sum_point_impulses(r)
        scatter_island(s, r)
        r.solved += 1
    r.solved = 0
    return True
