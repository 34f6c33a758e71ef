"""The ops of the tensor dialect."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyopt.dialects import affine, bufferization, linalg, memref, scf, tensor
from pyopt.dialects.affine.compose import sum_of
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.bufferization.buffers import any_layout_type, cast_buffer, contiguous_type, memory_space_of
from pyopt.dialects.tensor.folds import same_slice
from pyopt.dialects.tensor.sizes import is_size_of, size_of, sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout, TensorType
from pyopt.ir.types import Type
from pyopt.transforms.bufferize.model import Alias, DestinationModel, Model, TypeSearch, ViewModel
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer


def _ranked(type: Type) -> MemRefType:
    assert isinstance(type, MemRefType)
    return type


def _contiguous_copy(b: Bufferizer, value: Value) -> Value:
    type = contiguous_type(value.type, memory_space_of(b.buffer_type(value)))
    return b.emit(bufferization.ToBuffer(b.allocate_like(value, copy=True), type))


@implements(tensor.Dim, tensor.Rank)
class _ShapeQuery(Model[Op]):
    def reads(self, position: int, q: Queries) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        query = memref.Dim if isinstance(op, tensor.Dim) else memref.Rank
        b.replace_by(op, query(*[b.buffer(value) for value in op.operands]))


@implements(tensor.Extract)
class _Extract(Model[tensor.Extract]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace_by(op, memref.Load(b.buffer(op.tensor), op.indices))


@implements(tensor.Insert)
class _Insert(DestinationModel[tensor.Insert]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        buffer = b.buffer(op.dest)
        b.insert(memref.Store(op.scalar, buffer, op.indices))
        b.replace_by_buffers(op, [buffer])


@implements(tensor.Cast)
class _Cast(ViewModel[tensor.Cast]):
    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        source = yield self.subject.source
        if isinstance(source, MemRefType) and isinstance(value.type, TensorType):
            return source.with_shape(value.type.shape)
        return any_layout_type(value.type, memory_space_of(source))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace_by_buffers(op, [cast_buffer(b, b.buffer(op.source), b.buffer_type(op.result))])


def _collapsed_view(source: MemRefType, op: tensor.CollapseShape) -> MemRefType | None:
    """None if the elements of a group might not be evenly spaced."""
    if source.layout is None:
        return source.with_shape(op.result_shape)
    if source.strided is None:
        return None
    if not op.reassociation:
        return source.replace(shape=(), layout=StridedLayout((), source.strided.offset))
    return memref.collapsed_type(source, op.reassociation, certain=True)


@implements(tensor.CollapseShape)
class _CollapseShape(ViewModel[tensor.CollapseShape]):
    def reads(self, position: int, q: Queries) -> bool:
        """It may have to copy."""
        return True

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        source = _ranked((yield op.source))
        return _collapsed_view(source, op) or contiguous_type(value.type, source.memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        buffer = b.buffer(op.source)
        if _collapsed_view(_ranked(buffer.type), op) is None:
            buffer = _contiguous_copy(b, op.source)
        b.replace_by(op, memref.CollapseShape(buffer, op.reassociation, b.buffer_type(op.result)))


@implements(tensor.ExpandShape)
class _ExpandShape(ViewModel[tensor.ExpandShape]):
    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        return memref.expanded_type(_strided(op, (yield op.source)), op.result_shape, op.reassociation)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        sizes = [
            given if size == DYNAMIC else size for size, given in zip(op.result_shape, op.output_shape, strict=True)
        ]
        type = b.buffer_type(op.result)
        b.replace_by(op, memref.ExpandShape.build(b.buffer(op.source), op.reassociation, sizes, type))


@implements(tensor.Reshape)
class _Reshape(ViewModel[tensor.Reshape]):
    def reads(self, position: int, q: Queries) -> bool:
        return position == 1

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        return contiguous_type(value.type, memory_space_of((yield self.subject.source)))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        buffer, shape = b.buffer(op.source), b.buffer(op.shape)
        if isinstance(buffer.type, MemRefType) and buffer.type.layout:
            buffer = _contiguous_copy(b, op.source)
        b.replace_by(op, memref.Reshape(buffer, shape, b.buffer_type(op.result)))


def _strided(op: Op, type: Type) -> MemRefType:
    if _ranked(type).strided is None:
        raise op.error(f"cannot be bufferized on '{type}', whose layout is not strided")
    return _ranked(type)


def _part_type(op: tensor.TensorSlice, whole: Type) -> MemRefType:
    return memref.reduced_subview_type(_strided(op, whole), op.slice, tensor.type_of(op.part).shape)


def _subview(op: tensor.TensorSlice, whole: Value) -> memref.SubView:
    return memref.SubView.build(whole, *op.slice, _part_type(op, whole.type))


@implements(tensor.ExtractSlice)
class _ExtractSlice(ViewModel[tensor.ExtractSlice]):
    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, position), op.result, is_equivalent=False)]

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        return _part_type(op, (yield op.source))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace_by(op, _subview(op, b.buffer(op.source)))


@implements(tensor.InsertSlice)
class _InsertSlice(Model[tensor.SliceInsertion]):
    def reads(self, position: int, q: Queries) -> bool:
        op = self.subject
        return position == 0 or not same_slice(op.slice, Slice.whole(tensor.type_of(op.dest).shape))

    def writes(self, position: int, q: Queries) -> bool:
        return position == 1

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, 1), result) for result in op.results if position == 1]

    def inserted_operand(self) -> int:
        return 0

    def is_inserted_part(self, value: Value) -> bool:
        op = self.subject
        extract = value.defined_by(tensor.ExtractSlice)
        return extract is not None and extract.source is op.dest and same_slice(extract.slice, op.slice)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        whole = b.buffer(op.dest)
        part = b.emit(_subview(op, whole))
        b.insert(memref.Copy(b.buffer(op.source), part))
        b.replace_by_buffers(op, [whole] * len(op.results))


@implements(tensor.ParallelInsertSlice)
class _ParallelInsertSlice(_InsertSlice):
    def _is_whole(self) -> bool:
        op = self.subject
        loop = op.enclosing(scf.Forall)
        if loop is None or op.dest not in loop.iter_args or not op.starts_at_origin:
            return False
        whole = loop.inits[loop.iter_args.index(op.dest)]
        return all(is_size_of(size, whole, dim) for dim, size in enumerate(op.sizes))

    def reads(self, position: int, q: Queries) -> bool:
        return position == 0 or not self._is_whole()

    def is_inserted_part(self, value: Value) -> bool:
        return super().is_inserted_part(value) or (value is self.subject.dest and self._is_whole())

    def insert_copies(self, b: Bufferizer) -> None:
        """The destination is the loop's own."""

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        assert op.parent
        b.before(op.parent)
        super().bufferize(b)


