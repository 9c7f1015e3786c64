"""An island, out of the soft step's working memory and back into it.

Its contacts stay in the lanes that the soft step gave them. Its joints get blocks of their own,
after all the others, since their Jacobians must follow this solve's poses and not the soft step's.
The results take the place of the soft step's in the lanes, so one pass stores both, and events,
reactions and breaking mean the same under either solver.

Everything is listed by walking the island's own ring and edges, so its result depends on no other.
"""

from ecsphys.dynamics.joints.solve import prepare_joints
from ecsphys.dynamics.rigid.algebra import linear_of, vec3, zero3
from ecsphys.dynamics.rigid.contact_rows import add_contact_rows, store_contact
from ecsphys.dynamics.rigid.joint_rows import add_joint_rows, store_joint
from ecsphys.dynamics.rigid.ordering import (
    block_between,
    clear_graph,
    couple,
    order_nodes,
    words_for,
)
from ecsphys.jit import LANES, Table, Vec, inner, length, select
from ecsphys.storage.bodies import AT_REST, CONTACTS, DISCARD, JOINTS, NONE, Body, Island
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.joints import KINDS
from ecsphys.storage.rigid import (
    MOST_CONTACT_ROWS,
    MOST_JOINT_ROWS,
    Constraint,
    Node,
    RigidWork,
    Vec3,
)
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ConstraintBodies

IMMOVABLE = 1e60
"""The mass of a way in which a body cannot be moved."""


@inner
def map_contact_lanes(s: State, r: RigidWork) -> None:
    for index in range(s.work.contact_blocks.count):
        for lane in range(LANES):
            r.contact_lanes[s.work.contact_blocks[index].contacts[lane]] = LANES * index + lane


