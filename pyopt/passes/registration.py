"""How a plug-in adds passes, pipelines and folds. What they make is checked, so that a mistake is told as theirs."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Literal, TypeVar, get_args, get_origin

from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import error_at
from pyopt.ir.types import Type
from pyopt.passes import catalog
from pyopt.passes.declaration import PassInfo
from pyopt.passes.options import Option
from pyopt.rewrite import folding
from pyopt.rewrite.folding import Constants, Folded, FoldT

PassT = TypeVar("PassT", bound=Callable[..., None])
PipelineT = TypeVar("PipelineT", bound=Callable[..., str])


def register_pass(name: str, *, anchor: str = "", **option_help: str) -> Callable[[PassT], PassT]:
    """Make the decorated function the pass `--name`, which runs on ops called `anchor` or, by default, on any.

    It takes the op. Each further parameter is an option, and needs a default that is a bool, an int, a float, a str
    or a tuple of ints or strs; annotated as a `Literal`, it takes only those words. The first line of the function's
    docstring describes the pass in `--help`.
    """
    _check_name(name)

    def register(function: PassT) -> PassT:
        @wraps(function)
        def run(root: Op, **options: object) -> Any:
            outcome = function(root, **options)
            check_parts(root, f"pass '{name}' has made malformed IR")
            return outcome

        options = _options(name, function, option_help, skipped=1)
        catalog.add_plugin_pass(PassInfo(name, run, name, anchor, options, takes_cycles="anywhere"))
        return function

    return register


def register_pipeline(name: str, **option_help: str) -> Callable[[PipelineT], PipelineT]:
    """Make the decorated function the flag `--name`, which runs the passes that it returns, such as `"inline,cse"`.

    Its parameters are options, as those of a pass are.
    """
    _check_name(name)

    def register(function: PipelineT) -> PipelineT:
        @wraps(function)
        def plan(root: Op, **options: object) -> str:
            passes: object = function(**options)
            if not isinstance(passes, str):
                raise root.plain_error(f"pipeline '{name}' gives {passes!r}, where it should give its passes as text")
            return passes

        options = _options(name, function, option_help, skipped=0)
        catalog.add_plugin_pass(PassInfo(name, plan, name, "", options, is_plan=True, takes_cycles="anywhere"))
        return function

    return register


def folds(*op_classes: type[Op]) -> Callable[[FoldT], FoldT]:
    """Make the decorated function the fold of these classes, and of their subclasses that have none.

    It gets the op and the constant of each operand. It returns a value or attribute for each result, True if it has
    changed the op in place, or None. It creates no ops.
    """

    def register(function: FoldT) -> FoldT:
        def fold(op: Op, constants: Constants) -> Folded:
            folded = function(op, constants)
            if problem := _problem_with_fold(op, folded):
                raise op.error(f"has a fold, '{function.__name__}', that {problem}")
            return folded

        folding.folds(*op_classes)(fold)
        return function

    return register


def _problem_with_fold(op: Op, folded: object) -> str | None:
    if folded is None or isinstance(folded, bool):
        return None
    parts = folded if isinstance(folded, list | tuple) else [folded]
    for part in parts:
        if not isinstance(part, Value | Attribute):
            return f"gives {part!r}, which is neither a value nor an attribute"
    if parts and len(parts) != len(op.results):
        return f"gives {len(parts)} replacements for {len(op.results)} results"
    return None


def check_parts(root: Op, headline: str) -> None:
    """Raise an error if an op holds something that is no type or attribute, which the verifier takes for granted."""
    for op in root.walk():
        for problem in _misfits(op):
            raise error_at(op.loc, f"{headline}: in '{op.name}', {problem}")


def _misfits(op: Op) -> Iterator[str]:
    for name, attribute in (*op.properties.items(), *op.attributes.items()):
        if not isinstance(attribute, Attribute):
            yield f"'{name}' is {attribute!r}, which is no attribute"
    arguments = [argument for region in op.regions for block in region for argument in block.arguments]
    for value in (*op.results, *arguments):
        if not isinstance(value.type, Type):
            yield f"a value has {value.type!r} for its type, which is no type"


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise ValueError(f"'{name}' cannot name a pass: use lower-case letters, digits and dashes")
    if name in catalog.pass_names():
        raise ValueError(f"there is a pass '{name}' already")


def _options(name: str, function: Callable[..., Any], help: dict[str, str], *, skipped: int) -> tuple[Option, ...]:
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < skipped:
        raise TypeError(f"pass '{name}' must take the op that it runs on")
    return tuple([_option(name, each, help.get(each.name, ""), function) for each in parameters[skipped:]])


def _option(pass_name: str, parameter: inspect.Parameter, help: str, function: Callable[..., Any]) -> Option:
    default, subject = parameter.default, f"option '{parameter.name}' of pass '{pass_name}'"
    if not isinstance(default, bool | int | float | str | tuple):
        raise TypeError(f"{subject} needs a default: a bool, int, float, str or tuple")
    choices = _choices(parameter, function) if isinstance(default, str) else ()
    if choices and default not in choices:
        raise ValueError(f"the default of {subject} is none of its choices")
    holds_numbers = isinstance(default, tuple) and ("int" in str(parameter.annotation) or int in map(type, default))
    return Option(parameter.name.replace("_", "-"), default, help, choices, item=int if holds_numbers else str)


def _choices(parameter: inspect.Parameter, function: Callable[..., Any]) -> tuple[str, ...]:
    annotation = parameter.annotation
    if isinstance(annotation, str) and annotation != "str":
        # Only this annotation is evaluated: others may name what is imported for type checking alone.
        holder = type("Holder", (), {"__annotations__": {"it": annotation}})
        annotation = inspect.get_annotations(holder, globals=function.__globals__, eval_str=True)["it"]
    return get_args(annotation) if get_origin(annotation) is Literal else ()
