"""The canonical forms of `scf.parallel` and `scf.forall`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.scf.loop_patterns import retype_argument, trip_count
from pyopt.dialects.scf.parallel import ConcurrentLoop, Forall, Parallel
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import with_constants
from pyopt.ir.core import Value, types_of
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def _drop_single_iterations(op: ConcurrentLoop, ranges: Sequence[LoopRange], rewriter: Rewriter) -> list[LoopRange]:
    """Take from the body the induction variables that have one value. Gives the ranges of the others."""
    body, kept = op.regions[0].entry, {}
    for variable, bounds in zip(body.arguments, ranges, strict=False):
        if trip_count(bounds) == 1:
            rewriter.replace_uses(variable, index_value(rewriter, bounds.lower))
        else:
            kept[variable] = bounds
    body.set_arguments([*kept, *body.arguments[len(ranges) :]])
    return list(kept.values())


@canonical(Parallel, Forall)
def no_iterations(op: Parallel | Forall, rewriter: Rewriter) -> bool:
    """A loop over an empty range gives its initial values."""
    if 0 not in map(trip_count, op.ranges) or (isinstance(op, Forall) and op.mapping):
        return False
    rewriter.replace(op, op.inits)
    return True


@canonical(Parallel)
def single_iterations(op: Parallel, rewriter: Rewriter) -> bool:
    """A dimension with one iteration goes, and so does a loop with no other."""
    if 1 not in map(trip_count, op.ranges):
        return False
    if ranges := _drop_single_iterations(op, op.ranges, rewriter):
        lower, upper, steps = zip(*ranges, strict=True)
        rewriter.replace_with(op, Parallel(lower, upper, steps, op.inits, types_of(op.inits), op.body.take()))
        return True
    reduce, results = op.reduce, list[Value]()
    rewriter.inline_block(op.body.entry, op)
    for reduction, init, value in zip(reduce.reductions, op.inits, reduce.values, strict=True):
        last = reduction.entry.terminator
        rewriter.inline_block(reduction.entry, op, (init, value))
        results += last.operands
        rewriter.erase(last)
    rewriter.erase(reduce)
    rewriter.replace(op, results)
    return True


@canonical(Parallel)
def nested_loops(op: Parallel, rewriter: Rewriter) -> bool:
    """parallel (i) { parallel (j) { a } }  ->  parallel (i, j) { a }"""
    inner, variables = op.body.entry.first, op.induction_variables
    if not isinstance(inner, Parallel) or inner.next is not op.reduce or op.inits or inner.inits:
        return False
    if any(bound in variables for bound in inner.operands):
        return False
    lower, upper, steps = zip(*op.ranges, *inner.ranges, strict=True)
    inner.body.entry.set_arguments([*variables, *inner.induction_variables])
    rewriter.replace_with(op, Parallel(lower, upper, steps, (), (), inner.body.take()))
    return True


def _rebuilt(op: Forall, ranges: Sequence[LoopRange], inits: Sequence[Value], rewriter: Rewriter) -> Forall:
    return rewriter.insert(Forall.build(ranges, inits, op.mapping, op.body.take()).with_attributes(op.attributes))


@canonical(Forall)
def shared_tensor_cast(op: Forall, rewriter: Rewriter) -> bool:
    """forall shared_outs(cast(t))  ->  cast(forall shared_outs(t))"""
    from pyopt.dialects.tensor.sizes import before_forgetting, replace_with_casts

    inits = tuple(map(before_forgetting, op.inits))
    if inits == op.inits:
        return False
    loop = _rebuilt(op, op.ranges, inits, rewriter)
    for argument, init in reversed(list(zip(loop.iter_args, inits, strict=True))):
        if argument.type is not init.type:
            retype_argument(argument, init.type, rewriter, unchanged=loop.in_parallel)
    replace_with_casts(rewriter, op, loop)
    return True


@canonical(Forall)
def constant_bounds(op: Forall, rewriter: Rewriter) -> bool:
    """forall (i) in (%c4)  ->  forall (i) in (4)"""
    ranges = [LoopRange(*with_constants(bounds)) for bounds in op.ranges]
    if ranges == op.ranges:
        return False
    rewriter.replace(op, _rebuilt(op, ranges, op.inits, rewriter).outputs)
    return True


@canonical(Forall)
def needless_shared_outputs(op: Forall, rewriter: Rewriter) -> bool:
    """A shared output that nothing is inserted into, or whose result is unused, is just its initial value."""
    inserts = op.in_parallel.combining_ops
    written = {destination for insert in inserts for destination in insert.combined_into}
    shared = list(zip(op.iter_args, op.inits, op.outputs, strict=True))
    kept = {argument: init for argument, init, result in shared if result.uses and argument in written}
    if len(kept) == len(shared):
        return False
    for insert in inserts:
        if not any(destination in kept for destination in insert.combined_into):
            rewriter.erase(insert)
    for argument, init, _ in shared:
        if argument not in kept:
            rewriter.replace_uses(argument, init)
    op.body.entry.set_arguments([*op.induction_variables, *kept])
    outputs = iter(_rebuilt(op, op.ranges, list(kept.values()), rewriter).outputs)
    rewriter.replace(op, [next(outputs) if argument in kept else init for argument, init, _ in shared])
    return True


@canonical(Forall)
def single_shared_iterations(op: Forall, rewriter: Rewriter) -> bool:
    """A dimension with one iteration goes, and so does a loop with no other. Mapped dimensions stay."""
    if op.mapping or (op.rank and 1 not in map(trip_count, op.ranges)):
        return False
    if ranges := _drop_single_iterations(op, op.ranges, rewriter):
        rewriter.replace(op, _rebuilt(op, ranges, op.inits, rewriter).outputs)
        return True
    from pyopt.dialects import tensor

    terminator, arguments = op.in_parallel, op.body.arguments
    inserts = [(insert, arguments.index(insert.combined_into[0])) for insert in terminator.combining_ops]
    results = list(op.inits)
    rewriter.inline_block(op.body.entry, op, op.inits)
    for insert, position in inserts:
        assert isinstance(insert, tensor.ParallelInsertSlice)
        results[position] = rewriter.emit(tensor.InsertSlice.build(insert.source, results[position], insert.slice))
    rewriter.erase(terminator)
    rewriter.replace(op, results)
    return True


@canonical(Forall)
def constant_induction_variables(op: Forall, rewriter: Rewriter) -> bool:
    """The induction variable of a dimension with one iteration is its lower bound."""
    changed = False
    for variable, bounds in zip(op.induction_variables, op.ranges, strict=True):
        if variable.uses and trip_count(bounds) == 1:
            rewriter.replace_uses(variable, index_value(rewriter, bounds.lower))
            changed = True
    return changed
