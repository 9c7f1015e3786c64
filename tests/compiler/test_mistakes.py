"""A mistake is an error at its author's line, and touches no memory that it should not."""

import numpy as np
import pytest

from ecsphys.compiled import Array, compiled, interpreted
from ecsphys.compiler import native, routines
from ecsphys.errors import CompileError, InvalidTypeError

HEADING = (
    "TABLE = [1]\n@compiled\ndef f(a: Array[float], v: Vec2, n: int) -> None:\n    x = 1.0\n    "
)
LINE = 6


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("x = [1, 2]", "no lists"),
        ("x = v.lenght", "Did you mean 'length'"),
        ("x = v", "float in one place and Vec2 in another"),
        ("x = a[x]", "index must be an int"),
        ("x = a[1:]", "no slices"),
        ("x = a[0][1]", "float cannot be indexed"),
        ("x = a.sum()", "attribute of Array"),
        ("x = nothing", "'nothing' is not defined"),
        ("x = TABLE[0]", "pass anything else as an argument"),
        ("x = np.zeros(3)", "cannot call zeros"),
        ("x = v + 1", "Only a tuple can be unpacked"),
        ("x = v.dot()", "missing a required argument"),
        ("x = v[2]", "outside a length of 2"),
        ("x = 'text'", "no strings"),
        ("x = x << 1", "needs ints"),
        ("x = 2**70 + 99999999999999999999", "64 bits"),
        ("x = y; y = 1", "read before"),
        ("v.x = 2", "read-only"),
        ("a[0] = v", "Expected float here, not Vec2"),
        ("print(x)", "ECSPHYS_INTERPRET=1"),
        ("f(a, v, n)", "no recursion"),
        ("x, y, z = v", "2 values cannot be unpacked into 3"),
        ("if v: pass", "neither true nor false"),
        ("with x: pass", "no `with`"),
        ("for i in range(x): pass", "Expected int"),
        ("raise", "no `raise`"),
    ],
)
def test_what_cannot_be_compiled_is_refused_at_its_line(module, line, words):
    authored = module(HEADING + line)
    with pytest.raises(CompileError) as caught:
        authored.f.prepare()
    assert words in str(caught.value)
    assert f'File "{authored.__file__}", line {LINE}, in f\n    {line}' in str(caught.value)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("a[n] = 1", IndexError),
        ("a[-n - 1] = 1", IndexError),
        ("a[n << 61] = 1", IndexError),
        ("x = (1.0, 2.0)[n]", IndexError),
        ("x = v.x / v.y", ZeroDivisionError),
        ("x = (v / v.y).x", ZeroDivisionError),
        ("x = math.sqrt(-n)", ValueError),
        ("a[int(math.inf * n)] = 1", OverflowError),
        ("assert n < 2, f'{n} is {{large}}'", AssertionError),
        ("raise KeyError('no')", KeyError),
    ],
)
def test_a_fault_is_pythons_own_exception_with_the_line(module, line, error):
    authored, block = module(HEADING + line), np.zeros(9)
    with pytest.raises(error) as caught:
        authored.f(block[3:6], (1, 0), 3)
    assert f'{authored.__file__}", line {LINE}' in caught.value.args[0]
    with interpreted(), pytest.raises(error):
        authored.f(block[3:6], (1, 0), 3)
    assert not block.any()


@compiled
def fill(grid: Array[Array[float]], row: int, column: int) -> None:
    grid[row, column] = 1


def test_each_dimension_is_checked():
    with pytest.raises(IndexError, match="Index 3 is outside a length of 3"):
        fill(np.zeros((4, 3)), 0, 3)


@pytest.mark.parametrize(
    "grid",
    [
        np.zeros((2, 2), np.float32),
        np.zeros((2, 4))[:, ::2],
        np.broadcast_to(np.zeros((2, 2)), (2, 2)),
        [[0.0, 0.0]],
    ],
)
def test_a_write_that_would_be_lost_is_refused(grid):
    with pytest.raises(ValueError, match="read-only"):
        fill(grid, 0, 0)
    with interpreted(), pytest.raises(ValueError, match="read-only"):
        fill(grid, 0, 0)


@pytest.mark.parametrize(
    "arguments",
    [(np.zeros(4), 0, 0), (None, 0, 0), ("ab", 0, 0), (np.eye(2), 0.5, 0), (np.eye(2), 0, 2**63)],
)
def test_wrong_arguments_are_named(arguments):
    with pytest.raises(InvalidTypeError, match=r"(grid|row|column) must be"):
        fill(*arguments)


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("(x)", "x needs an annotation"),
        ("(x: list)", "cannot take list"),
        ("(x: np.ndarray)", "Array[...]"),
        ("(x: Array[float]) -> Array[float]", "cannot return an array"),
        ("(x: float) -> int", "Expected int here, not float"),
    ],
)
def test_a_wrong_signature_is_refused(module, heading, words):
    with pytest.raises(CompileError, match="line 2") as caught:
        module(f"@compiled\ndef f{heading}:\n    return x").f.prepare()
    assert words in str(caught.value)


def test_code_is_compiled_once_and_again_when_a_helper_or_a_constant_changes(
    module, monkeypatch, tmp_path
):
    monkeypatch.setenv("ECSPHYS_CACHE_DIR", str(tmp_path / "cache"))
    made, make = [], native.object_code
    monkeypatch.setattr(native, "object_code", lambda *job: made.append(1) or make(*job))
    text = "K = {}\ndef g(x): return x {} K\n@compiled\ndef f(x: int) -> int: return g(x)"
    for constant, sign, expected, count in (
        (2, "+", 7, 1), (2, "+", 7, 1), (3, "+", 8, 2), (3, "*", 15, 3), (2, "+", 7, 3),
    ):  # fmt: skip
        monkeypatch.setattr(native, "_addresses", {})
        assert module(text.format(constant, sign)).f(5) == expected
        assert len(made) == count


def test_a_program_calls_nothing_outside_itself():
    """A shipped library has no C library behind it."""
    from ecsphys.jit.targets import Target
    from tests.compiler.test_language import elementary, float_operator

    for function in (elementary, float_operator, fill):
        code = native.object_code(function._routine.program, Target("generic"))
        assert not any(name in code for name in (b"floor", b"fmod", b"memset", b"sqrt", b"pow"))


def test_print_works_in_python(module, capsys):
    with interpreted():
        module(HEADING + "print(a[1], v.length)").f([1, 2], (3, 4), 0)
    assert capsys.readouterr().out == "2.0 5.0\n" and not routines.mode.in_python
