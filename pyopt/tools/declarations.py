"""Finds the mistakes in a plug-in's declarations when it is loaded. Left alone, they would wait for their first use."""

from __future__ import annotations

import inspect
from collections.abc import Iterator

from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.syntax.format.compiler import format_of
from pyopt.syntax.format.declared import DeclaredValue, format_of_value
from pyopt.syntax.format.elements import TypeVariable, Variable


def mistakes_in_declarations() -> Iterator[str]:
    for declared in registry.declared_classes():
        if declared.__module__.startswith("pyopt."):
            continue
        try:
            _set_up(declared)
        except (ValueError, TypeError, KeyError, NameError) as error:
            yield f"class {declared.__name__}{_place(declared)} is wrongly declared: {error}"


def _set_up(declared: type) -> None:
    if issubclass(declared, DeclaredValue):
        format_of_value(declared)
    elif issubclass(declared, Op):
        assert declared.schema
        if declared.syntax and (missing := _left_out_of_syntax(declared)):
            raise ValueError(f"its syntax has no place for {', '.join(missing)}")


def _left_out_of_syntax(op_class: type[Op]) -> list[str]:
    leaves, schema = format_of(op_class).body.leaves(), op_class.schema
    shown = [leaf.field for leaf in leaves if isinstance(leaf, Variable) and not isinstance(leaf, TypeVariable)]
    return [
        field.python_name for field in (*schema.operands, *schema.regions, *schema.successors) if field not in shown
    ]


def _place(declared: type) -> str:
    try:
        return f" ({inspect.getsourcefile(declared)}:{inspect.getsourcelines(declared)[1]})"
    except (OSError, TypeError):
        return ""
