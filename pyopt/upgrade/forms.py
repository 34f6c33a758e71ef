"""The table of custom forms that have changed. Each is a function that reads one and gives today's op."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, OpT, Value
from pyopt.ir.declare.kinds import Kind
from pyopt.ir.types import Type
from pyopt.syntax.parser import Parser

T = TypeVar("T")
TypeT = TypeVar("TypeT", bound=Type)
Reader = TypeVar("Reader", bound=Callable[[Parser], Op])


class OldForm(NamedTuple):
    #: What the text after the op's name starts with, in this form but not in today's.
    marker: re.Pattern[str]
    #: A stand-in for the op's class, which only parses.
    reader: type[Op]


#: By the op's name today or, if it has none, by its old name.
FORMS: dict[str, list[OldForm]] = {}


def old_form(*names: str, marker: str = "", default_dialect: str = "") -> Callable[[Reader], Reader]:
    def register(parse: Reader) -> Reader:
        reader = type(parse.__name__, (Op,), {"parse": staticmethod(parse), "default_dialect": default_dialect})
        for name in names:
            FORMS.setdefault(name, []).append(OldForm(re.compile(marker), reader))
        return parse

    return register


def decoded(kind: Kind[T], attribute: Attribute | None) -> T | None:
    """The value of an attribute, if it is there and of this kind."""
    return kind.decode(attribute) if attribute and kind.accepts(attribute) else None


def trailing_type(p: Parser, kind: type[TypeT]) -> TypeT:
    """`{attributes} : type`"""
    p.attr_dict()
    p.expect(":")
    return p.type_of(kind)


def located(p: Parser, op: OpT) -> OpT:
    op.loc = p.location(p.op_start)
    return op


def emit(p: Parser, op: Op) -> Value:
    """Put an op that today's form needs before the one being read, and give its result."""
    return p.insert(located(p, op)).results[0]
