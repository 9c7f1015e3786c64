"""The portable functions are accurate, the same everywhere, and used wherever it matters."""

import ast
import hashlib
import itertools
import math
import random
from pathlib import Path

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import maths
from ecsphys.compiled import compiled

ROOT = Path(__file__).parents[1]


def numbers(low, high, count=1500):
    dice = random.Random(1)
    return [dice.uniform(low, high) for _ in range(count)]


def magnitudes(low, high):
    return [math.ldexp(1 + each % 1, math.floor(each)) for each in numbers(low, high)]


ANGLES = [*numbers(-7, 7), *numbers(-4e5, 4e5), *(k * math.pi / 12 for k in range(-48, 49))]
INPUTS = {
    "sin": [*ANGLES, *magnitudes(-1000, 0)],
    "cos": [*ANGLES, *magnitudes(-1000, 0)],
    "tan": ANGLES,
    "asin": [*numbers(-1, 1), *magnitudes(-60, 0), -1.0, 0.0, 1.0],
    "acos": [*numbers(-1, 1), *(1 - each for each in magnitudes(-50, 0)), -1.0, 0.0, 1.0],
    "exp": [*numbers(-2, 2), *numbers(-745, 709), 0.0],
    "log": [*numbers(0.5, 2), *magnitudes(-1070, 1023), 1.0],
}
POINTS = [
    (scale * x, scale * y)
    for scale in (1.0, 1e-300, 1e300)
    for x, y in zip(numbers(-1, 1, 2000)[::2], numbers(-1, 1, 2000)[1::2], strict=True)
]
EXPONENTS = [0, 1, 2, 3, -1, -2, 0.5, -1.5, 0.3, -2.7, 64, 101, -100]
SPECIAL = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan, 5e-324]


def ulps(value, exact):
    return abs(value - exact) / math.ulp(exact)


@pytest.mark.parametrize("name", INPUTS)
def test_a_function_is_within_a_few_last_places_of_the_systems(name):
    ours, theirs = getattr(maths, name), getattr(math, name)
    assert max(ulps(ours(x), theirs(x)) for x in INPUTS[name]) <= 4


@pytest.mark.parametrize("name", ["atan2", "hypot"])
def test_so_is_a_function_of_a_point(name):
    ours, theirs = getattr(maths, name), getattr(math, name)
    assert max(ulps(ours(*point), theirs(*point)) for point in POINTS) <= 4
    for point in ((a, b) for a in SPECIAL for b in SPECIAL):
        assert repr(ours(*point)) == repr(theirs(*point)), point


@pytest.mark.parametrize("y", EXPONENTS)
def test_powers_agree_with_the_systems(y):
    bases = [*numbers(0.01, 50, 300), *([-1.5, -0.9] if y == int(y) else []), *[0.0] * (y >= 0)]
    assert [maths.pow(x, y) for x in bases] == pytest.approx([x**y for x in bases], 2e-13, 0)
    assert maths.pow(np.array(bases), y).tolist() == [maths.pow(x, y) for x in bases]


@pytest.mark.parametrize("name", INPUTS)
def test_an_array_gives_the_bits_of_its_elements(name):
    function = getattr(maths, name)
    for values in (INPUTS[name][:1500], INPUTS[name], [math.nan, 0.5], []):
        expected = [function(x) for x in values]
        assert np.array_equal(function(np.array(values)), expected, equal_nan=True)
    assert function(np.full((2, 3), 0.5, np.float32)).tolist() == [[function(0.5)] * 3] * 2
    assert type(function(np.float32(0.5))) is type(function(1)) is float


def test_so_do_arrays_of_points_and_both_parts_of_a_rotation():
    for points in (POINTS[:500], POINTS):
        for function in (maths.atan2, maths.hypot):
            assert function(*np.array(points).T).tolist() == [function(*p) for p in points]
    assert all(maths.cos_sin(x) == (maths.cos(x), maths.sin(x)) for x in INPUTS["sin"])


def test_a_huge_angle_loses_no_more_than_a_small_one_does_in_its_last_place():
    for x in [*magnitudes(18, 53), -1e9]:
        assert maths.cos_sin(x) == pytest.approx((math.cos(x), math.sin(x)), 0, 1e-15)
    assert all(maths.hypot(*maths.cos_sin(x)) == pytest.approx(1) for x in (1e100, -1.7e308))


