"""The math ops."""

from __future__ import annotations

from pyopt.dialects.arith import FASTMATH, FloatBinary, FloatUnary, IntBinary, bool_shaped_like
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import BoolLike, FloatLike, SignlessIntegerOrIndexLike
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop
from pyopt.ir.declare.rules import AllTypesMatch, SameOperandsAndResultShape, SameOperandsAndResultType, TypesMatch


class IntUnary(Op):
    operand: Operand = operand(SignlessIntegerOrIndexLike)
    result: Result = inferred(SignlessIntegerOrIndexLike)
    syntax = "$operand attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class Classification(Op):
    operand: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(BoolLike)
    syntax = "$operand attr-dict `:` type($operand)"
    rules = (
        TypesMatch("result type has i1 element type and same shape as operands", "operand", "result", bool_shaped_like),
    )
    pure = elementwise = True


class Fma(Op, name="math.fma"):
    a: Operand = operand(FloatLike)
    b: Operand = operand(FloatLike)
    c: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatLike)
    syntax = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class ClampF(Op, name="math.clampf"):
    value: Operand = operand(FloatLike)
    min: Operand = operand(FloatLike)
    max: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatLike)
    syntax = "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class Sincos(Op, name="math.sincos"):
    operand: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    sin: Result = inferred(FloatLike)
    cos: Result = inferred(FloatLike)
    syntax = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)"
    rules = (AllTypesMatch("operand", "sin", "cos"),)
    pure = elementwise = True


class FPowI(Op, name="math.fpowi"):
    lhs: Operand = operand(FloatLike)
    rhs: Operand = operand(SignlessIntegerOrIndexLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatLike)
    syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
    rules = (AllTypesMatch("lhs", "result"), SameOperandsAndResultShape)
    pure = elementwise = True


class AbsF(FloatUnary, name="math.absf"): ...


class Acos(FloatUnary, name="math.acos"): ...


class Acosh(FloatUnary, name="math.acosh"): ...


class Asin(FloatUnary, name="math.asin"): ...


class Asinh(FloatUnary, name="math.asinh"): ...


class Atan(FloatUnary, name="math.atan"): ...


class Atanh(FloatUnary, name="math.atanh"): ...


class Cbrt(FloatUnary, name="math.cbrt"): ...


class Ceil(FloatUnary, name="math.ceil"): ...


class Cos(FloatUnary, name="math.cos"): ...


class Cosh(FloatUnary, name="math.cosh"): ...


class Erf(FloatUnary, name="math.erf"): ...


class Erfc(FloatUnary, name="math.erfc"): ...


class Exp(FloatUnary, name="math.exp"): ...


class Exp2(FloatUnary, name="math.exp2"): ...


class ExpM1(FloatUnary, name="math.expm1"): ...


class Floor(FloatUnary, name="math.floor"): ...


class Log(FloatUnary, name="math.log"): ...


class Log10(FloatUnary, name="math.log10"): ...


class Log1p(FloatUnary, name="math.log1p"): ...


class Log2(FloatUnary, name="math.log2"): ...


class Round(FloatUnary, name="math.round"): ...


class RoundEven(FloatUnary, name="math.roundeven"): ...


class Rsqrt(FloatUnary, name="math.rsqrt"): ...


class Sin(FloatUnary, name="math.sin"): ...


class Sinh(FloatUnary, name="math.sinh"): ...


class Sqrt(FloatUnary, name="math.sqrt"): ...


class Tan(FloatUnary, name="math.tan"): ...


class Tanh(FloatUnary, name="math.tanh"): ...


class Trunc(FloatUnary, name="math.trunc"): ...


class Atan2(FloatBinary, name="math.atan2"): ...


class CopySign(FloatBinary, name="math.copysign"): ...


class PowF(FloatBinary, name="math.powf"): ...


class AbsI(IntUnary, name="math.absi"): ...


class Ctlz(IntUnary, name="math.ctlz"): ...


class CtPop(IntUnary, name="math.ctpop"): ...


class Cttz(IntUnary, name="math.cttz"): ...


class IPowI(IntBinary, name="math.ipowi"): ...


class IsFinite(Classification, name="math.isfinite"): ...


class IsInf(Classification, name="math.isinf"): ...


class IsNaN(Classification, name="math.isnan"): ...


class IsNormal(Classification, name="math.isnormal"): ...
