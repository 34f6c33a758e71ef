"""Ops that move elements without changing them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects.tosa.base import InferredType, TosaOp, constant_numbers, verify_same_element
from pyopt.dialects.tosa.reductions import AlongAxis
from pyopt.dialects.tosa.shape_ops import rank_of
from pyopt.dialects.tosa.shapes import (
    OPEN,
    Shape,
    Sizes,
    are_known,
    conflict,
    first_known,
    opened,
    permuted,
    shape_of,
    sizes_of,
    with_size,
)
from pyopt.dialects.tosa.types import AnyShape, ScalarNumber, Tensor, TensorAtLeast1D
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, operand, operands, prop, result
from pyopt.ir.declare.kinds import DENSE_I32S, INT32
from pyopt.ir.declare.rules import Check
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import Type


class Identity(TosaOp, name="tosa.identity"):
    input: Operand = operand(Tensor)
    output: Result = result(Tensor)

    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input)]


class Concat(InferredType, name="tosa.concat"):
    inputs: Operands = operands(TensorAtLeast1D)
    output: Result = result(TensorAtLeast1D)
    axis: Property[int] = prop(INT32)

    def infer_shapes(self) -> Sequence[Shape]:
        shapes = [shape for shape in map(shape_of, self.inputs) if shape]
        if not shapes:
            return [None]
        columns = list(zip(*shapes, strict=True))
        for axis, sizes in enumerate(columns):
            if axis != self.axis and len(set(sizes) - {DYNAMIC}) > 1:
                raise self.plain_error(f"Cannot concat tensors with different sizes on the non-axis dimension {axis}")
        parts = columns[self.axis]
        total = sum(parts) if len(parts) == len(self.inputs) and are_known(*parts) else DYNAMIC
        return [with_size([first_known(*sizes) for sizes in columns], self.axis, total)]

    def verify(self) -> None:
        if not self.inputs:
            raise self.error("expect at least one input")
        for value in self.inputs:
            verify_same_element(self, value, self.output)
        ranked = {position: shape for position, shape in enumerate(map(shape_of, self.inputs)) if shape}
        if ranked:
            self._verify_shapes(ranked)
        self.verify_inferred_type()

    def _verify_shapes(self, ranked: dict[int, Sizes]) -> None:
        first, output = next(iter(ranked.values())), shape_of(self.output)
        if not 0 <= self.axis < len(first):
            rule = "expect axis to be within range 0 < axis < rank(input1[firstRankedTensorIdx])"
            raise self.error(f"{rule}, got {self.axis}")
        if len(ranked) < len(self.inputs):
            if len(set(map(len, ranked.values()))) > 1:
                raise self.error("expect all operands to have the same rank")
            return
        for position, shape in ranked.items():
            where = f"on operands 0 and {position}"
            if len(shape) != len(first):
                raise self.error(
                    f"expect all operands to have the same rank, but got {len(first)} vs {len(shape)} {where}"
                )
            for axis, (size, expected) in enumerate(zip(shape, first, strict=True)):
                if axis != self.axis and conflict(size, expected):
                    rule = "expect all operand shapes to have the same sizes on non-axis dimensions"
                    raise self.error(f"{rule}, but got {size} vs {expected} at index {axis} {where}")
        if output is None:
            return
        if len(output) != len(first):
            raise self.error(f"expect output rank to match inputs rank, got {len(output)} vs {len(first)}")
        parts = [shape[self.axis] for shape in ranked.values()]
        if are_known(*parts) and conflict(sum(parts), output[self.axis]):
            rule = "requires sum of axis dimensions of input1 equal to output axis dimension"
            raise self.error(f"{rule}, got {sum(parts)} and {output[self.axis]}")


class _Rearranging(TosaOp):
    input: Operand = operand(TensorAtLeast1D)
    output: Result = result(TensorAtLeast1D, kw_only=True)

    def verify(self) -> None:
        verify_same_element(self, self.input, self.output)


class Pad(_Rearranging, name="tosa.pad"):
    #: For each axis, how much goes before it and how much after.
    padding: Operand = operand(AnyShape)
    pad_const: Operand = operand(ScalarNumber)

    def infer_shapes(self) -> Sequence[Shape]:
        shape, padding = shape_of(self.input), constant_numbers(self.padding)
        if shape is None or padding is None or len(padding) != 2 * len(shape):
            return [(DYNAMIC,) * (len(shape) if shape else rank_of(self.padding) // 2)]
        axes = zip(shape, padding[::2], padding[1::2], strict=True)
        return [tuple([sum(sizes) if min(sizes) >= 0 else DYNAMIC for sizes in axes])]

    def verify(self) -> None:
        super().verify()
        verify_same_element(self, self.pad_const, self.output)
        input, output, padding = shape_of(self.input), shape_of(self.output), constant_numbers(self.padding)
        if input is None or output is None:
            return
        rank = len(input)
        if rank != len(output):
            ranks = f"inputRank: {rank}, outputRank: {len(output)}"
            raise self.error(f"expect same input and output tensor rank, but got {ranks}")
        if padding is None:
            return
        if len(padding) != 2 * rank:
            raise self.error(f"padding tensor must have {rank} * 2 = {2 * rank} elements, but got {len(padding)}")
        for axis, (size, before, after) in enumerate(zip(input, padding[::2], padding[1::2], strict=True)):
            if min(before, after) < OPEN:
                rule = "values must be non-negative or -1 for dynamic padding"
                raise self.error(f"invalid padding values at dimension {axis}: {rule}, got [{before}, {after}]")
            if are_known(size) and conflict(output[axis], total := size + before + after):
                expected = f"expected {size} + {before} + {after} = {total}"
                raise self.error(f"mismatch in output shape at dimension {axis}: {expected}, but got {output[axis]}")


class Reshape(InferredType, name="tosa.reshape"):
    input: Operand = operand(Tensor)
    shape: Operand = operand(AnyShape)
    output: Result = result(Tensor)

    def infer_shapes(self) -> Sequence[Shape]:
        source, wanted = shape_of(self.input), constant_numbers(self.shape)
        if wanted is None:
            return [(DYNAMIC,) * rank_of(self.shape)]
        shape = opened(wanted)
        given = math.prod(size for size in shape if size != DYNAMIC)
        if source is None or not are_known(*source) or not given:
            return [shape]
        return [tuple([math.prod(source) // given if size == DYNAMIC else size for size in shape])]

    def agrees(self, inferred: Type, actual: Type) -> bool:
        return inferred.scalar is actual.scalar

    def verify(self) -> None:
        verify_same_element(self, self.input, self.output)
        wanted, output = constant_numbers(self.shape), shape_of(self.output)
        if wanted and wanted.count(OPEN) > 1:
            raise self.error("expected at most one target dimension to be -1")
        if wanted is not None and output is not None:
            self._verify_sizes(opened(wanted), output)
        self.verify_inferred_type()

    def _verify_sizes(self, wanted: Sizes, output: Sizes) -> None:
        if len(wanted) != len(output):
            raise self.error("new shape does not match result rank")
        for size, actual in zip(wanted, output, strict=True):
            if conflict(size, actual):
                raise self.error("new shape is inconsistent with result shape")
            if DYNAMIC < size < 0:
                raise self.error(f"new shape has invalid tensor dimension size {size}")
        input = shape_of(self.input)
        if input is None or not are_known(*input):
            return
        count, given = math.prod(input), math.prod(size for size in wanted if size > 0)
        if are_known(*output) and math.prod(output) != count:
            raise self.error(f"cannot reshape {count} elements into {math.prod(output)}")
        if given > count or (given < count and all(size > 0 for size in wanted)):
            raise self.error(f"cannot reshape {count} elements into {given}")


class Reverse(AlongAxis, name="tosa.reverse"):
    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input)]

    def verify(self) -> None:
        verify_same_element(self, self.input, self.output)
        if self.axis < 0:
            raise self.error("expected non-negative reverse axis")
        self.verify_ranks("reverse")


class Slice(_Rearranging, name="tosa.slice"):
    start: Operand = operand(AnyShape)
    #: -1 takes all that follows the start.
    size: Operand = operand(AnyShape)

    def infer_shapes(self) -> Sequence[Shape]:
        shape, starts, sizes = shape_of(self.input), constant_numbers(self.start), constant_numbers(self.size)
        if starts is None or sizes is None:
            return [(DYNAMIC,) * rank_of(self.size)]
        return [opened(sizes) if shape is None else tuple(map(self._size_taken, shape, starts, sizes))]

    @staticmethod
    def _size_taken(whole: int, start: int, size: int) -> int:
        if size == OPEN and are_known(whole):
            size = whole - start
        fits = whole == DYNAMIC or start + size <= whole
        return size if size > 0 and start >= 0 and fits else DYNAMIC

    def verify(self) -> None:
        super().verify()
        input, output = shape_of(self.input), shape_of(self.output)
        if input is None:
            return
        if output is not None and len(input) != len(output):
            raise self.error(f"expect input1 and output to have the same ranks, got {len(input)} and {len(output)}")
        for name, value in (("start", self.start), ("size", self.size)):
            if rank_of(value) != len(input):
                raise self.error(f"length of {name} is not equal to rank of input shape")


class Tile(_Rearranging, name="tosa.tile"):
    multiples: Operand = operand(AnyShape)

    def infer_shapes(self) -> Sequence[Shape]:
        rank = rank_of(self.multiples)
        multiples = opened(constant_numbers(self.multiples) or (OPEN,) * rank)
        pairs = zip(sizes_of(self.input, rank), multiples, strict=True)
        return [tuple([size * count if are_known(size, count) else DYNAMIC for size, count in pairs])]

    def verify(self) -> None:
        super().verify()
        input, output, rank = shape_of(self.input), shape_of(self.output), rank_of(self.multiples)
        if input is not None and len(input) != rank:
            raise self.error(f"expect 'multiples' to have rank {len(input)} but got {rank}.")
        if output is not None and len(output) != rank:
            if input is not None:
                raise self.error("expect same input and output tensor rank.")
            raise self.error(f"expect 'multiples' array to have length {len(output)} but got {rank}.")
        if any(count <= 0 and count != OPEN for count in constant_numbers(self.multiples) or ()):
            raise self.error("expect element of 'multiples' to be positive integer or -1.")


class Transpose(_Rearranging, name="tosa.transpose"):
    #: For each axis of the result, the axis of the input.
    perms: Property[Sizes] = prop(DENSE_I32S)
    rules = (
        Check(
            "all of {input1, output} have same element type", lambda op: op.input.type.scalar is op.output.type.scalar
        ),
    )

    def infer_shapes(self) -> Sequence[Shape]:
        shape = shape_of(self.input)
        return [shape and permuted(shape, self.perms)]

    def verify(self) -> None:
        input, output, perms = shape_of(self.input), shape_of(self.output), self.perms
        if input and len(perms) != len(input):
            raise self.error(
                f"expected perms attribute to have size {len(input)} (input rank) but got size {len(perms)}"
            )
        if input and output and len(input) != len(output):
            raise self.error("expected input tensor rank to equal result tensor rank")
        if output and len(perms) != len(output):
            raise self.error(
                f"expected perms attribute to have size {len(output)} (output rank) but got size {len(perms)}"
            )
        if sorted(perms) != list(range(len(perms))):
            raise self.error("expected valid permutation indices")
        if not (input and output):
            return
        if are_known(*input, *output) and math.prod(input) != math.prod(output):
            counts = f"{math.prod(input)} and {math.prod(output)}"
            raise self.error(f"expected input1 and output to have same numbers of elements, got {counts}")
        for axis, source in enumerate(perms):
            if conflict(input[source], output[axis]):
                raise self.error(
                    f"expected output tensor dim {axis} to match input dim {source} with value of {input[source]}"
                )
