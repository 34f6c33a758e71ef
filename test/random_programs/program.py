"""A program as a tree of statements, each of which is well defined whatever values it is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64}
SCALARS = (*WIDTHS, "f32", "f64")
SIDE = 4
BUFFER = f"memref<{SIDE}x{SIDE}xi32>"


class Value(NamedTuple):
    name: str
    type: str
    #: An index far from overflow, which may stand for a dimension of an affine map.
    is_dimension: bool = False

    def __str__(self) -> str:
        return self.name


#: Every function takes these.
PARAMETERS = (*[Value(f"%{type}", type, type == "index") for type in SCALARS], Value("%buffer", BUFFER))


@dataclass(eq=False)
class Statement:
    """Lines of text and nested bodies. It holds its own guards, such as that of a divisor against zero."""

    parts: list[str | list[Statement]] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)


@dataclass
class Function:
    name: str
    body: list[Statement]
    results: list[Value]
    visibility: str = "public"


@dataclass
class Program:
    seed: int
    #: The last is the one to run.
    functions: list[Function]

    @property
    def entry(self) -> str:
        return self.functions[-1].name

    def __str__(self) -> str:
        lines = []
        for function in self.functions:
            parameters = ", ".join(f"{each}: {each.type}" for each in PARAMETERS)
            lines.append(f"func.func {function.visibility} @{function.name}({parameters})")
            lines[-1] += f" -> ({types(function.results)}) {{"
            lines += [*_lines(function.body, "  "), f"  return {typed(function.results)}", "}"]
        return "\n".join(lines) + "\n"


def _lines(body: list[Statement], indent: str) -> Iterator[str]:
    for statement in body:
        for part in statement.parts:
            yield from [indent + part] if isinstance(part, str) else _lines(part, indent + "  ")


def statements_in(body: list[Statement]) -> Iterator[Statement]:
    """Later and outer ones first."""
    for statement in reversed(body):
        yield statement
        for part in statement.parts:
            if isinstance(part, list):
                yield from statements_in(part)


def names(values) -> str:
    return ", ".join(value.name for value in values)


def types(values) -> str:
    return ", ".join(value.type for value in values)


def typed(values) -> str:
    return f"{names(values)} : {types(values)}" if values else ""
