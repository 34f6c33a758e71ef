"""Arithmetic, comparisons and selection."""

from __future__ import annotations

from pyopt.dialects.llvm.attributes.flags import FASTMATH, FLOAT_PREDICATE, INTEGER_PREDICATE, OVERFLOW
from pyopt.dialects.llvm.constraints import AnyLLVM, Bools, Floats, Integers, Pointers
from pyopt.dialects.llvm.types import is_compatible
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.declare.rules import AllTypesMatch, SameOperandsAndResultType, SameTypeOperands, TypesMatch
from pyopt.ir.types import I1, Type
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser


class HasFastMath(Op):
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS, name="fastmathFlags", kw_only=True)


class HasOverflow(Op):
    overflow: Property[Flags] = prop(OVERFLOW, default=NO_FLAGS, name="overflowFlags", kw_only=True)


class IntBinary(Op):
    lhs: Operand = operand(Integers)
    rhs: Operand = operand(Integers)
    result: Result = inferred(Integers)
    syntax = "$lhs `,` $rhs attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = True


class WrappingBinary(IntBinary, HasOverflow):
    syntax = "$lhs `,` $rhs ($overflow^)? attr-dict `:` type($result)"


class ExactBinary(IntBinary):
    exact: Property[bool] = prop(FLAG, default=False, name="isExact")
    syntax = f"(`exact` $exact^)? {IntBinary.syntax}"


class UnsignedDivision(IntBinary):
    def is_speculatable(self) -> bool:
        return constant_integer(self.rhs) not in (None, 0)


class SignedDivision(IntBinary):
    def is_speculatable(self) -> bool:
        return constant_integer(self.rhs) not in (None, 0, -1)


class Add(WrappingBinary, name="llvm.add"):
    commutative = True


class Mul(WrappingBinary, name="llvm.mul"):
    commutative = True


class Sub(WrappingBinary, name="llvm.sub"): ...


class UDiv(ExactBinary, UnsignedDivision, name="llvm.udiv"): ...


class SDiv(ExactBinary, SignedDivision, name="llvm.sdiv"): ...


class URem(UnsignedDivision, name="llvm.urem"): ...


class SRem(SignedDivision, name="llvm.srem"): ...


class And(IntBinary, name="llvm.and"): ...


class Or(IntBinary, name="llvm.or"):
    disjoint: Property[bool] = prop(FLAG, default=False, name="isDisjoint")
    syntax = f"(`disjoint` $disjoint^)? {IntBinary.syntax}"


class Xor(IntBinary, name="llvm.xor"): ...


class Shl(WrappingBinary, name="llvm.shl"): ...


class LShr(ExactBinary, name="llvm.lshr"): ...


class AShr(ExactBinary, name="llvm.ashr"): ...


class FloatBinary(HasFastMath):
    lhs: Operand = operand(Floats)
    rhs: Operand = operand(Floats)
    result: Result = inferred(Floats)
    syntax = IntBinary.syntax
    rules = (SameOperandsAndResultType,)
    pure = True


class FAdd(FloatBinary, name="llvm.fadd"): ...


class FSub(FloatBinary, name="llvm.fsub"): ...


class FMul(FloatBinary, name="llvm.fmul"): ...


class FDiv(FloatBinary, name="llvm.fdiv"): ...


class FRem(FloatBinary, name="llvm.frem"): ...


class FNeg(HasFastMath, name="llvm.fneg"):
    input: Operand = operand(Floats)
    result: Result = inferred(Floats)
    syntax = "$input attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = True


def _parse_compatible_type(p: Parser) -> tuple[Type]:
    start, type = p.position, p.type()
    if not is_compatible(type):
        raise p.error("expected LLVM dialect-compatible type", start)
    return (type,)


DIRECTIVES["CompatibleType"] = Directive(_parse_compatible_type, lambda p, type: p.write(p.type(type)))


class Comparison(Op):
    syntax = "$predicate $lhs `,` $rhs attr-dict `:` custom<CompatibleType>(type($lhs))"
    rules = (
        SameTypeOperands,
        TypesMatch(
            "result type has i1 element type and same shape as operands", "lhs", "result", lambda t: t.with_element(I1)
        ),
    )
    pure = True


class ICmp(Comparison, name="llvm.icmp"):
    predicate: Property[str] = prop(INTEGER_PREDICATE)
    lhs: Operand = operand(Integers | Pointers)
    rhs: Operand = operand(Integers | Pointers)
    result: Result = inferred(Bools)


class FCmp(Comparison, HasFastMath, name="llvm.fcmp"):
    predicate: Property[str] = prop(FLOAT_PREDICATE)
    lhs: Operand = operand(Floats)
    rhs: Operand = operand(Floats)
    result: Result = inferred(Bools)


class Select(HasFastMath, name="llvm.select"):
    condition: Operand = operand(Bools)
    true_value: Operand = operand(AnyLLVM, name="trueValue")
    false_value: Operand = operand(AnyLLVM, name="falseValue")
    result: Result = inferred(AnyLLVM, name="res")
    syntax = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)"
    rules = (AllTypesMatch("true_value", "false_value", "result"),)
    pure = True


class Freeze(Op, name="llvm.freeze"):
    input: Operand = operand(AnyLLVM)
    result: Result = inferred(AnyLLVM)
    syntax = "$input attr-dict `:` type($input)"
    rules = (SameOperandsAndResultType,)
    pure = True
