"""Random scripts do what plain coroutines do, however often they are restored or saved and loaded.

For a longer run, set ECSPHYS_SCRIPT_SEEDS to a number of seeds.
"""

import os
import warnings
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from textwrap import indent

import pytest

import ecsphys as ep

SEEDS = int(os.environ.get("ECSPHYS_SCRIPT_SEEDS", 4))
SCRIPTS, TICKS = 6, 40

PRELUDE = """
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle
from ecsphys import wait

class Oops(Exception):
    pass

def note(log, value):
    log.append((value, repr(sys.exception())))
    return value

@MARK
async def pause(log, value):
    await wait.tick()
    log.append(value)
    return value

@dataclass
class Guard:
    log: list
    swallows: bool

    def __enter__(self):
        return note(self.log, 7)

    def __exit__(self, kind, error, trace):
        self.log.append(repr(error))
        return self.swallows and isinstance(error, Exception)

    @MARK
    async def __aenter__(self):
        return await pause(self.log, 8)

    @MARK
    async def __aexit__(self, kind, error, trace):
        if kind is not GeneratorExit:
            await wait.tick()
        return self.__exit__(kind, error, trace)

@dataclass
class Countdown:
    left: int

    def __aiter__(self):
        return self

    @MARK
    async def __anext__(self):
        await wait.tick()
        if not self.left:
            raise StopAsyncIteration
        self.left -= 1
        return self.left

@MARK
async def attempt(log, function):
    try:
        return await function(log, 1)
    except Exception as error:
        log.append((repr(error), repr(error.__cause__)))
"""

# E is an expression, V a variable, B a block, L a loop's body, F a `finally` block, S a script.
EXPRESSIONS = [
    *["await pause(log, E)", "note(log, E)"] * 3,
    *("(E + E) % 7", "(E and E)", "(E or E or E)", "(E if E else E)", "int(E < E <= E)"),
    *("(V := E)", "max(E, *[E, E], **{'key': abs})", "[E, E, E][E % 3]", "{E: E}.popitem()[1]"),
    *("len(f'{items}{E}-{E:>{E % 3 + 1}}')", "sum(items[E % 2 : E])", "int(not E)"),
    "sum([await pause(log, a + k) for a in range(2) for k in (1, 2) if await pause(log, k) > a])",
    "len({k: await pause(log, k) async for k in Countdown(2)})",
    *("(await S(log, E) or 0)", "(await wait.all(S(log, E), wait.seconds(0.03)))[0] or 0"),
    "len((await wait.first(one=pause(log, E), three=wait.seconds(0.05)))[0])",
    "await wait.until(lambda: V + 1)",
]
SIMPLE = [
    *("V = E", "V += E", "V = V = E", "V: int = E", "note(log, E)", "await wait.tick()"),
    *("await wait.seconds(0.04)", "items.append(E)", "items[E % 2] += E", "items[E % 2] = E"),
    *("table['y'] = E", "assert E != 3, E", "V = next(numbers)"),
]
COMPOUND = [
    *("if E:B", "if E % 2:B\nelif E:B\nelse:B"),
    *("for V in range(E % 3):L", "for V in items[:2]:L\nelse:B", "for _, V in table.items():L"),
    *("for V, V in enumerate(reversed(items[:2])):L", "for V, V in zip(count(), (4, 5)):L"),
    *(
        "while (fuel := fuel - 1) > 0 and E:L\nelse:B",
        "while (fuel := fuel - 1) % 3 and fuel > 0:L",
    ),
    *("async for V in Countdown(E % 3):L\nelse:B", "try:B\nfinally:F", "try:B\nfinally:F"),
    *("try:B\nexcept Oops as error:\n    note(log, repr(error))B\nelse:B", "with suppress(Oops):B"),
    "try:B\nexcept (KeyError, AssertionError):B\nexcept Exception:B\n    raise\nfinally:F",
    *("with Guard(log, E % 2) as V, Guard(log, False):B", "async with Guard(log, E % 2) as V:B"),
    "match E, E:\n case (0, V):B\n case (V, 1 | 2) if E:B\n case _:B",
]
JUMPS = ["return E", "raise Oops(E)", "raise KeyError(E) from Oops(E)"]


