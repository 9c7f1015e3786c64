"""Many cases in one call, which must give what each gave by itself.

A world hands over thousands at a time, and a different number in every step. That finds a buffer
of fixed size, a narrow index, and whatever is left over from the last call.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ecsphys.algorithms.builtin import has_fuller
from ecsphys.algorithms.outputs import BadOutputError
from ecsphys.algorithms.registry import SLOTS, SlotName
from ecsphys.testing.search import Case, ConformanceError, factory_of

C = TypeVar("C", bound=Case)

KINDS = 60
"""How many different cases make up a batch."""
SIZES = (5000, 7, 300)


def check_in_bulk(
    slot: SlotName,
    given: Any,
    cases: Sequence[C],
    answer: Callable[[Any, list[C]], Any],
    tolerance: float,
    method: str = "",
) -> None:
    """`answer(algorithm, cases)` gives a row of numbers for each case, from one call."""
    __tracebackhide__ = True
    factory, cases = factory_of(slot, given), cases[-KINDS:]
    algorithm = factory()
    if not cases or not (method or has_fuller(algorithm, slot)):
        return
    failure = f"{type(algorithm).__name__} fails as a {slot}. {method or SLOTS[slot].fuller}()"
    alone = np.concatenate([answer(factory(), [case]) for case in cases])
    for turn, size in enumerate(SIZES):
        chosen = (turn + np.arange(size)) % len(cases)
        try:
            found = answer(algorithm, [cases[index] for index in chosen.tolist()])
        except BadOutputError as error:
            raise ConformanceError(f"{failure} was given {size:,} at once. {error}") from None
        except Exception as error:
            raise ConformanceError(f"{failure} raised {error!r} for {size:,} at once.") from error
        wrong = ~np.isclose(found, alone[chosen], rtol=0.0, atol=tolerance).all(axis=1)
        if wrong.any():
            row, history = int(wrong.argmax()), ", after other calls," if turn else ""
            raise ConformanceError(
                f"{failure}{history} gave {found[row].tolist()} for number {row:,} of {size:,},"
                f" but {alone[chosen[row]].tolist()} for it alone.\n\n{cases[chosen[row]].code()}"
            )
