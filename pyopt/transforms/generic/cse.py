"""`--cse`: replaces an op by an equivalent one that dominates it."""

from __future__ import annotations

from collections.abc import Hashable

from pyopt.interfaces.effects import is_trivially_dead, nested_effects
from pyopt.ir.core import Block, Op, Region, types_of
from pyopt.ir.dominance import Dominance, has_ssa_dominance
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.passes.declaration import declare_pass
from pyopt.passes.timers import timed
from pyopt.rewrite.listeners import NOBODY, Listener


@declare_pass(
    "cse",
    title="CSE",
    takes_cycles="anywhere",
    statistics={"num-cse'd": "Number of operations CSE'd", "num-dce'd": "Number of operations DCE'd"},
)
def eliminate_common_subexpressions(root: Op) -> dict[str, int]:
    """Eliminate common subexpressions."""
    with timed("(A) DominanceInfo"):
        dominance = Dominance()
    replaced, dead = eliminate(root, dominance)
    return {"num-cse'd": replaced, "num-dce'd": dead}


def eliminate(root: Op, dominance: Dominance, listener: Listener = NOBODY) -> tuple[int, int]:
    """Gives how many ops were replaced, and how many were dead."""
    eliminator = _Eliminator(dominance, listener)
    for region in root.regions:
        eliminator.visit_region(region, {})
    # Erasing comes last, so that an op which only dead ops use is left for the next run, as in MLIR.
    for op in (*eliminator.dead, *eliminator.replaced):
        op.erase()
    return len(eliminator.replaced), len(eliminator.dead)


def _key(op: Op, local: dict[object, int]) -> tuple[object, ...]:
    """Equal for equivalent ops. `local` numbers what the regions being compared define."""
    operands = [local.get(value, value) for value in op.operands]
    return (
        type(op),
        tuple(sorted(operands, key=hash) if op.commutative else operands),
        types_of(op.results),
        frozenset(op.properties.items()),
        frozenset(op.attributes.items()),
        *[local.get(block, block) for block in op.successors],
        *[_region_key(region, local) for region in op.regions],
    )


def _region_key(region: Region, local: dict[object, int]) -> Hashable:
    for block in region:
        for defined in (block, *block.arguments, *[result for op in block for result in op.results]):
            local[defined] = len(local)
    return tuple([(types_of(block.arguments), *[_key(op, local) for op in block]) for block in region])


class _Eliminator:
    def __init__(self, dominance: Dominance, listener: Listener) -> None:
        self.dominance, self.listener = dominance, listener
        self.dead: list[Op] = []
        self.replaced: list[Op] = []

    def visit_region(self, region: Region, known: dict[Hashable, Op]) -> None:
        """`known` holds the ops that dominate the region, and is left as it was found."""
        if region.is_empty:
            return
        tree = None if region.has_one_block else self.dominance.tree(region)
        pending: list[Block | int] = [region.entry]
        while pending:
            item = pending.pop()
            if isinstance(item, int):
                while len(known) > item:
                    known.popitem()
            else:
                pending.append(len(known))
                self.visit_block(item, known, has_ssa_dominance(region))
                pending += reversed(tree.children[item]) if tree else ()

    def visit_block(self, block: Block, known: dict[Hashable, Op], ordered: bool) -> None:
        # A read is only reused within its block, and until something may have written.
        reads: dict[Hashable, Op] = {}
        for op in block:
            for region in op.regions:
                self.visit_region(region, {} if op.isolated or not op.registered else known)
            if op.terminator:
                continue
            if is_trivially_dead(op):
                self.dead.append(op)
                continue
            effects = nested_effects(op)
            if effects is None or any(effect.kind == "write" for effect in effects):
                reads.clear()
            elif all(effect.kind == "read" for effect in effects) and all(r.first is r.last for r in op.regions):
                existing = (reads if effects else known).setdefault(_key(op, {}), op)
                if existing is not op:
                    self.replace(op, existing, known, ordered)

    def replace(self, op: Op, existing: Op, known: dict[Hashable, Op], ordered: bool) -> None:
        self.listener.replaced(op, existing.results)
        for old, new in zip(op.results, existing.results, strict=True):
            for user, index in list(reversed(old.uses)):
                # In a graph region, a user that was already recorded must keep the operands of its key.
                if ordered or _key(user, {}) not in known:
                    user.set_operand(index, new)
        if op.is_unused:
            self.replaced.append(op)
        if existing.loc is UNKNOWN_LOCATION:
            existing.loc = op.loc
