"""`--linalg-decompose-ops`: rewrites the ops that neither bufferize nor lower to loops as ops that do."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from pyopt.dialects import arith, bufferization, linalg, memref, scf, tensor
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.tensor.sizes import cast_to, size_of, sizes_of
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import dynamic_part, static_part
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.types import INDEX, FloatType, IntegerType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

_patterns = PatternSet()


@declare_pass("linalg-decompose-ops", title="LinalgDecomposeOpsPass")
def decompose_ops(root: Op) -> None:
    """Rewrite softmax, pack, unpack, gather, scatter and bitcast as ops that bufferize and lower to loops."""
    for op in root.walk(post_order=True):
        for pattern in _patterns.for_class(type(op)):
            pattern(op, Rewriter.preceding(op))


def updated(op: linalg.StructuredOp) -> Value:
    """What holds the op's one output after it has run."""
    return (op.results or op.destinations)[0]


def build_generic(b: Builder, operands: Sequence[tuple[Value, AffineMap]], body: Callable[..., Value]) -> Value:
    """The last operand is the output. `body` gets a builder and the elements."""
    values, maps = zip(*operands, strict=True)
    op = b.insert(linalg.Generic.build(values[:-1], values[-1:], maps, linalg.iterators_for(maps[-1])))
    inner = ScalarBuilder(b.loc)
    inner.at_end(op.payload)
    inner.insert(linalg.Yield([body(inner, *op.payload.arguments)]))
    return updated(op)


def _tabulate(b: Builder, output: Value, element_at: Callable[[Builder, list[Value]], Value]) -> Value:
    """Fill `output` with a function of the indices."""
    rank = len(linalg.shape_of(output))

    def body(inner: Builder, previous: Value) -> Value:
        return element_at(inner, [inner.emit(linalg.Index(dim)) for dim in range(rank)])

    return build_generic(b, [(output, AffineMap.identity(rank))], body)


@_patterns(linalg.Softmax)
def decompose_softmax(op: linalg.Softmax, rewriter: Rewriter) -> bool:
    """softmax(x)  ->  e / sum(e),  where  e = exp(x - max(x))"""
    element, rank = op.input.type.scalar, len(linalg.shape_of(op.input))
    if not isinstance(element, FloatType) or not (op.is_on_buffers or op.is_on_tensors):
        return False
    whole = AffineMap.identity(rank)
    row = AffineMap(rank, 0, without_dims(whole.results, [op.dimension]))
    sizes = without_dims(sizes_of(rewriter, op.input), [op.dimension])

    def reduce_rows(source: Value, start: float, function: str) -> Value:
        if op.is_on_buffers:
            scratch: Op = memref.Alloc(MemRefType(static_part(sizes), element), dynamic_part(sizes))
        else:
            scratch = tensor.Empty.build(sizes, element)
        fill = linalg.Fill.build([rewriter.emit(arith.Constant.of(start, element))], rewriter.emit(scratch), loc=op.loc)
        totals = updated(rewriter.insert(fill))
        return build_generic(
            rewriter, [(source, whole), (totals, row)], lambda b, x, total: b.apply(function, total, x)
        )

    peaks = reduce_rows(op.input, -math.inf, "max_signed")
    operands = [(op.input, whole), (peaks, row), (op.output, whole)]
    powers = build_generic(rewriter, operands, lambda b, x, peak, _: b.apply("exp", b.apply("sub", x, peak)))
    sums = reduce_rows(powers, 0, "add")
    result = build_generic(
        rewriter, [(sums, row), (powers, whole)], lambda b, total, power: b.apply("div", power, total)
    )
    for scratch in (peaks, sums):
        if is_buffer(scratch.type):
            rewriter.insert(memref.Dealloc(scratch))
    rewriter.replace(op, [result] * len(op.results))
    return True


