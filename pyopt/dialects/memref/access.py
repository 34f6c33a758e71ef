"""Reading and writing the elements of buffers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects.arith.attributes import ATOMIC_KIND, FLOAT_KINDS
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare.constraints import (
    AnyFloat,
    AnyMemRef,
    AnyRankedOrUnrankedMemRef,
    Index,
    SignlessInteger,
    memref_of,
)
from pyopt.ir.declare.fields import Body, Operand, Operands, Property, Result, inferred, operand, operands, prop, region
from pyopt.ir.declare.kinds import ALIGNMENT, BOOL, INT32
from pyopt.ir.declare.rules import AllTypesMatch, TypesMatch, element_type
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import MemRefType, compatible_shapes
from pyopt.ir.types import INDEX, FloatType, IntegerType
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer

AtomicElement = SignlessInteger | AnyFloat


class Load(Op, name="memref.load"):
    memref: Operand = operand(AnyMemRef, effect="read")
    indices: Operands = operands(Index, default=())
    nontemporal: Property[bool] = prop(BOOL, default=False, stored=False)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    result: Result = inferred()
    syntax = "$memref `[` $indices `]` attr-dict `:` type($memref)"
    rules = (TypesMatch("result type matches element type of 'memref'", "memref", "result", element_type),)

    def verify(self) -> None:
        rank, count = type_of(self.memref).rank, len(self.operands) - 1
        if rank != count:
            raise self.error(f"incorrect number of indices for load, expected {rank} but got {count}")


class Store(Op, name="memref.store"):
    value: Operand = operand()
    memref: Operand = operand(AnyMemRef, effect="write")
    indices: Operands = operands(Index, default=())
    nontemporal: Property[bool] = prop(BOOL, default=False, stored=False)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"
    rules = (TypesMatch("type of 'value' matches element type of 'memref'", "memref", "value", element_type),)

    def verify(self) -> None:
        if type_of(self.memref).rank != len(self.operands) - 2:
            raise self.error("store index operand count not equal to memref rank")


class Copy(Op, name="memref.copy"):
    source: Operand = operand(AnyRankedOrUnrankedMemRef, effect="read")
    target: Operand = operand(AnyRankedOrUnrankedMemRef, effect="write")
    syntax = "$source `,` $target attr-dict `:` type($source) `to` type($target)"

    def verify(self) -> None:
        if self.source.type.scalar is not self.target.type.scalar:
            raise self.error("requires the same element type for all operands")
        if not compatible_shapes(self.source.type, self.target.type):
            raise self.error("requires the same shape for all operands")


def _verify_subscripts(op: AtomicRMW | GenericAtomicRMW) -> None:
    if type_of(op.memref).rank != len(op.indices):
        raise op.error("expects the number of subscripts to be equal to memref rank")


class AtomicRMW(Op, name="memref.atomic_rmw"):
    kind: Property[str] = prop(ATOMIC_KIND)
    value: Operand = operand(AtomicElement)
    memref: Operand = operand(memref_of(AtomicElement), effect=("read", "write"))
    indices: Operands = operands(Index, default=())
    result: Result = inferred(AtomicElement)
    syntax = """$kind $value `,` $memref `[` $indices `]` attr-dict
                `:` `(` type($value) `,` type($memref) `)` `->` type($result)"""
    rules = (
        AllTypesMatch("value", "result"),
        TypesMatch("value type matches element type of memref", "memref", "value", element_type),
    )

    def verify(self) -> None:
        _verify_subscripts(self)
        expected, noun = (FloatType, "a floating-point") if self.kind in FLOAT_KINDS else (IntegerType, "an integer")
        if self.kind != "assign" and not isinstance(self.value.type, expected):
            raise self.error(f"with kind '{self.kind}' expects {noun} type")


class GenericAtomicRMW(Op, name="memref.generic_atomic_rmw"):
    memref: Operand = operand(memref_of(AtomicElement), effect=("read", "write"))
    indices: Operands = operands(Index)
    body: Body = region(name="atomic_body")
    result: Result = inferred(AtomicElement)
    rules = (TypesMatch("result type matches element type of memref", "memref", "result", element_type),)
    single_block = True
    implicit_terminator = "memref.atomic_yield"

    @staticmethod
    def build(memref: Value, indices: Sequence[Value]) -> GenericAtomicRMW:
        """The body is left empty."""
        return GenericAtomicRMW(memref, indices, Region(Block([memref.type.scalar])))

    @property
    def current_value(self) -> Value:
        return self.body.arguments[0]

    def verify(self) -> None:
        if len(self.body.arguments) != 1:
            raise self.error("expected single number of entry block arguments")
        if self.current_value.type is not self.result.type:
            raise self.error("expected block argument of the same type result type")

    def verify_regions(self) -> None:
        for op in self.body.walk(post_order=True):
            if not is_effect_free(op):
                raise op.plain_error(f"body of '{self.name}' should contain only operations with no side effects")
        _verify_subscripts(self)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref, indices = p.operand(), p.operands("[]")
        p.expect(":")
        memref = p.resolve(ref, p.type_of(MemRefType, "builtin.memref"))
        op = cls(memref, p.resolve_all(indices, INDEX), p.region())
        p.attr_dict()
        return op

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.memref)}[{p.values(self.indices)}] : {p.type(self.memref.type)} ")
        p.region(self.body)
        p.write(p.attr_dict(self))


class AtomicYield(Op, name="memref.atomic_yield"):
    value: Operand = operand()
    syntax = "$value attr-dict `:` type($value)"
    pure = terminator = return_like = True
    parents = ("memref.generic_atomic_rmw",)

    def verify(self) -> None:
        assert isinstance(self.parent, GenericAtomicRMW)
        if self.value.type is not (expected := self.parent.result.type):
            raise self.error(f"types mismatch between yield op: '{self.value.type}' and its parent: '{expected}'")


class PrefetchLike(Op):
    """A prefetch, of this dialect or another."""

    memref: Operand = operand(AnyMemRef)
    indices: Operands = operands(Index)
    is_write: Property[bool] = prop(BOOL, name="isWrite")
    locality: Property[int] = prop(
        INT32.where(f"{INT32.summary} whose minimum value is 0 whose maximum value is 3", range(4).__contains__),
        name="localityHint",
    )
    is_data_cache: Property[bool] = prop(BOOL, name="isDataCache")

    @staticmethod
    def parse_rest(
        p: Parser, memref: ValueRef, indices: Sequence[ValueRef]
    ) -> tuple[Value, list[Value], bool, int, bool]:
        """Read what follows the subscripts, and give the fields."""
        p.expect(",")
        access = p.keyword()
        p.expect(",")
        p.expect_keyword("locality")
        p.expect("<")
        locality = p.integer(32)
        p.expect(">")
        p.expect(",")
        cache = p.keyword()
        p.attr_dict()
        p.expect(":")
        buffer = p.resolve(memref, p.type_of(MemRefType, "builtin.memref"))
        subscripts = p.resolve_all(indices, INDEX)
        if access not in ("read", "write"):
            raise p.error("rw specifier has to be 'read' or 'write'", p.op_start)
        if cache not in ("data", "instr"):
            raise p.error("cache type has to be 'data' or 'instr'", p.op_start)
        return buffer, subscripts, access == "write", locality, cache == "data"

    def print_with(self, p: Printer, subscripts: str) -> None:
        access, cache = "write" if self.is_write else "read", "data" if self.is_data_cache else "instr"
        p.write(f" {p.value(self.memref)}[{subscripts}], {access}, locality<{self.locality}>, {cache}")
        p.write(f"{p.attr_dict(self)} : {p.type(self.memref.type)}")


class Prefetch(PrefetchLike, name="memref.prefetch"):
    def effects(self) -> Sequence[Effect]:
        return [Effect("write", self.memref)]

    def verify(self) -> None:
        if type_of(self.memref).rank != len(self.indices):
            raise self.error("too few indices")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        return cls(*cls.parse_rest(p, p.operand(), p.operands("[]")))

    def print(self, p: Printer) -> None:
        self.print_with(p, p.values(self.indices))


class Place(NamedTuple):
    """An element of a buffer."""

    memref: Value
    indices: Sequence[Value]


class DmaStart(Op, name="memref.dma_start"):
    #: The source, the destination, the number of elements, the tag and, optionally, two for a stride.
    arguments: Operands = operands()

    @staticmethod
    def build(source: Place, target: Place, count: Value, tag: Place, stride: Sequence[Value] = ()) -> DmaStart:
        ends = source.memref, *source.indices, target.memref, *target.indices
        return DmaStart((*ends, count, tag.memref, *tag.indices, *stride))

    def parts(self) -> tuple[Place, Place, Value, Place, Sequence[Value]]:
        """The arguments of `build`."""

        def split(values: Sequence[Value]) -> tuple[Place, Sequence[Value]]:
            end = 1 + type_of(values[0]).rank
            return Place(values[0], values[1:end]), values[end:]

        source, rest = split(self.arguments)
        target, (count, *rest) = split(rest)
        return source, target, count, *split(rest)

    def effects(self) -> Sequence[Effect]:
        source, target, _, tag, _ = self.parts()
        return [Effect("read", source.memref), Effect("write", target.memref), Effect("read", tag.memref)]

    def verify(self) -> None:
        values, start, needed = self.arguments, 0, 4
        if len(values) < needed:
            raise self.error("expected at least 4 operands")
        for role in ("source", "destination", "tag"):
            if role == "tag":
                if values[start].type is not INDEX:
                    raise self.error("expected num elements to be of index type")
                start += 1
            if not isinstance(type := values[start].type, MemRefType):
                raise self.error(f"expected {role} to be of memref type")
            needed += type.rank
            if len(values) < needed:
                raise self.error(f"expected at least {needed} operands")
            if any(index.type is not INDEX for index in values[start + 1 : start + 1 + type.rank]):
                raise self.error(f"expected {role} indices to be of index type")
            start += 1 + type.rank
        if len(values) - needed not in (0, 2):
            raise self.error("incorrect number of operands")
        if any(value.type is not INDEX for value in values[needed:]):
            raise self.error("expected stride and num elements per stride to be of type index")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        source = p.operand(), p.operands("[]")
        p.expect(",")
        target, target_indices = p.operand(), p.operands("[]")
        p.expect(",")
        target_indices.append(p.operand())
        p.expect(",")
        tag = p.operand(), p.operands("[]")
        return cls(parse_dma_rest(p, [source, (target, target_indices), tag], "fewer/more types expected"))

    def print(self, p: Printer) -> None:
        source, target, count, tag, stride = self.parts()
        texts = [f"{p.value(place.memref)}[{p.values(place.indices)}]" for place in (source, target, tag)]
        texts.insert(2, p.value(count))
        p.write(f" {', '.join([*texts, *map(p.value, stride)])}{p.attr_dict(self)}")
        p.write(f" : {p.types_of([source.memref, target.memref, tag.memref])}")


def parse_dma_rest(p: Parser, groups: Sequence[tuple[ValueRef, list[ValueRef]]], type_count_error: str) -> list[Value]:
    """Read the stride and types of a transfer. Each of `groups` is a memref and the index operands after it."""
    stride = p.operands() if p.accept(",") else []
    if len(stride) not in (0, 2):
        raise p.error("expected two stride related operands", p.op_start)
    p.attr_dict()
    p.expect(":")
    types = p.types()
    if len(types) != len(groups):
        raise p.error(type_count_error, p.op_start)
    values = []
    for (memref, indices), type in zip(groups, types, strict=True):
        values += [p.resolve(memref, type), *p.resolve_all(indices, INDEX)]
    return values + p.resolve_all(stride, INDEX)


class DmaWait(Op, name="memref.dma_wait"):
    tag: Operand = operand(AnyMemRef)
    indices: Operands = operands(Index)
    count: Operand = operand(Index)
    syntax = "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)"

    def verify(self) -> None:
        if (rank := type_of(self.tag).rank) != len(self.indices):
            expected = "expected tagIndices to have the same number of elements as the tagMemRef rank"
            raise self.error(f"{expected}, expected {rank}, but got {len(self.indices)}")
