"""The world: its state, its schedule, its queries and its saves.

`engine.py` owns all the state, and `schedule.py` is the order of a step. `World`, in `world.py`,
holds only an `Engine`; it takes a group of methods each from `lookups.py`, `algorithms.py`,
`queries.py`, `stepping.py`, `listening.py`, `inspection.py` and `saving/methods.py`.
"""
