"""The sets of types that the dialect's ops take."""

from __future__ import annotations

from collections.abc import Collection

from pyopt.dialects.spirv.types import (
    VECTOR_LENGTHS,
    ArrayType,
    CooperativeMatrixType,
    ImageType,
    MatrixType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    StructType,
    TensorArmType,
    bit_count,
    is_vector,
    member_count,
)
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyInteger, Constraint, container_of, exactly, instance_of
from pyopt.ir.declare.rules import TypesMatch, field_types
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import BF16, F16, F32, F64, I1, NONE, IntegerType, Type


def _integers(summary: str, widths: Collection[int], signs: Collection[str] = ("", "s", "u")) -> Constraint:
    return Constraint(
        summary, lambda type: isinstance(type, IntegerType) and type.width in widths and type.signedness in signs
    )


def _one_of(summary: str, *types: Type) -> Constraint:
    return Constraint(summary, lambda type: type in types)


def vectors(element: Constraint, *lengths: int, noun: str = "vector") -> Constraint:
    return Constraint(
        f"{noun} of {element.summary} values of length {'/'.join(map(str, lengths))}",
        lambda type: is_vector(type) and member_count(type) in lengths and element.accepts(type.scalar),
        kind=(VectorType, "builtin.vector"),
    )


def fixed_vectors(element: Constraint) -> Constraint:
    return vectors(element, *VECTOR_LENGTHS, noun="fixed-length vector")


def scalar_or_vector(element: Constraint) -> Constraint:
    return element | fixed_vectors(element)


def cooperative(element: Constraint) -> Constraint:
    return container_of(CooperativeMatrixType, "Cooperative Matrix", element)


def _of_class(type_class: type[Type], noun: str) -> Constraint:
    return instance_of(type_class, f"any SPIR-V {noun} type")


Boolean = exactly(I1, "bool")
Integer = _integers("8/16/32/64-bit integer", (8, 16, 32, 64))
Unsigned = _integers("8/16/32/64-bit signless/unsigned integer", (8, 16, 32, 64), ("", "u"))
UnsignedWord = _integers("32-bit signless/unsigned integer", (32,), ("", "u"))
Int32 = AnyInteger.where("Int32", lambda type: bit_count(type) == 32)
Float = _one_of("16/32/64-bit float", F16, F32, F64)
Float32 = exactly(F32, "Float32")
FloatOrBFloat = Float | _one_of("BFloat16", BF16)
Numerical = Integer | FloatOrBFloat
Scalar = Numerical | Boolean
Vector = vectors(Boolean | Numerical, *VECTOR_LENGTHS)

Integers, Floats, Bools = map(scalar_or_vector, (Integer, Float, Boolean))
Words, Singles = map(scalar_or_vector, (Int32, Float32))
HalfWords = scalar_or_vector(_integers("Int16", (16,)))
NarrowFloats = scalar_or_vector(_one_of("16/32-bit float", F16, F32))
Numbers = Floats | Integers
IntegerValues, FloatValues = Integers | cooperative(Integer), Floats | cooperative(Float)
ConvertibleFloats = scalar_or_vector(FloatOrBFloat) | cooperative(FloatOrBFloat)

Pointer = _of_class(PointerType, "pointer")
Struct = _of_class(StructType, "struct")
Matrix = _of_class(MatrixType, "matrix")
CooperativeMatrix = _of_class(CooperativeMatrixType, "cooperative matrix")
AnyImage = _of_class(ImageType, "image")
SampledImage = _of_class(SampledImageType, "sampled image")
TensorArm = _of_class(TensorArmType, "tensorArm")
_Aggregate = (
    _of_class(ArrayType, "array") | _of_class(RuntimeArrayType, "runtime array") | Struct | CooperativeMatrix | Matrix
)
Composite = Vector | _Aggregate | TensorArm
AnySPIRV = (
    _one_of("void", NONE) | Boolean | Numerical | Vector | Pointer | _Aggregate | SampledImage | AnyImage | TensorArm
)


class Follows(TypesMatch):
    """Like `TypesMatch`, with `summary` as the whole message. Without one it only infers."""

    def verify(self, op: Op) -> None:
        (source,), targets = field_types(op, self.source), field_types(op, self.derivation.target)
        if self.summary and any(target is not self.derivation.derive(source) for target in targets):
            raise op.error(self.summary)


def pointee_of(type: Type) -> Type:
    """Any other type stands for itself, until the verifier refuses it."""
    return type.pointee if isinstance(type, PointerType) else type
