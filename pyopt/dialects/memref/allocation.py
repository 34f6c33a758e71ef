"""Where buffers come from: the heap, the stack and globals."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.memref.layouts import has_identity_layout, type_of
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.mixed import Mixed, mix
from pyopt.interfaces.shape_queries import verify_dynamic_sizes
from pyopt.interfaces.views import GlobalReference
from pyopt.ir.attributes import UNIT, Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyMemRef, AnyRankedOrUnrankedMemRef, Index, of_rank, statically_shaped
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import ALIGNMENT, ANY_ATTRIBUTE, FLAG, FLAT_SYMBOL, STRING, SYMBOL_NAME, TypeKind
from pyopt.ir.elements import ElementsAttr
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class AllocLike(Op):
    memref: Result = result(AnyMemRef, effect="allocate")
    dynamic_sizes: Operands = operands(Index, default=())
    #: The values of the symbols in the layout.
    symbols: Operands = operands(Index, default=())
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)"

    @property
    def type(self) -> MemRefType:
        return type_of(self.memref)

    @property
    def sizes(self) -> list[Mixed]:
        return mix(self.type.shape, self.dynamic_sizes)

    def result_name(self, index: int) -> str:
        return self.name.partition(".")[2]

    def verify(self) -> None:
        verify_dynamic_sizes(self, self.type, self.dynamic_sizes)
        expected = self.type.layout_map.symbol_count if self.type.layout else 0
        if len(self.symbols) != expected:
            counts = f"expected {expected}, got {len(self.symbols)}"
            raise self.error(f"symbol operand count does not equal memref symbol count: {counts}")


class Alloc(AllocLike, name="memref.alloc"): ...


class Alloca(AllocLike, name="memref.alloca"):
    def verify(self) -> None:
        if not any(op.allocation_scope for op in self.ancestors()):
            raise self.error("requires an ancestor op with AutomaticAllocationScope trait")
        super().verify()


class Realloc(Op, name="memref.realloc"):
    source: Operand = operand(of_rank(AnyMemRef, 1), effect="free")
    result: Result = result(of_rank(AnyMemRef, 1), effect="allocate")
    dynamic_size: OptionalOperand = optional_operand(Index, default=None)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)"

    def verify(self) -> None:
        old, new = type_of(self.source), type_of(self.result)
        for role, type in (("source", old), ("result", new)):
            if not has_identity_layout(type):
                raise self.plain_error(f"unsupported layout for {role} memref type '{type}'")
        both = f"specified for source memref type '{old}' and result memref type '{new}'"
        if old.memory_space is not new.memory_space:
            raise self.plain_error(f"different memory spaces {both}")
        if old.element is not new.element:
            raise self.plain_error(f"different element types {both}")
        if new.is_static != (self.dynamic_size is None):
            problem = "unnecessary" if new.is_static else "missing"
            raise self.plain_error(f"{problem} dimension operand for result type '{new}'")


class Dealloc(Op, name="memref.dealloc"):
    memref: Operand = operand(AnyRankedOrUnrankedMemRef, effect="free")
    syntax = "$memref attr-dict `:` type($memref)"


class AllocaScope(RegionBranch, name="memref.alloca_scope"):
    outputs: Results = results()
    body: Body = region(blocks=1, name="bodyRegion")
    allocation_scope = single_block = True
    implicit_terminator = "memref.alloca_scope.return"

    def verify(self) -> None:
        if self.body.arguments:
            raise self.error("region should have no arguments")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        types = p.arrow_types()
        body = p.complete_region(p.region(), cls)
        p.attr_dict()
        return cls(types, body)

    def print(self, p: Printer) -> None:
        p.write(f"  -> ({p.types_of(self.outputs)}) " if self.outputs else "  ")
        p.region(self.body, terminators=bool(self.outputs))
        p.write(p.attr_dict(self))


class AllocaScopeReturn(Op, name="memref.alloca_scope.return"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True
    parents = ("memref.alloca_scope",)


def _parse_global_contents(p: Parser) -> Sequence[object]:
    type = p.type()
    if not isinstance(type, MemRefType) or not type.is_static:
        raise p.error(f"type should be static shaped memref, but got '{type}'", p.op_start)
    if not p.accept("="):
        return type, None
    if p.accept_keyword("uninitialized"):
        return type, UNIT
    value = p.attribute(TensorType(type.shape, type.element))
    if not isinstance(value, ElementsAttr):
        raise p.error("initial value should be a unit or elements attribute", p.op_start)
    return type, value


def _print_global_contents(p: Printer, type: MemRefType, value: Attribute | None) -> None:
    p.write(p.type(type))
    if value:
        p.write(" = uninitialized" if value is UNIT else f" = {p.speller.untyped(value)}")


DIRECTIVES["GlobalContents"] = Directive(_parse_global_contents, _print_global_contents)


class Global(Symbol, name="memref.global"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[MemRefType] = prop(TypeKind("memref type attribute", MemRefType))
    #: Elements, `UNIT` if it is uninitialized, or None if it is defined elsewhere.
    initial_value: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    constant: Property[bool] = prop(FLAG, default=False)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    sym_visibility: Property[str | None] = prop(STRING, default=None)
    syntax = """($sym_visibility^)? (`constant` $constant^)? $sym_name `:`
                custom<GlobalContents>($type, $initial_value) attr-dict"""

    def verify(self) -> None:
        type, value = self.type, self.initial_value
        if not type.is_static:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if value is None or value is UNIT:
            return
        if not isinstance(value, ElementsAttr):
            raise self.error(f"initial value should be a unit or elements attribute, but got {value}")
        if value.type.element is not type.element:
            types = f"'{type.element}', but was of type '{value.type.element}'"
            raise self.error(f"initial value element expected to be of type {types}")
        if value.type.shape != type.shape:
            expected, actual = (", ".join(map(str, shape)) for shape in (type.shape, value.type.shape))
            raise self.error(f"initial value shape expected to be {expected} but was {actual}")


class GetGlobal(GlobalReference, SymbolUser, name="memref.get_global"):
    symbol: Property[str] = prop(FLAT_SYMBOL, name="name")
    result: Result = result(statically_shaped(AnyMemRef))
    syntax = "$symbol `:` type($result) attr-dict"
    pure = True

    @property
    def referenced_global(self) -> str:
        return self.symbol

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        found = symbols.lookup(self, self.symbol)
        if not isinstance(found, Global):
            raise self.error(f"'{self.symbol}' does not reference a valid global memref")
        if found.type is not self.result.type:
            types = f"'{self.result.type}' does not match type '{found.type}'"
            raise self.error(f"result type {types} of the global memref @{self.symbol}")
