"""Lowers the math ops for which LLVM has intrinsics (`patterns`), and the others too (`complete_patterns`)."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pyopt.conversions.math_to_libm import libm_name
from pyopt.conversions.to_llvm.arith import carried_attributes, has_only_llvm_floats, lower_one_to_one
from pyopt.conversions.to_llvm.narrow_floats import compute_widened
from pyopt.conversions.to_llvm.rewriter import MAX_UNROLLED, LLVMRewriter
from pyopt.dialects import arith, llvm, math
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F32, I32, FloatType, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet

#: log(1 + x) loses the precision for which `math.log1p` exists.
approximate_log1p = PatternSet()
exact_patterns = PatternSet()
patterns = PatternSet(exact_patterns, approximate_log1p)
complete_patterns = PatternSet()
complete_patterns(math.Classification, math.ClampF, math.Fma, math.FPowI, math.Sincos)(compute_widened)

_INTRINSICS: Mapping[type[Op], type[Op]] = {
    math.AbsF: llvm.FAbs,
    math.Acos: llvm.ACos,
    math.Asin: llvm.ASin,
    math.Atan: llvm.ATan,
    math.Atan2: llvm.ATan2,
    math.Ceil: llvm.Ceil,
    math.CopySign: llvm.CopySign,
    math.Cos: llvm.Cos,
    math.Cosh: llvm.Cosh,
    math.CtPop: llvm.CtPop,
    math.Exp: llvm.Exp,
    math.Exp2: llvm.Exp2,
    math.Floor: llvm.Floor,
    math.Fma: llvm.FMA,
    math.FPowI: llvm.PowI,
    math.Log: llvm.Log,
    math.Log10: llvm.Log10,
    math.Log2: llvm.Log2,
    math.PowF: llvm.Pow,
    math.Round: llvm.Round,
    math.RoundEven: llvm.RoundEven,
    math.Sin: llvm.Sin,
    math.Sinh: llvm.Sinh,
    math.Sqrt: llvm.Sqrt,
    math.Tan: llvm.Tan,
    math.Tanh: llvm.Tanh,
    math.Trunc: llvm.FTrunc,
}
# The masks of `llvm.is.fpclass`.
_CLASSES: Mapping[type[Op], int] = {math.IsNaN: 0x3, math.IsFinite: 0x1F8, math.IsInf: 0x204, math.IsNormal: 0x108}


@exact_patterns(*_INTRINSICS)
def intrinsic(op: Op, b: LLVMRewriter) -> bool:
    if isinstance(op, math.FPowI) and isinstance(op.rhs.type, VectorType):
        return False
    if isinstance(op, math.FPowI) and not suits_powi(op.rhs):
        return float_power(op, b)
    return has_only_llvm_floats(op) and lower_one_to_one(op, _INTRINSICS[type(op)], b)


@exact_patterns(math.Ctlz, math.Cttz, math.AbsI)
def without_poison(op: math.IntUnary, b: LLVMRewriter) -> bool:
    def build(type: Type, operands: list[Value]) -> Value:
        if isinstance(op, math.AbsI):
            return b.emit(llvm.Abs(operands[0], type, False))
        return b.emit((llvm.CtLz if isinstance(op, math.Ctlz) else llvm.CtTz)(operands[0], False))

    return b.replace_by_rows(op, build)


def _in_terms_of_one(op: arith.FloatUnary, b: LLVMRewriter, build: Callable[..., Value]) -> bool:
    """`build(emit, x, one)`, where `emit` gives each op the flags of `op`."""

    def emit(new: Op) -> Value:
        return b.emit(new.with_attributes(carried_attributes(op, type(new))))

    return has_only_llvm_floats(op) and b.replace_by_rows(op, lambda type, xs: build(emit, xs[0], b.constant(1, type)))


@exact_patterns(math.ExpM1)
def exp_minus_one(op: math.ExpM1, b: LLVMRewriter) -> bool:
    """expm1(x)  ->  exp(x) - 1"""
    return _in_terms_of_one(op, b, lambda emit, x, one: emit(llvm.FSub(emit(llvm.Exp(x)), one)))


@approximate_log1p(math.Log1p)
def log_of_one_plus(op: math.Log1p, b: LLVMRewriter) -> bool:
    """log1p(x)  ->  log(1 + x)"""
    return _in_terms_of_one(op, b, lambda emit, x, one: emit(llvm.Log(emit(llvm.FAdd(one, x)))))


@exact_patterns(math.Rsqrt)
def reciprocal_root(op: math.Rsqrt, b: LLVMRewriter) -> bool:
    """rsqrt(x)  ->  1 / sqrt(x)"""
    return _in_terms_of_one(op, b, lambda emit, x, one: emit(llvm.FDiv(one, emit(llvm.Sqrt(x)))))


@exact_patterns(math.IsNaN, math.IsFinite)
@complete_patterns(math.IsInf, math.IsNormal)
def classify(op: math.Classification, b: LLVMRewriter) -> bool:
    def build(type: Type, operands: list[Value]) -> Value:
        return b.emit(llvm.IsFPClass(operands[0], type, _CLASSES[op.__class__]))

    return has_only_llvm_floats(op) and b.replace_by_rows(op, build)


@exact_patterns(math.Sincos)
def sine_and_cosine(op: math.Sincos, b: LLVMRewriter) -> bool:
    def build(types: list[Type], operands: list[Value]) -> list[Value]:
        both = b.emit(llvm.SinCos(operands[0], llvm.StructType(tuple(types)), fastmath=op.fastmath))
        return [b.extract(both, 0), b.extract(both, 1)]

    return has_only_llvm_floats(op) and b.replace_all_by_rows(op, build)


def _replace_by_elements(op: Op, b: LLVMRewriter, build: Callable[..., Value]) -> bool:
    """Replace an elementwise op by `build(*scalar operands)`."""

    def row(type: Type, operands: list[Value]) -> Value:
        if not isinstance(type, VectorType):
            return build(*operands)
        result = b.poison(type)
        for lane in range(type.element_count):
            position = b.constant(lane, I32)
            element = build(*[b.emit(llvm.ExtractElement(operand, position)) for operand in operands])
            result = b.emit(llvm.InsertElement(result, element, position))
        return result

    type = op.results[0].type
    can_unroll = not isinstance(type, VectorType) or (not type.is_scalable and type.element_count <= MAX_UNROLLED)
    return can_unroll and has_only_llvm_floats(op) and b.replace_by_rows(op, row)


@complete_patterns(
    math.Acosh, math.Asinh, math.Atanh, math.Cbrt, math.Erf, math.Erfc, math.ExpM1, math.Log1p, benefit=2
)
def library_call(op: arith.FloatUnary, b: LLVMRewriter) -> bool:
    """The C library's function, on each element; floats narrower than f32 go through f32."""
    type = op.result.type.scalar
    assert isinstance(type, FloatType)
    wide = F32 if type.bits < 32 else type
    if (name := libm_name(op, wide)) is None:
        return False

    def call(x: Value) -> Value:
        (result,) = b.call(name, [x if wide is type else b.emit(llvm.FPExt(x, wide))], wide)
        return result if wide is type else b.emit(llvm.FPTrunc(result, type))

    return _replace_by_elements(op, b, call)


