"""`--linalg-fold-unit-extent-dims`: drops loops that run once, and the dimensions of size 1 that they index."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise

from pyopt.dialects import arith, linalg, memref, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.fill_patterns import fill_patterns
from pyopt.dialects.tensor.patterns import empty_size_patterns
from pyopt.dialects.tensor.reshape_patterns import reshape_patterns
from pyopt.dialects.tensor.sizes import padding_outside, same_entry, size_of, sizes_of
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.interfaces.reassociation import Reassociation, grouped
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.ir.affine.expr import AffineConstant, AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, TensorType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.operands import cover_all_loops
from pyopt.transforms.tensor.empties import empty_patterns
from pyopt.transforms.tensor.result_sizes import size_patterns

_init_patterns = PatternSet()
_slice_patterns = PatternSet()


@declare_pass("linalg-fold-unit-extent-dims", title="LinalgFoldUnitExtentDimsPass")
def fold_unit_extent_dims(
    root: Op, *, use_rank_reducing_slices: bool = option(False, "Change ranks with slices instead of reshapes")
) -> None:
    """Remove the dimensions of size 1 from linalg.generic and tensor.pad."""
    for op in root.walk(post_order=True):
        if isinstance(op, linalg.Generic):
            drop_unit_loops(op, Rewriter.preceding(op), by_slices=use_rank_reducing_slices)
        elif isinstance(op, tensor.Pad):
            drop_unit_dims_of_pad(op, Rewriter.preceding(op), by_slices=use_rank_reducing_slices)
    apply_greedily(root, _clean_up(by_slices=use_rank_reducing_slices))


def _clean_up(*, by_slices: bool) -> PatternSet:
    reshaping = () if by_slices else (_slice_patterns, reshape_patterns)
    return PatternSet(_init_patterns, *reshaping, fill_patterns, empty_size_patterns, empty_patterns, size_patterns())


def unit_dim_patterns(*, by_slices: bool) -> PatternSet:
    patterns = PatternSet(_clean_up(by_slices=by_slices))
    patterns(linalg.Generic)(as_pattern(partial(drop_unit_loops, by_slices=by_slices)))
    patterns(tensor.Pad)(as_pattern(partial(drop_unit_dims_of_pad, by_slices=by_slices)))
    return patterns


def _groups_without(dropped: Collection[int], rank: int) -> Reassociation:
    """Each dropped dimension joins the one before it; leading ones join the first that stays."""
    kept = without_dims(range(rank), dropped)
    return tuple([tuple(range(*ends)) for ends in pairwise([0, *kept[1:], rank])]) if kept else ()


def _squeeze(b: Builder, value: Value, dropped: Sequence[int], by_slices: bool) -> Value:
    if not dropped:
        return value
    type, shape = value.type, without_dims(linalg.shape_of(value), dropped)
    if not by_slices:
        collapse = memref.CollapseShape if isinstance(type, MemRefType) else tensor.CollapseShape
        return b.emit(collapse.build(value, _groups_without(dropped, len(linalg.shape_of(value)))))
    whole = Slice.whole(sizes_of(b, value))
    if isinstance(type, MemRefType):
        return b.fold(memref.SubView.build(value, *whole, memref.reduced_subview_type(type, whole, shape)))
    return b.fold(tensor.ExtractSlice.build(value, whole, tensor.type_of(value).with_shape(shape)))


def _expand(b: Builder, value: Value, type: TensorType, groups: Reassociation) -> Value:
    """`type` adds only ones to the shape of `value`."""
    sizes: list[Mixed] = list(type.shape)
    for total, group, parts in zip(sizes_of(b, value), groups, grouped(type.shape, groups), strict=True):
        if DYNAMIC in parts:
            # MLIR divides by the other sizes, and the constant's place shows in the output.
            sizes[group[parts.index(DYNAMIC)]] = b.fold(arith.DivSI(index_value(b, total), index_value(b, 1)))
    return b.emit(tensor.ExpandShape.build(value, groups, sizes, type))


def _insert_as_whole(b: Builder, value: Value, destination: Value) -> Value:
    return b.fold(tensor.InsertSlice.build(value, destination, Slice.whole(sizes_of(b, destination))))


def _can_squeeze(value: Value) -> bool:
    type = value.type
    return (isinstance(type, MemRefType) and not type.layout) or (isinstance(type, TensorType) and not type.encoding)


def drop_unit_loops(op: linalg.Generic, rewriter: Rewriter, *, by_slices: bool = False) -> linalg.Generic | Declined:
    """generic(x: 1xN)  ->  expand(generic(collapse(x): N))"""
    units = [loop for loop, count in enumerate(op.static_trip_counts()) if count == 1]
    loops = without_dims(range(len(op.iterators)), units)
    places = [AffineDim(loops.index(loop)) if loop in loops else AffineConstant(0) for loop in range(len(op.iterators))]
    maps, dropped = [], []
    for value, map in zip(op.operands, op.maps, strict=True):
        subscripts = [result.substitute(places) for result in map.results]
        sizes = enumerate(linalg.shape_of(value))
        dropped.append([dim for dim, size in sizes if size == 1 and subscripts[dim].constant == 0])
        maps.append(AffineMap(len(loops), 0, without_dims(subscripts, dropped[-1])))
    if tuple(maps) == op.maps or not cover_all_loops(maps, len(loops)):
        return Declined("it has no dimension of size 1 to drop")
    if any(dims and not _can_squeeze(value) for value, dims in zip(op.operands, dropped, strict=True)):
        return Declined("an operand has a layout or an encoding")
    operands = [_squeeze(rewriter, value, dims, by_slices) for value, dims in zip(op.operands, dropped, strict=True)]
    inputs, outputs = operands[: op.input_count], operands[op.input_count :]
    new = rewriter.insert(
        linalg.Generic.build(inputs, outputs, maps, without_dims(op.iterators, units), op.body.take())
    )
    for index in new.index_ops:
        with rewriter.before(index):
            if index.dim in units:
                rewriter.replace(index, index_value(rewriter, 0))
            elif loops.index(index.dim) != index.dim:
                rewriter.replace_with(index, linalg.Index(loops.index(index.dim)))
    results: list[Value] = list(new.results)
    for position, (output, dims) in enumerate(zip(op.outputs, dropped[op.input_count :], strict=True)):
        if dims and isinstance(type := output.type, TensorType):
            result, groups = results[position], _groups_without(dims, type.rank)
            results[position] = (
                _insert_as_whole(rewriter, result, output) if by_slices else _expand(rewriter, result, type, groups)
            )
    rewriter.replace(op, results)
    return new


def drop_unit_dims_of_pad(op: tensor.Pad, rewriter: Rewriter, *, by_slices: bool = False) -> tensor.Pad | Declined:
    """pad(x: 1xN)  ->  expand(pad(collapse(x): N)),  where the 1 is not padded"""
    type = tensor.type_of(op.result)
    if op.uniform_value is None or not _can_squeeze(op.source):
        return Declined("its padding varies, or its source has an encoding")
    sizes = zip(linalg.shape_of(op.source), type.shape, op.low, op.high, strict=True)
    dropped = [
        dim
        for dim, (old, new, *ends) in enumerate(sizes)
        if old == new == 1 and all(same_entry(end, 0) for end in ends)
    ]
    if not dropped:
        return Declined("it has no dimension of size 1 to drop")
    source = _squeeze(rewriter, op.source, dropped, by_slices)
    value = padding_outside(rewriter, op)
    low, high, shape = without_dims(op.low, dropped), without_dims(op.high, dropped), without_dims(type.shape, dropped)
    new = tensor.Pad.with_value(source, with_constants(low), with_constants(high), value, type.with_shape(shape))
    new.nofold = op.nofold
    padded = rewriter.emit(new)
    if by_slices:
        kept = iter(range(len(shape)))
        whole = [1 if dim in dropped else size_of(rewriter, padded, next(kept)) for dim in range(type.rank)]
        rewriter.replace(op, _insert_as_whole(rewriter, padded, rewriter.emit(tensor.Empty.build(whole, type.element))))
    else:
        rewriter.replace(op, _expand(rewriter, padded, type, _groups_without(dropped, type.rank)))
    return new


def _is_visited_once(op: linalg.Generic, position: int) -> bool:
    return op.overwrites(position) and cover_all_loops([op.maps[position]], len(op.iterators))


@_init_patterns(linalg.Generic)
def read_init_as_input(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(outs x) { f(out) }  ->  generic(ins x, outs empty) { f(in) },  once no reduction is left"""
    read = [position for position in op.destination_positions if op.reads(position) and _is_visited_once(op, position)]
    if not (read and op.is_on_tensors and op.is_all_parallel):
        return False
    outputs, arguments = list(op.outputs), op.payload.arguments
    for position in read:
        value = op.operands[position]
        with rewriter.after_value(value):
            empty = tensor.Empty.build(sizes_of(rewriter, value), value.type.scalar, tensor.type_of(value).encoding)
            outputs[position - op.input_count] = rewriter.emit(empty)
    inputs = [*range(op.input_count), *read]
    maps = [*[op.maps[position] for position in inputs], *op.destination_maps]
    new = linalg.Generic.build([op.operands[position] for position in inputs], outputs, maps, op.iterators)
    new.doc, new.library_call = op.doc, op.library_call
    rewriter.insert(new.with_attributes(op.attributes))
    places = [inputs.index(each.index) if each.index in inputs else each.index + len(read) for each in arguments]
    mapping = {argument: new.payload.arguments[place] for argument, place in zip(arguments, places, strict=True)}
    with rewriter.at_end(new.payload):
        for inner in op.payload:
            rewriter.clone(inner, mapping)
    rewriter.replace(op, new.results)
    return True


