"""Accessing memrefs at affine subscripts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from pyopt.dialects.affine.validity import Scope, verify_inputs
from pyopt.dialects.memref.access import PrefetchLike, parse_dma_rest
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyMemRef, AnyVector, Index
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, operand, operands, prop, result
from pyopt.ir.declare.kinds import AFFINE_MAP
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import INDEX
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer

_Vector = AnyVector.where(AnyVector.summary, lambda type: isinstance(type, VectorType) and type.rank > 0)


class Subscripted(NamedTuple):
    """The element of `memref` at `map(inputs)`."""

    memref: Value
    map: AffineMap
    inputs: Sequence[Value]

    def text(self, p: Printer) -> str:
        return f"{p.value(self.memref)}[{p.affine_map_of_values(self.map, self.inputs)}]"


class Access(Op):
    """A load or store of one element, or of a vector that starts there."""

    memref: Operand = operand(AnyMemRef)
    inputs: Operands = operands(Index, name="indices")
    map: Property[AffineMap] = prop(AFFINE_MAP)

    @property
    def place(self) -> Subscripted:
        return Subscripted(self.memref, self.map, self.inputs)

    def verify_subscripts(self) -> None:
        map, inputs = self.map, self.inputs
        if len(map.results) != type_of(self.memref).rank:
            raise self.error("affine map num results must equal memref rank")
        if map.input_count != len(inputs):
            raise self.error("expects as many subscripts as affine map inputs")
        verify_inputs(self, inputs, map.dim_count)

    def verify_vector(self, vector: Value) -> None:
        self.verify_subscripts()
        if vector.type.scalar is not self.memref.type.scalar:
            raise self.error("requires memref and vector types of the same elemental type")


def _parse_place(p: Parser) -> tuple[Value, list[Value], AffineMap]:
    ref, (map, inputs) = p.operand(), p.affine_map_of_values()
    p.attr_dict()
    p.expect(":")
    return p.resolve(ref, p.type_of(MemRefType, "builtin.memref")), p.resolve_all(inputs, INDEX), map


def _parse_vector_type(p: Parser) -> VectorType:
    p.expect(",")
    return p.type_of(VectorType, "builtin.vector")


class Read(Access):
    memref: Operand = operand(AnyMemRef, effect="read")
    result: Result = result()

    def print(self, p: Printer) -> None:
        p.write(f" {self.place.text(p)}{p.attr_dict(self)} : {p.type(self.memref.type)}")


class Load(Read, name="affine.load"):
    @staticmethod
    def build(memref: Value, inputs: Sequence[Value], map: AffineMap | None = None) -> Load:
        return Load(memref, inputs, map or AffineMap.identity(len(inputs)), memref.type.scalar)

    def verify(self) -> None:
        if self.result.type is not self.memref.type.scalar:
            raise self.error("result type must match element type of memref")
        self.verify_subscripts()

    @classmethod
    def parse(cls, p: Parser) -> Op:
        return cls.build(*_parse_place(p))


class VectorLoad(Read, name="affine.vector_load"):
    result: Result = result(_Vector)

    def verify(self) -> None:
        self.verify_vector(self.result)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        return cls(*_parse_place(p), _parse_vector_type(p))

    def print(self, p: Printer) -> None:
        super().print(p)
        p.write(f", {p.type(self.result.type)}")


class _OfValue(Op):
    value: Operand = operand()


class Write(Access, _OfValue):
    memref: Operand = operand(AnyMemRef, effect="write")

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.value)}, {self.place.text(p)}{p.attr_dict(self)} : {p.type(self.memref.type)}")


class Store(Write, name="affine.store"):
    @staticmethod
    def build(value: Value, memref: Value, inputs: Sequence[Value], map: AffineMap | None = None) -> Store:
        return Store(value, memref, inputs, map or AffineMap.identity(len(inputs)))

    def verify(self) -> None:
        if self.value.type is not self.memref.type.scalar:
            raise self.error("value to store must have the same type as memref element type")
        self.verify_subscripts()

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = p.operand()
        p.expect(",")
        memref, inputs, map = _parse_place(p)
        return cls(p.resolve(ref, memref.type.scalar), memref, inputs, map)


class VectorStore(Write, name="affine.vector_store"):
    value: Operand = operand(_Vector)

    def verify(self) -> None:
        self.verify_vector(self.value)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = p.operand()
        p.expect(",")
        place = _parse_place(p)
        return cls(p.resolve(ref, _parse_vector_type(p)), *place)

    def print(self, p: Printer) -> None:
        super().print(p)
        p.write(f", {p.type(self.value.type)}")


def _verify_indices(op: Op, inputs: Sequence[Value], role: str) -> None:
    scope = Scope(op)
    for value in inputs:
        if value.type is not INDEX:
            raise op.error(f"{role}index to {op.name.partition('.')[2]} must have 'index' type")
        if not scope.is_dim(value):
            raise op.error(f"{role}index must be a valid dimension or symbol identifier")


class Prefetch(PrefetchLike, name="affine.prefetch"):
    map: Property[AffineMap] = prop(AFFINE_MAP)

    def verify(self) -> None:
        if len(self.map.results) != type_of(self.memref).rank:
            raise self.error("affine.prefetch affine map num results must equal memref rank")
        if self.map.input_count != len(self.indices):
            raise self.error("too few operands")
        _verify_indices(self, self.indices, "")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref, (map, inputs) = p.operand(), p.affine_map_of_values()
        return cls(*cls.parse_rest(p, ref, inputs), map)

    def print(self, p: Printer) -> None:
        self.print_with(p, p.affine_map_of_values(self.map, self.indices))


class Dma(Op):
    """Takes a memref and the inputs of its map for each of `roles`, then the number of elements and any stride.

    The maps are ordinary attributes, named after the roles.
    """

    arguments: Operands = operands()
    roles: ClassVar[tuple[str, ...]]

    @classmethod
    def of_maps(cls, arguments: Sequence[Value], maps: Sequence[AffineMap]) -> Dma:
        named: dict[str, Attribute] = {f"{role}_map": map for role, map in zip(cls.roles, maps, strict=True)}
        return cls(arguments).with_attributes(named)

    def parts(self) -> tuple[list[Subscripted], Sequence[Value]]:
        """A place for each role, and the other operands."""
        places, rest = [], self.arguments
        for role in self.roles:
            map = self.attributes.get(f"{role}_map")
            if not isinstance(map, AffineMap):
                raise self.error(f"requires an affine map attribute named '{role}_map'")
            if len(rest) <= map.input_count:
                raise self.error("incorrect number of operands")
            places.append(Subscripted(rest[0], map, rest[1 : 1 + map.input_count]))
            rest = rest[1 + map.input_count :]
        return places, rest

    def verify_parts(self, nouns: Sequence[str], prefixes: Sequence[str], other_counts: Sequence[int]) -> None:
        places, rest = self.parts()
        for noun, place in zip(nouns, places, strict=True):
            if not isinstance(place.memref.type, MemRefType):
                raise self.error(f"expected DMA {noun} to be of memref type")
        if len(rest) not in other_counts:
            raise self.error("incorrect number of operands")
        for prefix, place in zip(prefixes, places, strict=True):
            _verify_indices(self, place.inputs, prefix)
        if any(value.type is not INDEX for value in rest):
            raise self.error("expected the number of elements and the stride to be of index type")
        for noun, place in zip(nouns, places, strict=True):
            if len(place.map.results) != type_of(place.memref).rank:
                raise self.error(f"expected one index for each dimension of the DMA {noun}")

    @classmethod
    def parse_places(cls, p: Parser) -> tuple[list[tuple[ValueRef, list[ValueRef]]], list[AffineMap]]:
        """The number of elements is added to the inputs of the last place."""
        groups, maps = [], []
        for _ in cls.roles:
            ref, (map, inputs) = p.operand(), p.affine_map_of_values()
            groups.append((ref, inputs))
            maps.append(map)
            p.expect(",")
        inputs.append(p.operand())
        return groups, maps

    def print(self, p: Printer) -> None:
        places, rest = self.parts()
        p.write(f" {', '.join([place.text(p) for place in places])}, {p.values(rest)}")
        p.write(f" : {p.types_of([place.memref for place in places])}")


class DmaStart(Dma, name="affine.dma_start"):
    roles = ("src", "dst", "tag")

    def effects(self) -> Sequence[Effect]:
        (source, target, tag), _ = self.parts()
        return [Effect("read", source.memref), Effect("write", target.memref), Effect("read", tag.memref)]

    def verify(self) -> None:
        self.verify_parts(("source", "destination", "tag"), ("src ", "dst ", "tag "), (1, 3))

    @classmethod
    def parse(cls, p: Parser) -> Op:
        groups, maps = cls.parse_places(p)
        return cls.of_maps(parse_dma_rest(p, groups, "expected three types"), maps)


class DmaWait(Dma, name="affine.dma_wait"):
    roles = ("tag",)

    def verify(self) -> None:
        self.verify_parts(("tag",), ("",), (1,))

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ((tag, indices),), maps = cls.parse_places(p)
        values = p.resolve(tag, type := p.colon_type()), *p.resolve_all(indices, INDEX)
        if not isinstance(type, MemRefType):
            raise p.error("expected tag to be of memref type", p.op_start)
        return cls.of_maps(values, maps)
