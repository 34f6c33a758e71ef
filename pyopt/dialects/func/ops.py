"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.interfaces.calls import CallLike, Dictionaries, FunctionLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute, SymbolRefAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.constraints import AnyFunction
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred_results,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import DICTIONARY_ARRAY, FLAG, FLAT_SYMBOL, FUNCTION_TYPE, STRING, SYMBOL_NAME
from pyopt.ir.declare.rules import TypesMatch
from pyopt.ir.symbols import VISIBILITIES, SymbolTables, SymbolUser
from pyopt.ir.types import FunctionType, Type
from pyopt.support.text import symbol
from pyopt.syntax.functions import parse_body, parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class FunctionOp(FunctionLike):
    """A function that is written as `func.func` is. A dialect's own derives from it, and adds its name."""

    sym_name: Property[str] = prop(SYMBOL_NAME)
    function_type: Property[FunctionType] = prop(FUNCTION_TYPE)
    body: Body = region()
    sym_visibility: Property[str | None] = prop(STRING, default=None)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    no_inline: Property[bool] = prop(FLAG, default=False)

    def has_exclusive_argument(self, index: int) -> bool:
        return self.argument_attributes[index].get("llvm.noalias") is not None

    @property
    def is_declaration(self) -> bool:
        return self.is_external

    @classmethod
    def parse(cls, p: Parser) -> Op:
        visibility = p.accept_keyword(*VISIBILITIES)
        name, signature = p.symbol_name(), parse_signature(p)
        start, attributes = p.position, p.attr_dict(keyword=True)
        for key in ("sym_visibility", "sym_name", "function_type"):
            if attributes.get(key):
                problem = "is an inferred attribute and should not be specified in the explicit attribute dictionary"
                raise p.error(f"'{key}' {problem}", start)
        type, body = FunctionType(signature.inputs, signature.results), parse_body(p, signature)
        return cls(name, type, body, visibility, signature.argument_attributes, signature.result_attributes)

    def print(self, p: Printer) -> None:
        p.write(f" {self.sym_visibility} " if self.sym_visibility else " ")
        p.write(symbol(self.sym_name))
        print_signature(p, self)
        p.write(p.attr_dict(self, keyword=True, properties=["no_inline"]))
        print_body(p, self)


class Func(FunctionOp, name="func.func"):
    default_dialect = "func"


class ReturnOp(Op):
    """Ends a `FunctionOp`, whose results it gives."""

    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True
    #: What errors say that it does.
    verb: ClassVar[str] = "return"

    def verify(self) -> None:
        function = self.parent
        if not isinstance(function, FunctionOp):
            raise self.error("expects a function as its parent")
        name, declared = function.sym_name, function.result_types
        if len(self.values) != len(declared):
            raise self.error(
                f"has {len(self.values)} operands, but enclosing function (@{name}) {self.verb}s {len(declared)}"
            )
        for index, (value, type) in enumerate(zip(self.values, declared, strict=True)):
            if value.type is not type:
                raise self.plain_error(
                    f"type of {self.verb} operand {index} ('{value.type}') doesn't match function result type "
                    f"('{type}') in function @{name}"
                )


class Return(ReturnOp, name="func.return"):
    parents = ("func.func",)


class CallOp(CallLike, SymbolUser):
    """Calls a `FunctionOp` of its own dialect by name."""

    callee: Property[str] = prop(FLAT_SYMBOL)
    arguments: Operands = operands()
    outputs: Results = results()
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    no_inline: Property[bool] = prop(FLAG, default=False)
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"
    interface_modules = {"inlining": "pyopt.dialects.func.inlining"}

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr(self.callee)

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        function = symbols.lookup(self, self.callee)
        if not (isinstance(function, FunctionOp) and function.dialect == self.dialect):
            raise self.error(f"'{self.callee}' does not reference a valid function")
        verify_call(self, function)


def verify_call(call: CallLike, function: FunctionLike) -> None:
    """Raise an error unless the types of `call` are those of `function`."""
    if len(call.call_operands) != len(function.argument_types):
        raise call.error("incorrect number of operands for callee")
    for index, (value, type) in enumerate(zip(call.call_operands, function.argument_types, strict=True)):
        if value.type is not type:
            expected = f"expected operand type '{type}', but provided '{value.type}' for operand number {index}"
            raise call.error(f"operand type mismatch: {expected}")
    if len(call.results) != len(function.result_types):
        raise call.error("incorrect number of results for callee")
    for index, (value, type) in enumerate(zip(call.results, function.result_types, strict=True)):
        if value.type is not type:
            error = call.error(f"result type mismatch at index {index}")
            error.note(f"      op result types: {_quoted(types_of(call.results))}")
            raise error.note(f"function result types: {_quoted(function.result_types)}")


class Call(CallOp, name="func.call"): ...


def _quoted(types: Sequence[Type]) -> str:
    return ", ".join(f"'{type}'" for type in types)


class CallIndirect(CallLike, name="func.call_indirect"):
    callee: Operand = operand(AnyFunction)
    arguments: Operands = operands()
    outputs: Results = inferred_results()
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    syntax = "$callee `(` $arguments `)` attr-dict `:` type($callee)"
    rules = (
        TypesMatch("callee input types match argument types", "callee", "arguments", lambda type: type.inputs),
        TypesMatch("callee result types match result types", "callee", "outputs", lambda type: type.results),
    )

    @property
    def call_target(self) -> Value:
        return self.callee

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments


class Constant(ConstantLike, SymbolUser, name="func.constant"):
    value: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result()
    syntax = "attr-dict $value `:` type($result)"

    def result_name(self, index: int) -> str:
        return "f"

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        function = symbols.lookup(self, self.value)
        if not isinstance(function, Func):
            raise self.error(f"reference to undefined function '{self.value}'")
        if function.function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    is_function = isinstance(value, SymbolRefAttr) and not value.nested and isinstance(type, FunctionType)
    return Constant.create((), [type], {"value": value}) if is_function else None
