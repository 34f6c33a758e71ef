"""Modules, functions, global variables and entry points."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyopt.dialects.spirv.constants import SYMBOL_ARRAY, Specialization
from pyopt.dialects.spirv.constraints import AnySPIRV, Pointer
from pyopt.dialects.spirv.enums import (
    AddressingModelAttr,
    DecorationAttr,
    ExecutionModeAttr,
    ExecutionModelAttr,
    FunctionControlAttr,
    MemoryModelAttr,
)
from pyopt.dialects.spirv.environment import DECORATION, LinkageAttr, VersionAttr
from pyopt.dialects.spirv.instruction import InFunction, InModule, Instruction
from pyopt.dialects.spirv.memory import is_physical_pointer, parse_clause, parse_decorations, parse_pointer_type
from pyopt.dialects.spirv.types import PointerType
from pyopt.interfaces.calls import CallLike, Dictionaries, FunctionLike
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Op, Region
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import (
    Body,
    Operands,
    OptionalResult,
    Property,
    Result,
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
    TYPE,
    Kind,
)
from pyopt.ir.dialect import DialectKind
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import FunctionType
from pyopt.ir.values import Value
from pyopt.support.text import quote, symbol
from pyopt.syntax.functions import parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_VERSION = DialectKind("version-capability-extension attribute", VersionAttr)
# The verifier asks for a pointer, in words of its own.
_ANY_TYPE: Kind[Any] = TYPE
_LINKAGE = DialectKind("", LinkageAttr)


class Module(Symbol, Instruction, name="spirv.module", opcode=14):
    body: Body = region()
    addressing_model: Property[str] = prop(AddressingModelAttr.kind(), default="Logical")
    memory_model: Property[str] = prop(MemoryModelAttr.kind(), default="GLSL450")
    requires: Property[VersionAttr | None] = prop(_VERSION, default=None, name="vce_triple")
    sym_name: Property[str | None] = prop(SYMBOL_NAME, default=None)
    isolated = single_block = symbol_table = True
    needs_terminator = False

    def verify_regions(self) -> None:
        entry_points, symbols = set(), SymbolTables().symbols_in(self)
        for op in self.body.entry:
            if op.dialect != "spirv":
                raise op.plain_error("'spirv.module' can only contain spirv.* ops")
            if isinstance(op, EntryPoint):
                op.verify_names(symbols)
                if (op.function, op.execution_model) in entry_points:
                    raise op.plain_error("duplicate of a previous EntryPointOp")
                entry_points.add((op.function, op.execution_model))
            if not isinstance(op, Func):
                continue
            if op.is_external and not (op.linkage_attributes and op.linkage_attributes.linkage_type.value == "Import"):
                needed = "'Import' linkage_attributes (LinkageAttributes)"
                raise op.plain_error(f"'spirv.module' cannot contain external functions without {needed}")
            if foreign := [inner for block in op.body for inner in block if inner.dialect != "spirv"]:
                raise foreign[0].plain_error("functions in 'spirv.module' can only contain spirv.* ops")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name = p.symbol_name() if p.at("@") else None
        addressing, memory = AddressingModelAttr.parse_word(p), MemoryModelAttr.parse_word(p)
        requires = p.attribute_of(VersionAttr) if p.accept_keyword("requires") else None
        p.attr_dict(keyword=True)
        return cls(p.complete_region(p.region(), cls), addressing, memory, requires, name)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}" if self.sym_name else "")
        p.write(f" {self.addressing_model} {self.memory_model}")
        p.write(f" requires {p.attribute(self.requires)}" if self.requires else "")
        p.write(f"{p.attr_dict(self, keyword=True)} ")
        p.region(self.body)


class Linkable(InModule, Instruction):
    linkage_attributes: Property[LinkageAttr | None] = prop(_LINKAGE, default=None, kw_only=True)

    def demands(self) -> list[str]:
        return super().demands() + (self.linkage_attributes.linkage_type.demands() if self.linkage_attributes else [])


class _WithSignature(Op):
    def verify_interface(self) -> None:
        assert isinstance(self, Func)
        if len(self.result_types) > 1:
            raise self.error("cannot have more than one result")
        for type, attributes in zip(self.argument_types, self.argument_attributes, strict=False):
            names = {
                value.value
                for key, value in attributes.entries
                if key == DECORATION and isinstance(value, DecorationAttr)
            }
            if isinstance(type, PointerType) and is_physical_pointer(type.pointee):
                if not names & {"AliasedPointer", "RestrictPointer"}:
                    demand = "must be decorated either 'AliasedPointer' or 'RestrictPointer'"
                    raise self.error(f"with a pointer points to a physical buffer pointer {demand}")
            elif is_physical_pointer(type) and not names & {"Aliased", "Restrict"}:
                raise self.error("with physical buffer pointer must be decorated either 'Aliased' or 'Restrict'")


class Func(FunctionLike, _WithSignature, Linkable, name="spirv.func", opcode=54):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    function_type: Property[FunctionType] = prop(FUNCTION_TYPE)
    body: Body = region()
    control: Property[Flags] = prop(FunctionControlAttr.kind(), default=NO_FLAGS, name="function_control")
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    affine_scope = False

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, signature, control = p.symbol_name(), parse_signature(p), FunctionControlAttr.parse_quoted(p)
        p.attr_dict(keyword=True)
        type = FunctionType(signature.inputs, signature.results)
        body = p.region(signature.arguments) if p.at("{") else Region()
        return cls(name, type, body, control, signature.argument_attributes, signature.result_attributes)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}")
        print_signature(p, self)
        p.write(f' "{FunctionControlAttr(self.control).words}"')
        p.write(p.attr_dict(self, keyword=True, properties=["linkage_attributes"]))
        print_body(p, self)


class FunctionCall(CallLike, SymbolUser, InFunction, Instruction, name="spirv.FunctionCall", opcode=57):
    callee: Property[str] = prop(FLAT_SYMBOL)
    arguments: Operands = operands(AnySPIRV)
    result: OptionalResult = optional_result(AnySPIRV, default=None)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
    encoding = "callee arguments"

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr(self.callee)

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if not isinstance(function := symbols.lookup(self, self.callee), Func):
            raise self.error(f"callee function '{self.callee}' not found in nearest symbol table")
        inputs, outputs = function.argument_types, function.result_types
        if len(inputs) != len(self.arguments):
            counts = f"expected {len(inputs)}, but provided {len(self.arguments)}"
            raise self.error(f"has incorrect number of operands for callee: {counts}")
        for index, (type, value) in enumerate(zip(inputs, self.arguments, strict=True)):
            if value.type is not type:
                types = f"expected operand type '{type}', but provided '{value.type}'"
                raise self.error(f"operand type mismatch: {types} for operand number {index}")
        if len(outputs) != len(self.results):
            counts = f"expected {len(outputs)}, but provided {len(self.results)}"
            raise self.error(f"has incorrect number of results has for callee: {counts}")
        if self.result and self.result.type is not outputs[0]:
            raise self.error(f"result type mismatch: expected '{outputs[0]}', but provided '{self.result.type}'")


class GlobalVariable(Symbol, SymbolUser, Linkable, name="spirv.GlobalVariable", opcode=59):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[PointerType] = prop(_ANY_TYPE)
    descriptor_set: Property[int | None] = prop(INT32, default=None)
    binding: Property[int | None] = prop(INT32, default=None)
    built_in: Property[str | None] = prop(STRING, default=None)
    initializer: Property[str | None] = prop(FLAT_SYMBOL, default=None)
    location: Property[int | None] = prop(INT32, default=None)

    def verify(self) -> None:
        if not Pointer.accepts(self.type):
            raise self.error("result must be of a !spv.ptr type")
        if self.type.storage in ("Generic", "Function"):
            raise self.error(f"storage class cannot be '{self.type.storage}'")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if self.initializer and not isinstance(symbols.lookup(self, self.initializer), Specialization):
            raise self.error("initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, initializer = p.symbol_name(), parse_clause(p, "initializer", p.symbol_name)
        decorations = parse_decorations(p)
        return cls(name, parse_pointer_type(p), initializer=initializer).with_attributes(decorations)

    def print(self, p: Printer) -> None:
        is_bound = self.descriptor_set is not None and self.binding is not None
        p.write(f" {symbol(self.sym_name)}{f' initializer({symbol(self.initializer)})' if self.initializer else ''}")
        p.write(f" bind({self.descriptor_set}, {self.binding})" * is_bound)
        p.write(f" built_in({quote(self.built_in)})" if self.built_in else "")
        others = ["linkage_attributes", "location", *["descriptor_set", "binding"] * (not is_bound)]
        p.write(f"{p.attr_dict(self, properties=others)} : {p.type(self.type)}")


class AddressOf(SymbolUser, InFunction, name="spirv.mlir.addressof"):
    variable: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(Pointer)
    syntax = "$variable attr-dict `:` type($result)"
    pure = True

    def result_name(self, index: int) -> str:
        return f"{self.variable}_addr"

    def verify(self) -> None:
        # Only a function that lacks its terminator never gets as far as the check of symbols.
        if not self.next:
            self.verify_symbol_uses(SymbolTables())

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if not isinstance(variable := symbols.lookup(self, self.variable), GlobalVariable):
            raise self.error("expected spirv.GlobalVariable symbol")
        if variable.type is not self.result.type:
            raise self.error("result type mismatch with the referenced global variable's type")


class EntryPoint(InModule, Instruction, name="spirv.EntryPoint", opcode=15):
    execution_model: Property[str] = prop(ExecutionModelAttr.kind())
    function: Property[str] = prop(FLAT_SYMBOL, name="fn")
    interface: Property[tuple[str, ...]] = prop(SYMBOL_ARRAY)

    def verify_names(self, symbols: Mapping[str, Op]) -> None:
        if not isinstance(symbols.get(self.function), Func):
            raise self.plain_error(f"function '{self.function}' not found in 'spirv.module'")
        for name in self.interface:
            if not isinstance(symbols.get(name), GlobalVariable):
                raise self.plain_error(f"expected spirv.GlobalVariable symbol reference instead of'{symbol(name)}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        model = ExecutionModelAttr.parse_quoted(p)
        function, *interface = p.separated(lambda: FLAT_SYMBOL.parse(p, "fn").root)
        p.attr_dict()
        return cls(model, function, tuple(interface))

    def print(self, p: Printer) -> None:
        names = ", ".join(map(symbol, (self.function, *self.interface)))
        p.write(f' "{self.execution_model}" {names}{p.attr_dict(self)}')


class ExecutionMode(InModule, Instruction, name="spirv.ExecutionMode", opcode=16):
    function: Property[str] = prop(FLAT_SYMBOL, name="fn")
    mode: Property[str] = prop(ExecutionModeAttr.kind(), name="execution_mode")
    values: Property[tuple[int, ...]] = prop(INT32_ARRAY)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        function, mode = p.symbol_name(), ExecutionModeAttr.parse_quoted(p)
        values = p.separated(lambda: p.integer(32)) if p.accept(",") else ()
        p.attr_dict()
        return cls(function, mode, tuple(values))

    def print(self, p: Printer) -> None:
        values = "".join(f", {value}" for value in self.values)
        p.write(f' {symbol(self.function)} "{self.mode}"{values}{p.attr_dict(self)}')
