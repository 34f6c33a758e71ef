"""Changing the form, the bounds and the order of loops."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.analysis.captures import captured_values
from pyopt.dialects import affine, scf
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.scf.loop_patterns import trip_count
from pyopt.dialects.scf.parallel_patterns import single_shared_iterations
from pyopt.dialects.transform import loops
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.core import Op, OpT, Value, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dominance import Dominance
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import INDEX
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.schedules.failures import Outputs, applied, silenceable, unless_declined
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.transforms.affine import extrema, unroll_jam
from pyopt.transforms.affine import unroll as affine_unrolling
from pyopt.transforms.affine.coalescing import coalesce_nest
from pyopt.transforms.affine.loops import inline_if_single
from pyopt.transforms.func.signatures import outline
from pyopt.transforms.scf import loop_forms, pipelining, siblings, unrolling
from pyopt.transforms.scf.peeling import can_peel, peel_first, peel_last
from pyopt.transforms.scf.subset_hoisting import hoist_subsets_from


def _only(step: Op, run: Interpreter, kind: type[OpT]) -> OpT:
    targets = run.ops(step.operands[0])
    if len(targets) != 1:
        raise silenceable(step, "expected a single payload op")
    if not isinstance(targets[0], kind):
        raise silenceable(step, f"expected the payload to be {kind.name}").note("payload op", targets[0].loc)
    return targets[0]


def _as_parallel(step: Op, target: scf.Forall, result_count: int, mismatch: str) -> scf.Parallel | None:
    if target.inits:
        raise silenceable(step, "unsupported shared outputs (didn't bufferize?)")
    if len(step.results) != result_count:
        raise silenceable(step, mismatch).note("payload op", target.loc)
    return loop_forms.forall_to_parallel(target)


@runs(loops.ForallToFor)
def forall_to_for(step: loops.ForallToFor, run: Interpreter) -> Outputs:
    target = _only(step, run, scf.Forall)
    mismatch = f"op expects as many results ({len(step.loops)}) as payload has induction variables ({target.rank})"
    parallel = _as_parallel(step, target, target.rank, mismatch)
    return [[loop] for loop in loop_forms.parallel_to_fors(parallel)] if parallel else []


@runs(loops.ForallToParallel)
def forall_to_parallel(step: loops.ForallToParallel, run: Interpreter) -> Outputs:
    parallel = _as_parallel(step, _only(step, run, scf.Forall), 1, f"op expects one result, given {len(step.loops)}")
    return [[parallel] if parallel else []]


@runs(loops.ParallelToFors)
def parallel_to_fors(step: loops.ParallelToFors, run: Interpreter) -> Outputs:
    target = _only(step, run, scf.Parallel)
    if len(step.loops) != 1:
        raise silenceable(step, f"op expects one result, given {len(step.loops)}").note("payload op", target.loc)
    if target.outputs:
        raise silenceable(step, "failed to convert parallel into nested fors").hint("it has reductions")
    return [loop_forms.parallel_to_fors(target)[:1]]


@runs_on_each(loops.Outline)
def outline_loop(step: loops.Outline, target: Op, run: Interpreter) -> Made:
    error = step.plain_error("failed to outline").note("target op", target.loc)
    return unless_declined(outline(target, run.rewriter, step.func_name, SymbolTables()), error)


@runs_on_each(loops.Peel, scf.For)
def peel(step: loops.Peel, target: scf.For, run: Interpreter) -> Made:
    peeled = (peel_first if step.peel_front else peel_last)(target, run.rewriter) if can_peel(target) else None
    if peeled is None:
        raise silenceable(step, f"failed to peel the {'first' if step.peel_front else 'last'} iteration")
    return target, peeled


@runs_on_each(loops.Pipeline, scf.For)
def pipeline(step: loops.Pipeline, target: scf.For, run: Interpreter) -> Made:
    if step.iteration_interval < 1 or step.read_latency < 0:
        raise step.error("needs a positive iteration_interval, and a read_latency that is not negative")
    stages = pipelining.stages_by_latency(target, step.iteration_interval, step.read_latency)
    return [applied(pipelining.pipeline(target, run.rewriter, stages, run.budget), step, target)]


@runs_on_each(loops.PromoteIfOneIteration, LoopLike)
def promote_if_one_iteration(step: Op, target: LoopLike, run: Interpreter) -> None:
    if isinstance(target, scf.For):
        unrolling.inline_if_single(target, run.rewriter)
    elif isinstance(target, affine.For):
        inline_if_single(target)
    elif isinstance(target, scf.Forall) and all(trip_count(each) == 1 for each in target.ranges):
        target.mapping = None
        single_shared_iterations(target, run.rewriter)


@runs_on_each(loops.Unroll)
def unroll(step: loops.Unroll, target: Op, run: Interpreter) -> None:
    error = silenceable(step, "failed to unroll")
    if isinstance(target, scf.For):
        unless_declined(unrolling.unroll(target, run.rewriter, step.factor, run.budget), error)
    elif not isinstance(target, affine.For):
        raise silenceable(step, "failed to unroll, incorrect type of payload")
    else:
        has_work = step.factor > 1 and target.body.entry.without_terminator()
        if not affine_unrolling.unroll(target, step.factor, run.budget) and has_work:
            raise error.hint("it has fewer iterations than the factor, or bounds that cannot be split")


@runs_on_each(loops.UnrollAndJam)
def unroll_and_jam(step: loops.UnrollAndJam, target: Op, run: Interpreter) -> None:
    error = silenceable(step, "failed to unroll and jam")
    if isinstance(target, scf.For):
        unless_declined(unrolling.unroll_and_jam(target, run.rewriter, step.factor, run.budget), error)
        return
    if not isinstance(target, affine.For):
        raise silenceable(step, "failed to unroll and jam, incorrect type of payload")
    if not target.body.entry.without_terminator():
        return
    if not unroll_jam.can_jam(target, step.factor):
        raise error.hint("its bounds, those of an inner loop, or the values that it carries do not allow it")
    if hazard := unroll_jam.dependence_against_jamming(target, step.factor, Memory()):
        raise error.hint("that could change the order of this access and another", hazard.source.op.loc)
    run.budget.spend(len(target.body.walk()) * (step.factor - 1), target, "unrolling this loop")
    unroll_jam.unroll_and_jam(target, step.factor)


@runs_on_each(loops.Coalesce)
def coalesce(step: loops.Coalesce, target: Op, run: Interpreter) -> Made:
    if not (isinstance(target, scf.For | affine.For) and coalesce_nest(target)):
        raise silenceable(step, "failed to coalesce")
    return [target]


def _obstacles_to_moving(target: Op, source: Op) -> Iterator[CompileError]:
    """What keeps `target` from going to the place of `source`."""
    dominance = Dominance()
    if target is source:
        yield silenceable(source, "target and source need to be different loops")
    elif target.block is not source.block:
        yield silenceable(source, "target and source are not in the same block")
    elif target.is_before(source):
        for user in (user for result in target.results for user in result.users):
            if source.contains(user) or not dominance.properly_dominates(source, user):
                yield silenceable(target, "user of results of target should be properly dominated by source")
    else:
        for value in target.operands:
            if value.op and not dominance.is_available(value, source):
                yield silenceable(target, "operands of target should be properly dominated by source")
        for value in (value for region in target.regions for value in captured_values(region)):
            if not dominance.is_available(value, source):
                user = next(user for user in value.users if target.contains(user))
                yield silenceable(user, "values used inside regions of target should be properly dominated by source")


@runs(loops.FuseSibling)
def fuse_sibling(step: loops.FuseSibling, run: Interpreter) -> Outputs:
    targets, sources = run.ops(step.target), run.ops(step.source)
    if len(targets) != 1 or len(sources) != 1:
        counts = f"(got {len(targets)}) and exactly one source handle (got {len(sources)})"
        raise step.plain_error(f"requires exactly one target handle {counts}")
    [target], [source] = targets, sources
    if obstacle := next(_obstacles_to_moving(target, source), None):
        raise obstacle
    if not siblings.have_same_range(target, source):
        raise silenceable(target, "operations cannot be fused")
    assert isinstance(target, scf.For | scf.Forall) and isinstance(source, scf.For | scf.Forall)
    return [[siblings.fuse_siblings(target, source, run.at(source).rewriter)]]


@runs_on_each(loops.HoistSubsets, LoopLike)
def hoist_subsets(step: Op, target: LoopLike, run: Interpreter) -> None:
    if isinstance(target, scf.For | affine.For):
        hoist_subsets_from(target)


@runs_on_each(loops.TakeAssumedBranch, scf.If)
def take_assumed_branch(step: loops.TakeAssumedBranch, target: scf.If, run: Interpreter) -> None:
    region = target.else_region if step.take_else_branch else target.then_region
    if not region.has_one_block:
        side = "else" if step.take_else_branch else "then"
        raise step.plain_error(f"requires an scf.if op with a single-block `{side}` region")
    replace_with_region(target, region, run.rewriter)


def _extrema(step: Op, run: Interpreter) -> list[Op]:
    targets = run.ops(step.operands[0])
    for target in targets:
        if not isinstance(target, affine.Extremum):
            raise step.plain_error("target must be affine.min or affine.max").note("target op", target.loc)
    return targets


@runs(loops.SimplifyExtrema)
def simplify_extrema(step: loops.SimplifyExtrema, run: Interpreter) -> None:
    patterns = PatternSet(canonical_patterns_of(affine.Max, affine.Min), extrema.patterns)
    if not apply_to_ops(_extrema(step, run), patterns, reach="new", listener=run.handles):
        raise silenceable(step, "the transform failed to simplify any of the target operations")


@runs(loops.SimplifyBounded)
def simplify_bounded(step: loops.SimplifyBounded, run: Interpreter) -> None:
    ranges: dict[Value, range] = {}
    for handle, lower, upper in zip(step.bounded_values, step.lower_bounds, step.upper_bounds, strict=True):
        for op in run.ops(handle):
            if types_of(op.results) != (INDEX,):
                expectation = "expected bounded value handle to point to one or multiple single-result index-typed ops"
                raise step.plain_error(expectation).note("multiple/non-index result", op.loc)
            ranges[op.results[0]] = range(lower, upper)
    targets = _extrema(step, run)
    for target in targets:
        if target.results[0] in ranges:
            raise step.plain_error("target op result must not be constrained").note("target/constrained op", target.loc)
    patterns = PatternSet(canonical_patterns_of(affine.Max, affine.Min), extrema.patterns_within(ranges))
    apply_to_ops(targets, patterns, reach="new", listener=run.handles)
