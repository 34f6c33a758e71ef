"""Ops that are constants."""

from __future__ import annotations

from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, Value


class ConstantLike(Op):
    """An op with no operands and one result, which is a constant."""

    pure = True

    @property
    def constant(self) -> Attribute:
        return self.properties["value"]


def constant_of(value: Value) -> Attribute | None:
    """The attribute of the constant op that defines `value`, if one does."""
    op = value.op
    return op.constant if isinstance(op, ConstantLike) else None


def constant_integer(value: Value) -> int | None:
    """The signed value of a scalar integer or index constant."""
    constant = constant_of(value)
    return constant.signed if isinstance(constant, IntegerAttr) else None
