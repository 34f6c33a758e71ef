"""The types and attributes of irdl."""

from __future__ import annotations

from typing import Literal, Self, get_args

from pyopt.ir.declare.constraints import exactly
from pyopt.ir.dialect import DialectAttribute, DialectType
from pyopt.support.interning import Speller
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import parse_case
from pyopt.syntax.parser import Parser

Variadicity = Literal["single", "optional", "variadic"]
VARIADICITIES: tuple[str, ...] = get_args(Variadicity)


class AttributeHandleType(DialectType, name="irdl.attribute"): ...


class RegionHandleType(DialectType, name="irdl.region"): ...


AttributeHandle = exactly(AttributeHandleType(), "IRDL handle to an `mlir::Attribute`")
RegionHandle = exactly(RegionHandleType(), "IRDL handle to a region definition")


class VariadicityAttr(DeclaredAttribute, name="irdl.variadicity"):
    case: Variadicity
    syntax = "$case"


class VariadicityArray(DialectAttribute, name="irdl.variadicity_array"):
    cases: tuple[str, ...]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(tuple(p.delimited("[]", lambda: parse_case(p, VARIADICITIES, "variadicity kind"))))

    def spell_stripped(self, s: Speller) -> str:
        return f"[{', '.join([f' {case}' for case in self.cases])}]"
