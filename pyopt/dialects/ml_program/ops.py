"""Functions, graphs, and globals that hold values of any type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.dialects.func.ops import FunctionOp, ReturnOp
from pyopt.ir.attributes import Attribute, SymbolRefAttr, type_suffix
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import exactly
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, FLAG, STRING, SYMBOL, SYMBOL_NAME, TYPE
from pyopt.ir.dialect import DialectAttribute, DialectType
from pyopt.ir.effects import Effect
from pyopt.ir.symbols import VISIBILITIES, Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import NONE, Type
from pyopt.support.interning import Speller
from pyopt.support.text import symbol
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class TokenType(DialectType, name="ml_program.token"):
    """Orders the ops of a graph."""


AnyToken = exactly(TokenType(), "Token for establishing execution ordering in a graph")


class ExternAttr(DialectAttribute, name="ml_program.extern"):
    """The value of a global that is supplied from outside."""

    type: Type = NONE

    @property
    def value_type(self) -> Type:
        return self.type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        # MLIR reads over a type in this place, and its own documents write one.
        if p.accept("<"):
            p.type()
            p.expect(">")
        return cls()

    def with_trailing_type(self, type: Type) -> Self:
        return self.replace(type=type)

    def alias(self) -> str:
        return "extern"

    def spell_untyped(self, s: Speller) -> str:
        return super().spell(s)

    def spell(self, s: Speller) -> str:
        return self.spell_untyped(s) + type_suffix(s, self.type)


class Func(FunctionOp, name="ml_program.func"): ...


class Subgraph(FunctionOp, name="ml_program.subgraph"):
    """A function whose ops run in any order that their operands allow."""

    graph_regions = single_block = True


class Return(ReturnOp, name="ml_program.return"):
    parents = ("ml_program.func",)


class Output(ReturnOp, name="ml_program.output"):
    parents = ("ml_program.subgraph",)
    verb = "output"


class Token(Op, name="ml_program.token"):
    token: Result = inferred(AnyToken)
    syntax = "attr-dict"
    pure = True


class Global(Symbol, name="ml_program.global"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[Type] = prop(TYPE)
    is_mutable: Property[bool] = prop(FLAG, default=False)
    value: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    sym_visibility: Property[str | None] = prop(STRING, default=None)

    def verify(self) -> None:
        if not self.is_mutable and self.value is None:
            raise self.error("immutable global must have an initial value")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        visibility = p.accept_keyword(*VISIBILITIES)
        if visibility is None:
            raise p.error("expected 'public', 'private', or 'nested'")
        is_mutable, name, value = bool(p.accept_keyword("mutable")), p.symbol_name(), None
        if p.accept("("):
            value = p.attribute()
            p.expect(")")
        type = p.colon_type()
        p.attr_dict()
        return cls(name, type, is_mutable, value, visibility)

    def print(self, p: Printer) -> None:
        p.write(f" {self.visibility}{' mutable' * self.is_mutable} {symbol(self.sym_name)}")
        if self.value is not None:
            p.write(f"({p.attribute(self.value)})")
        p.write(f" : {p.type(self.type)}{p.attr_dict(self)}")


class GlobalAccess(SymbolUser):
    reference: Property[SymbolRefAttr] = prop(SYMBOL, name="global")

    def target(self, symbols: SymbolTables) -> Global | None:
        """The global of that name in the nearest module around it that has one."""
        found = (symbols.lookup(scope, self.reference) for scope in self.ancestors())
        return next((op for op in found if isinstance(op, Global)), None)

    def objection(self, target: Global) -> str | None:
        raise NotImplementedError

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        target = self.target(symbols)
        if problem := self.objection(target) if target else f"undefined global: {self.reference}":
            raise self.error(problem)


class Load(GlobalAccess):
    result: Result = result()
    syntax = "$reference `:` type($result) attr-dict"

    def effects(self) -> Sequence[Effect]:
        return () if self.pure else (Effect("read"),)

    def objection(self, target: Global) -> str | None:
        if target.type is not self.result.type:
            return f"cannot load from global typed '{target.type}' as '{self.result.type}'"
        return None


class Store(GlobalAccess):
    value: Operand = operand()
    syntax = "$reference `=` $value `:` type($value) attr-dict"

    def effects(self) -> Sequence[Effect]:
        return (Effect("write"),)

    def objection(self, target: Global) -> str | None:
        if not target.is_mutable:
            return f"cannot store to an immutable global {self.reference}"
        if target.type is not self.value.type:
            return f"cannot store to a global typed '{target.type}' from '{self.value.type}'"
        return None


class _NamedLoad(Load):
    def result_name(self, index: int) -> str:
        return (self.reference.root, *self.reference.nested)[-1]


class GlobalLoad(_NamedLoad, name="ml_program.global_load"): ...


class GlobalLoadConst(_NamedLoad, name="ml_program.global_load_const"):
    pure = True

    def objection(self, target: Global) -> str | None:
        if target.is_mutable:
            return f"cannot load as const from mutable global {self.reference}"
        return super().objection(target)


class GlobalStore(Store, name="ml_program.global_store"): ...


class GlobalLoadGraph(Load, name="ml_program.global_load_graph"):
    after: Operands = operands(AnyToken, default=())
    done: Result = inferred(AnyToken, name="produceToken")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        reference, after, type = p.attribute_of(SymbolRefAttr), _parse_ordering(p), p.colon_type()
        p.attr_dict()
        return cls(reference, type, after)

    def print(self, p: Printer) -> None:
        p.write(f" {self.reference}{_ordering(p, self.after)} : {p.type(self.result.type)}{p.attr_dict(self)}")


class GlobalStoreGraph(Store, name="ml_program.global_store_graph"):
    after: Operands = operands(AnyToken, default=())
    done: Result = inferred(AnyToken)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        reference = p.attribute_of(SymbolRefAttr)
        p.expect("=")
        value, after, type = p.operand(), _parse_ordering(p), p.colon_type()
        p.attr_dict()
        return cls(reference, p.resolve(value, type), after)

    def print(self, p: Printer) -> None:
        p.write(f" {self.reference} = {p.value(self.value)}{_ordering(p, self.after)}")
        p.write(f" : {p.type(self.value.type)}{p.attr_dict(self)}")


def _parse_ordering(p: Parser) -> list[Value]:
    """`ordering(%a, %b -> !ml_program.token)`, with `()` for no tokens."""
    p.expect_keyword("ordering")
    p.expect("(")
    tokens = p.operands("()") if p.at("(") else p.operands()
    p.expect("->")
    p.type_of(TokenType, "ml_program.token")
    p.expect(")")
    return p.resolve_all(tokens, TokenType())


def _ordering(p: Printer, tokens: Sequence[Value]) -> str:
    return f" ordering({p.values(tokens) or '()'} -> {TokenType()})"