@pytest.mark.parametrize("module", [math, maths])
@pytest.mark.parametrize("name", [*INPUTS, "atan2", "hypot", "pow"])
def test_compiled_code_gives_the_same_bits(module, name):
    function = getattr(module, name)

    def of_one(x: float) -> float:
        return function(x)

    def of_two(x: float, y: float) -> float:
        return function(x, y)

    if name in INPUTS:
        native, cases = compiled(of_one), [(x,) for x in [*INPUTS[name], math.nan]]
        cases += [(x,) for x in magnitudes(18, 1000)[:50] if name in ("sin", "cos")]
    elif name == "pow":
        native, cases = compiled(of_two), itertools.product(numbers(0.01, 50, 100), EXPONENTS)
    else:
        native, cases = compiled(of_two), [*POINTS, *itertools.product(SPECIAL, SPECIAL)]
    for case in cases:
        assert repr(native(*case)) == repr(getattr(maths, name)(*case)), case


def test_the_ends_of_each_range():
    assert (maths.exp(1000), maths.exp(-math.inf), maths.log(math.inf)) == (math.inf, 0, math.inf)
    assert maths.exp(np.array([710, -1000])).tolist() == [math.inf, 0]
    assert math.isnan(maths.sin(math.inf)) and maths.dist((1, 1), ep.Vec2(4, 5)) == 5
    for function, *arguments in [
        (maths.asin, 1.5),
        (maths.acos, np.array([0, -2])),
        (maths.log, 0),
        (maths.pow, -2, 0.5),
        (maths.pow, 0, -1),
    ]:
        with pytest.raises(ep.EcsphysError, match=r"needs a|not a real number"):
            function(*arguments)


def test_every_system_gives_these_bits():
    """An alarm, like the tripwires: a change here changes what recordings replay."""
    results = [[getattr(maths, name)(x) for x in values] for name, values in INPUTS.items()]
    results += [[maths.atan2(*p), maths.hypot(*p), maths.pow(abs(p[0]), 0.7)] for p in POINTS]
    assert hashlib.sha256(repr(results).encode()).hexdigest()[:16] == "f3527c5fa25d8e7e"


UNPORTABLE = {
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "cbrt"),
    *("arcsin", "arccos", "arctan", "arctan2", "exp", "expm1", "exp2", "log", "log1p", "log2"),
    *("log10", "pow", "power", "hypot", "dist", "linalg", "dot", "einsum", "matmul", "interp"),
}
# What these compute is only seen, heard, measured, or compared with a wide margin.
EXEMPT = [
    *("ecsphys/render/", "ecsphys/bench/", "ecsphys/testing/", "ecsphys/testbed/"),
    *("ecsphys/app/sound.py", "ecsphys/app/mixer.py", "ecsphys/app/map_viewer.py"),
    *("/invariants/", "/art.py", "/art/", "/screens.py", "/looks.py", "/easel.py", "/_testbed.py"),
    *("ecsphys/world/outlines.py", "dungeon/creatures.py", "dungeon/masonry.py"),
    # Compiled code gets portable stand-ins for `math`.
    "ecsphys/compiler/",
]


def is_unportable(node):
    match node:
        case ast.Attribute(ast.Name("math" | "np"), name):
            return name in UNPORTABLE
        case ast.ImportFrom("math" | "cmath", names):
            return any(alias.name in UNPORTABLE for alias in names)
        # Whole powers of -1, a half, two and ten are exact.
        case ast.BinOp(ast.Constant(0.5 | 2 | 10) | ast.UnaryOp(_, ast.Constant(1)), ast.Pow()):
            return False
        case ast.BinOp(op=ast.Pow() | ast.MatMult()):
            return True
    return False


def test_nothing_that_decides_the_future_calls_the_systems_library():
    files = [f for top in ("ecsphys", "games", "plugins") for f in (ROOT / top).rglob("*.py")]
    names = [file.relative_to(ROOT).as_posix() for file in files]
    found = [
        f"{name}:{node.lineno}"
        for name in names
        if name == "ecsphys/render/camera.py" or not any(part in name for part in EXEMPT)
        for node in ast.walk(ast.parse((ROOT / name).read_bytes()))
        if is_unportable(node)
    ]
    assert len(names) > 300
    assert not found, f"Use ecsphys.maths or x * x, or add what only draws to EXEMPT: {found}"
