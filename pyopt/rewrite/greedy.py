"""Applies folds and patterns until nothing changes. The order of the work is MLIR's, since it shows in the output."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.core import Op, Region, Value
from pyopt.rewrite.actions import Action, action_handler, perform
from pyopt.rewrite.constants import ConstantPool
from pyopt.rewrite.folding import IN_PLACE, fold, materialize
from pyopt.rewrite.listeners import NOBODY, Listener, also_telling
from pyopt.rewrite.patterns import Pattern, PatternSet, pattern_name
from pyopt.rewrite.regions import erase_unreachable_blocks, simplify_regions
from pyopt.rewrite.rewriter import Rewriter

RegionSimplification = Literal["disabled", "normal", "aggressive"]
#: What may be rewritten besides the ops that were given: nothing, the ops that rewrites create, or any that they touch.
Reach = Literal["given", "new", "all"]

_ITERATION = "GreedyPatternRewriteIteration"


def apply_greedily(
    root: Op,
    patterns: PatternSet,
    *,
    top_down: bool = False,
    region_simplify: RegionSimplification = "aggressive",
    max_iterations: int = 10,
    max_rewrites: int = -1,
    folding: bool = True,
    listener: Listener = NOBODY,
) -> bool:
    """Rewrite all that is inside `root`. Tells whether it came to rest. A limit of -1 is no limit."""
    converged = True
    for region in root.regions:
        driver = _Driver(_Worklist(region), patterns, listener, max_rewrites, folding)
        iteration, changed = 0, False
        while (changed or not iteration) and iteration != max_iterations:
            iteration += 1
            # In this order, since the constants of unreachable blocks take their places in the pool too.
            driver.seed(region, top_down)
            action = Action(_ITERATION, f"{_ITERATION}({iteration})", region)
            changed = perform(action, partial(_iterate, driver, region, region_simplify, listener), if_skipped=changed)
        converged &= iteration > 0 and not changed
    return converged


def _iterate(driver: _Driver, region: Region, region_simplify: RegionSimplification, listener: Listener) -> bool:
    changed = erase_unreachable_blocks(region, listener)
    changed |= driver.drain()
    if region_simplify != "disabled":
        changed |= simplify_regions(region, merge_blocks=region_simplify == "aggressive", listener=listener)
    return changed


def apply_to_ops(
    ops: Sequence[Op],
    patterns: PatternSet,
    *,
    reach: Reach = "all",
    folding: bool = True,
    listener: Listener = NOBODY,
) -> bool:
    """Rewrite `ops`, the last one first, and whatever else in their common region comes within `reach`.

    Tells whether anything changed. Constants stay where they are, and regions are not simplified.
    """
    if not ops:
        return False
    scope = _common_region(ops)
    worklist = _Worklist(scope) if reach == "all" else _ClosedWorklist(scope, ops, takes_new=reach == "new")
    for op in ops:
        worklist.push(op)
    return _Driver(worklist, patterns, listener, -1, folding).drain()


def _common_region(ops: Sequence[Op]) -> Region | None:
    common = _regions_around(ops[0])
    for op in ops[1:]:
        around = _regions_around(op)
        common = [region for region in common if region in around]
    return common[0] if common else None


def _regions_around(op: Op | None) -> list[Region]:
    regions = []
    while op and op.region:
        regions.append(op.region)
        op = op.parent
    return regions


class _Worklist(Listener):
    """The ops of `scope` that may have something to simplify."""

    def __init__(self, scope: Region | None) -> None:
        self.scope = scope
        #: A stack without repeats.
        self.ops: dict[Op, None] = {}

    def push(self, op: Op) -> None:
        self.ops[op] = None

    def changed(self, op: Op) -> None:
        """Queue `op` and the ops around it, if it lies in the scope."""
        chain = [op]
        while (region := chain[-1].region) is not self.scope:
            if region is None or region.op is None:
                return
            chain.append(region.op)
        for each in chain:
            self.push(each)

    inserted = moved = changed

    def erased(self, op: Op) -> None:
        # A value that is left with one user, or none, may now simplify.
        for value in op.operands:
            if value.op and _has_at_most_one_other_user(value, op):
                self.changed(value.op)
        self.ops.pop(op, None)


class _ClosedWorklist(_Worklist):
    def __init__(self, scope: Region | None, admitted: Iterable[Op], *, takes_new: bool) -> None:
        super().__init__(scope)
        self._admitted = set(admitted)
        self._takes_new = takes_new

    def push(self, op: Op) -> None:
        if op in self._admitted:
            super().push(op)

    def inserted(self, op: Op) -> None:
        if self._takes_new:
            self._admitted.add(op)
        self.changed(op)

    moved = inserted


class _Driver:
    def __init__(
        self, worklist: _Worklist, patterns: PatternSet, listener: Listener, max_rewrites: int, folding: bool
    ) -> None:
        self.worklist = worklist
        self.rewriter = Rewriter(listener=also_telling(worklist, listener))
        self.patterns = patterns
        self.max_rewrites = max_rewrites
        self.folding = folding
        self.is_watched = action_handler.get() is not None

    def seed(self, region: Region, top_down: bool) -> None:
        worklist = self.worklist
        worklist.ops = {}
        enqueue = worklist.push if top_down else worklist.changed
        constants = ConstantPool(self.rewriter)
        for op in region.walk(post_order=not top_down):
            if not isinstance(op, ConstantLike) or constants.add(op) is op:
                enqueue(op)
        if top_down:
            worklist.ops = dict.fromkeys(reversed(worklist.ops))

    def drain(self) -> bool:
        rewriter, pending = self.rewriter, self.worklist.ops
        changed, rewrites = False, 0
        while pending and rewrites != self.max_rewrites:
            op, _ = pending.popitem()
            if op.block is None:
                continue
            rewriter.block, rewriter.following, rewriter.loc = op.block, op, op.loc
            if is_trivially_dead(op):
                rewriter.erase(op)
            elif not (self.folding and self.try_fold(op)):
                if not self.try_patterns(op):
                    continue
                rewrites += 1
            changed = True
        return changed

    def try_fold(self, op: Op) -> bool:
        folded = fold(op)
        if folded is None:
            return False
        if folded is IN_PLACE:
            self.rewriter.listener.changed(op)
            return True
        if (materialized := materialize(op, folded)) is None:
            return False
        values, constants = materialized
        for constant in constants:
            self.rewriter.insert(constant)
        self.rewriter.replace(op, values)
        return True

    def try_patterns(self, op: Op) -> bool:
        rewriter = self.rewriter
        for pattern in self.patterns.for_class(type(op)):
            rewriter.block, rewriter.following = op.block, op
            if _apply_as_action(pattern, op, rewriter) if self.is_watched else pattern(op, rewriter):
                return True
        return False


def _apply_as_action(pattern: Pattern, op: Op, rewriter: Rewriter) -> bool:
    action = Action("apply-pattern", f"`apply-pattern pattern: {pattern_name(pattern)}", op)
    return perform(action, partial(pattern, op, rewriter), if_skipped=False)


def _has_at_most_one_other_user(value: Value, op: Op) -> bool:
    other = None
    # From the newest: a dict is slow to step over the old entries that were deleted.
    for user, _ in reversed(value.uses):
        if user is not op and user is not other:
            if other:
                return False
            other = user
    return True
