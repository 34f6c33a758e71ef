"""Integer and floating-point arithmetic, comparisons and selection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.arith.attributes import FASTMATH, FLOAT_PREDICATE, INTEGER_PREDICATE, OVERFLOW
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.views import PassesOn
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import BoolLike, FloatLike, SignlessIntegerOrIndexLike
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.declare.rules import (
    AllTypesMatch,
    Check,
    ElementwiseShapes,
    SameOperandsAndResultType,
    SameTypeOperands,
    TypesMatch,
)
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import I1, Type
from pyopt.syntax.parser import Parser

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer


def bool_shaped_like(type: Type) -> Type:
    return type.with_element(I1)


def splat_integer(value: Value) -> IntegerAttr | None:
    """The value of an integer constant, or of each element of a splat."""
    constant = constant_of(value)
    scalar = constant.splat if isinstance(constant, DenseElementsAttr) else constant
    return scalar if isinstance(scalar, IntegerAttr) else None


class IntBinary(Op):
    lhs: Operand = operand(SignlessIntegerOrIndexLike)
    rhs: Operand = operand(SignlessIntegerOrIndexLike)
    result: Result = inferred(SignlessIntegerOrIndexLike)
    syntax = "$lhs `,` $rhs attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class WrappingBinary(IntBinary):
    overflow: Property[Flags] = prop(OVERFLOW, default=NO_FLAGS, name="overflowFlags")
    syntax = "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"


class ExactBinary(IntBinary):
    exact: Property[bool] = prop(FLAG, default=False, name="isExact")
    syntax = "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"


class UnsignedDivision(IntBinary):
    def is_speculatable(self) -> bool:
        divisor = splat_integer(self.rhs)
        return divisor is not None and divisor.value != 0


class SignedDivision(IntBinary):
    def is_speculatable(self) -> bool:
        divisor = splat_integer(self.rhs)
        return divisor is not None and divisor.signed not in (0, -1)


class AddI(WrappingBinary, name="arith.addi"):
    commutative = True


class SubI(WrappingBinary, name="arith.subi"): ...


class MulI(WrappingBinary, name="arith.muli"):
    commutative = True

    def result_name(self, index: int) -> str | None:
        for factor, scale in (self.operands, self.operands[::-1]):
            if scale.op and scale.op.name == "vector.vscale" and isinstance(count := constant_of(factor), IntegerAttr):
                return f"c{count.value}_vscale"
        return None


class DivUI(ExactBinary, UnsignedDivision, name="arith.divui"): ...


class DivSI(ExactBinary, SignedDivision, name="arith.divsi"): ...


class CeilDivUI(UnsignedDivision, name="arith.ceildivui"): ...


class CeilDivSI(SignedDivision, name="arith.ceildivsi"): ...


class FloorDivSI(SignedDivision, name="arith.floordivsi"): ...


class RemUI(UnsignedDivision, name="arith.remui"): ...


class RemSI(SignedDivision, name="arith.remsi"): ...


class AndI(IntBinary, name="arith.andi"):
    commutative = True


class OrI(IntBinary, name="arith.ori"):
    commutative = True


class XorI(IntBinary, name="arith.xori"):
    commutative = True


class ShLI(WrappingBinary, name="arith.shli"): ...


class ShRUI(ExactBinary, name="arith.shrui"): ...


class ShRSI(ExactBinary, name="arith.shrsi"): ...


class IntExtremum(IntBinary):
    commutative = True


class MaxSI(IntExtremum, name="arith.maxsi"): ...


class MaxUI(IntExtremum, name="arith.maxui"): ...


class MinSI(IntExtremum, name="arith.minsi"): ...


class MinUI(IntExtremum, name="arith.minui"): ...


class AddUIExtended(Op, name="arith.addui_extended"):
    lhs: Operand = operand(SignlessIntegerOrIndexLike)
    rhs: Operand = operand(SignlessIntegerOrIndexLike)
    sum: Result = inferred(SignlessIntegerOrIndexLike)
    overflow: Result = inferred(BoolLike)
    syntax = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"
    rules = (
        AllTypesMatch("lhs", "rhs", "sum"),
        ElementwiseShapes,
        TypesMatch("overflow has i1 element type and same shape as sum", "sum", "overflow", bool_shaped_like),
    )
    pure = elementwise = commutative = True


class ExtendedMultiplication(Op):
    lhs: Operand = operand(SignlessIntegerOrIndexLike)
    rhs: Operand = operand(SignlessIntegerOrIndexLike)
    low: Result = inferred(SignlessIntegerOrIndexLike)
    high: Result = inferred(SignlessIntegerOrIndexLike)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"
    rules = (AllTypesMatch("lhs", "rhs", "low", "high"),)
    pure = elementwise = commutative = True


class MulSIExtended(ExtendedMultiplication, name="arith.mulsi_extended"): ...


class MulUIExtended(ExtendedMultiplication, name="arith.mului_extended"): ...


class FloatUnary(Op):
    operand: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatLike)
    syntax = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class FloatBinary(Op):
    lhs: Operand = operand(FloatLike)
    rhs: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatLike)
    syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = elementwise = True


class NegF(FloatUnary, name="arith.negf"): ...


class AddF(FloatBinary, name="arith.addf"):
    commutative = True


class SubF(FloatBinary, name="arith.subf"): ...


class MulF(FloatBinary, name="arith.mulf"):
    commutative = True


class DivF(FloatBinary, name="arith.divf"): ...


class RemF(FloatBinary, name="arith.remf"): ...


class FloatExtremum(FloatBinary):
    commutative = True


class MaximumF(FloatExtremum, name="arith.maximumf"): ...


class MaxNumF(FloatExtremum, name="arith.maxnumf"): ...


class MinimumF(FloatExtremum, name="arith.minimumf"): ...


class MinNumF(FloatExtremum, name="arith.minnumf"): ...


class Comparison(Op):
    rules = (
        TypesMatch("result type has i1 element type and same shape as operands", "lhs", "result", bool_shaped_like),
        SameTypeOperands,
    )
    pure = elementwise = True

    @classmethod
    def parse(cls, p: Parser) -> Op:
        """The result's type follows from that of the operands, so that is checked at once."""
        op = p.read_format(cls)
        type, constraint = op.operands[0].type, cls.schema.operands[0].constraint
        if not constraint.accepts(type):
            raise p.error(f"'lhs' must be {constraint.summary}, but got '{type}'", p.op_start)
        return op


