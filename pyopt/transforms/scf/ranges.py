"""Passes that change the range of a loop: they fold arithmetic into it, or treat a constant size apart."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.arith.indices import combine_all
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import CloneMap, Op, Value, types_of
from pyopt.ir.types import INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("scf-for-loop-range-folding", title="SCFForLoopRangeFolding")
def fold_ranges(root: Op) -> None:
    """Move the sums and products that are a loop variable's only use into the loop's bounds."""
    for loop in root.walk(post_order=True):
        while isinstance(loop, scf.For) and _fold_only_use(loop):
            pass


def _fold_only_use(loop: scf.For) -> bool:
    """for i in range(a, b, s): f(i * k)  ->  for i in range(a * k, b * k, s * k): f(i)"""
    variable = loop.induction_variable
    # Other integers may wrap around.
    if variable.type is not INDEX or loop.unsigned or not variable.has_one_use:
        return False
    (user,) = variable.users
    if not isinstance(user, arith.AddI | arith.MulI):
        return False
    other = user.rhs if user.lhs is variable else user.lhs
    scales = isinstance(user, arith.MulI)
    if not loop.is_defined_outside(other) or (scales and (constant_integer(other) or 0) <= 0):
        return False
    b = Rewriter.preceding(loop)

    def at(bound: Value) -> Value:
        return b.clone(user, {variable: bound}).result

    loop.lower_bound, loop.upper_bound = at(loop.lower_bound), at(loop.upper_bound)
    if scales:
        loop.step = at(loop.step)
    b.replace(user, variable)
    return True


@declare_pass("scf-for-loop-specialization", title="SCFForLoopSpecialization")
def specialize_for_loops(root: Op) -> None:
    """Copy each scf.for that runs up to a minimum, for when that is its constant."""
    for loop in root.walk(post_order=True):
        if isinstance(loop, scf.For):
            _specialize(loop, [loop.upper_bound])


@declare_pass("scf-parallel-loop-specialization", title="SCFParallelLoopSpecialization")
def specialize_parallel_loops(root: Op) -> None:
    """Copy each scf.parallel that runs up to minima, for when those are their constants."""
    for loop in root.walk(post_order=True):
        if isinstance(loop, scf.Parallel):
            _specialize(loop, loop.upper_bounds)


def _usual_size(bound: Value) -> int | None:
    minimum = bound.defined_by(affine.Min)
    constants = [each.constant for each in minimum.map.results if each.constant is not None] if minimum else []
    return min(constants, default=None)


def _specialize(loop: Op, bounds: Sequence[Value]) -> None:
    sizes = [size for size in map(_usual_size, bounds) if size is not None]
    if len(sizes) < len(bounds):
        return
    b = Rewriter.preceding(loop)
    constants: CloneMap = {}
    is_usual: list[Value] = []
    for bound, size in zip(bounds, sizes, strict=True):
        constants[bound] = b.emit(arith.Constant.index(size))
        is_usual = [combine_all(b, arith.AndI, [*is_usual, b.emit(arith.CmpI("eq", bound, constants[bound]))])]
    choice = b.insert(scf.If.build(is_usual[0], types_of(loop.results), with_else=True))
    for region, mapping in zip(choice.regions, (constants, {}), strict=True):
        b.at_start(region.entry)
        copy = b.clone(loop, mapping)
        if copy.results:
            b.insert(scf.Yield(copy.results))
    b.replace(loop, choice.results)
