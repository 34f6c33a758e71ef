"""`--affine-loop-unroll`: one iteration of an affine loop does the work of several."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.loops import trip_count, trip_count_divisor, trip_counts
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.affine.loops import inline_if_single, later_variable, split_off_rest
from pyopt.transforms.growth import CopyBudget
from pyopt.transforms.scf.repetition import repeat_body

_FULLY = -1


@declare_pass("affine-loop-unroll", title="AffineLoopUnroll")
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
            if isinstance(loop, affine.For) and (count := trip_count(loop)) and count <= unroll_full_threshold:
                unroll(loop, count, budget)
        return
    for _ in range(unroll_num_reps):
        loops, changed = root.find_all(affine.For), False
        outer = {loop.enclosing(affine.For) for loop in loops}
        for loop in (loop for loop in loops if loop not in outer):
            count, factor = trip_count(loop), unroll_factor
            if count and (factor == _FULLY or (unroll_up_to_factor and count < factor)):
                factor = count
            changed |= factor != _FULLY and unroll(loop, factor, budget, cleanup=cleanup_unroll)
        if not changed:
            break


def unroll(loop: affine.For, factor: int, budget: CopyBudget, *, cleanup: bool = False) -> bool:
    """A second loop runs any iterations that are left over. With `cleanup` the loop is unrolled in full instead."""
    count, counts = trip_count(loop), trip_counts(loop)
    if factor == 1:
        return inline_if_single(loop)
    if loop.body.entry.first is loop.body.entry.last:
        return False
    if count is not None and count < factor:
        return cleanup and count > 0 and unroll(loop, count, budget)
    if counts is None or (loop.step * factor).bit_length() > 63:
        return False
    if trip_count_divisor(loop) % factor:
        if cleanup:
            return count is not None and unroll(loop, count, budget)
        if len(loop.upper_map.results) != 1:
            return False
        split_off_rest(loop, counts, factor)
    budget.spend(len(loop.body.walk()) * (factor - 1), loop, f"unrolling this loop {factor} times")
    repeat_body(loop, factor, partial(later_variable, loop))
    loop.step *= factor
    inline_if_single(loop)
    return True
