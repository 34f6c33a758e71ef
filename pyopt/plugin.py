"""What a plug-in builds on. The names in `__all__` are kept stable; see `docs/plugins.md`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.ir import types
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare import constraints, kinds, rules
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.diagnostics import CompileError, report
from pyopt.ir.dialect import Dialect
from pyopt.ir.registry import find_op
from pyopt.passes import catalog
from pyopt.passes.declaration import PassInfo
from pyopt.passes.options import Option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter

__all__ = [
    "Block",
    "Body",
    "Builder",
    "CompileError",
    "Constants",
    "Dialect",
    "Folded",
    "Op",
    "Operand",
    "Operands",
    "PatternSet",
    "Property",
    "Region",
    "Result",
    "Results",
    "Rewriter",
    "Value",
    "apply_greedily",
    "canonical",
    "constant_integer",
    "constant_of",
    "constraints",
    "find_op",
    "folds",
    "inferred",
    "kinds",
    "operand",
    "operands",
    "prop",
    "region",
    "register_pass",
    "report",
    "result",
    "results",
    "rules",
    "types",
]

PassT = TypeVar("PassT", bound=Callable[..., None])


def register_pass(name: str, *, anchor: str = "", **option_help: str) -> Callable[[PassT], PassT]:
    """Make the decorated function the pass `--name`, which runs on ops called `anchor` or, by default, on any.

    It takes the op. Each further parameter is an option, and needs a default that is a bool, an int, a str or
    a tuple of ints or strs. The first line of its docstring describes the pass in `--help`.
    """
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise ValueError(f"'{name}' cannot name a pass: use lower-case letters, digits and dashes")
    if name in catalog.pass_names():
        raise ValueError(f"there is a pass '{name}' already")

    def register(function: PassT) -> PassT:
        _, *parameters = inspect.signature(function).parameters.values()
        options = tuple([_option(name, each, option_help.get(each.name, "")) for each in parameters])
        catalog.add_plugin_pass(PassInfo(name, function, name, anchor, options, takes_cycles="anywhere"))
        return function

    return register


def _option(pass_name: str, parameter: inspect.Parameter, help: str) -> Option:
    default = parameter.default
    if not isinstance(default, bool | int | str | tuple):
        raise TypeError(f"option '{parameter.name}' of pass '{pass_name}' needs a default: a bool, int, str or tuple")
    holds_numbers = isinstance(default, tuple) and ("int" in str(parameter.annotation) or int in map(type, default))
    return Option(parameter.name.replace("_", "-"), default, help, item=int if holds_numbers else str)