def softmax_by_rows(op: linalg.Softmax, b: Rewriter) -> Op | Declined:
    """As `decompose_softmax`, in MLIR's form: both reductions share one empty tensor, and the maximum skips NaN."""
    element, rank = op.input.type.scalar, len(linalg.shape_of(op.input))
    if not isinstance(element, FloatType) or not op.is_on_tensors:
        return Declined("it must work on tensors of floats")
    whole = AffineMap.identity(rank)
    row = AffineMap(rank, 0, without_dims(whole.results, [op.dimension]))
    empty = b.emit(tensor.Empty.build(without_dims(sizes_of(b, op.input), [op.dimension]), element))

    def reduce_rows(source: Value, neutral: Attribute, combiner: type[arith.FloatBinary]) -> Value:
        start = b.emit(arith.Constant(neutral))
        totals = b.emit(linalg.Fill.build([start], empty, loc=op.loc))
        return build_generic(b, [(source, whole), (totals, row)], lambda at, x, total: at.emit(combiner(x, total)))

    operands = [
        (op.input, whole),
        (reduce_rows(op.input, neutral_of("maxnumf", element), arith.MaxNumF), row),
        (op.output, whole),
    ]
    powers = build_generic(b, operands, lambda at, x, peak, _: at.apply("exp", at.apply("sub", x, peak)))
    operands = [
        (powers, whole),
        (reduce_rows(powers, arith.number_of(0, element), arith.AddF), row),
        (op.output, whole),
    ]
    result = build_generic(b, operands, lambda at, power, total, _: at.apply("div", power, total))
    b.replace(op, result)
    assert result.op
    return result.op


