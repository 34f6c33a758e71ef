"""Arithmetic that takes vectors and matrices as wholes."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from pyopt.dialects.spirv.arithmetic import Commutative
from pyopt.dialects.spirv.composites import same_element
from pyopt.dialects.spirv.constraints import (
    CooperativeMatrix,
    Float,
    FloatOrBFloat,
    Integer,
    Integers,
    Matrix,
    Pointer,
    cooperative,
    fixed_vectors,
    vectors,
)
from pyopt.dialects.spirv.enums import (
    CooperativeMatrixLayoutKHRAttr,
    CooperativeMatrixOperandsKHRAttr,
    MemoryAccessAttr,
    PackedVectorFormatAttr,
)
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.memory import ALIGNMENT32, pointer_type
from pyopt.dialects.spirv.types import CooperativeMatrixType, MatrixType, bit_count, member_count
from pyopt.ir.declare.constraints import exactly
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import TypeKind
from pyopt.ir.declare.rules import AllTypesMatch, Rule
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import BF16, I32, IntegerType, NumberType, Type
from pyopt.ir.values import Value, types_of

_FloatVector = fixed_vectors(Float)
_FloatMatrix = Matrix.where(f"Matrix of {Float.summary} values", lambda type: Float.accepts(_component(type)))
_COOPERATIVE = "SPV_KHR_cooperative_matrix CooperativeMatrixKHR"


def _component(type: Type) -> Type:
    return type.column.element if isinstance(type, MatrixType) else type.scalar


def _matrix(value: Value) -> MatrixType:
    assert isinstance(value.type, MatrixType)
    return value.type


def _raise_first(error: Callable[[str], CompileError], *checks: tuple[bool, str]) -> None:
    for holds, message in checks:
        if not holds:
            raise error(message)


class Dot(Instruction, name="spirv.Dot", opcode=148):
    lhs: Operand = operand(fixed_vectors(FloatOrBFloat), name="vector1")
    result: Result = result(FloatOrBFloat)
    rhs: Operand = operand(fixed_vectors(FloatOrBFloat), name="vector2")
    syntax = "operands attr-dict `:` type($lhs) `->` type($result)"
    rules = (AllTypesMatch("lhs", "rhs"), same_element("vector1, result", "lhs", "result"))
    pure = True

    def demands(self) -> list[str]:
        return ["SPV_KHR_bfloat16", "BFloat16DotProductKHR"] if self.result.type is BF16 else []


class IntegerDot(Instruction, needs="SPV_KHR_integer_dot_product DotProduct"):
    """Of two vectors, or of two words that each hold four bytes."""

    lhs: Operand = operand(Integers, name="vector1")
    rhs: Operand = operand(Integers, name="vector2")
    result: Result = result(Integer)
    format: Property[str | None] = prop(PackedVectorFormatAttr.kind(), default=None, kw_only=True)
    syntax = "$lhs `,` $rhs (`,` $format^)? attr-dict `:` type($lhs) `->` type($result)"
    rules: ClassVar[tuple[Rule, ...]] = (AllTypesMatch("lhs", "rhs"),)
    pure = True

    def demands(self) -> list[str]:
        kind = "4x8BitPacked" if self.format else "4x8Bit" if bit_count(self.lhs.type.scalar) == 8 else "All"
        return [*super().demands(), f"DotProductInput{kind}"]

    def verify(self) -> None:
        type = self.lhs.type
        if isinstance(type, VectorType):
            if self.format:
                raise self.error(f"with invalid format attribute for vector operands of type '{type}'")
        elif not self.format:
            raise self.error("requires Packed Vector Format attribute for integer vector operands")
        elif bit_count(type) != 32:
            demand = "requires integer vector operands to be 32-bits wide"
            raise self.error(f"with specified Packed Vector Format ({self.format}) {demand}")
        if (room := bit_count(self.result.type)) < bit_count(type):
            operand = f"the specified vector operand type ({bit_count(type)} bits)"
            raise self.error(f"result type has insufficient bit-width ({room} bits) for {operand}")


class SaturatingDot(IntegerDot):
    accumulator: Operand = operand(Integer)
    syntax = "$lhs `,` $rhs `,` $accumulator (`,` $format^)? attr-dict `:` type($lhs) `->` type($result)"
    rules = (*IntegerDot.rules, AllTypesMatch("accumulator", "result"))


# fmt: off
class SDot(IntegerDot, Commutative, name="spirv.SDot", opcode=4450): ...
class UDot(IntegerDot, Commutative, name="spirv.UDot", opcode=4451): ...
class SUDot(IntegerDot, name="spirv.SUDot", opcode=4452): ...
class SDotAccSat(SaturatingDot, name="spirv.SDotAccSat", opcode=4453): ...
class UDotAccSat(SaturatingDot, name="spirv.UDotAccSat", opcode=4454): ...
class SUDotAccSat(SaturatingDot, name="spirv.SUDotAccSat", opcode=4455): ...
# fmt: on


class VectorTimesScalar(Instruction, name="spirv.VectorTimesScalar", opcode=142):
    vector: Operand = operand(vectors(Float, 2, 3, 4))
    scalar: Operand = operand(Float)
    result: Result = result(vectors(Float, 2, 3, 4))
    syntax = "operands attr-dict `:` functional-type(operands, results)"
    pure = True

    def verify(self) -> None:
        if self.vector.type is not self.result.type:
            raise self.error("vector operand and result type mismatch")
        if self.scalar.type is not self.result.type.scalar:
            raise self.error("scalar operand and result element type match")


class MatrixOp(Instruction, needs="Matrix"):
    syntax = "operands attr-dict `:` type(operands) `->` type($result)"
    pure = True


class MatrixTimesScalar(MatrixOp, name="spirv.MatrixTimesScalar", opcode=143):
    matrix: Operand = operand(Matrix | cooperative(Float))
    scalar: Operand = operand(Float)
    result: Result = inferred(Matrix | cooperative(Float))
    syntax = "operands attr-dict `:` type($matrix) `,` type($scalar)"
    rules = (AllTypesMatch("matrix", "result"),)

    def verify(self) -> None:
        if self.scalar.type is not _component(self.matrix.type):
            raise self.error("input matrix components' type and scaling value must have the same type")


class Transpose(MatrixOp, name="spirv.Transpose", opcode=84):
    matrix: Operand = operand(Matrix)
    result: Result = result(Matrix)

    def verify(self) -> None:
        source, target = _matrix(self.matrix), _matrix(self.result)
        _raise_first(
            self.plain_error,
            (source.rows == target.columns, "input matrix rows count must be equal to output matrix columns count"),
            (source.columns == target.rows, "input matrix columns count must be equal to output matrix rows count"),
            (_component(source) is _component(target), "input and output matrices must have the same component type"),
        )


class MatrixTimesVector(MatrixOp, name="spirv.MatrixTimesVector", opcode=145):
    matrix: Operand = operand(_FloatMatrix)
    vector: Operand = operand(_FloatVector)
    result: Result = result(_FloatVector)
    rules = (same_element("vector, result", "vector", "result"),)

    def verify(self) -> None:
        matrix, given, made = _matrix(self.matrix), member_count(self.vector.type), member_count(self.result.type)
        _raise_first(
            self.error,
            (matrix.columns == given, f"matrix columns ({matrix.columns}) must match vector operand size ({given})"),
            (matrix.rows == made, f"result size ({made}) must match the matrix rows ({matrix.rows})"),
            (_component(matrix) is self.result.type.scalar, "matrix and result element types must match"),
        )


class VectorTimesMatrix(MatrixOp, name="spirv.VectorTimesMatrix", opcode=144):
    vector: Operand = operand(_FloatVector)
    matrix: Operand = operand(_FloatMatrix)
    result: Result = result(_FloatVector)
    rules = MatrixTimesVector.rules

    def verify(self) -> None:
        matrix, count = _matrix(self.matrix), "must equal the number of components in"
        if matrix.rows != member_count(self.vector.type):
            raise self.error(f"number of components in vector {count} each column in matrix")
        if matrix.columns != member_count(self.result.type):
            raise self.error(f"number of columns in matrix {count} result")
        if _component(matrix) is not self.result.type.scalar:
            raise self.error("matrix must be a matrix with the same component type as the component type in result")


class MatrixTimesMatrix(MatrixOp, name="spirv.MatrixTimesMatrix", opcode=146):
    left: Operand = operand(Matrix)
    right: Operand = operand(Matrix)
    result: Result = result(Matrix)

    def verify(self) -> None:
        left, right, made = _matrix(self.left), _matrix(self.right), _matrix(self.result)
        _raise_first(
            self.plain_error,
            (left.columns == right.rows, "left matrix columns' count must be equal to the right matrix rows' count"),
            (right.columns == made.columns, "right and result matrices must have equal columns' count"),
            (_component(right) is _component(made), "right and result matrices' component type must be the same"),
            (_component(left) is _component(made), "left and result matrices' component type must be the same"),
            (left.rows == made.rows, "left and result matrices must have equal rows' count"),
        )


class CooperativeMatrixLength(Instruction, name="spirv.KHR.CooperativeMatrixLength", opcode=4460, needs=_COOPERATIVE):
    cooperative_matrix_type: Property[CooperativeMatrixType] = prop(
        TypeKind(f"type attribute of {CooperativeMatrix.summary}", CooperativeMatrixType)
    )
    result: Result = inferred(exactly(I32, "Int32"))
    syntax = "attr-dict `:` $cooperative_matrix_type"
    pure = True


class CooperativeAccess(Instruction, needs=_COOPERATIVE):
    pointer: Operand = operand(Pointer)
    layout: Property[str] = prop(CooperativeMatrixLayoutKHRAttr.kind(), name="matrix_layout")
    access: Property[Flags | None] = prop(MemoryAccessAttr.kind(), default=None, kw_only=True, name="memory_operand")
    alignment: Property[int | None] = prop(ALIGNMENT32, default=None, kw_only=True)
    forbidden: ClassVar[str]

    def verify(self) -> None:
        pointee, access = pointer_type(self.pointer).pointee, self.access or NO_FLAGS
        if not isinstance(pointee, NumberType | VectorType):
            raise self.error(f"Pointer must point to a scalar or vector type but provided '{pointee}'")
        if self.forbidden in access:
            raise self.error(f"not compatible with memory operand '{self.forbidden}'")
        if "Aligned" in access and self.alignment is None:
            raise self.error("missing value for the 'Aligned' memory operand")
        if "Aligned" not in access and self.alignment:
            raise self.error("found alignment attribute for non-'Aligned' memory operand")


class CooperativeMatrixLoad(CooperativeAccess, name="spirv.KHR.CooperativeMatrixLoad", opcode=4457):
    stride: Operand = operand(Integer)
    result: Result = result(CooperativeMatrix)
    syntax = """$pointer `,` $stride `,` $layout (`,` $access^)? (`,` $alignment^)? attr-dict
                `:` type(operands) `->` type($result)"""
    encoding = "pointer layout stride access alignment"
    forbidden = "MakePointerAvailable"


class CooperativeMatrixStore(CooperativeAccess, name="spirv.KHR.CooperativeMatrixStore", opcode=4458):
    value: Operand = operand(CooperativeMatrix)
    stride: Operand = operand(Integer)
    syntax = (
        "$pointer `,` $value `,` $stride `,` $layout (`,` $access^)? (`,` $alignment^)? attr-dict `:` type(operands)"
    )
    encoding = "pointer value layout stride access alignment"
    forbidden = "MakePointerVisible"


class CooperativeMatrixMulAdd(Instruction, name="spirv.KHR.CooperativeMatrixMulAdd", opcode=4459, needs=_COOPERATIVE):
    a: Operand = operand(CooperativeMatrix)
    b: Operand = operand(CooperativeMatrix)
    c: Operand = operand(CooperativeMatrix)
    matrix_operands: Property[Flags | None] = prop(CooperativeMatrixOperandsKHRAttr.kind(), default=None)
    result: Result = inferred(CooperativeMatrix)
    syntax = "$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)"
    rules = (AllTypesMatch("c", "result"),)
    pure = True

    def verify(self) -> None:
        a, b, c = (type for type in types_of(self.operands) if isinstance(type, CooperativeMatrixType))
        are_integers = all(isinstance(type.element, IntegerType) for type in (a, b, c))
        _raise_first(
            self.error,
            (a.use == "MatrixA", "operand #0 must be of use 'MatrixA'"),
            (b.use == "MatrixB", "operand #1 must be of use 'MatrixB'"),
            (c.use == "MatrixAcc", "operand #2 must be of use 'MatrixAcc'"),
            (a.scope == b.scope == c.scope, "matrix scope mismatch"),
            (a.shape[0] == c.shape[0], "matrix size mismatch on dimension 'M'"),
            (b.shape[1] == c.shape[1], "matrix size mismatch on dimension 'N'"),
            (a.shape[1] == b.shape[0], "matrix size mismatch on dimension 'K'"),
            (
                are_integers or self.matrix_operands is None,
                "Matrix Operands require all matrix element types to be Integer Types",
            ),
        )
