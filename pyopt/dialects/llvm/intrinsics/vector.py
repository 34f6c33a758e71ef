"""The intrinsics of vectors and matrices."""

from __future__ import annotations

from pyopt.dialects.llvm.arithmetic import HasFastMath
from pyopt.dialects.llvm.calls import HasParameterAttributes
from pyopt.dialects.llvm.constraints import AnyLLVM, Float, FloatVector, IntVector, Mask, Pointer, PointerVector, Vector
from pyopt.dialects.llvm.intrinsics.general import IMMEDIATE_BOOL, SIGNATURE, GenericIntrinsic, Intrinsic, Query
from pyopt.ir.core import Value
from pyopt.ir.declare.constraints import SignlessInteger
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
from pyopt.ir.declare.kinds import FLAG, INT32, INT64
from pyopt.ir.declare.rules import AllTypesMatch, Check, SameOperandsAndResultElementType
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NumberType, Type

_LARGEST_VECTOR = 1 << 17


class Reduction(Intrinsic):
    rules = (SameOperandsAndResultElementType,)
    pure = True


class IntReduction(Reduction, GenericIntrinsic):
    input: Operand = operand(IntVector)
    result: Result = result(AnyLLVM)


class FloatReduction(Reduction, HasFastMath):
    input: Operand = operand(FloatVector)
    result: Result = result(AnyLLVM)
    syntax = f"`(` $input `)` {SIGNATURE}"


class OrderedReduction(Reduction, GenericIntrinsic, HasFastMath):
    start: Operand = operand(Float.named("floating-point"))
    input: Operand = operand(FloatVector)
    result: Result = result(AnyLLVM)
    overloaded_arguments = (1,)


# fmt: off
class ReduceAdd(IntReduction, name="llvm.intr.vector.reduce.add"): ...
class ReduceMul(IntReduction, name="llvm.intr.vector.reduce.mul"): ...
class ReduceAnd(IntReduction, name="llvm.intr.vector.reduce.and"): ...
class ReduceOr(IntReduction, name="llvm.intr.vector.reduce.or"): ...
class ReduceXor(IntReduction, name="llvm.intr.vector.reduce.xor"): ...
class ReduceSMax(IntReduction, name="llvm.intr.vector.reduce.smax"): ...
class ReduceSMin(IntReduction, name="llvm.intr.vector.reduce.smin"): ...
class ReduceUMax(IntReduction, name="llvm.intr.vector.reduce.umax"): ...
class ReduceUMin(IntReduction, name="llvm.intr.vector.reduce.umin"): ...
class ReduceFMax(FloatReduction, name="llvm.intr.vector.reduce.fmax"): ...
class ReduceFMin(FloatReduction, name="llvm.intr.vector.reduce.fmin"): ...
class ReduceFMaximum(FloatReduction, name="llvm.intr.vector.reduce.fmaximum"): ...
class ReduceFMinimum(FloatReduction, name="llvm.intr.vector.reduce.fminimum"): ...
class ReduceFAdd(OrderedReduction, name="llvm.intr.vector.reduce.fadd"): ...
class ReduceFMul(OrderedReduction, name="llvm.intr.vector.reduce.fmul"): ...
# fmt: on


class MaskedAccess(Intrinsic):
    """In LLVM IR, `alignment` is an attribute of the pointer argument, and a missing `pass_through` is poison."""

    alignment: Property[int] = prop(INT32, kw_only=True)

    def verify_pointers(self, pointers: Value, values: Type, position: int) -> None:
        expected = values.with_element(pointers.type.scalar)
        if pointers.type is not expected:
            raise self.error(f"expected operand #{position} type to be '{expected}'")


class MaskedLoad(MaskedAccess, name="llvm.intr.masked.load"):
    result: Result = result(Vector)
    address: Operand = operand(Pointer)
    mask: Operand = operand(Mask)
    pass_through: OptionalOperand = optional_operand(Vector, default=None)
    nontemporal: Property[bool] = prop(FLAG, default=False)
    syntax = f"$address `,` $mask (`,` $pass_through^)? {SIGNATURE}"
    overloaded_results = (0,)


class MaskedGather(MaskedAccess, name="llvm.intr.masked.gather"):
    result: Result = result(Vector)
    address: Operand = operand(PointerVector)
    mask: Operand = operand(Mask)
    pass_through: OptionalOperand = optional_operand(Vector, default=None)
    syntax = MaskedLoad.syntax
    overloaded_results = (0,)

    def verify(self) -> None:
        self.verify_pointers(self.address, self.result.type, 1)


class MaskedStore(MaskedAccess, name="llvm.intr.masked.store"):
    value: Operand = operand(Vector)
    address: Operand = operand(Pointer)
    mask: Operand = operand(Mask)
    syntax = "$value `,` $address `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($address)"
    overloaded_arguments = (0, 1)


class MaskedScatter(MaskedAccess, name="llvm.intr.masked.scatter"):
    value: Operand = operand(Vector)
    address: Operand = operand(PointerVector)
    mask: Operand = operand(Mask)
    syntax = MaskedStore.syntax
    overloaded_arguments = (0, 1)

    def verify(self) -> None:
        self.verify_pointers(self.address, self.value.type, 2)


class ExpandLoad(GenericIntrinsic, HasParameterAttributes, name="llvm.intr.masked.expandload"):
    result: Result = result(AnyLLVM)
    address: Operand = operand(Pointer)
    mask: Operand = operand(Mask)
    pass_through: Operand = operand(Vector)
    overloaded_results, overloaded_arguments = (0,), ()


