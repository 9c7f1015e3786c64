"""Joints, eight at a time: the parts that they share, and the geometry of each kind.

Every joint is made of a point constraint, of up to three constraint rows, or of both. A kind of
joint only says what its rows measure, and so gives their Jacobians. The notation is that of
`solver/constraint_bodies.py`, and the data is in `storage/joints.py`. In reading order:

    rows.py       one degree of freedom, with its spring, motor and limits
    distance.py   the simplest kind
    pulley.py
    gear.py       the angle joint
    wheel.py
    prismatic.py
    point.py      two anchors held together
    hinge.py      the revolute, weld, motor, friction and pin joints
    plugin.py     a joint whose rows a plugin's function measures
    jacobians.py  a joint's pose through the sub-steps
    solve.py      the solver's passes
    blocks.py     joints, sorted into blocks of eight
    editing.py    adding, configuring and removing a joint
"""
