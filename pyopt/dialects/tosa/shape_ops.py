"""Ops that give a `!tosa.shape`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.tosa.attributes import INDICES
from pyopt.dialects.tosa.base import TosaOp, constant_scalar
from pyopt.dialects.tosa.shapes import shape_of
from pyopt.dialects.tosa.types import AnyShape, ScalarInt32, ShapeType, TensorAtLeast1D
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Value
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, operand, operands, prop, result
from pyopt.ir.declare.kinds import INT32
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import INDEX


def rank_of(shape: Value) -> int:
    assert isinstance(shape.type, ShapeType)
    return shape.type.rank


class ShapeOp(TosaOp):
    output: Result = result(AnyShape, kw_only=True)
    gives_shape = True


class ConstShape(ShapeOp, ConstantLike, name="tosa.const_shape"):
    values: Property[DenseElementsAttr] = prop(INDICES)

    @staticmethod
    def of(sizes: Sequence[int]) -> ConstShape:
        values = DenseElementsAttr.of_numbers(TensorType((len(sizes),), INDEX), sizes)
        return ConstShape(values, output=ShapeType(len(sizes)))

    @property
    def constant(self) -> Attribute:
        return self.values

    def verify(self) -> None:
        if self.values.type.rank != 1:
            raise self.error("expect elements in attribute values with rank 1")
        count, rank = self.values.type.element_count, rank_of(self.output)
        if count != rank and (count, rank) != (1, 0):
            raise self.error(
                f"expect number of elements in attribute values ({count}) to be equal to the rank ({rank}) for the "
                "result shape type"
            )


class _SizeBySize(ShapeOp):
    def verify(self) -> None:
        ranks = set(map(rank_of, self.operands))
        if len(ranks) > 1:
            raise self.error("operands don't have matching ranks")
        if rank_of(self.output) not in ranks:
            raise self.error("result shape has different rank than operands")


class _Unary(_SizeBySize):
    input: Operand = operand(AnyShape)


class _Binary(_SizeBySize):
    lhs: Operand = operand(AnyShape)
    rhs: Operand = operand(AnyShape)


# fmt: off
class Exp2Shape(_Unary, name="tosa.exp2_shape"): ...
class Log2CeilShape(_Unary, name="tosa.log2_ceil_shape"): ...
class Log2FloorShape(_Unary, name="tosa.log2_floor_shape"): ...
class AddShape(_Binary, name="tosa.add_shape"): ...
class SubShape(_Binary, name="tosa.sub_shape"): ...
class MulShape(_Binary, name="tosa.mul_shape"): ...
class DivCeilShape(_Binary, name="tosa.div_ceil_shape"): ...
class DivFloorShape(_Binary, name="tosa.div_floor_shape"): ...
class ModShape(_Binary, name="tosa.mod_shape"): ...
class MaxShape(_Binary, name="tosa.max_shape"): ...
class MinShape(_Binary, name="tosa.min_shape"): ...
# fmt: on


class ConcatShape(ShapeOp, name="tosa.concat_shape"):
    inputs: Operands = operands(AnyShape)

    def verify(self) -> None:
        total, rank = sum(map(rank_of, self.inputs)), rank_of(self.output)
        if total != rank:
            rule = "requires output shape rank to be equal to the sum of the input shape ranks"
            raise self.error(f"{rule} ({total}), got {rank}")


class Dim(ShapeOp, name="tosa.dim"):
    input: Operand = operand(TensorAtLeast1D)
    axis: Property[int] = prop(INT32)

    def verify(self) -> None:
        if rank_of(self.output) != 1:
            raise self.error(f"expect output shape type to contain one element, got '{self.output.type}'")
        if (shape := shape_of(self.input)) and not 0 <= self.axis < len(shape):
            raise self.error(f"expect axis to be in the range [0, {len(shape)}), got {self.axis}")


class SliceShape(ShapeOp, name="tosa.slice_shape"):
    input: Operand = operand(AnyShape)
    start: Operand = operand(ScalarInt32)
    size: Operand = operand(ScalarInt32)

    def verify(self) -> None:
        start, size = constant_scalar(self.start), constant_scalar(self.size)
        if start is not None and start < 0:
            raise self.error(f"expected non-negative start index, got {start}")
        if size is None:
            return
        if size <= 0:
            raise self.error(f"expected positive size, got {size}")
        if (rank := rank_of(self.output)) != size:
            raise self.error(f"expected output type size to be equal to size attribute, got {rank} vs {size}")
        if start is not None and start + size > (rank := rank_of(self.input)):
            rule = "expected start + size to be less than or equal to input shape rank"
            raise self.error(f"{rule} ({rank}), got {start + size}")
