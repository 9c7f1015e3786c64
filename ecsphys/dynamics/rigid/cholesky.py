"""The Hessian as L L^T, in 3 by 3 blocks: a row and a column of them for each body.

    H = M + drag + sum of penalty J^T J, over the active rows

M is positive, so H is positive definite however redundant the constraints. That is the reason to
solve for velocities and not for impulses, whose matrix J M^-1 J^T would be singular.

Only the blocks that `ordering.py` listed are stored, by column. For each column k in turn,

    L_kk L_kk^T = H_kk
    L_ik        = H_ik L_kk^-T        for each block below it
    H_ij       -= L_ik L_jk^T         for each two of those

A diagonal block keeps the reciprocals of its own diagonal, so solving needs no division.
"""

from ecsphys.dynamics.rigid.algebra import (
    diagonal_matrix,
    minus,
    minus_product,
    plus_outer,
    scaled,
    times,
    transposed_times,
    zero3,
)
from ecsphys.jit import inner, sqrt
from ecsphys.storage.bodies import NONE
from ecsphys.storage.rigid import ACTIVE, Mat3, RigidWork, Vec3

ROUNDING = 1e-14
"""Less than this share of an entry is all that float64 leaves of it after a cancellation."""


@inner
def _assemble(r: RigidWork) -> None:
    for index in range(r.nodes.count):
        node = r.nodes[index]
        node.diagonal = diagonal_matrix(Vec3(node.mass.x, node.mass.y, node.mass.z + node.drag))
    for block in range(r.below.count):
        r.blocks[block] = diagonal_matrix(zero3())
    for index in range(r.rows.count):
        row = r.rows[index]
        if row.state != ACTIVE:
            continue
        a, b, j_a, j_b = r.nodes[row.a], r.nodes[row.b], row.jacobian_a, row.jacobian_b
        push_a, push_b = scaled(j_a, row.penalty), scaled(j_b, row.penalty)
        a.diagonal = plus_outer(a.diagonal, push_a, j_a)
        b.diagonal = plus_outer(b.diagonal, push_b, j_b)
        if row.block != NONE:
            later, earlier = (push_b, j_a) if row.a < row.b else (push_a, j_b)
            r.blocks[row.block] = plus_outer(r.blocks[row.block], later, earlier)


@inner
def _inverse_root(entry: float, taken: float, mass: float) -> float:
    """A pivot is never truly less than the body's own mass, whatever rounding makes of it."""
    return 1.0 / sqrt(max(entry - taken, mass, ROUNDING * entry))


@inner
def _factor_block(h: Mat3, mass: Vec3) -> Mat3:
    """L, for which L L^T = h, but with reciprocals on its diagonal."""
    xx = _inverse_root(h.x.x, 0.0, mass.x)
    yx, zx = h.y.x * xx, h.z.x * xx
    yy = _inverse_root(h.y.y, yx * yx, mass.y)
    zy = (h.z.y - zx * yx) * yy
    zz = _inverse_root(h.z.z, zx * zx + zy * zy, mass.z)
    return Mat3(Vec3(xx, 0.0, 0.0), Vec3(yx, yy, 0.0), Vec3(zx, zy, zz))


@inner
def _forward(factor: Mat3, v: Vec3) -> Vec3:
    """L^-1 v, for a diagonal block."""
    x = v.x * factor.x.x
    y = (v.y - factor.y.x * x) * factor.y.y
    return Vec3(x, y, (v.z - factor.z.x * x - factor.z.y * y) * factor.z.z)


@inner
def _backward(factor: Mat3, v: Vec3) -> Vec3:
    """L^-T v, for a diagonal block."""
    z = v.z * factor.z.z
    y = (v.y - factor.z.y * z) * factor.y.y
    return Vec3((v.x - factor.y.x * y - factor.z.x * z) * factor.x.x, y, z)


@inner
def factorise(r: RigidWork) -> None:
    """Build the Hessian of the rows in their present states, and replace it by L."""
    _assemble(r)
    r.factored = True
    blocks, below = r.blocks, r.below
    for k in range(r.count):
        node = r.nodes[k]
        node.diagonal = factor = _factor_block(node.diagonal, node.mass)
        begin, end = node.begin, node.end
        for i in range(begin, end):
            h = blocks[i]
            blocks[i] = Mat3(_forward(factor, h.x), _forward(factor, h.y), _forward(factor, h.z))
        for j in range(begin, end):
            l_jk, other = blocks[j], r.nodes[below[j]]
            other.diagonal = minus_product(other.diagonal, l_jk, l_jk)
            # The rest of this column has its like in the other's, in the same order.
            place = other.begin
            for i in range(j + 1, end):
                while below[place] != below[i]:
                    place += 1
                blocks[place] = minus_product(blocks[place], blocks[i], l_jk)


@inner
def substitute(r: RigidWork) -> None:
    """Replace the nodes' `step` by H^-1 times it: forwards through L, then back through L^T."""
    for k in range(r.count):
        node = r.nodes[k]
        node.step = found = _forward(node.diagonal, node.step)
        for i in range(node.begin, node.end):
            other = r.nodes[r.below[i]]
            other.step = minus(other.step, times(r.blocks[i], found))
    for k in range(r.count - 1, -1, -1):
        node = r.nodes[k]
        rest = node.step
        for i in range(node.begin, node.end):
            rest = minus(rest, transposed_times(r.blocks[i], r.nodes[r.below[i]].step))
        node.step = _backward(node.diagonal, rest)
