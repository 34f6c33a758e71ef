"""What a script's values stand for: lists of payload ops, of payload values, or of attributes."""

from __future__ import annotations

from typing import ClassVar, Literal

from pyopt.ir.declare.constraints import Constraint
from pyopt.ir.types import IntegerType, Type
from pyopt.syntax.format.declared import DeclaredType

Sort = Literal["op", "value", "param"]


class HandleType(DeclaredType):
    sort: ClassVar[Sort]


class AnyOpType(HandleType, name="transform.any_op"):
    sort = "op"


class OpType(HandleType, name="transform.op"):
    op_name: str
    sort = "op"


class AnyValueType(HandleType, name="transform.any_value"):
    sort = "value"


class AnyParamType(HandleType, name="transform.any_param"):
    sort = "param"


class MapParamType(HandleType, name="transform.affine_map"):
    sort = "param"


class TypeParamType(HandleType, name="transform.type"):
    sort = "param"


class IntegerParamType(HandleType, name="transform.param"):
    integer: Type
    sort = "param"

    def problem(self) -> str | None:
        is_supported = isinstance(self.integer, IntegerType) and self.integer.width <= 64
        return None if is_supported else "only supports integer types with width <=64"


def sort_of(type: Type) -> Sort | None:
    return type.sort if isinstance(type, HandleType) else None


def of_sorts(summary: str, *sorts: Sort) -> Constraint:
    return Constraint(summary, lambda type: sort_of(type) in sorts)


def handle_to(op_name: str) -> Constraint:
    return Constraint(f"Transform IR handle to {op_name} operations", lambda type: type is OpType(op_name))


OpHandle = of_sorts("TransformHandleTypeInterface instance", "op")
ValueHandle = of_sorts("TransformValueHandleTypeInterface instance", "value")
Param = of_sorts("TransformParamTypeInterface instance", "param")
AnyHandle = of_sorts("any transform handle or parameter", "op", "value", "param")
#: A number: a parameter, or an op that computes an index.
SizeHandle = of_sorts("transform any param type or any handle type", "op", "param")
