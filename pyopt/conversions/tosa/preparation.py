"""Rewrites within TOSA that come before `--lower-tosa`: they leave only what the lowerings take, and speed it up."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.dialects import tosa
from pyopt.dialects.tosa.base import constant_numbers, constant_scalar
from pyopt.dialects.tosa.constants import filled, shape_constant
from pyopt.dialects.tosa.shapes import are_known, shape_of
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I8, I32, IntegerType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tosa.ranks import of_one_rank

shape_patterns = PatternSet()
patterns = PatternSet()

_ON_SIZES: dict[type[Op], Callable[..., int]] = {
    tosa.AddShape: operator.add,
    tosa.SubShape: operator.sub,
    tosa.MulShape: operator.mul,
    tosa.DivFloorShape: operator.floordiv,
    tosa.DivCeilShape: lambda dividend, divisor: -(-dividend // divisor),
    tosa.ModShape: operator.mod,
    tosa.MaxShape: max,
    tosa.MinShape: min,
    tosa.Exp2Shape: lambda exponent: 1 << min(exponent, 64),
    tosa.Log2FloorShape: lambda size: size.bit_length() - 1,
    tosa.Log2CeilShape: lambda size: (size - 1).bit_length(),
}


def _sizes_given_by(op: tosa.ShapeOp) -> Sequence[int] | None:
    if isinstance(op, tosa.Dim):
        shape = shape_of(op.input)
        return [shape[op.axis]] if shape and are_known(shape[op.axis]) else None
    operands = [numbers for numbers in map(constant_numbers, op.operands) if numbers is not None]
    if isinstance(op, tosa.ConstShape) or len(operands) < len(op.operands):
        return None
    if isinstance(op, tosa.ConcatShape):
        return [size for sizes in operands for size in sizes]
    if isinstance(op, tosa.SliceShape):
        sizes, (start,), (count,) = operands
        return sizes[start : start + count]
    try:
        return list(map(_ON_SIZES[type(op)], *operands))
    except (ZeroDivisionError, ValueError):
        raise op.error("has no result for these sizes") from None


@shape_patterns(tosa.ShapeOp)
def evaluate_shape(op: tosa.ShapeOp, rewriter: Rewriter) -> bool:
    sizes = _sizes_given_by(op)
    if sizes is None:
        return False
    if any(size.bit_length() > 63 for size in sizes):
        raise op.error("gives a size that does not fit 64 bits")
    rewriter.replace(op, shape_constant(rewriter, sizes))
    return True


def _centred(b: Rewriter, value: Value, zero_point: Value) -> Value:
    wide, zero = (b.emit(tosa.Cast(each, each.type.with_element(I32))) for each in (value, zero_point))
    wide, zero = of_one_rank(b, wide, zero)
    return b.emit(tosa.Sub(wide, zero, wide.type))


@patterns(tosa.Weighted, tosa.MatMul, tosa.AvgPool2D)
def fix_zero_points(op: tosa.TosaOp, rewriter: Rewriter) -> bool:
    """Only bytes may have a zero point other than 0. Those that come at run time are subtracted beforehand."""
    *tensors, first, second = op.operands
    unknown = [zero for zero in (first, second) if constant_scalar(zero) is None]
    if not unknown or None in map(shape_of, op.operands):
        return False
    if all(zero.type.scalar is not I8 for zero in unknown):
        zeros = [filled(rewriter, 0, zero.type.scalar) if zero in unknown else zero for zero in (first, second)]
    elif not isinstance(op, tosa.AvgPool2D) and isinstance(op.results[0].type.scalar, IntegerType):
        tensors[:2] = _centred(rewriter, tensors[0], first), _centred(rewriter, tensors[1], second)
        zeros = [filled(rewriter, 0, I32)] * 2
    else:
        return False
    with rewriter.modifying(op):
        op.set_operands([*tensors, *zeros])
    return True
