"""A function and all that it calls, as the text of an LLVM module with one C entry point.

The entry point takes the address of eight-byte cells: the fault (see `builder.py`), the arguments'
parts, and room for the result's. Python calls `void f(cells)`.

A kernel calls a *callback* with `jit.call(address, row, cells, index, 0)`. The row and the index
are then the function's first two arguments.
"""

import hashlib
from collections.abc import Sequence
from types import FunctionType
from typing import NamedTuple

from ecsphys.compiler.arithmetic import convert
from ecsphys.compiler.builder import FAULT_CELLS, Builder, Site
from ecsphys.compiler.kinds import Kind, Refusal, Value, parts_of
from ecsphys.compiler.source import Place, start_of
from ecsphys.compiler.statements import Lessons, Translator
from ecsphys.errors import CompileError

FIRST_ARGUMENT = FAULT_CELLS

_CALLBACK = (
    "i32 @SYMBOL(ptr %unused, ptr %also_unused, ptr %row, i64 %address, i64 %index, i64 %spare)"
)
_MODULE = """\
define {heading} #0 {{
{body}
}}
{declarations}
attributes #0 = {{ nounwind "no-builtins" "no-stack-arg-probe" }}
!0 = !{{!"branch_weights", i32 100000, i32 1}}
!1 = !{{}}
!2 = !{{!3}}
!3 = !{{!"stored", !4}}
!4 = !{{!"memory"}}
"""


class Program(NamedTuple):
    symbol: str
    text: str
    sites: list[Site]


def translate(
    function: FunctionType,
    arguments: dict[str, Kind],
    result: Kind,
    author: FunctionType,
    is_callback: bool,
) -> Program:
    """Raises CompileError. `author` is blamed where no line of an author's own is at fault."""
    lessons = Lessons(are_new=True)
    while lessons.are_new:
        b, lessons.are_new = Builder(), False
        try:
            _write(b, Translator(b, lessons, function, ()), arguments, result, is_callback)
        except Refusal as refusal:
            if not lessons.are_new:
                raise refused(author, refusal, b.place) from None
    heading, leave = "void @SYMBOL(ptr %cells)", "ret void"
    if is_callback:
        heading, leave = _CALLBACK, "ret i32 0"
        b.stack.insert(0, "%cells = inttoptr i64 %address to ptr")
    body = "\n".join([*b.stack, *b.lines, leave, *b.faults, "failed:", leave])
    text = _MODULE.format(heading=heading, body=body, declarations="\n".join(b.declarations))
    symbol = f"ecsphys_{hashlib.sha256(text.encode()).hexdigest()[:24]}"
    return Program(symbol, text.replace("SYMBOL", symbol), b.sites)


def refused(author: FunctionType, refusal: Refusal, place: Place | None = None) -> CompileError:
    where = place or start_of(author)
    return CompileError(f"Cannot compile {author.__qualname__}. {refusal}\n{where}")


def _write(
    b: Builder, translator: Translator, arguments: dict[str, Kind], result: Kind, is_callback: bool
) -> None:
    values, cell = {}, FIRST_ARGUMENT
    registers = ["%row", "%index"] if is_callback else []
    for name, kind in arguments.items():
        if registers:
            values[name] = Value(kind, (registers.pop(0),))
        else:
            values[name] = b.load(kind, _cells(b, cell, kind))
            cell += len(parts_of(kind))
    b.store(convert(b, translator.run(values), result), _cells(b, cell, result))


def _cells(b: Builder, first: int, kind: Kind) -> Sequence[str]:
    return [b.offset("%cells", 8 * (first + index)) for index in range(len(parts_of(kind)))]
