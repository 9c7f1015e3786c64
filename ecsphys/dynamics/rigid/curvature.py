"""What a joint's Jacobian leaves out: that anchors move on arcs, and that it turns with them.

Curvature. A sub-step moves an anchor along an arc, but J v only knows its tangent. The difference,

    curvature = C(pose + h v) - C(pose) - h J v

goes into the row's bias, so that the joint is closed where the sub-step ends. It depends on v, so
the sub-step is solved again until it settles. This is the idea of SHAKE, from molecular dynamics.
Where C has a cusp, as when a pulley's anchor runs into its wheel, each round would only add speed.
Such a sub-step goes without it.

Geometric stiffness. A link under tension springs back when it is turned, like a plucked string.
With `tension` the sum of |impulse . arm| over its joints, its frequency is given by

    (omega h)^2 = h tension / inertia

The Jacobians are those of the sub-step's start, so that spring is explicit, and blows up once
omega h nears 2: a light chain under a heavy load. Taking it implicitly would add h tension to the
Hessian, as a `drag` on the spin, but that would also slow every pendulum. So a body gets only the
drag that its own inertia leaves wanting:

    drag = max(DRAG_MARGIN h tension - inertia, 0)

Even that would slow a flail. But the links' mean spin, weighted by their drags, is how fast a taut
chain swings as a whole. That `swing` moves the load, and so is stable. The drag acts on the rest:

    torque impulse = -drag (spin - swing)

A rope or a pulley turns with the line between its anchors, and not with a body. It gets the same
drag as a `SWAY` row across that line, with tension = impulse / length and a mass for the inertia.
"""

from ecsphys.dynamics.joints.jacobians import update_jacobians
from ecsphys.dynamics.rigid.algebra import linear_of, plus_scaled, zero3
from ecsphys.dynamics.rigid.joint_rows import is_rigid, position_of, set_anchor_jacobian
from ecsphys.dynamics.rigid.newton import energy_gained, kinetic_energy
from ecsphys.dynamics.rigid.rows import effective_mass_of, speed_of
from ecsphys.jit import Vec, dot, inner, lane_of, left, length, normalized, select, sqrt
from ecsphys.storage.joints import PLUGIN, PULLEY
from ecsphys.storage.rigid import ACTIVE, SWAY, Constraint, PenaltyRow, RigidWork
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock

PRECISION = 0.02
"""In slops, how nearly the curvature must have settled."""

RUNAWAY = 0.5
"""A true arc's work is about (the turn in a sub-step)^2 of the kinetic energy, far below this."""

DRAG_MARGIN = 2.0
"""Tension changes quickly as a chain snaps taut, so the drag is more than just enough."""

DRAG_GROWTH = 1.3
"""The sub-step is solved again if the inertia and drag together fell short by this factor."""

WHIP_GAIN = 10.0
"""How soon a body that turns far in a sub-step gets the whole implicit drag. Empirical."""

SWING_SHARE = 0.25
"""Taken as an inertia, the drags may give the swing this share of the kinetic energy. Beyond that
it moves no load, but is the crack of a whip. Empirical."""


@inner
def pose_joints(s: State, r: RigidWork, ahead: float) -> None:
    """Update the island's joint blocks for where the bodies will be in `ahead` seconds."""
    work = s.work
    for index in range(r.nodes.count):
        node = r.nodes[index]
        pose, delta = plus_scaled(node.offset, node.velocity, ahead), work.delta_poses[node.index]
        delta.offset, delta.turn = linear_of(pose), pose.z
    for index in range(r.first_joint_block, work.joint_blocks.count):
        update_jacobians(work, work.joint_blocks[index], False)


@inner
def _unless_diverging(s: State, row: PenaltyRow, change: float) -> float:
    """A plugin's row may turn about a point that is neither anchor, and so get too little drag.

    Each round can then feed the next. The row gives up its curvature for that sub-step instead.
    """
    visible = s.settings.slop * max(length(linear_of(row.jacobian_b)), abs(row.jacobian_b.z))
    if row.last_change < 0.0 or abs(change) > max(row.last_change, visible):
        row.last_change = -1.0
        return -row.curvature
    row.last_change = abs(change)
    return change


@inner
def update_curvature(s: State, r: RigidWork) -> bool:
    """Follow the velocities just found. Returns whether a row that bears a load was far out."""
    pose_joints(s, r, r.h)
    worst = 0.0
    for index in range(r.joints.count):
        joint = r.joints[index]
        for place in range(joint.begin, joint.end):
            row = r.rows[place]
            if is_rigid(row):
                after = position_of(s.work.joint_blocks[joint.block], joint.lane, row)
                change = after - row.position - r.h * row.speed - row.curvature
                if s.work.joint_blocks[joint.block].kind == PLUGIN:
                    change = _unless_diverging(s, row, change)
                row.curvature += change
                row.rest -= row.penalty * change / r.h
                worst = max(worst, select((row.state == ACTIVE) | (after < 0.0), abs(change), 0.0))
    return worst > PRECISION * s.settings.slop


