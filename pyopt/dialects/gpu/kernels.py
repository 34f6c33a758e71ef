"""Modules of kernels, their functions, and the memory that a kernel is given."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.gpu.attributes import PRIVATE, WORKGROUP, AddressSpaceAttr
from pyopt.dialects.gpu.binaries import OFFLOADING_HANDLER, is_target
from pyopt.interfaces.calls import Dictionaries, FunctionLike, unless_all_empty
from pyopt.ir.attributes import UNIT, Attribute, DictionaryAttr, IntegerAttr, StringAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.declare.constraints import AnyFloat, AnyInteger, Index, memref_of, of_rank, signless
from pyopt.ir.declare.fields import Body, Operands, Property, Result, operands, prop, region, result
from pyopt.ir.declare.kinds import (
    ANY_ATTRIBUTE,
    DENSE_I32S,
    DICTIONARY_ARRAY,
    FUNCTION_TYPE,
    STRING,
    SYMBOL_NAME,
    ArrayKind,
)
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import Symbol, symbol_name
from pyopt.ir.types import FunctionType, Type
from pyopt.ir.values import BlockArgument, types_of
from pyopt.support.text import symbol
from pyopt.syntax.actions.operations import Argument
from pyopt.syntax.functions import parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

KERNEL = "gpu.kernel"
_WORKGROUP_COUNT = "workgroup_attributions"
_SIZES = DENSE_I32S.where("i32 dense array attribute with 3 elements (if present)", lambda sizes: len(sizes) == 3)
_TARGETS = ArrayKind("", ANY_ATTRIBUTE.where("", is_target)).where(
    "array of GPU target attributes with at least 1 elements", bool
)
Sizes = tuple[int, ...] | None


class Module(Symbol, name="gpu.module"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    body: Body = region(blocks=1, name="bodyRegion")
    targets: Property[tuple[Attribute, ...] | None] = prop(_TARGETS, default=None)
    handler: Property[Attribute | None] = prop(OFFLOADING_HANDLER, default=None, name="offloadingHandler")
    syntax = "$sym_name (`<` $handler^ `>`)? ($targets^)? attr-dict-with-keyword $body"
    isolated = single_block = graph_regions = symbol_table = True
    needs_terminator = False

    def verify(self) -> None:
        if self.body.arguments:
            raise self.error("region should have no arguments")


class WithAttributions(Op):
    """The last arguments of its region are buffers: those that a workgroup shares, then each thread's own."""

    @property
    def ordinary_count(self) -> int:
        """How many arguments come before them."""
        raise NotImplementedError

    @property
    def workgroup_count(self) -> int:
        count = self.attributes.get(_WORKGROUP_COUNT)
        return count.value if isinstance(count, IntegerAttr) else 0

    def set_workgroup_count(self, count: int) -> None:
        self.set_attribute(_WORKGROUP_COUNT, IntegerAttr(count))

    @property
    def workgroup_buffers(self) -> Sequence[BlockArgument]:
        return self.regions[0].arguments[self.ordinary_count :][: self.workgroup_count]

    @property
    def private_buffers(self) -> Sequence[BlockArgument]:
        return self.regions[0].arguments[self.ordinary_count + self.workgroup_count :]

    def add_workgroup_buffer(self, type: Type) -> BlockArgument:
        entry, place = self.regions[0].entry, self.ordinary_count + self.workgroup_count
        before = list(entry.arguments)
        buffer = entry.add_argument(type, self.loc)
        entry.set_arguments([*before[:place], buffer, *before[place:]])
        self.set_workgroup_count(self.workgroup_count + 1)
        return buffer

    def verify_attributions(self) -> None:
        for buffers, space in ((self.workgroup_buffers, WORKGROUP), (self.private_buffers, PRIVATE)):
            for type in types_of(buffers):
                if not isinstance(type, MemRefType):
                    raise self.error("expected memref type in attribution")
                if isinstance(type.memory_space, AddressSpaceAttr) and type.memory_space is not space:
                    raise self.error(f"expected memory space {space.value} in attribution")

    @staticmethod
    def parse_attributions(p: Parser, keyword: str) -> tuple[list[Argument], Dictionaries]:
        def attribution() -> tuple[Argument, DictionaryAttr]:
            name, type, attributes = p.argument_name(), p.colon_type(), p.dictionary()
            return Argument(name, type, p.trailing_location()), attributes

        pairs = p.delimited("()", attribution, " in argument list") if p.accept_keyword(keyword) else []
        return [argument for argument, _ in pairs], unless_all_empty([attributes for _, attributes in pairs])

    def print_attributions(self, p: Printer, shared: Dictionaries = None, own: Dictionaries = None) -> None:
        for keyword, buffers, notes in (
            ("workgroup", self.workgroup_buffers, shared),
            ("private", self.private_buffers, own),
        ):
            texts = [f"{p.value(buffer)} : {p.type(buffer.type)}" for buffer in buffers]
            for position, attributes in enumerate((notes or ())[: len(texts)]):
                texts[position] += p.dictionary(attributes.entries)
            p.write(f" {keyword}({', '.join(texts)})" if texts else "")

    def other_attributes(self, *hidden: str) -> list[tuple[str, Attribute]]:
        return [entry for entry in self.attributes.items() if entry[0] not in (_WORKGROUP_COUNT, *hidden)]


