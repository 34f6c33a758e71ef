"""Patterns that move reshapes from between structured ops, by giving the ops more loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.captures import definitions_to_hoist
from pyopt.dialects import linalg, tensor
from pyopt.dialects.affine.compose import folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import padding_outside, same_entry, sizes_of, updating
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.reassociation import Reassociating, collapsed_shape, grouped, groups_of_lengths
from pyopt.ir.affine.expr import AffineDim, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, OpResult, Region, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.operands import has_one_use

expansion_patterns = PatternSet()


class _Expansion:
    """Splits the loops of `op` as `reshape` splits the dimensions of the operand at `position`."""

    def __init__(self, op: linalg.StructuredOp, position: int, reshape: Reassociating) -> None:
        self.op, self.position, self.reshape = op, position, reshape
        self._split = dict(zip(op.maps[position].dim_positions, reshape.reassociation, strict=True))
        #: For each old loop, the new ones.
        self.loops = groups_of_lengths(len(self._split.get(loop, [loop])) for loop in range(len(op.iterators)))

    def _by_loop(self, expanded: Sequence[Mixed], trip_counts: Sequence[Mixed]) -> list[Mixed]:
        """The size of each new loop."""
        sizes = [
            [expanded[dim] for dim in self._split[loop]] if loop in self._split else [count]
            for loop, count in enumerate(trip_counts)
        ]
        return [size for group in sizes for size in group]

    def _groups_of(self, position: int) -> list[tuple[int, ...]]:
        return [self.loops[loop] for loop in self.op.maps[position].dim_positions if loop is not None]

    def _loops_of(self, position: int) -> list[int]:
        return [loop for group in self._groups_of(position) for loop in group]

    def is_possible(self, expanded_shape: Sequence[int]) -> bool:
        """Whether the static sizes of every operand are those of the new loops."""
        op = self.op
        if not self._split or not op.is_on_tensors or not all(map.is_projected_permutation() for map in op.maps):
            return False
        sizes = static_part(self._by_loop(expanded_shape, op.static_trip_counts()))
        return all(
            collapsed_shape(sizes, tuple(self._groups_of(position))) == linalg.shape_of(value)
            for position, value in enumerate(op.operands)
        )

    def apply(self, expanded: Sequence[Mixed], rewriter: Rewriter) -> list[Value]:
        """Insert the new op, and give its results in their old shapes."""
        op = self.op
        rewriter.before(op)
        shapes = [sizes_of(rewriter, value) if linalg.shape_of(value) else [] for value in op.operands]
        sizes = self._by_loop(expanded, [shapes[position][dim] for position, dim in op.loop_sources()])
        groups = [groups_of_lengths(map(len, self._groups_of(position))) for position in range(len(op.operands))]
        operands = list(op.operands)
        for position, value in enumerate(op.operands):
            loops = self._loops_of(position)
            if position == self.position and isinstance(self.reshape, tensor.CollapseShape):
                operands[position] = self.reshape.source
            elif len(loops) > len(groups[position]):
                operands[position] = rewriter.emit(
                    tensor.ExpandShape.build(value, groups[position], [sizes[loop] for loop in loops])
                )
        new = self._expanded_op(operands, sizes, rewriter)
        return [
            result if result.type is old.type else rewriter.emit(tensor.CollapseShape(result, group, old.type))
            for result, old, group in zip(new.results, op.results, groups[op.input_count :], strict=True)
        ]

    def _expanded_op(self, operands: list[Value], sizes: Sequence[Mixed], rewriter: Rewriter) -> Op:
        op = self.op
        if isinstance(op, linalg.Transpose):
            return rewriter.insert(linalg.Transpose.build(operands[0], operands[1], linalg.inverse(self._loops_of(0))))
        if isinstance(op, linalg.Fill | linalg.Copy):
            return rewriter.insert(updating(op, operands))
        maps = [AffineMap.selecting(self._loops_of(position), len(sizes)) for position in range(len(operands))]
        iterators = [iterator for iterator, group in zip(op.iterators, self.loops, strict=True) for _ in group]
        new = linalg.Generic.build(operands[: op.input_count], operands[op.input_count :], maps, iterators, Region())
        rewriter.clone_region(op.regions[0], rewriter.insert(new).body)
        for index in new.index_ops:
            if self.loops[index.dim] != (index.dim,):
                with rewriter.after(index):
                    rewriter.replace(index, self._linear_index(self.loops[index.dim], sizes, rewriter))
        return new

    @staticmethod
    def _linear_index(loops: Sequence[int], sizes: Sequence[Mixed], rewriter: Rewriter) -> Value:
        inner = [rewriter.emit(linalg.Index(loop)) for loop in loops[1:]]
        total: Mixed = rewriter.emit(linalg.Index(loops[0]))
        for loop, index in zip(loops[1:], inner, strict=True):
            step = AffineMap(2, 1, (AffineDim(0) + AffineDim(1) * AffineSymbol(0),))
            total = folded_apply(rewriter, step, [index, total, sizes[loop]])
        return index_value(rewriter, total)


@expansion_patterns(tensor.ExpandShape)
def expansion_of_result(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(op(x))  ->  op(expand(x))"""
    result, producer = op.source, op.source.defined_by(linalg.StructuredOp)
    if producer is None or not isinstance(result, OpResult) or not has_one_use(producer):
        return False
    expansion = _Expansion(producer, producer.input_count + result.index, op)
    sizes = [given if size == DYNAMIC else size for size, given in zip(op.result_shape, op.output_shape, strict=True)]
    hoisted = definitions_to_hoist(dynamic_part(sizes), producer, Dominance())
    if hoisted is None or static_part(sizes) != op.result_shape or not expansion.is_possible(op.result_shape):
        return False
    rewriter.before(producer)
    for definition in hoisted:
        rewriter.move(definition)
    results = expansion.apply(sizes, rewriter)
    expanded = results[result.index]
    rewriter.replace(op, expanded.op.source if isinstance(expanded.op, tensor.CollapseShape) else expanded)
    rewriter.replace(producer, results)
    return True


