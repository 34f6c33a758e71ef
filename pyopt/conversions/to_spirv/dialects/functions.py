"""math, as GLSL's or OpenCL's functions."""

from __future__ import annotations

from math import log, nan

from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.dialects import arith, math, spirv
from pyopt.dialects.spirv.constraints import NarrowFloats
from pyopt.ir.core import Op
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I32, IntegerType, Type
from pyopt.ir.values import Value

math_patterns = Lowerings()

CORE: dict[type[Op], type[Op]] = {math.IsNaN: spirv.IsNan, math.IsInf: spirv.IsInf, math.IsFinite: spirv.IsFinite}
#: Of GLSL.std.450: those for floats of any width, and those that are only approximate and stop at 32 bits.
GL_EXACT: dict[type[Op], type[Op]] = {
    math.AbsF: spirv.GLFAbs,
    math.AbsI: spirv.GLSAbs,
    math.Ceil: spirv.GLCeil,
    math.Floor: spirv.GLFloor,
    math.RoundEven: spirv.GLRoundEven,
    math.Sqrt: spirv.GLSqrt,
    math.Fma: spirv.GLFma,
    math.Rsqrt: spirv.GLInverseSqrt,
}
GL_APPROXIMATE: dict[type[Op], type[Op]] = {
    math.Sin: spirv.GLSin,
    math.Cos: spirv.GLCos,
    math.Tan: spirv.GLTan,
    math.Asin: spirv.GLAsin,
    math.Acos: spirv.GLAcos,
    math.Atan: spirv.GLAtan,
    math.Sinh: spirv.GLSinh,
    math.Cosh: spirv.GLCosh,
    math.Tanh: spirv.GLTanh,
    math.Asinh: spirv.GLAsinh,
    math.Acosh: spirv.GLAcosh,
    math.Atanh: spirv.GLAtanh,
    math.Exp: spirv.GLExp,
    math.Log: spirv.GLLog,
}
_CL: dict[type[Op], type[Op]] = {
    math.AbsF: spirv.CLFAbs, math.AbsI: spirv.CLSAbs, math.Acos: spirv.CLAcos, math.Acosh: spirv.CLAcosh,
    math.Asin: spirv.CLAsin, math.Asinh: spirv.CLAsinh, math.Atan: spirv.CLAtan, math.Atan2: spirv.CLAtan2,
    math.Atanh: spirv.CLAtanh, math.Ceil: spirv.CLCeil, math.Cos: spirv.CLCos, math.Cosh: spirv.CLCosh,
    math.Erf: spirv.CLErf, math.Exp: spirv.CLExp, math.Floor: spirv.CLFloor, math.Fma: spirv.CLFma,
    math.Log: spirv.CLLog, math.PowF: spirv.CLPow, math.Round: spirv.CLRound, math.RoundEven: spirv.CLRint,
    math.Rsqrt: spirv.CLRsqrt, math.Sin: spirv.CLSin, math.Sinh: spirv.CLSinh, math.Sqrt: spirv.CLSqrt,
    math.Tan: spirv.CLTan, math.Tanh: spirv.CLTanh,
}  # fmt: skip


def _operands(op: Op, b: SPIRVRewriter) -> list[Value]:
    """Tensors would be taken for arrays."""
    return [required(None if isinstance(value.type, TensorType) else b.converted(value)) for value in op.operands]


def _call(b: SPIRVRewriter, function: type[Op], type: Type, *operands: Value) -> Value:
    """The instruction for a math op, from the set that the target has."""
    of_shaders = (GL_EXACT | GL_APPROXIMATE).get(function) if b.types.offers("Shader") else None
    op_class = required(CORE.get(function) or of_shaders or _CL.get(function))
    return b.apply(op_class, type, *operands)


@math_patterns.of(math.CopySign)
def copy_sign(op: math.CopySign, b: SPIRVRewriter) -> Lowered:
    magnitude, sign = _operands(op, b)
    width = arith.element_bits(magnitude.type)
    type = magnitude.type.with_element(IntegerType(width))
    masks = [b.number(bits, type.scalar) for bits in (1 << width - 1, (1 << width - 1) - 1)]
    if count := spirv.member_count(type):
        masks = [b.emit(spirv.CompositeConstruct([mask] * count, type)) for mask in masks]
    bits = [b.emit(spirv.Bitcast(value, type)) for value in (magnitude, sign)]
    joined = spirv.BitwiseOr(b.emit(spirv.BitwiseAnd(bits[0], masks[1])), b.emit(spirv.BitwiseAnd(bits[1], masks[0])))
    return b.emit(spirv.Bitcast(b.emit(joined), magnitude.type))


