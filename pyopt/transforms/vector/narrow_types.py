"""Conversions of integers narrower than a byte become shifts and shuffles of whole bytes. For little-endian targets."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I8, FloatType, IntegerType, Type, is_signless_integer
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


def _width(value: Value) -> int:
    element = value.type.scalar
    return element.bits if isinstance(element, IntegerType | FloatType) else 0


def _with_number(b: Builder, op_class: type[arith.IntBinary], value: Value, number: int) -> Value:
    return b.emit(op_class(value, b.emit(arith.Constant.of(number, value.type))))


def _resized(b: Builder, value: Value, type: Type, extension: type[arith.Cast]) -> Value:
    if value.type is type:
        return value
    is_narrower = isinstance(type.scalar, IntegerType) and type.scalar.width < _width(value)
    return b.emit((arith.TruncI if is_narrower else extension)(value, type))


def _fills_bytes(narrow: Value, wide: Value, widths: Sequence[int]) -> bool:
    if not shape_of(narrow) or vector_type(narrow).is_scalable or _width(narrow) not in widths:
        return False
    return _width(wide) > 0 and _width(wide) % 8 == 0 and shape_of(narrow)[-1] * _width(narrow) % 8 == 0


def _signed_field(b: Builder, packed: Value, start: int, width: int) -> Value:
    above = 8 - width - start
    return _with_number(b, arith.ShRSI, _with_number(b, arith.ShLI, packed, above) if above else packed, 8 - width)


def _unsigned_field(b: Builder, packed: Value, start: int, width: int) -> Value:
    lowered = _with_number(b, arith.ShRUI, packed, start) if start else packed
    return lowered if start + width == 8 else _with_number(b, arith.AndI, lowered, (1 << width) - 1)


@patterns(arith.ExtSI, arith.SIToFP, arith.ExtUI, arith.UIToFP, benefit=2)
def widen_fields(op: arith.Cast, b: Rewriter) -> bool:
    """Each byte holds two or four whole elements."""
    if not _fills_bytes(op.input, op.result, (2, 4)):
        return False
    width, (*outer, count) = _width(op.input), shape_of(op.input)
    packed = b.emit(vector.BitCast(op.input, VectorType((*outer, count * width // 8), I8)))
    field = _signed_field if isinstance(op, arith.ExtSI | arith.SIToFP) else _unsigned_field
    fields = [field(b, packed, start, width) for start in range(0, 8, width)]
    while half := len(fields) // 2:
        fields = [b.emit(vector.Interleave(*pair)) for pair in zip(fields[:half], fields[half:], strict=True)]
    return replace(op, fields[0] if fields[0].type is op.result.type else type(op)(fields[0], op.result.type), b)


@patterns(arith.TruncI, benefit=2)
def pack_nibbles(op: arith.TruncI, b: Rewriter) -> bool:
    if not _fills_bytes(op.result, op.input, (4,)):
        return False
    even, odd = b.insert(
        vector.Deinterleave(_resized(b, op.input, op.input.type.with_element(I8), arith.ExtUI))
    ).results
    packed = b.emit(arith.OrI(_with_number(b, arith.AndI, even, 15), _with_number(b, arith.ShLI, odd, 4)))
    return replace(op, vector.BitCast(packed, op.result.type), b)


@patterns(vector.Transpose)
def transpose_bytes(op: vector.Transpose, b: Rewriter) -> bool:
    if not is_signless_integer(op.source.type.scalar) or _width(op.source) >= 8:
        return False
    wide = b.emit(arith.ExtSI(op.source, op.source.type.with_element(I8)))
    return replace(op, arith.TruncI(b.emit(vector.Transpose.build(wide, op.permutation)), op.result.type), b)


class _Bits(NamedTuple):
    """Some bits of one element of the source, and where they go in an element of the result."""

    element: int = 0
    start: int = 0
    end: int = 0
    place: int = 0


def _regrouped(b: Builder, cast: vector.BitCast, holder: Value) -> Value:
    """The result of `cast`, in the type of the elements of `holder`, whose low bits are those of its source."""
    old, new, (count,) = _width(cast.source), _width(cast.result), shape_of(cast.result)
    pieces: list[list[_Bits]] = [[] for _ in range(count)]
    for first, last in pairwise(sorted({*range(0, count * new + 1, old), *range(0, count * new + 1, new)})):
        pieces[first // new].append(_Bits(first // old, first % old, first % old + last - first, first % new))
    type, total = VectorType((count,), holder.type.scalar), None
    for round in zip_longest(*pieces, fillvalue=None):
        parts = [each or _Bits(place=new) for each in round]
        value = b.emit(vector.Shuffle(holder, holder, tuple([each.element for each in parts])))
        masks = [(1 << each.end) - (1 << each.start) for each in parts]
        shifts = [each.start for each in parts], [each.place % _width(holder) for each in parts]
        for op_class, numbers in zip((arith.AndI, arith.ShRUI, arith.ShLI), (masks, *shifts), strict=True):
            value = b.emit(op_class(value, b.emit(arith.Constant(DenseElementsAttr.of_numbers(type, numbers)))))
        total = b.emit(arith.OrI(total, value)) if total else value
    assert total
    return total


def _can_regroup(cast: vector.BitCast, holder: Value, final: Value) -> bool:
    are_integers = all(is_signless_integer(each.type.scalar) for each in (holder, cast.result, final))
    if not are_integers or len(shape_of(final)) != 1 or vector_type(final).is_scalable:
        return False
    return _width(final) % 8 == 0 and _width(cast.result) <= _width(holder)


@patterns(vector.BitCast)
def bitcast_of_truncation(op: vector.BitCast, b: Rewriter) -> bool:
    truncation = op.source.defined_by(arith.TruncI)
    if truncation is None or not _can_regroup(op, truncation.input, op.result):
        return False
    return replace(op, _resized(b, _regrouped(b, op, truncation.input), op.result.type, arith.ExtUI), b)


@patterns(arith.ExtUI, arith.ExtSI)
def extension_of_bitcast(op: arith.Cast, b: Rewriter) -> bool:
    cast = op.input.defined_by(vector.BitCast)
    if cast is None or not _can_regroup(cast, cast.source, op.result):
        return False
    value = _regrouped(b, cast, cast.source)
    if isinstance(op, arith.ExtSI) and (spare := _width(cast.source) - _width(cast.result)):
        value = _with_number(b, arith.ShRSI, _with_number(b, arith.ShLI, value, spare), spare)
    return replace(op, _resized(b, value, op.result.type, type(op)), b)
