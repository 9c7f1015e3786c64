"""Put an island to sleep once all its bodies have been slow for long enough."""

from ecsphys.collision.broadphase.fat_boxes import fit_boxes
from ecsphys.dynamics.islands.awake import remove_awake, wake_and_reset_timer
from ecsphys.dynamics.islands.connectivity import split_island
from ecsphys.jit import Vec, inner, kernel
from ecsphys.storage.bodies import AT_REST, FIRST_AWAKE, NONE
from ecsphys.storage.state import State


@inner
def _put_to_sleep(s: State, index: int) -> None:
    row = s.islands[index].first
    for _ in range(s.islands[index].size):
        body = s.bodies[row]
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        if s.awake[body.solver_index].left_fat_box:
            fit_boxes(s, body)
        remove_awake(s, row)
        row = body.island_next


@kernel
def sleep_islands(s: State) -> None:
    """Only drowsy bodies are read, so a lively world pays for one pass over a short list."""
    islands = s.sort_buffer
    islands.count = 0
    for solver_index in range(FIRST_AWAKE, s.awake.count):
        if s.awake[solver_index].ready_to_sleep:
            index = s.bodies[s.awake[solver_index].body].island
            if s.islands[index].scratch_count == 0:
                islands[islands.count].first = index
                islands.count += 1
            s.islands[index].scratch_count += 1
    for listed in range(islands.count):
        index = islands[listed].first
        island = s.islands[index]
        ready = island.scratch_count == island.size
        island.scratch_count = 0
        if island.needs_split and (ready or s.step >= island.next_split):
            split_island(s, index)
        elif ready:
            _put_to_sleep(s, index)


@kernel
def force_sleep(s: State, row: int) -> None:
    """Put a body to sleep now, with all that it is connected to."""
    body = s.bodies[row]
    if body.island != NONE and body.solver_index != AT_REST:
        if s.islands[body.island].needs_split:
            split_island(s, body.island)
        _put_to_sleep(s, body.island)
        s.edited = True


@kernel
def wake_body(s: State, row: int) -> None:
    wake_and_reset_timer(s, row)


@kernel
def wake_carried(s: State) -> None:
    """Wake the sleepers in `index_buffer`, which CCD has moved."""
    for index in range(s.index_buffer.count):
        wake_and_reset_timer(s, s.index_buffer[index])
        fit_boxes(s, s.bodies[s.index_buffer[index]])


@kernel
def wake_all(s: State) -> None:
    for row in range(s.bodies.count):
        if s.bodies[row].entity != 0:
            wake_and_reset_timer(s, row)
