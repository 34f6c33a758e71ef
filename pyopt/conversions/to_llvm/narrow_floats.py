"""Floats of at most eight bits. LLVM has no type for them, so they are held as integers and computed on as f64s.

An f64 holds each of them exactly, and has so many more digits that rounding a result twice does no harm.
"""

from __future__ import annotations

from collections.abc import Callable

from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import arith, llvm
from pyopt.ir.core import Op, Value
from pyopt.ir.types import F64, I64, FloatType, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.support.floats import FloatFormat
from pyopt.transforms.arith.expand import E8M0, scalings, truncate_to_exponent

patterns = PatternSet(scalings)

_F128 = FloatType("f128")


def narrow_format(type: Type) -> FloatFormat | None:
    element = type.scalar
    return element.format if isinstance(element, FloatType) and element.bits <= 8 else None


@patterns(arith.FloatUnary, arith.FloatBinary, arith.CmpF, arith.IntToFloat, arith.FloatToInt)
def compute_widened(op: Op, b: LLVMRewriter) -> bool:
    """op(x)  ->  truncf(op(extf(x)))"""
    values = (*op.operands, *op.results)
    if not any(narrow_format(value.type) for value in values) or not all(b.types.convert(each.type) for each in values):
        return False

    def widened(type: Type) -> Type:
        return type.with_element(F64) if narrow_format(type) else type

    operands = [b.emit(arith.ExtF(x, widened(x.type))) if narrow_format(x.type) else x for x in op.operands]
    wide = b.insert(op.create(operands, [widened(each.type) for each in op.results], dict(op.properties)))
    pairs = zip(wide.results, op.results, strict=True)
    b.replace(op, [new if new.type is old.type else b.emit(arith.TruncF(new, old.type)) for new, old in pairs])
    return True


@patterns(arith.ExtF, arith.TruncF)
def convert(op: arith.ExtF | arith.TruncF, b: LLVMRewriter) -> bool:
    source, target = narrow_format(op.input.type), narrow_format(op.result.type)
    rounding = op.rounding if isinstance(op, arith.TruncF) else None
    if not (source or target) or not b.types.convert(op.input.type):
        return False
    if target is E8M0.format:
        # A scale is the exponent alone, as under --arith-expand.
        return isinstance(op, arith.TruncF) and truncate_to_exponent(op, b)

    def build(type: Type, operands: list[Value]) -> Value:
        (value,) = operands
        if source:
            value = _decode(b, value, source)
        if target:
            wide = _F128 if arith.element_bits(value.type) > 64 else F64
            return b.resize(_encode(b, _resize(b, value, wide), target, rounding or "to_nearest_even"), type)
        return _resize(b, value, type.scalar)

    return b.replace_by_rows(op, build)


def _resize(b: LLVMRewriter, value: Value, element: Type) -> Value:
    if value.type.scalar is element:
        return value
    cast = llvm.FPExt if arith.element_bits(value.type) < arith.element_bits(element) else llvm.FPTrunc
    return b.emit(cast(value, value.type.with_element(element)))


class _Words:
    """Arithmetic on integers of one type, in which an operand may be a number."""

    def __init__(self, b: LLVMRewriter, type: Type) -> None:
        self.b, self.type = b, type

    def __call__(self, operation: Callable[[Value, Value], Op], lhs: Value | int, rhs: Value | int) -> Value:
        return self.b.emit(operation(self.value(lhs), self.value(rhs)))

    def value(self, entry: Value | int) -> Value:
        return self.b.constant(entry, self.type) if isinstance(entry, int) else entry

    def compare(self, predicate: str, lhs: Value, rhs: int) -> Value:
        return self.b.icmp(predicate, lhs, self.value(rhs))

    def choose(self, condition: Value, if_true: Value | int, if_false: Value | int) -> Value:
        return self.b.select(condition, self.value(if_true), self.value(if_false))


