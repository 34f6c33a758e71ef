"""Ops that apply to each element. An operand's dimension of size one stretches to fit the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.quant.types import Uniform
from pyopt.dialects.tosa.attributes import NUMBER
from pyopt.dialects.tosa.base import (
    ComparesFloats,
    InferredType,
    TosaOp,
    constant_scalar,
    verify_same_element,
    verify_zero_points,
)
from pyopt.dialects.tosa.shapes import Shape, are_known, broadcast, shape_of, spelled
from pyopt.dialects.tosa.types import (
    BoolTensor,
    FloatTensor,
    IndexTensor,
    ScalarInt8,
    Tensor,
    Tensor1D,
    ZeroPoint,
    stored_type,
)
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import BOOL
from pyopt.ir.declare.rules import (
    Rule,
    SameOperandsAndResultElementType,
    SameOperandsAndResultShape,
    operands_share_element_type,
)
from pyopt.ir.shaped import compatible_shapes, compatible_sizes
from pyopt.ir.types import I1, IntegerType, Type


def _ranked_shapes(values: Sequence[Value]) -> list[tuple[int, ...]]:
    return [shape for shape in map(shape_of, values) if shape is not None]


class _Broadcasts(Rule):
    def verify(self, op: Op) -> None:
        shapes, actual = _ranked_shapes(op.operands), shape_of(op.results[0])
        if not shapes:
            return
        expected = broadcast(shapes)
        if expected is None:
            raise op.error("operands don't have broadcast-compatible shapes")
        if actual is not None and not compatible_sizes(expected, actual[max(len(actual) - len(expected), 0) :]):
            raise op.error(
                f"result type '{spelled(actual)}' not broadcast compatible with broadcasted operands's shapes "
                f"'{spelled(expected)}'"
            )
        if len(set(map(len, shapes))) > 1:
            raise op.error("operands don't have matching ranks")
        if actual is not None and len(actual) != len(expected):
            raise op.error("result type has different rank than operands")


class _SameOperandsElementType(Rule):
    def verify(self, op: Op) -> None:
        if not operands_share_element_type(op):
            raise op.error("requires the same element type for all operands")


class Elementwise(TosaOp):
    @property
    def inputs(self) -> Sequence[Value]:
        """The operands that are read element by element."""
        return self.operands

    def infer_shapes(self) -> Sequence[Shape]:
        shapes = _ranked_shapes(self.inputs)
        if len(shapes) < len(self.inputs):
            return [None]
        return [broadcast(shapes)]


class Unary(Elementwise):
    input: Operand = operand(Tensor)
    output: Result = result(Tensor)
    rules = (SameOperandsAndResultShape, SameOperandsAndResultElementType)


class _FloatUnary(Unary):
    input: Operand = operand(FloatTensor)
    output: Result = result(FloatTensor)


class Binary(Elementwise):
    lhs: Operand = operand(Tensor)
    rhs: Operand = operand(Tensor)
    output: Result = result(Tensor)
    rules: ClassVar[tuple[Rule, ...]] = (SameOperandsAndResultElementType, _Broadcasts())


class _Commutative(Binary):
    commutative = True


class _Logical(_Commutative):
    lhs: Operand = operand(BoolTensor)
    rhs: Operand = operand(BoolTensor)
    output: Result = result(BoolTensor)


class Comparison(Binary):
    output: Result = result(BoolTensor)
    rules = (_SameOperandsElementType(), _Broadcasts())


# fmt: off
class Abs(Unary, name="tosa.abs"): ...
class BitwiseNot(Unary, name="tosa.bitwise_not"): ...
class Ceil(Unary, name="tosa.ceil"): ...
class Clz(Unary, name="tosa.clz"): ...
class Erf(Unary, name="tosa.erf"): ...
class Exp(Unary, name="tosa.exp"): ...
class Floor(Unary, name="tosa.floor"): ...
class Log(Unary, name="tosa.log"): ...
class Reciprocal(Unary, name="tosa.reciprocal"): ...
class Rsqrt(Unary, name="tosa.rsqrt"): ...
class Sigmoid(Unary, name="tosa.sigmoid"): ...
class Tanh(Unary, name="tosa.tanh"): ...
class Cos(_FloatUnary, name="tosa.cos"): ...
class Sin(_FloatUnary, name="tosa.sin"): ...

class Sub(Binary, name="tosa.sub"): ...
class Pow(Binary, name="tosa.pow"): ...
class LogicalLeftShift(Binary, name="tosa.logical_left_shift"): ...
class LogicalRightShift(Binary, name="tosa.logical_right_shift"): ...
class Add(_Commutative, name="tosa.add"): ...
class BitwiseAnd(_Commutative, name="tosa.bitwise_and"): ...
class BitwiseOr(_Commutative, name="tosa.bitwise_or"): ...
class BitwiseXor(_Commutative, name="tosa.bitwise_xor"): ...
class Maximum(_Commutative, ComparesFloats, name="tosa.maximum"): ...
class Minimum(_Commutative, ComparesFloats, name="tosa.minimum"): ...
class LogicalAnd(_Logical, name="tosa.logical_and"): ...
class LogicalOr(_Logical, name="tosa.logical_or"): ...
class LogicalXor(_Logical, name="tosa.logical_xor"): ...
class Greater(Comparison, name="tosa.greater"): ...
class GreaterEqual(Comparison, name="tosa.greater_equal"): ...
# fmt: on


class Equal(Comparison, InferredType, name="tosa.equal"):
    commutative = True

    @property
    def inferred_element(self) -> Type:
        return I1

    def verify(self) -> None:
        self.verify_inferred_type()


class LogicalNot(Unary, name="tosa.logical_not"):
    input: Operand = operand(BoolTensor)
    output: Result = result(BoolTensor)


class IntDiv(Binary, name="tosa.intdiv"):
    lhs: Operand = operand(IndexTensor)
    rhs: Operand = operand(IndexTensor)
    output: Result = result(IndexTensor)


class ArithmeticRightShift(Binary, name="tosa.arithmetic_right_shift"):
    round: Property[bool] = prop(BOOL)


class Clamp(Unary, ComparesFloats, name="tosa.clamp"):
    min_val: Property[Attribute] = prop(NUMBER)
    max_val: Property[Attribute] = prop(NUMBER)

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.min_val, self.max_val
        assert isinstance(low, IntegerAttr | FloatAttr) and isinstance(high, IntegerAttr | FloatAttr)
        return low.value, high.value

    def verify(self) -> None:
        element = self.input.type.scalar
        expected = stored_type(element) if isinstance(element, Uniform) else element
        if not self.min_val.value_type is self.max_val.value_type is expected:
            raise self.error("min/max attributes types are incompatible with input/output element types.")
        (low, high), given = self.bounds, f"got min_val={self.min_val}, max_val={self.max_val}"
        if high < low:
            raise self.error(f"expected min_val <= max_val, {given}")
        if not low <= high:
            raise self.error(f"min/max attributes should not be 'NaN', {given}")


class Select(Elementwise, name="tosa.select"):
    condition: Operand = operand(BoolTensor)
    on_true: Operand = operand(Tensor)
    on_false: Operand = operand(Tensor)
    output: Result = result(Tensor)
    rules = (_Broadcasts(),)

    def verify(self) -> None:
        verify_same_element(self, self.on_true, self.output)
        verify_same_element(self, self.on_false, self.output)


class Mul(Elementwise, name="tosa.mul"):
    """A product of integers may be wider than they are, and is shifted right with rounding."""

    lhs: Operand = operand(Tensor)
    rhs: Operand = operand(Tensor)
    shift: Operand = operand(ScalarInt8)
    output: Result = result(Tensor)

    @property
    def inputs(self) -> Sequence[Value]:
        return self.lhs, self.rhs

    def verify(self) -> None:
        self._verify_elements()
        lhs, rhs, output = shape_of(self.lhs), shape_of(self.rhs), shape_of(self.output)
        if lhs is not None and rhs is not None:
            if len(lhs) != len(rhs):
                raise self.error(f"a and b operands don't have matching ranks, got {len(lhs)} and {len(rhs)}")
            if broadcast([lhs, rhs]) is None:
                types = f"'{self.lhs.type}' and '{self.rhs.type}'"
                raise self.error(f"a and b operands don't have broadcast-compatible shapes, got {types}")
        for name, shape in (("a", lhs), ("b", rhs)):
            if output is not None and shape is not None and len(output) != len(shape):
                raise self.error(f"result type has different rank than {name}, got {len(output)} vs {len(shape)}")

    def _verify_elements(self) -> None:
        lhs, rhs, output = (value.type.scalar for value in (self.lhs, self.rhs, self.output))
        if isinstance(output, IntegerType):
            if lhs is not rhs or not isinstance(lhs, IntegerType):
                raise self.error("requires the same element type for all operands")
            if lhs.width > output.width:
                raise self.error("invalid data type size for operands or result")
        elif not lhs is rhs is output:
            raise self.error("requires the same element type for all operands and results")
        elif constant_scalar(self.shift):
            raise self.error("require shift to be 0 for float type")


class Negate(Elementwise, name="tosa.negate"):
    input: Operand = operand(Tensor)
    input_zp: Operand = operand(ZeroPoint)
    output_zp: Operand = operand(ZeroPoint)
    output: Result = result(Tensor)

    @property
    def inputs(self) -> Sequence[Value]:
        return (self.input,)

    def verify(self) -> None:
        verify_same_element(self, self.input, self.output)
        if not compatible_shapes(self.input.type, self.output.type):
            raise self.error("requires the same shape for input1 and output")
        verify_zero_points(self, input1=(self.input, self.input_zp), output=(self.output, self.output_zp))


class Table(TosaOp, name="tosa.table"):
    """Looks each `i8` up; for an `i16`, interpolates between two entries."""

    input: Operand = operand(Tensor)
    table: Operand = operand(Tensor1D)
    output: Result = result(Tensor)

    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input)]

    def verify(self) -> None:
        input, output = shape_of(self.input), shape_of(self.output)
        if input is None or output is None:
            return
        if len(input) != len(output):
            raise self.error("expected input tensor rank to equal result tensor rank")
        for axis, (given, size) in enumerate(zip(input, output, strict=True)):
            if are_known(size) and size != given:
                raise self.error(f"dim(result, {axis}) = {size} doesn't match dim(input, {axis}) = {given}")
