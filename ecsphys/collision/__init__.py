"""Collision detection. It knows nothing of esper or pluggy.

In reading order:

    convex/       distances, manifolds and casts of two shapes
    pairwise.py   the same for Python, with no world
    poses.py      a body as those routines take it
    broadphase/   which pairs of fixtures are near each other
    narrowphase/  the manifold of each such pair, and what it means
    ccd.py        continuous collision, for fast bodies
    queries/      rays, casts and overlaps against a whole world
"""
