"""Verifies the dlti attributes of ops."""

from __future__ import annotations

from pyopt.dialects.dlti.attributes import Entry, LayoutSpec, Map, SystemSpec
from pyopt.dialects.dlti.layout import SPEC_ATTRIBUTE, LaidOutType
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op
from pyopt.ir.dialect import DialectType
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import I64, INDEX, FloatType, IntegerType, Type

_ATTRIBUTE_CLASSES = {SPEC_ATTRIBUTE: LayoutSpec, "dlti.target_system_spec": SystemSpec, "dlti.map": Map}
_NAMED_ENTRIES = frozenset(
    "endianness default_memory_space alloca_memory_space program_memory_space global_memory_space stack_alignment "
    "function_pointer_alignment legal_int_widths mangling_mode".split()
)


def verify_attribute(op: Op, name: str, value: Attribute) -> None:
    expected = _ATTRIBUTE_CLASSES.get(name)
    if expected is None:
        raise op.plain_error(f"attribute '{name}' not supported by dialect")
    if not isinstance(value, expected):
        raise op.plain_error(f"'{name}' is expected to be a #{name} attribute")
    if isinstance(value, LayoutSpec) and isinstance(op, Module):
        _verify_layout(op, value)


def _verify_layout(module: Module, spec: LayoutSpec) -> None:
    for entry in spec.entries:
        key = entry.key
        if problem := _named_problem(key, entry.value) if isinstance(key, str) else _type_problem(key, entry):
            raise module.plain_error(problem)
    if sum(isinstance(value, LayoutSpec) for value in module.attributes.values()) > 1:
        raise module.error("expects at most one data layout attribute")
    # The entry for a type overrides an outer one, but a named entry holds throughout.
    named = [entry for entry in spec.entries if isinstance(entry.key, str)]
    for outer in module.ancestors():
        around = outer.attributes.get(SPEC_ATTRIBUTE) if isinstance(outer, Module) else None
        if isinstance(around, LayoutSpec) and any(around.get(each.key) not in (None, each.value) for each in named):
            error = module.plain_error("data layout does not combine with layouts of enclosing ops")
            raise error.note("enclosing op with data layout", outer.loc)


def _named_problem(name: str, value: Attribute) -> str | None:
    dialect, _, short_name = name.partition(".")
    if dialect == "dlti" and short_name not in _NAMED_ENTRIES:
        return f"unknown data layout entry name: {name}"
    if name == "dlti.endianness" and value not in (StringAttr("big"), StringAttr("little")):
        return f"'{name}' data layout entry is expected to be either 'big' or 'little'"
    return None


def _type_problem(type: Type, entry: Entry) -> str | None:
    value = entry.value
    if isinstance(type, LaidOutType):
        return type.layout_entry_problem(value)
    if type is INDEX:
        is_width = isinstance(value, IntegerAttr)
        return None if is_width else f"expected integer attribute in the data layout entry for '{type}'"
    if isinstance(type, DialectType):
        return "data layout specified for a type that does not support it"
    if not isinstance(type, IntegerType | FloatType):
        return "unexpected data layout for a built-in type"
    if not (isinstance(value, DenseElementsAttr) and value.type.element is I64):
        return f"expected a dense i64 elements attribute in the data layout entry {entry}"
    if value.type.element_count not in (1, 2):
        return f"expected 1 or 2 elements in the data layout entry {entry}"
    if value.numbers[-1] < value.numbers[0]:
        expected = "preferred alignment is expected to be greater than or equal to the abi alignment"
        return f"{expected} in data layout entry {entry}"
    return None
