"""The text of one LLVM function, as it is written.

A program takes one pointer, to eight-byte cells. The first say how it failed, if it did: the number
of a `Site`, and the values for that site's message.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    Kind,
    Number,
    Refusal,
    Value,
    parts_of,
)
from ecsphys.compiler.source import Place, is_ours

MOST_DETAILS = 3
FAULT_CELLS = 1 + MOST_DETAILS
MOST_LINES = 200_000
"""Inlining can multiply a program's size. LLVM takes about a minute for this many."""


class Site(NamedTuple):
    """Somewhere that a program can fail."""

    error: type[BaseException]
    message: str  # with {} for each detail
    details: tuple[Number, ...]
    place: Place | None


def number(value: bool | int | float) -> Value:
    if isinstance(value, bool):
        return Value(BOOL, (str(value).lower(),), value)
    if isinstance(value, float):
        return Value(FLOAT, ("0x" + struct.pack(">d", value).hex(),), value)
    if not -(2**63) <= value < 2**63:
        raise Refusal(f"{value} does not fit the 64 bits of a compiled int.")
    return Value(INT, (str(value),), value)


class Builder:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.stack: list[str] = []
        self.faults: list[str] = []
        self.declarations: dict[str, None] = {}
        self.sites: list[Site] = []
        self.places: list[Place] = []
        """Where each function that is being inlined has got to, innermost last."""
        self.reachable = True
        self._count = 0
        self._entered: set[str] = set()

    @property
    def place(self) -> Place | None:
        """The innermost line that the author wrote."""
        return next((each for each in self.places[::-1] if not is_ours(each.function)), None)

    def label(self) -> str:
        self._count += 1
        if self._count > MOST_LINES:
            raise Refusal("With every call inlined, this is too large. Call big helpers in a loop.")
        return f"v{self._count}"

    def emit(self, instruction: str) -> str:
        name = f"%{self.label()}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def make(self, kind: Number, instruction: str) -> Value:
        return Value(kind, (self.emit(instruction),))

    def intrinsic(self, kind: Number, name: str, value: Value) -> Value:
        (given,) = parts_of(value.kind)
        self.declarations[f"declare {kind.llvm} @llvm.{name}({given})"] = None
        return self.make(kind, f"call {kind.llvm} @llvm.{name}({given} {value.operand})")

    def select(self, condition: Value, chosen: Value, otherwise: Value) -> Value:
        """One of two values of the same type."""
        parts = zip(parts_of(chosen.kind), chosen.parts, otherwise.parts, strict=True)
        picks = (f"select i1 {condition.operand}, {t} {a}, {t} {b}" for t, a, b in parts)
        return Value(chosen.kind, tuple(map(self.emit, picks)))

    def allocate(self, kind: Kind) -> tuple[str, ...]:
        """Room on the stack, which starts as zeros: so an array in it starts empty."""
        addresses = tuple(f"%{self.label()}" for _ in parts_of(kind))
        for address, part in zip(addresses, parts_of(kind), strict=True):
            self.stack += (
                f"{address} = alloca {part}",
                f"store {part} zeroinitializer, ptr {address}",
            )
        return addresses

    def load(self, kind: Kind, addresses: Sequence[str]) -> Value:
        places = zip(parts_of(kind), addresses, strict=True)
        return Value(kind, tuple(self.emit(f"load {part}, ptr {at}") for part, at in places))

    def store(self, value: Value, addresses: Sequence[str]) -> None:
        places = zip(parts_of(value.kind), value.parts, addresses, strict=True)
        self.lines += (f"store {part} {operand}, ptr {at}" for part, operand, at in places)

    def offset(self, address: str, distance: int | str) -> str:
        return self.emit(f"getelementptr inbounds i8, ptr {address}, i64 {distance}")

    def jump(self, label: str) -> None:
        if self.reachable:
            self.lines.append(f"br label %{label}")
            self._entered.add(label)
            self.reachable = False

    def branch(self, condition: Value, then: str, otherwise: str) -> None:
        if condition.constant is not None:
            self.jump(then if condition.constant else otherwise)
        elif self.reachable:
            self.lines.append(f"br i1 {condition.operand}, label %{then}, label %{otherwise}")
            self._entered |= {then, otherwise}
            self.reachable = False

    def begin(self, label: str) -> bool:
        """Start a block, into which the last one falls. Returns whether anything can reach it."""
        self.jump(label)
        self.reachable = label in self._entered
        if self.reachable:
            self.lines.append(f"{label}:")
        return self.reachable

    def require(
        self, holds: Value, error: type[BaseException], message: str, *details: Value
    ) -> None:
        """Leave the program with an error, unless something holds."""
        if holds.constant:
            return
        kinds = tuple(each.kind for each in details if isinstance(each.kind, Number))
        self.sites.append(Site(error, message, kinds, self.place))
        fails, passes = self.label(), self.label()
        self.faults += f"{fails}:", f"store i64 {len(self.sites)}, ptr %cells"
        for index, (kind, detail) in enumerate(zip(kinds, details, strict=True), 1):
            cell = f"%{self.label()}"
            self.faults.append(f"{cell} = getelementptr i64, ptr %cells, i64 {index}")
            self.faults.append(f"store {kind.llvm} {detail.operand}, ptr {cell}")
        self.faults.append("br label %failed")
        self.lines += (
            f"br i1 {holds.operand}, label %{passes}, label %{fails}, !prof !0",
            f"{passes}:",
        )

    def halt(self) -> None:
        """Nothing comes after a fault that is certain."""
        self.lines.append("unreachable")
        self.reachable = False
