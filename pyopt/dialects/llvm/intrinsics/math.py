"""The intrinsics of integer and floating-point arithmetic."""

from __future__ import annotations

from pyopt.dialects.llvm.arithmetic import HasFastMath
from pyopt.dialects.llvm.attributes.flags import EXCEPTION_BEHAVIOR, ROUNDING_MODE
from pyopt.dialects.llvm.constraints import AnyLLVM, Float, Floats, Integers
from pyopt.dialects.llvm.intrinsics.general import IMMEDIATE_BOOL, SIGNATURE, GenericIntrinsic, Intrinsic
from pyopt.dialects.llvm.types import StructType
from pyopt.ir.declare.constraints import SignlessInteger
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import INT32
from pyopt.ir.declare.rules import SameOperandsAndResultType, SameTypeOperands, operands_share_element_type


class Elementwise(Intrinsic):
    """Its operands and its result have one type."""

    result: Result = inferred(AnyLLVM)
    rules = (SameOperandsAndResultType,)
    pure = True


class FloatUnaryIntrinsic(Elementwise, HasFastMath):
    input: Operand = operand(Floats)
    syntax = f"`(` $input `)` {SIGNATURE}"


class FloatBinaryIntrinsic(Elementwise, HasFastMath):
    lhs: Operand = operand(Floats)
    rhs: Operand = operand(Floats)
    syntax = f"`(` $lhs `,` $rhs `)` {SIGNATURE}"


class MultiplyAdd(FloatBinaryIntrinsic):
    addend: Operand = operand(Floats)
    syntax = f"`(` $lhs `,` $rhs `,` $addend `)` {SIGNATURE}"


class IntUnaryIntrinsic(Elementwise):
    input: Operand = operand(Integers)
    syntax = FloatUnaryIntrinsic.syntax


class IntBinaryIntrinsic(Elementwise):
    lhs: Operand = operand(Integers)
    rhs: Operand = operand(Integers)
    syntax = FloatBinaryIntrinsic.syntax


class FunnelShift(IntBinaryIntrinsic):
    amount: Operand = operand(Integers)
    syntax = f"`(` $lhs `,` $rhs `,` $amount `)` {SIGNATURE}"


class CountZeros(IntUnaryIntrinsic, GenericIntrinsic):
    is_zero_poison: Property[bool] = prop(IMMEDIATE_BOOL)
    immediates = {1: "is_zero_poison"}


class IntegerPower(Intrinsic, HasFastMath):
    base: Operand = operand(Floats)
    exponent: Operand = operand(SignlessInteger)
    result: Result = result(AnyLLVM)
    syntax = f"`(` $base `,` $exponent `)` {SIGNATURE}"
    overloaded_arguments = (0, 1)
    pure = True


class FromFloat(Intrinsic):
    input: Operand = operand(Floats)
    result: Result = result(AnyLLVM)
    syntax = FloatUnaryIntrinsic.syntax
    pure = True


class RoundToInteger(FromFloat):
    overloaded_results = (0,)


class ThreeWayComparison(Intrinsic):
    lhs: Operand = operand(Integers)
    rhs: Operand = operand(Integers)
    result: Result = result(Integers)
    syntax = FloatBinaryIntrinsic.syntax
    rules = (SameTypeOperands,)
    overloaded_results = (0,)
    pure = True


class WithOverflow(GenericIntrinsic):
    """Gives a struct of the result and whether it overflowed."""

    lhs: Operand = operand(Integers)
    rhs: Operand = operand(Integers)
    result: Result = result(AnyLLVM)
    pure = True

    def verify(self) -> None:
        if not operands_share_element_type(self):
            raise self.error("requires the same element type for all operands")


