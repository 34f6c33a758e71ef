"""Ops that combine the elements of vectors."""

from __future__ import annotations

from itertools import chain

from pyopt.dialects.arith import FASTMATH
from pyopt.dialects.vector.common import (
    KIND,
    Dimension,
    IteratorTypeAttr,
    Maskable,
    RankedVector,
    can_combine,
    dimensions,
    same_element,
    vector_or_scalar,
    vector_type,
    vector_with,
)
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyVector
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import (
    Operand,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    optional_operand,
    prop,
    result,
)
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, BOOL, DENSE_I64S, INT64, ArrayKind
from pyopt.ir.declare.rules import AllTypesMatch, TypesMatch
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, IntegerType
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class Reduction(Maskable, name="vector.reduction"):
    kind: Property[str] = prop(KIND)
    source: Operand = operand(AnyVector)
    result: Result = result()
    acc: OptionalOperand = optional_operand(default=None)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    syntax = """$kind `,` $source (`,` $acc^)? (`fastmath` `` $fastmath^)?
                attr-dict `:` type($source) `into` type($result)"""
    rules = (
        same_element("source operand and result", "source", "result"),
        TypesMatch("dest and acc have the same type", "result", "acc"),
    )
    pure = True

    @property
    def mask_type(self) -> VectorType:
        return vector_type(self.source).with_element(I1)

    def verify(self) -> None:
        if (rank := vector_type(self.source).rank) > 1:
            raise self.error(f"unsupported reduction rank: {rank}")
        if not can_combine(self.kind, self.result.type):
            raise self.error(f"unsupported reduction type ''{self.result.type}'' for kind '{self.kind}'")


def _verify_kind(op: MultiReduction | Scan) -> None:
    if not can_combine(op.kind, element := op.source.type.scalar):
        raise op.error(f"unsupported reduction type '{element}' for kind '{op.kind}'")


class MultiReduction(Maskable, name="vector.multi_reduction"):
    kind: Property[str] = prop(KIND)
    source: Operand = operand(RankedVector)
    acc: Operand = operand()
    reduction_dims: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = inferred(name="dest")
    syntax = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)"
    rules = (AllTypesMatch("result", "acc"), same_element("source operand and result", "source", "result"))
    pure = True

    @property
    def mask_type(self) -> VectorType:
        return vector_type(self.source).with_element(I1)

    def verify(self) -> None:
        source = vector_type(self.source)
        kept = [dim for position, dim in enumerate(dimensions(source)) if position not in self.reduction_dims]
        if self.result.type is not vector_or_scalar(kept, source.element):
            raise self.error(f"destination type '{self.result.type}' is incompatible with source type '{source}'")
        _verify_kind(self)


