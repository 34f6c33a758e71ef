"""For native code: any transfer becomes accesses to rows, guarded at the edges; printing becomes loops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from pyopt.conversions.vector.lanes import Lanes, Position, can_unroll, positions
from pyopt.dialects import memref, vector
from pyopt.dialects.vector import vector_type
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import I1
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: A transfer of more rows becomes loops over a temporary buffer.
_MAX_UNROLLED_ROWS = 64


def lower_transfers_and_prints(root: Op) -> None:
    for op in root.walk():
        if isinstance(op, vector.TransferRead | vector.TransferWrite):
            _lower_transfer(op, LoopBuilder.preceding(op))
        elif isinstance(op, vector.Print):
            _print_elements(op, LoopBuilder.preceding(op))


class _Transfer:
    """Accessing memory gives a list of one value for a read, and an empty list for a write."""

    def __init__(self, op: vector.TransferRead | vector.TransferWrite, b: LoopBuilder, type: VectorType) -> None:
        self.op, self.b, self.lanes, self.type = op, b, Lanes(b), type
        #: The memref's dimension for each of the vector's; None where it is broadcast.
        self.dims = op.permutation_map.dim_positions
        self.padding = [op.padding] if isinstance(op, vector.TransferRead) else []
        self.is_by_element = not type.rank or isinstance(op.base.type.scalar, VectorType)
        #: The dimensions that are taken one step at a time.
        self.outer_shape = type.shape[: len(self.dims) if self.is_by_element else -1]

    def locate(self, offsets: Sequence[Mixed]) -> tuple[list[Value], Value | None]:
        """The indices at these offsets along the first vector dimensions, and whether those are in bounds."""
        b, indices, inside = self.b, list(self.op.indices), None
        for dim, offset, in_bounds in zip(self.dims, offsets, self.op.in_bounds, strict=False):
            if dim is not None:
                indices[dim] = b.add(indices[dim], offset)
                if not in_bounds:
                    inside = self.lanes.both(inside, b.compare("slt", indices[dim], b.size(self.op.base, dim)))
        return indices, inside

    def mask_of_row(self, mask: Value, at: Position) -> Value:
        """The mask has its dimensions in the memref's order, and none for those that are broadcast."""
        order = sorted((dim, index) for index, dim in enumerate(self.dims) if dim is not None)
        lanes = [tuple((*at, lane)[index] for _, index in order) or (0,) for lane in range(self.type.shape[-1])]
        return self.lanes.row([(mask, position) for position in lanes])

    def access_element(self, indices: Sequence[Value], value: Value | None) -> list[Value]:
        access = memref.Store(value, self.op.base, indices) if value else memref.Load(self.op.base, indices)
        return list(self.b.insert(access).results)

    def access_row(self, at: Sequence[Mixed], mask: Value | None, row: Value | None) -> Sequence[Value]:
        base, b, length = self.op.base, self.b, self.type.shape[-1]
        padding = [self.lanes.splat(scalar, length) for scalar in self.padding]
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
                new: Op = vector.MaskedStore(base, indices, mask, row) if mask else vector.Store(row, base, indices)
            elif mask:
                new = vector.MaskedLoad(base, indices, mask, padding[0], padding[0].type)
            else:
                new = vector.Load(base, indices, padding[0].type)
            return b.insert(new).results

        return b.guarded(inside, access, padding)

    def access_lane(
        self, offsets: Sequence[Mixed], mask: Value | None, row: Value | None, read: Sequence[Value]
    ) -> Sequence[Value]:
        b, lane = self.b, offsets[-1:]
        indices, inside = self.locate(offsets)
        inside = self.lanes.both(inside, b.emit(vector.Extract.build(mask, lane)) if mask else None)
        written = b.emit(vector.Extract.build(row, lane)) if row else None
        elements = b.guarded(inside, lambda: self.access_element(indices, written), self.padding)
        return [
            b.emit(vector.Insert.build(element, so_far, lane)) for element, so_far in zip(elements, read, strict=True)
        ]

    def access_part(self, at: Sequence[Mixed], mask: Value | None, value: Value | None) -> Sequence[Value]:
        """A row or, where the memref holds vectors or just one number is meant, one of its elements."""
        if not self.is_by_element:
            return self.access_row(at, mask, value)
        indices, inside = self.locate(at)
        return self.b.guarded(inside, lambda: self.access_element(indices, value), self.padding)

    def unroll(self, written: Value | None) -> list[Value]:
        lanes, mask, depth = self.lanes, self.op.mask, len(self.outer_shape)
        parts = {
            at: self.access_part(at, mask and self.mask_of_row(mask, at), written and lanes.part(written, at))
            for at in positions(self.outer_shape)
        }
        return [] if written else [lanes.assemble(self.type, lambda at: (parts[at[:depth]][0], at[depth:]))]

    def loop(self, written: Value | None) -> list[Value]:
        """Only in memory can a loop choose a row. It is on the heap, as the transfer may itself be in a loop."""
        b, mask, mask_type = self.b, self.op.mask, self.type.with_element(I1)
        parts, whole = self.temporary(self.type)
        if written:
            b.insert(memref.Store(written, whole, []))
        masks = None
        if mask:
            masks, whole_mask = self.temporary(mask_type)
            b.insert(memref.Store(self.lanes.from_rows(mask_type, partial(self.mask_of_row, mask)), whole_mask, []))
        with b.before(self.op):
            at = [b.enter_for(0, size) for size in self.outer_shape]
            mask_row, part = masks and b.emit(memref.Load(masks, at)), written and b.emit(memref.Load(parts, at))
            for read in self.access_part(at, mask_row, part):
                b.insert(memref.Store(read, parts, at))
        results = [] if written else [b.emit(memref.Load(whole, []))]
        for buffer in filter(None, (parts, masks)):
            b.insert(memref.Dealloc(buffer))
        return results

    def temporary(self, type: VectorType) -> tuple[Value, Value]:
        """A buffer of the parts of a vector, and a view of it that holds the whole."""
        part = type.with_shape(type.shape[len(self.outer_shape) :])
        parts = self.b.emit(memref.Alloc(MemRefType(self.outer_shape, part)))
        return parts, self.b.emit(vector.TypeCast(parts, MemRefType((), type)))


def _lower_transfer(op: vector.TransferRead | vector.TransferWrite, b: LoopBuilder) -> None:
    type = vector_type(op.result if isinstance(op, vector.TransferRead) else op.value)
    element, written = op.base.type.scalar, op.value if isinstance(op, vector.TransferWrite) else None
    element_shape = element.shape if isinstance(element, VectorType) else ()
    if element.scalar is not type.element or type.shape[len(op.in_bounds) :] != element_shape:
        return
    if isinstance(op.base.type, MemRefType) and not isinstance(op.parent, vector.Mask) and can_unroll(op):
        transfer = _Transfer(op, b, type)
        is_small = math.prod(transfer.outer_shape) <= _MAX_UNROLLED_ROWS
        b.replace(op, transfer.unroll(written) if is_small else transfer.loop(written))


def _print_elements(op: vector.Print, b: LoopBuilder) -> None:
    """( ( 1, 2 ), ( 3, 4 ) )"""
    if op.source is None or not isinstance(op.source.type, VectorType) or not can_unroll(op):
        return
    shape, type = shape_of(op.source) or (1,), op.source.type
    flat = op.source if type.rank == 1 else b.emit(vector.ShapeCast(op.source, type.with_shape([type.element_count])))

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
