"""The ops that define a dialect, its types, attributes and ops, and list their parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar, Self

from pyopt.dialects.irdl.handles import (
    VARIADICITIES,
    AttributeHandle,
    AttributeHandleType,
    RegionHandle,
    RegionHandleType,
    VariadicityArray,
)
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare.fields import Body, Operands, Property, operands, prop, region
from pyopt.ir.declare.kinds import STRING, SYMBOL_NAME, ArrayKind
from pyopt.ir.dialect import DialectKind
from pyopt.ir.symbols import Symbol
from pyopt.ir.types import Type
from pyopt.support.text import quote, symbol
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_NAMES = ArrayKind("string array attribute", STRING)


def _check_name(op: Op, name: str, label: str) -> None:
    if not name:
        raise op.plain_error(f"name of {label} is empty")
    for position, character in enumerate(name):
        if character == "_" and name[max(position - 1, 0)] == "_":
            raise op.plain_error(f"name of {label} should not contain leading or double underscores")
        if not re.fullmatch(r"\w", character, re.ASCII):
            raise op.plain_error(f"name of {label} must contain only lowercase letters, digits and underscores")
        if character.isupper():
            raise op.plain_error(f"name of {label} should not contain uppercase letters")


class Definition(Symbol):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    body: Body = region(blocks=1)
    needs_terminator = False
    #: The lists of which it may have one each.
    lists: ClassVar[tuple[str, ...]] = ()

    def verify(self) -> None:
        if self.parents and self.body.arguments:
            raise self.error("region should have no arguments")
        for name in self.lists:
            if sum(op.name == name for op in self.body.entry) > 1:
                trait = "failed to verify AtMostOneChildOf trait"
                raise self.plain_error(f"{trait}: the operation contains at least two operations of type {name}")
        noun = self.name.removeprefix("irdl.")
        sigil = {"type": "!", "attribute": "#"}.get(noun, "")
        _check_name(self, self.sym_name.removeprefix(sigil), noun)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name = p.symbol_name()
        p.attr_dict(keyword=True)
        body = p.region() if p.at("{") else Region()
        if body.is_empty:
            body.insert(Block())
        return cls(name, body)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}{p.attr_dict(self, keyword=True)} ")
        if self.body.entry.first:
            p.region(self.body)


class DialectDefinition(Definition, name="irdl.dialect"):
    isolated = symbol_table = True

    def verify(self) -> None:
        if not re.fullmatch(r"[A-Za-z_][\w$]*", self.sym_name, re.ASCII):
            raise self.error("invalid dialect name")
        super().verify()


class TypeDefinition(Definition, name="irdl.type"):
    parents = ("irdl.dialect",)
    lists = ("irdl.parameters",)


class AttributeDefinition(Definition, name="irdl.attribute"):
    parents = ("irdl.dialect",)
    lists = ("irdl.parameters",)


class OperationDefinition(Definition, name="irdl.operation"):
    parents = ("irdl.dialect",)
    lists = ("irdl.operands", "irdl.results", "irdl.attributes", "irdl.regions")

    def verify_regions(self) -> None:
        earlier: list[NamedList] = []
        for parts in self.find_all(NamedList):
            for other in earlier:
                if shared := [name for name in other.names if name in parts.names]:
                    raise self.error(
                        f"contains a value named '{shared[0]}' for both its {other.noun}s and {parts.noun}s"
                    )
            earlier.append(parts)


class NamedList(Op):
    """`(name: %constraint, ...)`"""

    args: Operands = operands(AttributeHandle)
    names: Property[tuple[str, ...]] = prop(_NAMES)
    parents: ClassVar[tuple[str, ...]] = ("irdl.operation",)
    noun: ClassVar[str]
    handle: ClassVar[Type] = AttributeHandleType()

    def verify(self) -> None:
        noun, names = self.noun, self.names
        if len(self.args) != len(names):
            counts = f"but got {len(self.args)} and {len(names)} respectively"
            raise self.error(f"the number of {noun}s and their names must be the same, {counts}")
        for position, name in enumerate(names):
            _check_name(self, name, f"{noun} #{position}")
            if (first := names.index(name)) < position:
                raise self.error(f"name of {noun} #{position} is a duplicate of the name of {noun} #{first}")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        def entry() -> tuple[str, str, Value]:
            name = p.keyword()
            p.expect(":")
            variadicity = p.accept_keyword(*VARIADICITIES) if issubclass(cls, ValueList) else None
            return name, variadicity or "single", p.resolve(p.operand(), cls.handle)

        entries = p.delimited("()", entry)
        p.attr_dict()
        return cls._of([name for name, _, _ in entries], [case for _, case, _ in entries], [arg for *_, arg in entries])

    @classmethod
    def _of(cls, names: Sequence[str], variadicities: Sequence[str], args: Sequence[Value]) -> Self:
        return cls(args, tuple(names))

    def _qualifier(self, position: int) -> str:
        return ""

    def print(self, p: Printer) -> None:
        entries = [
            f"{name}: {self._qualifier(index)}{p.value(self.args[index])}" for index, name in enumerate(self.names)
        ]
        p.write(f"({', '.join(entries)}){p.attr_dict(self)}")


class Parameters(NamedList, name="irdl.parameters"):
    parents = ("irdl.attribute", "irdl.type")
    noun = "parameter"


class RegionList(NamedList, name="irdl.regions"):
    args: Operands = operands(RegionHandle)
    noun = "region"
    handle = RegionHandleType()


class ValueList(NamedList):
    variadicity: Property[VariadicityArray] = prop(DialectKind("", VariadicityArray))

    def verify(self) -> None:
        if len(self.args) != len(self.variadicity.cases):
            counts = f"but got {len(self.args)} and {len(self.variadicity.cases)} respectively"
            raise self.error(f"the number of {self.noun}s and their variadicities must be the same, {counts}")
        super().verify()

    @classmethod
    def _of(cls, names: Sequence[str], variadicities: Sequence[str], args: Sequence[Value]) -> Self:
        return cls(args, tuple(names), VariadicityArray(tuple(variadicities)))

    def _qualifier(self, position: int) -> str:
        case = self.variadicity.cases[position]
        return "" if case == "single" else f"{case} "


class OperandList(ValueList, name="irdl.operands"):
    noun = "operand"


class ResultList(ValueList, name="irdl.results"):
    noun = "result"


class Attributes(Op, name="irdl.attributes"):
    args: Operands = operands(AttributeHandle)
    names: Property[tuple[str, ...]] = prop(_NAMES, name="attributeValueNames")
    parents = ("irdl.operation",)

    def verify(self) -> None:
        if len(self.names) != len(self.args):
            counts = f"but got {len(self.names)} and {len(self.args)} respectively"
            raise self.error(f"the number of attribute names and their constraints must be the same {counts}")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        def entry() -> tuple[str, Value]:
            name = p.attribute_of(StringAttr).value
            p.expect("=")
            return name, p.resolve(p.operand(), AttributeHandleType())

        entries = p.delimited("{}", entry) if p.at("{") else []
        p.attr_dict()
        return cls([arg for _, arg in entries], tuple(name for name, _ in entries))

    def print(self, p: Printer) -> None:
        entries = [f"{quote(name)} = {p.value(arg)}" for name, arg in zip(self.names, self.args, strict=True)]
        p.write(f" {{{', '.join(entries)}}}" if entries else " ")
        p.write(p.attr_dict(self))
