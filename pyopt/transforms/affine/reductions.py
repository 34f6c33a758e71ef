"""The values that a loop carries only to combine something into them."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import affine
from pyopt.dialects.arith.combiners import combining_kind
from pyopt.ir.core import Op, Value


class Reduction(NamedTuple):
    """Each iteration yields `combiner(carried, term)`."""

    combiner: Op
    #: A key of `arith.combiners.COMBINERS`.
    kind: str
    term: Value


def reductions_of(loop: affine.For) -> list[Reduction] | None:
    """One for each carried value; None if one of those is anything else."""
    found = []
    for carried, yielded in zip(loop.iter_args, loop.yielded, strict=True):
        combiner = yielded.op
        kind = combiner and combining_kind(combiner)
        if not (combiner and kind and carried.users == [combiner] and yielded.has_one_use):
            return None
        (term,) = [operand for operand in combiner.operands if operand is not carried]
        found.append(Reduction(combiner, kind, term))
    return found
