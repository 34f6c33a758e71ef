"""`--linalg-fuse-for-kernels`: fuses ops on tensors only where no element is then computed twice.

Reductions keep their own loops and shapes. What follows them is brought into one elementwise op of the same shape,
which `--linalg-tile-contractions` runs as their epilogue.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from pyopt.dialects import affine, arith, linalg, tensor
from pyopt.dialects.arith.indices import product_of
from pyopt.dialects.linalg.patterns import dialect_patterns, erase_identity
from pyopt.dialects.tensor.reshape_patterns import reshape_patterns
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.mixed import mix, with_constants
from pyopt.ir.affine.expr import AffineConstant, AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.accesses import Access, accesses_of, is_pointwise, only_moves_elements, uses_loop
from pyopt.transforms.linalg import fusion
from pyopt.transforms.linalg.forms import generalize
from pyopt.transforms.linalg.operands import cover_all_loops, has_one_use, operand_patterns

_patterns = PatternSet()
_patterns(tensor.Dim)(fusion.measure_destination)
for _pattern in (erase_identity, fusion.read_filled_value, fusion.inline_constant, fusion.overwrite_empty):
    _patterns(linalg.Generic)(_pattern)


@declare_pass("linalg-fuse-for-kernels", title="LinalgFuseForKernels")
def fuse_for_kernels(root: Op) -> None:
    """Merge ops on tensors into their consumers where that repeats no work, and give each its own destination."""
    for op in root.find_all(linalg.StructuredOp):
        if op.results and not isinstance(op, linalg.Fill):
            generalize(op, Rewriter.preceding(op))
    clean_up = PatternSet(canonical_patterns_of(affine.Apply), reshape_patterns, dialect_patterns)
    apply_greedily(root, PatternSet(operand_patterns, _patterns, clean_up), top_down=True)
    for op in root.find_all(linalg.StructuredOp):
        if op.results and op.block:
            _own_destinations(op)


def _own_destinations(op: linalg.StructuredOp) -> None:
    """Filling a buffer again costs less than copying a filled one, and leaves each buffer a short life."""
    for position in op.destination_positions:
        source = op.operands[position].op
        is_cheap = isinstance(source, linalg.StructuredOp) and only_moves_elements(source) and not _copies(source)
        if source and source.block is op.block and (is_cheap or isinstance(source, tensor.Empty)):
            copy = Rewriter.preceding(op).clone(source)
            op.set_operand(position, copy.results[0])
            if isinstance(copy, linalg.StructuredOp):
                _own_destinations(copy)
            if source.is_unused:
                source.erase()


def _copies(op: linalg.StructuredOp) -> bool:
    """Whether it needs a whole other tensor, which would have to live longer."""
    inputs = any(map.is_permutation and map.results for map in op.input_maps)
    return inputs or not isinstance(op.destinations[0].op, tensor.Empty)


@_patterns(linalg.Generic)
def fuse_without_repeating(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(generic(x) { f }) { g }  ->  generic(x) { g . f }, if f is free or runs as often as before"""
    for position, (value, map) in enumerate(accesses_of(op)[: op.input_count]):
        producer = value.defined_by(linalg.Generic)
        if producer is None:
            continue
        if only_moves_elements(producer):
            pays = not _spoils_window(Access(value, map), producer, op)
        else:
            reads_once = map.is_projected_permutation(allow_zeros=True) and _covers_long_loops(op, map)
            is_last_use = has_one_use(producer) and producer.block is op.block
            pays = reads_once and (is_last_use or _only_widens(producer)) and not _will_be_read_through(op)
        if pays and fusion.fuse_operand(op, position, rewriter):
            return True
    return False


def _only_widens(op: linalg.Generic) -> bool:
    """Doing that again costs less than reading the wider elements."""
    body = op.payload.without_terminator()
    return (
        is_pointwise(op)
        and op.input_count == len(body) == 1
        and isinstance(body[0], arith.ExtF | arith.ExtSI | arith.ExtUI)
    )


def _will_be_read_through(op: linalg.Generic) -> bool:
    """Whether it is a copy that a consumer can do without, unless it takes on other work."""
    return (
        bool(op.results)
        and only_moves_elements(op)
        and any(
            isinstance(user, linalg.Generic)
            and at < user.input_count
            and not _spoils_window(accesses_of(user)[at], op, user)
            for user, at in op.results[0].uses
        )
    )


def _covers_long_loops(op: linalg.Generic, map: AffineMap) -> bool:
    return all(trips == 1 or loop in map.dim_positions for loop, trips in enumerate(op.static_trip_counts()))


def _spoils_window(access: Access, copy: linalg.Generic, op: linalg.Generic) -> bool:
    """Whether the copy brings together the elements of a sliding window that are read as one vector."""
    if access.map.is_projected_permutation(allow_zeros=True) or not copy.inputs:
        return False
    written, read = (_last_long_index(each) for each in (accesses_of(op)[-1], access))
    is_along_rows = isinstance(written, AffineDim) and read is not None and uses_loop(read, written.position)
    source, *_, target = map(_last_long_index, accesses_of(copy))
    return is_along_rows and source is not target


