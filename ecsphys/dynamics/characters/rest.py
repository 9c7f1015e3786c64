"""Characters that stand still are passed over, as sleeping bodies are.

A turn that changed nothing would change nothing again. So a character that had one keeps a
fingerprint of its surroundings: its contacts, and the pose of each body that they name. It rests
while that is the same, none of those contacts is active, and the player holds nothing. Assigning
to a `Character` wipes the fingerprint, and `survey.py` rouses those that something is coming for.
"""

from typing import Annotated

from ecsphys.jit import Array, Row, dot, inner, view
from ecsphys.storage.bodies import AT_REST, CONTACTS, NONE, Body
from ecsphys.storage.characters import Controller, Member
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State

# A tap on "drop" lasts long enough to sink into the platform.
_DROP_TIME = 0.1
# What a sum of steps may be out by, in seconds.
_ROUNDING = 1e-9
# Any large odd factor will do.
_SCRAMBLE = 0x2545F4914F6CDD1D


class _PoseBits(Row):
    """The start of a `Body`, which is its centre and its angle."""

    words: Annotated[Array[int], 3]


@inner
def is_within(elapsed: float, limit: float) -> bool:
    return elapsed <= limit + _ROUNDING


@inner
def is_dropping(c: Controller) -> bool:
    return c.drop or is_within(c.since_drop, _DROP_TIME)


@inner
def let_time_pass(c: Controller, dt: float) -> None:
    c.since_press += dt
    c.since_ground += dt
    c.since_drop += dt


@inner
def _mixed(digest: int, value: int) -> int:
    product = (digest ^ value) * _SCRAMBLE
    return product ^ (product >> 32)


@inner
def _with_pose(digest: int, body: Body) -> int:
    words = view(_PoseBits, body).words
    return _mixed(_mixed(_mixed(digest, words[0]), words[1]), words[2])


@inner
def fingerprint(s: State, own: Member) -> int:
    """Zero if the player holds something, or if it or anything beside it is astir."""
    c, body = own.controller, s.bodies[own.body]
    steered = c.move != 0.0 or dot(c.heading, c.heading) > 0.0 or is_dropping(c)
    if steered or is_within(c.since_press, c.jump_buffer) or body.solver_index != AT_REST:
        return 0
    digest = _with_pose(s.fixtures[own.fixture].serial, body)
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        contact = s.contacts[edge >> 1]
        if not contact.sensor:
            if contact.entry != NONE:
                return 0
            flags = int(contact.pair_rejected) + 2 * int(contact.one_way)
            digest = _mixed(digest, 8 * contact.key + flags + 4 * int(contact.tangent_speed != 0.0))
            digest = _with_pose(digest, s.bodies[far_body(s.contacts, edge)])
        edge = next_edge(s.contacts, edge)
    return digest | 1
