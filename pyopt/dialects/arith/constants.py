"""`arith.constant`, and ways to make one."""

from __future__ import annotations

from pyopt.interfaces.constants import ConstantLike
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Property, Result, inferred, prop
from pyopt.ir.declare.kinds import TYPED_ATTRIBUTE
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr
from pyopt.ir.shaped import ShapedType, VectorType
from pyopt.ir.types import I1, INDEX, FloatType, IntegerType, NumberType, Type
from pyopt.support.text import decimal


class Constant(ConstantLike, name="arith.constant"):
    value: Property[Attribute] = prop(TYPED_ATTRIBUTE)
    result: Result = inferred()
    syntax = "attr-dict $value"
    rules = (AllTypesMatch("value", "result"),)

    @staticmethod
    def index(value: int) -> Constant:
        return Constant(IntegerAttr(value, INDEX))

    @staticmethod
    def of(value: float, type: Type) -> Constant:
        """A number of a scalar type, or a splat of it."""
        return Constant(number_of(value, type))

    def verify(self) -> None:
        value, type = self.value, self.result.type
        if _has_signedness(type):
            raise self.error("integer return type must be signless")
        if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
            raise self.error("value must be an integer, float, or elements attribute")
        if isinstance(value, ElementsAttr) and not value.is_splat and isinstance(type, VectorType) and type.is_scalable:
            # The spelling is MLIR's, which tests quote.
            raise self.error(
                "intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
            )

    def result_name(self, index: int) -> str:
        value = self.constant
        if not isinstance(value, IntegerAttr):
            return "cst"
        if value.type is I1:
            return "true" if value.value else "false"
        return f"c{decimal(value.value)}" + ("" if value.type is INDEX else f"_i{value.type.bits}")


def _has_signedness(type: Type) -> bool:
    return isinstance(type, IntegerType) and bool(type.signedness)


def number_of(value: float, type: Type) -> Attribute:
    """`value` as an attribute of a scalar type, or as a splat of a shaped one."""
    element = type.scalar
    assert isinstance(element, NumberType)
    scalar = FloatAttr.of(value, element) if isinstance(element, FloatType) else IntegerAttr(int(value), element)
    return DenseElementsAttr.of(type, [scalar]) if isinstance(type, ShapedType) else scalar


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    """The op for a folded value: `arith.constant`, or `ub.poison`. Most dialects use this one."""
    if isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
        return Constant(value) if value.value_type is type and not _has_signedness(type) else None
    ub = registry.find_dialect("ub")
    return ub.constant(value, type) if ub and ub.constant else None
