"""Lowers structured ops on buffers to loops around their bodies. Only the loop builder differs between the passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from pyopt.dialects import affine, arith, linalg, memref, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.dependences import Accumulation, accumulations_of, independent_ops, iterators_by_maps
from pyopt.dialects.memref.patterns import size_of_reshape
from pyopt.dialects.structured_control import CountedLoop
from pyopt.dialects.tensor.folds import dim_patterns
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.diagnostics import report
from pyopt.ir.types import F32, F64, I32, I64, IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter

#: The work on a nest grows with the square of its depth.
_MAX_LOOPS = 256


class _Range(NamedTuple):
    lower: Value
    upper: Value
    step: Value


class _SequentialLoops:
    """Builds a nest of `scf.for`. The other builders replace parts of it."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def load(self, buffer: Value, indices: Sequence[Value]) -> Op:
        return memref.Load(buffer, indices)

    def store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Op:
        return memref.Store(value, buffer, indices)

    def loop(self, range: _Range) -> CountedLoop:
        return scf.For.build(*range)

    def open(self, ranges: Sequence[_Range], iterators: Sequence[str]) -> list[Value]:
        """Emit the loops, move into the innermost and give the induction variables."""
        return [variable for range in ranges for variable in self._enter(self.loop(range))]

    def _enter(self, loop: Op) -> Sequence[Value]:
        body = self.b.insert(loop).regions[0].entry
        self.b.at_start(body)
        return body.arguments

    def _postpone_folding(self) -> None:
        """Hide what follows from the greedy driver until its next round, as the order of MLIR's constants shows."""
        hidden = Builder(self.b.loc)
        hidden.block, hidden.following = self.b.block, self.b.following
        self.b = hidden

    def ranges(self, op: linalg.StructuredOp) -> list[_Range]:
        # Every size is asked for, as in MLIR: the order of the constants that this leaves behind shows.
        sizes = [sizes_of(self.b, value) if linalg.shape_of(value) else [] for value in op.operands]
        return [
            _Range(index_value(self.b, 0), index_value(self.b, sizes[position][dim]), index_value(self.b, 1))
            for position, dim in op.loop_sources()
        ]

    def lower(self, op: linalg.StructuredOp) -> None:
        variables = self.open(self.ranges(op), self.iterators(op))
        mapping = self.load_elements(op, range(len(op.operands)), variables)
        places = [self.indices(map, variables) for map in op.destination_maps]
        self.inline(op.payload.without_terminator(), mapping, variables)
        for value, buffer, indices in zip(op.yielded, op.destinations, places, strict=True):
            self.b.insert(self.store(mapping.get(value, value), buffer, indices))

    def iterators(self, op: linalg.StructuredOp) -> Sequence[str]:
        return op.iterators

    def load_elements(self, op: linalg.StructuredOp, positions: range, variables: Sequence[Value]) -> CloneMap:
        """The value of the body's argument for each of these operands."""
        mapping: CloneMap = {}
        for position in positions:
            value = op.operands[position]
            if is_buffer(value.type):
                value = self.b.emit(self.load(value, self.indices(op.maps[position], variables)))
            mapping[op.payload.arguments[position]] = value
        return mapping

    def inline(self, ops: Sequence[Op], mapping: CloneMap, variables: Sequence[Value]) -> None:
        for op in ops:
            if isinstance(op, linalg.Index):
                mapping[op.result] = variables[op.dim]
            else:
                self.b.clone(op, mapping)

    def indices(self, map: AffineMap, variables: Sequence[Value]) -> list[Value]:
        return [self._index(expr, variables) for expr in map.results]

    def _index(self, expr: AffineExpr, variables: Sequence[Value]) -> Value:
        if isinstance(expr, AffineDim):
            return variables[expr.position]
        used = sorted({each.position for each in expr.walk() if isinstance(each, AffineDim)})
        renumbered = dict(zip(used, affine_dims(len(used)), strict=True))
        expr = expr.substitute([renumbered.get(loop, expr) for loop in range(len(variables))])
        return self.b.emit(affine.Apply(AffineMap(len(used), 0, (expr,)), [variables[loop] for loop in used]))


class _AffineLoops(_SequentialLoops):
    def open(self, ranges: Sequence[_Range], iterators: Sequence[str]) -> list[Value]:
        variables = super().open(ranges, iterators)
        if variables:
            self._postpone_folding()
        return variables

    def load(self, buffer: Value, indices: Sequence[Value]) -> Op:
        return affine.Load.build(buffer, indices)

    def store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Op:
        return affine.Store.build(value, buffer, indices)

    def loop(self, range: _Range) -> CountedLoop:
        if (count := constant_integer(range.upper)) is not None:
            return affine.For.build(0, count)
        identity = AffineMap.identity(1)
        return affine.For.build(affine.Bound(identity, [range.lower]), affine.Bound(identity, [range.upper]))


