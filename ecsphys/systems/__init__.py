"""The stages of a step, each an `esper.Processor` that says what happens and calls the kernels.

In the order of a step: `solver.py`, `sleep.py`, `ccd.py`, `broadphase.py` and `narrowphase.py`.

    base.py         what the five have in common
    wrapping.py     game code around a stage, or in its place
    characters.py   what runs just before the solver, in a world that has characters
    solve_hooks.py  the listeners on either side of the solver
    divergence.py   what becomes of a body that blows up
    slots.py        the algorithm in each slot
    plugin_paths/   what a stage does when that algorithm is a plugin's
    workers.py      the threads that share a large step
"""