@inner
def _fits(s: State, r: RigidWork, island: Island) -> bool:
    """Note how much room an island may need, and return whether there is that much."""
    r.count, row = island.size, island.first
    contacts = joints = 0
    for _ in range(r.count):
        contacts += s.bodies[row].edge_count[CONTACTS]
        joints += s.bodies[row].edge_count[JOINTS]
        row = s.bodies[row].island_next
    r.size = 1 + r.count + contacts + joints
    r.wanted_rows = MOST_CONTACT_ROWS * contacts + MOST_JOINT_ROWS * joints
    r.wanted_joint_blocks = s.work.joint_blocks.count + min(joints, joints // LANES + KINDS)
    fits = r.size <= r.room and r.count * words_for(r.count) <= r.adjacency.capacity
    fits = fits and r.wanted_joint_blocks <= s.work.joint_blocks.capacity
    return fits and r.wanted_rows <= r.rows.capacity


@inner
def _list_vertices(s: State, r: RigidWork, row: int) -> None:
    for vertex in range(r.count):
        body, listed = s.bodies[row], r.vertices[vertex]
        listed.index, listed.degree, listed.rank = body.solver_index, 0, NONE
        r.places[body.solver_index] = vertex
        row = body.island_next


@inner
def _claims(s: State, r: RigidWork, vertex: int, edge: int, other: Body) -> bool:
    """Whether this end of a constraint is the one that lists it. If so, couple its bodies."""
    if other.island == NONE:
        return True
    if edge & 1 == 0 and r.places[other.solver_index] != vertex:
        couple(r, vertex, r.places[other.solver_index])
    return edge & 1 == 0


@inner
def _add_constraint(table: Table[Constraint], block: int, lane: int) -> None:
    table[table.count].block, table[table.count].lane = block, lane
    table.count += 1


@inner
def _list_constraints(s: State, r: RigidWork) -> None:
    r.contacts.count = r.members.count = 0
    clear_graph(r)
    for vertex in range(r.count):
        body = s.bodies[s.awake[r.vertices[vertex].index].body]
        edge = body.first_edge[CONTACTS]
        while edge != NONE:
            entry = s.contacts[edge >> 1].entry
            solved = entry != NONE and s.active[entry].solved
            if solved and _claims(s, r, vertex, edge, s.bodies[far_body(s.contacts, edge)]):
                place = r.contact_lanes[edge >> 1]
                _add_constraint(r.contacts, place >> 3, place & 7)
            edge = next_edge(s.contacts, edge)
        edge = body.first_edge[JOINTS]
        while edge != NONE:
            solved = s.joints[edge >> 1].colour != NONE
            if solved and _claims(s, r, vertex, edge, s.bodies[far_body(s.joints, edge)]):
                r.members.append(edge >> 1)
            edge = next_edge(s.joints, edge)


@inner
def _lay_out_joints(s: State, r: RigidWork) -> None:
    """Append blocks of one kind each. Unlike the soft step's, their joints may share bodies."""
    blocks = s.work.joint_blocks
    r.first_joint_block, r.joints.count = blocks.count, 0
    for kind in range(KINDS):
        lane = 0
        for index in range(r.members.count):
            if s.joints[r.members[index]].kind == kind:
                blocks.count += int(lane == 0)
                block = blocks[blocks.count - 1]
                block.joints[lane], block.count = r.members[index], lane + 1
                _add_constraint(r.joints, blocks.count - 1, lane)
                lane = (lane + 1) & 7


@inner
def _mass_for(inverse: float) -> float:
    return select(inverse > 0.0, 1.0 / inverse, IMMOVABLE)


@inner
def _fill_node(s: State, node: Node) -> None:
    """Start a node as the step began, but after its bounces."""
    work, index = s.work, node.index
    body, delta = s.bodies[s.awake[index].body], work.delta_poses[index]
    node.velocity = vec3(body.velocity, body.spin) if index != AT_REST else zero3()
    if work.bounces:
        node.velocity = vec3(work.bounced[index].linear, work.bounced[index].spin)
    linear = work.velocities[index].inverse_mass
    node.inverse_mass = Vec3(linear, linear, delta.inverse_inertia)
    node.mass = Vec3(_mass_for(linear), _mass_for(linear), _mass_for(delta.inverse_inertia))
    node.offset = node.step = zero3()
    delta.offset, delta.turn, node.drag = Vec(0.0, 0.0), 0.0, 0.0


@inner
def _fill_nodes(s: State, r: RigidWork) -> None:
    """The island's own nodes, and one for all that is at rest. Also weighs the island."""
    r.nodes.count = r.count + 1
    r.nodes[r.count].index = AT_REST
    r.mass = r.inertia = r.swing = reach = 0.0
    origin = s.bodies[s.awake[r.nodes[0].index].body].center
    for index in range(r.nodes.count):
        _fill_node(s, r.nodes[index])
    for index in range(r.count):
        body = s.bodies[s.awake[r.nodes[index].index].body]
        r.mass += body.mass
        r.inertia += body.inertia
        reach = max(reach, length(body.center - origin) + body.max_extent)
    r.inertia += r.mass * reach * reach


@inner
def _node_for(s: State, r: RigidWork, read: int, write: int) -> int:
    """A moving kinematic body gets a node for each constraint, so that it couples none."""
    if write != DISCARD:
        return r.places[read]
    if read == AT_REST:
        return r.count
    r.nodes[r.nodes.count].index = read
    _fill_node(s, r.nodes[r.nodes.count])
    r.nodes.count += 1
    return r.nodes.count - 1


@inner
def _connect(s: State, r: RigidWork, constraint: Constraint, bodies: ConstraintBodies) -> None:
    lane = constraint.lane
    constraint.a = _node_for(s, r, bodies.read_a[lane], bodies.write_a[lane])
    constraint.b = _node_for(s, r, bodies.read_b[lane], bodies.write_b[lane])
    constraint.coupling = block_between(r, constraint.a, constraint.b)
    constraint.begin = constraint.end = r.rows.count


@inner
def gather_island(s: State, r: RigidWork, island: Island) -> bool:
    """Make an island's nodes and rows. Returns False, with no harm done, if they do not fit."""
    work = s.work
    if not _fits(s, r, island):
        return False
    _list_vertices(s, r, island.first)
    _list_constraints(s, r)
    if not order_nodes(r):
        return False
    _fill_nodes(s, r)
    r.rows.count, r.factored = 0, False
    for index in range(r.contacts.count):
        contact = r.contacts[index]
        _connect(s, r, contact, work.contact_blocks[contact.block].bodies)
        add_contact_rows(s, r, contact)
    _lay_out_joints(s, r)
    # A kinematic body that only joints meet still has the pose that the last solve left it in.
    for index in range(r.members.count):
        for side in range(2):
            delta = work.delta_poses[s.bodies[s.joints[r.members[index]].bodies[side]].solver_index]
            delta.offset, delta.turn = Vec(0.0, 0.0), 0.0
    prepare_joints(s, r.first_joint_block, work.joint_blocks.count)
    for index in range(r.joints.count):
        joint = r.joints[index]
        _connect(s, r, joint, work.joint_blocks[joint.block].bodies)
        add_joint_rows(s, r, joint)
    return True


@inner
def scatter_island(s: State, r: RigidWork) -> None:
    """Put an island's motion and impulses in place of the soft step's."""
    work = s.work
    for index in range(r.count):
        node = r.nodes[index]
        velocity, delta = work.velocities[node.index], work.delta_poses[node.index]
        velocity.linear, velocity.spin = linear_of(node.velocity), node.velocity.z
        delta.offset, delta.turn = linear_of(node.offset), node.offset.z
    for index in range(r.contacts.count):
        store_contact(s, r, r.contacts[index])
    for index in range(r.joints.count):
        joint = r.joints[index]
        store_joint(s, r, joint, joint.lane)
        # A spare lane repeats the first, and is stored over it.
        for lane in range(work.joint_blocks[joint.block].count, LANES if joint.lane == 0 else 0):
            store_joint(s, r, joint, lane)
