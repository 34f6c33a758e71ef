"""The folds and canonical forms of arith's casts."""

from __future__ import annotations

import math

from pyopt.dialects import arith
from pyopt.dialects.arith import element_bits
from pyopt.dialects.arith.evaluation import evaluate, format_of, is_integer
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute, to_signed, to_unsigned
from pyopt.ir.core import Value
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support import float_arithmetic as ieee
from pyopt.support.floats import FloatFormat


def _extension_of(value: Value) -> arith.Cast | None:
    return value.defined_by(arith.ExtSI) or value.defined_by(arith.ExtUI)


@folds(arith.IndexCast, arith.IndexCastUI, arith.Bitcast)
def resized(op: arith.Cast, constants: Constants) -> Attribute | None:
    """The same bits, extended or cut to the new width."""
    source, target = element_bits(op.input.type), element_bits(op.result.type)
    extend = to_signed if isinstance(op, arith.ExtSI | arith.IndexCast) else to_unsigned
    return evaluate(constants, op.result.type, lambda bits: to_unsigned(extend(bits, source), target))


@folds(arith.ExtUI, arith.ExtSI)
def extension(op: arith.Cast, constants: Constants) -> Folded:
    """ext(ext(x))  ->  ext(x)"""
    if inner := op.input.defined_by(type(op)):
        op.input = inner.input
        return IN_PLACE
    return resized(op, constants)


@folds(arith.TruncI)
def truncation(op: arith.TruncI, constants: Constants) -> Folded:
    """trunc(ext(x))  ->  x or trunc(x),  and  trunc(trunc(x))  ->  trunc(x)"""
    inner = _extension_of(op.input) or op.input.defined_by(arith.TruncI)
    if inner and inner.input.type is op.result.type:
        return inner.input
    if inner and element_bits(inner.input.type) > element_bits(op.result.type):
        if isinstance(inner, arith.TruncI):
            # The outer op's promise covered only the bits that the inner one had left.
            op.overflow &= inner.overflow
        op.input = inner.input
        return IN_PLACE
    return resized(op, constants)


def _exactly_converted(op: arith.Cast, constants: Constants) -> Folded:
    source, target = format_of(op.input.type), format_of(op.result.type)
    return evaluate(constants, op.result.type, lambda bits: ieee.convert_exactly(bits, source, target))


def _may_contract(op: arith.FloatToFloat) -> bool:
    return "contract" in (op.fastmath or ())


@folds(arith.ExtF)
def float_extension(op: arith.ExtF, constants: Constants) -> Folded:
    """extf(truncf(x))  ->  x  if both allow contraction"""
    inner = op.input.defined_by(arith.TruncF)
    if inner and inner.input.type is op.result.type and _may_contract(op) and _may_contract(inner):
        return inner.input
    return _exactly_converted(op, constants)


def _holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool:
    extremes = (1, narrow.largest)
    return wide.precision >= narrow.precision and all(ieee.convert_exactly(bits, narrow, wide) for bits in extremes)


@folds(arith.TruncF)
def float_truncation(op: arith.TruncF, constants: Constants) -> Folded:
    """truncf(extf(x))  ->  x or truncf(x)"""
    inner = op.input.defined_by(arith.ExtF)
    if inner and _holds_all_of(format_of(op.input.type), format_of(inner.input.type)):
        if inner.input.type is op.result.type:
            return inner.input
        if element_bits(inner.input.type) > element_bits(op.result.type):
            op.input = inner.input
            return IN_PLACE
    return _exactly_converted(op, constants)


@folds(arith.IntToFloat)
def integer_to_float(op: arith.IntToFloat, constants: Constants) -> Folded:
    """The nearest float."""
    width, format = element_bits(op.input.type), format_of(op.result.type)
    read = to_signed if isinstance(op, arith.SIToFP) else to_unsigned
    return evaluate(constants, op.result.type, lambda number: format.from_ratio(read(number, width)))


@folds(arith.FloatToInt)
def float_to_integer(op: arith.FloatToInt, constants: Constants) -> Folded:
    """The integer part, if it is in range."""
    width, format = element_bits(op.result.type), format_of(op.input.type)
    read = to_signed if isinstance(op, arith.FPToSI) else to_unsigned

    def convert(bits: int) -> int | None:
        whole = math.trunc(ieee.exact(format, bits)) if format.is_finite(bits) else None
        return whole if whole is not None and read(whole, width) == whole else None

    return evaluate(constants, op.result.type, convert)


@canonical(arith.IndexConversion)
def index_round_trip(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """index_cast(index_cast(x))  ->  x  if the type between them loses no bits"""
    inner = op.input.defined_by(type(op))
    is_lossless = element_bits(op.input.type) >= element_bits(op.result.type)
    if inner is None or inner.input.type is not op.result.type or not is_lossless:
        return False
    rewriter.replace(op, inner.input)
    return True


@canonical(arith.IndexConversion)
def index_cast_of_extension(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """index_cast(extsi(x))  ->  index_cast(x);  likewise unsigned"""
    inner = _extension_of(op.input)
    if inner is None or isinstance(inner, arith.ExtSI) != isinstance(op, arith.IndexCast):
        return False
    rewriter.replace_with(op, type(op)(inner.input, op.result.type))
    return True


@canonical(arith.ExtSI)
def sign_extension_of_zero_extension(op: arith.ExtSI, rewriter: Rewriter) -> bool:
    """extsi(extui(x))  ->  extui(x)"""
    if (inner := op.input.defined_by(arith.ExtUI)) is None:
        return False
    rewriter.replace_with(op, arith.ExtUI(inner.input, op.result.type))
    return True


@canonical(arith.TruncI)
def shorter_extension(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci(ext(x))  ->  ext(x)  if the result is still wider than x"""
    inner = _extension_of(op.input)
    if inner is None or element_bits(inner.input.type) >= element_bits(op.result.type):
        return False
    rewriter.replace_with(op, type(inner)(inner.input, op.result.type))
    return True


@canonical(arith.TruncI)
def top_bits(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci(shrsi(x, n))  ->  trunci(shrui(x, n))  if just the n copies of the sign are cut off"""
    shift = op.input.defined_by(arith.ShRSI)
    cut = element_bits(op.input.type) - element_bits(op.result.type)
    if shift is None or not (amount := constant_of(shift.rhs)) or not is_integer(amount, cut):
        return False
    logical = rewriter.emit(arith.ShRUI(shift.lhs, rewriter.emit(arith.Constant(amount)), shift.exact))
    rewriter.replace_with(op, arith.TruncI(logical, op.result.type, op.overflow - {"nsw"}))
    return True


@canonical(arith.TruncF)
def direct_integer_to_float(op: arith.TruncF, rewriter: Rewriter) -> bool:
    """truncf(itofp(x))  ->  itofp(x)  if the first conversion is exact, so that there is one rounding either way"""
    inner = op.input.defined_by(arith.IntToFloat)
    if not inner or op.rounding or element_bits(inner.input.type) > format_of(op.input.type).precision:
        return False
    rewriter.replace_with(op, type(inner)(inner.input, op.result.type))
    return True


@canonical(arith.Bitcast)
def bitcast_of_bitcast(op: arith.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x))  ->  bitcast(x)"""
    if (inner := op.input.defined_by(arith.Bitcast)) is None:
        return False
    rewriter.replace_with(op, arith.Bitcast(inner.input, op.result.type))
    return True
