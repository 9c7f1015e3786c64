"""Mutated save files, most with a valid checksum: each is refused, or gives a sound world.

For a long run: `NUMBA_BOUNDSCHECK=1 python tests/world/fuzz/mutants.py SECONDS [SEED]`.
"""

import faulthandler
import sys
import tempfile
import time
import warnings
from collections import Counter
from copy import deepcopy
from pathlib import Path
from random import Random

import numpy as np
from moves import EDITS, MOVES, Friend, Fussy, join, play, spawn, spawn_stack, step

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.jit.functions import CHECKED
from ecsphys.world.saving import file

COUNTS = Counter()
FLOATS = (0, -1, 1e-30, 1e9, -1e14, 1e20, 9e28, 3e38, 1e300, np.inf, np.nan)
ODD_VALUES = (None, True, -1, 0, 2, 10**30, 0.5, 1e300, np.nan, "", "Box", "os.system", [], {})


def original(r, path):
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)), ep.Style("red"))
    world.on_end()(lambda *_: None)
    for move in [
        spawn_stack,
        *[spawn] * 5,
        join,
        join,
        *r.choices(MOVES, k=25),
        *r.sample(EDITS, 4),
    ]:
        play(world, move, r.getrandbits(32))
    world.save(path)
    return file.read(path)[:2]


def mutate_column(r, objects, columns):
    name = r.choice([name for name, column in columns.items() if column.size])
    columns[name] = column = columns[name].copy()
    flat, index = column.reshape(-1), r.randrange(column.size)
    if r.random() < 0.25:
        other = r.randrange(column.size)
        flat[[index, other]] = flat[[other, index]]
    elif column.dtype.kind == "b":
        flat[index] ^= True
    elif column.dtype.kind == "f":
        flat[index] = r.choice((*FLOATS, -flat[index], 2 * flat[index]))
    else:
        extreme = np.iinfo(column.dtype)
        nearby = (flat[index] + 1, flat[index] - 1, r.randrange(70))
        flat[index] = r.choice((*nearby, *nearby, 0, -1, -2, extreme.max, extreme.min))


def mutate_shape(r, objects, columns):
    name = r.choice(list(columns))
    change = r.choice((
        lambda column: column[:-1], lambda column: np.concatenate([column, column[-1:]]),
        lambda column: column[:0], lambda column: column.astype(np.float32), None,
    ))  # fmt: skip
    table = [each for each in columns if each.split(".")[0] == name.split(".")[0]]
    for each in r.choice(([name], table)):
        columns.update({each: change(columns[each])}) if change else columns.pop(each)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutate_object(r, objects, columns):
    everywhere = list(places(objects))
    (node, key), (other, other_key) = r.choice(everywhere), r.choice(everywhere)
    value, choice = node[key], r.random()
    if choice < 0.15:
        del node[key]
    elif choice < 0.4:
        node[key] = deepcopy(other[other_key])
    elif type(value) in (int, float) and choice < 0.8:
        node[key] = r.choice((value + 1, value - 1, value * 1000, value * 1e-6))
    else:
        node[key] = deepcopy(r.choice(ODD_VALUES))


def mutant(r, objects, columns):
    objects, columns = deepcopy(objects), dict(columns)
    with np.errstate(all="ignore"):
        for _ in range(r.choice((1, 1, 1, 2, 4))):
            mutations = (mutate_column, mutate_object, mutate_shape)
            r.choices(mutations, (6, 3, 1))[0](r, objects, columns)
    data = bytearray(file.pack(objects, columns))
    if r.random() < 0.03:
        start = r.randrange(r.choice((70, len(data))))
        data[start : r.choice((start + 1, len(data)))] = r.randbytes(r.randrange(3))
    return data


def try_out(r, path):
    try:
        world = ep.World.load(path, [Friend, Fussy])
    except ep.SaveError:
        COUNTS["refused"] += 1
        return
    COUNTS["loaded"] += 1
    for hear in (world.on_begin, world.on_end, world.on_hit, world.on_pre_solve):
        hear()(lambda a, b, contact: None)
    # The data of the game's own components is the game's to check.
    for _, friend in world.query(Friend):
        friend.visits = 0
    world.step(2)
    for move in [*r.choices(EDITS, k=4), step]:
        play(world, move, r.getrandbits(32))
    check_tables(world._engine.binding)
    world.close()


def run(number, path, mutants=150):
    objects, columns = original(Random(number), path)
    for index in range(mutants):
        r = Random(f"{number} {index}")
        faulthandler.dump_traceback_later(120, exit=True)
        path.write_bytes(mutant(r, objects, columns))
        try:
            try_out(r, path)
        except Exception as error:
            error.add_note(f"Seed {number}, mutant {index}.")
            raise


if __name__ == "__main__":
    assert CHECKED, "Set NUMBA_BOUNDSCHECK=1."
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", ep.EcsphysWarning)
    started, number = time.monotonic(), int(sys.argv[2]) if sys.argv[2:] else 0
    with tempfile.TemporaryDirectory() as folder:
        while not COUNTS or time.monotonic() - started < float(sys.argv[1]):
            run(number, Path(folder, "mutant"))
            number += 1
    print(f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU: {dict(COUNTS)}")
