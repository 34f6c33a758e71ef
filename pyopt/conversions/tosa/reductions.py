"""Lowers the ops that combine elements along an axis, and Fourier transforms."""

from __future__ import annotations

import math as real_math
from collections.abc import Callable, Sequence

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked, identities, is_arithmetic, widened
from pyopt.conversions.tosa.scalars import is_nan
from pyopt.dialects import arith, index, linalg, math, tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import cast_to, sizes_of
from pyopt.dialects.tosa.shapes import with_size
from pyopt.interfaces.mixed import dynamic_part, static_part, with_constants
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import BF16, F32, I1, I32, I64, FloatType, NumberType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.terms import Term

patterns = PatternSet()

#: What combines two integers, and two floats.
_COMBINERS: dict[type[Op], tuple[Callable[..., Op], Callable[..., Op] | None]] = {
    tosa.ReduceAll: (arith.AndI, None),
    tosa.ReduceAny: (arith.OrI, None),
    tosa.ReduceSum: (arith.AddI, arith.AddF),
    tosa.ReduceProduct: (arith.MulI, arith.MulF),
    tosa.ReduceMax: (arith.MaxSI, arith.MaximumF),
    tosa.ReduceMin: (arith.MinSI, arith.MinimumF),
}


def lowest(type: Type, b: TosaRewriter) -> float:
    """Where a search for the greatest element starts. MLIR's finite start hides an infinity."""
    assert isinstance(type, NumberType)
    if not isinstance(type, FloatType):
        return -(1 << type.bits - 1)
    return (
        -real_math.inf
        if b.for_running and type.format.specials == "ieee"
        else -type.format.to_float(type.format.largest)
    )


def _neutral(op: tosa.Reduction, type: Type, b: TosaRewriter) -> float:
    if isinstance(op, tosa.ReduceMax):
        return lowest(type, b)
    if isinstance(op, tosa.ReduceMin):
        return -lowest(type, b) - (not isinstance(type, FloatType))
    return isinstance(op, tosa.ReduceProduct | tosa.ReduceAll)


def _without_axis(op: tosa.Reduction | tosa.ArgMax, b: TosaRewriter) -> tuple[list[int], tuple[int, ...], list[Value]]:
    """The other axes, their shape, and their open sizes."""
    shape = tensor.type_of(op.input).shape
    axes = [axis for axis in range(len(shape)) if axis != op.axis]
    return axes, tuple([shape[axis] for axis in axes]), b.open_sizes(op.input, axes)


def _reduce(b: TosaRewriter, inputs: Sequence[Value], inits: Sequence[Value], axis: int) -> linalg.Reduce:
    operands = [*inputs, *inits]
    return linalg.Reduce(operands, [init.type for init in inits], linalg.empty_payload(operands), (axis,))


@patterns(tosa.Reduction)
def lower_reduction(op: tosa.Reduction, b: TosaRewriter) -> bool:
    element = op.output.type.scalar
    combiner = _COMBINERS[type(op)][isinstance(element, FloatType)]
    is_logical = isinstance(op, tosa.ReduceAll | tosa.ReduceAny)
    if combiner is None or not (are_ranked(op) and is_arithmetic(element)) or (is_logical and element is not I1):
        return False
    wide = F32 if isinstance(op, tosa.ReduceSum) and element is BF16 else element
    _, shape, sizes = _without_axis(op, b)
    start = b.filled(TensorType(shape, wide), sizes, _neutral(op, wide, b))
    if isinstance(op, tosa.ComparesFloats) and op.ignores_nan and isinstance(element, FloatType):
        reduced = _reduce_past_nans(op, b, combiner, start, sizes)
    else:
        nest = _reduce(b, [op.input], [start], op.axis)
        (reduced,) = b.complete(nest, lambda x, total: widened(x, wide).apply(combiner, total))
    if wide is not element:
        narrow = b.empty(TensorType(shape, element), sizes)
        reduced = b.parallel([reduced], narrow, identities(len(shape), 1), lambda x, _: x.cast(arith.TruncF, element))
    lengths = with_size([1] * len(shape), min(op.axis, len(shape) - 1), 2) if shape else ()
    type_with_axis = TensorType(with_size(tensor.type_of(op.input).shape, op.axis, 1), element)
    expanded = b.emit(b.expansion(reduced, groups_of_lengths(lengths), type_with_axis))
    b.replace(op, cast_to(b, expanded, op.output.type))
    return True