class Scan(Op, name="vector.scan"):
    kind: Property[str] = prop(KIND)
    source: Operand = operand(RankedVector)
    initial_value: Operand = operand(AnyVector)
    reduction_dim: Property[int] = prop(INT64)
    inclusive: Property[bool] = prop(BOOL)
    dest: Result = inferred(RankedVector)
    accumulated_value: Result = inferred(AnyVector)
    syntax = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
    rules = (AllTypesMatch("source", "dest"), AllTypesMatch("initial_value", "accumulated_value"))
    pure = True

    def verify(self) -> None:
        source, initial, dim = vector_type(self.source), vector_type(self.initial_value), self.reduction_dim
        if not 0 <= dim < source.rank:
            raise self.error(f"reduction dimension {dim} has to be less than {source.rank}")
        if initial.rank != source.rank - 1:
            raise self.error(f"initial value rank {initial.rank} has to be equal to {source.rank - 1}")
        if initial.shape != source.shape[:dim] + source.shape[dim + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        _verify_kind(self)


class OuterProduct(Maskable, name="vector.outerproduct"):
    lhs: Operand = operand(RankedVector)
    rhs: Operand = operand()
    result: Result = result(RankedVector)
    acc: OptionalOperand = optional_operand(RankedVector, default=None)
    kind: Property[str] = prop(KIND, default="add")
    rules = (
        same_element("lhs operand and result", "lhs", "result"),
        same_element("rhs operand and result", "rhs", "result"),
    )
    pure = True

    def verify(self) -> None:
        left, right, target = (dimensions(value.type) for value in (self.lhs, self.rhs, self.result))
        if len(left) != 1:
            raise self.error("expected 1-d vector for operand #1")
        if isinstance(self.rhs.type, VectorType) and len(right) != 1:
            raise self.error("expected 1-d vector for operand #2")
        if not right and self.rhs.type is not self.rhs.type.scalar:
            raise self.error("expected a vector or a scalar for operand #2")
        if len(target) != 1 + len(right):
            raise self.error(f"expected {1 + len(right)}-d vector result")
        for number, (own, wanted) in enumerate(zip(left + right, target, strict=True), 1):
            if own[0] != wanted[0]:
                raise self.error(f"expected #{number} operand dim to match result dim #{number}")
        if right and left[0][1] and not right[0][1]:
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if self.acc and self.acc.type is not self.result.type:
            raise self.error("expected operand #3 of same type as result type")
        if not can_combine(self.kind, self.result.type.scalar):
            raise self.error("unsupported outerproduct type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        refs = p.operands()
        p.attr_dict()
        left = p.colon_type()
        p.expect(",")
        right = p.type()
        if not 2 <= len(refs) <= 3:
            raise p.error(f"expected {'at least 2' if len(refs) < 2 else 'at most 3'} operands", p.op_start)
        if not dimensions(left):
            raise p.error("expected vector type for operand #1", p.op_start)
        type = vector_with(dimensions(left)[:1] + dimensions(right)[:1], left.scalar)
        lhs, rhs, *acc = p.resolve_all(refs, (left, right, type)[: len(refs)])
        return cls(lhs, rhs, type, acc[0] if acc else None)

    def print(self, p: Printer) -> None:
        shown = {**self.attributes, **(self.properties if self.acc else {})}
        p.write(f" {p.values(self.operands)}{p.dictionary(shown.items())} : {p.types_of([self.lhs, self.rhs])}")


_ITERATOR_TYPES = ArrayKind("Iterator type should be an enum.", IteratorTypeAttr.kind())


class Contract(Maskable, name="vector.contract"):
    lhs: Operand = operand(RankedVector)
    rhs: Operand = operand(RankedVector)
    acc: Operand = operand()
    indexing_maps: Property[tuple[AffineMap, ...]] = prop(AFFINE_MAP_ARRAY)
    iterator_types: Property[tuple[str, ...]] = prop(_ITERATOR_TYPES)
    result: Result = result()
    kind: Property[str] = prop(KIND, default="add")
    rules = (same_element("lhs and rhs", "lhs", "rhs"), same_element("third operand acc and result", "acc", "result"))
    pure = True

    @property
    def extents(self) -> dict[int | None, Dimension]:
        """The size of each loop, from the two factors."""
        pairs = zip(self.indexing_maps, (self.lhs, self.rhs), strict=False)
        sizes = [zip(map.dim_positions, dimensions(value.type), strict=True) for map, value in pairs]
        return dict(chain(*sizes))

    @property
    def mask_type(self) -> VectorType:
        return vector_with([self.extents[dim] for dim in range(len(self.iterator_types))], I1)

    def verify(self) -> None:
        element = self.lhs.type.scalar
        if isinstance(element, IntegerType) and element.signedness:
            raise self.error("only supports signless integer types")
        self._verify_maps()
        left, right = (
            dict(zip(map.dim_positions, vector_type(value).shape, strict=True))
            for map, value in zip(self.indexing_maps, (self.lhs, self.rhs), strict=False)
        )
        shared = {dim: iterator for dim, iterator in enumerate(self.iterator_types) if dim in left and dim in right}
        if "reduction" not in shared.values():
            raise self.error("expected at least one contracting dimension pair")
        for noun, wanted in (("contracting", "reduction"), ("batch", "parallel")):
            if any(iterator == wanted and left[dim] != right[dim] for dim, iterator in shared.items()):
                raise self.error(f"invalid {noun} dimension map")
        self._verify_result([dim for dim in left | right if dim is None or shared.get(dim) != "reduction"])
        type = self.result.type
        if not can_combine(self.kind, type.element if isinstance(type, VectorType) else type):
            raise self.error("unsupported contraction type")

    def _verify_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        for number, (map, value) in enumerate(zip(self.indexing_maps, self.operands, strict=True)):
            expected = f"expected indexing map {number} to"
            loops, rank = len(self.iterator_types), len(dimensions(value.type))
            if map.symbol_count:
                raise self.error(f"{expected} have no symbols")
            if map.dim_count != loops:
                raise self.error(f"{expected} have {loops} number of inputs")
            if len(map.results) != rank:
                raise self.error(f"{expected} have {rank} number of outputs")
            if not map.is_projected_permutation():
                raise self.error(f"{expected} be a projected permutation of its inputs")

    def _verify_result(self, kept: list[int | None]) -> None:
        types = (self.acc.type, self.result.type)
        if any(isinstance(type, VectorType) != bool(kept) for type in types):
            raise self.error("invalid accumulator/result vector shape")
        if not kept:
            return
        if len(self.extents) != len(self.iterator_types):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        dims = [self.extents[dim] for dim in self.indexing_maps[2].dim_positions]
        expected = vector_with(dims, self.result.type.scalar)
        if self.acc.type is not self.result.type or vector_type(self.result).shape != expected.shape:
            raise self.error(f"invalid accumulator/result vector shape, expected: '{expected}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        start, traits = p.position, p.attribute_of(DictionaryAttr).as_dict()
        refs = p.operands()
        if len(refs) != 3:
            raise p.error("expected 3 operands", p.op_start)
        p.attr_dict()
        p.expect(":")
        types = p.types()
        p.expect_keyword("into")
        type = p.type()
        iterators = traits.get("iterator_types")
        if not isinstance(iterators, ArrayAttr):
            raise p.error('expected "iterator_types" array attribute', start)
        for name in iterators.elements:
            if not (isinstance(name, StringAttr) and name.value in IteratorTypeAttr.cases):
                raise p.error(f"unexpected iterator_type ({getattr(name, 'value', name)})", start)
        traits["iterator_types"] = iterators.map_children(lambda name: IteratorTypeAttr(name.value))
        return cls.create(p.resolve_all(refs, (*types[:2], type)), [type]).with_attributes(traits)

    def print(self, p: Printer) -> None:
        iterators: Attribute = ArrayAttr(tuple(map(StringAttr, self.iterator_types)))
        p.write(p.dictionary({**self.properties, "iterator_types": iterators}.items()))
        p.write(f" {p.values(self.operands)}{p.attr_dict(self)} : {p.types_of([self.lhs, self.rhs])}")
        p.write(f" into {p.type(self.result.type)}")
