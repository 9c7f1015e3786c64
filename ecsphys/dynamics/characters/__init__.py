"""The kinematic character controller.

A character is not solved. Before the solver runs, sweeps work out where it may be at the end of the
step, and its kinematic body is given the velocity that gets there. So sensors, contacts and
interpolation work as they do for any body.

Its step has two halves. First its neighbours go through their motion, carrying it and shoving it.
Then they stand where the step will leave them, and it makes its own move among them. So it ends
each step clear of where things are, and not of where they were. In reading order:

    sweeps.py      moving a shape until something is in the way, and sliding along that
    neighbours.py  how each neighbour will move, and whether it gives way
    riding.py      the first half: being carried, shoved and crushed
    walking.py     the second half: slopes, steps, jumps and falls
    top_down.py    the second half where there is no floor
    pushing.py     what it does to dynamic bodies
    step.py        one character's turn, and the kernel that gives each its turn
    survey.py      before any turn: who is near whom, and who goes first
    rest.py        characters that stand still, and are passed over

Throughout, `c` is a character's `Controller`, and `m` the `Mover` that holds its turn's workings.
Characters take turns on one thread, and each sees where the earlier ones are going.
"""