@_patterns(linalg.Pack)
def decompose_pack(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(x)[outer, inner]  ->  x[outer * tile + inner], or the padding past the end of x"""
    tiles = [index_value(rewriter, tile) for tile in op.tiles]
    padding = op.padding_value
    limits = {dim: index_value(rewriter, size_of(rewriter, op.source, dim)) for dim in op.inner_dims_pos if padding}

    def element_at(b: Builder, packed: list[Value]) -> Value:
        indices = [packed[position] for position in linalg.inverse(op.outer_order)]
        for dim, tile, inner in zip(op.inner_dims_pos, tiles, packed[len(indices) :], strict=True):
            indices[dim] = b.emit(arith.AddI(b.emit(arith.MulI(indices[dim], tile)), inner))
        if not (padding and limits):
            return b.emit(tensor.Extract(op.source, indices))
        inside = [b.emit(arith.CmpI("ult", indices[dim], limit)) for dim, limit in limits.items()]
        choice = b.insert(scf.If.build(combine_all(b, arith.AndI, inside), [padding.type]))
        with b.at_end(choice.then_region.entry):
            b.insert(scf.Yield([b.emit(tensor.Extract(op.source, indices))]))
        with b.at_end(choice.else_region.entry):
            b.insert(scf.Yield([padding]))
        return choice.results[0]

    rewriter.replace(op, _tabulate(rewriter, op.dest, element_at))
    return True


@_patterns(linalg.Unpack)
def decompose_unpack(op: linalg.Unpack, rewriter: Rewriter) -> bool:
    """unpack(x)[i]  ->  x[i / tile, i % tile]"""
    tiles = [index_value(rewriter, tile) for tile in op.tiles]

    def element_at(b: Builder, outer: list[Value]) -> Value:
        inner = []
        for dim, tile in zip(op.inner_dims_pos, tiles, strict=True):
            inner.append(b.emit(arith.RemUI(outer[dim], tile)))
            outer[dim] = b.emit(arith.DivUI(outer[dim], tile))
        return b.emit(tensor.Extract(op.source, [*[outer[dim] for dim in op.outer_order], *inner]))

    rewriter.replace(op, _tabulate(rewriter, op.dest, element_at))
    return True


def _indexed_place(b: Builder, place: Sequence[Value], table: Value, dims: Sequence[int], rank: int) -> list[Value]:
    """Where the element at `place` among gathered slices lies in the tensor of this `rank` that they come from."""
    batch_rank = tensor.type_of(table).rank - 1
    batch, within = place[:batch_rank], place[batch_rank:]
    indices = list(without_dims(within, dims) if len(within) == rank else within)
    for column, dim in enumerate(dims):
        index = b.emit(tensor.Extract(table, [*batch, index_value(b, column)]))
        indices.insert(dim, index if index.type is INDEX else b.emit(arith.IndexCast(index, INDEX)))
    return indices


@_patterns(tensor.Gather)
def decompose_gather(op: tensor.Gather, rewriter: Rewriter) -> bool:
    """gather(x, table)[i, j]  ->  x[table[i], j]"""
    type, rank, dims = tensor.type_of(op.result), tensor.type_of(op.source).rank, op.gather_dims
    sizes = [*sizes_of(rewriter, op.indices)[:-1], *without_dims(sizes_of(rewriter, op.source), dims)]
    output = rewriter.emit(tensor.Empty(type, dynamic_part(sizes)))

    def element_at(b: Builder, place: list[Value]) -> Value:
        return b.emit(tensor.Extract(op.source, _indexed_place(b, place, op.indices, dims, rank)))

    rewriter.replace(op, _tabulate(rewriter, output, element_at))
    return True


@_patterns(tensor.Scatter)
def decompose_scatter(op: tensor.Scatter, rewriter: Rewriter) -> bool:
    """scatter(x, dest, table)  ->  dest[table[i], j] = x[i, j], for each i and j"""
    zero, one, current = index_value(rewriter, 0), index_value(rewriter, 1), op.dest
    loops = []
    for count in [index_value(rewriter, size) for size in sizes_of(rewriter, op.source)]:
        loops.append(loop := rewriter.insert(scf.For.build(zero, count, one, [current])))
        rewriter.at_end(loop.body.entry)
        (current,) = loop.iter_args
    place = [loop.induction_variable for loop in loops]
    indices = _indexed_place(rewriter, place, op.indices, op.scatter_dims, tensor.type_of(op.dest).rank)
    current = rewriter.emit(tensor.Insert(rewriter.emit(tensor.Extract(op.source, place)), current, indices))
    for loop in reversed(loops):
        rewriter.insert(scf.Yield([current]))
        rewriter.after(loop)
        (current,) = loop.results
    rewriter.replace(op, current)
    return True


@_patterns(bufferization.ToTensor)
def snapshot_shared_buffer(op: bufferization.ToTensor, rewriter: Rewriter) -> bool:
    """to_tensor(x)  ->  to_tensor(clone(x)) restrict, since others may still write to x"""
    if op.restrict:
        return False
    type = op.result.type
    if isinstance(type, TensorType):
        view = rewriter.emit(bufferization.ToTensor(op.buffer, type, restrict=True))
        rewriter.replace_with(op, bufferization.AllocTensor(type, copy=view))
    else:
        copy = rewriter.emit(bufferization.Clone(op.buffer, op.buffer.type))
        rewriter.replace_with(op, bufferization.ToTensor(copy, type, restrict=True, writable=True))
    return True


def _bits_as(b: Builder, value: Value, type: Type) -> Value:
    """arith takes no integers with signs, so those are cast away and back."""
    given, wanted = (IntegerType(each.width) if isinstance(each, IntegerType) else each for each in (value.type, type))
    bits = b.emit(arith.Bitcast(b.fold(UnrealizedCast([value], [given])), wanted))
    return b.fold(UnrealizedCast([bits], [type]))


@_patterns(tensor.Bitcast)
def decompose_bitcast(op: tensor.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(x)[i]  ->  bitcast(x[i])"""
    source, element = op.source.type, op.result.type.scalar
    if not isinstance(source, TensorType):
        return False
    if not all(isinstance(type, FloatType | IntegerType) for type in (source.element, element)):
        return False
    output = rewriter.emit(tensor.Empty.build(sizes_of(rewriter, op.source), element))
    whole = AffineMap.identity(source.rank)
    result = build_generic(rewriter, [(op.source, whole), (output, whole)], lambda b, x, _: _bits_as(b, x, element))
    rewriter.replace(op, cast_to(rewriter, result, op.result.type))
    return True
