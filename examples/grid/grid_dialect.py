"""grid: a small language of arrays. Its functions may leave sizes open, for each caller to decide."""

from __future__ import annotations

from typing import Annotated

from pyopt.plugin import (
    DYNAMIC,
    SHAPE,
    CallOp,
    Constants,
    DeclaredType,
    Dialect,
    Folded,
    FunctionOp,
    Op,
    Operand,
    Property,
    Result,
    ReturnOp,
    Value,
    constraints,
    folds,
    kinds,
    operand,
    prop,
    result,
    types,
)  # fmt: skip

Shape = tuple[int, ...]

Dialect("grid")


class ArrayType(DeclaredType, name="grid.array"):
    """`!grid.array<2x?xf32>`"""

    shape: Annotated[Shape, SHAPE]
    element: types.Type
    syntax = "`<` $shape `` $element `>`"

    def problem(self) -> str | None:
        return None if isinstance(self.element, types.FloatType) else "an array holds floats"


AnyArray = constraints.instance_of(ArrayType, "array")


def type_of(value: Value) -> ArrayType:
    assert isinstance(value.type, ArrayType)
    return value.type


class Func(FunctionOp, name="grid.func"): ...


class Return(ReturnOp, name="grid.return"): ...


class Call(CallOp, name="grid.call"): ...


class ArrayOp(Op):
    """Computes one array from others."""

    output: Result = result(AnyArray)
    syntax = "operands attr-dict `:` functional-type(operands, $output)"
    pure = True

    def implied_shape(self) -> Shape:
        """What the operands say of the result's shape."""
        raise NotImplementedError

    def known_shape(self) -> Shape:
        return self.merged(self.implied_shape(), type_of(self.output).shape)

    def merged(self, first: Shape, second: Shape) -> Shape:
        """What two shapes that must be equal say together."""
        pairs = list(zip(first, second, strict=False))
        if len(first) != len(second) or any(a != b and DYNAMIC not in (a, b) for a, b in pairs):
            spelled = ["x".join("?" if size == DYNAMIC else str(size) for size in shape) for shape in (first, second)]
            raise self.error(f"needs the shapes {spelled[0]} and {spelled[1]} to agree")
        return tuple(b if a == DYNAMIC else a for a, b in pairs)

    def verify(self) -> None:
        if any(type_of(each).element is not type_of(self.output).element for each in self.operands):
            raise self.error("needs one type of element throughout")
        self.known_shape()


class Unary(ArrayOp):
    input: Operand = operand(AnyArray)

    def implied_shape(self) -> Shape:
        return type_of(self.input).shape


class Binary(ArrayOp):
    lhs: Operand = operand(AnyArray)
    rhs: Operand = operand(AnyArray)

    def implied_shape(self) -> Shape:
        return self.merged(type_of(self.lhs).shape, type_of(self.rhs).shape)


class Cast(Unary, name="grid.cast"):
    """The same array, with more or fewer of its sizes stated."""


class Add(Binary, name="grid.add"): ...


class Mul(Binary, name="grid.mul"): ...


class Transpose(Unary, name="grid.transpose"):
    def implied_shape(self) -> Shape:
        return type_of(self.input).shape[::-1]


class Sum(Unary, name="grid.sum"):
    """The sums along one axis."""

    axis: Property[int] = prop(kinds.INT64)
    syntax = "$input `along` $axis attr-dict `:` functional-type($input, $output)"

    def implied_shape(self) -> Shape:
        shape = type_of(self.input).shape
        if self.axis not in range(len(shape)):
            raise self.error(f"has no axis {self.axis}")
        return shape[: self.axis] + shape[self.axis + 1 :]


class Dot(Binary, name="grid.dot"):
    """The product of two matrices."""

    def implied_shape(self) -> Shape:
        lhs, rhs = type_of(self.lhs).shape, type_of(self.rhs).shape
        if len(lhs) != 2 or len(rhs) != 2:
            raise self.error("takes two matrices")
        self.merged(lhs[1:], rhs[:1])
        return lhs[0], rhs[1]


@folds(Cast)
def cast_to_own_type(op: Cast, constants: Constants) -> Folded:
    return op.input if op.input.type is op.output.type else None


@folds(Transpose)
def transpose_twice(op: Transpose, constants: Constants) -> Folded:
    """transpose(transpose(x))  ->  x"""
    inner = op.input.defined_by(Transpose)
    return inner.input if inner and inner.input.type is op.output.type else None
