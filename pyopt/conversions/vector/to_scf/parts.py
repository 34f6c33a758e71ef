"""A transfer becomes transfers of one dimension less: in a loop over a buffer, or one after the other."""

from __future__ import annotations

import math

from pyopt.conversions.vector.limits import check_size
from pyopt.conversions.vector.pieces import part
from pyopt.conversions.vector.to_scf.steps import (
    Values,
    first_dim,
    if_inside,
    indices_at,
    loop,
    mask_goes_on,
    part_type,
    transfer_of_part,
)
from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.transfers import Transfer, transferred_type
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.rewrite.rewriter import Rewriter


class _Strategy:
    def __init__(self, target_rank: int, takes_tensors: bool) -> None:
        self.target_rank, self.takes_tensors = target_rank, takes_tensors

    def takes(self, op: Transfer) -> bool:
        type = transferred_type(op)
        if type.rank <= self.target_rank or type.scalable[0] or isinstance(op.parent, vector.Mask):
            return False
        return op.base.type.scalar is type.element and (self.takes_tensors or isinstance(op.base.type, MemRefType))


class ByUnrolling(_Strategy):
    def __init__(self, target_rank: int, takes_tensors: bool) -> None:
        super().__init__(target_rank, takes_tensors)
        #: Each puts a part into a vector that holds padding there, so the parts of that part can go there too.
        self._insertions: set[Op] = set()

    def lower(self, op: Transfer, b: Rewriter) -> bool:
        if not self.takes(op):
            return False
        shape = transferred_type(op).shape
        check_size(op, math.prod(shape[: len(shape) - self.target_rank]))
        if isinstance(op, vector.TransferRead):
            self._read(op, b)
        else:
            self._write(op, b)
        return True

    @staticmethod
    def _mask_at(b: Rewriter, op: Transfer, step: int) -> Value | None:
        if not (op.mask and mask_goes_on(op)):
            return None
        return op.mask if first_dim(op) is None else part(b, op.mask, step)

    def _read(self, op: vector.TransferRead, b: Rewriter) -> None:
        users = [user for user, _ in op.result.uses]
        outer = users[0] if len(users) == 1 and users[0] in self._insertions else None
        assert isinstance(outer, vector.Insert | None)
        position = outer.position if outer else []

        def read_into(whole: Value, number: int) -> Value:
            step = index_value(b, number)

            def inside() -> Values:
                indices = indices_at(b, op, step)
                value = b.emit(transfer_of_part(op, indices, self._mask_at(b, op, number), None, op.base))
                value = value if vector_type(value).rank else part(b, value)
                self._insertions.add(insertion := b.insert(vector.Insert.build(value, whole, [*position, number])))
                return insertion.results

            return if_inside(b, op, step, [whole], inside, lambda: [whole])[0]

        result = outer.dest if outer else b.emit(vector.Broadcast(op.padding, op.result.type))
        for number in range(transferred_type(op).shape[0]):
            result = read_into(result, number)
        b.replace(outer or op, result)
        if outer:
            b.erase(op)

    def _write(self, op: vector.TransferWrite, b: Rewriter) -> None:
        outer = op.value.op
        whole, position = (outer.source, outer.position) if isinstance(outer, vector.Extract) else (op.value, [])

        def write_into(tensors: Values, number: int) -> Values:
            step = index_value(b, number)

            def inside() -> Values:
                indices = indices_at(b, op, step)
                value = b.emit(vector.Extract.build(whole, [*position, number]))
                if transferred_type(op).rank == 1:
                    value = b.emit(vector.Broadcast(value, part_type(op.value.type)))
                mask, base = self._mask_at(b, op, number), tensors[0] if tensors else op.base
                return b.insert(transfer_of_part(op, indices, mask, value, base)).results

            return if_inside(b, op, step, tensors, inside, lambda: tensors)

        results: Values = [op.base] * len(op.results)
        for number in range(transferred_type(op).shape[0]):
            results = write_into(results, number)
        b.replace(op, results)


