"""What a C file holds: functions, globals, classes, includes and plain text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.emitc.operators import CExpression
from pyopt.dialects.emitc.types import (
    INITIALIZER,
    AnyLValue,
    ArrayType,
    CType,
    LValueType,
    OpaqueAttr,
    Storage,
    initializer_type,
)
from pyopt.dialects.func.ops import verify_call
from pyopt.interfaces.calls import CallLike, Dictionaries, FunctionLike
from pyopt.ir.attributes import UNIT, Attribute, FloatAttr, IntegerAttr, SymbolRefAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.fields import (
    Body,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    operands,
    optional_operand,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import (
    DICTIONARY_ARRAY,
    FLAG,
    FLAT_SYMBOL,
    FUNCTION_TYPE,
    STRING,
    SYMBOL_NAME,
    TYPE,
    ArrayKind,
)
from pyopt.ir.elements import ElementsAttr
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import FunctionType, Type
from pyopt.support.text import quote, symbol
from pyopt.syntax.functions import parse_body, parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_FORMAT_TOKEN = re.compile(r"(\{.?)", re.DOTALL)


class Func(FunctionLike, name="emitc.func"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    function_type: Property[FunctionType] = prop(FUNCTION_TYPE)
    body: Body = region()
    specifiers: Property[tuple[str, ...] | None] = prop(ArrayKind("string array attribute", STRING), default=None)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    default_dialect = "emitc"

    def verify(self) -> None:
        if any(isinstance(type, LValueType) for type in self.argument_types):
            raise self.error("cannot have lvalue type as argument")
        if len(self.result_types) > 1:
            raise self.error(f"requires zero or exactly one result, but has {len(self.result_types)}")
        if any(isinstance(type, ArrayType) for type in self.result_types):
            raise self.error("cannot return array type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        visibility = p.accept_keyword("public", "private", "nested")
        name, signature = p.symbol_name(), parse_signature(p)
        p.attr_dict(keyword=True)
        type, body = FunctionType(signature.inputs, signature.results), parse_body(p, signature)
        function = cls(name, type, body, None, signature.argument_attributes, signature.result_attributes)
        if visibility:
            function.set_visibility(visibility)
        return function

    def print(self, p: Printer) -> None:
        p.write(f" {self.visibility} " if "sym_visibility" in self.attributes else " ")
        p.write(symbol(self.sym_name))
        print_signature(p, self)
        others = [entry for entry in self.attributes.items() if entry[0] != "sym_visibility"]
        p.write(p.dictionary(sorted([*others, *p.shown_properties(self, ["specifiers"])]), keyword=True))
        print_body(p, self)


class Return(Op, name="emitc.return"):
    value: OptionalOperand = optional_operand(CType, default=None, name="operand")
    syntax = "attr-dict ($value^ `:` type($value))?"
    pure = terminator = return_like = True
    parents = ("emitc.func",)

    def verify(self) -> None:
        assert isinstance(self.parent, Func)
        name, declared = self.parent.sym_name, self.parent.result_types
        if len(self.operands) != len(declared):
            raise self.error(
                f"has {len(self.operands)} operands, but enclosing function (@{name}) returns {len(declared)}"
            )
        if self.value and self.value.type is not declared[0]:
            raise self.plain_error(
                f"type of the return operand ('{self.value.type}') doesn't match function result type "
                f"('{declared[0]}') in function @{name}"
            )


def _function_named(user: Op, name: str, symbols: SymbolTables) -> Func:
    function = symbols.lookup(user, name)
    if not isinstance(function, Func):
        raise user.error(f"'{name}' does not reference a valid function")
    return function


class Call(CExpression, CallLike, SymbolUser, name="emitc.call"):
    callee: Property[str] = prop(FLAT_SYMBOL)
    arguments: Operands = operands(CType)
    outputs: Results = results(CType)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    @property
    def has_side_effects(self) -> bool:
        return True

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr(self.callee)

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        verify_call(self, _function_named(self, self.callee, symbols))


class DeclareFunc(SymbolUser, name="emitc.declare_func"):
    """The prototype of a function."""

    function: Property[str] = prop(FLAT_SYMBOL, name="sym_name")
    syntax = "$function attr-dict"

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        _function_named(self, self.function, symbols)


class Include(Op, name="emitc.include"):
    header: Property[str] = prop(STRING, name="include")
    is_standard: Property[bool] = prop(FLAG, default=False, name="is_standard_include")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        is_standard = p.accept("<")
        if (header := p.accept_string()) is None:
            raise p.error("expected string attribute", p.op_start)
        if is_standard and not p.accept(">"):
            raise p.error("expected trailing '>' for standard include", p.op_start)
        return cls(header, is_standard)

    def print(self, p: Printer) -> None:
        p.write(f" <{quote(self.header)}>" if self.is_standard else f" {quote(self.header)}")


class Verbatim(Op, name="emitc.verbatim"):
    """A line of C. If it has arguments, each `{}` stands for one, and `{{` for a brace."""

    value: Property[str] = prop(STRING)
    arguments: Operands = operands(CType | AnyLValue, default=(), name="fmtArgs")
    syntax = "$value (`args` $arguments^ `:` type($arguments))? attr-dict"

    def pieces(self) -> list[str]:
        """The text before, between and after the placeholders."""
        if not self.arguments:
            return [self.value]
        pieces = [""]
        for token in _FORMAT_TOKEN.split(self.value):
            if token == "{}":
                pieces.append("")
            elif token == "{{" or not token.startswith("{"):
                pieces[-1] += token.removeprefix("{")
            else:
                raise self.error("expected '}' after unescaped '{'" + " at end of string" * (token == "{"))
        return pieces

    def verify(self) -> None:
        if len(self.pieces()) != len(self.arguments) + 1:
            raise self.error("requires operands for each placeholder in the format string")


class Declared(Symbol):
    """A named variable, written `@name : type = value` after the keywords of its specifiers."""

    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[Type] = prop(TYPE)
    initial_value: Property[Attribute | None] = prop(INITIALIZER, default=None)
    keywords: ClassVar[tuple[str, ...]] = ()

    @property
    def specifiers(self) -> list[str]:
        return [keyword for keyword in self.keywords if f"{keyword}_specifier" in self.properties]

    @classmethod
    def parse(cls, p: Parser) -> Op:
        specifiers = {f"{keyword}_specifier": UNIT for keyword in cls.keywords if p.accept_keyword(keyword)}
        name, type, value = p.symbol_name(), p.colon_type(), None
        if p.accept("="):
            start, value = p.position, p.attribute(initializer_type(type))
            if not isinstance(value, ElementsAttr | IntegerAttr | FloatAttr | OpaqueAttr):
                raise p.error("initial value should be a integer, float, elements or opaque attribute", start)
        p.attr_dict()
        return cls(name, type, value).with_attributes(specifiers)

    def print(self, p: Printer) -> None:
        p.write(f" {' '.join([*self.specifiers, symbol(self.sym_name)])} : {p.type(self.type)}")
        if self.initial_value:
            p.write(f" = {p.speller.untyped(self.initial_value)}")
        p.write(p.attr_dict(self))

    def verify_initial_type(self) -> None:
        value, expected = self.initial_value, initializer_type(self.type)
        if isinstance(value, ElementsAttr | IntegerAttr | FloatAttr) and value.value_type is not expected:
            raise self.error(f"initial value expected to be of type '{expected}', but was of type '{value.value_type}'")


class Global(Declared, name="emitc.global"):
    extern_specifier: Property[bool] = prop(FLAG, default=False)
    static_specifier: Property[bool] = prop(FLAG, default=False)
    const_specifier: Property[bool] = prop(FLAG, default=False)
    keywords = ("extern", "static", "const")

    def verify(self) -> None:
        if not CType.accepts(self.type):
            raise self.error("expected valid emitc type")
        value = self.initial_value
        if isinstance(value, ElementsAttr) and not isinstance(self.type, ArrayType):
            raise self.error(f"expected array type, but got '{self.type}'")
        self.verify_initial_type()
        if value and not isinstance(value, ElementsAttr | IntegerAttr | FloatAttr | OpaqueAttr):
            raise self.error(f"initial value should be a integer, float, elements or opaque attribute, but got {value}")
        if self.static_specifier and self.extern_specifier:
            raise self.error("cannot have both static and extern specifiers")


class GetGlobal(SymbolUser, name="emitc.get_global"):
    symbol: Property[str] = prop(FLAT_SYMBOL, name="name")
    result: Result = result(Storage)
    syntax = "$symbol `:` type($result) attr-dict"
    pure = True

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        found, type = symbols.lookup(self, self.symbol), self.result.type
        if not isinstance(found, Global):
            raise self.error(f"'{self.symbol}' does not reference a valid emitc.global")
        to_match = f"to match type '{found.type}' of the global @{self.symbol}"
        if isinstance(found.type, ArrayType):
            if type is not found.type:
                raise self.error(f"on array type expects result type '{type}' {to_match}")
        elif not isinstance(type, LValueType):
            raise self.error(
                f"on non-array type expects result type to be an lvalue type for the global @{self.symbol}"
            )
        elif type.held is not found.type:
            raise self.error(f"on non-array type expects result inner type '{type.held}' {to_match}")


class Scope(Op):
    isolated = symbol_table = graph_regions = single_block = True
    needs_terminator = False


class File(Scope, name="emitc.file"):
    """Declarations that are translated only when `--file-id` names them."""

    id: Property[str] = prop(STRING)
    body: Body = region(blocks=1, name="bodyRegion")
    syntax = "$id attr-dict-with-keyword $body"
    default_dialect = "emitc"


class Class(Scope, Symbol, name="emitc.class"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    body: Body = region()
    final_specifier: Property[bool] = prop(FLAG, default=False)
    syntax = "(`final` $final_specifier^)? $sym_name attr-dict-with-keyword $body"
    allocation_scope = True


class Field(Declared, name="emitc.field"):
    def verify(self) -> None:
        if not CType.accepts(self.type):
            raise self.error("expected valid emitc type")
        if not isinstance(self.parent, Class):
            raise self.error("field must be nested within an emitc.class operation")
        if not self.sym_name:
            raise self.error("field must have a non-empty symbol name")
        self.verify_initial_type()


class GetField(SymbolUser, name="emitc.get_field"):
    field_name: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(CType)
    syntax = "$field_name `:` type($result) attr-dict"
    pure = True

    def verify(self) -> None:
        if not self.enclosing(Class):
            raise self.error(" must be nested within an emitc.class operation")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        field = symbols.lookup(self, self.field_name)
        if not isinstance(field, Field):
            raise self.error(f"field '@{self.field_name}' not found in the class")
        if field.type is not self.result.type:
            raise self.error(
                f"result type '{self.result.type}' does not match field '@{self.field_name}' type '{field.type}'"
            )
