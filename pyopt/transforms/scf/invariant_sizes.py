"""Gives an op in a loop the greatest size that it has in any iteration, so that it could leave the loop."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache

from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import memref, tensor
from pyopt.dialects.affine.compose import difference_of, folded_apply
from pyopt.dialects.tensor.results import result_sizes
from pyopt.dialects.tensor.sizes import padding_outside
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op, Value
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.memref.relocation import use_view


def greatest_over(b: Builder, entry: Mixed, variables: Collection[Value]) -> Mixed | None:
    """A bound of `entry` that depends on none of `variables`."""

    @cache
    def is_fixed(value: Value) -> bool:
        return value not in variables and (value.op is None or all(map(is_fixed, value.op.operands)))

    if isinstance(entry, int) or is_fixed(entry):
        return entry
    facts = Facts(is_given=is_fixed)
    bound = facts.greatest(facts.of(entry))
    return None if bound is None else folded_apply(b, *bound)


def _all_greatest(b: Builder, entries: Sequence[Mixed], variables: Collection[Value]) -> list[Mixed] | None:
    bounds = [greatest_over(b, entry, variables) for entry in entries]
    return None if None in bounds else [bound for bound in bounds if bound is not None]


def make_independent(
    op: tensor.Empty | tensor.Pad | memref.Alloca, b: Rewriter, variables: Collection[Value]
) -> Op | Declined:
    """op(sizes)  ->  op(greatest sizes)[sizes].  Gives the slice, or `op` if its sizes are fixed already."""
    b.before(op)
    entries = [*op.low, *op.high] if isinstance(op, tensor.Pad) else op.sizes
    bounds = _all_greatest(b, entries, variables)
    if bounds is None:
        return Declined("no bound is known for one of its sizes")
    if bounds == entries:
        return op
    if isinstance(op, tensor.Pad):
        return _pad_by(op, b, bounds[: len(op.low)], bounds[len(op.low) :])
    if isinstance(op, tensor.Empty):
        whole = b.emit(tensor.Empty.build(bounds, op.result.type.scalar, tensor.type_of(op.result).encoding))
        return b.replace_with(op, tensor.ExtractSlice.build(whole, Slice.whole(entries), op.result.type))
    if op.type.layout:
        return Declined("it has a layout")
    whole = b.emit(memref.Alloca(op.type.with_shape(static_part(bounds)), dynamic_part(bounds), alignment=op.alignment))
    part = b.insert(memref.SubView.build(whole, *Slice.whole(entries)))
    use_view(op.memref, part.result, b)
    return part


def _pad_by(op: tensor.Pad, b: Rewriter, low: Sequence[Mixed], high: Sequence[Mixed]) -> Op | Declined:
    if not op.uniform_value:
        return Declined("its padding depends on the place")
    whole = tensor.Pad.with_value(op.source, low, high, padding_outside(b, op))
    whole.nofold = op.nofold
    b.insert(whole)
    sizes = result_sizes(b, op.result)
    offsets = [difference_of(b, new, old) for new, old in zip(low, op.low, strict=True)]
    part = Slice.whole(sizes)._replace(offsets=offsets)
    return b.replace_with(op, tensor.ExtractSlice.build(whole.result, part, op.result.type))