def _last_long_index(access: Access) -> AffineExpr | None:
    pairs = zip(access.map.results, linalg.shape_of(access.value), strict=True)
    return next((index for index, size in reversed(list(pairs)) if size != 1), None)


@_patterns(linalg.Generic)
def look_through_unit_dims(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(expand_shape(x))  ->  generic(x), if that only adds dimensions of one element"""
    for position, value in enumerate(op.inputs):
        expansion = value.defined_by(tensor.ExpandShape)
        if expansion is None:
            continue
        shape, maps = linalg.shape_of(value), list(op.maps)
        kept = [[dim for dim in group if shape[dim] != 1] or group[-1:] for group in expansion.reassociation]
        if any(len(dims) > 1 for dims in kept):
            continue
        maps[position] = maps[position].replace(results=tuple(maps[position].results[dims[0]] for dims in kept))
        is_epilogue = is_pointwise(op) and op.maps[position].is_identity and _is_fresh_result(expansion)
        if cover_all_loops(maps, len(op.iterators)) and not is_epilogue:
            with rewriter.modifying(op):
                op.set_operand(position, expansion.source)
                op.indexing_maps = tuple(maps)
            return True
    return False


@_patterns(linalg.Generic)
def look_through_dropped_dims(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(collapse_shape(copy(x)))  ->  generic(copy(x)), if that only drops dimensions of one element"""
    for position, value in enumerate(op.inputs):
        collapse = value.defined_by(tensor.CollapseShape)
        copy = collapse.source.defined_by(linalg.Generic) if collapse else None
        if not (collapse and copy and only_moves_elements(copy)):
            continue
        shape, maps = linalg.shape_of(collapse.source), list(op.maps)
        kept = [[dim for dim in group if shape[dim] != 1] or group[-1:] for group in collapse.reassociation]
        if any(len(dims) > 1 for dims in kept):
            continue
        indices = {dims[0]: index for dims, index in zip(kept, maps[position].results, strict=True)}
        results = tuple(indices.get(dim, AffineConstant(0)) for dim in range(len(shape)))
        maps[position] = maps[position].replace(results=results)
        with rewriter.modifying(op):
            op.set_operand(position, collapse.source)
            op.indexing_maps = tuple(maps)
        return True
    return False


def _is_fresh_result(expansion: tensor.ExpandShape) -> bool:
    source = expansion.source
    return isinstance(source.op, linalg.Generic) and source.has_one_use and expansion.result.has_one_use


@_patterns(linalg.Generic)
def sink_expansion(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(expand_shape(x), y)  ->  expand_shape(generic(x, collapse_shape(y))), to bring it next to x's producer"""
    if not (op.results and is_pointwise(op) and op.maps[-1].is_identity) or op.index_ops:
        return False
    for value, map in accesses_of(op)[:-1]:
        expansion = value.defined_by(tensor.ExpandShape)
        if not (expansion and map.is_identity and _is_fresh_result(expansion) and expansion.reassociation):
            continue
        groups = expansion.reassociation
        joined = [_groups_read(each, groups) for each in op.maps]
        if None in joined or linalg.shape_of(value) != linalg.shape_of(op.results[0]):
            continue
        read = [numbers or [] for numbers in joined]
        operands = [
            _collapsed(rewriter, operand, [len(groups[number]) for number in numbers])
            for operand, numbers in zip(op.operands, read, strict=True)
        ]
        maps = [AffineMap.selecting(numbers, len(groups)) for numbers in read]
        iterators = [linalg.PARALLEL] * len(groups)
        flat = rewriter.emit(linalg.Generic.build(operands[:-1], operands[-1:], maps, iterators, op.body.take()))
        sizes = mix(expansion.static_output_shape, expansion.dynamic_output_shape)
        rewriter.replace_with(op, tensor.ExpandShape.build(flat, groups, sizes, tensor.type_of(op.results[0])))
        return True
    return False


def _groups_read(map: AffineMap, groups: Sequence[Sequence[int]]) -> list[int] | None:
    """The groups of loops that the map lists, if it lists only whole ones."""
    starts = {AffineDim(group[0]): number for number, group in enumerate(groups)}
    numbers = [starts[index] for index in map.results if isinstance(index, AffineDim) and index in starts]
    listed = tuple(loop for number in numbers for loop in groups[number])
    return numbers if listed == map.dim_positions else None


def _collapsed(rewriter: Rewriter, value: Value, lengths: list[int]) -> Value:
    if all(length == 1 for length in lengths):
        return value
    ends = list(accumulate(lengths))
    groups = tuple(tuple(range(end - length, end)) for length, end in zip(lengths, ends, strict=True))
    if isinstance(value.op, tensor.Empty):
        sizes = sizes_of(rewriter, value)
        joined = [product_of(rewriter, [sizes[dim] for dim in group]) for group in groups]
        return rewriter.emit(tensor.Empty.build(with_constants(joined), value.type.scalar))
    return rewriter.fold(tensor.CollapseShape.build(value, groups))