def _unit_groups(value: Value) -> Reassociation | None:
    """Each dimension of size 1 joins the one after it; trailing ones join the last that stays."""
    shape = linalg.shape_of(value)
    if 1 not in shape:
        return None
    ends = [dim + 1 for dim, size in enumerate(shape) if size != 1]
    return tuple([tuple(range(*group)) for group in pairwise([0, *ends[:-1], len(shape)])]) if ends else ()


@_slice_patterns(tensor.ExtractSlice)
def extract_without_unit_dims(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """x[s]: 1xN  ->  expand(x[s]: N)"""
    if (groups := _unit_groups(op.result)) is None:
        return False
    type = tensor.type_of(op.result)
    smaller = type.with_shape([size for size in type.shape if size != 1])
    part = rewriter.emit(tensor.ExtractSlice.build(op.source, op.slice, smaller))
    rewriter.replace(op, _expand(rewriter, part, type, groups))
    return True


@_slice_patterns(tensor.SliceInsertion)
def insert_without_unit_dims(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert(x: 1xN, dest[s])  ->  insert(collapse(x): N, dest[s])"""
    if (groups := _unit_groups(op.source)) is None:
        return False
    # Only insertions may stand in the terminator of a parallel loop.
    with rewriter.before(op if op.results or op.parent is None else op.parent):
        source = rewriter.emit(tensor.CollapseShape.build(op.source, groups))
    rewriter.replace_with(op, op.build(source, op.dest, op.slice))
    return True
