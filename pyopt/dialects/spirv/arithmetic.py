"""Arithmetic, comparisons and logic."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.spirv.constraints import (
    Boolean,
    Bools,
    Floats,
    FloatValues,
    Integer,
    Integers,
    IntegerValues,
    NarrowFloats,
    Pointer,
    Scalar,
    Struct,
    Vector,
    Words,
)
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import StructType, member_count, member_type
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import Constraint
from pyopt.ir.declare.fields import Operand, Result, inferred, operand, result
from pyopt.ir.declare.rules import (
    AllTypesMatch,
    Rule,
    SameOperandsAndResultShape,
    SameOperandsAndResultType,
    SameTypeOperands,
    TypesMatch,
)
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class _InDomain(Rule):
    def verify(self, op: Op) -> None:
        assert isinstance(op, Computation)
        for index, value in enumerate(op.operands):
            if not op.domain.accepts(value.type):
                raise op.error(f"operand #{index} must be {op.domain.summary}, but got '{value.type}'")


#: The operands all meet the op's `domain`.
InDomain = _InDomain()
_GIVES_BOOLS = TypesMatch(
    "type of result to correspond to the `i1` equivalent of the operand",
    "lhs",
    "result",
    lambda type: type.with_element(I1) if isinstance(type, VectorType) else I1,
)


class Computation(Instruction):
    domain: ClassVar[Constraint]
    pure = True


class OnIntegers(Computation):
    domain = Integers


class OnFloats(Computation):
    domain = Floats


class OnNarrowFloats(Computation):
    domain = NarrowFloats


class OnWords(Computation):
    domain = Words


class OnBools(Computation):
    domain = Bools


class OnIntegerValues(Computation):
    domain = IntegerValues


class OnFloatValues(Computation):
    domain = FloatValues


class Commutative(Instruction):
    commutative = True


class Specializable(Instruction):
    specializable = True


class AttributesLast(Computation):
    """`%a, %b : type {attributes}`. Attributes may also stand before the colon."""

    @classmethod
    def parse(cls, p: Parser) -> Op:
        refs = [p.operand()]
        for _ in cls.schema.operands[1:]:
            p.expect(",")
            refs.append(p.operand())
        p.attr_dict()
        type = p.colon_type()
        p.attr_dict()
        if _GIVES_BOOLS in cls.rules and not cls.domain.accepts(type):
            name = cls.schema.operands[0].name
            raise p.error(f"'{name}' must be {cls.domain.summary}, but got '{type}'", p.op_start)
        gives = _GIVES_BOOLS.derivation.derive(type) if _GIVES_BOOLS in cls.rules else type
        return cls.create(p.resolve_all(refs, type), [gives])

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.operands)} : {p.type(self.operands[0].type)}{p.attr_dict(self)}")


class Unary(Computation):
    lhs: Operand = operand(name="operand")
    result: Result = inferred()
    syntax = "$lhs attr-dict `:` type($lhs)"
    rules: ClassVar[tuple[Rule, ...]] = (InDomain, AllTypesMatch("lhs", "result"))


class Function(Unary, AttributesLast):
    rules = (InDomain, SameOperandsAndResultType)


class Binary(Unary):
    lhs: Operand = operand(name="operand1")
    rhs: Operand = operand(name="operand2")
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"
    rules: ClassVar[tuple[Rule, ...]] = (InDomain, AllTypesMatch("lhs", "rhs", "result"))


class BinaryFunction(Binary):
    rules = (InDomain, SameOperandsAndResultType)


class Ternary(BinaryFunction):
    third: Operand = operand()
    syntax = "$lhs `,` $rhs `,` $third attr-dict `:` type($lhs)"


class Predicate(Unary, AttributesLast):
    result: Result = inferred(Bools)
    rules = (InDomain, SameTypeOperands, SameOperandsAndResultShape, _GIVES_BOOLS)


class Comparison(AttributesLast):
    lhs: Operand = operand(name="operand1")
    rhs: Operand = operand(name="operand2")
    result: Result = inferred(Bools)
    rules = Predicate.rules


class Logic(Comparison, OnBools, Commutative, Specializable): ...


class IntegerComparison(Comparison, OnIntegers, Specializable): ...


class Shift(Binary, OnIntegers, Specializable):
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs)"
    rules = (InDomain, AllTypesMatch("lhs", "result"), SameOperandsAndResultShape)


class Bitwise(BinaryFunction, OnIntegers, Commutative, Specializable): ...


class Division(Binary, Specializable):
    def is_speculatable(self) -> bool:
        return False


class Extended(OnIntegers):
    """Gives a struct of the low half of the exact result, and its high half."""

    lhs: Operand = operand()
    rhs: Operand = operand()
    result: Result = result(Struct)
    rules = (InDomain,)

    def verify(self) -> None:
        type = self.result.type
        if member_count(type) != 2:
            raise self.error("expected result struct type containing two members")
        if len({self.lhs.type, self.rhs.type, member_type(type, 0), member_type(type, 1)}) > 1:
            raise self.error("expected all operand types and struct member types are the same")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        p.attr_dict()
        refs = p.operands()
        p.expect(":")
        start, type = p.position, p.type()
        if not isinstance(type, StructType) or len(type.members) != 2:
            raise p.error("expected spirv.struct type with two members", start)
        return cls.create(p.resolve_all(refs, [type.member(0)] * 2, start), [type])

    def print(self, p: Printer) -> None:
        p.write(f" {p.attr_dict(self)}{p.values(self.operands)} : {p.type(self.result.type)}")


_Selectable = Scalar | Vector | Pointer


class Select(Specializable, name="spirv.Select", opcode=169):
    condition: Operand = operand(Bools)
    true_value: Operand = operand(_Selectable)
    false_value: Operand = operand(_Selectable)
    result: Result = inferred(_Selectable)
    syntax = "operands attr-dict `:` type($condition) `,` type($result)"
    rules = (AllTypesMatch("true_value", "false_value", "result"),)
    pure = True

    def demands(self) -> list[str]:
        return ["v1.4"] * (self.condition.type is I1 and isinstance(self.result.type, VectorType))

    def verify(self) -> None:
        type = self.result.type
        if self.condition.type not in (I1, type.with_element(I1)):
            demand = (
                "should have the same number of elements as the condition"
                if isinstance(type, VectorType)
                else "expected to be of vector type"
            )
            raise self.error(f"result {demand} when condition is of vector type")


_BITS = "BitInstructions|Shader"


class BitFieldExtract(Instruction, needs=_BITS):
    base: Operand = operand(Integers)
    offset: Operand = operand(Integer)
    count: Operand = operand(Integer)
    result: Result = inferred(Integers)
    syntax = "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)"
    rules = (AllTypesMatch("base", "result"),)
    pure = True


class BitFieldInsert(Instruction, name="spirv.BitFieldInsert", opcode=201, needs=_BITS):
    base: Operand = operand(Integers)
    insert: Operand = operand(Integers)
    offset: Operand = operand(Integer)
    count: Operand = operand(Integer)
    result: Result = inferred(Integers)
    syntax = BitFieldExtract.syntax
    rules = (AllTypesMatch("base", "insert", "result"),)
    pure = True


class AssumeTrue(Instruction, name="spirv.KHR.AssumeTrue", opcode=5630, needs="SPV_KHR_expect_assume ExpectAssumeKHR"):
    condition: Operand = operand(Boolean)
    syntax = "$condition attr-dict"


# fmt: off
class BitFieldSExtract(BitFieldExtract, name="spirv.BitFieldSExtract", opcode=202): ...
class BitFieldUExtract(BitFieldExtract, name="spirv.BitFieldUExtract", opcode=203): ...

class Not(Function, OnIntegers, Specializable, name="spirv.Not", opcode=200): ...
class BitReverse(Function, OnIntegers, name="spirv.BitReverse", opcode=204, needs=_BITS): ...
class BitCount(Function, OnIntegers, name="spirv.BitCount", opcode=205): ...

class BitwiseAnd(Bitwise, name="spirv.BitwiseAnd", opcode=199): ...
class BitwiseOr(Bitwise, name="spirv.BitwiseOr", opcode=197): ...
class BitwiseXor(Bitwise, name="spirv.BitwiseXor", opcode=198): ...

class ShiftLeftLogical(Shift, name="spirv.ShiftLeftLogical", opcode=196): ...
class ShiftRightLogical(Shift, name="spirv.ShiftRightLogical", opcode=194): ...
class ShiftRightArithmetic(Shift, name="spirv.ShiftRightArithmetic", opcode=195): ...

class SNegate(Unary, OnIntegerValues, Specializable, name="spirv.SNegate", opcode=126): ...
class IAdd(Binary, OnIntegerValues, Commutative, Specializable, name="spirv.IAdd", opcode=128): ...
class ISub(Binary, OnIntegerValues, Specializable, name="spirv.ISub", opcode=130): ...
class IMul(Binary, OnIntegerValues, Commutative, Specializable, name="spirv.IMul", opcode=132): ...

class UDiv(Division, OnIntegerValues, name="spirv.UDiv", opcode=134): ...
class SDiv(Division, OnIntegerValues, name="spirv.SDiv", opcode=135): ...
class UMod(Division, OnIntegers, name="spirv.UMod", opcode=137): ...
class SRem(Division, OnIntegers, name="spirv.SRem", opcode=138): ...
class SMod(Division, OnIntegers, name="spirv.SMod", opcode=139): ...

class IAddCarry(Extended, Commutative, name="spirv.IAddCarry", opcode=149): ...
class ISubBorrow(Extended, name="spirv.ISubBorrow", opcode=150): ...
class UMulExtended(Extended, Commutative, name="spirv.UMulExtended", opcode=151): ...
class SMulExtended(Extended, Commutative, name="spirv.SMulExtended", opcode=152): ...

class FNegate(Unary, OnFloatValues, name="spirv.FNegate", opcode=127): ...
class FAdd(Binary, OnFloatValues, Commutative, name="spirv.FAdd", opcode=129): ...
class FSub(Binary, OnFloatValues, name="spirv.FSub", opcode=131): ...
class FMul(Binary, OnFloatValues, Commutative, name="spirv.FMul", opcode=133): ...
class FDiv(Binary, OnFloatValues, name="spirv.FDiv", opcode=136): ...
class FRem(Binary, OnFloats, name="spirv.FRem", opcode=140): ...
class FMod(Binary, OnFloats, name="spirv.FMod", opcode=141): ...

class LogicalNot(Predicate, OnBools, Specializable, name="spirv.LogicalNot", opcode=168): ...
class LogicalAnd(Logic, name="spirv.LogicalAnd", opcode=167): ...
class LogicalOr(Logic, name="spirv.LogicalOr", opcode=166): ...
class LogicalEqual(Logic, name="spirv.LogicalEqual", opcode=164): ...
class LogicalNotEqual(Logic, name="spirv.LogicalNotEqual", opcode=165): ...

class IsNan(Predicate, OnFloats, name="spirv.IsNan", opcode=156): ...
class IsInf(Predicate, OnFloats, name="spirv.IsInf", opcode=157): ...
class IsFinite(Predicate, OnFloats, name="spirv.IsFinite", opcode=158): ...
class Ordered(Comparison, OnFloats, Commutative, name="spirv.Ordered", opcode=162, needs="Kernel"): ...
class Unordered(Comparison, OnFloats, Commutative, name="spirv.Unordered", opcode=163, needs="Kernel"): ...

class IEqual(IntegerComparison, Commutative, name="spirv.IEqual", opcode=170): ...
class INotEqual(IntegerComparison, Commutative, name="spirv.INotEqual", opcode=171): ...
class SLessThan(IntegerComparison, name="spirv.SLessThan", opcode=177): ...
class SLessThanEqual(IntegerComparison, name="spirv.SLessThanEqual", opcode=179): ...
class SGreaterThan(IntegerComparison, name="spirv.SGreaterThan", opcode=173): ...
class SGreaterThanEqual(IntegerComparison, name="spirv.SGreaterThanEqual", opcode=175): ...
class ULessThan(IntegerComparison, name="spirv.ULessThan", opcode=176): ...
class ULessThanEqual(IntegerComparison, name="spirv.ULessThanEqual", opcode=178): ...
class UGreaterThan(IntegerComparison, name="spirv.UGreaterThan", opcode=172): ...
class UGreaterThanEqual(IntegerComparison, name="spirv.UGreaterThanEqual", opcode=174): ...

class FOrdEqual(Comparison, OnFloats, Commutative, name="spirv.FOrdEqual", opcode=180): ...
class FOrdNotEqual(Comparison, OnFloats, Commutative, name="spirv.FOrdNotEqual", opcode=182): ...
class FOrdLessThan(Comparison, OnFloats, name="spirv.FOrdLessThan", opcode=184): ...
class FOrdLessThanEqual(Comparison, OnFloats, name="spirv.FOrdLessThanEqual", opcode=188): ...
class FOrdGreaterThan(Comparison, OnFloats, name="spirv.FOrdGreaterThan", opcode=186): ...
class FOrdGreaterThanEqual(Comparison, OnFloats, name="spirv.FOrdGreaterThanEqual", opcode=190): ...
class FUnordEqual(Comparison, OnFloats, Commutative, name="spirv.FUnordEqual", opcode=181): ...
class FUnordNotEqual(Comparison, OnFloats, Commutative, name="spirv.FUnordNotEqual", opcode=183): ...
class FUnordLessThan(Comparison, OnFloats, name="spirv.FUnordLessThan", opcode=185): ...
class FUnordLessThanEqual(Comparison, OnFloats, name="spirv.FUnordLessThanEqual", opcode=189): ...
class FUnordGreaterThan(Comparison, OnFloats, name="spirv.FUnordGreaterThan", opcode=187): ...
class FUnordGreaterThanEqual(Comparison, OnFloats, name="spirv.FUnordGreaterThanEqual", opcode=191): ...
# fmt: on
