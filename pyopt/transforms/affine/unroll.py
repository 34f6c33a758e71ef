"""`--affine-loop-unroll`: one iteration of an affine loop does the work of several."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs, compose
from pyopt.dialects.affine.ranges import Ranges
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import simplify_map
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.growth import CopyBudget

_FULLY = -1


@declare_pass("affine-loop-unroll", title="AffineLoopUnroll", anchor="func.func")
def unroll_affine_loops(
    root: Op,
    *,
    unroll_factor: int = option(4, "Iterations in each new one; -1 unrolls fully", minimum=-1),
    unroll_up_to_factor: bool = option(False, "Fully unroll a loop with fewer iterations than the factor"),
    unroll_num_reps: int = option(1, "How often to unroll the loops that are then innermost", minimum=0),
    unroll_full_threshold: int = option(-1, "With a factor of -1, unroll every loop this short", minimum=-1),
    cleanup_unroll: bool = option(False, "Fully unroll a loop that would have iterations left over"),
) -> None:
    """Unroll innermost affine loops."""
    if not unroll_factor:
        raise root.plain_error("Invalid option: 'unroll-factor' should be greater than 0 or equal to -1")
    budget = CopyBudget(root, "choose a smaller unroll-factor")
    if unroll_factor == _FULLY and unroll_full_threshold >= 0:
        for loop in root.walk(post_order=True):
            if isinstance(loop, affine.For) and (count := _trip_count(loop)) and count <= unroll_full_threshold:
                _unroll(loop, count, budget)
        return
    for _ in range(unroll_num_reps):
        loops, changed = root.find_all(affine.For), False
        outer = {loop.enclosing(affine.For) for loop in loops}
        for loop in (loop for loop in loops if loop not in outer):
            count, factor = _trip_count(loop), unroll_factor
            if count and (factor == _FULLY or (unroll_up_to_factor and count < factor)):
                factor = count
            changed |= factor != _FULLY and _unroll(loop, factor, budget, cleanup=cleanup_unroll)
        if not changed:
            break


def _trip_counts(loop: affine.For) -> affine.Bound | None:
    """The number of iterations is the least of these, or 0."""
    if len(loop.lower_map.results) != 1:
        return None
    inputs = InputList()
    uppers, (lower,) = inputs.absorb(*compose(*loop.upper_bound)), inputs.absorb(*compose(*loop.lower_bound))
    spans, values = canonicalize_inputs(*inputs.bind(loop.upper_map, [upper - lower for upper in uppers]))
    counts = tuple([span.ceildiv(loop.step) for span in simplify_map(spans).results])
    return affine.Bound(spans.replace(results=counts), values)


def _trip_count(loop: affine.For) -> int | None:
    counts = _trip_counts(loop)
    numbers = [result.constant for result in counts.map.results] if counts else [None]
    return None if None in numbers else max(min(number or 0 for number in numbers), 0)


def _unroll(loop: affine.For, factor: int, budget: CopyBudget, *, cleanup: bool = False) -> bool:
    """A second loop runs any iterations that are left over. With `cleanup` the loop is unrolled in full instead."""
    count, counts = _trip_count(loop), _trip_counts(loop)
    if factor == 1:
        return count == 1 and _inline_single_iteration(loop)
    if loop.body.entry.first is loop.body.entry.last:
        return False
    if count is not None and count < factor:
        return cleanup and count > 0 and _unroll(loop, count, budget)
    if counts is None or (loop.step * factor).bit_length() > 63:
        return False
    if math.gcd(*[result.known_divisor for result in counts.map.results]) % factor:
        if cleanup:
            return count is not None and _unroll(loop, count, budget)
        if len(loop.upper_map.results) != 1:
            return False
        if _trip_count(rest := _split_off_rest(loop, counts, factor)) == 1:
            _inline_single_iteration(rest)
    budget.spend(len(loop.body.walk()) * (factor - 1), loop, f"unrolling this loop {factor} times")
    _repeat_body(loop, factor)
    if _trip_count(loop) == 1:
        _inline_single_iteration(loop)
    return True


def _split_off_rest(loop: affine.For, counts: affine.Bound, factor: int) -> affine.For:
    """End `loop` after a multiple of `factor` iterations, and add a loop for the others."""
    r = Rewriter(loop.loc)
    r.after(loop)
    rest = r.clone(loop)
    for old, new in zip(loop.outputs, rest.outputs, strict=True):
        r.replace_uses(old, new)
    rest.inits = loop.outputs
    inputs = InputList()
    (lower,), (count,) = inputs.absorb(*compose(*loop.lower_bound)), inputs.absorb(*counts)
    middle = lower + (count - count % factor) * loop.step

    def bound(*results: AffineExpr) -> affine.Bound:
        return affine.Bound(*canonicalize_inputs(*compose(*inputs.bind(loop.lower_map, results))))

    # If the loop ends before it starts, so does `middle`.
    least, _ = Ranges(*counts).interval(counts.map.results[0])
    rest.lower_bound = bound(middle) if least is not None and least >= 0 else bound(middle, lower)
    loop.upper_bound = bound(middle)
    return rest


def _repeat_body(loop: affine.For, factor: int) -> None:
    variable, last, ops = loop.induction_variable, loop.body.entry.terminator, loop.body.entry.without_terminator()
    r = Rewriter.preceding(last)
    yielded, is_used = last.operands, bool(variable.uses)
    carried: Sequence[Value] = yielded
    for copy in range(1, factor):
        mapping: CloneMap = dict(zip(loop.iter_args, carried, strict=True))
        if is_used:
            mapping[variable] = r.emit(affine.Apply(AffineMap(1, 0, (AffineDim(0) + copy * loop.step,)), [variable]))
        for op in ops:
            r.clone(op, mapping)
        carried = [mapping.get(value, value) for value in yielded]
    last.set_operands(carried)
    loop.step *= factor


def _inline_single_iteration(loop: affine.For) -> bool:
    r = Rewriter.preceding(loop)
    first: Value = loop.induction_variable
    if first.uses and (number := loop.lower_map.single_constant) is not None:
        function = next((outer for outer in loop.ancestors() if outer.isolated), None)
        if isinstance(function, FunctionLike):
            r.at_start(function.function_body.entry)
        first = index_value(r, number)
    elif first.uses:
        is_input = loop.lower_map is AffineMap.identity(1)
        first = loop.lower_inputs[0] if is_input else r.emit(affine.Apply(*loop.lower_bound))
    replace_with_region(loop, loop.body, r, (first, *loop.inits))
    return True
