"""The folds of linalg ops."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects.memref.folds import bypass_casts
from pyopt.dialects.tensor.folds import resized_splat
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.types import INDEX
from pyopt.rewrite.folding import Constants, Folded, folds


@folds(linalg.SegmentedOp, linalg.Softmax)
def look_through_buffer_casts(op: Op, constants: Constants) -> Folded:
    """op(memref.cast(x))  ->  op(x)"""
    return bypass_casts(op)


@folds(linalg.Index)
def index_of_single_trip(op: linalg.Index, constants: Constants) -> Folded:
    """index(loop)  ->  0, if the loop runs once"""
    parent = op.parent
    is_single = isinstance(parent, linalg.StructuredOp) and parent.static_trip_counts()[op.dim] == 1
    return IntegerAttr(0, INDEX) if is_single else None


@folds(linalg.Transpose)
def transpose_in_order(op: linalg.Transpose, constants: Constants) -> Folded:
    """transpose(x, identity)  ->  x"""
    in_order = op.permutation == tuple(range(len(op.permutation)))
    return op.input if in_order and op.results and op.input.type is op.init.type else None


@folds(linalg.Relayout)
def relayout_of_splat(op: linalg.Relayout, constants: Constants) -> Folded:
    """pack(dense<c>, padding c)  ->  dense<c>,  and likewise unpack"""
    splat = resized_splat(constants[0], op.result.type)
    if splat and isinstance(op, linalg.Pack) and op.padding_value:
        return splat if splat.splat and constant_of(op.padding_value) is splat.splat else None
    return splat
