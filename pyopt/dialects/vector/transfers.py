"""Reads and writes of a vector through a permutation, with padding past the edges."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.vector.common import UNIT_DIM, Maskable, MaskVector, dimensions, vector_type, vector_with
from pyopt.dialects.vector.memory import effect_on, verify_written_result
from pyopt.dialects.vector.shapes import minor_bits
from pyopt.interfaces.destination import DestinationStyle
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, DictionaryAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyRankedTensor, AnyShaped, AnyVector, Index
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    OptionalResult,
    Property,
    Result,
    operand,
    operands,
    optional_operand,
    optional_result,
    prop,
    result,
)
from pyopt.ir.declare.kinds import AFFINE_MAP, BOOL, ArrayKind
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import MemRefType, ShapedType, TensorType, VectorType
from pyopt.ir.types import I1, INDEX, Type
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer

_BOOL_ARRAY = ArrayKind("1-bit boolean array attribute", BOOL)


def minor_identity(dim_count: int, result_count: int) -> AffineMap:
    """The map that selects the last dimensions, in order."""
    return AffineMap.selecting(range(dim_count - result_count, dim_count), dim_count)


def is_minor_identity(map: AffineMap) -> bool:
    return map.dim_positions == tuple(range(map.dim_count - len(map.results), map.dim_count))


def _mask_type(vector: VectorType, permutation: AffineMap) -> VectorType:
    """A mask has the vector's dimensions in the order of memory, without those that are broadcast."""
    pairs = zip(permutation.dim_positions, dimensions(vector), strict=False)
    return vector_with([size for _, size in sorted(pair for pair in pairs if pair[0] is not None)] or [UNIT_DIM], I1)


def _verify_transfer(op: Transfer, vector: VectorType) -> None:
    base, permutation = op.base.type, op.permutation_map
    if not isinstance(base, MemRefType | TensorType):
        raise op.error("requires source to be a memref or ranked tensor type")
    if len(op.indices) != base.rank:
        raise op.error(f"requires {base.rank} indices")
    if "masked" in op.attributes:
        raise op.error("masked attribute has been removed. Use in_bounds instead.")
    holds_vectors = isinstance(base.element, VectorType)
    if minor_bits(vector) % max(minor_bits(base.element), 1):
        unit = "minor 1-D vector of the source" if holds_vectors else "source element type"
        raise op.error(
            f"requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the {unit}"
        )
    if (rank := vector.rank - len(dimensions(base.element))) < 0:
        raise op.error("requires source vector element and vector result ranks to match.")
    if len(permutation.results) != rank:
        raise op.error("requires a permutation_map with result dims of the same rank as the vector type")
    if holds_vectors and op.mask:
        raise op.error("does not support masks with vector element type")
    if permutation.symbol_count:
        raise op.error("requires permutation_map without symbols")
    if permutation.dim_count != base.rank:
        raise op.error("requires a permutation_map with input dims of the same rank as the source type")
    if op.mask and op.mask.type is not op.mask_type:
        raise op.error(f"inferred mask type ('{op.mask_type}') and mask operand type ('{op.mask.type}') don't match")
    if len(op.in_bounds) != rank:
        sizes = f"{permutation} vs inBounds of size: {len(op.in_bounds)}"
        raise op.error(f"expects the in_bounds attr of same rank as permutation_map results: {sizes}")
    dims = [result for result in permutation.results if result.constant != 0]
    if not all(isinstance(result, AffineDim) for result in dims):
        raise op.error(
            "requires a projected permutation_map (at most one dim or the zero constant can appear in each result)"
        )
    if len(set(dims)) != len(dims):
        raise op.error("requires a permutation_map that is a permutation (found one dim used more than once)")


class _ParsedTransfer:
    """What follows the operands of either op: `, %mask {attributes} : type, type`."""

    def __init__(self, p: Parser, vector_first: bool) -> None:
        mask = p.operand() if p.accept(",") else None
        attributes = p.attr_dict()
        start = p.position
        p.expect(":")
        if len(types := p.types()) != 2:
            raise p.error("requires two types", start)
        base, vector = types[::-1] if vector_first else types
        if not isinstance(base, MemRefType | TensorType):
            raise p.error("requires memref or ranked tensor type", start)
        if not isinstance(vector, VectorType):
            raise p.error("requires vector type", start)
        self.base: ShapedType = base
        self.vector = vector
        self.permutation = _permutation(p, attributes, base, vector, start)
        self.in_bounds = (False,) * len(self.permutation.results)
        self.mask = self._resolve_mask(p, mask, start) if mask else None

    def _resolve_mask(self, p: Parser, mask: ValueRef, start: int) -> Value:
        if isinstance(self.base.element, VectorType):
            raise p.error("does not support masks with vector element type", mask.position)
        if self.vector.rank != len(self.permutation.results):
            raise p.error("expected the same rank for the vector and the results of the permutation map", start)
        return p.resolve(mask, _mask_type(self.vector, self.permutation))