@complete_patterns(math.ClampF)
def clamp(op: math.ClampF, b: LLVMRewriter) -> bool:
    """clampf(x, low, high)  ->  maximum(minimum(x, high), low)"""

    def build(type: Type, operands: list[Value]) -> Value:
        value, low, high = operands
        return b.emit(llvm.Maximum(b.emit(llvm.Minimum(value, high, fastmath=op.fastmath)), low, fastmath=op.fastmath))

    return has_only_llvm_floats(op) and b.replace_by_rows(op, build)


@complete_patterns(math.FPowI, benefit=2)
def float_power(op: math.FPowI, b: LLVMRewriter) -> bool:
    can_lower = _has_short_exponent(op) and has_only_llvm_floats(op)
    return can_lower and b.replace_by_rows(op, lambda type, operands: raise_float(b, *operands))


def suits_powi(exponent: Value) -> bool:
    """LLVM multiplies `llvm.powi` out for a constant, and otherwise calls a function that takes an `int`."""
    return exponent.type is I32 or constant_integer(exponent) is not None


def raise_float(b: LLVMRewriter, base: Value, exponent: Value) -> Value:
    """x^n by squaring on the bits of |n|, and its reciprocal if n < 0."""
    one = b.constant(1, base.type)
    power = _by_squaring(b, base, b.emit(llvm.Abs(exponent, exponent.type, False)), one, llvm.FMul)
    return b.select(b.icmp("slt", exponent, b.constant(0, exponent.type)), b.emit(llvm.FDiv(one, power)), power)


@complete_patterns(math.IPowI)
def integer_power(op: math.IPowI, b: LLVMRewriter) -> bool:
    """x^n by squaring on the bits of n. If n < 0 that is right for x = 1 and x = -1, and the rest truncate to 0."""

    def build(type: Type, operands: list[Value]) -> Value:
        base, exponent = operands
        zero, one = b.constant(0, type), b.constant(1, type)
        power = _by_squaring(b, base, exponent, one, llvm.Mul)
        is_large = b.icmp("ne", b.emit(llvm.Abs(base, type, False)), one)
        return b.select(b.emit(llvm.And(b.icmp("slt", exponent, zero), is_large)), zero, power)

    return _has_short_exponent(op) and b.replace_by_rows(op, build)


def _has_short_exponent(op: math.FPowI | math.IPowI) -> bool:
    """Each of its bits takes several ops."""
    return arith.element_bits(op.rhs.type) <= MAX_UNROLLED


def _by_squaring(
    b: LLVMRewriter, base: Value, exponent: Value, one: Value, times: Callable[[Value, Value], Op]
) -> Value:
    """Free of branches, so that it serves vectors too, and folds away for a constant exponent."""
    element = exponent.type.scalar
    assert isinstance(element, IntegerType)
    power, zero = one, b.constant(0, exponent.type)
    for bit in range(element.width):
        is_set = b.icmp("ne", b.emit(llvm.And(exponent, b.constant(1 << bit, exponent.type))), zero)
        power, base = b.select(is_set, b.emit(times(power, base)), power), b.emit(times(base, base))
    return power
