"""What types an operand or result may have. A constraint carries the words of its diagnostic."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir import types
from pyopt.ir.shaped import MemRefType, ShapedType, TensorType, UnrankedMemRefType, UnrankedTensorType, VectorType
from pyopt.ir.types import ComplexType, FloatType, FunctionType, IntegerType, Type, is_signless_integer

__all__ = [
    "AnyComplex", "AnyFloat", "AnyFunction", "AnyInteger", "AnyMemRef", "AnyRankedOrUnrankedMemRef", "AnyRankedTensor",
    "AnyShaped", "AnyTensor", "AnyType", "AnyUnrankedMemRef", "AnyVector", "Bool", "BoolLike", "Constraint",
    "FloatLike", "Index", "SignlessInteger", "SignlessIntegerLike", "SignlessIntegerOrIndex",
    "SignlessIntegerOrIndexLike", "TypeClasses", "container_of", "exactly", "instance_of", "like", "memref_of",
    "of_rank", "ranked_tensor_of", "signless", "statically_shaped", "tensor_of", "vector_of",
]  # fmt: skip

TypeClasses = type[Type] | tuple[type[Type], ...]


class Constraint:
    """A set of types.

    `only` is its one member, if it has just one: syntax and constructors can then leave the type out.
    `kind` is a class (and its name in messages) that the parser itself insists on.
    """

    def __init__(
        self,
        summary: str,
        test: Callable[[Type], bool],
        *,
        only: Type | None = None,
        kind: tuple[TypeClasses, str] | None = None,
    ) -> None:
        self.summary = summary
        self.only = only
        self.kind = kind
        self._test = test
        self._verdicts: dict[Type, bool] = {}

    def accepts(self, type: Type) -> bool:
        verdict = self._verdicts.get(type)
        if verdict is None:
            verdict = self._verdicts[type] = self._test(type)
        return verdict

    def __or__(self, other: Constraint) -> Constraint:
        kind = self.kind if self.kind == other.kind else None
        summary = f"{self.summary} or {other.summary}"
        return Constraint(summary, lambda type: self.accepts(type) or other.accepts(type), kind=kind)

    def named(self, summary: str) -> Constraint:
        return Constraint(summary, self._test, only=self.only, kind=self.kind)

    def where(self, summary: str, test: Callable[[Type], bool]) -> Constraint:
        """The members that also pass `test`."""
        return Constraint(summary, lambda type: self.accepts(type) and test(type), kind=self.kind)


def exactly(only: Type, summary: str) -> Constraint:
    return Constraint(summary, lambda type: type is only, only=only)


def instance_of(classes: TypeClasses, summary: str, kind_name: str = "") -> Constraint:
    kind = (classes, kind_name) if kind_name else None
    return Constraint(summary, lambda type: isinstance(type, classes), kind=kind)


def signless(width: int) -> Constraint:
    return exactly(IntegerType(width), f"{width}-bit signless integer")


def container_of(classes: TypeClasses, noun: str, element: Constraint, kind_name: str | None = None) -> Constraint:
    """`kind_name` is empty for a family of types that has no name of its own."""
    return Constraint(
        f"{noun} of {element.summary} values",
        lambda type: isinstance(type, classes) and element.accepts(type.scalar),
        kind=None if kind_name is None else (classes, kind_name),
    )


def vector_of(element: Constraint) -> Constraint:
    return container_of(VectorType, "vector", element, "builtin.vector")


def tensor_of(element: Constraint) -> Constraint:
    return container_of((TensorType, UnrankedTensorType), "tensor", element, "")


def ranked_tensor_of(element: Constraint) -> Constraint:
    return container_of(TensorType, "ranked tensor", element, "builtin.tensor")


def memref_of(element: Constraint) -> Constraint:
    return container_of(MemRefType, "memref", element, "builtin.memref")


def of_rank(container: Constraint, *ranks: int) -> Constraint:
    summary = f"{'/'.join(f'{rank}D' for rank in ranks)} {container.summary}"
    return container.where(summary, lambda type: isinstance(type, ShapedType) and type.rank in ranks)


def statically_shaped(container: Constraint) -> Constraint:
    summary = f"statically shaped {container.summary}"
    return container.where(summary, lambda type: isinstance(type, ShapedType) and type.is_static)


def like(element: Constraint, summary: str) -> Constraint:
    """`element`, or a vector or tensor of it."""
    containers = (VectorType, TensorType, UnrankedTensorType)
    return Constraint(summary, lambda type: element.accepts(type.scalar if isinstance(type, containers) else type))


AnyType = Constraint("any type", lambda type: True)
Index = exactly(types.INDEX, "index")
Bool = signless(1)
AnyInteger = instance_of(IntegerType, "integer", "builtin.integer")
SignlessInteger = Constraint("signless integer", is_signless_integer)
SignlessIntegerOrIndex = SignlessInteger | Index
AnyFloat = instance_of(FloatType, "floating-point")
AnyComplex = instance_of(ComplexType, "complex-type", "builtin.complex")
AnyFunction = instance_of(FunctionType, "function type", "builtin.function")
BoolLike = like(Bool, "bool-like")
FloatLike = like(AnyFloat, "floating-point-like")
SignlessIntegerLike = like(SignlessInteger, "signless-integer-like")
SignlessIntegerOrIndexLike = like(SignlessIntegerOrIndex, "signless-integer-like")
AnyVector = vector_of(AnyType)
AnyTensor = tensor_of(AnyType)
AnyRankedTensor = ranked_tensor_of(AnyType)
AnyMemRef = memref_of(AnyType)
AnyUnrankedMemRef = container_of(UnrankedMemRefType, "unranked.memref", AnyType, "builtin.unranked_memref")
AnyRankedOrUnrankedMemRef = container_of((MemRefType, UnrankedMemRefType), "ranked or unranked memref", AnyType, "")
AnyShaped = Constraint("shaped of any type values", lambda type: type.scalar is not type)
