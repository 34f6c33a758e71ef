"""Ops that combine the elements along one axis."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.tosa.base import ComparesFloats, InferredType, TosaOp
from pyopt.dialects.tosa.shapes import Shape, conflict, listed, shape_of, with_size
from pyopt.dialects.tosa.types import Tensor, TensorAtLeast1D
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import INT32
from pyopt.ir.shaped import compatible_sizes
from pyopt.ir.types import IntegerType


class AlongAxis(TosaOp):
    input: Operand = operand(TensorAtLeast1D)
    output: Result = result(TensorAtLeast1D)
    axis: Property[int] = prop(INT32)

    def verify_ranks(self, verb: str) -> None:
        input, output = shape_of(self.input), shape_of(self.output)
        if input is not None and self.axis >= len(input):
            raise self.error(f"expect input tensor rank ({len(input)}) to be larger than {verb} axis ({self.axis})")
        if input is not None and output is not None and len(input) != len(output):
            raise self.error("expect output tensor rank to be equal to input tensor rank")
        if output is not None and self.axis >= len(output):
            raise self.error(f"expect output tensor rank ({len(output)}) to be larger than {verb} axis ({self.axis})")


class Reduction(AlongAxis, InferredType):
    """The axis stays, with size one."""

    def infer_shapes(self) -> Sequence[Shape]:
        shape = shape_of(self.input)
        return [shape and with_size(shape, self.axis, 1)]

    def verify(self) -> None:
        if self.axis < 0:
            raise self.error("reduce axis must not be negative")
        self.verify_ranks("reduce")
        if (shape := shape_of(self.output)) and conflict(shape[self.axis], 1):
            raise self.error(f"expect reduced dimension size to be 1, got {shape[self.axis]}")
        self.verify_inferred_type()


# fmt: off
class ReduceAll(Reduction, name="tosa.reduce_all"): ...
class ReduceAny(Reduction, name="tosa.reduce_any"): ...
class ReduceMax(Reduction, ComparesFloats, name="tosa.reduce_max"): ...
class ReduceMin(Reduction, ComparesFloats, name="tosa.reduce_min"): ...
class ReduceProduct(Reduction, name="tosa.reduce_product"): ...
class ReduceSum(Reduction, name="tosa.reduce_sum"): ...
# fmt: on


class ArgMax(AlongAxis, ComparesFloats, name="tosa.argmax"):
    """The first index of the greatest element. The axis goes."""

    output: Result = result(Tensor)

    def infer_shapes(self) -> Sequence[Shape]:
        shape = shape_of(self.input)
        return [shape and shape[: self.axis] + shape[self.axis + 1 :]]

    def verify(self) -> None:
        if not isinstance(self.output.type.scalar, IntegerType):
            raise self.error("result tensor is not of integer type")
        if (shape := shape_of(self.input)) and not 0 <= self.axis < len(shape):
            raise self.error("specified axis is outside the rank of the tensor")
        (expected,), actual = self.infer_shapes(), shape_of(self.output)
        if expected is not None and actual is not None and not compatible_sizes(expected, actual):
            raise self.error(f"expected output shape '{listed(expected)}', got '{listed(actual)}'")