class ByLoops(_Strategy):
    """Only in memory can a loop choose a part, so the vector and its mask first go through buffers on the stack."""

    def __init__(self, target_rank: int, takes_tensors: bool) -> None:
        super().__init__(target_rank, takes_tensors)
        #: The transfers whose vector is loaded from, or only stored to, such a buffer.
        self._buffered: set[Op] = set()
        self._unrolling = ByUnrolling(target_rank, takes_tensors)

    def lower(self, op: Transfer, b: Rewriter) -> bool:
        if not self.takes(op):
            return False
        if _is_uneven_row(transferred_type(op)):
            return self._unrolling.lower(op, b)
        if op in self._buffered:
            self._loop(op, b)
            return True
        scope = next((outer for outer in op.ancestors() if outer.allocation_scope), None)
        if scope:
            self._add_buffers(op, b, scope)
        return scope is not None

    def _add_buffers(self, op: Transfer, b: Rewriter, scope: Op) -> None:
        def through(buffer: Value, value: Value) -> Value:
            b.insert(memref.Store(value, buffer, []))
            return b.emit(memref.Load(buffer, []))

        with b.at_start(scope.regions[0].entry):
            data = b.emit(memref.Alloca(MemRefType((), transferred_type(op))))
            masks = op.mask and b.emit(memref.Alloca(MemRefType((), op.mask.type)))
        mask = masks and op.mask and through(masks, op.mask)
        if isinstance(op, vector.TransferRead):
            read = b.clone(op)
            read.mask = mask
            self._buffered.add(read)
            b.replace(op, through(data, read.result))
        else:
            value = through(data, op.value)
            self._buffered.add(op)
            with b.modifying(op):
                op.value, op.mask = value, mask

    def _loop(self, op: Transfer, b: Rewriter) -> None:
        access = next(iter(op.result.uses))[0] if isinstance(op, vector.TransferRead) else op.value.op
        assert isinstance(access, memref.Load | memref.Store)
        parts, mask_load = _by_parts(b, access.memref), op.mask and op.mask.op
        assert isinstance(mask_load, memref.Load | None)
        splits_mask = mask_goes_on(op) and first_dim(op) is not None
        masks = mask_load and (_by_parts(b, mask_load.memref) if splits_mask else mask_load.memref)

        def body(step: Value, tensors: Values) -> Values:
            place = [*access.indices, step]

            def inside() -> Values:
                indices, mask = indices_at(b, op, step), None
                value = b.emit(memref.Load(parts, place)) if isinstance(access, memref.Load) else None
                if masks and mask_load and mask_goes_on(op):
                    mask = b.emit(memref.Load(masks, [*mask_load.indices, *[step] * splits_mask]))
                inner = b.insert(transfer_of_part(op, indices, mask, value, tensors[0] if tensors else op.base))
                self._buffered.add(inner)
                return inner.results if value else b.insert(memref.Store(inner.results[0], parts, place)).results

            def outside() -> Values:
                if isinstance(op, vector.TransferRead):
                    b.insert(memref.Store(b.emit(vector.Broadcast(op.padding, parts.type.scalar)), parts, place))
                return tensors

            return if_inside(b, op, step, tensors, inside, outside)

        inits = [op.base] * len(op.results) if isinstance(op, vector.TransferWrite) else []
        results = loop(b, (0, transferred_type(op).shape[0], 1), inits, body)
        if isinstance(op, vector.TransferRead):
            b.erase(access)
            b.erase(op)
        else:
            b.replace(op, results)


def _is_uneven_row(type: VectorType) -> bool:
    """In memory it is padded or packed, and so is not an array of its elements."""
    bits = arith.element_bits(type)
    return type.rank == 1 and (bits < 8 or (type.shape[0] * bits).bit_count() != 1)


def _by_parts(b: Rewriter, buffer: Value) -> Value:
    """A view with one more dimension, which is the first of its vectors."""
    assert isinstance(buffer.type, MemRefType)
    whole = buffer.type.element
    assert isinstance(whole, VectorType)
    return b.emit(vector.TypeCast(buffer, MemRefType((*buffer.type.shape, whole.shape[0]), part_type(whole))))
