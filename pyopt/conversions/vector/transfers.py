"""`--convert-vector-to-scf`: transfers become accesses to rows, guarded at the edges; printing becomes loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.vector.lanes import Lanes, Position, can_unroll, positions, shape_of
from pyopt.dialects import memref, vector
from pyopt.dialects.vector import vector_type
from pyopt.ir.control_flow import LoopRange
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import I1
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.loop_builder import LoopBuilder

_transfers = PatternSet()


def convert_vector_to_scf(root: Op, *, full_unroll: bool = False) -> None:
    for op in root.walk():
        any(pattern(op, LoopBuilder.preceding(op)) for pattern in _transfers.for_class(type(op)))


class _Transfer:
    """Accessing memory gives a list of one value for a read, and an empty list for a write."""

    def __init__(self, op: vector.TransferRead | vector.TransferWrite, b: LoopBuilder, type: VectorType) -> None:
        self.op, self.b, self.lanes, self.type = op, b, Lanes(b), type
        #: The memref's dimension for each of the vector's; None where it is broadcast.
        self.dims = op.permutation_map.dim_positions
        self.padding = [op.padding] if isinstance(op, vector.TransferRead) else []

    def locate(self, offsets: Sequence[int | Value]) -> tuple[list[Value], Value | None]:
        """The indices at these offsets along the first vector dimensions, and whether those are in bounds."""
        b, indices, inside = self.b, list(self.op.indices), None
        for dim, offset, in_bounds in zip(self.dims, offsets, self.op.in_bounds, strict=False):
            if dim is not None:
                indices[dim] = b.add(indices[dim], offset)
                if not in_bounds:
                    inside = self.lanes.both(inside, b.compare("slt", indices[dim], b.size(self.op.base, dim)))
        return indices, inside

    def mask_of_row(self, at: Position) -> Value | None:
        if self.op.mask is None:
            return None
        order = sorted((dim, index) for index, dim in enumerate(self.dims) if dim is not None)
        lanes = [tuple((*at, lane)[index] for _, index in order) or (0,) for lane in range(self.type.shape[-1])]
        return self.lanes.row([(self.op.mask, position) for position in lanes])

    def access_element(self, indices: Sequence[Value], value: Value | None) -> list[Value]:
        access = memref.Store(value, self.op.base, indices) if value else memref.Load(self.op.base, indices)
        return list(self.b.insert(access).results)

    def access_row(self, at: Position, row: Value | None) -> Sequence[Value]:
        base, b, length = self.op.base, self.b, self.type.shape[-1]
        mask, padding = self.mask_of_row(at), [self.lanes.splat(scalar, length) for scalar in self.padding]
        assert isinstance(base.type, MemRefType)
        layout = base.type.strided
        if self.dims[-1] != base.type.rank - 1 or not (layout and layout.strides[-1] == 1) or self.type.element is I1:
            return b.loop(
                LoopRange(0, length, 1), padding, lambda lane, rows: self.access_lane((*at, lane), mask, row, rows)
            )
        indices, inside = self.locate(at)
        if not self.op.in_bounds[-1]:
            remaining = b.sub(b.size(base, base.type.rank - 1), indices[-1])
            mask = self.lanes.both(mask, self.lanes.below(remaining, length))

        def access() -> Sequence[Value]:
            if row:
                return b.insert(
                    vector.MaskedStore(base, indices, mask, row) if mask else vector.Store(row, base, indices)
                ).results
            type = padding[0].type
            return [
                b.emit(
                    vector.MaskedLoad(base, indices, mask, padding[0], type)
                    if mask
                    else vector.Load(base, indices, type)
                )
            ]

        return b.guarded(inside, access, padding)

    def access_lane(
        self, offsets: Sequence[int | Value], mask: Value | None, row: Value | None, read: Sequence[Value]
    ) -> Sequence[Value]:
        b, lane = self.b, offsets[-1:]
        indices, inside = self.locate(offsets)
        inside = self.lanes.both(inside, b.emit(vector.Extract.build(mask, lane)) if mask else None)
        written = b.emit(vector.Extract.build(row, lane)) if row else None
        elements = b.guarded(inside, lambda: self.access_element(indices, written), self.padding)
        return [
            b.emit(vector.Insert.build(element, so_far, lane)) for element, so_far in zip(elements, read, strict=True)
        ]

    def access_part(self, at: Position, value: Value | None) -> Sequence[Value]:
        """One element of the memref, which may itself be a vector."""
        indices, inside = self.locate(at)
        return self.b.guarded(inside, lambda: self.access_element(indices, value), self.padding)

    @property
    def is_by_element(self) -> bool:
        return not self.type.rank or isinstance(self.op.base.type.scalar, VectorType)


def _can_lower(op: vector.TransferRead | vector.TransferWrite, type: VectorType) -> bool:
    element = op.base.type.scalar
    whole_elements = element.scalar is type.element and type.shape[len(op.in_bounds) :] == getattr(element, "shape", ())
    return (
        isinstance(op.base.type, MemRefType)
        and whole_elements
        and not isinstance(op.parent, vector.Mask)
        and can_unroll(op)
    )


@_transfers(vector.TransferRead)
def read_rows(op: vector.TransferRead, b: LoopBuilder) -> bool:
    type = vector_type(op.result)
    if not _can_lower(op, type):
        return False
    transfer = _Transfer(op, b, type)
    if transfer.is_by_element:
        outer = len(transfer.dims)
        parts = {at: transfer.access_part(at, None)[0] for at in positions(type.shape[:outer])}
        b.replace(op, transfer.lanes.assemble(type, lambda at: (parts[at[:outer]], at[outer:])))
    else:
        b.replace(op, transfer.lanes.from_rows(type, lambda at: transfer.access_row(at, None)[0]))
    return True


@_transfers(vector.TransferWrite)
def write_rows(op: vector.TransferWrite, b: LoopBuilder) -> bool:
    type = vector_type(op.value)
    if not _can_lower(op, type):
        return False
    transfer = _Transfer(op, b, type)
    access = transfer.access_part if transfer.is_by_element else transfer.access_row
    for at in positions(type.shape[: len(transfer.dims) if transfer.is_by_element else -1]):
        access(at, transfer.lanes.part(op.value, at))
    b.erase(op)
    return True


@_transfers(vector.Print)
def print_elements(op: vector.Print, b: LoopBuilder) -> bool:
    """( ( 1, 2 ), ( 3, 4 ) )"""
    if op.source is None or not isinstance(op.source.type, VectorType) or not can_unroll(op):
        return False
    shape, type = shape_of(op.source) or (1,), op.source.type
    flat = (
        op.source
        if type.rank == 1
        else b.emit(vector.ShapeCast(op.source, VectorType((type.element_count,), type.element)))
    )

    def print_part(number: Value, depth: int) -> None:
        if depth == len(shape):
            b.insert(vector.Print(b.emit(vector.Extract.build(flat, [number])), "no_punctuation"))
            return

        def print_item(index: Value, carried: Sequence[Value]) -> Sequence[Value]:
            is_later = b.compare("ne", index, 0)
            b.guarded(is_later, lambda: b.insert(vector.Print(None, "comma")).results)
            print_part(b.add(b.mul(number, shape[depth]), index), depth + 1)
            return ()

        b.insert(vector.Print(None, "open"))
        b.loop(LoopRange(0, shape[depth], 1), (), print_item)
        b.insert(vector.Print(None, "close"))

    print_part(b.value(0), 0)
    b.replace_with(op, vector.Print(None, op.punctuation))
    return True
