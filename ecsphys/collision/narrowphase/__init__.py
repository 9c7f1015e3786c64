"""The narrowphase: each contact's manifold, and what it means.

In reading order:

    update.py     the rule: skip, recycle or compute, and then classify
    recycling.py  when an old manifold will do
    curvature.py  how it follows the bodies meanwhile
    classify.py   whether the shapes touch, and whether the solver should part them
    batching.py   the same tests on eight contacts at a time, for speed
"""
