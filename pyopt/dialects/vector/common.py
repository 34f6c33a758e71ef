"""The attributes, constraints and base classes that the vector ops share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyVector, Bool, Constraint, vector_of
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.declare.rules import Check
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, FloatType, NumberType, Type

#: A dimension's size, and whether it is scalable.
Dimension = tuple[int, bool]
UNIT_DIM: Dimension = (1, False)


class KindAttr(EnumAttr, name="vector.kind"):
    cases = "add mul minui minsi minnumf maxui maxsi maxnumf and or xor maximumf minimumf".split()
    summary = "Kind of combining function for contractions and reductions"
    cpp_name = "::mlir::vector::CombiningKind"


class IteratorTypeAttr(EnumAttr, name="vector.iterator_type"):
    cases = ("parallel", "reduction")
    summary = "Iterator type"
    cpp_name = "::mlir::vector::IteratorType"


class PunctuationAttr(EnumAttr, name="vector.punctuation"):
    cases = ("no_punctuation", "newline", "comma", "open", "close")
    summary = "Punctuation for separating vectors or vector elements"
    cpp_name = "::mlir::vector::PrintPunctuation"


KIND = KindAttr.kind()


def can_combine(kind: str, element: Type) -> bool:
    if not isinstance(element, NumberType):
        return False
    return kind in ("add", "mul") or kind.endswith("f") == isinstance(element, FloatType)


def vector_type(value: Value) -> VectorType:
    assert isinstance(value.type, VectorType)
    return value.type


def dimensions(type: Type) -> list[Dimension]:
    """Empty for a scalar."""
    return list(zip(type.shape, type.scalable, strict=True)) if isinstance(type, VectorType) else []


def vector_with(dims: Iterable[Dimension], element: Type) -> VectorType:
    dims = list(dims)
    return VectorType(tuple(size for size, _ in dims), element, tuple(scalable for _, scalable in dims))


def vector_or_scalar(dims: Sequence[Dimension], element: Type) -> Type:
    return vector_with(dims, element) if dims else element


def _of_some_rank(constraint: Constraint) -> Constraint:
    return constraint.where(constraint.summary, lambda type: bool(dimensions(type)))


def fixed_length(constraint: Constraint) -> Constraint:
    return constraint.where(f"fixed-length {constraint.summary}", lambda type: not any(s for _, s in dimensions(type)))


def nonempty_vector_of(element: Constraint) -> Constraint:
    """A vector of rank 1 or more."""
    return _of_some_rank(vector_of(element))


RankedVector = _of_some_rank(AnyVector)
MaskVector = nonempty_vector_of(Bool)


def same_element(summary: str, first: str, second: str) -> Check:
    """A rule that two fields have the same element type."""
    return Check(
        f"{summary} have same element type",
        lambda op: getattr(op, first).type.scalar is getattr(op, second).type.scalar,
    )


class Maskable(Op):
    """An op that `vector.mask` can enclose."""

    @property
    def mask_type(self) -> VectorType:
        return vector_type(self.results[0]).with_element(I1)

    @property
    def takes_passthru(self) -> bool:
        return False