@implements(tensor.Empty)
class _Empty(Model[tensor.Empty]):
    def defines_contents(self, result: OpResult, q: Queries) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace(op, b.allocate_like(op.result, copy=False))


@implements(tensor.FromElements)
class _FromElements(Model[tensor.FromElements]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        buffer, shape = b.buffer(b.allocate_like(op.result, copy=False)), tensor.type_of(op.result).shape
        if op.elements:
            numbers = [index_value(b, number) for number in range(max(shape, default=0))]
            for element, indices in zip(op.elements, product(*[numbers[:size] for size in shape]), strict=True):
                b.insert(memref.Store(element, buffer, indices))
        b.replace_by_buffers(op, [buffer])


def _computed(b: Bufferizer, op: tensor.Computed | tensor.Splat) -> Value:
    """A new tensor, filled by a `linalg.map`."""
    mapping = b.insert(linalg.Map.build([], b.allocate_like(op.results[0], copy=False)))
    with b.at_end(mapping.payload):
        if isinstance(op, tensor.Splat):
            b.insert(linalg.Yield([op.input]))
        else:
            indices = [b.emit(linalg.Index(dim)) for dim in range(len(op.body.arguments))]
            b.merge_blocks(op.body.entry, mapping.payload, indices)
            last = mapping.payload.terminator
            b.replace_with(last, linalg.Yield(last.operands))
    return mapping.results[0]


@implements(tensor.Generate, tensor.Splat)
class _Computed(Model[tensor.Generate | tensor.Splat]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace(op, _computed(b, op))


@implements(tensor.Pad)
class _Pad(Model[tensor.Pad]):
    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        return contiguous_type(value.type, memory_space_of((yield self.subject.source)))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        low, high = with_constants(op.low), with_constants(op.high)
        if any(isinstance(amount, int) and amount < 0 for amount in low + high):
            raise op.error("cannot be bufferized with negative padding").hint("crop with tensor.extract_slice instead")
        # MLIR adds up the sizes twice and uses the second; its text has both.
        first, second, third = affine_symbols(3)
        for dim, size in enumerate(tensor.type_of(op.result).shape):
            if size == DYNAMIC:
                terms = b.emit(tensor.Dim(op.source, index_value(b, dim))), low[dim], high[dim]
                b.insert(
                    affine.Apply(AffineMap(0, 3, (first + second + third,)), [index_value(b, term) for term in terms])
                )
        filled = _computed(b, op)
        interior = Slice.whole(sizes_of(b, op.source))._replace(offsets=low)
        b.replace_with(op, tensor.InsertSlice.build(op.source, filled, interior))


@implements(tensor.Concat)
class _Concat(Model[tensor.Concat]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        whole = b.buffer(b.allocate_like(op.result, copy=False))
        sizes = sizes_of(b, whole)
        offsets: list[Mixed] = [0] * len(sizes)
        for value in op.inputs:
            source = b.buffer(value)
            sizes[op.dim] = size_of(b, source, op.dim)
            b.insert(memref.Copy(source, b.emit(memref.SubView.build(whole, offsets, sizes, [1] * len(sizes)))))
            offsets[op.dim] = sum_of(b, [offsets[op.dim], sizes[op.dim]])
        b.replace_by_buffers(op, [whole])
