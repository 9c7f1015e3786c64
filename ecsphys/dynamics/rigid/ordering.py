"""The order in which Cholesky's method eliminates the bodies, and the blocks that it will fill.

The Hessian has a block for each two bodies that a constraint joins. Eliminating a body couples all
its remaining neighbours to one another, and each new coupling is a block more, called fill. So the
bodies with the fewest neighbours go first: the minimum degree ordering. A chain then gets no fill,
and is solved in linear time.

This is the elimination itself, played out on a matrix of bits. Rather than search for the least
degree each time, a sweep takes every body whose degree is no more than the last sweep's least.
"""

from ecsphys.jit import inner, lowest_bit
from ecsphys.storage.bodies import NONE
from ecsphys.storage.rigid import RigidWork

CHAIN_DEGREE = 2
"""The first sweep takes bodies with up to this many neighbours, and so the whole of a chain."""


@inner
def words_for(count: int) -> int:
    return (count + 63) >> 6


@inner
def clear_graph(r: RigidWork) -> None:
    for word in range(r.count * words_for(r.count)):
        r.adjacency[word] = 0


@inner
def _flip(r: RigidWork, u: int, v: int) -> None:
    r.adjacency[u * words_for(r.count) + (v >> 6)] ^= 1 << (v & 63)


@inner
def couple(r: RigidWork, u: int, v: int) -> None:
    """Make two vertices neighbours, if they are not yet."""
    if r.adjacency[u * words_for(r.count) + (v >> 6)] >> (v & 63) & 1 == 0:
        _flip(r, u, v)
        _flip(r, v, u)
        r.vertices[u].degree += 1
        r.vertices[v].degree += 1


@inner
def _eliminate(r: RigidWork, v: int, rank: int) -> None:
    """List a vertex's neighbours as its column, take it from among theirs, and couple them."""
    node, below, words = r.nodes[rank], r.below, words_for(r.count)
    r.vertices[v].rank = rank
    node.index, node.begin = r.vertices[v].index, below.count
    for word in range(words):
        bits = r.adjacency[v * words + word]
        while bits != 0:
            below.append(64 * word + lowest_bit(bits))
            bits &= bits - 1
    node.end = below.count
    for i in range(node.begin, node.end):
        _flip(r, below[i], v)
        r.vertices[below[i]].degree -= 1
        for j in range(node.begin, i):
            couple(r, below[i], below[j])


@inner
def _renumber_columns(r: RigidWork) -> None:
    """Name each block's row by its node, and sort each column by insertion."""
    below = r.below
    for rank in range(r.count):
        node = r.nodes[rank]
        r.places[node.index] = rank
        for i in range(node.begin, node.end):
            row, place = r.vertices[below[i]].rank, i
            while place > node.begin and below[place - 1] > row:
                below[place] = below[place - 1]
                place -= 1
            below[place] = row


@inner
def order_nodes(r: RigidWork) -> bool:
    """Give each vertex a node and a column. Returns False if `below` has too little room."""
    r.below.count = rank = 0
    threshold = min(CHAIN_DEGREE, r.count)
    while rank < r.count:
        least = r.count
        for v in range(r.count):
            vertex = r.vertices[v]
            if vertex.rank != NONE:
                continue
            if vertex.degree > threshold:
                least = min(least, vertex.degree)
            elif r.below.count + vertex.degree > r.below.capacity:
                r.below.count = 2 * r.below.capacity
                return False
            else:
                _eliminate(r, v, rank)
                rank += 1
        threshold = least
    _renumber_columns(r)
    return True


@inner
def block_between(r: RigidWork, a: int, b: int) -> int:
    """The block that couples two nodes, or NONE if either is not the island's own."""
    if max(a, b) >= r.count:
        return NONE
    block = r.nodes[min(a, b)].begin
    while r.below[block] != max(a, b):
        block += 1
    return block
