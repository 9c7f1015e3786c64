"""Islands of connected bodies, and their sleeping and waking.

In reading order:

    connectivity.py  which bodies make an island: merging and splitting
    sleep.py         when an island sleeps
    awake.py         the list of awake bodies, and waking
    visitors.py      waking what a force field holds
"""
