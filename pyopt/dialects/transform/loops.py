"""The ops that transform loops, conditionals and their bounds."""

from __future__ import annotations

from pyopt.dialects.transform.base import POSITIVE, TYPED, Consuming, InPlace, Replacing
from pyopt.dialects.transform.types import OpHandle, handle_to
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    Property,
    Result,
    Results,
    operand,
    operands,
    prop,
    result,
    results,
)
from pyopt.ir.declare.kinds import BOOL, DENSE_I64S, FLAG, INT64, STRING


class _ChangingForm(Consuming):
    loops: Results = results(OpHandle)


class ForallToFor(_ChangingForm, name="transform.loop.forall_to_for"):
    pass


class ForallToParallel(_ChangingForm, name="transform.loop.forall_to_parallel"):
    pass


class ParallelToFors(_ChangingForm, name="transform.loop.parallel_for_to_nested_fors"):
    pass


class Outline(Consuming, name="transform.loop.outline"):
    func_name: Property[str] = prop(STRING)
    function: Result = result(OpHandle)
    call: Result = result(OpHandle)


class Peel(Consuming, name="transform.loop.peel"):
    target: Operand = operand(handle_to("scf.for"), effect="free")
    peeled_loop: Result = result(OpHandle)
    remainder_loop: Result = result(OpHandle)
    peel_front: Property[bool] = prop(BOOL, default=False)
    fail_if_already_divisible: Property[bool] = prop(BOOL, default=False)


class Pipeline(Replacing, name="transform.loop.pipeline"):
    target: Operand = operand(handle_to("scf.for"), effect="free")
    iteration_interval: Property[int] = prop(INT64, default=1)
    read_latency: Property[int] = prop(INT64, default=10)


class _Dissolving(Consuming):
    syntax = InPlace.syntax


class PromoteIfOneIteration(_Dissolving, name="transform.loop.promote_if_one_iteration"):
    pass


class Unroll(_Dissolving, name="transform.loop.unroll"):
    factor: Property[int] = prop(POSITIVE)


class UnrollAndJam(_Dissolving, name="transform.loop.unroll_and_jam"):
    factor: Property[int] = prop(POSITIVE)


class Coalesce(Replacing, name="transform.loop.coalesce"):
    pass


class FuseSibling(Replacing, name="transform.loop.fuse_sibling"):
    source: Operand = operand(OpHandle, effect="free")
    syntax = "$target `into` $source" + TYPED


class HoistSubsets(InPlace, name="transform.loop.hoist_loop_invariant_subsets"):
    pass


class TakeAssumedBranch(InPlace, name="transform.scf.take_assumed_branch"):
    take_else_branch: Property[bool] = prop(FLAG, default=False)
    syntax = "$target (`take_else_branch` $take_else_branch^)?" + TYPED


class SimplifyExtrema(_Dissolving, name="transform.affine.simplify_min_max_affine_ops"):
    pass


class SimplifyBounded(Consuming, name="transform.affine.simplify_bounded_affine_ops"):
    """Each of `bounded_values` is at least its lower bound, and less than its upper bound."""

    bounded_values: Operands = operands(OpHandle)
    lower_bounds: Property[tuple[int, ...]] = prop(DENSE_I64S)
    upper_bounds: Property[tuple[int, ...]] = prop(DENSE_I64S)
    syntax = """$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]`
        `within` $lower_bounds `and` $upper_bounds attr-dict `:` type($target)"""

    def verify(self) -> None:
        count = len(self.bounded_values)
        for side, bounds in (("lower", self.lower_bounds), ("upper", self.upper_bounds)):
            if len(bounds) != count:
                raise self.error(f"incorrect number of {side} bounds, expected {count} but found {len(bounds)}")
