"""Global variables, aliases and their addresses, and the other ops that stand in a module."""

from __future__ import annotations

from typing import Any

from pyopt.dialects.llvm.attributes.debug_info import DIGlobalVariableExpression
from pyopt.dialects.llvm.attributes.flags import COMDAT_KIND, UNNAMED_ADDRESS, ZeroAttr, other_attributes, words
from pyopt.dialects.llvm.attributes.metadata import BlockAddressAttr, LocalEquivalentAttr, ModuleFlag
from pyopt.dialects.llvm.constraints import Pointer
from pyopt.dialects.llvm.functions import (
    BlockTag,
    Func,
    GlobalValue,
    InComdat,
    parse_comdat,
    parse_linkage,
    parse_unnamed_addr,
)
from pyopt.dialects.llvm.types import (
    PTR,
    ArrayType,
    LabelType,
    MetadataType,
    PointerType,
    TargetType,
    TokenType,
    VoidType,
    is_compatible_outside,
)
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, to_unsigned
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.declare.fields import Body, Property, Result, prop, region, result
from pyopt.ir.declare.kinds import (
    ANY_ATTRIBUTE,
    ARRAY,
    FLAG,
    FLAT_SYMBOL,
    INT32,
    INT32_ARRAY,
    INT64,
    STRING,
    SYMBOL_NAME,
    TYPE,
    ArrayKind,
)
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import I8, Type
from pyopt.support.text import symbol, to_bytes
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_ADDRESS_SPACE = INT32.where(f"{INT32.summary} whose value is non-negative", lambda value: value >= 0)
_SYMBOLS = ArrayKind("flat symbol ref array attribute", FLAT_SYMBOL)
_EXPRESSIONS = ArrayKind("an array of variable expressions", DIGlobalVariableExpression.kind())
_DEFINITION_LINKAGES = "private internal linkonce weak linkonce_odr weak_odr external".split()
_PREFIX = "sym_name linkage visibility_ unnamed_addr thread_local_"


def string_type(text: str) -> ArrayType:
    return ArrayType(len(to_bytes(text)), I8)


def _verify_at_module_level(op: Op) -> None:
    if (parent := op.parent) and not (parent.symbol_table and parent.isolated):
        raise op.error("must appear at the module level")


def _is_zero(value: Attribute) -> bool:
    if isinstance(value, ArrayAttr):
        return all(map(_is_zero, value.elements))
    if isinstance(value, DenseElementsAttr):
        return not any(value.data)
    return isinstance(value, IntegerAttr | FloatAttr) and not value.value


class Initialized(GlobalValue):
    """A variable or alias, whose value may be computed by a region."""

    thread_local: Property[bool] = prop(FLAG, default=False, name="thread_local_", kw_only=True)
    isolated = single_block = True
    implicit_terminator = "llvm.return"

    @property
    def computed_value(self) -> Value | None:
        """What its region returns."""
        block = self.regions[0].first
        return next(iter(block.terminator.operands), None) if block else None

    def verify_type(self, type: Type, noun: str) -> None:
        if not is_compatible_outside(type) or isinstance(type, VoidType | TokenType | MetadataType | LabelType):
            raise self.error(f"expects type to be a valid element type for an LLVM {noun}")

    def verify_no_effects(self, message: str) -> None:
        for op in self.regions[0].entry:
            if op.effects() is None or op.effects():
                raise op.plain_error(message)

    @staticmethod
    def parse_prefix(p: Parser) -> dict[str, Any]:
        """What `prefix` writes, as arguments for the op's constructor."""
        linkage, visibility = parse_linkage(p)
        thread_local, unnamed_addr = p.accept_keyword("thread_local"), parse_unnamed_addr(p)
        local = bool(thread_local or p.accept_keyword("thread_local"))
        return {"linkage": linkage, "llvm_visibility": visibility, "unnamed_addr": unnamed_addr, "thread_local": local}

    def prefix(self) -> str:
        return words(self.linkage, self.llvm_visibility, "thread_local" * self.thread_local, self.unnamed_addr)