def _decode(b: LLVMRewriter, stored: Value, format: FloatFormat) -> Value:
    """The f64 that these bits stand for."""
    wide, type = F64.format, stored.type.with_element(F64)
    w = _Words(b, stored.type.with_element(I64))
    code = b.resize(stored, w.type, signed=False)
    magnitude = w(llvm.And, code, ~format.sign_bit)
    aligned = w(llvm.Shl, magnitude, wide.fraction_bits - format.fraction_bits)
    bits = w(llvm.Add, aligned, wide.bias - format.bias << wide.fraction_bits)
    if format.has_zero:
        scaled = b.emit(llvm.FMul(b.emit(llvm.UIToFP(magnitude, type)), b.constant(format.to_float(1), type)))
        is_subnormal = w.compare("ult", magnitude, 1 << format.fraction_bits)
        bits = w.choose(is_subnormal, b.emit(llvm.Bitcast(scaled, w.type)), bits)
    bits = w.choose(w.compare("ugt", magnitude, format.largest), wide.nan(), bits)
    if format.specials == "ieee":
        bits = w.choose(w.compare("eq", magnitude, format.infinity()), wide.infinity(), bits)
    elif format.specials == "negative-zero-nan":
        bits = w.choose(w.compare("eq", code, format.nan()), wide.nan(), bits)
    sign = w(llvm.Shl, w(llvm.And, code, format.sign_bit), wide.width - format.width)
    return b.emit(llvm.Bitcast(w(llvm.Or, bits, sign), type))


def _encode(b: LLVMRewriter, value: Value, format: FloatFormat, rounding: str) -> Value:
    """The bits of `value` in `format`, in an integer as wide as `value`.

    The significand is shifted until its last bit has the weight of the format's. A carry from rounding it runs into
    the exponent, since the codes count the magnitudes in order.
    """
    element = value.type.scalar
    assert isinstance(element, FloatType)
    wide, w = element.format, _Words(b, value.type.with_element(IntegerType(element.bits)))
    bits = b.emit(llvm.Bitcast(value, w.type))
    is_negative, magnitude = w.compare("slt", bits, 0), w(llvm.And, bits, wide.sign_bit - 1)
    exponent = w(llvm.Sub, w(llvm.LShr, magnitude, wide.fraction_bits), wide.bias - format.bias)
    # A subnormal of the wide type is so small that only its being other than zero counts.
    leading_bit = w.choose(w.compare("eq", magnitude, 0), 0, 1 << wide.fraction_bits)
    significand = w(llvm.Or, w(llvm.And, magnitude, (1 << wide.fraction_bits) - 1), leading_bit)
    stored_exponent = w(llvm.SMax, exponent, 1)
    dropped = w(llvm.Add, w(llvm.Sub, stored_exponent, exponent), wide.fraction_bits - format.fraction_bits)
    dropped = w(llvm.UMin, dropped, wide.fraction_bits + 2)

    under_unit = w(llvm.Sub, w(llvm.Shl, 1, dropped), 1)
    if rounding.startswith("to_nearest"):
        on_a_tie = w(llvm.And, w(llvm.LShr, significand, dropped), 1) if rounding == "to_nearest_even" else 1
        increment = w(llvm.Add, w(llvm.LShr, under_unit, 1), on_a_tie)
    else:
        increment = w.choose(is_negative, *[under_unit if rounding == mode else 0 for mode in ("downward", "upward")])
    rounded = w(llvm.LShr, w(llvm.Add, significand, increment), dropped)
    code = w(llvm.Add, w(llvm.Shl, w(llvm.Sub, stored_exponent, 1), format.fraction_bits), rounded)

    # What is rounded towards zero stops at the largest finite value.
    overflow = w.choose(w.compare("eq", increment, 0), format.largest, format.infinity())
    code = w.choose(w.compare("ugt", code, format.largest), overflow, code)
    code = w.choose(w.compare("eq", magnitude, wide.infinity()), format.infinity(), code)
    code = w.choose(w.compare("ugt", magnitude, wide.infinity()), format.nan(), code)
    signed = w(llvm.Or, code, w.choose(is_negative, format.sign_bit, 0))
    return w.choose(w.compare("eq", code, 0), 0, signed) if format.specials == "negative-zero-nan" else signed