@inner
def drop_runaway_curvature(r: RigidWork) -> bool:
    """Go without the curvature and its swing if it speeds the island up. Returns whether so."""
    work = 0.0
    for index in range(r.rows.count):
        work -= r.rows[index].impulse * r.rows[index].curvature / r.h
    if work <= RUNAWAY * kinetic_energy(r) or energy_gained(r) <= 0.0:
        return False
    for index in range(r.rows.count):
        row = r.rows[index]
        row.rest += row.penalty * row.curvature / r.h
        row.rest, row.curvature = select(row.part == SWAY, 0.0, row.rest), 0.0
    r.swing = 0.0
    return True


@inner
def _drag_for(h: float, tension: float, inertia: float, spin: float) -> float:
    whip = min(WHIP_GAIN * (h * spin) * (h * spin), 1.0)
    return max(DRAG_MARGIN * h * tension - inertia, whip * h * tension)


@inner
def _span_of(block: JointBlock, lane: int, k: int) -> Vec:
    if block.kind != PULLEY:
        return lane_of(block.now.gap, lane)
    return lane_of(block.axes.first if k == 0 else block.axes.second, lane)


@inner
def aim_sway(s: State, r: RigidWork) -> None:
    """Lay each sway row across its rope. A pulley has one for each side."""
    for index in range(r.joints.count):
        joint = r.joints[index]
        block = s.work.joint_blocks[joint.block]
        for place in range(max(joint.end - 2, joint.begin), joint.end):
            row = r.rows[place]
            if row.part == SWAY:
                span = _span_of(block, joint.lane, row.k)
                set_anchor_jacobian(block, joint.lane, row, left(normalized(span)))
                if block.kind == PULLEY:
                    row.jacobian_a = row.jacobian_a if row.k == 0 else zero3()
                    row.jacobian_b = row.jacobian_b if row.k == 1 else zero3()
                row.position = max(length(span), s.settings.slop)
                row.effective_mass, row.speed = effective_mass_of(r, row), speed_of(r, row)


@inner
def _sum_tension(s: State, r: RigidWork, joint: Constraint) -> tuple[float, float]:
    """Add a joint's share to its bodies' tension. Returns the size of its impulse on each."""
    block, on_a, on_b = s.work.joint_blocks[joint.block], Vec(0.0, 0.0), Vec(0.0, 0.0)
    for place in range(joint.begin, joint.end):
        row = r.rows[place]
        impulse = select(row.part == SWAY, 0.0, row.impulse)
        on_a += linear_of(row.jacobian_a) * impulse
        on_b += linear_of(row.jacobian_b) * impulse
    r.nodes[joint.a].tension += abs(dot(on_a, lane_of(block.now.arm_a, joint.lane)))
    r.nodes[joint.b].tension += abs(dot(on_b, lane_of(block.now.arm_b, joint.lane)))
    return dot(on_a, on_a), dot(on_b, on_b)


@inner
def _sway_drag(r: RigidWork, row: PenaltyRow, impulse: float) -> float:
    return _drag_for(r.h, impulse / row.position, row.effective_mass, row.speed / row.position)


@inner
def _has_one_sway(s: State, r: RigidWork, joint: Constraint) -> bool:
    sways = joint.end > joint.begin and r.rows[joint.end - 1].part == SWAY
    return sways and s.work.joint_blocks[joint.block].kind != PULLEY


@inner
def _update_swing(s: State, r: RigidWork) -> None:
    weight = moment = 0.0
    for index in range(r.count):
        node = r.nodes[index]
        weight, moment = weight + node.drag, moment + node.drag * node.velocity.z
    for index in range(r.joints.count):
        if _has_one_sway(s, r, r.joints[index]):
            rope = r.rows[r.joints[index].end - 1]
            weight += rope.penalty * rope.position * rope.position
            moment += rope.penalty * rope.position * rope.speed
    moves_load = 0.5 * moment * moment < SWING_SHARE * kinetic_energy(r) * weight
    r.swing = moment / weight if moves_load else 0.0
    for index in range(r.joints.count):
        if _has_one_sway(s, r, r.joints[index]):
            rope = r.rows[r.joints[index].end - 1]
            rope.rest = rope.penalty * rope.position * r.swing


@inner
def update_drag(s: State, r: RigidWork, afresh: bool) -> bool:
    """Follow the joints' impulses. Unless `afresh`, a drag only grows. Returns whether any did."""
    grown = False
    for index in range(r.nodes.count):
        r.nodes[index].tension = 0.0
    for index in range(r.joints.count):
        joint = r.joints[index]
        squared_a, squared_b = _sum_tension(s, r, joint)
        for place in range(max(joint.end - 2, joint.begin), joint.end):
            row = r.rows[place]
            if row.part == SWAY:
                drag = _sway_drag(r, row, sqrt(select(row.k == 0, squared_a, squared_b)))
                mass = row.effective_mass
                if afresh or mass + drag > DRAG_GROWTH * (mass + row.penalty):
                    row.penalty, grown = drag, True
    for index in range(r.count):
        node = r.nodes[index]
        drag = _drag_for(r.h, node.tension, node.mass.z, node.velocity.z)
        if afresh or node.mass.z + drag > DRAG_GROWTH * (node.mass.z + node.drag):
            node.drag, grown = select(node.inverse_mass.z > 0.0, drag, 0.0), True
    if grown:
        _update_swing(s, r)
    r.factored &= not grown
    return grown
