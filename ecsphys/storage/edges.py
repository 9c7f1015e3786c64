"""Each body's lists of contacts and of joints, threaded through their rows.

An edge is one end of a constraint: twice its row, plus the side on which the body is.
"""

from typing import Any

from ecsphys.jit import Table, inner
from ecsphys.storage.bodies import NONE, Body


@inner
def next_edge(table: Table[Any], edge: int) -> int:
    following: int = table[edge >> 1].next[edge & 1]
    return following


@inner
def far_body(table: Table[Any], edge: int) -> int:
    body: int = table[edge >> 1].bodies[1 - (edge & 1)]
    return body


@inner
def attach(bodies: Table[Body], table: Table[Any], which: int, row: int) -> None:
    """Put a constraint at the head of both its bodies' lists."""
    constraint = table[row]
    for side in range(2):
        body = bodies[constraint.bodies[side]]
        head = body.first_edge[which]
        constraint.previous[side] = NONE
        constraint.next[side] = head
        if head != NONE:
            table[head >> 1].previous[head & 1] = 2 * row + side
        body.first_edge[which] = 2 * row + side
        body.edge_count[which] += 1


@inner
def detach(bodies: Table[Body], table: Table[Any], which: int, row: int) -> None:
    constraint = table[row]
    for side in range(2):
        body = bodies[constraint.bodies[side]]
        before, after = constraint.previous[side], constraint.next[side]
        if before == NONE:
            body.first_edge[which] = after
        else:
            table[before >> 1].next[before & 1] = after
        if after != NONE:
            table[after >> 1].previous[after & 1] = before
        body.edge_count[which] -= 1
