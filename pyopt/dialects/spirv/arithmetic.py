"""Arithmetic, comparisons, logic, casts and the GL math functions."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import AnySPIRV, Bools, Floats, Integer, Integers, Numbers, member_count
from pyopt.ir.constraints import Constraint
from pyopt.ir.fields import Operand, Result, inferred, operand, result
from pyopt.ir.rules import (
    AllTypesMatch,
    SameOperandsAndResultShape,
    SameOperandsAndResultType,
    SameTypeOperands,
    TypesMatch,
)
from pyopt.ir.types import I1, NumberType, Type

_GIVES_BOOLS = TypesMatch(
    "type of result to correspond to the `i1` equivalent of the operand", "lhs", "result", lambda t: t.with_element(I1)
)


class Computation(Instruction):
    """Its operands all meet the constraint `domain`."""

    domain: ClassVar[Constraint]
    pure = True

    def verify_interface(self) -> None:
        for index, value in enumerate(self.operands):
            if not self.domain.accepts(value.type):
                raise self.error(f"operand #{index} must be {self.domain.summary}, but got '{value.type}'")


class OnIntegers(Computation):
    domain = Integers


class OnFloats(Computation):
    domain = Floats


class OnBools(Computation):
    domain = Bools


class Unary(Instruction):
    lhs: Operand = operand()
    result: Result = inferred()
    syntax = "$lhs attr-dict `:` type($lhs)"
    rules = (SameOperandsAndResultType,)


class Binary(Unary):
    rhs: Operand = operand()
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"


class Ternary(Binary):
    third: Operand = operand()
    syntax = "$lhs `,` $rhs `,` $third attr-dict `:` type($lhs)"


class Comparison(Instruction):
    lhs: Operand = operand()
    rhs: Operand = operand()
    result: Result = inferred(Bools)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"
    rules = (SameTypeOperands, _GIVES_BOOLS)


class FloatTest(OnFloats):
    lhs: Operand = operand()
    result: Result = inferred(Bools)
    syntax = "$lhs attr-dict `:` type($lhs)"
    rules = (_GIVES_BOOLS,)


class Shift(OnIntegers):
    lhs: Operand = operand()
    rhs: Operand = operand()
    result: Result = inferred()
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs)"
    rules = (AllTypesMatch("lhs", "result"), SameOperandsAndResultShape)


class Division(Binary, OnIntegers):
    def is_speculatable(self) -> bool:
        return False


class GL(Instruction):
    """An instruction of the set GLSL.std.450."""


class Conversion(Computation):
    source: Operand = operand()
    result: Result = result(Numbers)
    syntax = "$source attr-dict `:` type($source) `to` type($result)"


class FromFloat(Conversion, OnFloats):
    result: Result = result(Integers)
    rules = (SameOperandsAndResultShape,)


class ToFloat(Conversion, OnIntegers):
    result: Result = result(Floats)
    rules = (SameOperandsAndResultShape,)


def _bits(type: Type) -> int:
    element = type.scalar
    return element.bits * max(member_count(type), 1) if isinstance(element, NumberType) else 0


class Resizing(Conversion):
    rules = (SameOperandsAndResultShape,)

    def verify(self) -> None:
        source, target = self.source.type, self.result.type
        if not self.domain.accepts(target):
            raise self.error(f"result #0 must be {self.domain.summary}, but got '{target}'")
        if _bits(source) == _bits(target):
            widths = "expected the different bit widths for operand type and result type"
            raise self.error(f"{widths}, but provided '{source}' and '{target}'")


class Bitcast(Conversion, name="spirv.Bitcast", opcode=124):
    domain = Numbers

    def verify(self) -> None:
        source, target = self.source.type, self.result.type
        if source is target:
            raise self.plain_error("result type must be different from operand type")
        if _bits(source) != _bits(target):
            raise self.error(
                f"mismatch in result type bitwidth {_bits(target)} and operand type bitwidth {_bits(source)}"
            )


class Select(Instruction, name="spirv.Select", opcode=169):
    condition: Operand = operand(Bools)
    true_value: Operand = operand(AnySPIRV)
    false_value: Operand = operand(AnySPIRV)
    result: Result = inferred(AnySPIRV)
    syntax = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)"
    rules = (AllTypesMatch("true_value", "false_value", "result"),)
    pure = True

    def verify(self) -> None:
        if self.condition.type not in (I1, self.result.type.with_element(I1)):
            raise self.error("result should have the same number of elements as the condition")


class BitFieldExtract(OnIntegers):
    base: Operand = operand()
    offset: Operand = operand(Integer)
    count: Operand = operand(Integer)
    result: Result = inferred()
    syntax = "$base `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)"
    rules = (AllTypesMatch("base", "result"),)


class BitFieldInsert(OnIntegers, name="spirv.BitFieldInsert", opcode=201):
    base: Operand = operand()
    insert: Operand = operand()
    offset: Operand = operand(Integer)
    count: Operand = operand(Integer)
    result: Result = inferred()
    syntax = "$base `,` $insert `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)"
    rules = (AllTypesMatch("base", "insert", "result"),)


class BitFieldSExtract(BitFieldExtract, name="spirv.BitFieldSExtract", opcode=202): ...


class BitFieldUExtract(BitFieldExtract, name="spirv.BitFieldUExtract", opcode=203): ...


class SNegate(Unary, OnIntegers, name="spirv.SNegate", opcode=126): ...


class Not(Unary, OnIntegers, name="spirv.Not", opcode=200): ...


class BitReverse(Unary, OnIntegers, name="spirv.BitReverse", opcode=204): ...


class BitCount(Unary, OnIntegers, name="spirv.BitCount", opcode=205): ...


class IAdd(Binary, OnIntegers, name="spirv.IAdd", opcode=128): ...


class ISub(Binary, OnIntegers, name="spirv.ISub", opcode=130): ...


class IMul(Binary, OnIntegers, name="spirv.IMul", opcode=132): ...


class BitwiseAnd(Binary, OnIntegers, name="spirv.BitwiseAnd", opcode=199): ...


class BitwiseOr(Binary, OnIntegers, name="spirv.BitwiseOr", opcode=197): ...


class BitwiseXor(Binary, OnIntegers, name="spirv.BitwiseXor", opcode=198): ...


class UDiv(Division, name="spirv.UDiv", opcode=134): ...


class SDiv(Division, name="spirv.SDiv", opcode=135): ...


class UMod(Division, name="spirv.UMod", opcode=137): ...


class SRem(Division, name="spirv.SRem", opcode=138): ...


class SMod(Division, name="spirv.SMod", opcode=139): ...


class ShiftLeftLogical(Shift, name="spirv.ShiftLeftLogical", opcode=196): ...


class ShiftRightLogical(Shift, name="spirv.ShiftRightLogical", opcode=194): ...


class ShiftRightArithmetic(Shift, name="spirv.ShiftRightArithmetic", opcode=195): ...


class FNegate(Unary, OnFloats, name="spirv.FNegate", opcode=127): ...


class FAdd(Binary, OnFloats, name="spirv.FAdd", opcode=129): ...


class FSub(Binary, OnFloats, name="spirv.FSub", opcode=131): ...


class FMul(Binary, OnFloats, name="spirv.FMul", opcode=133): ...


class FDiv(Binary, OnFloats, name="spirv.FDiv", opcode=136): ...


class FRem(Binary, OnFloats, name="spirv.FRem", opcode=140): ...


class FMod(Binary, OnFloats, name="spirv.FMod", opcode=141): ...


class LogicalNot(Unary, OnBools, name="spirv.LogicalNot", opcode=168): ...


class LogicalAnd(Binary, OnBools, name="spirv.LogicalAnd", opcode=167): ...


class LogicalOr(Binary, OnBools, name="spirv.LogicalOr", opcode=166): ...


class LogicalEqual(Binary, OnBools, name="spirv.LogicalEqual", opcode=164): ...


class LogicalNotEqual(Binary, OnBools, name="spirv.LogicalNotEqual", opcode=165): ...


class IsNan(FloatTest, name="spirv.IsNan", opcode=156): ...


class IsInf(FloatTest, name="spirv.IsInf", opcode=157): ...


class IEqual(Comparison, OnIntegers, name="spirv.IEqual", opcode=170): ...


class INotEqual(Comparison, OnIntegers, name="spirv.INotEqual", opcode=171): ...


class SLessThan(Comparison, OnIntegers, name="spirv.SLessThan", opcode=177): ...


class SLessThanEqual(Comparison, OnIntegers, name="spirv.SLessThanEqual", opcode=179): ...


class SGreaterThan(Comparison, OnIntegers, name="spirv.SGreaterThan", opcode=173): ...


class SGreaterThanEqual(Comparison, OnIntegers, name="spirv.SGreaterThanEqual", opcode=175): ...


class ULessThan(Comparison, OnIntegers, name="spirv.ULessThan", opcode=176): ...


class ULessThanEqual(Comparison, OnIntegers, name="spirv.ULessThanEqual", opcode=178): ...


class UGreaterThan(Comparison, OnIntegers, name="spirv.UGreaterThan", opcode=172): ...


class UGreaterThanEqual(Comparison, OnIntegers, name="spirv.UGreaterThanEqual", opcode=174): ...


class FOrdEqual(Comparison, OnFloats, name="spirv.FOrdEqual", opcode=180): ...


class FOrdNotEqual(Comparison, OnFloats, name="spirv.FOrdNotEqual", opcode=182): ...


class FOrdLessThan(Comparison, OnFloats, name="spirv.FOrdLessThan", opcode=184): ...


class FOrdLessThanEqual(Comparison, OnFloats, name="spirv.FOrdLessThanEqual", opcode=188): ...


class FOrdGreaterThan(Comparison, OnFloats, name="spirv.FOrdGreaterThan", opcode=186): ...


class FOrdGreaterThanEqual(Comparison, OnFloats, name="spirv.FOrdGreaterThanEqual", opcode=190): ...


class FUnordEqual(Comparison, OnFloats, name="spirv.FUnordEqual", opcode=181): ...


class FUnordNotEqual(Comparison, OnFloats, name="spirv.FUnordNotEqual", opcode=183): ...


class FUnordLessThan(Comparison, OnFloats, name="spirv.FUnordLessThan", opcode=185): ...


class FUnordLessThanEqual(Comparison, OnFloats, name="spirv.FUnordLessThanEqual", opcode=189): ...


class FUnordGreaterThan(Comparison, OnFloats, name="spirv.FUnordGreaterThan", opcode=187): ...


class FUnordGreaterThanEqual(Comparison, OnFloats, name="spirv.FUnordGreaterThanEqual", opcode=191): ...


class ConvertFToS(FromFloat, name="spirv.ConvertFToS", opcode=110): ...


class ConvertFToU(FromFloat, name="spirv.ConvertFToU", opcode=109): ...


class ConvertSToF(ToFloat, name="spirv.ConvertSToF", opcode=111): ...


class ConvertUToF(ToFloat, name="spirv.ConvertUToF", opcode=112): ...


class SConvert(Resizing, OnIntegers, name="spirv.SConvert", opcode=114): ...


class UConvert(Resizing, OnIntegers, name="spirv.UConvert", opcode=113): ...


class FConvert(Resizing, OnFloats, name="spirv.FConvert", opcode=115): ...


class GLRound(Unary, OnFloats, GL, name="spirv.GL.Round", opcode=1): ...


class GLRoundEven(Unary, OnFloats, GL, name="spirv.GL.RoundEven", opcode=2): ...


class GLFAbs(Unary, OnFloats, GL, name="spirv.GL.FAbs", opcode=4): ...


class GLFSign(Unary, OnFloats, GL, name="spirv.GL.FSign", opcode=6): ...


class GLFloor(Unary, OnFloats, GL, name="spirv.GL.Floor", opcode=8): ...


class GLCeil(Unary, OnFloats, GL, name="spirv.GL.Ceil", opcode=9): ...


class GLFract(Unary, OnFloats, GL, name="spirv.GL.Fract", opcode=10): ...


class GLSin(Unary, OnFloats, GL, name="spirv.GL.Sin", opcode=13): ...


class GLCos(Unary, OnFloats, GL, name="spirv.GL.Cos", opcode=14): ...


class GLTan(Unary, OnFloats, GL, name="spirv.GL.Tan", opcode=15): ...


class GLAsin(Unary, OnFloats, GL, name="spirv.GL.Asin", opcode=16): ...


class GLAcos(Unary, OnFloats, GL, name="spirv.GL.Acos", opcode=17): ...


class GLAtan(Unary, OnFloats, GL, name="spirv.GL.Atan", opcode=18): ...


class GLSinh(Unary, OnFloats, GL, name="spirv.GL.Sinh", opcode=19): ...


class GLCosh(Unary, OnFloats, GL, name="spirv.GL.Cosh", opcode=20): ...


class GLTanh(Unary, OnFloats, GL, name="spirv.GL.Tanh", opcode=21): ...


class GLAsinh(Unary, OnFloats, GL, name="spirv.GL.Asinh", opcode=22): ...


class GLAcosh(Unary, OnFloats, GL, name="spirv.GL.Acosh", opcode=23): ...


class GLAtanh(Unary, OnFloats, GL, name="spirv.GL.Atanh", opcode=24): ...


class GLExp(Unary, OnFloats, GL, name="spirv.GL.Exp", opcode=27): ...


class GLLog(Unary, OnFloats, GL, name="spirv.GL.Log", opcode=28): ...


class GLExp2(Unary, OnFloats, GL, name="spirv.GL.Exp2", opcode=29): ...


class GLLog2(Unary, OnFloats, GL, name="spirv.GL.Log2", opcode=30): ...


class GLSqrt(Unary, OnFloats, GL, name="spirv.GL.Sqrt", opcode=31): ...


class GLInverseSqrt(Unary, OnFloats, GL, name="spirv.GL.InverseSqrt", opcode=32): ...


class GLSAbs(Unary, OnIntegers, GL, name="spirv.GL.SAbs", opcode=5): ...


class GLSSign(Unary, OnIntegers, GL, name="spirv.GL.SSign", opcode=7): ...


class GLFindILsb(Unary, OnIntegers, GL, name="spirv.GL.FindILsb", opcode=73): ...


class GLFindSMsb(Unary, OnIntegers, GL, name="spirv.GL.FindSMsb", opcode=74): ...


class GLFindUMsb(Unary, OnIntegers, GL, name="spirv.GL.FindUMsb", opcode=75): ...


class GLPow(Binary, OnFloats, GL, name="spirv.GL.Pow", opcode=26): ...


class GLFMin(Binary, OnFloats, GL, name="spirv.GL.FMin", opcode=37): ...


class GLFMax(Binary, OnFloats, GL, name="spirv.GL.FMax", opcode=40): ...


class GLSMin(Binary, OnIntegers, GL, name="spirv.GL.SMin", opcode=39): ...


class GLSMax(Binary, OnIntegers, GL, name="spirv.GL.SMax", opcode=42): ...


class GLUMin(Binary, OnIntegers, GL, name="spirv.GL.UMin", opcode=38): ...


class GLUMax(Binary, OnIntegers, GL, name="spirv.GL.UMax", opcode=41): ...


class GLFClamp(Ternary, OnFloats, GL, name="spirv.GL.FClamp", opcode=43): ...


class GLFma(Ternary, OnFloats, GL, name="spirv.GL.Fma", opcode=50): ...


class GLSClamp(Ternary, OnIntegers, GL, name="spirv.GL.SClamp", opcode=45): ...


class GLUClamp(Ternary, OnIntegers, GL, name="spirv.GL.UClamp", opcode=44): ...
