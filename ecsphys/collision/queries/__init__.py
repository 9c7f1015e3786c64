"""Rays, casts, overlaps and distances against a whole world.

In reading order:

    search.py       the walk of the trees that answers every query
    probes.py       the tests that it makes on a node and on a fixture
    ray_batches.py  many rays at once
"""
