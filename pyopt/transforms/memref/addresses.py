"""Moves the subscripts of accesses into subviews, so that the arithmetic on addresses can be shared and hoisted."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import memref, vector
from pyopt.dialects.affine.compose import S0, S1, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


@patterns(memref.Load, memref.Store, vector.TransferRead, vector.TransferWrite)
def access_at_origin(op: memref.Load | memref.Store | vector.TransferRead | vector.TransferWrite, b: Rewriter) -> bool:
    """m[i]  ->  subview(m, i)[0]"""
    is_element = isinstance(op, memref.Load | memref.Store)
    position = int(isinstance(op, memref.Store | vector.TransferWrite))
    buffer, offsets = op.operands[position], with_constants(op.indices)
    if not isinstance(buffer.type, MemRefType) or not buffer.type.strided or all(offset == 0 for offset in offsets):
        return False
    ones = [1] * len(offsets)
    sizes: Sequence[Mixed] = ones
    if not is_element:
        whole = b.insert(memref.ExtractStridedMetadata.build(buffer)).known_metadata()[1 : 1 + len(offsets)]
        sizes = [folded_apply(b, S0 - S1, pair) for pair in zip(whole, offsets, strict=True)]
    view = b.emit(memref.SubView.build(buffer, offsets, sizes, ones))
    with b.modifying(op):
        op.set_operand(position, view)
        op.indices = [index_value(b, 0)] * len(offsets)
    return True
