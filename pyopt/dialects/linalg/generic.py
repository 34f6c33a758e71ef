"""`linalg.generic`, and the ops that fix its maps but for a list of dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Self

from pyopt.dialects.linalg import syntax
from pyopt.dialects.linalg.attributes import ITERATOR_TYPES, PARALLEL, REDUCTION, IteratorTypeAttr
from pyopt.dialects.linalg.structured import StructuredOp, Yield, element_of, shape_of, tensor_types
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, StringAttr
from pyopt.ir.core import Block, BlockArgument, Op, Region, Value
from pyopt.ir.declare.constraints import AnyMemRef, AnyRankedTensor, AnyShaped, AnyTensor
from pyopt.ir.declare.fields import (
    SEGMENT_SIZES,
    Body,
    Operand,
    Operands,
    Property,
    Results,
    operand,
    operands,
    prop,
    region,
    results,
)
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, DENSE_I64S, STRING
from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

TensorOrMemRef = AnyMemRef | AnyRankedTensor
_INCREASING = DENSE_I64S.where(
    f"{DENSE_I64S.summary} should be in increasing order", lambda values: all(a < b for a, b in pairwise(values))
)


def empty_payload(operands: Sequence[Value]) -> Region:
    """A body with an argument for each operand, and no ops yet."""
    return Region(Block(map(element_of, operands)))


def copying_payload(operands: Sequence[Value], loc: Location) -> Region:
    """A body that yields the element of the first operand."""
    body = empty_payload(operands)
    body.entry.insert(Yield(body.arguments[:1])).loc = loc
    return body


class SegmentedOp(StructuredOp):
    """A structured op with any number of inputs and outputs."""

    inputs: Operands = operands()
    outputs: Operands = operands(AnyShaped)
    result_tensors: Results = results(AnyRankedTensor)
    body: Body = region(name="region")

    @property
    def input_count(self) -> int:
        return len(self.inputs)


class Generic(SegmentedOp, name="linalg.generic"):
    indexing_maps: Property[tuple[AffineMap, ...]] = prop(AFFINE_MAP_ARRAY)
    iterator_types: Property[tuple[str, ...]] = prop(ITERATOR_TYPES)
    doc: Property[str | None] = prop(STRING, default=None)
    library_call: Property[str | None] = prop(STRING, default=None)

    @staticmethod
    def build(
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        maps: Sequence[AffineMap],
        iterators: Sequence[str],
        body: Region | None = None,
    ) -> Generic:
        """Without a `body`, the payload is left for the caller to fill."""
        body = body or empty_payload((*inputs, *outputs))
        return Generic(inputs, outputs, tensor_types(outputs), body, tuple(maps), tuple(iterators))

    @staticmethod
    def spelling_out(op: StructuredOp) -> Generic:
        """An op to replace `op`, whose body it takes."""
        return Generic.build(op.input_values, op.destinations, op.maps, op.iterators, op.regions[0].take())

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return self.indexing_maps

    @property
    def iterators(self) -> tuple[str, ...]:
        return self.iterator_types

    def argument_name(self, argument: BlockArgument) -> str:
        return "in" if argument.index < self.input_count else "out"

    @classmethod
    def parse(cls, p: Parser) -> Op:
        start, traits = p.position, p.attribute_of(DictionaryAttr).as_dict()
        iterators = traits.get("iterator_types")
        if not isinstance(iterators, ArrayAttr):
            raise p.error('expected "iterator_types" array attribute', start)
        traits["iterator_types"] = ArrayAttr(tuple([_parse_iterator(p, each) for each in iterators.elements]))
        attributes, inputs, outputs = syntax.parse_clauses(p, cls)
        syntax.check_properties(p, cls, traits, p.op_start)
        if p.accept_keyword("attrs"):
            p.expect("=")
            p.attr_dict()
        body = p.region()
        op = cls(inputs, outputs, p.arrow_types(), body, (), ())
        op.set_attribute("indexing_maps", None)
        return op.with_attributes(traits | attributes)

    def print(self, p: Printer) -> None:
        traits = {name: value for name, value in self.properties.items() if name != SEGMENT_SIZES}
        traits["iterator_types"] = ArrayAttr(tuple(map(StringAttr, self.iterator_types)))
        p.write(p.dictionary(traits.items()) + syntax.spell_clauses(p, self))
        p.write(f" attrs = {p.attr_dict(self)} " if self.attributes else " ")
        p.region(self.body)
        p.write(p.arrow_types(self.results))


def _parse_iterator(p: Parser, written: Attribute) -> Attribute:
    if isinstance(written, IteratorTypeAttr):
        return written
    name = written.value if isinstance(written, StringAttr) else str(written)
    if name not in IteratorTypeAttr.cases:
        raise p.error(f"unexpected iterator_type ({name})")
    return IteratorTypeAttr(name)


def _listed(shape: Sequence[int]) -> str:
    return ", ".join(map(str, shape))


class _Shorthand(StructuredOp):
    """Its results follow from its outputs and are not written."""

    result_stem: ClassVar[str]

    @property
    def iterators(self) -> tuple[str, ...]:
        return (PARALLEL,) * len(shape_of(self.operands[-1]))

    def result_name(self, index: int) -> str | None:
        return None if index else self.result_stem


class _WithPayload(_Shorthand):
    def argument_name(self, argument: BlockArgument) -> str:
        return "in" if argument.index < self.input_count else "init"


class Map(_WithPayload, name="linalg.map"):
    inputs: Operands = operands(TensorOrMemRef)
    init: Operand = operand(TensorOrMemRef)
    result_tensors: Results = results(AnyTensor)
    body: Body = region(blocks=1, name="mapper")
    result_stem = "mapped"

    @staticmethod
    def build(inputs: Sequence[Value], init: Value) -> Map:
        """The payload is left for the caller to fill."""
        return Map(inputs, init, tensor_types([init]), empty_payload((*inputs, init)))

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return (AffineMap.identity(len(shape_of(self.init))),) * len(self.operands)

    def verify(self) -> None:
        arguments = self.payload.arguments
        if len(arguments) != len(self.operands):
            counts = f"{len(self.operands)} and {len(arguments)}"
            raise self.error(f"expects number of operands to match the arity of mapper, but got: {counts}")
        for value, argument in zip(self.inputs, arguments, strict=False):
            if element_of(value) is not argument.type:
                raise self.error(
                    f"expected element type of input '{element_of(value)}' to match bbArg type '{argument.type}'"
                )
        for value in self.inputs:
            if shape_of(value) != shape_of(self.init):
                raise self.error(
                    f"expected shape of input ({_listed(shape_of(value))}) "
                    f"to match shape of output ({_listed(shape_of(self.init))})"
                )

    @classmethod
    def parse(cls, p: Parser) -> Op:
        short = syntax.ShortBody.accept(p)
        attributes, inputs, outputs = syntax.parse_clauses(p, cls)
        p.attr_dict()
        values = inputs + outputs
        body = short.expand(p, values, range(len(values) - 1)) if short else syntax.parse_long_body(p)
        return cls.create(values, tensor_types(outputs), regions=[body]).with_attributes(attributes)

    def print(self, p: Printer) -> None:
        short = syntax.spell_short_body(p, self.payload, range(self.input_count))
        p.write(short + syntax.spell_clauses(p, self) + p.attr_dict(self))
        if not short:
            syntax.print_long_body(p, self.body)


def _accumulator_first(count: int) -> list[int]:
    return [count - 1, *range(count - 1)]


class Reduce(_WithPayload, name="linalg.reduce"):
    #: The inputs, and as many destinations.
    values: Operands = operands(TensorOrMemRef)
    result_tensors: Results = results(AnyTensor)
    body: Body = region(blocks=1, name="combiner")
    dimensions: Property[tuple[int, ...]] = prop(_INCREASING)
    result_stem = "reduced"

    @property
    def input_count(self) -> int:
        return len(self.operands) // 2

    @property
    def iterators(self) -> tuple[str, ...]:
        rank = len(shape_of(self.values[0]))
        return tuple([REDUCTION if dim in self.dimensions else PARALLEL for dim in range(rank)])

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank = len(shape_of(self.values[0]))
        kept = AffineMap.selecting([dim for dim in range(rank) if dim not in self.dimensions], rank)
        return (AffineMap.identity(rank),) * self.input_count + (kept,) * self.input_count

    def verify(self) -> None:
        if not self.values or len(self.values) % 2:
            raise self.error("expected at least one input, and as many outputs as inputs")
        for noun, values in (("input", self.input_values), ("output", self.destinations)):
            for position, value in enumerate(values):
                if shape_of(value) != shape_of(values[0]):
                    raise self.error(
                        f"expects all {noun}s to have the same shapes. Shape at {noun}-index {position} "
                        f"is not equal to the shape at {noun}-index 0."
                    )
        shape, actual = shape_of(self.values[0]), shape_of(self.values[-1])
        if any(not 0 <= dim < len(shape) for dim in self.dimensions):
            raise self.error(f"dimensions for reduction should be in the range [0, {len(shape) - 1}].")
        kept = tuple([size for dim, size in enumerate(shape) if dim not in self.dimensions])
        if len(kept) != len(actual):
            raise self.error(
                f"number of dimensions after reduction {len(kept)} doesn't match the init rank {len(actual)}"
            )
        if kept != actual:
            raise self.error(
                f"init dimensions {list(actual)} doesn't match input dimensions after reduction {list(kept)}"
            )
        if len(self.payload.arguments) != len(self.values):
            raise self.error("mismatching number of operands and block arguments")
        for value, argument in zip(self.values, self.payload.arguments, strict=True):
            if element_of(value) is not argument.type:
                raise self.error(
                    f"{'input' if argument.index < self.input_count else 'output'} element type '{element_of(value)}' "
                    f"does not match corresponding block argument type '{argument.type}'"
                )

    @classmethod
    def parse(cls, p: Parser) -> Op:
        short = syntax.ShortBody.accept(p)
        attributes, inputs, outputs = syntax.parse_clauses(p, cls)
        dimensions = syntax.parse_dimensions(p, "dimensions")
        p.attr_dict()
        values = inputs + outputs
        body = short.expand(p, values, _accumulator_first(len(values))) if short else syntax.parse_long_body(p)
        return cls(values, tensor_types(outputs), body, dimensions).with_attributes(attributes)

    def print(self, p: Printer) -> None:
        short = syntax.spell_short_body(p, self.payload, _accumulator_first(len(self.values)))
        p.write(short + syntax.spell_clauses(p, self) + syntax.spell_dimensions("dimensions", self.dimensions))
        p.write(p.attr_dict(self))
        if not short:
            syntax.print_long_body(p, self.body)


class Rearrangement(_Shorthand):
    """Copies elements to other places, which a list of dimensions describes."""

    input: Operand = operand(TensorOrMemRef)
    init: Operand = operand(TensorOrMemRef)
    result_tensors: Results = results(AnyTensor)
    body: Body = region(blocks=1, name="region")
    keyword: ClassVar[str]

    @classmethod
    def build(cls, input: Value, init: Value, dimensions: Sequence[int]) -> Self:
        return cls._from_parts([input], [init], tuple(dimensions))

    def implied_body(self, loc: Location) -> Region:
        return copying_payload(self.operands, loc)

    @classmethod
    def _from_parts(
        cls, inputs: list[Value], outputs: list[Value], dimensions: tuple[int, ...], loc: Location = UNKNOWN_LOCATION
    ) -> Self:
        body = copying_payload(inputs + outputs, loc)
        properties = {cls.keyword: DENSE_I64S.encode(dimensions)}
        return cls.create(inputs + outputs, tensor_types(outputs), properties, regions=[body])

    @classmethod
    def parse(cls, p: Parser) -> Op:
        attributes, inputs, outputs = syntax.parse_clauses(p, cls)
        op = cls._from_parts(inputs, outputs, syntax.parse_dimensions(p, cls.keyword), p.location(p.op_start))
        p.attr_dict()
        return op.with_attributes(attributes)

    def print(self, p: Printer) -> None:
        p.write(syntax.spell_clauses(p, self) + syntax.spell_dimensions(self.keyword, getattr(self, self.keyword)))
        p.write(p.attr_dict(self))


def is_permutation(positions: Sequence[int]) -> bool:
    return sorted(positions) == list(range(len(positions)))


def inverse(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)


class Transpose(Rearrangement, name="linalg.transpose"):
    """Dimension `i` of the result is dimension `permutation[i]` of the input."""

    permutation: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result_stem = "transposed"
    keyword = "permutation"

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank = len(self.permutation)
        return AffineMap.selecting(inverse(self.permutation), rank), AffineMap.identity(rank)

    def verify(self) -> None:
        permutation, source, target = self.permutation, shape_of(self.input), shape_of(self.init)
        if not is_permutation(permutation):
            raise self.error("permutation is not valid")
        if len(source) != len(target):
            raise self.error(f"input rank {len(source)} does not match init rank {len(target)}")
        if len(permutation) != len(source):
            raise self.error(f"size of permutation {len(permutation)} does not match the argument rank {len(source)}")
        for dim, origin in enumerate(permutation):
            if target[dim] != source[origin]:
                raise self.error(
                    f"dim(result, {dim}) = {target[dim]} "
                    f"doesn't match dim(input, permutation[{dim}]) = {source[origin]}"
                )


class Broadcast(Rearrangement, name="linalg.broadcast"):
    """`dimensions` are those of the result that the input lacks."""

    dimensions: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result_stem = "broadcasted"
    keyword = "dimensions"

    @property
    def kept_dimensions(self) -> list[int]:
        return [dim for dim in range(len(shape_of(self.init))) if dim not in self.dimensions]

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank = len(shape_of(self.init))
        return AffineMap.selecting(self.kept_dimensions, rank), AffineMap.identity(rank)

    def verify(self) -> None:
        added, source, target = self.dimensions, shape_of(self.input), shape_of(self.init)
        if len(source) + len(added) != len(target):
            raise self.error(
                "input rank plus added dimensions does not match init rank. "
                f"input rank: {len(source)}, dimensions size: {len(added)}, init rank: {len(target)}"
            )
        for position, dim in enumerate(added):
            if not 0 <= dim < len(target):
                expected = f"expected range: [0, {len(target) - 1}], got: {dim}"
                raise self.error(f"dimension {position} is out of range. {expected}")
        if len(set(added)) != len(added):
            raise self.error("dimensions should not contain duplicates")
        for origin, dim in enumerate(self.kept_dimensions):
            if source[origin] != target[dim]:
                sizes = f"input: {source[origin]}, init: {target[dim]}"
                raise self.error(f"input dim {origin} should match init dim {dim}. {sizes}")
