"""The ub dialect: undefined behaviour."""

from __future__ import annotations

from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Property, Result, prop, result
from pyopt.ir.declare.kinds import AttributeKind
from pyopt.ir.dialect import Dialect, DialectAttribute
from pyopt.ir.types import Type

__all__ = ["Poison", "Unreachable"]


class PoisonAttr(DialectAttribute, name="ub.poison"): ...


POISON = PoisonAttr()


class Poison(ConstantLike, name="ub.poison"):
    result: Result = result()
    value: Property[PoisonAttr] = prop(AttributeKind("PoisonAttrInterface instance", PoisonAttr), default=POISON)
    syntax = "attr-dict (`<` $value^ `>`)? `:` type($result)"


class Unreachable(Op, name="ub.unreachable"):
    syntax = "attr-dict"
    terminator = True


def _materialize_constant(value: Attribute, type: Type) -> Op | None:
    return Poison(type) if value is POISON else None


Dialect("ub", constant=_materialize_constant)