@math_patterns.of(math.Ctlz)
def leading_zeros(op: math.Ctlz, b: SPIRVRewriter) -> Lowered:
    """Some drivers find no highest bit in 0 or 1."""
    (x,) = _operands(op, b)
    if op.results[0].type.scalar is not I32:
        return None
    one, last, width = (b.number(value, x.type) for value in (1, 31, 32))
    usual, small = b.emit(spirv.ISub(last, b.emit(spirv.GLFindUMsb(x)))), b.emit(spirv.ISub(width, x))
    return b.choose(b.emit(spirv.ULessThanEqual(x, one)), small, usual)


@math_patterns.of(math.ExpM1)
def exp_minus_one(op: math.ExpM1, b: SPIRVRewriter) -> Lowered:
    (x,) = _operands(op, b)
    return b.emit(spirv.FSub(_call(b, math.Exp, x.type, x), b.number(1, x.type)))


@math_patterns.of(math.Log1p)
def log_of_one_plus(op: math.Log1p, b: SPIRVRewriter) -> Lowered:
    (x,) = _operands(op, b)
    return _call(b, math.Log, x.type, b.emit(spirv.FAdd(b.number(1, x.type), x)))


@math_patterns.of(math.Log2, math.Log10)
def log_to_base(op: Op, b: SPIRVRewriter) -> Lowered:
    (x,) = _operands(op, b)
    factor = b.number(1 / log(2 if isinstance(op, math.Log2) else 10), x.type)
    return b.emit(spirv.FMul(_call(b, math.Log, x.type, x), factor))


@math_patterns.of(math.PowF)
def power(op: math.PowF, b: SPIRVRewriter) -> Lowered:
    """GL's is undefined for a negative base, which gives a NaN with a fraction and keeps its sign if odd."""
    base, exponent = _operands(op, b)
    type, integer = base.type, base.type.with_element(I32)
    if not NarrowFloats.accepts(type):
        return None
    zero = b.number(0, type)
    is_negative = b.emit(spirv.FOrdLessThan(base, zero))
    is_fraction = b.emit(spirv.FOrdNotEqual(b.emit(spirv.FRem(exponent, b.number(1, type))), zero))
    is_complex = b.emit(spirv.LogicalAnd(is_fraction, is_negative))
    magnitude = b.emit(spirv.GLFAbs(b.choose(is_complex, b.number(nan, type), base)))
    whole, one = b.emit(spirv.ConvertFToS(exponent, integer)), b.number(1, integer)
    is_odd = b.emit(spirv.IEqual(b.emit(spirv.BitwiseAnd(whole, one)), one))
    positive = b.emit(spirv.GLPow(magnitude, exponent))
    negative = b.emit(spirv.FNegate(positive))
    return b.choose(b.emit(spirv.LogicalAnd(is_negative, is_odd)), negative, positive)


@math_patterns.of(math.Round)
def round_away(op: math.Round, b: SPIRVRewriter) -> Lowered:
    """GL's may round a half either way."""
    (x,) = _operands(op, b)
    zero, one, half = (b.number(value, x.type) for value in (0, 1, 0.5))
    magnitude = b.emit(spirv.GLFAbs(x))
    floor = b.emit(spirv.GLFloor(magnitude))
    goes_up = b.emit(spirv.FOrdGreaterThanEqual(b.emit(spirv.FSub(magnitude, floor)), half))
    return b.emit(math.CopySign(b.emit(spirv.FAdd(floor, b.choose(goes_up, one, zero))), x))


@math_patterns.of(*CORE, *GL_EXACT, *GL_APPROXIMATE, *_CL)
def library_function(op: Op, b: SPIRVRewriter) -> Lowered:
    return _call(b, type(op), b.type_of(op.results[0]), *_operands(op, b))
