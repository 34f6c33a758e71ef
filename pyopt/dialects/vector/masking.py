"""Building ops under a mask that may be absent."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.combiners import COMBINERS
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.types import FloatType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter


def accumulated(b: Builder, kind: str, value: Value, acc: Value, mask: Value | None, flags: Flags = NO_FLAGS) -> Value:
    """`value` combined with `acc` in the lanes of `mask`, and `acc` in the others."""
    for_integers, for_floats = COMBINERS[kind]
    if isinstance(value.type.scalar, FloatType):
        assert for_floats
        total = b.fold(for_floats(value, acc, flags))
    else:
        assert for_integers
        total = b.fold(for_integers(value, acc))
    return b.emit(arith.Select(mask, total, acc)) if mask else total


def outside_mask(op: Op, rewriter: Rewriter) -> tuple[Op, Value | None]:
    """The op to replace, which is the `vector.mask` around `op` if there is one, and that mask."""
    outer = op.parent if isinstance(op.parent, vector.Mask) else None
    rewriter.before(outer or op)
    return (outer, outer.mask) if outer else (op, None)


def masked(b: Builder, op: Op, mask: Value | None) -> Value:
    """Insert an op of one result, inside a `vector.mask` if there is a mask."""
    return under_mask(b, op, mask).results[0]


def under_mask(b: Builder, op: Op, mask: Value | None) -> Op:
    """Like `masked`, for any number of results. Gives the outer op."""
    if mask is None:
        return b.insert(op)
    outer = b.insert(vector.Mask(mask, types_of(op.results), Region()))
    with b.after(outer):
        b.add_block(outer.body)
        b.insert(vector.Yield(b.insert(op).results))
    return outer
