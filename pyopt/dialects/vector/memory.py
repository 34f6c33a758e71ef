"""Loads and stores of whole vectors: plain, masked, gathered and compressed."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.vector.common import (
    Maskable,
    MaskVector,
    RankedVector,
    dimensions,
    fixed_length,
    nonempty_vector_of,
    vector_type,
)
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.constraints import AnyInteger, AnyMemRef, AnyRankedTensor, AnyShaped, AnyVector, Index
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalResult,
    Property,
    Result,
    operand,
    operands,
    optional_result,
    prop,
    result,
)
from pyopt.ir.declare.kinds import ALIGNMENT, BOOL
from pyopt.ir.effects import Effect, EffectKind
from pyopt.ir.shaped import MemRefType, ShapedType, TensorType, VectorType

_TensorOrMemRef = AnyShaped.where("Tensor or MemRef of any type values", lambda type: not isinstance(type, VectorType))
_IndexVector = nonempty_vector_of(AnyInteger | Index)


def effect_on(base: Value, kind: EffectKind) -> list[Effect]:
    """None on a tensor, which is a value."""
    return [] if isinstance(base.type, TensorType) else [Effect(kind, base)]


def verify_written_result(op: Op, base: Value) -> None:
    if types_of(op.results) != ((base.type,) if isinstance(base.type, TensorType) else ()):
        raise op.error("expected a result of the destination's type for a tensor, and none for a memref")


def _verify_base(op: Op, base: Value, indices: Sequence[Value], vector: Value, role: str) -> None:
    if not isinstance(base.type, ShapedType):
        raise op.error("requires base to be a memref or ranked tensor type")
    if base.type.element is not vector.type.scalar:
        raise op.error(f"base and {role} element type should match")
    if len(indices) != base.type.rank:
        raise op.error(f"requires {base.type.rank} indices")


def _verify_plain_access(op: Load | Store, vector: VectorType, role: str, too_flat: str) -> None:
    base = op.base.type
    assert isinstance(base, MemRefType)
    is_one_element = not vector.is_scalable and vector.element_count == 1
    if not is_one_element and not (base.strided and base.strided.strides[-1:] in ((), (1,))):
        raise op.error("most minor memref dim must have unit stride")
    if base.rank < vector.rank:
        raise op.error(too_flat)
    if isinstance(base.element, VectorType) and base.element is not vector:
        raise op.error(f"base memref and {role} vector types should match")
    if base.element.scalar is not vector.element:
        raise op.error(f"base and {role} element type{'s' * (role == 'result')} should match")
    if len(op.indices) != base.rank:
        raise op.error(f"requires {base.rank} indices")


class Load(Op, name="vector.load"):
    base: Operand = operand(AnyMemRef, effect="read")
    indices: Operands = operands(Index)
    result: Result = result(AnyVector)
    nontemporal: Property[bool] = prop(BOOL, default=False, stored=False)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"

    def verify(self) -> None:
        too_flat = "destination memref has lower rank than the result vector"
        _verify_plain_access(self, vector_type(self.result), "result", too_flat)


class Store(Op, name="vector.store"):
    value: Operand = operand(AnyVector)
    base: Operand = operand(AnyMemRef, effect="write")
    indices: Operands = operands(Index)
    nontemporal: Property[bool] = prop(BOOL, default=False, stored=False)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)"

    def verify(self) -> None:
        too_flat = "source memref has lower rank than the vector to store"
        _verify_plain_access(self, vector_type(self.value), "valueToStore", too_flat)


class LoadUnderMask(Op):
    base: Operand = operand(AnyMemRef, effect="read")
    indices: Operands = operands(Index)
    mask: Operand = operand(MaskVector)
    pass_thru: Operand = operand(RankedVector)
    result: Result = result(RankedVector)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = """$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)"""

    def verify(self) -> None:
        _verify_base(self, self.base, self.indices, self.result, "result")
        if dimensions(self.result.type) != dimensions(self.mask.type):
            noun = "shape" if isinstance(self, MaskedLoad) else "dim"
            raise self.error(f"expected result {noun} to match mask {noun}")
        if self.pass_thru.type is not self.result.type:
            raise self.error("expected pass_thru of same type as result type")


class StoreUnderMask(Op):
    base: Operand = operand(AnyMemRef, effect="write")
    indices: Operands = operands(Index)
    mask: Operand = operand(MaskVector)
    value: Operand = operand(RankedVector)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` type($value)"

    def verify(self) -> None:
        _verify_base(self, self.base, self.indices, self.value, "valueToStore")
        if dimensions(self.value.type) != dimensions(self.mask.type):
            noun = "shape" if isinstance(self, MaskedStore) else "dim"
            raise self.error(f"expected valueToStore {noun} to match mask {noun}")


class MaskedLoad(LoadUnderMask, name="vector.maskedload"): ...


class MaskedStore(StoreUnderMask, name="vector.maskedstore"): ...


class ExpandLoad(LoadUnderMask, name="vector.expandload"):
    mask: Operand = operand(fixed_length(MaskVector))


class CompressStore(StoreUnderMask, name="vector.compressstore"):
    mask: Operand = operand(fixed_length(MaskVector))


def _verify_lanes(op: Gather | Scatter, vector: Value, role: str) -> None:
    _verify_base(op, op.base, op.offsets, vector, role)
    for noun, other in (("indices", op.indices), ("mask", op.mask)):
        if dimensions(other.type) != dimensions(vector.type):
            raise op.error(f"expected {role} dim to match {noun} dim")


class Gather(Maskable, name="vector.gather"):
    base: Operand = operand(_TensorOrMemRef)
    offsets: Operands = operands(Index)
    indices: Operand = operand(_IndexVector)
    mask: Operand = operand(MaskVector)
    pass_thru: Operand = operand(RankedVector)
    result: Result = result(RankedVector)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = """$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)"""

    @property
    def takes_passthru(self) -> bool:
        return True

    def effects(self) -> Sequence[Effect]:
        return effect_on(self.base, "read")

    def verify(self) -> None:
        _verify_lanes(self, self.result, "result")
        if self.pass_thru.type is not self.result.type:
            raise self.error("expected pass_thru of same type as result type")


class Scatter(Op, name="vector.scatter"):
    base: Operand = operand(_TensorOrMemRef)
    offsets: Operands = operands(Index)
    indices: Operand = operand(_IndexVector)
    mask: Operand = operand(MaskVector)
    value: Operand = operand(RankedVector)
    result: OptionalResult = optional_result(AnyRankedTensor, default=None)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    syntax = """$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value attr-dict
                `:` type($base) `,` type($indices) `,` type($mask) `,` type($value) (`->` type($result)^)?"""

    def effects(self) -> Sequence[Effect]:
        return effect_on(self.base, "write")

    def verify(self) -> None:
        _verify_lanes(self, self.value, "valueToStore")
        verify_written_result(self, self.base)