class Writer:
    def __init__(self, seed, cancellable):
        """Python cannot close a coroutine that waits or jumps in a `finally`."""
        self.dice, self.cancellable = Random(seed), cancellable

    def module(self):
        parts = [PRELUDE]
        for self.number in range(SCRIPTS):
            parts += [
                f"@MARK\nasync def script{self.number}(log, a, b=2):",
                "    c, fuel, items, table = 0, 6, [1, 2], {'x': 1, 'y': 2}",
                "    numbers = cycle((3, 1, 4))" + self.block(3, False) + self.block(2, False),
                "    return note(log, a + b + c + sum(items))",
            ]
        return "\n".join(parts)

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.dice.randint(1, 2)):
            kinds = COMPOUND if depth and self.dice.random() < 0.7 else SIMPLE
            lines.append(self.fill(self.dice.choice(kinds), depth - 1, in_loop))
        if depth < 2 and self.dice.random() < 0.35:
            jump = self.dice.choice(JUMPS + ["break", "continue"] * 2 * in_loop)
            lines.append(self.fill(self.dice.choice(["if E % 2: ", ""]) + jump, 0, in_loop))
        return "\n" + indent("\n".join(lines), "    ")

    def expression(self, depth):
        if not depth or self.dice.random() < 0.4:
            return self.dice.choice("abc0123")
        return self.fill(self.dice.choice(EXPRESSIONS), 0, False, depth - 1)

    def fill(self, template, depth, in_loop, inner=2):
        out = ""
        for index, letter in enumerate(template):
            before, after = template[index - 1 : index], template[index + 1 : index + 2]
            if letter not in "EVBLFS" or before.isalpha() or after.isalpha():
                out += letter
            elif letter == "E":
                # Python 3.11 cannot nest quotes in an f-string.
                out += (
                    f"({self.expression(inner)})"
                    if "f'" not in template
                    else "(await pause(log, a))"
                )
            elif letter == "V":
                out += self.dice.choice("abc")
            elif letter == "S":
                out += f"script{self.dice.randrange(self.number)}" if self.number else "pause"
            elif letter == "F" and self.cancellable:
                out += " log.append(a)"
            else:
                out += self.block(depth, in_loop or letter == "L")
        return out


@dataclass
class Logs:
    each: list


def define(path, mark):
    names = {"MARK": mark, "__name__": __name__, "__file__": str(path)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)  # for a jump out of a `finally`
        exec(compile(path.read_text(), path, "exec"), names)
    return names


@contextmanager
def playing(names):
    def level(scene):
        logs = Logs([[] for _ in range(SCRIPTS)])
        scene.world.spawn(logs)
        for number, log in enumerate(logs.each):
            scene.start(names["attempt"](log, names[f"script{number}"]))

    with ep.Playtest(ep.Game(level)) as play:
        yield play.scene
        # Let each come to its end, so that none has to be closed.
        while play.scene.scripts:
            play.scene.tick()


def effects(scene):
    return repr(scene.world.query(Logs)[0][1].each), len(scene.scripts)


def history(scene):
    seen = [effects(scene)]
    for _ in range(TICKS + 3):
        scene.tick()
        seen.append(effects(scene))
    return seen


def written(tmp_path, seed, cancellable):
    path = tmp_path / "generated.py"
    path.write_text(Writer(seed, cancellable).module())
    return define(path, lambda function: function), define(path, ep.script)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_scripts_that_are_restored_at_every_tick_do_what_coroutines_do(seed, tmp_path):
    plain, marked = written(tmp_path, seed, cancellable=False)
    with playing(plain) as scene:
        expected = history(scene)
    assert expected[0] != expected[-1]
    with playing(marked) as scene:
        snapshots = []
        for tick in range(TICKS):
            snapshots.append(scene.snapshot())
            for _ in range(1 + tick % 3):
                scene.tick()
            scene.restore(snapshots[-1])
            assert effects(scene) == expected[tick]
            scene.tick()
            assert effects(scene) == expected[tick + 1]


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_scripts_go_on_from_snapshots_in_any_order_and_from_files(seed, tmp_path):
    plain, marked = written(tmp_path, -1 - seed, cancellable=True)
    with playing(plain) as scene:
        expected = history(scene)
    classes = [Logs, marked["Guard"], marked["Countdown"], marked["Oops"]]
    with playing(marked) as scene:
        snapshots = []
        for _ in range(TICKS):
            snapshots.append(scene.snapshot())
            scene.tick()
        for tick in Random(seed).sample(range(TICKS), TICKS):
            scene.restore(snapshots[tick])
            for _ in range(3):
                scene.tick()
            assert effects(scene) == expected[tick + 3]
        scene.restore(snapshots[0])
        for tick in range(TICKS):
            scene.save(tmp_path / "slot")
            scene.load(tmp_path / "slot", classes)
            scene.tick()
            assert effects(scene) == expected[tick + 1]


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_cancelling_runs_the_same_finally_blocks_as_in_a_coroutine(seed, tmp_path):
    for ticks in (1, 4, 9):
        outcomes = []
        for names in written(tmp_path, 1000 + seed, cancellable=True):
            with playing(names) as scene:
                for _ in range(ticks):
                    scene.tick()
                for script in scene.scripts:
                    script.cancel()
                outcomes.append(effects(scene))
        assert outcomes[0] == outcomes[1]
