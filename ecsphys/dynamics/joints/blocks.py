"""Sort the active joints into blocks of up to eight, each of one colour and one kind.

It is a counting sort, like that of the contacts. Joints of the `OVERFLOW` colour may share bodies.
Each is a block and a colour by itself; they go first, in the order of their creation.
"""

from typing import Annotated

from ecsphys.dynamics.solver.constraint_bodies import add_colour_range
from ecsphys.jit import LANES, Array, Row, i32, inner, local
from ecsphys.storage.contacts import OVERFLOW
from ecsphys.storage.joints import KINDS
from ecsphys.storage.sorting import add_sort_item, can_sort, sort_by_key
from ecsphys.storage.state import State


class _Buckets(Row):
    cursors: Annotated[Array[i32], OVERFLOW * KINDS]


@inner
def lay_out_joints(s: State) -> bool:
    """Fill `joint_blocks` and `joint_colours`. Returns False if they do not fit."""
    blocks, colours = s.work.joint_blocks, s.work.joint_colours
    colours.count = blocks.count = 0
    if s.active_joints.count == 0:
        return True
    cursors = local(_Buckets).cursors
    for bucket in range(OVERFLOW * KINDS):
        cursors[bucket] = 0
    s.sort_buffer.count = 0
    for index in range(s.active_joints.count):
        entry = s.active_joints[index]
        if entry.colour == OVERFLOW:
            add_sort_item(s.sort_buffer, s.joints[entry.joint].serial, entry.joint, 0)
        else:
            cursors[entry.colour * KINDS + entry.kind] += 1
    for index in range(s.sort_buffer.count):
        add_colour_range(colours, index, index + 1)
    blocks.count = s.sort_buffer.count
    # Turn each count into the lane at which its joints start.
    for colour in range(OVERFLOW):
        begin = blocks.count
        for bucket in range(colour * KINDS, (colour + 1) * KINDS):
            count, cursors[bucket] = cursors[bucket], LANES * blocks.count
            blocks.count += (count + LANES - 1) // LANES
        if blocks.count > begin:
            add_colour_range(colours, begin, blocks.count)
    fits = blocks.count <= blocks.capacity and colours.count <= colours.capacity
    if not (fits and can_sort(s.sort_buffer)):
        return False

    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        blocks[index].joints[0], blocks[index].count = s.sort_buffer[index].first, 1
    for index in range(s.active_joints.count):
        entry = s.active_joints[index]
        if entry.colour != OVERFLOW:
            lane = cursors[entry.colour * KINDS + entry.kind]
            cursors[entry.colour * KINDS + entry.kind] = lane + 1
            block = blocks[lane >> 3]
            block.joints[lane & 7], block.count = entry.joint, (lane & 7) + 1
    return True
