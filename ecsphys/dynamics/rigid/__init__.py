"""Rigid islands: where the soft step would give way visibly, all constraints are solved at once.

The soft step tunes each spring to the two bodies that it joins, and a pass hands an impulse on by
only a body or two. So a tall stack sags, and a heavy load crushes or tears the light bodies that
carry it. A rigid island tunes its springs to the mass of the whole island instead, and solves for
them together by Newton's method. The soft step always runs first, and its result is the evidence:
an island that it leaves strained has the same step solved again.

In reading order:

    choice.py        which islands are strained, and small enough
    hubs.py          and which the soft step is shaking apart
    step.py          one island's sub-steps
    newton.py        the velocities of one sub-step, as the minimum of a convex cost
    rows.py          a constraint as a clamped penalty
    contact_rows.py  non-penetration, friction and rolling resistance
    joint_rows.py    points, locks, limits, springs and motors
    curvature.py     keeping taut chains stable
    cholesky.py      the sparse block factor, and solving with it
    ordering.py      an order of elimination that keeps the factor sparse
    gathering.py     an island, out of the soft step's lanes and back
    algebra.py       3-vectors and 3 by 3 matrices

Their data is in `storage/rigid.py`.
"""
