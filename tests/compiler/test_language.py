"""Compiled code gives what the same function gives as Python."""

import itertools
import math
import operator
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from ecsphys import Vec2
from ecsphys.compiled import Array, compiled, interpreted

WEIGHTS = (0.5, 1, 2.0)
INTS = (-(2**31), -7, -2, -1, 0, 1, 2, 3, 9, 2**31 + 5)
FLOATS = (-1e9, -7.5, -2.0, -0.5, 0.0, 0.25, 0.5, 1.5, 2.5, 3.0, 1e9)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (ArithmeticError, ValueError, IndexError, NameError, AssertionError) as error:
        return type(error)


@compiled
def int_operator(which: int, a: int, b: int) -> float:
    if which == 0:
        return a // b
    if which == 1:
        return a % b
    if which == 2:
        return a / b
    if which == 3:
        return (a & b) - (a | b) * 3 + (a ^ ~b) + abs(a) - min(a, b, 2) + max((a, b))
    if which == 4:
        return (a >> b) + (a << b % 20)
    if which == 5:
        return (a or b) + (a and b) + (-3 < a <= b) + (not a) + (a % 5) ** (b % 4)
    return (a if a > b else 0.5) + True


@compiled
def float_operator(which: int, a: float, b: float) -> float:
    if which == 0:
        return a // b
    if which == 1:
        return a % b
    if which == 2:
        return -a / b + a**2
    return math.floor(a) + 3 * math.ceil(b) + 7 * round(a) + int(b) + math.copysign(1, a)


@pytest.mark.parametrize(("function", "values"), [(int_operator, INTS), (float_operator, FLOATS)])
def test_operators_mean_what_they_do_in_python(function, values):
    for case in itertools.product(range(7), values, values):
        assert outcome(function, *case) == outcome(function.python, *case), case


def test_the_least_int_can_be_divided_by_minus_one():
    assert int_operator(0, -(2**63), -1) == -(2.0**63)  # it wraps
    assert int_operator(1, -(2**63), -1) == 0


@compiled
def control(start: int, stop: int, step: int) -> tuple[float, int, bool]:
    total = 0
    for index in range(start, stop, step):
        if index == 4:
            continue
        if index == -5:
            break
        total += index * WEIGHTS[index % 3]
        last = index
    else:
        total += 100
    while True:
        stop -= 2
        if stop < 0:
            return total, last, stop == -1


def test_loops_and_unassigned_variables_behave_as_in_python():
    for case in itertools.product(range(-7, 8, 2), range(-6, 9), range(-3, 4)):
        assert outcome(control, *case) == outcome(control.python, *case), case


@compiled
def elementary(x: float, y: float) -> tuple[float, float, float, float, float, float, float, float]:
    small = abs(x) / (1 + abs(x))
    return (
        math.sin(x) + 2, math.cos(x) + 2, math.atan2(y, x), math.exp(x), math.log(abs(y)),
        abs(y) ** (x / 50), math.hypot(x, y),
        math.asin(small) + math.acos(-small) + math.tan(small),
    )  # fmt: skip


def test_maths_agrees_with_the_standard_library():
    rng = random.Random(1)
    for _ in range(3000):
        x = rng.uniform(-1, 1) * 10 ** rng.uniform(-3, 2.5)
        y = rng.uniform(-1, 1) * 10 ** rng.uniform(-8, 8)
        assert elementary(x, y) == pytest.approx(elementary.python(x, y), rel=1e-13, abs=0)


def test_powers_agree_with_python():
    @compiled
    def power(x: float, y: float) -> float:
        return math.pow(x, y)

    for x, y in itertools.product((-2.5, 0.5, 3.0, 1e-310), (-3, 0, 1, 0.5, 2, 101, 70.0)):
        expected = outcome(math.pow, x, y)
        if isinstance(expected, float):
            assert power(x, y) == pytest.approx(expected, rel=1e-12, abs=0)
        else:
            assert not isinstance(outcome(power, x, y), float)


class Cloud(NamedTuple):
    points: Array[Vec2]
    links: Array[Array[int]]

    def span(self, link: int) -> Vec2:
        return self.points[self.links[link, 1]] - self.points[self.links[link][0]]


@dataclass
class Spring:
    rest: float
    pull: Vec2 = Vec2(0, 0)  # noqa: RUF009

    @property
    def half(self):
        return self.rest / 2


def damp(vector, by=0.5, *, twice=False):
    return vector * by * (by if twice else 1)


@compiled
def relax(cloud: Cloud, spring: Spring, slack: Array[bool], rounds: int = 2) -> Vec2:
    for _ in range(rounds):
        for link, ends in enumerate(cloud.links):
            span = cloud.span(link)
            slack[link] = span.length < spring.half
            move = damp(span.normalized() * (abs(span) - spring.rest), twice=True)
            cloud.points[ends[0]] += move + spring.pull
            cloud.points[ends[-1]] -= move.rotated(0.1).lerp((0, 0), 0.1)
    return -cloud.points[-1]


def test_records_arrays_and_vectors_work_alike_compiled_and_interpreted():
    rng = np.random.default_rng(2)
    start, links = rng.normal(size=(30, 2)), rng.integers(0, 30, (50, 2))
    points, slack = [start.copy(), start.copy()], np.zeros((2, 50), bool)
    fast = relax(Cloud(points[0], links), Spring(2, (0.01, 0)), slack[0])
    with interpreted():
        slow = relax(Cloud(points[1], links), spring=Spring(2, (0.01, 0)), slack=slack[1])
    assert isinstance(fast, Vec2) and fast == pytest.approx(slow)
    assert points[0] == pytest.approx(points[1]) and not np.allclose(points[0], start)
    assert slack[0].tolist() == slack[1].tolist() and 0 < slack[0].sum() < 50


def test_random_expressions_agree_with_python(module):
    rng = random.Random(3)

    def expression(depth):
        if not depth:
            return rng.choice(["i", "j", "x", "y", "2", "-1", "0.5", "True"])
        a, b, c = (expression(rng.randrange(depth)) for _ in range(3))
        forms = [f"({a} {sign} {b})" for sign in ("+", "-", "*", "/", "<", "==", "and", "or")]
        forms += [f"({a} if {b} else {c})", f"min({a}, {b})", f"abs({a})", f"({a}, {b})[i % 2]"]
        return rng.choice([*forms, f"(not {a})", f"({a} < {b} <= {c})", f"(int({a}) // int({b}))"])

    lines = [f"    if n == {n}:\n        return {expression(4)}\n" for n in range(60)]
    heading = "@compiled\ndef f(n: int, i: int, j: int, x: float, y: float) -> float:\n"
    function = module(heading + "".join(lines) + "    return 0").f
    for case in itertools.product(range(60), (-3, 0, 2), (0, 5), (-1.5, 0.0), (0.25, 4.0)):
        assert operator.eq(outcome(function, *case), outcome(function.python, *case)), lines[
            case[0]
        ]
