"""`--affine-parallelize`: a loop whose iterations are independent becomes an `affine.parallel`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.dependences import carried_dependence
from pyopt.dialects.affine.analysis.loops import enclosing_ops
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.arith.combiners import atomic_kind
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.loops import warn_of_hazard
from pyopt.transforms.affine.reductions import Reduction, reductions_of


@declare_pass("affine-parallelize", title="AffineParallelize", anchor="func.func")
def parallelize_loops(
    root: Op,
    *,
    max_nested: int = option(2**32 - 1, "The most parallel loops that may lie in one another", minimum=0),
    parallel_reductions: bool = option(False, "Also loops that carry a sum, a product or the like"),
) -> None:
    """Turn affine loops whose iterations are independent into affine.parallel."""
    memory, chosen = Memory(), []
    for loop in root.find_all(affine.For):
        reductions = reductions_of(loop)
        if reductions is None or (reductions and not parallel_reductions) or not has_only_affine_effects(loop):
            continue
        if (dependence := carried_dependence(loop, memory)) is None:
            chosen.append((loop, reductions))
        elif dependence.source.memref is not dependence.sink.memref:
            warn_of_hazard(loop, "made parallel", dependence.source, dependence.sink)
    for loop, reductions in chosen:
        if sum(isinstance(outer, affine.Parallel) for outer in enclosing_ops(loop)) < max_nested:
            make_parallel(loop, reductions)


def has_only_affine_effects(loop: affine.For) -> bool:
    """Whether it does nothing to memory but allocate, and load and store by affine subscripts."""

    def is_plain(op: Op) -> bool:
        allocates = [effect.kind for effect in op.effects() or ()] == ["allocate"]
        return isinstance(op, Access | affine.For | affine.If) or allocates or is_effect_free(op)

    return not any(is_buffer(result.type) for result in loop.results) and all(map(is_plain, loop.walk()))


def is_parallel(loop: affine.For, memory: Memory) -> bool:
    """Whether only the values that it carries, if any, tie its iterations together."""
    return has_only_affine_effects(loop) and carried_dependence(loop, memory) is None


def make_parallel(loop: affine.For, reductions: Sequence[Reduction] = ()) -> affine.Parallel:
    """The new loop starts each reduction from nothing, so the initial value is combined with its result."""
    r = Rewriter.preceding(loop)
    body = loop.body.entry
    kinds = [atomic_kind(each.kind, each.term.type) for each in reductions]
    types = [each.term.type for each in reductions]
    parallel = r.insert(
        affine.Parallel.of_one(loop.lower_bound, loop.upper_bound, loop.step, kinds, types, loop.body.take())
    )
    body.terminator.set_operands([each.term for each in reductions])
    for reduction, init, total in zip(reductions, loop.inits, parallel.outputs, strict=True):
        r.move(reduction.combiner)
        reduction.combiner.set_operands([init, total])
    body.set_arguments(body.arguments[:1])
    r.replace(loop, [each.combiner.results[0] for each in reductions])
    return parallel