class CmpI(Comparison, name="arith.cmpi"):
    predicate: Property[str] = prop(INTEGER_PREDICATE)
    lhs: Operand = operand(SignlessIntegerOrIndexLike)
    rhs: Operand = operand(SignlessIntegerOrIndexLike)
    result: Result = inferred(BoolLike)
    syntax = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"


class CmpF(Comparison, name="arith.cmpf"):
    predicate: Property[str] = prop(FLOAT_PREDICATE)
    lhs: Operand = operand(FloatLike)
    rhs: Operand = operand(FloatLike)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(BoolLike)
    syntax = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"


def _condition_fits(op: Select) -> bool:
    condition, result = op.condition.type, op.result.type
    if isinstance(condition, ShapedType) and isinstance(result, ShapedType):
        return condition.shape == result.shape
    return condition is I1 or condition is bool_shaped_like(result)


class Select(PassesOn, name="arith.select"):
    condition: Operand = operand(BoolLike)
    true_value: Operand = operand()
    false_value: Operand = operand()
    result: Result = inferred()
    rules = (
        AllTypesMatch("true_value", "false_value", "result"),
        Check("condition is signless i1 or has matching shape", _condition_fits),
    )
    pure = elementwise = True

    def sources_of(self, result_index: int) -> Sequence[Value]:
        return self.true_value, self.false_value

    def verify(self) -> None:
        actual, expected = self.condition.type, bool_shaped_like(self.result.type)
        if actual not in (I1, expected):
            shape = "expected condition type to have the same shape as the result type"
            raise self.error(f"{shape}, expected '{expected}', but got '{actual}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        start, refs = p.position, p.operands()
        if len(refs) != 3:
            raise p.error("expected 3 operands", start)
        p.attr_dict()
        first = p.colon_type()
        condition, type = (first, p.type()) if p.accept(",") else (I1, first)
        return cls(*p.resolve_all(refs, (condition, type, type)))

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.operands)}{p.attr_dict(self)} : ")
        p.write(p.types_of([self.result] if self.condition.type is I1 else [self.condition, self.result]))