class Func(FunctionLike, WithAttributions, name="gpu.func"):
    """As in MLIR, its name is among its discardable attributes."""

    function_type: Property[FunctionType] = prop(FUNCTION_TYPE)
    body: Body = region()
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    workgroup_attrib_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    private_attrib_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    known_block_size: Property[Sizes] = prop(_SIZES, default=None)
    known_grid_size: Property[Sizes] = prop(_SIZES, default=None)
    known_cluster_size: Property[Sizes] = prop(_SIZES, default=None)
    parents = ("gpu.module",)

    @staticmethod
    def kernel(name: str, inputs: Sequence[Type], workgroup: Sequence[Type] = (), private: Sequence[Type] = ()) -> Func:
        """With an empty entry block."""
        function = Func(FunctionType(tuple(inputs), ()), Region(Block([*inputs, *workgroup, *private])))
        function.set_workgroup_count(len(workgroup))
        return function.with_attributes({"sym_name": StringAttr(name), KERNEL: UNIT})

    @property
    def sym_name(self) -> str:
        return symbol_name(self) or ""

    @property
    def is_kernel(self) -> bool:
        return KERNEL in self.attributes

    @property
    def ordinary_count(self) -> int:
        return len(self.argument_types)

    def verify_body(self) -> None:
        if self.is_kernel and self.result_types:
            raise self.error("expected void return type for kernel function")
        if self.is_external:
            raise self.error("expected body with at least one block")
        if len(self.body.arguments) < (least := self.ordinary_count + self.workgroup_count):
            raise self.error(f"expected at least {least} arguments to body region")
        for index, (type, argument) in enumerate(zip(self.argument_types, self.body.arguments, strict=False)):
            if argument.type is not type:
                raise self.error(
                    f"expected body region argument #{index} to be of type '{type}', got '{argument.type}'"
                )
        self.verify_attributions()

    def verify(self) -> None:
        if symbol_name(self) is None:
            raise self.error("requires string attribute 'sym_name'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, start, signature = p.symbol_name(), p.position, parse_signature(p)
        if signature.inputs and not signature.arguments:
            raise p.error("gpu.func requires named arguments", start)
        shared, shared_notes = cls.parse_attributions(p, "workgroup")
        own, own_notes = cls.parse_attributions(p, "private")
        marks = {KERNEL: UNIT} if p.accept_keyword("kernel") else {}
        p.attr_dict(keyword=True)
        type, body = FunctionType(signature.inputs, signature.results), p.region([*signature.arguments, *shared, *own])
        function = cls(type, body, signature.argument_attributes, signature.result_attributes, shared_notes, own_notes)
        function.set_workgroup_count(len(shared))
        return function.with_attributes({"sym_name": StringAttr(name), **marks})

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}")
        print_signature(p, self)
        self.print_attributions(p, self.workgroup_attrib_attrs, self.private_attrib_attrs)
        sizes = p.shown_properties(self, ["known_block_size", "known_cluster_size", "known_grid_size"])
        entries = sorted([*self.other_attributes("sym_name", KERNEL), *sizes])
        p.write(" kernel" * self.is_kernel + p.dictionary(entries, keyword=True))
        print_body(p, self)


class Return(Op, name="gpu.return"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = True
    parents = ("gpu.func",)

    def verify(self) -> None:
        function = self.parent
        assert isinstance(function, Func)
        declared = function.result_types
        if len(declared) != len(self.values):
            error = self.error(f"expected {len(declared)} result operands")
            raise error.note("return type declared here", function.loc)
        for index, (type, value) in enumerate(zip(declared, self.values, strict=True)):
            if value.type is not type:
                raise self.error(f"unexpected type `'{value.type}'' for operand #{index}")


class DynamicSharedMemory(Op, name="gpu.dynamic_shared_memory"):
    memref: Result = result(of_rank(memref_of(signless(8)), 1))
    syntax = "attr-dict `:` type($memref)"
    pure = True

    def verify(self) -> None:
        type = self.memref.type
        assert isinstance(type, MemRefType)
        if type.memory_space is not WORKGROUP:
            raise self.error("address space must be address_space<workgroup>")
        if type.is_static:
            raise self.error("result memref type must be memref<?xi8, #gpu.address_space<workgroup>>")


class Printf(Op, name="gpu.printf"):
    format: Property[str] = prop(STRING)
    arguments: Operands = operands(AnyInteger | Index | AnyFloat, default=())
    syntax = "$format attr-dict (`,` $arguments^ `:` type($arguments))?"

    def effects(self) -> Sequence[Effect]:
        return [Effect("write")]
