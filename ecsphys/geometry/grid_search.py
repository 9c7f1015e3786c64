"""Cheapest ways over a grid: Dijkstra's algorithm, and A*.

The search spreads outwards from the goals, always from the open cell of least priority:

    distance(neighbour) = distance(cell) + step length * (cost(cell) + cost(neighbour)) / 2
    priority(cell)      = distance(cell) + heuristic(cell)

Each cell keeps the neighbour that it was reached from, `onward`, which is its next step to a goal.
With no heuristic that is Dijkstra's algorithm, and the steps of all cells are a flow field. For one
traveller, the heuristic is the octile distance to the start at the least cost. It never
overestimates, so the search, now A*, can stop as soon as it takes the start from the heap.
"""

from ecsphys.jit import Row, Table, i32, inner, kernel, sqrt

# Costs that are not above zero. A way may start in either kind of cell, but passes through neither.
WALL = 0.0
OBSTACLE = -1.0  # it fills only part of its cell, so a way may also end there
NO_CELL = -1
_CLOSED = -1


class Visit(Row):
    """What a search knows of a cell. Rows of earlier searches are stale, and need no clearing."""

    search: int
    distance: float
    priority: float
    onward: i32
    place: i32  # in the heap


class Search(Row):
    """The grid's cells are numbered along its rows, and those of its border must be walls."""

    number: int
    columns: int
    width: float
    height: float
    least_cost: float
    diagonal: bool
    start: int  # or NO_CELL, for a flow field
    reach: float


@inner
def _precedes(visits: Table[Visit], a: int, b: int) -> bool:
    """Of equals, the one that has come farther goes first, so A* runs straight over open ground."""
    first, second = visits[a], visits[b]
    if first.priority != second.priority:
        return first.priority < second.priority
    return first.distance > second.distance


@inner
def _sift_up(heap: Table[i32], visits: Table[Visit], cell: int, place: int) -> None:
    while place > 0 and _precedes(visits, cell, heap[(place - 1) >> 1]):
        heap[place] = heap[(place - 1) >> 1]
        visits[heap[place]].place = place
        place = (place - 1) >> 1
    heap[place] = cell
    visits[cell].place = place


@inner
def _pop(heap: Table[i32], visits: Table[Visit]) -> int:
    """The gap at the root sinks to a leaf, and the last cell rises from there."""
    first, gap = heap[0], 0
    heap.count -= 1
    while 2 * gap + 1 < heap.count:
        child = 2 * gap + 1
        if child + 1 < heap.count and _precedes(visits, heap[child + 1], heap[child]):
            child += 1
        heap[gap] = heap[child]
        visits[heap[gap]].place = gap
        gap = child
    _sift_up(heap, visits, heap[heap.count], gap)
    visits[first].place = _CLOSED
    return first


@inner
def _heuristic(search: Search, cell: int, slant: float) -> float:
    if search.start == NO_CELL:
        return 0.0
    across = abs(cell % search.columns - search.start % search.columns)
    down = abs(cell // search.columns - search.start // search.columns)
    both = min(across, down) if search.diagonal else 0
    length = both * slant + (across - both) * search.width + (down - both) * search.height
    return search.least_cost * length


@inner
def _cost(search: Search, cost: float) -> float:
    return cost if cost > 0.0 else search.least_cost


@inner
def _relax(
    heap: Table[i32], visits: Table[Visit], cell: int, onward: int, distance: float, rest: float
) -> None:
    visit = visits[cell]
    visit.distance, visit.priority, visit.onward = distance, distance + rest, onward
    _sift_up(heap, visits, cell, visit.place)


@inner
def _open(search: Search, heap: Table[i32], visit: Visit) -> None:
    visit.search, visit.place = search.number, heap.count
    heap.count += 1


@kernel
def spread(
    search: Search,
    costs: Table[float],
    goals: Table[int],
    visits: Table[Visit],
    heap: Table[i32],
    closed: Table[i32],
) -> None:
    """Search from distinct goals. `closed` lists the cells whose cheapest way is then known."""
    slant = sqrt(search.width * search.width + search.height * search.height)
    search.number += 1
    heap.count = closed.count = 0
    for index in range(goals.count):
        goal = goals[index]
        if costs[goal] != WALL:
            _open(search, heap, visits[goal])
            _relax(heap, visits, goal, goal, 0.0, _heuristic(search, goal, slant))
    while heap.count > 0:
        cell = _pop(heap, visits)
        closed.append(cell)
        if cell == search.start:
            return
        if costs[cell] <= 0.0 and visits[cell].onward != cell:
            continue
        for way in range(9):
            across, down = way % 3 - 1, way // 3 - 1
            other = cell + across + down * search.columns
            visit = visits[other]
            known = visit.search == search.number
            if known and visit.place == _CLOSED:
                continue
            length = search.width if down == 0 else search.height
            if across != 0 and down != 0:
                cuts_corner = min(costs[cell + across], costs[other - across]) <= 0.0
                if cuts_corner or not search.diagonal:
                    continue
                length = slant
            mean_cost = 0.5 * (_cost(search, costs[cell]) + _cost(search, costs[other]))
            distance = visits[cell].distance + length * mean_cost
            if distance > search.reach or (known and distance >= visit.distance):
                continue
            if not known:
                _open(search, heap, visit)
            _relax(heap, visits, other, cell, distance, _heuristic(search, other, slant))
