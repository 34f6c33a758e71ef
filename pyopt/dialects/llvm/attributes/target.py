"""LLVM's data layout string, which a module may carry as `llvm.data_layout`."""

from __future__ import annotations

import re

from pyopt.ir.attributes import Attribute, StringAttr
from pyopt.ir.core import Op

DATA_LAYOUT = "llvm.data_layout"
TARGET_TRIPLE = "llvm.target_triple"
_SPECIFICATION = r"[eE]|m:[a-z]|[SPGA][0-9]+|F[in][0-9]+|ni(:[0-9]+)+|(p[ue]*|[ivfasn])[0-9]*(\(\w+\))?(:[0-9]+)*"


def verify_module_attribute(op: Op, name: str, value: Attribute) -> None:
    if name != DATA_LAYOUT:
        return
    if not isinstance(value, StringAttr):
        raise op.error(f"expected '{DATA_LAYOUT}' to be a string attributes")
    for specification in value.value.split("-") if value.value else ():
        if not re.fullmatch(_SPECIFICATION, specification):
            raise op.error(f"invalid data layout descriptor: {_problem_with(specification)}")


def _problem_with(specification: str) -> str:
    if not specification:
        return "empty specification is not allowed"
    is_known = specification[0] in "eEmSPGAFnpivfas"
    return f"cannot read '{specification}'" if is_known else f"unknown specifier '{specification[0]}'"


def pointer_width(data_layout: str) -> int | None:
    """The bits in a pointer of the default address space, if the layout states that."""
    match = re.search(r"(?:^|-)p0?:([0-9]+)", data_layout)
    return int(match[1]) if match else None


def pointer_size(module: Op) -> int:
    """The bytes in such a pointer, by the module's layout."""
    layout = module.attributes.get(DATA_LAYOUT)
    return ((isinstance(layout, StringAttr) and pointer_width(layout.value)) or 64) // 8