class ConstrainedCast(Intrinsic):
    """Its enumerations are passed as metadata strings: `round.MODE` and `fpexcept.BEHAVIOR`."""

    input: Operand = operand(AnyLLVM)
    result: Result = result(AnyLLVM)
    exceptions: Property[str] = prop(EXCEPTION_BEHAVIOR, name="fpExceptionBehavior")
    syntax = "$input $exceptions attr-dict `:` type($input) `to` type($result)"
    overloaded_results = (0,)
    pure = True


class RoundingCast(ConstrainedCast):
    rounding: Property[str] = prop(ROUNDING_MODE, name="roundingmode")
    syntax = "$input $rounding $exceptions attr-dict `:` type($input) `to` type($result)"


class Abs(GenericIntrinsic, name="llvm.intr.abs"):
    input: Operand = operand(Integers)
    result: Result = result(AnyLLVM)
    is_int_min_poison: Property[bool] = prop(IMMEDIATE_BOOL)
    immediates = {1: "is_int_min_poison"}
    pure = True


class IsFPClass(FromFloat, GenericIntrinsic, name="llvm.intr.is.fpclass"):
    classes: Property[int] = prop(INT32, name="bit")
    immediates = {1: "bit"}


class LLRound(RoundToInteger, name="llvm.intr.llround"):
    input: Operand = operand(Float)


class Frexp(FromFloat, HasFastMath, name="llvm.intr.frexp"):
    overloaded_results, overloaded_arguments = (0, 1), ()


class SinCos(FromFloat, HasFastMath, name="llvm.intr.sincos"):
    def verify(self) -> None:
        type = self.result.type
        if not (isinstance(type, StructType) and type.fields == (self.input.type,) * 2):
            expected = "an homogeneous struct with two elements matching the operand type"
            raise self.error(f"expected result type to be {expected}, but got '{type}'")


# fmt: off
class FAbs(FloatUnaryIntrinsic, name="llvm.intr.fabs"): ...
class Ceil(FloatUnaryIntrinsic, name="llvm.intr.ceil"): ...
class Floor(FloatUnaryIntrinsic, name="llvm.intr.floor"): ...
class FTrunc(FloatUnaryIntrinsic, name="llvm.intr.trunc"): ...
class Round(FloatUnaryIntrinsic, name="llvm.intr.round"): ...
class RoundEven(FloatUnaryIntrinsic, name="llvm.intr.roundeven"): ...
class Rint(FloatUnaryIntrinsic, name="llvm.intr.rint"): ...
class NearbyInt(FloatUnaryIntrinsic, name="llvm.intr.nearbyint"): ...
class Sqrt(FloatUnaryIntrinsic, name="llvm.intr.sqrt"): ...
class Exp(FloatUnaryIntrinsic, name="llvm.intr.exp"): ...
class Exp2(FloatUnaryIntrinsic, name="llvm.intr.exp2"): ...
class Exp10(FloatUnaryIntrinsic, name="llvm.intr.exp10"): ...
class Log(FloatUnaryIntrinsic, name="llvm.intr.log"): ...
class Log2(FloatUnaryIntrinsic, name="llvm.intr.log2"): ...
class Log10(FloatUnaryIntrinsic, name="llvm.intr.log10"): ...
class Sin(FloatUnaryIntrinsic, name="llvm.intr.sin"): ...
class Cos(FloatUnaryIntrinsic, name="llvm.intr.cos"): ...
class Tan(FloatUnaryIntrinsic, name="llvm.intr.tan"): ...
class ASin(FloatUnaryIntrinsic, name="llvm.intr.asin"): ...
class ACos(FloatUnaryIntrinsic, name="llvm.intr.acos"): ...
class ATan(FloatUnaryIntrinsic, name="llvm.intr.atan"): ...
class Sinh(FloatUnaryIntrinsic, name="llvm.intr.sinh"): ...
class Cosh(FloatUnaryIntrinsic, name="llvm.intr.cosh"): ...
class Tanh(FloatUnaryIntrinsic, name="llvm.intr.tanh"): ...

