"""The index ops."""

from __future__ import annotations

from typing import Self

from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyInteger, Bool, Index
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import BOOL, INDEX_VALUE
from pyopt.ir.types import I1, INDEX, Type
from pyopt.support.interning import Speller
from pyopt.syntax.parser import Parser


class PredicateAttr(EnumAttr, name="index.cmp_predicate"):
    cases = "eq ne slt sle sgt sge ult ule ugt uge".split()
    summary = "index comparison predicate kind"
    cpp_name = "::mlir::index::IndexCmpPredicate"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(cls.parse_case(p, cls.cases))

    def spell_stripped(self, s: Speller) -> str:
        return f" {self.value}"


class Constant(ConstantLike, name="index.constant"):
    value: Property[int] = prop(INDEX_VALUE)
    result: Result = inferred(Index)
    syntax = "attr-dict $value"

    def result_name(self, index: int) -> str:
        return f"idx{self.value}"


class BoolConstant(ConstantLike, name="index.bool.constant"):
    value: Property[bool] = prop(BOOL)
    result: Result = inferred(Bool)
    syntax = "attr-dict $value"

    def result_name(self, index: int) -> str:
        return "true" if self.value else "false"


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    if not isinstance(value, IntegerAttr) or value.type is not type:
        return None
    return BoolConstant(bool(value.value)) if type is I1 else Constant(value.value) if type is INDEX else None


class SizeOf(Op, name="index.sizeof"):
    result: Result = inferred(Index)
    syntax = "attr-dict"
    pure = True


class Cmp(Op, name="index.cmp"):
    predicate: Property[str] = prop(PredicateAttr.kind(), name="pred")
    lhs: Operand = operand(Index)
    rhs: Operand = operand(Index)
    result: Result = inferred(Bool)
    syntax = "`` $predicate `(` $lhs `,` $rhs `)` attr-dict"
    pure = True


class Cast(CastLike):
    input: Operand = operand(AnyInteger | Index)
    result: Result = result(AnyInteger | Index)
    syntax = "$input attr-dict `:` type($input) `to` type($result)"
    pure = True

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return (source is INDEX) != (target is INDEX)


class Binary(Op):
    lhs: Operand = operand(Index)
    rhs: Operand = operand(Index)
    result: Result = inferred(Index)
    syntax = "$lhs `,` $rhs attr-dict"
    pure = True


class Associative(Binary):
    commutative = True


class Division(Binary):
    def is_speculatable(self) -> bool:
        return False


class CastS(Cast, name="index.casts"): ...


class CastU(Cast, name="index.castu"): ...


class Add(Associative, name="index.add"): ...


class Mul(Associative, name="index.mul"): ...


class MaxS(Associative, name="index.maxs"): ...


class MaxU(Associative, name="index.maxu"): ...


class MinS(Associative, name="index.mins"): ...


class MinU(Associative, name="index.minu"): ...


class And(Associative, name="index.and"): ...


class Or(Associative, name="index.or"): ...


class Xor(Associative, name="index.xor"): ...


class Sub(Binary, name="index.sub"): ...


class Shl(Binary, name="index.shl"): ...


class ShrS(Binary, name="index.shrs"): ...


class ShrU(Binary, name="index.shru"): ...


class DivS(Division, name="index.divs"): ...


class DivU(Division, name="index.divu"): ...


class CeilDivS(Division, name="index.ceildivs"): ...


class CeilDivU(Division, name="index.ceildivu"): ...


class FloorDivS(Division, name="index.floordivs"): ...


class RemS(Division, name="index.rems"): ...


class RemU(Division, name="index.remu"): ...
