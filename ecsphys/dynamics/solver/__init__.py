"""The soft-step solver: velocities that satisfy the constraints, and the motion that follows.

In reading order:

    step.py               the sub-step loop
    integration.py        velocities from forces, and positions from velocities
    softness.py           a constraint as a damped spring
    constraint_bodies.py  the notation for a constraint, and how it reaches its two bodies
    contacts.py           non-penetration, friction and rolling resistance
    lever_arms.py         a contact's normal and anchors, as they will be in mid-step
    wedges.py             letting a body out of a V that friction would lock it in
    restitution.py        bounces
    blocks.py             contacts, sorted into blocks of eight
    deep_overlaps.py      easing apart bodies that were spawned inside one another
    divergence.py         undoing a solve that blew up

Their data is in `storage/workspace.py`.
"""
