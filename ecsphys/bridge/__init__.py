"""Kernels that only copy between the tables and Python's arrays. No physics is decided here.

In reading order:

    spawning.py           making bodies in one call
    body_arrays.py        reading and writing many bodies
    contact_events.py     contacts as listeners see them
    contact_arrays.py     one property of many contacts
    plugin_algorithms.py  the inputs and results of a plugin's algorithm
"""
