"""Applies folds and patterns until nothing changes. The order of the work is MLIR's, since it shows in the output."""

from __future__ import annotations

from typing import Literal

from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.core import Op, Region, Value
from pyopt.rewrite.constants import ConstantPool
from pyopt.rewrite.folding import IN_PLACE, fold, materialize
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.regions import erase_unreachable_blocks, simplify_regions
from pyopt.rewrite.rewriter import Rewriter

RegionSimplification = Literal["disabled", "normal", "aggressive"]


def apply_greedily(
    root: Op,
    patterns: PatternSet,
    *,
    top_down: bool = False,
    region_simplify: RegionSimplification = "aggressive",
    max_iterations: int = 10,
    max_rewrites: int = -1,
    folding: bool = True,
) -> bool:
    """Rewrite all that is inside `root`. Tells whether it came to rest. A limit of -1 is no limit."""
    converged = True
    for region in root.regions:
        driver = _Driver(region, patterns, max_rewrites, folding)
        iteration, changed = 0, True
        while changed and iteration != max_iterations:
            iteration += 1
            # In this order, since the constants of unreachable blocks take their places in the pool too.
            driver.seed(top_down)
            changed = erase_unreachable_blocks(region)
            changed |= driver.drain()
            if region_simplify != "disabled":
                changed |= simplify_regions(region, merge_blocks=region_simplify == "aggressive")
        converged &= not changed
    return converged


class _Driver(Rewriter):
    def __init__(self, scope: Region, patterns: PatternSet, max_rewrites: int, folding: bool) -> None:
        super().__init__()
        self.scope = scope
        self.patterns = patterns
        self.max_rewrites = max_rewrites
        self.folding = folding
        #: A stack without repeats.
        self.worklist: dict[Op, None] = {}

    def seed(self, top_down: bool) -> None:
        self.worklist = {}
        constants = ConstantPool(self)
        for op in self.scope.walk(post_order=not top_down):
            if not isinstance(op, ConstantLike) or constants.add(op) is op:
                if top_down:
                    self.worklist[op] = None
                else:
                    self.enqueue(op)
        if top_down:
            self.worklist = dict.fromkeys(reversed(self.worklist))

    def drain(self) -> bool:
        changed, rewrites = False, 0
        while self.worklist and rewrites != self.max_rewrites:
            op, _ = self.worklist.popitem()
            if op.block is None:
                continue
            self.block, self.following, self.loc = op.block, op, op.loc
            if is_trivially_dead(op):
                self.erase(op)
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
            self.enqueue(op)
            return True
        if (materialized := materialize(op, folded)) is None:
            return False
        values, constants = materialized
        for constant in constants:
            self.insert(constant)
        self.replace(op, values)
        return True

    def try_patterns(self, op: Op) -> bool:
        for pattern in self.patterns.for_class(type(op)):
            self.block, self.following = op.block, op
            if pattern(op, self):
                return True
        return False

    def enqueue(self, op: Op) -> None:
        """Queue `op` and the ops around it, if it lies in the scope."""
        chain = [op]
        while (region := chain[-1].region) is not self.scope:
            if region is None or region.op is None:
                return
            chain.append(region.op)
        for each in chain:
            self.worklist[each] = None

    on_insert = on_modify = on_move = enqueue

    def on_erase(self, op: Op) -> None:
        # A value that is left with one user, or none, may now simplify.
        for value in op.operands:
            if value.op and _has_at_most_one_other_user(value, op):
                self.enqueue(value.op)
        self.worklist.pop(op, None)


def _has_at_most_one_other_user(value: Value, op: Op) -> bool:
    other = None
    # From the newest: a dict is slow to step over the old entries that were deleted.
    for user, _ in reversed(value.uses):
        if user is not op and user is not other:
            if other:
                return False
            other = user
    return True
