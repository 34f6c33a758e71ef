"""`--arith-expand`: writes the arith ops that LLVM lacks in terms of those that it has."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from pyopt.dialects import arith
from pyopt.dialects.arith import element_bits
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.diagnostics import report
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import BF16, F32, I8, I16, I32, FloatType, IntegerType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.arith.terms import Formula

E8M0, E2M1 = FloatType("f8E8M0FNU"), FloatType("f4E2M1FN")

#: Division that rounds up or down.
rounded_divisions = PatternSet()
extrema = PatternSet()
scalings = PatternSet()
#: Conversions from and to each float type that hardware may lack.
narrow_floats = {BF16: PatternSet(), E8M0: PatternSet(), E2M1: PatternSet()}


@declare_pass("arith-expand", title="ArithExpandOpsPass")
def arith_expand(
    root: Op,
    *,
    include_bf16: bool = option(False, "Also expand conversions between bf16 and f32"),
    include_f4e2m1: bool = option(False, "Also expand conversions from and to f4E2M1FN"),
    include_f8e8m0: bool = option(False, "Also expand conversions from and to f8E8M0FNU"),
) -> None:
    """Write rounded division, minimum, maximum and scaling with simpler arith ops."""
    included = {BF16: include_bf16, E2M1: include_f4e2m1, E8M0: include_f8e8m0}
    expanded = [type for type, wanted in included.items() if wanted]
    patterns = PatternSet(rounded_divisions, extrema, scalings, *[narrow_floats[type] for type in expanded])

    def is_legal(op: Op) -> bool:
        if isinstance(op, arith.ExtF | arith.TruncF):
            narrow = op.input if isinstance(op, arith.ExtF) else op.result
            return narrow.type.scalar not in expanded
        return not patterns.for_class(type(op))

    apply_conversion(root, patterns, ConversionTarget(legal=["vector"], dynamic={"arith": is_legal}))


def _constant(b: Rewriter, value: float, type: Type) -> Value:
    return b.emit(arith.Constant.of(value, type))


def _has_static_shape(type: Type) -> bool:
    return type.scalar is type or (isinstance(type, ShapedType) and type.is_static)


@rounded_divisions(arith.CeilDivUI)
def unsigned_ceiling(op: arith.CeilDivUI, b: Rewriter) -> bool:
    """a == 0 ? 0 : (a - 1) / b + 1"""
    if not _has_static_shape(type := op.result.type):
        return False
    zero = _constant(b, 0, type)
    is_zero, one = b.emit(arith.CmpI("eq", op.lhs, zero)), _constant(b, 1, type)
    quotient = b.emit(arith.DivUI(b.emit(arith.SubI(op.lhs, one)), op.rhs))
    b.replace_with(op, arith.Select(is_zero, zero, b.emit(arith.AddI(quotient, one))))
    return True


@rounded_divisions(arith.CeilDivSI, arith.FloorDivSI)
def signed_rounding(op: arith.IntBinary, b: Rewriter) -> bool:
    """a / b, moved by one if it is inexact and truncation went the wrong way"""
    if not _has_static_shape(type := op.result.type):
        return False
    upwards = isinstance(op, arith.CeilDivSI)
    zero, step = (_constant(b, 0, type), _constant(b, 1, type)) if upwards else (None, None)
    quotient = b.emit(arith.DivSI(op.lhs, op.rhs))
    inexact = b.emit(arith.CmpI("ne", op.lhs, b.emit(arith.MulI(quotient, op.rhs))))
    zero = zero or _constant(b, 0, type)
    signs = [b.emit(arith.CmpI("slt", value, zero)) for value in op.operands]
    adjust = b.emit(arith.AndI(inexact, b.emit(arith.CmpI("eq" if upwards else "ne", *signs))))
    moved = b.emit(arith.AddI(quotient, step or _constant(b, -1, type)))
    b.replace_with(op, arith.Select(adjust, moved, quotient))
    return True


_PREFERS_LEFT: dict[type[Op], str] = {
    arith.MaxSI: "sgt",
    arith.MaxUI: "ugt",
    arith.MinSI: "slt",
    arith.MinUI: "ult",
    arith.MaximumF: "ugt",
    arith.MaxNumF: "ugt",
    arith.MinimumF: "ult",
    arith.MinNumF: "ult",
}


@extrema(arith.IntExtremum)
def integer_extremum(op: arith.IntExtremum, b: Rewriter) -> bool:
    """a > b ? a : b"""
    b.replace_with(op, arith.Select(b.emit(arith.CmpI(_PREFERS_LEFT[type(op)], op.lhs, op.rhs)), op.lhs, op.rhs))
    return True


@extrema(arith.FloatExtremum)
def float_extremum(op: arith.FloatExtremum, b: Rewriter) -> bool:
    """a > b ? a : b,  but b if the operand that decides about NaNs is one"""
    keeps_nan = isinstance(op, arith.MaximumF | arith.MinimumF)
    if keeps_nan and "nsz" not in op.fastmath:
        warning = op.warning(f"the expansion of '{op.name}' does not order -0.0 before +0.0")
        report(warning.hint("--convert-arith-to-llvm lowers it exactly"))
    chosen = b.emit(arith.Select(b.emit(arith.CmpF(_PREFERS_LEFT[type(op)], op.lhs, op.rhs)), op.lhs, op.rhs))
    tested = op.rhs if keeps_nan else op.lhs
    b.replace_with(op, arith.Select(b.emit(arith.CmpF("uno", tested, tested)), op.rhs, chosen))
    return True


@scalings(arith.Scaling)
def scaled_conversion(op: arith.Scaling, b: Rewriter) -> bool:
    """extf(x) * 2**scale,  and  truncf(x / 2**scale)"""
    scale, flags = op.scale, op.fastmath
    wide = op.input.type if isinstance(op, arith.ScalingTruncF) else op.result.type
    if (scale.type.scalar is not E8M0 and element_bits(scale.type) < 16) or element_bits(wide) <= 8:
        return False
    scale = _resize(b, scale, E8M0, flags)
    factor = b.emit(arith.ExtF(scale, wide, fastmath=flags))
    if isinstance(op, arith.ScalingTruncF):
        quotient = b.emit(arith.DivF(op.input, factor, flags or NO_FLAGS))
        b.replace_with(op, arith.TruncF(quotient, op.result.type, fastmath=flags, rounding=op.rounding))
    else:
        b.replace_with(op, arith.MulF(b.emit(arith.ExtF(op.input, wide, fastmath=flags)), factor, flags or NO_FLAGS))
    return True


def _converts(op: arith.Cast, source: Type | None, target: Type | None) -> bool:
    matches = source in (None, op.input.type.scalar) and target in (None, op.result.type.scalar)
    return matches and _has_static_shape(op.result.type) and not (isinstance(op, arith.TruncF) and op.rounding)


def _resize(b: Rewriter, value: Value, element: Type, flags: Flags | None) -> Value:
    if value.type.scalar is element:
        return value
    cast = arith.ExtF if element_bits(value.type) < element_bits(element) else arith.TruncF
    return b.emit(cast(value, value.type.with_element(element), fastmath=flags))


@narrow_floats[BF16](arith.ExtF)
def extend_bfloat(op: arith.ExtF, b: Rewriter) -> bool:
    """A bf16 is the top half of an f32."""
    if not _converts(op, BF16, F32):
        return False
    word = op.input.type.with_element(I32)
    bits = b.emit(arith.ExtUI(b.emit(arith.Bitcast(op.input, word.with_element(I16))), word))
    b.replace_with(op, arith.Bitcast(b.emit(arith.ShLI(bits, _constant(b, 16, word))), op.result.type))
    return True


@narrow_floats[BF16](arith.TruncF)
def truncate_to_bfloat(op: arith.TruncF, b: Rewriter) -> bool:
    """Adding just under half a unit, and the last kept bit, rounds to even. A carry runs into the exponent."""
    if not _converts(op, F32, BF16):
        return False
    word, half = op.input.type.with_element(I32), op.input.type.with_element(I16)
    is_nan = b.emit(arith.CmpF("une", op.input, op.input))
    under_half, nan = _constant(b, 0x7FFF, word), _constant(b, 0x7FC0, half)
    sixteen, one = _constant(b, 16, word), _constant(b, 1, word)
    bits = b.emit(arith.Bitcast(op.input, word))
    odd = b.emit(arith.AndI(b.emit(arith.ShRUI(bits, sixteen)), one))
    rounded = b.emit(arith.AddI(bits, b.emit(arith.AddI(odd, under_half))))
    top = b.emit(arith.TruncI(b.emit(arith.ShRUI(rounded, sixteen)), half))
    b.replace_with(op, arith.Bitcast(b.emit(arith.Select(is_nan, nan, top)), op.result.type))
    return True


@narrow_floats[E8M0](arith.ExtF)
def extend_exponent(op: arith.ExtF, b: Rewriter) -> bool:
    """An f8E8M0FNU is the exponent field of an f32, or a NaN if all its bits are set."""
    if not _converts(op, E8M0, None):
        return False
    byte, word = op.input.type.with_element(I8), op.input.type.with_element(I32)
    bits = b.emit(arith.Bitcast(op.input, byte))
    nan_byte, nan, position = _constant(b, -1, byte), _constant(b, -1, word), _constant(b, 23, word)
    shifted = b.emit(arith.ShLI(b.emit(arith.ExtUI(bits, word)), position))
    chosen = b.emit(arith.Select(b.emit(arith.CmpI("eq", bits, nan_byte)), nan, shifted))
    single = b.emit(arith.Bitcast(chosen, word.with_element(F32)))
    b.replace(op, _resize(b, single, op.result.type.scalar, op.fastmath))
    return True


@narrow_floats[E8M0](arith.TruncF)
def truncate_to_exponent(op: arith.TruncF, b: Rewriter) -> bool:
    """The exponent field of the f32."""
    if not _converts(op, None, E8M0):
        return False
    word = op.input.type.with_element(I32)
    bits = b.emit(arith.Bitcast(_resize(b, op.input, F32, op.fastmath), word))
    exponent = b.emit(arith.TruncI(b.emit(arith.ShRUI(bits, _constant(b, 23, word))), word.with_element(I8)))
    b.replace_with(op, arith.Bitcast(exponent, op.result.type))
    return True


_E2M1_MAGNITUDES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


@narrow_floats[E2M1](arith.ExtF)
def extend_nibble(op: arith.ExtF, b: Rewriter) -> bool:
    """The bits of the f32 are a sum: those of 0, 0.5 or 2, the two low bits moved up, and the sign."""
    if not _converts(op, E2M1, None):
        return False
    bits = Formula(b).term(op.input).cast(arith.Bitcast, IntegerType(4))
    zero, one, two, four, seven = map(bits.like, (0, 1, 2, 4, 7))
    code = bits & seven
    word = partial(bits.formula.constant, type=bits.type.with_element(I32))
    position = word(20)
    low = (code << two).unless(code.compare("eq", one), zero).cast(arith.ExtUI, I32) << position
    nothing, large, small = map(word, (0, 0x40000000, 0x3F000000))
    high = code.compare("uge", four).select(large, small).unless(code.compare("eq", zero), nothing)
    sign_bit = word(1 << 31)
    sign = bits.compare("uge", 8).select(sign_bit, nothing)
    single = (low + high + sign).cast(arith.Bitcast, F32)
    b.replace(op, _resize(b, single.value, op.result.type.scalar, op.fastmath))
    return True


@narrow_floats[E2M1](arith.TruncF)
def truncate_to_nibble(op: arith.TruncF, b: Rewriter) -> bool:
    """The code is the number of midpoints that the magnitude passes; a tie goes to the even code."""
    if not _converts(op, None, E2M1):
        return False
    value = _resize(b, op.input, F32, op.fastmath) if element_bits(op.input.type) < 16 else op.input
    nibble, word = (value.type.with_element(IntegerType(bits)) for bits in (4, element_bits(value.type)))
    negative = b.emit(arith.CmpI("slt", b.emit(arith.Bitcast(value, word)), _constant(b, 0, word)))
    magnitude = b.emit(arith.Select(negative, b.emit(arith.NegF(value)), value))
    code = b.emit(arith.Select(negative, _constant(b, 8, nibble), _constant(b, 0, nibble)))
    for lower_code, (low, high) in enumerate(pairwise(_E2M1_MAGNITUDES)):
        midpoint = _constant(b, (low + high) / 2, value.type)
        passes = b.emit(arith.CmpF("uge" if lower_code % 2 else "ugt", magnitude, midpoint))
        code = b.emit(arith.AddI(code, b.emit(arith.ExtUI(passes, nibble))))
    b.replace_with(op, arith.Bitcast(code, op.result.type))
    return True
