"""Put an island to sleep once all its bodies have been slow for long enough."""

from ecsphys.collision.broadphase.fat_boxes import fit_boxes
from ecsphys.dynamics.islands.awake import delist, rouse
from ecsphys.dynamics.islands.connectivity import split_island
from ecsphys.jit import Vec, inner, kernel
from ecsphys.storage.bodies import AT_REST, FIRST_SLOT, NONE
from ecsphys.storage.state import State


@inner
def _put_to_sleep(s: State, index: int) -> None:
    row = s.islands[index].first
    for _ in range(s.islands[index].size):
        body = s.bodies[row]
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        if s.awake[body.slot].strayed:
            fit_boxes(s, body)
        delist(s, row)
        row = body.island_next


@kernel
def sleep_islands(s: State) -> None:
    """Only drowsy bodies are read, so a lively world pays for one pass over a short list."""
    islands = s.keyed
    islands.count = 0
    for slot in range(FIRST_SLOT, s.awake.count):
        if s.awake[slot].drowsy:
            index = s.bodies[s.awake[slot].body].island
            if s.islands[index].drowsy == 0:
                islands[islands.count].first = index
                islands.count += 1
            s.islands[index].drowsy += 1
    for listed in range(islands.count):
        index = islands[listed].first
        island = s.islands[index]
        ready = island.drowsy == island.size
        island.drowsy = 0
        if island.cut and (ready or s.step >= island.next_split):
            split_island(s, index)
        elif ready:
            _put_to_sleep(s, index)


@kernel
def force_sleep(s: State, row: int) -> None:
    """Put a body to sleep now, with all that it is connected to."""
    body = s.bodies[row]
    if body.island != NONE and body.slot != AT_REST:
        if s.islands[body.island].cut:
            split_island(s, body.island)
        _put_to_sleep(s, body.island)
        s.edited = True


@kernel
def wake_body(s: State, row: int) -> None:
    rouse(s, row)


@kernel
def wake_carried(s: State) -> None:
    """Wake the sleepers in `found`, which CCD has moved."""
    for index in range(s.found.count):
        rouse(s, s.found[index])
        fit_boxes(s, s.bodies[s.found[index]])


@kernel
def wake_all(s: State) -> None:
    for row in range(s.bodies.count):
        if s.bodies[row].entity != 0:
            rouse(s, row)
