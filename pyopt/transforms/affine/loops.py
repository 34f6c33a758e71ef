"""The changes to loops that several passes make, and the warning when one would break a dependence."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.loops import trip_count
from pyopt.dialects.affine.analysis.touches import Touch
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs, compose
from pyopt.dialects.affine.ranges import Ranges
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import report
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter


def warn_of_hazard(op: Op, participle: str, first: Touch, second: Touch) -> None:
    """Say that `op` is not tiled, fused or so, though mlir-opt would do it."""
    warning = op.warning(f"'{op.name}' op is not {participle}, since that could change the order of two accesses")
    for touch, lead in ((first, "one is"), (second, "the other is")):
        warning.hint(f"{lead} this {'write' if touch.is_write else 'read'} by '{touch.op.name}'", touch.op.loc)
    report(warning)


def replace_uses_except(old: Value, new: Value, *kept: Op | None) -> None:
    Rewriter().replace_uses(old, new, lambda user, _: user not in kept)


def canonical_loop(lower: affine.Bound, upper: affine.Bound) -> affine.For:
    """An empty loop, with its bounds in their simplest form."""

    def simplest(bound: affine.Bound) -> affine.Bound:
        map, inputs = canonicalize_inputs(*compose(*bound))
        return affine.Bound(map.replace(results=tuple(dict.fromkeys(map.results))), inputs)

    return affine.For.build(simplest(lower), simplest(upper))


def can_reorder(nest: Sequence[affine.For], order: Sequence[int]) -> bool:
    """Whether the bounds of each loop would still be defined outside it."""
    for place, position in enumerate(order):
        inner = {nest[later].induction_variable for later in order[place:]}
        if nest[position].inits or not inner.isdisjoint(nest[position].operands):
            return False
    return True


def reorder(nest: Sequence[affine.For], order: Sequence[int]) -> affine.For:
    """Rearrange a perfect nest, so that `order` has the old position of each loop. Gives the outermost."""
    loops = [nest[position] for position in order]
    contents = nest[-1].body.entry.without_terminator()
    r = Rewriter()
    r.after(nest[0])
    for loop in loops:
        r.move(loop)
        r.before(loop.body.entry.terminator)
    for op in contents:
        r.move(op)
    return loops[0]


def split_off_rest(loop: affine.For, counts: affine.Bound, factor: int) -> None:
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
    inline_if_single(rest)


def inline_if_single(loop: affine.For) -> bool:
    """Replace a loop that runs once by its body."""
    if trip_count(loop) != 1:
        return False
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


def later_variable(loop: affine.For, b: Builder, steps: int) -> Value:
    return b.emit(affine.Apply(AffineMap(1, 0, (AffineDim(0) + steps * loop.step,)), [loop.induction_variable]))
