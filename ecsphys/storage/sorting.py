"""Sorting by key, which makes a step independent of the order in which things were found."""

from ecsphys.jit import Table, inner, select
from ecsphys.storage.contacts import SortItem


@inner
def add_sort_item(table: Table[SortItem], key: int, first: int, second: int) -> None:
    """Append if there is room, and count either way, so that the caller learns how much to make."""
    if table.count < table.capacity:
        item = table[table.count]
        item.key, item.first, item.second = key, first, second
    table.count += 1


@inner
def can_sort(table: Table[SortItem]) -> bool:
    """Whether the table has the spare room that `sort_by_key` needs."""
    return 2 * table.count <= table.capacity


@inner
def sort_by_key(table: Table[SortItem]) -> None:
    """A stable merge sort with no unpredictable branch. It needs as much room again as it sorts."""
    count = table.count
    # Runs of `width` are merged back and forth between the table's two halves.
    source, width = 0, 1
    while width < count:
        target = count - source
        for start in range(0, count, 2 * width):
            a = source + start
            b = a_end = source + min(start + width, count)
            b_end = source + min(start + 2 * width, count)
            out = target + start
            while a < a_end and b < b_end:
                from_b = int(table[b].key < table[a].key)
                table[out] = table[select(from_b == 1, b, a)]
                a += 1 - from_b
                b += from_b
                out += 1
            rest = select(a < a_end, a, b)
            for index in range(a_end - a + b_end - b):
                table[out + index] = table[rest + index]
        source, width = target, 2 * width
    for index in range(source):
        table[index] = table[source + index]