class Global(Initialized, InComdat, name="llvm.mlir.global"):
    global_type: Property[Type] = prop(TYPE)
    initializer: Body = region()
    value: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    constant: Property[bool] = prop(FLAG, default=False)
    alignment: Property[int | None] = prop(INT64, default=None)
    address_space: Property[int] = prop(_ADDRESS_SPACE, default=0, name="addr_space")
    externally_initialized: Property[bool] = prop(FLAG, default=False)
    section: Property[str | None] = prop(STRING, default=None)
    dbg_exprs: Property[tuple[DIGlobalVariableExpression, ...] | None] = prop(_EXPRESSIONS, default=None)
    target_specific_attrs: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None)

    @property
    def is_external(self) -> bool:
        """Whether another object has its storage."""
        return self.linkage in ("external", "extern_weak") and self.value is None and self.initializer.is_empty

    def verify(self) -> None:
        type, value = self.global_type, self.value
        self.verify_type(type, "global")
        _verify_at_module_level(self)
        if isinstance(value, StringAttr) and type is not string_type(value.value):
            raise self.error("requires an i8 array type of the length equal to that of the string attribute")
        if isinstance(type, TargetType) and not type.is_spirv:
            raise self.error("this target extension type cannot be used in a global")
        if isinstance(type, TargetType) and value:
            raise self.error("global with target extension type can only be initialized with zero-initializer")
        if self.linkage == "common" and value and not _is_zero(value):
            raise self.error("expected zero value for 'common' linkage")
        if self.linkage == "appending" and not isinstance(type, ArrayType):
            raise self.error("expected array type for 'appending' linkage")
        if self.alignment is not None and to_unsigned(self.alignment, 64).bit_count() != 1:
            raise self.plain_error("alignment attribute is not a power of 2")

    def verify_regions(self) -> None:
        if self.initializer.is_empty:
            return
        if (computed := self.computed_value) is None:
            raise self.error("initializer region cannot return void")
        if computed.type is not self.global_type:
            types = f"'{computed.type}' does not match global type '{self.global_type}'"
            raise self.error(f"initializer region type {types}")
        self.verify_no_effects("ops with side effects not allowed in global initializers")
        if self.value:
            raise self.error("cannot have both initializer value and region")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        prefix, constant, name = cls.parse_prefix(p), bool(p.accept_keyword("constant")), p.symbol_name()
        p.expect("(")
        value = None if p.at(")") else p.attribute()
        p.expect(")")
        comdat = parse_comdat(p)
        p.attr_dict()
        types = p.types() if p.accept(":") else []
        if len(types) > 1:
            raise p.error("expected zero or one type", p.op_start)
        if types:
            type, initializer = types[0], p.region() if p.at("{") else Region()
        elif isinstance(value, StringAttr):
            type, initializer = string_type(value.value), Region()
        else:
            raise p.error("type can only be omitted for string globals", p.op_start)
        return cls(name, type, initializer, value, constant, comdat=comdat, **prefix)

    def print(self, p: Printer) -> None:
        p.write(self.prefix() + words("constant" * self.constant, symbol(self.sym_name)))
        p.write(f"({p.attribute(self.value) if self.value else ''}){self.comdat_text}")
        shown = f"{_PREFIX} global_type constant value comdat".split()
        others = [(name, value) for name, value in self.properties.items() if name not in shown]
        p.write(p.dictionary([*others, *self.attributes.items()]))
        if not isinstance(self.value, StringAttr):
            p.write(f" : {p.type(self.global_type)}")
        if not self.initializer.is_empty:
            p.write(" ")
            p.region(self.initializer, entry_arguments=False)


class Alias(Initialized, name="llvm.mlir.alias"):
    alias_type: Property[Type] = prop(TYPE)
    initializer: Body = region(blocks=1)

    @property
    def address_space(self) -> int:
        value = self.computed_value
        return value.type.address_space if value and isinstance(value.type, PointerType) else 0

    def verify(self) -> None:
        self.verify_type(self.alias_type, "global alias")
        if self.linkage not in (*_DEFINITION_LINKAGES, "available_externally"):
            available = f"{', '.join(_DEFINITION_LINKAGES)} or available_externally"
            raise self.error(f"'{self.linkage}' linkage not supported in aliases, available options: {available}")

    def verify_regions(self) -> None:
        if not ((value := self.computed_value) and isinstance(value.type, PointerType)):
            raise self.error("initializer region must always return a pointer")
        self.verify_no_effects("ops with side effects are not allowed in alias initializers")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        prefix, name = cls.parse_prefix(p), p.symbol_name()
        p.attr_dict()
        return cls(name, p.colon_type(), p.region(), **prefix)

    def print(self, p: Printer) -> None:
        p.write(f"{self.prefix()} {symbol(self.sym_name)}{other_attributes(p, self, f'{_PREFIX} alias_type')}")
        p.write(f" : {p.type(self.alias_type)} ")
        p.region(self.initializer, entry_arguments=False)


class IFunc(GlobalValue, SymbolUser, name="llvm.mlir.ifunc"):
    function_type: Property[Type] = prop(TYPE, name="i_func_type")
    resolver: Property[str] = prop(FLAT_SYMBOL)
    resolver_type: Property[Type] = prop(TYPE)
    address_space: Property[int] = prop(_ADDRESS_SPACE, default=0)
    unnamed_addr: Property[Any] = prop(UNNAMED_ADDRESS, default="", kw_only=True)
    syntax = """$linkage ($llvm_visibility^)? ($unnamed_addr^)? $sym_name `:` $function_type `,` $resolver_type
                $resolver attr-dict"""

    def verify(self) -> None:
        if self.linkage not in _DEFINITION_LINKAGES:
            available = f"{', '.join(_DEFINITION_LINKAGES[:-1])}, or external linkage"
            raise self.error(f"'{self.linkage}' linkage not supported in ifuncs, available options: {available}")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        resolver = _through_aliases(symbols.lookup(self, self.resolver), symbols)
        if not isinstance(resolver, Func):
            raise self.error("must have a function resolver")
        if resolver.is_external or resolver.linkage == "available_externally":
            raise self.error("resolver must be a definition")
        if not isinstance(resolver.function_type.result, PointerType):
            raise self.error("resolver must return a pointer")
        if self.resolver_type is not PointerType(self.address_space):
            raise self.error("resolver has incorrect type")