class CompressStore(GenericIntrinsic, HasParameterAttributes, name="llvm.intr.masked.compressstore"):
    value: Operand = operand(Vector)
    address: Operand = operand(Pointer)
    mask: Operand = operand(Mask)


class ActiveLaneMask(Intrinsic, name="llvm.intr.get.active.lane.mask"):
    base: Operand = operand(SignlessInteger)
    bound: Operand = operand(SignlessInteger)
    result: Result = result(AnyLLVM)
    syntax = "$base `,` $bound attr-dict `:` type($base) `,` type($bound) `to` type($result)"
    overloaded_results = (0,)
    pure = True


class VScale(Query, GenericIntrinsic, name="llvm.intr.vscale"): ...


class StepVector(Query, name="llvm.intr.stepvector"):
    result: Result = result(IntVector)
    pure = True


def _is_small(value: Value) -> bool:
    type = value.type
    if not (isinstance(type, VectorType) and isinstance(type.element, NumberType)):
        return True
    return type.element_count * type.element.bits <= _LARGEST_VECTOR


def _may_hold(whole: Value, part: Value) -> bool:
    scalable = [isinstance(value.type, VectorType) and value.type.is_scalable for value in (whole, part)]
    return scalable != [False, True]


_SMALL_VECTORS = Check(
    "vectors are not bigger than 2^17 bits.", lambda op: all(map(_is_small, op.operands + op.results))
)


class VectorInsert(Intrinsic, name="llvm.intr.vector.insert"):
    whole: Operand = operand(Vector, name="dstvec")
    part: Operand = operand(Vector)
    position: Property[int] = prop(INT64, name="pos")
    result: Result = inferred(Vector, name="res")
    syntax = "$part `,` $whole `[` $position `]` attr-dict `:` type($part) `into` type($result)"
    rules = (
        AllTypesMatch("whole", "result"),
        _SMALL_VECTORS,
        Check("it is not inserting scalable into fixed-length vectors.", lambda op: _may_hold(op.whole, op.part)),
    )
    immediates = {2: "pos"}
    overloaded_arguments = (0, 1)
    pure = True


class VectorExtract(Intrinsic, name="llvm.intr.vector.extract"):
    whole: Operand = operand(Vector)
    position: Property[int] = prop(INT64, name="pos")
    result: Result = result(Vector)
    syntax = "$whole `[` $position `]` attr-dict `:` type($result) `from` type($whole)"
    rules = (
        _SMALL_VECTORS,
        Check("it is not extracting scalable from fixed-length vectors.", lambda op: _may_hold(op.whole, op.result)),
    )
    immediates = {1: "pos"}
    overloaded_results = (0,)
    pure = True


class Interleave(GenericIntrinsic, name="llvm.intr.vector.interleave2"):
    even: Operand = operand(Vector, name="vec1")
    odd: Operand = operand(Vector, name="vec2")
    result: Result = result(AnyLLVM)
    rules = (
        AllTypesMatch("even", "odd"),
        Check(
            "result has twice as many elements as 'vec1'",
            lambda op: op.result.type is op.even.type.with_shape([2 * op.even.type.element_count]),
        ),
    )
    overloaded_results, overloaded_arguments = (0,), ()
    pure = True


class Deinterleave(GenericIntrinsic, name="llvm.intr.vector.deinterleave2"):
    input: Operand = operand(Vector)
    result: Result = result(AnyLLVM)
    pure = True


class MatrixIntrinsic(Intrinsic):
    rows: Property[int] = prop(INT32, kw_only=True)
    columns: Property[int] = prop(INT32, kw_only=True)


class MatrixLoad(MatrixIntrinsic, name="llvm.intr.matrix.column.major.load"):
    result: Result = result(Vector)
    address: Operand = operand(Pointer)
    stride: Operand = operand(SignlessInteger)
    volatile: Property[bool] = prop(IMMEDIATE_BOOL, name="isVolatile")
    syntax = """$address `,` `<` `stride` `=` $stride `>` attr-dict
                `:` type($result) `from` type($address) `stride` type($stride)"""
    immediates = {2: "isVolatile", 3: "rows", 4: "columns"}
    overloaded_results, overloaded_arguments = (0,), (1,)


class MatrixStore(MatrixIntrinsic, name="llvm.intr.matrix.column.major.store"):
    matrix: Operand = operand(Vector)
    address: Operand = operand(Pointer)
    stride: Operand = operand(SignlessInteger)
    volatile: Property[bool] = prop(IMMEDIATE_BOOL, name="isVolatile")
    syntax = """$matrix `,` $address `,` `<` `stride` `=` $stride `>` attr-dict
                `:` type($matrix) `to` type($address) `stride` type($stride)"""
    immediates = {3: "isVolatile", 4: "rows", 5: "columns"}
    overloaded_arguments = (0, 2)


class MatrixTranspose(MatrixIntrinsic, name="llvm.intr.matrix.transpose"):
    matrix: Operand = operand(Vector)
    result: Result = result(Vector)
    syntax = "$matrix attr-dict `:` type($matrix) `into` type($result)"
    immediates = {1: "rows", 2: "columns"}


class MatrixMultiply(Intrinsic, name="llvm.intr.matrix.multiply"):
    lhs: Operand = operand(Vector)
    rhs: Operand = operand(Vector)
    result: Result = result(Vector)
    lhs_rows: Property[int] = prop(INT32)
    lhs_columns: Property[int] = prop(INT32)
    rhs_columns: Property[int] = prop(INT32)
    syntax = f"$lhs `,` $rhs {SIGNATURE}"
    immediates = {2: "lhs_rows", 3: "lhs_columns", 4: "rhs_columns"}
    overloaded_results, overloaded_arguments = (0,), (0, 1)
