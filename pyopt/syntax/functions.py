"""The syntax that function-like ops share: a signature with named arguments and attributes, and a body."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.interfaces.calls import FunctionLike, unless_all_empty
from pyopt.ir.attributes import DictionaryAttr
from pyopt.ir.core import Region
from pyopt.ir.types import FunctionType, Type
from pyopt.syntax.parser import Argument, Parser
from pyopt.syntax.printer import Printer


class Signature(NamedTuple):
    #: Empty if the arguments have no names.
    arguments: list[Argument]
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    argument_attributes: tuple[DictionaryAttr, ...] | None
    result_attributes: tuple[DictionaryAttr, ...] | None
    is_variadic: bool


def parse_signature(p: Parser, *, allow_variadic: bool = False) -> Signature:
    """`(%a: t {attributes}, ...) -> (u {attributes})`"""
    arguments: list[Argument] = []
    inputs: list[tuple[Type, DictionaryAttr]] = []
    is_variadic = False

    def parameter() -> None:
        nonlocal is_variadic
        if is_variadic:
            raise p.error("variadic arguments must be in the end of the argument list")
        if allow_variadic and p.accept("..."):
            is_variadic = True
        elif p.at("%"):
            if len(arguments) < len(inputs):
                raise p.error("expected type instead of SSA identifier")
            name = p.argument_name()
            inputs.append((p.colon_type(), p.dictionary()))
            arguments.append(Argument(name, inputs[-1][0], p.trailing_location()))
        elif arguments:
            raise p.error("expected SSA identifier")
        else:
            inputs.append((p.type(), p.dictionary()))
            p.trailing_location()

    p.delimited("()", parameter)
    results = parse_results(p) if p.accept("->") else []
    types = (tuple(type for type, _ in pairs) for pairs in (inputs, results))
    attributes = (unless_all_empty([attributes for _, attributes in pairs]) for pairs in (inputs, results))
    return Signature(arguments, next(types), next(types), next(attributes), next(attributes), is_variadic)


def parse_results(p: Parser) -> list[tuple[Type, DictionaryAttr]]:
    """One type, or any number in parentheses, each with its attributes."""
    return p.delimited("()", lambda: (p.type(), p.dictionary())) if p.at("(") else [(p.type(), DictionaryAttr())]


def parse_body(p: Parser, signature: Signature) -> Region:
    """The body, or an empty region if the function is only declared."""
    if not p.at("{"):
        return Region()
    start, body = p.position, p.region(signature.arguments)
    if body.is_empty:
        raise p.error("expected non-empty function body", start)
    return body


def annotated_types(p: Printer, types: Sequence[Type], attributes: Sequence[DictionaryAttr]) -> str:
    pairs = zip(types, attributes, strict=True)
    return ", ".join([p.type(type) + p.dictionary(dictionary.entries) for type, dictionary in pairs])


def annotated_results(p: Printer, types: Sequence[Type], attributes: Sequence[DictionaryAttr]) -> str:
    text = annotated_types(p, types, attributes)
    bare = len(types) == 1 and not isinstance(types[0], FunctionType) and not attributes[0].entries
    return text if bare else f"({text})"


def print_signature(p: Printer, function: FunctionLike, *, is_variadic: bool = False) -> None:
    if function.is_external:
        inputs = annotated_types(p, function.argument_types, function.argument_attributes)
    else:
        pairs = zip(function.function_body.arguments, function.argument_attributes, strict=False)
        inputs = ", ".join([p.argument(argument, attributes.entries) for argument, attributes in pairs])
    p.write(f"({inputs}{(', ...' if inputs else '...') * is_variadic})")
    if function.result_types:
        p.write(f" -> {annotated_results(p, function.result_types, function.result_attributes)}")


def print_body(p: Printer, function: FunctionLike) -> None:
    if not function.is_external:
        p.write(" ")
        p.region(function.function_body, entry_arguments=False)
