"""Turns one kind of scf loop into another: `scf.forall` into `scf.parallel`, and either into `scf.for`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.ir.attributes import ArrayAttr
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.limits import MAX_NESTING


def forall_to_parallel(op: scf.Forall) -> scf.Parallel | None:
    """A loop with no dimensions runs once, and becomes just its body."""
    if op.inits:
        error = op.error("cannot be lowered while it has shared outputs, which are tensors")
        raise error.hint("run --one-shot-bufferize first")
    r = Rewriter.preceding(op)
    r.erase(op.in_parallel)
    if not op.rank:
        r.inline_block(op.body.entry, op)
        r.erase(op)
        return None
    lower, upper, steps = ([index_value(r, entry) for entry in part] for part in zip(*op.ranges, strict=True))
    parallel = r.replace_with(op, scf.Parallel(lower, upper, steps, (), (), op.body.take()))
    if op.mapping is not None:
        parallel.set_attribute("mapping", ArrayAttr(op.mapping))
    r.at_end(parallel.body.entry)
    r.insert(scf.Reduce())
    return parallel


def parallel_to_fors(op: scf.Parallel) -> list[scf.For]:
    """The reductions are carried through the nest, and applied in the order of the iterations."""
    if len(op.steps) + len(list(op.ancestors())) > MAX_NESTING:
        raise op.error(f"would become loops nested more than {MAX_NESTING} deep, the limit")
    r = Rewriter.preceding(op)
    loops: list[scf.For] = []
    carried: Sequence[Value] = op.inits
    for bounds in zip(op.lower_bounds, op.upper_bounds, op.steps, strict=True):
        loop = r.insert(scf.For.build(*bounds, carried))
        if loops and carried:
            r.insert(scf.Yield(loop.outputs))
        loops.append(loop)
        carried = loop.iter_args
        r.at_start(loop.body.entry)
    body, reduce = loops[-1].body.entry, op.reduce
    end = r.insert(scf.Yield()) if carried else body.terminator
    r.inline_block(op.body.entry, end, [loop.induction_variable for loop in loops])
    for reduction, total, value in zip(reduce.reductions, carried, reduce.values, strict=True):
        result = reduction.entry.terminator
        r.inline_block(reduction.entry, reduce, (total, value))
        end.set_operands((*end.operands, *result.operands))
        r.erase(result)
    r.erase(reduce)
    r.replace(op, loops[0].outputs)
    return loops


@declare_pass("scf-forall-to-parallel", title="SCFForallToParallelLoop")
def convert_foralls_to_parallel(root: Op) -> None:
    """Turn scf.forall into scf.parallel."""
    for op in root.find_all(scf.Forall):
        forall_to_parallel(op)


@declare_pass("scf-forall-to-for", title="SCFForallToForLoop")
def convert_foralls_to_for(root: Op) -> None:
    """Turn scf.forall into nested scf.for."""
    for op in root.find_all(scf.Forall):
        if parallel := forall_to_parallel(op):
            parallel_to_fors(parallel)


@declare_pass("scf-parallel-for-to-nested-fors", title="SCFParallelForToNestedFors")
def convert_parallel_loops_to_for(root: Op) -> None:
    """Turn each scf.parallel without reductions into nested scf.for.

    Loops with reductions stay, as in MLIR.
    """
    for op in root.find_all(scf.Parallel):
        if not op.outputs:
            parallel_to_fors(op)


@declare_pass("scf-for-to-while", title="SCFForToWhileLoop")
def for_to_while(root: Op) -> None:
    """Turn scf.for into scf.while."""
    patterns = PatternSet()
    patterns(scf.For)(_count_by_while)
    apply_greedily(root, patterns)


def _count_by_while(op: scf.For, b: Rewriter) -> bool:
    inits, test, body = [op.lower_bound, *op.inits], Region(), op.body.entry
    loop = b.insert(
        scf.While(inits, types_of(inits), test, op.body.take()).with_attributes({**op.properties, **op.attributes})
    )
    state = b.add_block(test, types_of(inits)).arguments
    b.insert(scf.Condition(b.emit(arith.CmpI("ult" if op.unsigned else "slt", state[0], op.upper_bound)), state))
    b.at_start(body)
    following = b.emit(arith.AddI(body.arguments[0], op.step))
    body.terminator.set_operands([following, *body.terminator.operands])
    b.replace(op, loop.results[1:])
    return True
