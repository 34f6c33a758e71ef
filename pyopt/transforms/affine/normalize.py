"""`--affine-loop-normalize`: loops count from 0 in steps of 1."""

from __future__ import annotations

from pyopt.dialects import affine
from pyopt.dialects.affine.compose import InputList, compose
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.transforms.affine.loops import inline_if_single, replace_uses_except


@declare_pass("affine-loop-normalize", title="AffineLoopNormalize", anchor="func.func")
def normalize_loops(root: Op, *, promote_single_iter: bool = option(False, "Inline the loops that run once")) -> None:
    """Make affine loops count from 0 in steps of 1."""
    for op in root.walk(post_order=True):
        if isinstance(op, affine.Parallel):
            normalize_parallel(op)
        elif isinstance(op, affine.For) and not (promote_single_iter and inline_if_single(op)):
            normalize_for(op)


def _difference(first: affine.Bound, second: affine.Bound) -> affine.Bound:
    inputs = InputList()
    pairs = zip(inputs.absorb(*first), inputs.absorb(*second), strict=True)
    return affine.Bound(*compose(*compose(*inputs.bind(first.map, [one - other for one, other in pairs]))))


def normalize_for(loop: affine.For) -> None:
    """A loop that starts at the greatest of several values stays as it is."""
    lower, upper, step = loop.lower_bound, loop.upper_bound, loop.step
    if len(lower.map.results) != 1 or (lower.map.single_constant == 0 and step == 1):
        return
    repeated = lower.map.replace(results=lower.map.results * len(upper.map.results))
    spans, inputs = _difference(upper, affine.Bound(repeated, lower.inputs))
    counts = spans.replace(results=tuple([span.ceildiv(step) for span in spans.results]))
    loop.lower_bound, loop.upper_bound, loop.step = affine.Bound.of(0), affine.Bound(counts, inputs), 1
    b = Builder(loop.loc)
    b.at_start(loop.body.entry)
    backwards = affine.Bound(AffineMap(1, 0, (-AffineDim(0) * step,)), [loop.induction_variable])
    old = b.emit(affine.Apply(*_difference(lower, backwards)))
    replace_uses_except(loop.induction_variable, old, old.op)


def normalize_parallel(loop: affine.Parallel) -> None:
    (lower, inputs), steps = loop.all_lower, loop.steps
    has_extrema = len(lower.results) != len(steps) or len(loop.upper_map.results) != len(steps)
    if has_extrema or (set(steps) <= {1} and set(lower.results) <= {ZERO}):
        return
    spans, span_inputs = _difference(loop.all_upper, loop.all_lower)
    b = Builder(loop.loc)
    b.at_start(loop.body.entry)
    for variable, start, step in zip(loop.induction_variables, lower.results, steps, strict=True):
        operands = InputList.of(lower, inputs)
        position = start + operands.add(variable, symbol=False) * step
        old = b.emit(affine.Apply(*operands.bind(lower, [position])))
        replace_uses_except(variable, old, old.op)
    counts = tuple([span.ceildiv(step) for span, step in zip(spans.results, steps, strict=True)])
    zeros = AffineMap.of_constants(*[0] * len(steps))
    loop.set_bounds(affine.Bound(zeros), affine.Bound(spans.replace(results=counts), span_inputs))
    loop.steps = (1,) * len(steps)
