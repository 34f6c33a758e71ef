"""Asking for a tensor's shape, and giving its elements another shape or type."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.reassociation import CollapseLike, ExpandLike, Reassociating, Reassociation, collapsed_shape
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import (
    AnyFloat,
    AnyInteger,
    AnyTensor,
    Index,
    SignlessIntegerOrIndex,
    of_rank,
    tensor_of,
)
from pyopt.ir.declare.fields import Operand, Result, inferred, operand, result
from pyopt.ir.shaped import DYNAMIC, TensorType, compatible_shapes, knows_as_much
from pyopt.ir.types import NumberType, Type

_NumberTensor = tensor_of(
    (AnyInteger | AnyFloat).named("signless integer or unsigned integer or signed integer or floating-point")
)


def type_of(tensor: Value) -> TensorType:
    """The type of a value that is known to be a ranked tensor."""
    assert isinstance(tensor.type, TensorType)
    return tensor.type


def is_at_least_as_static(source: Type, target: Type) -> bool:
    """Whether both are ranked and alike, but for sizes that only `source` knows."""
    if not (isinstance(source, TensorType) and isinstance(target, TensorType)):
        return False
    if (source.rank, source.element, source.encoding) != (target.rank, target.element, target.encoding):
        return False
    return knows_as_much(source.shape, target.shape)


class NamedResult(Op):
    """A pure op whose result is printed with a name: by default, the op's own."""

    pure = True
    result_stem = ""

    def result_name(self, index: int) -> str:
        return self.result_stem or self.name.partition(".")[2]


class Dim(DimLike, name="tensor.dim"):
    source: Operand = operand(
        AnyTensor.where(
            "non-0-ranked or unranked tensor", lambda type: not isinstance(type, TensorType) or type.rank > 0
        )
    )


class Rank(NamedResult, name="tensor.rank"):
    tensor: Operand = operand(AnyTensor)
    result: Result = inferred(Index)
    syntax = "$tensor attr-dict `:` type($tensor)"


class Cast(NamedResult, CastLike, name="tensor.cast"):
    source: Operand = operand(AnyTensor)
    result: Result = result(AnyTensor, name="dest")
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return source.scalar is target.scalar and compatible_shapes(source, target)

    @property
    def only_forgets(self) -> bool:
        return is_at_least_as_static(self.source.type, self.result.type)

    @property
    def only_refines(self) -> bool:
        return is_at_least_as_static(self.result.type, self.source.type)


class Bitcast(CastLike, name="tensor.bitcast"):
    source: Operand = operand(_NumberTensor)
    result: Result = result(_NumberTensor, name="dest")
    syntax = "$source attr-dict `:` type($source) `to` type($result)"
    pure = True

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        widths = {type.scalar.bits for type in (source, target) if isinstance(type.scalar, NumberType)}
        return len(widths) == 1 and compatible_shapes(source, target)


class Reshape(NamedResult, name="tensor.reshape"):
    source: Operand = operand(AnyTensor)
    shape: Operand = operand(of_rank(tensor_of(SignlessIntegerOrIndex), 1))
    result: Result = result(AnyTensor)
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"

    def verify(self) -> None:
        source, target, (length,) = self.source.type, self.result.type, type_of(self.shape).shape
        if source.scalar is not target.scalar:
            raise self.error("element types of source and destination tensor types should be the same")
        if not isinstance(target, TensorType):
            return
        is_static = isinstance(source, TensorType) and source.is_static and target.is_static
        if is_static and type_of(self.source).element_count != target.element_count:
            raise self.error("source and destination tensor should have the same number of elements")
        if length == DYNAMIC:
            raise self.error("cannot use shape operand with dynamic length to reshape to statically-ranked tensor type")
        if length != target.rank:
            raise self.error("length of shape operand differs from the result's tensor rank")


def _verify_reassociation(op: Reassociating, expanded: Type, collapsed: Type) -> None:
    if not (isinstance(expanded, TensorType) and isinstance(collapsed, TensorType)):
        raise op.error("expected ranked tensors")
    groups = op.reassociation
    if expanded.rank < collapsed.rank:
        raise op.error(
            f"expected the expanded type, '{expanded}' to have a higher (or same) rank "
            f"than the collapsed type, '{collapsed}'."
        )
    if collapsed.rank != len(groups):
        raise op.error(
            f"expected collapsed rank ({collapsed.rank}) to equal the number of reassociation maps ({len(groups)})."
        )
    if groups and (rank := max(dim for group in groups for dim in (0, *group)) + 1) != expanded.rank:
        raise op.error(
            "expected reassociation map #0 to have size equal to "
            f"the expanded rank ({expanded.rank}), but it is  {rank}."
        )
    start = 0
    for position, group in enumerate(groups):
        if not group or group != tuple(range(start, start + len(group))):
            raise op.error(f"expected reassociation map #{position} to be valid and contiguous.")
        start += len(group)
    for dim, (size, actual) in enumerate(zip(collapsed_shape(expanded.shape, groups), collapsed.shape, strict=True)):
        if size != actual:
            dynamic = "dynamic since one or more of the corresponding dimensions in the expanded type is dynamic"
            expected = dynamic if size == DYNAMIC else f"static value of {size}"
            raise op.error(f"expected dimension {dim} of collapsed type to be {expected}")
    if expanded.element is not collapsed.element:
        wanted = TensorType(collapsed.shape, expanded.element)
        raise op.error(f"expected collapsed type to be '{wanted}', but got '{collapsed}'")


class ExpandShape(ExpandLike, NamedResult, name="tensor.expand_shape"):
    source: Operand = operand(AnyTensor, name="src")
    result: Result = result(AnyTensor)
    result_stem = "expanded"

    @staticmethod
    def build(source: Value, groups: Reassociation, sizes: Sequence[Mixed], type: Type | None = None) -> ExpandShape:
        type = type or type_of(source).with_shape(static_part(sizes))
        return ExpandShape(source, groups, dynamic_part(sizes), static_part(sizes), type)

    def verify(self) -> None:
        if isinstance(type := self.result.type, TensorType):
            if len(self.static_output_shape) != type.rank:
                raise self.error(
                    f"expected number of static shape dims to be equal to the output rank ({type.rank}) "
                    f"but found {len(self.static_output_shape)} inputs instead"
                )
            self.verify_output_counts()
        _verify_reassociation(self, self.result.type, self.source.type)


class CollapseShape(CollapseLike, NamedResult, name="tensor.collapse_shape"):
    source: Operand = operand(AnyTensor, name="src")
    result: Result = result(AnyTensor)
    result_stem = "collapsed"

    @staticmethod
    def build(source: Value, groups: Reassociation) -> CollapseShape:
        type = type_of(source)
        return CollapseShape(source, groups, TensorType(collapsed_shape(type.shape, groups), type.element))

    def verify(self) -> None:
        if not all(self.reassociation):
            raise self.error("reassociation indices must not be empty")
        _verify_reassociation(self, self.source.type, self.result.type)