class CopySign(FloatBinaryIntrinsic, name="llvm.intr.copysign"): ...
class Pow(FloatBinaryIntrinsic, name="llvm.intr.pow"): ...
class ATan2(FloatBinaryIntrinsic, name="llvm.intr.atan2"): ...
class MaxNum(FloatBinaryIntrinsic, name="llvm.intr.maxnum"): ...
class MinNum(FloatBinaryIntrinsic, name="llvm.intr.minnum"): ...
class Maximum(FloatBinaryIntrinsic, name="llvm.intr.maximum"): ...
class Minimum(FloatBinaryIntrinsic, name="llvm.intr.minimum"): ...

class FMA(MultiplyAdd, name="llvm.intr.fma"): ...
class FMulAdd(MultiplyAdd, name="llvm.intr.fmuladd"): ...

class PowI(IntegerPower, name="llvm.intr.powi"): ...
class Ldexp(IntegerPower, name="llvm.intr.ldexp"): ...

class LRound(RoundToInteger, name="llvm.intr.lround"): ...
class LRint(RoundToInteger, name="llvm.intr.lrint"): ...
class LLRint(RoundToInteger, name="llvm.intr.llrint"): ...

class BitReverse(IntUnaryIntrinsic, name="llvm.intr.bitreverse"): ...
class ByteSwap(IntUnaryIntrinsic, name="llvm.intr.bswap"): ...
class CtPop(IntUnaryIntrinsic, name="llvm.intr.ctpop"): ...

class CtLz(CountZeros, name="llvm.intr.ctlz"): ...
class CtTz(CountZeros, name="llvm.intr.cttz"): ...

class SMax(IntBinaryIntrinsic, name="llvm.intr.smax"): ...
class SMin(IntBinaryIntrinsic, name="llvm.intr.smin"): ...
class UMax(IntBinaryIntrinsic, name="llvm.intr.umax"): ...
class UMin(IntBinaryIntrinsic, name="llvm.intr.umin"): ...
class SAddSat(IntBinaryIntrinsic, name="llvm.intr.sadd.sat"): ...
class UAddSat(IntBinaryIntrinsic, name="llvm.intr.uadd.sat"): ...
class SSubSat(IntBinaryIntrinsic, name="llvm.intr.ssub.sat"): ...
class USubSat(IntBinaryIntrinsic, name="llvm.intr.usub.sat"): ...
class SShlSat(IntBinaryIntrinsic, name="llvm.intr.sshl.sat"): ...
class UShlSat(IntBinaryIntrinsic, name="llvm.intr.ushl.sat"): ...

class FShl(FunnelShift, name="llvm.intr.fshl"): ...
class FShr(FunnelShift, name="llvm.intr.fshr"): ...

class SCmp(ThreeWayComparison, name="llvm.intr.scmp"): ...
class UCmp(ThreeWayComparison, name="llvm.intr.ucmp"): ...

class SAddWithOverflow(WithOverflow, name="llvm.intr.sadd.with.overflow"): ...
class UAddWithOverflow(WithOverflow, name="llvm.intr.uadd.with.overflow"): ...
class SSubWithOverflow(WithOverflow, name="llvm.intr.ssub.with.overflow"): ...
class USubWithOverflow(WithOverflow, name="llvm.intr.usub.with.overflow"): ...
class SMulWithOverflow(WithOverflow, name="llvm.intr.smul.with.overflow"): ...
class UMulWithOverflow(WithOverflow, name="llvm.intr.umul.with.overflow"): ...

class ConstrainedFPExt(ConstrainedCast, name="llvm.intr.experimental.constrained.fpext"): ...

class ConstrainedFPTrunc(RoundingCast, name="llvm.intr.experimental.constrained.fptrunc"): ...
class ConstrainedSIToFP(RoundingCast, name="llvm.intr.experimental.constrained.sitofp"): ...
class ConstrainedUIToFP(RoundingCast, name="llvm.intr.experimental.constrained.uitofp"): ...
# fmt: on
