"""torch-mlir's tm_tensor dialect: the ops of a model that are no single Linalg op."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.destination import DestinationStyle, is_buffer
from pyopt.interfaces.reassociation import shaped_type
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.constraints import AnyRankedTensor, instance_of
from pyopt.ir.declare.fields import Body, Operands, Property, Results, operands, prop, region, results
from pyopt.ir.declare.kinds import BOOL, DENSE_I64S, INT64
from pyopt.ir.dialect import Dialect
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC, MemRefType, TensorType, compatible_sizes
from pyopt.ir.types import I1, FloatType, Type, is_signless_integer

__all__ = ["Attention", "Scan", "Scatter", "Sort", "TopK", "Yield"]

_Array = instance_of((TensorType, MemRefType), "ranked tensor or memref")
_OPERANDS = "(`ins` `(` $inputs^ `:` type($inputs) `)`)? `outs` `(` $outputs `:` type($outputs) `)`"
_RESULTS = "(`->` type($result_tensors)^)?"


def shape_of(value: Value) -> tuple[int, ...]:
    return shaped_type(value).shape


class Computation(DestinationStyle):
    """On tensors or on buffers."""

    inputs: Operands = operands(_Array)
    outputs: Operands = operands(_Array)
    result_tensors: Results = results(AnyRankedTensor)
    recursive_effects = True

    @property
    def destination_positions(self) -> range:
        return range(len(self.inputs), len(self.operands))

    def effects(self) -> Sequence[Effect]:
        reads = [Effect("read", value) for value in self.operands if is_buffer(value.type)]
        return reads + [Effect("write", value) for value in self.outputs if is_buffer(value.type)]

    def verify_interface(self) -> None:
        self.verify_destinations()
        if self.operands and not (self.is_on_tensors or self.is_on_buffers):
            raise self.error("expected only tensors or only memrefs")

    def expect_counts(self, inputs: Sequence[int], outputs: int) -> None:
        if len(self.inputs) not in inputs or len(self.outputs) != outputs:
            raise self.error(f"expected {' or '.join(map(str, inputs))} in 'ins', and {outputs} in 'outs'")

    def expect(self, noun: str, value: Value, shape: Sequence[int], element: Type | None = None) -> None:
        if not compatible_sizes(shape_of(value), shape):
            sizes = ", ".join("?" if size == DYNAMIC else str(size) for size in shape)
            raise self.error(f"expected the {noun} to have the shape [{sizes}], but got '{value.type}'")
        if element and value.type.scalar is not element:
            raise self.error(f"expected the {noun} to have elements of '{element}', but got '{value.type}'")

    def expect_integers(self, value: Value) -> None:
        if not is_signless_integer(value.type.scalar):
            raise self.error(f"expected indices of signless integers, but got '{value.type}'")


class Attention(Computation, name="tm_tensor.attention"):
    """softmax(query . key / sqrt(depth) + mask) . value. A mask of i1 says which keys count."""

    syntax = f"attr-dict {_OPERANDS} {_RESULTS}"

    def verify(self) -> None:
        self.expect_counts((3, 4), 1)
        query, key, value, *masks = self.inputs
        element = query.type.scalar
        if len(shape_of(query)) < 2 or not isinstance(element, FloatType):
            raise self.error(f"expected a query of floats in at least two dimensions, but got '{query.type}'")
        *batch, rows, depth = shape_of(query)
        self.expect("key", key, [*batch, DYNAMIC, depth], element)
        self.expect("value", value, [*batch, shape_of(key)[-2], DYNAMIC], element)
        self.expect("output", self.outputs[0], [*batch, rows, shape_of(value)[-1]], element)
        for mask in masks:
            self.expect("mask", mask, [*batch, rows, shape_of(key)[-2]], I1 if mask.type.scalar is I1 else element)


class WithBody(Computation):
    body: Body = region(blocks=1)

    def body_types(self) -> tuple[list[Type], Type]:
        """Those of its arguments, and of what it yields."""
        element = self.outputs[0].type.scalar
        return [element, element], element

    def verify_regions(self) -> None:
        arguments, yielded = self.body_types()
        if list(types_of(self.body.arguments)) != arguments:
            raise self.error(f"expected its body to take ({', '.join(map(str, arguments))})")
        last = self.body.entry.last
        if not isinstance(last, Yield) or list(types_of(last.values)) != [yielded]:
            raise self.error(f"expected its body to end in a 'tm_tensor.yield' of one '{yielded}'")


class AlongRows(WithBody):
    """It works on each row along `dimension` by itself."""

    dimension: Property[int] = prop(INT64)

    def shape_with(self, *sizes: int) -> list[int]:
        """That of the first operand, with these for its `dimension`."""
        shape = shape_of(self.operands[0])
        if not 0 <= self.dimension < len(shape):
            raise self.error(f"has dimension {self.dimension}, which '{self.operands[0].type}' lacks")
        return [*shape[: self.dimension], *sizes, *shape[self.dimension + 1 :]]


class Scan(AlongRows, name="tm_tensor.scan"):
    """Running totals. The second output gets the last of them, and gives an exclusive scan its first."""

    inclusive: Property[bool] = prop(BOOL)
    syntax = f"`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.expect_counts((1,), 2)
        self.expect("output", self.outputs[0], shape_of(self.inputs[0]), self.inputs[0].type.scalar)
        self.expect("accumulator", self.outputs[1], self.shape_with(), self.inputs[0].type.scalar)


class Sort(AlongRows, name="tm_tensor.sort"):
    """Orders all outputs alike. The body gets two elements of each, and says whether they are in order."""

    syntax = f"attr-dict `dimension` `(` $dimension `)` {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.expect_counts((0,), max(len(self.outputs), 1))
        self.shape_with()
        for output in self.outputs:
            self.expect("output", output, shape_of(self.outputs[0]))

    def body_types(self) -> tuple[list[Type], Type]:
        return [output.type.scalar for output in self.outputs for _ in range(2)], I1


class TopK(AlongRows, name="tm_tensor.topk"):
    """Merges each row into the best values and their indices. The body says whether the first of two is better."""

    syntax = f"`dimension` `(` $dimension `)` attr-dict {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.expect_counts((1, 2), 2)
        (source, *numbering), (values, indices) = self.inputs, self.outputs
        self.expect("values", values, self.shape_with(DYNAMIC), source.type.scalar)
        self.expect("indices", indices, shape_of(values))
        self.expect_integers(indices)
        for given in numbering:
            self.expect("input indices", given, shape_of(source), indices.type.scalar)

    def body_types(self) -> tuple[list[Type], Type]:
        return super().body_types()[0], I1


class Scatter(WithBody, name="tm_tensor.scatter"):
    """Each row of the indices says where one slice of the updates starts. The body gets an update and the old value."""

    dimension_map: Property[tuple[int, ...]] = prop(DENSE_I64S)
    unique_indices: Property[bool] = prop(BOOL)
    syntax = f"attr-dict `unique_indices` `(` $unique_indices `)` {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.expect_counts((2,), 1)
        (updates, indices), dims = self.inputs, self.dimension_map
        rank, slice_rank = len(shape_of(self.outputs[0])), len(shape_of(updates)) - 1
        if len(set(dims)) < len(dims) or not set(dims) <= set(range(rank)):
            raise self.error("expected 'dimension_map' to list distinct dimensions of the output")
        if not 0 <= slice_rank <= rank or not set(range(rank - slice_rank)) <= set(dims):
            raise self.error("expected the indices and a slice of the updates to cover the output's dimensions")
        self.expect("updates", updates, shape_of(updates), self.outputs[0].type.scalar)
        self.expect("indices", indices, [shape_of(updates)[0], len(dims)])
        self.expect_integers(indices)


class Yield(Op, name="tm_tensor.yield"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True


Dialect("tm_tensor")
