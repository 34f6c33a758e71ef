"""Ops that make a new tensor."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.tensor.shapes import NamedResult, type_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, mix, static_part
from pyopt.interfaces.shape_queries import verify_dynamic_sizes
from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.declare.constraints import AnyRankedTensor, Index, statically_shaped
from pyopt.ir.declare.fields import Body, Operand, Operands, Property, Result, operand, operands, prop, region, result
from pyopt.ir.declare.kinds import DENSE_I64S, FLAG, INT64
from pyopt.ir.declare.rules import Check, TypesMatch, element_type
from pyopt.ir.shaped import DYNAMIC, TensorType, compatible_sizes
from pyopt.ir.types import INDEX, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    complex_dialect = registry.find_dialect("complex") if isinstance(value, ArrayAttr) else None
    make = (complex_dialect and complex_dialect.constant) or arith.materialize_constant
    return make(value, type)


class Sized(Op):
    """Makes a tensor whose dynamic sizes are operands. A subclass declares where those stand."""

    result: Result = result(AnyRankedTensor)

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.operands

    @property
    def sizes(self) -> list[Mixed]:
        return mix(type_of(self.result).shape, self.size_operands)

    def verify(self) -> None:
        verify_dynamic_sizes(self, type_of(self.result), self.size_operands)


class Empty(Sized, name="tensor.empty"):
    dynamic_sizes: Operands = operands(Index, default=())
    syntax = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"
    pure = True

    @staticmethod
    def build(sizes: Sequence[Mixed], element: Type, encoding: Attribute | None = None) -> Empty:
        return Empty(TensorType(static_part(sizes), element, encoding), dynamic_part(sizes))


class Splat(Sized, NamedResult, name="tensor.splat"):
    input: Operand = operand()
    dynamic_sizes: Operands = operands(Index, default=())
    syntax = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)"
    rules = (TypesMatch("operand type matches element type of result", "result", "input", element_type),)

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.dynamic_sizes


def _has_each_element(op: FromElements) -> bool:
    type = type_of(op.result)
    return len(op.elements) == type.element_count and all(value.type is type.element for value in op.elements)


class FromElements(NamedResult, name="tensor.from_elements"):
    elements: Operands = operands()
    result: Result = result(statically_shaped(AnyRankedTensor).named("statically shaped tensor of any type values"))
    rules = (Check("operand types match result element type", _has_each_element),)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        start, refs = p.position, p.operands()
        p.attr_dict()
        p.expect(":")
        type = p.type_of(TensorType, "builtin.tensor")
        if not type.is_static:
            raise p.error(f"'result' must be statically shaped tensor of any type values, but got '{type}'", p.op_start)
        if len(refs) != type.element_count:
            counts = f"got {len(refs)} operands and {type.element_count} types"
            raise p.error(f"number of operands and types do not match: {counts}", start)
        return cls(p.resolve_all(refs, type.element), type)

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.elements)}{p.attr_dict(self)} : {p.type(self.result.type)}")


class Yield(Op, name="tensor.yield"):
    value: Operand = operand()
    syntax = "$value attr-dict `:` type($value)"
    pure = terminator = return_like = True
    parents = ("tensor.generate", "tensor.pad")


class Computed(NamedResult):
    """Its body gives an element from its indices."""

    body: Body = region(blocks=1)
    single_block = True
    implicit_terminator = "tensor.yield"

    @property
    def element(self) -> Value:
        return self.body.entry.terminator.operands[0]


class Generate(Sized, Computed, name="tensor.generate"):
    dynamic_sizes: Operands = operands(Index, default=())
    syntax = "$dynamic_sizes $body attr-dict `:` type($result)"
    pure = False
    recursive_effects = True
    result_stem = "generated"

    def verify_regions(self) -> None:
        type = type_of(self.result)
        if any(argument.type is not INDEX for argument in self.body.arguments):
            raise self.plain_error("all body arguments must be index")
        if len(self.body.arguments) != type.rank:
            raise self.plain_error("must have one body argument per input dimension")
        if self.element.type is not type.element:
            raise self.error("body must be terminated with a `yield` operation of the tensor element type")


def padded_shape(shape: Sequence[int], low: Sequence[int], high: Sequence[int]) -> tuple[int, ...]:
    return tuple([DYNAMIC if DYNAMIC in parts else sum(parts) for parts in zip(shape, low, high, strict=True)])


class Pad(Computed, name="tensor.pad"):
    source: Operand = operand(AnyRankedTensor)
    dynamic_low: Operands = operands(Index, name="low")
    dynamic_high: Operands = operands(Index, name="high")
    static_low: Property[tuple[int, ...]] = prop(DENSE_I64S)
    static_high: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = result(AnyRankedTensor)
    nofold: Property[bool] = prop(FLAG, default=False)
    syntax = """$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($dynamic_low, $static_low)
                `high` `` custom<DynamicIndexList>($dynamic_high, $static_high)
                $body attr-dict `:` type($source) `to` type($result)"""
    result_stem = "padded"

    @staticmethod
    def build(
        source: Value, low: Sequence[Mixed], high: Sequence[Mixed], body: Region, type: Type | None = None
    ) -> Pad:
        static = static_part(low), static_part(high)
        type = type or TensorType(padded_shape(type_of(source).shape, *static), source.type.scalar)
        return Pad(body, source, dynamic_part(low), dynamic_part(high), *static, type)

    @staticmethod
    def with_value(
        source: Value, low: Sequence[Mixed], high: Sequence[Mixed], value: Value, type: Type | None = None
    ) -> Pad:
        body = Region(Block([INDEX] * len(low)))
        body.entry.insert(Yield(value))
        return Pad.build(source, low, high, body, type)

    @property
    def low(self) -> list[Mixed]:
        return mix(self.static_low, self.dynamic_low)

    @property
    def high(self) -> list[Mixed]:
        return mix(self.static_high, self.dynamic_high)

    @property
    def uniform_value(self) -> Value | None:
        """The padding, if it is a constant or comes from outside the body."""
        value = self.element
        return value if constant_of(value) or value.block is not self.body.entry else None

    def verify(self) -> None:
        source, actual = type_of(self.source), type_of(self.result)
        counts = self.static_low.count(DYNAMIC), self.static_high.count(DYNAMIC)
        if counts != (len(self.dynamic_low), len(self.dynamic_high)):
            raise self.error("expected one operand for each dynamic amount of padding")
        if not len(self.static_low) == len(self.static_high) == source.rank:
            raise self.plain_error(
                f"failed to infer expectedType from sourceType '{source}', specified resultType is '{actual}'"
            )
        expected = TensorType(padded_shape(source.shape, self.static_low, self.static_high), source.element)
        if (actual.rank, actual.element) != (expected.rank, expected.element) or any(
            size not in (claimed, DYNAMIC) for size, claimed in zip(expected.shape, actual.shape, strict=True)
        ):
            raise self.plain_error(f"specified type '{actual}' does not match the inferred type '{expected}'")

    def verify_regions(self) -> None:
        type = type_of(self.result)
        if len(self.body.arguments) != type.rank:
            raise self.plain_error(f"expected the block to have {type.rank} arguments")
        for number, argument_type in enumerate(types_of(self.body.arguments), 1):
            if argument_type is not INDEX:
                raise self.error(f"expected block argument {number} to be an index")
        if self.element.type is not type.element:
            raise self.error("expected yield type to match shape element type")


class Concat(NamedResult, name="tensor.concat"):
    dim: Property[int] = prop(INT64)
    inputs: Operands = operands(AnyRankedTensor)
    result: Result = result(AnyRankedTensor)
    syntax = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"

    @property
    def inferred_type(self) -> TensorType:
        """With every size that the inputs determine."""
        columns = list(zip(*[type_of(value).shape for value in self.inputs], strict=True))
        shape, parts = list(map(max, columns)), columns[self.dim]
        shape[self.dim] = DYNAMIC if DYNAMIC in parts else sum(parts)
        return TensorType(tuple(shape), self.result.type.scalar)

    def verify(self) -> None:
        actual, types = type_of(self.result), [type_of(value) for value in self.inputs]
        if not types:
            raise self.error("requires at least one input")
        if any(type.rank != actual.rank for type in types):
            raise self.error("rank of concatenated inputs must match result rank")
        if any(type.element is not actual.element for type in types):
            raise self.error("inputs and result element type must match")
        if not 0 <= self.dim < actual.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        for dim in range(actual.rank):
            if dim != self.dim and len({type.shape[dim] for type in types} - {DYNAMIC}) > 1:
                raise self.error(f"static concatenation size mismatch along non-concatenated dimension {dim}")
        if not compatible_sizes(self.inferred_type.shape, actual.shape):
            raise self.error(f"result type '{actual}'does not match inferred shape '{self.inferred_type}' static sizes")
