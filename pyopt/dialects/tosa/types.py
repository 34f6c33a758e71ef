"""The types of the tosa dialect, and the tensors that its ops take."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects.quant.types import QuantizedType
from pyopt.ir.declare.constraints import AnyFloat, Bool, Constraint, instance_of, of_rank, signless, tensor_of
from pyopt.ir.dialect import DialectType
from pyopt.ir.shaped import TensorType, UnrankedTensorType, VectorType
from pyopt.ir.types import FloatType, IntegerType, Type
from pyopt.syntax.format.declared import DeclaredType


class ShapeType(DeclaredType, name="tosa.shape"):
    """A list of `rank` sizes that is known when compiling."""

    rank: int

    def problem(self) -> str | None:
        return f"invalid rank (must be >= 0): {self.rank}" if self.rank < 0 else None


class MXInt8Type(DialectType, name="tosa.mxint8"):
    """A byte that counts sixty-fourths, in a block with one scale."""


F8E4M3, F8E5M2, F8E8M0 = FloatType("f8E4M3FN"), FloatType("f8E5M2"), FloatType("f8E8M0FNU")
MICRO_TYPES = (F8E4M3, F8E5M2, FloatType("f4E2M1FN"), FloatType("f6E2M3FN"), FloatType("f6E3M2FN"), MXInt8Type())


def stored_type(type: Type) -> Type:
    """The element type of `type`; for a quantized one, the integers that hold it."""
    element = type.scalar
    if isinstance(element, QuantizedType) and (storage := element.storage):
        return storage.type if storage.is_signed else IntegerType(storage.type.width, "u")
    return element


def is_integer(type: Type, width: int) -> bool:
    """Of any signedness."""
    return isinstance(type, IntegerType) and type.width == width


def _is_quantized_integer(type: Type) -> bool:
    return isinstance(type, QuantizedType) and type.storage is not None and type.storage.type.width in (4, 8, 16, 32)


Integer = Constraint(
    "unsigned integer or signless integer", lambda type: isinstance(type, IntegerType) and type.signedness != "s"
)
_Plain = Integer | AnyFloat
_Number = (_Plain | Constraint("", _is_quantized_integer) | instance_of(MXInt8Type, "")).named("number")
_Index = signless(32) | signless(64)
_Micro = Constraint("micro-scaling format number", lambda type: type in MICRO_TYPES)
_MicroScale = Constraint("micro-scaling format scale number", lambda type: type is F8E8M0)


def _tensor(element: Constraint, summary: str, fits: Callable[[tuple[int, ...]], bool]) -> Constraint:
    """Tensors of unknown rank, and those with elements whose shape `fits`."""

    def test(type: Type) -> bool:
        is_conformant = isinstance(type, TensorType) and 0 not in type.shape and fits(type.shape)
        return (is_conformant or isinstance(type, UnrankedTensorType)) and element.accepts(type.scalar)

    return Constraint(summary, test)


def _of_any_rank(element: Constraint) -> Constraint:
    return _tensor(element, f"tosa-conformant tensor of {element.summary} values", lambda shape: True)


def _of_rank(rank: int) -> Constraint:
    return _tensor(_Number, f"{rank}-d tosa-conformant tensor", lambda shape: len(shape) == rank)


def _at_least_1d(element: Constraint) -> Constraint:
    return _tensor(element, "tosa-conformant tensor of at least rank 1", bool)


def _unranked_or(unranked: Constraint, noun: str, element: Constraint, shape: tuple[int, ...] | int) -> Constraint:
    """`shape` is the one shape of the ranked tensors, or their rank."""
    summary = f"tosa-conformant unranked tensor of {unranked.summary} values or {noun} of {element.summary} values"
    ranked = _tensor(element, "", lambda given: shape in (given, len(given)))
    any_rank = tensor_of(unranked)
    return Constraint(summary, lambda type: (ranked if isinstance(type, TensorType) else any_rank).accepts(type))


def _scalar(element: Constraint, unranked: Constraint | None = None) -> Constraint:
    return _unranked_or(unranked or element, "tosa-conformant scalar tensor", element, (1,))


def _like(element: Constraint, summary: str) -> Constraint:
    vector = Constraint(
        "", lambda type: isinstance(type, VectorType) and type.rank > 0 and element.accepts(type.element)
    )
    return (element | vector | _of_any_rank(element)).named(summary)


def shape_of_rank(rank: int) -> Constraint:
    return Constraint(f"Tosa shape type of rank {rank}", lambda type: type is ShapeType(rank))


AnyShape = instance_of(ShapeType, "Shape with static rank and Index element type")
Tensor, BoolTensor, FloatTensor, IndexTensor = map(_of_any_rank, (_Number, Bool, AnyFloat, _Index))
Tensor1D, Tensor3D, Tensor4D, Tensor5D = map(_of_rank, (1, 3, 4, 5))
TensorAtLeast1D, MicroTensor, MicroScales = map(_at_least_1d, (_Number, _Micro, _MicroScale))
MicroTensor3D = _unranked_or(_Micro, "3D tensor", _Micro, 3)
MicroScales3D = _unranked_or(_MicroScale, "3D tensor", _MicroScale, 3)
Indices2D = _unranked_or(_Number, "2D tensor", _Index, 2)
ScalarNumber, ZeroPoint = _scalar(_Number, _Plain), _scalar(_Plain)
ScalarInt8, ScalarInt32 = _scalar(signless(8)), _scalar(signless(32))
Multipliers = of_rank(tensor_of(signless(16) | signless(32)), 1)
Shifts = of_rank(tensor_of(signless(8)), 1)
IntegerLike = _like(Integer, "signless-integer-like")
Int8Like = _like(signless(8), "signless-integer-8-bit-like")