def _permutation(p: Parser, attributes: DictionaryAttr, base: ShapedType, vector: VectorType, start: int) -> AffineMap:
    if isinstance(given := attributes.get("permutation_map"), AffineMap):
        return given
    rank = vector.rank - len(dimensions(base.element))
    if base.rank < rank:
        raise p.error("expected a custom permutation_map when rank(source) != rank(destination)", start)
    return minor_identity(base.rank, max(rank, 0))


def _print_tail(p: Printer, op: Transfer, types: Sequence[Type]) -> None:
    permutation = op.permutation_map
    shown: dict[str, Attribute] = dict(op.attributes)
    if any(op.in_bounds):
        shown["in_bounds"] = op.properties["in_bounds"]
    if not is_minor_identity(permutation):
        shown["permutation_map"] = permutation
    p.write(f"{f', {p.value(op.mask)}' if op.mask else ''}{p.dictionary(shown.items())} : {p.types(types)}")


class TransferRead(Maskable, name="vector.transfer_read"):
    base: Operand = operand(AnyShaped)
    indices: Operands = operands(Index)
    padding: Operand = operand()
    permutation_map: Property[AffineMap] = prop(AFFINE_MAP)
    in_bounds: Property[tuple[bool, ...]] = prop(_BOOL_ARRAY)
    result: Result = result(AnyVector)
    mask: OptionalOperand = optional_operand(MaskVector, default=None)

    @property
    def mask_type(self) -> VectorType:
        return _mask_type(vector_type(self.result), self.permutation_map)

    @property
    def takes_passthru(self) -> bool:
        return True

    def effects(self) -> Sequence[Effect]:
        return effect_on(self.base, "read")

    def is_speculatable(self) -> bool:
        return not self.effects()

    def verify(self) -> None:
        _verify_transfer(self, vector_type(self.result))
        element, padding = self.base.type.scalar, self.padding.type
        if isinstance(element, VectorType):
            if padding is not element:
                raise self.error("requires source element type and padding type to match.")
        elif not padding.is_vector_element:
            raise self.error("requires valid padding vector elemental type")
        elif padding is not element:
            raise self.error("requires formal padding and source of the same elemental type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        base, indices = p.operand(), p.operands("[]")
        p.expect(",")
        padding, rest = p.operand(), _ParsedTransfer(p, vector_first=False)
        return cls(
            p.resolve(base, rest.base),
            p.resolve_all(indices, INDEX),
            p.resolve(padding, rest.base.element),
            rest.permutation,
            rest.in_bounds,
            rest.vector,
            rest.mask,
        )

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.base)}[{p.values(self.indices)}], {p.value(self.padding)}")
        _print_tail(p, self, [self.base.type, self.result.type])


class TransferWrite(Maskable, DestinationStyle, name="vector.transfer_write"):
    value: Operand = operand(AnyVector)
    base: Operand = operand(AnyShaped)
    indices: Operands = operands(Index)
    permutation_map: Property[AffineMap] = prop(AFFINE_MAP)
    in_bounds: Property[tuple[bool, ...]] = prop(_BOOL_ARRAY)
    result: OptionalResult = optional_result(AnyRankedTensor, default=None)
    mask: OptionalOperand = optional_operand(MaskVector, default=None)

    @property
    def destination_positions(self) -> range:
        return range(1, 2)

    @property
    def mask_type(self) -> VectorType:
        return _mask_type(vector_type(self.value), self.permutation_map)

    def effects(self) -> Sequence[Effect]:
        return effect_on(self.base, "write")

    def is_speculatable(self) -> bool:
        return not self.effects()

    def verify(self) -> None:
        if any(result.constant == 0 for result in self.permutation_map.results):
            raise self.error("should not have broadcast dimensions")
        _verify_transfer(self, vector_type(self.value))
        verify_written_result(self, self.base)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        value = p.operand()
        p.expect(",")
        base, indices, rest = p.operand(), p.operands("[]"), _ParsedTransfer(p, vector_first=True)
        return cls(
            p.resolve(value, rest.vector),
            p.resolve(base, rest.base),
            p.resolve_all(indices, INDEX),
            rest.permutation,
            rest.in_bounds,
            rest.base if isinstance(rest.base, TensorType) else None,
            rest.mask,
        )

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.value)}, {p.value(self.base)}[{p.values(self.indices)}]")
        _print_tail(p, self, [self.value.type, self.base.type])


Transfer = TransferRead | TransferWrite


def moved_by(op: Transfer) -> Value:
    return op.result if isinstance(op, TransferRead) else op.value


def transferred_type(op: Transfer) -> VectorType:
    return vector_type(moved_by(op))