class _ParallelLoops(_SequentialLoops):
    def __init__(
        self,
        b: Builder,
        independent: Set[Op],
        parallel_reductions: bool,
        fast_math: bool,
        prove_independence: bool,
        integer_extrema: bool,
    ) -> None:
        super().__init__(b)
        self.independent = independent
        self.parallel_reductions = parallel_reductions
        self.fast_math = fast_math
        self.prove_independence = prove_independence
        self.integer_extrema = integer_extrema

    def iterators(self, op: linalg.StructuredOp) -> Sequence[str]:
        if not self.prove_independence:
            return op.iterators
        return iterators_by_maps(op) if op in self.independent else [linalg.REDUCTION] * len(op.iterators)

    @staticmethod
    def _parallel(ranges: Sequence[_Range], inits: Sequence[Value] = ()) -> scf.Parallel:
        lower, upper, steps = zip(*ranges, strict=True)
        return scf.Parallel.build(lower, upper, steps, inits)

    def open(self, ranges: Sequence[_Range], iterators: Sequence[str]) -> list[Value]:
        variables: list[Value] = []
        for iterator, run in groupby(iterators):
            chosen = ranges[len(variables) : len(variables) + len(list(run))]
            if iterator == linalg.PARALLEL:
                variables += self._enter(self._parallel(chosen))
                self._postpone_folding()
            else:
                variables += super().open(chosen, ())
        return variables

    def lower(self, op: linalg.StructuredOp) -> None:
        may_regroup = self.parallel_reductions and op in self.independent
        # Moving reductions inside a last, parallel loop would undo the order that walks through memory best.
        ends_in_parallel = op.iterators[-1:] == (linalg.PARALLEL,) and op.static_trip_counts()[-1] != 1
        if (
            may_regroup
            and not (self.prove_independence and ends_in_parallel)
            and (accumulations := accumulations_of(op, self.fast_math, allow_zeros=self.prove_independence))
        ):
            self._lower_reduction(op, accumulations)
        else:
            super().lower(op)

    def _lower_reduction(self, op: linalg.StructuredOp, accumulations: Sequence[Accumulation]) -> None:
        """The parallel loops, around one `scf.parallel` that reduces into the loaded output elements."""
        ranges = self.ranges(op)
        kept = [loop for loop, iterator in enumerate(op.iterators) if iterator == linalg.PARALLEL]
        reduced = [loop for loop in range(len(ranges)) if loop not in kept]
        outer = self.open([ranges[loop] for loop in kept], [linalg.PARALLEL] * len(kept))
        variables: dict[int | None, Value] = dict(zip(kept, outer, strict=True))
        places = [
            [variables.get(loop) or index_value(self.b, 0) for loop in map.dim_positions] for map in op.destination_maps
        ]
        forms = [
            _Ranks(each.combiner) if self.integer_extrema and _Ranks.suit(each.combiner) else _AsItIs(each.combiner)
            for each in accumulations
        ]
        inits = [
            form.encode(self.b, self.b.emit(self.load(buffer, indices)))
            for form, buffer, indices in zip(forms, op.destinations, places, strict=True)
        ]
        inner = self._parallel([ranges[loop] for loop in reduced], inits)
        variables.update(zip(reduced, self._enter(inner), strict=True))
        ordered = [variables[loop] for loop in range(len(ranges))]
        mapping = self.load_elements(op, range(op.input_count), ordered)
        combiners = [combiner for combiner, _ in accumulations]
        self.inline([each for each in op.payload.without_terminator() if each not in combiners], mapping, ordered)
        terms = [
            form.encode(self.b, mapping.get(term, term)) for form, (_, term) in zip(forms, accumulations, strict=True)
        ]
        for region, form in zip(self.b.insert(scf.Reduce.build(terms)).reductions, forms, strict=True):
            self.b.at_end(region.entry)
            self.b.insert(scf.ReduceReturn(form.combine(self.b, *region.arguments)))
        self.b.after(inner)
        for total, form, buffer, indices in zip(inner.results, forms, op.destinations, places, strict=True):
            self.b.insert(self.store(form.decode(self.b, total), buffer, indices))


class _AsItIs:
    """The form in which the terms of a reduction are combined."""

    def __init__(self, combiner: arith.IntBinary | arith.FloatBinary) -> None:
        self.combiner = combiner

    def encode(self, b: Builder, term: Value) -> Value:
        return term

    def combine(self, b: Builder, *pair: Value) -> Value:
        regrouped = b.clone(self.combiner, dict(zip(self.combiner.operands, pair, strict=True)))
        if isinstance(regrouped, arith.WrappingBinary):
            # A partial sum may overflow where the sum in order does not.
            regrouped.overflow = NO_FLAGS
        return regrouped.result

    def decode(self, b: Builder, total: Value) -> Value:
        return total


