"""Checks the `llvm.*` attributes of a function's arguments and results."""

from __future__ import annotations

from pyopt.dialects.llvm.types import PointerType, is_compatible
from pyopt.ir.attributes import Attribute, IntegerAttr, TypeAttr, UnitAttr
from pyopt.ir.core import Op
from pyopt.ir.types import IntegerType, Type

_VALUE_NOUNS = {
    UnitAttr: "a unit attribute",
    TypeAttr: "a type attribute",
    IntegerAttr: "an integer attribute",
}
_TYPE_NOUNS = {PointerType: "pointer", IntegerType: "integer"}
# What each attribute holds, and the types to which it applies.
_GROUPS: list[tuple[str, type[Attribute], type[Type]]] = [
    ("noalias readonly readnone writeonly nest nocapture nofree nonnull", UnitAttr, PointerType),
    ("sret byval byref elementtype inalloca preallocated", TypeAttr, PointerType),
    ("signext zeroext", UnitAttr, IntegerType),
    ("align dereferenceable dereferenceable_or_null", IntegerAttr, PointerType),
    ("noundef inreg returned", UnitAttr, Type),
    ("alignstack", IntegerAttr, Type),
]
_RULES = {f"llvm.{name}": (value, type) for names, value, type in _GROUPS for name in names.split()}
_ARGUMENTS_ONLY = frozenset(
    f"llvm.{name}"
    for name in "allocalign allocptr byval byref inalloca nest nocapture nofree preallocated readnone readonly "
    "returned alignstack sret writeonly".split()
)


def verify_parameter(function: Op, type: Type, name: str, value: Attribute, is_result: bool) -> None:
    if is_result and name in _ARGUMENTS_ONLY:
        raise function.plain_error(f'"{name}" is not a valid result attribute')
    value_class, type_class = _RULES.get(name, (Attribute, Type))
    if not isinstance(value, value_class):
        raise function.plain_error(f'"{name}" should be {_VALUE_NOUNS[value_class]}')
    # Any other type has yet to be lowered.
    if is_compatible(type) and not isinstance(type, type_class):
        raise function.plain_error(f'"{name}" attribute attached to non-{_TYPE_NOUNS[type_class]} LLVM type')
