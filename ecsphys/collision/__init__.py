"""Collision detection. It knows nothing of esper or pluggy.

In reading order:

    convex/       distances, manifolds and casts of two shapes
    pairwise.py   the same for Python, with no world
    poses.py      a body as those routines take it
    broadphase/   which pairs of fixtures are near each other
    narrowphase/  the manifold of each such pair, and what it means
    lookahead.py  how far ahead a lopsided pair looks for contact
    ccd.py        continuous collision, for fast bodies
    sweeps.py     what counts as an impact there
    ramps.py      carrying a fast body on round a ramp
    queries/      rays, casts and overlaps against a whole world
"""
