"""`--bubble-down-memory-space-casts`: accesses and views use a memref in its own space, not cast to the default one."""

from __future__ import annotations

from pyopt.dialects import memref, vector
from pyopt.dialects.memref.layouts import any_rank_type
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


@declare_pass("bubble-down-memory-space-casts", title="BubbleDownMemorySpaceCasts")
def bubble_down_casts(root: Op) -> None:
    """Move casts to the default memory space past the ops that use them."""
    apply_greedily(root, patterns)


def _before_cast(value: Value) -> Value | None:
    cast = value.defined_by(memref.MemorySpaceCast)
    return cast.source if cast and any_rank_type(value.type).memory_space is None else None


@patterns(memref.Load, memref.Store, vector.Load, vector.Store, vector.TransferRead, vector.TransferWrite)
@patterns(vector.MaskedLoad, vector.MaskedStore, vector.ExpandLoad, vector.CompressStore, vector.Gather, vector.Scatter)
def access_source(op: Op, b: Rewriter) -> bool:
    """load(cast(m))  ->  load(m)"""
    position = int(isinstance(op, memref.Store | vector.Store | vector.TransferWrite))
    if (source := _before_cast(op.operands[position])) is None:
        return False
    with b.modifying(op):
        op.set_operand(position, source)
    return True


@patterns(memref.AssumeAlignment, memref.Cast, memref.CollapseShape, memref.ExpandShape, memref.ReinterpretCast)
@patterns(memref.Reshape, memref.SubView, memref.Transpose)
def view_source(op: Op, b: Rewriter) -> bool:
    """view(cast(m))  ->  cast(view(m))"""
    if (source := _before_cast(op.operands[0])) is None:
        return False
    type = any_rank_type(op.results[0].type)
    own_type = type.replace(memory_space=any_rank_type(source.type).memory_space)
    view = b.emit(op.create([source, *op.operands[1:]], [own_type], op.properties, op.attributes, loc=op.loc))
    b.replace_with(op, memref.MemorySpaceCast(view, type))
    return True