class _Ranks(_AsItIs):
    """Floats as integers in the same order, with NaNs beyond all: `maximumf` takes a processor several steps."""

    @staticmethod
    def suit(combiner: Op) -> bool:
        return isinstance(combiner, arith.MaximumF | arith.MinimumF) and combiner.result.type in (F32, F64)

    @property
    def word(self) -> IntegerType:
        return I32 if self.combiner.result.type is F32 else I64

    def _flip_negatives(self, b: Builder, bits: Value) -> Value:
        sign = b.emit(arith.ShRSI(bits, b.emit(arith.Constant.of(self.word.bits - 1, self.word))))
        return b.emit(arith.XorI(bits, b.emit(arith.ShRUI(sign, b.emit(arith.Constant.of(1, self.word))))))

    def encode(self, b: Builder, term: Value) -> Value:
        limit = 1 << self.word.bits - 1
        winner = b.emit(
            arith.Constant.of(limit - 1 if isinstance(self.combiner, arith.MaximumF) else -limit, self.word)
        )
        rank = self._flip_negatives(b, b.emit(arith.Bitcast(term, self.word)))
        return b.emit(arith.Select(b.emit(arith.CmpF("uno", term, term)), winner, rank))

    def combine(self, b: Builder, *pair: Value) -> Value:
        return b.emit((arith.MaxSI if isinstance(self.combiner, arith.MaximumF) else arith.MinSI)(*pair))

    def decode(self, b: Builder, total: Value) -> Value:
        return b.emit(arith.Bitcast(self._flip_negatives(b, total), self.combiner.result.type))


def _lower_all(root: Op, make_loops: Callable[[Builder], _SequentialLoops]) -> None:
    patterns = PatternSet(dim_patterns, canonical_patterns_of(affine.Apply))
    patterns(memref.Dim)(size_of_reshape)

    @patterns(linalg.StructuredOp)
    def lower(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
        if not op.is_on_buffers:
            return False
        if len(op.iterators) > _MAX_LOOPS:
            error = op.error(f"has {len(op.iterators)} loops, and the limit for lowering is {_MAX_LOOPS}")
            raise error.hint("collapse some dimensions")
        make_loops(rewriter).lower(op)
        rewriter.erase(op)
        return True

    apply_greedily(root, patterns)
    _warn_of_leftovers(root)


def _warn_of_leftovers(root: Op) -> None:
    """One warning for each cause, at its first op."""
    ops = root.walk()
    if on_tensors := next((op for op in ops if isinstance(op, linalg.StructuredOp) and op.is_on_tensors), None):
        warning = on_tensors.warning(f"'{on_tensors.name}' is not lowered to loops because it works on tensors")
        report(warning.hint("run --one-shot-bufferize first"))
    if aggregate := next((op for op in ops if isinstance(op, linalg.Softmax | linalg.Relayout)), None):
        warning = aggregate.warning(f"'{aggregate.name}' is not lowered to loops because it is not one loop nest")
        report(warning.hint("run --linalg-decompose-ops first, and --one-shot-bufferize if it works on tensors"))


@declare_pass("convert-linalg-to-loops", title="ConvertLinalgToLoopsPass")
def convert_to_loops(root: Op) -> None:
    """Lower linalg ops on buffers to scf.for loops."""
    _lower_all(root, _SequentialLoops)


@declare_pass("convert-linalg-to-affine-loops", title="ConvertLinalgToAffineLoopsPass")
def convert_to_affine_loops(root: Op) -> None:
    """Lower linalg ops on buffers to affine loops."""
    _lower_all(root, _AffineLoops)


@declare_pass("convert-linalg-to-parallel-loops", title="ConvertLinalgToParallelLoopsPass")
def convert_to_parallel_loops(
    root: Op,
    *,
    parallel_reductions: bool = option(False, "Lower associative reductions to scf.parallel with scf.reduce"),
    fast_math: bool = option(False, "With parallel-reductions, also regroup float sums and products"),
    prove_independence: bool = option(False, "Keep a 'parallel' iterator sequential if its iterations may interfere"),
    integer_extrema: bool = option(False, "With parallel-reductions, compare floats as integers, which is faster"),
) -> None:
    """Lower linalg ops on buffers to scf.parallel loops."""
    independent = set(independent_ops(root) if parallel_reductions or prove_independence else ())
    _lower_all(
        root,
        lambda b: _ParallelLoops(b, independent, parallel_reductions, fast_math, prove_independence, integer_extrema),
    )