def _through_aliases(target: Op | None, symbols: SymbolTables) -> Op | None:
    seen = set()
    while isinstance(target, Alias) and target not in seen:
        seen.add(target)
        address = target.computed_value and target.computed_value.defined_by(AddressOf)
        target = symbols.lookup(target, address.global_name) if address else None
    return target


class AddressOf(ConstantLike, SymbolUser, name="llvm.mlir.addressof"):
    global_name: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(Pointer, default=PTR)
    syntax = "$global_name attr-dict `:` type($result)"

    @property
    def constant(self) -> Attribute:
        return SymbolRefAttr(self.global_name)

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        target = symbols.lookup(self, self.global_name)
        if not isinstance(target, GlobalValue):
            raise self.error(
                "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or "
                "'llvm.mlir.ifunc'"
            )
        if isinstance(target, Global | Alias) and self.result.type is not PointerType(target.address_space):
            raise self.error("pointer address space must match address space of the referenced global or alias")


class LocalEquivalent(ConstantLike, SymbolUser, name="llvm.dso_local_equivalent"):
    function_name: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(Pointer, default=PTR)
    syntax = "$function_name attr-dict `:` type($result)"

    @property
    def constant(self) -> Attribute:
        return LocalEquivalentAttr(SymbolRefAttr(self.function_name))

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        target = symbols.lookup(self, self.function_name)
        if not isinstance(target, Func | Alias):
            raise self.error("must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'")
        if not isinstance(_through_aliases(target, symbols), Func):
            raise self.error("must reference an alias to a function")
        if target.linkage == "extern_weak":
            raise self.error("target function with 'extern_weak' linkage not allowed")


class BlockAddress(ConstantLike, SymbolUser, name="llvm.blockaddress"):
    address: Property[BlockAddressAttr] = prop(BlockAddressAttr.kind(), name="block_addr")
    result: Result = result(Pointer, default=PTR)
    syntax = "$address attr-dict `:` type($result)"

    @property
    def constant(self) -> Attribute:
        return self.address

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        function = symbols.lookup(self, self.address.get("function"))
        if not isinstance(function, Func):
            raise self.error("must reference a function defined by 'llvm.func'")
        if all(op.tag is not self.address.get("tag") for op in function.find_all(BlockTag)):
            raise self.error("expects an existing block label target in the referenced function")


class Structors(SymbolUser):
    """The functions to run before or after `main`."""

    functions: Property[tuple[str, ...]] = prop(_SYMBOLS)
    priorities: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    data: Property[tuple[Attribute, ...]] = prop(ARRAY)

    def verify(self) -> None:
        if not len(self.functions) == len(self.priorities) == len(self.data):
            noun = self.name.rpartition("_")[2]
            raise self.plain_error(f"{noun}, priorities, and data must have the same number of elements")
        if not all(isinstance(each, SymbolRefAttr | ZeroAttr) for each in self.data):
            raise self.plain_error("data element must be symbol or #llvm.zero")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        for name in self.functions:
            function = symbols.lookup(self, name)
            if not isinstance(function, Func):
                raise self.error(f"'{name}' does not reference a valid LLVM function")
            if function.is_external:
                raise self.error(f"'{name}' does not have a definition")


_STRUCTORS = "`=` $functions `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"


class GlobalCtors(Structors, name="llvm.mlir.global_ctors"):
    functions: Property[tuple[str, ...]] = prop(_SYMBOLS, name="ctors")
    syntax = f"`ctors` {_STRUCTORS}"


class GlobalDtors(Structors, name="llvm.mlir.global_dtors"):
    functions: Property[tuple[str, ...]] = prop(_SYMBOLS, name="dtors")
    syntax = f"`dtors` {_STRUCTORS}"


class ComdatSelector(Symbol, name="llvm.comdat_selector"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    selection: Property[str] = prop(COMDAT_KIND, name="comdat")
    syntax = "$sym_name $selection attr-dict"


class Comdat(Symbol, name="llvm.comdat"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    body: Body = region(blocks=1)
    syntax = "$sym_name $body attr-dict"
    symbol_table = single_block = True
    needs_terminator = False

    def verify_regions(self) -> None:
        for op in self.body.entry:
            if not isinstance(op, ComdatSelector):
                raise op.plain_error("only comdat selector symbols can appear in a comdat region")


class LinkerOptions(Op, name="llvm.linker_options"):
    options: Property[tuple[str, ...]] = prop(ArrayKind("string array attribute", STRING))
    syntax = "$options attr-dict"

    def verify(self) -> None:
        _verify_at_module_level(self)


class ModuleFlags(Op, name="llvm.module_flags"):
    flags: Property[tuple[Attribute, ...]] = prop(ARRAY)
    syntax = "$flags attr-dict"

    def verify(self) -> None:
        _verify_at_module_level(self)
        if not all(isinstance(flag, ModuleFlag) for flag in self.flags):
            raise self.error("expected a module flag attribute")
