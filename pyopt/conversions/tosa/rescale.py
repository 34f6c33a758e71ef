"""Lowers `tosa.rescale` and `tosa.table`, the two ways in which TOSA maps integers to others."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked, clamped, identities, is_unsigned, signless
from pyopt.conversions.tosa.scalars import scaled
from pyopt.dialects import arith, tensor, tosa
from pyopt.dialects.tosa.base import constant_numbers, constant_scalar
from pyopt.dialects.tosa.folds import integer_range
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I8, I16, I32, INDEX, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.terms import Term

patterns = PatternSet()

#: Gives a parameter of the op, inside a body with these arguments.
Reader = Callable[[Sequence[Term]], Term]

_MAX_SHIFT = 63


class _Inputs:
    """The inputs of a loop nest over one tensor, whose last axis is that of its channels."""

    def __init__(self, b: TosaRewriter, tensor_read: Value) -> None:
        self._b, self._rank = b, tensor.type_of(tensor_read).rank
        self.values, self.maps = [tensor_read], identities(self._rank, 1)

    def _add(self, value: Value, axes: Sequence[int]) -> Reader:
        position = len(self.values)
        self.values.append(value)
        self.maps.append(AffineMap.selecting(axes, self._rank))
        return lambda arguments: arguments[position]

    def scalar(self, value: Value) -> Reader:
        single = self._b.fold(tensor.Cast(value, TensorType((1,), value.type.scalar)))
        return self._add(self._b.emit(tensor.CollapseShape.build(single, ())), ())

    def per_channel(self, value: Value) -> Reader:
        return self._add(value, [self._rank - 1])

    def constants(self, numbers: Sequence[int], element: Type) -> Reader:
        if len(numbers) == 1:
            number = self._b.number(numbers[0], element)
            return lambda arguments: number
        values = DenseElementsAttr.of_numbers(TensorType((len(numbers),), element), numbers)
        return self.per_channel(self._b.emit(arith.Constant(values)))


def _retyped(value: Term, type: Type) -> Term:
    return value if value.type is type else value.formula.emit(UnrealizedCast([value.value], [type]))


def _extended(value: Term, type: IntegerType, unsigned: bool) -> Term:
    value = _retyped(value, signless(value.type))
    assert isinstance(value.type, IntegerType)
    return value.cast(arith.ExtUI if unsigned else arith.ExtSI, type) if value.type.width < type.width else value


def _zero_point(inputs: _Inputs, b: TosaRewriter, value: Value, type: IntegerType, unsigned: bool) -> Reader:
    if (number := constant_scalar(value, unsigned=unsigned)) is not None:
        return lambda arguments: b.number(number, type)
    read = inputs.scalar(value)
    return lambda arguments: _extended(read(arguments), type, unsigned or is_unsigned(value.type))


@patterns(tosa.Rescale)
def lower_rescale(op: tosa.Rescale, b: TosaRewriter) -> bool:
    source, target, rounding = op.input.type.scalar, op.output.type.scalar, op.rounding_mode
    if (
        not (are_ranked(op) and isinstance(source, IntegerType) and isinstance(target, IntegerType))
        or target.width > 32
    ):
        return False
    # An inexact result may also be the exact one.
    if (rounding == "INEXACT_ROUND" and not b.for_running) or (rounding == "DOUBLE_ROUND" and not op.scale32):
        return False
    output_type, inputs = tensor.type_of(op.output), _Inputs(b, op.input)
    sizes = b.sizes_for(output_type, [(op.input, axis) for axis in range(output_type.rank)])
    multipliers, shifts = constant_numbers(op.multiplier), constant_numbers(op.shift)
    rounds_twice = rounding == "DOUBLE_ROUND"
    if multipliers and shifts and len(multipliers) == len(shifts):
        # Such a shift leaves nothing.
        pairs = [
            (0, 0) if shift > _MAX_SHIFT else (number, shift) for number, shift in zip(multipliers, shifts, strict=True)
        ]
        multipliers, shifts = zip(*pairs, strict=True)
        rounds_twice &= max(shifts) > 31
    read_multiplier, read_shift = (
        inputs.constants(numbers, element)
        if numbers
        else (inputs.per_channel if op.per_channel and tensor.type_of(value).shape != (1,) else inputs.scalar)(value)
        for value, numbers, element in ((op.multiplier, multipliers, I32), (op.shift, shifts, I8))
    )
    wide = IntegerType(max(source.width, 32))
    read_input_zp = _zero_point(inputs, b, op.input_zp, wide, op.input_unsigned)
    read_output_zp = _zero_point(inputs, b, op.output_zp, I32, op.output_unsigned)
    least, greatest = integer_range(IntegerType(target.width, "u" if op.output_unsigned else "s"))

    def rescale(*arguments: Term) -> Term:
        input_zp, output_zp = read_input_zp(arguments), read_output_zp(arguments)
        centred = _extended(arguments[0], wide, op.input_unsigned) - input_zp
        mode = "DOUBLE_ROUND" if rounds_twice else "SINGLE_ROUND"
        value = scaled(centred, read_multiplier(arguments), read_shift(arguments), mode) + output_zp
        value = clamped(value, value.like(least), value.like(min(greatest, (1 << 31) - 1)))
        return _retyped(value.cast(arith.TruncI, signless(target)) if target.width < 32 else value, target)

    b.replace(op, b.parallel(inputs.values, b.empty(output_type, sizes), inputs.maps, rescale))
    return True


def _look_up(b: TosaRewriter, table: Value, x: Term) -> Term:
    return b.element(table, x.cast(arith.IndexCast, INDEX) + 128)


def _interpolate(b: TosaRewriter, table: Value, x: Term) -> Term:
    """The high nine bits choose two entries, and the low seven a place between them."""
    x = x.cast(arith.ExtSI, I32)
    middle, seven, one, low_bits = map(x.like, (32768, 7, 1, 127))
    position = x + middle
    entry, fraction = position >> seven, position & low_bits
    indices = [each.cast(arith.IndexCast, INDEX) for each in (entry, entry + one)]
    base, following = (each.cast(arith.ExtSI, I32) for each in [b.element(table, index) for index in indices])
    return (base << seven) + (following - base) * fraction


_TABLES: dict[tuple[Type, ...], Callable[[TosaRewriter, Value, Term], Term]] = {
    (I8, I8, I8): _look_up,
    (I16, I16, I32): _interpolate,
}


@patterns(tosa.Table)
def lower_table(op: tosa.Table, b: TosaRewriter) -> bool:
    compute = _TABLES.get(tuple([value.type.scalar for value in (op.input, op.table, op.output)]))
    if compute is None or not are_ranked(op):
        return False
    (size,), needed = tensor.type_of(op.table).shape, 256 if compute is _look_up else 513
    if b.for_running and 0 < size < needed:
        raise op.error(f"requires table size of {needed}, got {size}")
    type = tensor.type_of(op.output)
    output = b.empty(type, b.sizes_for(type, [(op.input, axis) for axis in range(type.rank)]))
    b.replace(op, b.parallel([op.input], output, identities(type.rank, 1), lambda x, _: compute(b, op.table, x)))
    return True