def _reduce_past_nans(
    op: tosa.Reduction, b: TosaRewriter, combiner: Callable[..., Op], start: Value, sizes: Sequence[Value]
) -> Value:
    """The result is a NaN only where all elements are."""

    def step(x: Term, _: Term, best: Term, only_nans: Term) -> Sequence[Term]:
        combined, skipped = x.apply(combiner, best), is_nan(x)
        return combined.unless(skipped, best), only_nans & skipped

    true = b.number(1, I1)
    flags = b.fill(b.empty(start.type.with_element(I1), sizes), true)
    best, only_nans = b.complete(_reduce(b, [op.input] * 2, [start, flags], op.axis), step)
    nan = b.number(real_math.nan, start.type.scalar)
    nans = b.fill(b.empty(start.type, sizes), nan)
    return b.emit(linalg.Select.build([only_nans, nans, best], b.empty(start.type, sizes), loc=b.loc))


@patterns(tosa.ArgMax)
def lower_argmax(op: tosa.ArgMax, b: TosaRewriter) -> bool:
    element, position = op.input.type.scalar, op.output.type.scalar
    if not (are_ranked(op) and is_arithmetic(element) and is_arithmetic(position)):
        return False

    def step(x: Term, best_index: Term, best: Term) -> Sequence[Term]:
        here = b.term(linalg.Index(op.axis)).cast(arith.IndexCast, position)
        if not x.is_float or op.ignores_nan:
            is_better = x.compare("ogt" if x.is_float else "sgt", best)
        else:
            # The first NaN wins.
            is_better = x.compare("ugt", best) & best.compare("ord", best)
        return (is_better.select(x, best), is_better.select(here, best_index))[::-1]

    axes, shape, sizes = _without_axis(op, b)
    outputs = (
        b.filled(TensorType(shape, position), sizes, 0),
        b.filled(TensorType(shape, element), sizes, lowest(element, b)),
    )
    rank = len(axes) + 1
    maps = [AffineMap.identity(rank), *[AffineMap.selecting(axes, rank)] * 2]
    iterators = [linalg.PARALLEL if axis in axes else linalg.REDUCTION for axis in range(rank)]
    indices, _ = b.complete(linalg.Generic.build([op.input], outputs, maps, iterators), step)
    b.replace(op, cast_to(b, indices, op.output.type))
    return True


def _as_float(number: Term, type: FloatType) -> Term:
    return number.cast(arith.IndexCastUI, I64 if type.bits > 32 else I32).cast(arith.UIToFP, type)


@patterns(tosa.Fourier)
def lower_fourier(op: tosa.Fourier, b: TosaRewriter) -> bool:
    """Each element of the result is its defining sum."""
    if not are_ranked(op):
        return False
    element = op.input_real.type.scalar
    assert isinstance(element, FloatType)
    sizes = sizes_of(b, op.input_real)
    if isinstance(op, tosa.RFFT2D):
        one, two = index_value(b, 1), index_value(b, 2)
        sizes[2:] = with_constants([b.fold(arith.AddI(b.fold(arith.DivUI(index_value(b, sizes[2]), two)), one))])
    outputs = [b.filled(TensorType(static_part(sizes), element), dynamic_part(sizes), 0) for _ in op.results]
    sides = [b.formula.term(b.fold(tensor.Dim(op.input_real, index_value(b, axis)))) for axis in (1, 2)]
    full_turn, (height, width) = b.number(real_math.tau, element), [_as_float(side, element) for side in sides]

    def step(*elements: Term) -> Sequence[Term]:
        row, column, y, x = (b.term(linalg.Index(loop)) for loop in range(1, 5))
        # Whole turns are dropped while the numbers are still exact.
        steps = y.apply(index.Mul, row), x.apply(index.Mul, column)
        remainders = [step.apply(index.RemU, side) for step, side in zip(steps, sides, strict=True)]
        down, across = (_as_float(remainder, element) for remainder in remainders)
        angle = full_turn * (down / height + across / width)
        if isinstance(op, tosa.FFT2D) and op.inverse:
            angle *= -1
        cos, sin = angle.apply(math.Cos), angle.apply(math.Sin)
        (real, *imaginary), (real_sum, imaginary_sum) = elements[:-2], elements[-2:]
        if not imaginary:
            along, against = real * cos, real * sin
            return real_sum + along, imaginary_sum - against
        along, against = real * cos + imaginary[0] * sin, imaginary[0] * cos - real * sin
        return real_sum + along, imaginary_sum + against

    maps = [AffineMap.selecting((0, 3, 4), 5)] * len(op.operands) + [AffineMap.selecting((0, 1, 2), 5)] * 2
    nest = linalg.Generic.build(op.operands, outputs, maps, [linalg.PARALLEL] * 3 + [linalg.REDUCTION] * 2)
    b.replace(op, [cast_to(b, new, old.type) for new, old in zip(b.complete(nest, step), op.results, strict=True)])
    return True
