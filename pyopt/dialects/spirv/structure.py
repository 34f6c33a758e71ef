"""Modules, functions, global variables, entry points and constants."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.spirv.enums import (
    AddressingModelAttr,
    ExecutionModeAttr,
    ExecutionModelAttr,
    FunctionControlAttr,
    MemoryModelAttr,
)
from pyopt.dialects.spirv.environment import VersionAttr, parse_binding
from pyopt.dialects.spirv.instruction import InFunction, InModule, Instruction
from pyopt.dialects.spirv.types import AnySPIRV, Pointer, PointerType
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute, DictionaryAttr, FloatAttr, IntegerAttr, SymbolRefAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import (
    Body,
    Operands,
    OptionalResult,
    Property,
    Result,
    inferred,
    operands,
    optional_result,
    prop,
    region,
    result,
)
from pyopt.ir.declare.kinds import (
    DICTIONARY_ARRAY,
    FLAT_SYMBOL,
    FUNCTION_TYPE,
    INT32,
    INT32_ARRAY,
    STRING,
    SYMBOL_NAME,
    TYPED_ATTRIBUTE,
    ArrayKind,
    TypeKind,
)
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.dialect import DialectKind
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import I1, FunctionType, Type
from pyopt.support.text import quote, symbol
from pyopt.syntax.functions import parse_body, parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_VERSION = DialectKind("version-capability-extension attribute", VersionAttr)


class Module(Symbol, name="spirv.module"):
    body: Body = region(blocks=1)
    addressing_model: Property[str] = prop(AddressingModelAttr.keyword_kind(), default="Logical")
    memory_model: Property[str] = prop(MemoryModelAttr.keyword_kind(), default="GLSL450")
    requires: Property[VersionAttr | None] = prop(_VERSION, default=None, name="vce_triple")
    sym_name: Property[str | None] = prop(SYMBOL_NAME, default=None)
    syntax = """($sym_name^)? $addressing_model $memory_model (`requires` qualified($requires)^)?
                attr-dict-with-keyword $body"""
    isolated = single_block = symbol_table = True
    needs_terminator = False

    def verify_regions(self) -> None:
        entry_points = set()
        for op in self.body.walk():
            if op.dialect != "spirv":
                place = "" if op.parent is self else "functions in "
                raise op.plain_error(f"{place}'spirv.module' can only contain spirv.* ops")
            if isinstance(op, Func) and op.is_external and "linkage_attributes" not in op.attributes:
                needed = "'Import' linkage_attributes (LinkageAttributes)"
                raise op.plain_error(f"'spirv.module' cannot contain external functions without {needed}")
            if isinstance(op, EntryPoint):
                if (op.function, op.execution_model) in entry_points:
                    raise op.plain_error("duplicate of a previous EntryPointOp")
                entry_points.add((op.function, op.execution_model))


class Func(FunctionLike, InModule, name="spirv.func"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    function_type: Property[FunctionType] = prop(FUNCTION_TYPE)
    body: Body = region()
    control: Property[Flags] = prop(FunctionControlAttr.kind(), default=NO_FLAGS, name="function_control")
    arg_attrs: Property[tuple[DictionaryAttr, ...] | None] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[tuple[DictionaryAttr, ...] | None] = prop(DICTIONARY_ARRAY, default=None)

    @property
    def argument_types(self) -> Sequence[Type]:
        return self.function_type.inputs

    @property
    def result_types(self) -> Sequence[Type]:
        return self.function_type.results

    def verify(self) -> None:
        if len(self.result_types) > 1:
            raise self.error("cannot have more than one result")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, signature, control = p.symbol_name(), parse_signature(p), FunctionControlAttr.parse_quoted(p)
        p.attr_dict(keyword=True)
        type, body = FunctionType(signature.inputs, signature.results), parse_body(p, signature)
        return cls(name, type, body, control, signature.argument_attributes, signature.result_attributes)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}")
        print_signature(p, self)
        p.write(f' "{FunctionControlAttr(self.control).words}"{p.attr_dict(self, keyword=True)}')
        print_body(p, self)


def _function_named(op: Op, name: str, symbols: SymbolTables) -> Func:
    if not isinstance(function := symbols.lookup(op, name), Func):
        raise op.error(f"function '{name}' not found in nearest symbol table")
    return function


class FunctionCall(CallLike, SymbolUser, InFunction, Instruction, name="spirv.FunctionCall", opcode=57):
    callee: Property[str] = prop(FLAT_SYMBOL)
    arguments: Operands = operands(AnySPIRV)
    result: OptionalResult = optional_result(AnySPIRV, default=None)
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $result)"

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr(self.callee)

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        declared = _function_named(self, self.callee, symbols).function_type
        if declared is not FunctionType(types_of(self.arguments), types_of(self.results)):
            raise self.error(f"does not match the type of its callee, '{declared}'")


class GlobalVariable(Symbol, InModule, name="spirv.GlobalVariable"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[PointerType] = prop(TypeKind("type attribute of a SPIR-V pointer", PointerType))
    descriptor_set: Property[int | None] = prop(INT32, default=None)
    binding: Property[int | None] = prop(INT32, default=None)
    built_in: Property[str | None] = prop(STRING, default=None)

    def verify(self) -> None:
        if self.type.storage in ("Generic", "Function"):
            raise self.error(f"storage class cannot be '{self.type.storage}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, built_in = p.symbol_name(), None
        place: Sequence[int | None] = parse_binding(p) if p.accept_keyword("bind") else (None, None)
        if p.accept_keyword("built_in"):
            p.expect("(")
            built_in = p.string()
            p.expect(")")
        p.attr_dict()
        p.expect(":")
        return cls(name, p.type_of(PointerType, "spirv.pointer"), place[0], place[1], built_in)

    def print(self, p: Printer) -> None:
        is_bound = self.descriptor_set is not None and self.binding is not None
        p.write(f" {symbol(self.sym_name)}{f' bind({self.descriptor_set}, {self.binding})' * is_bound}")
        p.write(f" built_in({quote(self.built_in)})" if self.built_in else "")
        p.write(p.attr_dict(self, properties=() if is_bound else ("descriptor_set", "binding")))
        p.write(f" : {p.type(self.type)}")


class AddressOf(SymbolUser, InFunction, name="spirv.mlir.addressof"):
    variable: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(Pointer)
    syntax = "$variable attr-dict `:` type($result)"
    pure = True

    def result_name(self, index: int) -> str:
        return f"{self.variable}_addr"

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if not isinstance(variable := symbols.lookup(self, self.variable), GlobalVariable):
            raise self.error("expected spirv.GlobalVariable symbol")
        if variable.type is not self.result.type:
            raise self.error("result type mismatch with the referenced global variable's type")


class EntryPoint(SymbolUser, InModule, name="spirv.EntryPoint"):
    execution_model: Property[str] = prop(ExecutionModelAttr.kind())
    function: Property[str] = prop(FLAT_SYMBOL, name="fn")
    interface: Property[tuple[str, ...]] = prop(ArrayKind("symbol ref array attribute", FLAT_SYMBOL))

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        _function_named(self, self.function, symbols)
        for name in self.interface:
            if not isinstance(symbols.lookup(self, name), GlobalVariable):
                raise self.plain_error(f"expected spirv.GlobalVariable symbol reference instead of'{symbol(name)}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        model, (function, *interface) = ExecutionModelAttr.parse_quoted(p), p.separated(p.symbol_name)
        return cls(model, function, tuple(interface))

    def print(self, p: Printer) -> None:
        p.write(f' "{self.execution_model}" {", ".join(map(symbol, (self.function, *self.interface)))}')


class ExecutionMode(SymbolUser, InModule, name="spirv.ExecutionMode"):
    function: Property[str] = prop(FLAT_SYMBOL, name="fn")
    mode: Property[str] = prop(ExecutionModeAttr.kind(), name="execution_mode")
    values: Property[tuple[int, ...]] = prop(INT32_ARRAY)

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        _function_named(self, self.function, symbols)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        function, mode = p.symbol_name(), ExecutionModeAttr.parse_quoted(p)
        return cls(function, mode, tuple(p.separated(lambda: p.integer(32)) if p.accept(",") else ()))

    def print(self, p: Printer) -> None:
        p.write(f' {symbol(self.function)} "{self.mode}"{"".join(f", {value}" for value in self.values)}')


class Constant(ConstantLike, name="spirv.Constant"):
    value: Property[Attribute] = prop(TYPED_ATTRIBUTE)
    result: Result = inferred(AnySPIRV)
    syntax = "$value attr-dict"
    rules = (AllTypesMatch("value", "result"),)

    def verify(self) -> None:
        if not isinstance(self.value, IntegerAttr | FloatAttr | DenseElementsAttr):
            raise self.error(f"cannot have attribute: {self.value}")

    def result_name(self, index: int) -> str:
        value, type = self.value, self.result.type
        if isinstance(value, IntegerAttr):
            return str(value) if type is I1 else f"cst{value.value}_{type}"
        return f"cst_vec_{type.shape[0]}x{type.element}" if isinstance(type, VectorType) else f"cst_{type}"


class Undef(Instruction, name="spirv.Undef", opcode=1):
    result: Result = result(AnySPIRV)
    syntax = "attr-dict `:` type($result)"
    pure = True
