"""Emulates integers of twice the supported width. Each becomes a vector of its low and its high half."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith, vector
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import INDEX, IntegerType, Type
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import TypeConverter
from pyopt.transforms.arith.expand import integer_extremum
from pyopt.transforms.arith.terms import Formula, Term

patterns = PatternSet()


class HalvingTypes(TypeConverter):
    def __init__(self, widest: int, *, in_memrefs: bool) -> None:
        self.widest = widest
        self._in_memrefs = in_memrefs

    def convert(self, type: Type) -> Type | None:
        if isinstance(type, MemRefType) and self._in_memrefs and isinstance(type.element, IntegerType):
            element = self.convert(type.element)
            return element and type.with_element(element)
        number = type.element if isinstance(type, VectorType) else type
        if not isinstance(number, IntegerType) or number.width <= self.widest:
            return type
        if number.width != 2 * self.widest or (isinstance(type, VectorType) and type.is_scalable):
            return None
        return VectorType((*_shape_of(type), 2), IntegerType(self.widest))


def _shape_of(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, VectorType) else ()


class Halves(NamedTuple):
    """Of a scalar, two scalars; of a vector, two vectors with a last dimension of 1."""

    low: Term
    high: Term


class HalvingRewriter(ConversionRewriter[HalvingTypes]):
    def __init__(self, types: HalvingTypes) -> None:
        super().__init__(types)
        self.formula = Formula(self)
        self.half_type = IntegerType(types.widest)

    def is_wide(self, value: Value) -> bool:
        is_number = isinstance(value.type, IntegerType | VectorType)
        return is_number and self.types.convert(value.type) not in (None, value.type)

    def term(self, value: Value) -> Term:
        return self.formula.term(self.converted(value))

    def half(self, wide: Value, index: int) -> Term:
        pair, shape = self.converted(wide), _shape_of(wide.type)
        if not shape:
            return self.formula.emit(vector.Extract.build(pair, [index]))
        offsets, sizes = (*[0] * len(shape), index), (*shape, 1)
        type = VectorType(sizes, self.half_type)
        return self.formula.emit(vector.ExtractStridedSlice(pair, offsets, sizes, (1,) * len(sizes), type))

    def halves(self, wide: Value) -> Halves:
        return Halves(self.half(wide, 0), self.half(wide, 1))

    def with_unit_dim(self, narrow: Term) -> Term:
        shape = _shape_of(narrow.type)
        return self._reshaped(narrow, (*shape, 1)) if shape else narrow

    def without_unit_dim(self, half: Term) -> Term:
        shape = _shape_of(half.type)
        return self._reshaped(half, shape[:-1]) if shape else half

    def _reshaped(self, term: Term, shape: tuple[int, ...]) -> Term:
        return self.formula.emit(vector.ShapeCast(term.value, VectorType(shape, term.type.scalar)))

    def replace_with_halves(self, op: Op, *halves: Term) -> bool:
        """A half that is not given is 0."""
        shape = _shape_of(op.results[0].type)
        pair = self.emit(arith.Constant.of(0, VectorType((*shape, 2), self.half_type)))
        for index, half in enumerate(halves):
            if shape:
                offsets = (*[0] * len(shape), index)
                pair = self.emit(vector.InsertStridedSlice(half.value, pair, offsets, (1,) * len(offsets)))
            else:
                pair = self.emit(vector.Insert.build(half.value, pair, [index]))
        self.replace(op, pair)
        return True

    def resized(self, term: Term, op_class: type[arith.Cast], element: Type) -> Term:
        return term if term.type.scalar is element else term.cast(op_class, element)


@patterns(arith.Constant)
def constant(op: arith.Constant, b: HalvingRewriter) -> bool:
    type = b.types.convert(op.result.type)
    if not (isinstance(type, VectorType) and isinstance(op.value, IntegerAttr | DenseElementsAttr)):
        return False
    numbers = [op.value.value] if isinstance(op.value, IntegerAttr) else op.value.numbers
    halves = [IntegerAttr(number >> shift, b.half_type) for number in numbers for shift in (0, b.types.widest)]
    b.replace_with(op, arith.Constant(DenseElementsAttr.of(type, halves)))
    return True


@patterns(arith.AddI)
def add(op: arith.AddI, b: HalvingRewriter) -> bool:
    x, y = b.halves(op.lhs), b.halves(op.rhs)
    low, carry = map(b.formula.term, b.insert(arith.AddUIExtended(x.low.value, y.low.value)).results)
    return b.replace_with_halves(op, low, carry.cast(arith.ExtUI, b.half_type) + x.high + y.high)


@patterns(arith.SubI)
def subtract(op: arith.SubI, b: HalvingRewriter) -> bool:
    x, y = b.halves(op.lhs), b.halves(op.rhs)
    low, borrow = x.low - y.low, x.low.compare("ult", y.low).cast(arith.ExtUI, b.half_type)
    return b.replace_with_halves(op, low, x.high - borrow - y.high)


@patterns(arith.MulI)
def multiply(op: arith.MulI, b: HalvingRewriter) -> bool:
    x, y = b.halves(op.lhs), b.halves(op.rhs)
    low, carry = map(b.formula.term, b.insert(arith.MulUIExtended(x.low.value, y.low.value)).results)
    crossed = x.low * y.high, x.high * y.low
    return b.replace_with_halves(op, low, carry + crossed[0] + crossed[1])


@patterns(arith.AndI, arith.OrI, arith.XorI)
def bitwise(op: arith.IntBinary, b: HalvingRewriter) -> bool:
    x, y = b.halves(op.lhs), b.halves(op.rhs)
    return b.replace_with_halves(op, x.low.apply(type(op), y.low), x.high.apply(type(op), y.high))


@patterns(arith.CmpI)
def compare(op: arith.CmpI, b: HalvingRewriter) -> bool:
    """The low halves decide, without a sign, where the high halves are equal."""
    x, y = b.halves(op.lhs), b.halves(op.rhs)
    low, high = x.low.compare(op.predicate.replace("s", "u"), y.low), x.high.compare(op.predicate, y.high)
    if op.predicate in ("eq", "ne"):
        result = low & high if op.predicate == "eq" else low | high
    else:
        result = x.high.compare("eq", y.high).select(low, high)
    b.replace(op, b.without_unit_dim(result).value)
    return True


@patterns(arith.Select)
def select(op: arith.Select, b: HalvingRewriter) -> bool:
    if not b.is_wide(op.result):
        return False
    x, y = b.halves(op.true_value), b.halves(op.false_value)
    condition = b.with_unit_dim(b.term(op.condition))
    return b.replace_with_halves(op, condition.select(x.low, y.low), condition.select(x.high, y.high))


patterns(arith.IntExtremum)(integer_extremum)


@patterns(arith.ExtSI, arith.ExtUI)
def extend(op: arith.ExtSI | arith.ExtUI, b: HalvingRewriter) -> bool:
    if not b.is_wide(op.result):
        return False
    low = b.resized(b.with_unit_dim(b.term(op.input)), type(op), b.half_type)
    if isinstance(op, arith.ExtUI):
        return b.replace_with_halves(op, low)
    return b.replace_with_halves(op, low, low.compare("slt", 0).cast(arith.ExtSI, b.half_type))


@patterns(arith.TruncI)
def truncate(op: arith.TruncI, b: HalvingRewriter) -> bool:
    if not b.types.is_legal([op.result.type]):
        return False
    b.replace(op, b.resized(b.without_unit_dim(b.half(op.input, 0)), arith.TruncI, op.result.type.scalar).value)
    return True


@patterns(arith.IndexConversion)
def index_cast(op: arith.IndexConversion, b: HalvingRewriter) -> bool:
    """A target without wide integers has an index that fits in a half."""
    if b.is_wide(op.input):
        b.replace(op, b.without_unit_dim(b.half(op.input, 0)).cast(type(op), INDEX).value)
    elif b.is_wide(op.result):
        extension = arith.ExtSI if isinstance(op, arith.IndexCast) else arith.ExtUI
        b.replace_with(op, extension(b.term(op.input).cast(type(op), b.half_type).value, op.result.type))
    return b.is_wide(op.input) or b.is_wide(op.result)


def _may_be_zero(amount: Value) -> bool:
    known = arith.splat_integer(amount)
    return known is None or known.value == 0


class _Shift:
    """A shift by `amount`, which moves bits from one half, the `source`, to the other."""

    def __init__(self, op: arith.IntBinary, b: HalvingRewriter) -> None:
        self.amount = b.half(op.rhs, 0)
        self._may_be_zero = _may_be_zero(op.rhs)
        self._zero, self._width = self.amount.like(0), self.amount.like(b.types.widest)
        self._is_far = self.amount.compare("uge", self._width)

    def staying(self, shifted: Term) -> Term:
        return shifted.unless(self._is_far, self._zero)

    def crossing(self, source: Term, forwards: type[Op], backwards: type[Op]) -> tuple[Term, Term]:
        """The bits that arrive if the amount is at least the width of a half, and if it is less."""
        near = source.apply(backwards, self._width - self.amount.unless(self._is_far, self._width))
        if self._may_be_zero:
            # A shift by the whole width is poison.
            near = near.unless(self.amount.compare("eq", self._zero), self._zero)
        return source.apply(forwards, self.amount - self._width), near

    def either(self, far: Term, near: Term) -> Term:
        return self._is_far.select(far, near)


@patterns(arith.ShLI)
def shift_left(op: arith.ShLI, b: HalvingRewriter) -> bool:
    x, shift = b.halves(op.lhs), _Shift(op, b)
    low, crossing = shift.staying(x.low << shift.amount), shift.crossing(x.low, arith.ShLI, arith.ShRUI)
    high = shift.staying(x.high << shift.amount)
    return b.replace_with_halves(op, low, shift.either(*crossing) | high)


@patterns(arith.ShRUI)
def shift_right(op: arith.ShRUI, b: HalvingRewriter) -> bool:
    x, shift = b.halves(op.lhs), _Shift(op, b)
    low, high = (shift.staying(half >> shift.amount) for half in x)
    return b.replace_with_halves(op, low | shift.either(*shift.crossing(x.high, arith.ShRUI, arith.ShLI)), high)


@patterns(arith.ShRSI)
def shift_right_signed(op: arith.ShRSI, b: HalvingRewriter) -> bool:
    """n == 0 ? x : (x >> n) | (signs << (width - n))"""
    high, amount, wide = b.half(op.lhs, 1), b.half(op.rhs, 0), op.result.type.scalar
    zero = high.like(0)
    signs = b.without_unit_dim(high.compare("slt", zero)).cast(arith.ExtSI, wide)
    kept = b.without_unit_dim(amount.like(2 * b.types.widest) - amount).cast(arith.ExtUI, wide)
    x, filled = b.formula.term(op.lhs), signs << kept
    shifted = (x >> b.formula.term(op.rhs)) | filled
    b.replace(op, shifted.unless(b.without_unit_dim(amount.compare("eq", zero)), x).value)
    return True


@patterns(arith.UIToFP)
def unsigned_to_float(op: arith.UIToFP, b: HalvingRewriter) -> bool:
    """low + high * 2^width, which rounds more than once"""
    low, high = map(b.without_unit_dim, b.halves(op.input))
    is_small = high.compare("eq", 0)
    low, high = (half.cast(arith.UIToFP, op.result.type.scalar) for half in (low, high))
    b.replace(op, (low + high * _half_range(b)).unless(is_small, low).value)
    return True


def _half_range(b: HalvingRewriter) -> float:
    return 2.0**b.types.widest if b.types.widest < 1024 else float("inf")


@patterns(arith.SIToFP)
def signed_to_float(op: arith.SIToFP, b: HalvingRewriter) -> bool:
    x = b.formula.term(op.input)
    zero = x.like(0)
    is_negative = x.compare("slt", zero)
    size = x.unless(is_negative, zero - x).cast(arith.UIToFP, op.result.type.scalar)
    b.replace(op, size.unless(is_negative, -size).value)
    return True


@patterns(arith.FPToUI)
def float_to_unsigned(op: arith.FPToUI, b: HalvingRewriter) -> bool:
    if not b.is_wide(op.result):
        return False
    x = b.term(op.input)
    base = x.like(_half_range(b))
    high, low = (x.apply(part, base).cast(arith.FPToUI, b.half_type) for part in (arith.DivF, arith.RemF))
    high, low = b.with_unit_dim(high), b.with_unit_dim(low)
    return b.replace_with_halves(op, low, high)


@patterns(arith.FPToSI)
def float_to_signed(op: arith.FPToSI, b: HalvingRewriter) -> bool:
    if not b.is_wide(op.result):
        return False
    x = b.term(op.input)
    float_zero, zero = x.like(0), b.formula.constant(0, op.result.type)
    is_negative = x.compare("olt", float_zero)
    size = x.unless(is_negative, -x).cast(arith.FPToUI, op.result.type.scalar)
    b.replace(op, size.unless(is_negative, zero - size).value)
    return True


@patterns(vector.Print)
def print_halves(op: vector.Print, b: HalvingRewriter) -> bool:
    b.replace_with(op, op.create(b.converted_all(op.operands), (), op.properties))
    return True