def _pads_only_whole_dimensions(pad: tensor.Pad, reshape: Reassociating) -> bool:
    amounts = zip(reshape.reassociation, pad.low, pad.high, strict=True)
    is_whole = all(len(group) == 1 or (same_entry(low, 0) and same_entry(high, 0)) for group, low, high in amounts)
    sizes = zip(reshape.reassociation, tensor.type_of(pad.source).shape, tensor.type_of(pad.result).shape, strict=True)
    keeps_split_sizes = all(len(group) == 1 or before == after for group, before, after in sizes)
    return is_whole and keeps_split_sizes and bool(reshape.reassociation) and pad.uniform_value is not None


def _expanded_pad(pad: tensor.Pad, reshape: Reassociating, source: Value, rewriter: Rewriter) -> Value:
    """What `pad` does, on a `source` whose dimensions are split as `reshape` splits them."""
    shape = list(tensor.type_of(source).shape)
    low: list[Mixed] = [0] * len(shape)
    high = list(low)
    for dim, (first, *others) in enumerate(reshape.reassociation):
        if not others:
            shape[first], low[first], high[first] = tensor.type_of(pad.result).shape[dim], pad.low[dim], pad.high[dim]
    value = padding_outside(rewriter, pad)
    new = tensor.Pad.with_value(source, low, high, value, tensor.type_of(source).with_shape(shape))
    new.nofold = pad.nofold
    return rewriter.emit(new)


@expansion_patterns(tensor.Pad)
def pad_of_collapse(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(collapse(x))  ->  collapse(pad(x))"""
    collapse = op.source.defined_by(tensor.CollapseShape)
    if collapse is None or not op.source.has_one_use or not _pads_only_whole_dimensions(op, collapse):
        return False
    padded = _expanded_pad(op, collapse, collapse.source, rewriter)
    rewriter.replace_with(op, tensor.CollapseShape(padded, collapse.reassociation, op.result.type))
    return True


@expansion_patterns(tensor.ExpandShape)
def expansion_of_pad(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(pad(x))  ->  pad(expand(x))"""
    pad = op.source.defined_by(tensor.Pad)
    if pad is None or not op.source.has_one_use or not _pads_only_whole_dimensions(pad, op):
        return False
    sizes = op.output_shape
    if static_part(sizes) != op.result_shape:
        return False
    for (first, *others), size in zip(op.reassociation, sizes_of(rewriter, pad.source), strict=True):
        if not others:
            sizes[first] = size
    expanded = rewriter.emit(tensor.ExpandShape.build(pad.source, op.reassociation, sizes))
    rewriter.replace(op, _expanded_pad(pad, op, expanded, rewriter))
    return True


@expansion_patterns(linalg.StructuredOp)
def op_of_collapse(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """op(collapse(x), y)  ->  collapse(op(x, expand(y)))"""
    for position, value in enumerate(op.input_values):
        if (collapse := value.defined_by(tensor.CollapseShape)) and value.has_one_use:
            expansion = _Expansion(op, position, collapse)
            if expansion.is_possible(collapse.source_shape):
                rewriter.replace(op, expansion.apply(sizes_of(rewriter, collapse.source), rewriter))
                return True
    return False


@expansion_patterns(tensor.ExpandShape)
def expand_before_collapse(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(collapse(x))  ->  collapse(expand(x)), where the two concern different dimensions"""
    collapse = op.source.defined_by(tensor.CollapseShape)
    if collapse is None or not op.reassociation or static_part(op.output_shape) != op.result_shape:
        return False
    shapes = grouped(collapse.source_shape, collapse.reassociation), grouped(op.result_shape, op.reassociation)
    for merged, split in zip(*shapes, strict=True):
        if len(merged) > 1 and len(split) > 1 and (merged != split or merged.count(DYNAMIC) > 1):
            return False
    old_sizes, new_sizes = sizes_of(rewriter, collapse.source), op.output_shape
    sizes: list[Mixed] = []
    expansions: list[int] = []
    collapses: list[int] = []
    for sources, targets in zip(collapse.reassociation, op.reassociation, strict=True):
        merges = len(sources) > len(targets)
        sizes += [old_sizes[dim] for dim in sources] if merges else [new_sizes[dim] for dim in targets]
        expansions += [len(targets)] if len(targets) > len(sources) else [1] * len(sources)
        collapses += [len(sources)] if merges else [1] * len(targets)
    result = collapse.source
    if len(expansions) < len(sizes):
        result = rewriter.emit(tensor.ExpandShape.build(result, groups_of_lengths(expansions), sizes))
    if len(collapses) < len(sizes):
        result = rewriter.emit(tensor.CollapseShape.build(result, groups_of_lengths(collapses)))
    rewriter.replace(op, result)
    return True
