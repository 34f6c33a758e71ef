"""Printing a vector becomes loops that print its elements: ( ( 1, 2 ), ( 3, 4 ) )"""

from __future__ import annotations

import math

from pyopt.conversions.vector.to_scf.steps import scaled
from pyopt.dialects import arith, scf, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.common import vector_type
from pyopt.ir.core import Region, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import IntegerType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


def _in_whole_bytes(b: Rewriter, value: Value) -> Value:
    """LLVM picks elements of other widths badly at run time."""
    type, element = vector_type(value), value.type.scalar
    if not isinstance(element, IntegerType):
        return value
    width = 1 << (max(element.width, 8) - 1).bit_length()
    value = b.emit(vector.BitCast(value, type.with_element(IntegerType(element.width))))
    if width > element.width:
        extension = arith.ExtUI if element.width == 1 or element.signedness == "u" else arith.ExtSI
        value = b.emit(extension(value, type.with_element(IntegerType(width))))
    return b.emit(vector.BitCast(value, type.with_element(IntegerType(width, element.signedness))))


def _enter_list(b: Rewriter, type: VectorType, dim: int) -> Value:
    """Go on at the start of a loop between parentheses, with a comma after each item but the last."""
    lower, upper, step = (index_value(b, bound) for bound in (0, type.shape[dim], 1))
    upper = scaled(b, upper) if type.scalable[dim] else upper
    last = b.emit(arith.SubI(upper, step))
    b.insert(vector.Print(None, "open"))
    loop = b.insert(scf.For.build(lower, upper, step))
    b.insert(vector.Print(None, "close"))
    (index,) = loop.body.arguments
    b.at_start(loop.body.entry)
    guard = b.insert(scf.If(b.emit(arith.CmpI("ult", index, last)), [], Region(), Region()))
    b.add_block(guard.then_region)
    b.insert(vector.Print(None, "comma"))
    b.insert(scf.Yield([]))
    b.at_start(loop.body.entry)
    return index


@patterns(vector.Print)
def print_elements(op: vector.Print, b: Rewriter) -> bool:
    type = op.source and op.source.type
    if not (op.source and isinstance(type, VectorType)) or (type.rank > 1 and type.is_scalable):
        return False
    flat = _in_whole_bytes(b, op.source)
    if type.rank != 1:
        flat = b.emit(vector.ShapeCast(flat, VectorType((type.element_count,), flat.type.scalar)))
    listed, number = type if type.rank else vector_type(flat), None
    with b.before(op):
        indices = [_enter_list(b, listed, dim) for dim in range(listed.rank)]
        for dim in reversed(range(listed.rank)):
            term = b.emit(arith.MulI(index_value(b, math.prod(listed.shape[dim + 1 :])), indices[dim]))
            number = b.emit(arith.AddI(number, term)) if number else term
        assert number
        b.insert(vector.Print(b.emit(vector.Extract.build(flat, [number])), "no_punctuation"))
    b.replace_with(op, vector.Print(None, op.punctuation))
    return True
