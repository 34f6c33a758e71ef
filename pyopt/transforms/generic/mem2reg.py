"""`--mem2reg`: turns the content of memory slots into SSA values.

Block arguments go at the iterated dominance frontier of the stores, where the content is live.
The work for one slot depends on its accesses and those arguments, not on the size of the function.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.slots import Access, Allocation, Carrier, Marker, Slot
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.dominance import DominatorTree, in_block_order
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.transforms.generic.slot_analysis import EXPLAIN, Obstacle, SlotPass, removable_markers, remove_all


@declare_pass(
    "mem2reg",
    title="Mem2Reg",
    statistics={
        "new block args": "Total amount of new block argument inserted in blocks",
        "promoted slots": "Total amount of memory slot promoted",
    },
)
def promote_slots(
    root: Op,
    *,
    region_simplify: bool = option(True, "Accepted as in mlir-opt, where it changes nothing"),
    through_regions: bool = option(False, "Also promote across scf.if, scf.index_switch, scf.for and scf.while"),
    explain: bool = EXPLAIN,
) -> dict[str, int]:
    """Promote stack slots to SSA values."""
    promoter = _Promoter(through_regions)
    remaining = promoter.run(root)
    promoter.complete_branches()
    if explain:
        promoter.explain(remaining)
    return {"promoted slots": promoter.promoted_count, "new block args": promoter.argument_count}


class _ControlFlow:
    """The dominator tree and the dominance frontiers of a region. Promotion changes neither."""

    def __init__(self, region: Region) -> None:
        self.tree = tree = DominatorTree(region)
        self.frontiers: dict[Block, dict[Block, None]] = defaultdict(dict)
        for block, dominator in tree.parent.items():
            for runner in filter(tree.is_reachable, block.predecessors):
                while runner is not dominator and block not in self.frontiers[runner]:
                    self.frontiers[runner][block] = None
                    runner = tree.parent[runner]

    def merge_points(self, storing: Iterable[Block]) -> dict[Block, None]:
        pending, found = list(storing), dict[Block, None]()
        for block in pending:
            fresh = [each for each in self.frontiers.get(block, ()) if each not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return found

    def nearest_dominators(self, blocks: Iterable[Block], merges: Iterable[Block]) -> dict[Block, Block | None]:
        """For each of `blocks` in this region and each predecessor of `merges`: the nearest other that dominates it.

        Dominators come first. An unreachable block has none.
        """
        tree, found = self.tree, dict[Block, Block | None]()
        chosen = dict.fromkeys((*blocks, *[source for merge in merges for source in merge.predecessors]))
        path: list[Block] = []
        for block in sorted(chosen, key=lambda block: tree.number.get(block, -1)):
            if block.region is tree.root.region:
                while path and not tree.dominates(path[-1], block):
                    path.pop()
                found[block] = path[-1] if path else None
                path += [block] * tree.is_reachable(block)
        return found


class _Passing(Op):
    """Holds a value that a branch is yet to pass, so that it counts as used and follows replacements."""

    name = "a branch"


class _Accesses:
    """The ops that touch one slot, by block. An op with such ops inside counts as one."""

    def __init__(self) -> None:
        self.by_block: dict[Block, dict[Op, None]] = defaultdict(dict)
        self.storing: set[Op] = set()
        self.followers: list[Marker[Any]] = []

    def add(self, op: Op, stores: bool) -> bool:
        """Tells whether this is news."""
        assert op.block
        is_news = op not in self.by_block[op.block] or (stores and op not in self.storing)
        self.by_block[op.block][op] = None
        if stores:
            self.storing.add(op)
        return is_news


class _Promoter(SlotPass):
    failure = "this slot stays in memory"

    def __init__(self, through_regions: bool) -> None:
        self.through_regions = through_regions
        self.promoted_count = self.argument_count = 0
        self._control_flow: dict[Region, _ControlFlow] = {}
        # Operands are added to each branch once, at the end: one at a time would take quadratic time.
        self._passing: dict[tuple[Op, int], list[Op]] = defaultdict(list)

    def slots_of(self, allocation: Allocation[Any]) -> Sequence[Slot] | str:
        return allocation.slots_to_promote()

    def plan(self, allocation: Allocation[Any], slot: Slot) -> Callable[[], Sequence[Op]] | Obstacle:
        home = slot.pointer.block and slot.pointer.block.region
        assert home
        accesses, blockers = _Accesses(), []
        for user in dict.fromkeys(slot.pointer.users):
            if (access := implementation_of(Access, user)) is None:
                blockers.append(Obstacle(user, "lets its address escape"))
                continue
            if reason := access.why_not_promotable(slot) or self._record(accesses, user, access.stores_to(slot), home):
                return Obstacle(user, reason)
        markers = removable_markers(blockers)
        if isinstance(markers, Obstacle):
            return markers
        accesses.followers = [marker for marker in markers if marker.follows_stores]
        if home not in self._control_flow:
            self._control_flow[home] = _ControlFlow(home)
        flow = self._control_flow[home]
        merges = _live_merge_points(slot, accesses, flow)
        for block in merges:
            if opaque := next((op for op, _ in block.uses if not isinstance(op, Branch)), None):
                return Obstacle(opaque, "cannot pass the slot's value on to its successor")
        return partial(self._promote, allocation, slot, accesses, markers, flow, merges)

    def _record(self, accesses: _Accesses, op: Op, stores: bool, home: Region) -> str | None:
        """Record an access, and the ops around it up to the slot's own region."""
        while accesses.add(op, stores) and op.region is not home:
            parent = op.parent
            assert parent and op.region
            if not (implementation_of(Carrier, parent) and op.region.has_one_block):
                return f"uses it inside '{parent.name}'"
            if not self.through_regions:
                return f"uses it inside '{parent.name}'; the option through-regions would follow it there"
            op = parent
        return None

    def _promote(
        self,
        allocation: Allocation[Any],
        slot: Slot,
        accesses: _Accesses,
        markers: Sequence[Marker[Any]],
        flow: _ControlFlow,
        merges: dict[Block, None],
    ) -> Sequence[Op]:
        b, home, tree = Builder(allocation.subject.loc), slot.pointer.block, flow.tree
        assert home
        # The initial value has to dominate every branch to a merge point.
        b.at_start(home if all(tree.dominates(home, block) and block is not home for block in merges) else tree.root)
        initial = allocation.initial_value(slot, b)
        leaving: dict[Block | None, Value] = {None: initial}
        for block, dominator in flow.nearest_dominators([*accesses.by_block, *merges], merges).items():
            content = block.add_argument(slot.type, slot.pointer.loc) if block in merges else leaving[dominator]
            for follower in accesses.followers if block in merges else ():
                b.at_start(block)
                follower.on_store(content, b)
            leaving[block] = _run_block(slot, accesses, block, content)
        for branch, position in [edge for block in merges for edge in block.uses]:
            self._passing[branch, position].append(_Passing.create([leaving[branch.block]], loc=branch.loc))

        remove_all(markers)
        if initial.op and initial.op.is_unused:
            initial.op.erase()
        allocation.release(slot)
        self.promoted_count += 1
        self.argument_count += len(merges)
        return ()

    def complete_branches(self) -> None:
        for (branch, position), holders in self._passing.items():
            assert isinstance(branch, Branch)
            values = [holder.operands[0] for holder in holders]
            branch.set_successor_operands(position, [*branch.successor_operands(position), *values])
            for holder in holders:
                holder.erase()


def _live_merge_points(slot: Slot, accesses: _Accesses, flow: _ControlFlow) -> dict[Block, None]:
    """The blocks at whose start different stores meet, and from which the content may be read."""
    storing = {block: None for block, ops in accesses.by_block.items() if not accesses.storing.isdisjoint(ops)}
    merges = flow.merge_points(storing)
    if not merges:
        return merges
    # The merge point whose argument a block would see at its start, if any.
    seen_at: dict[Block | None, Block | None] = {None: None}
    for block, dominator in flow.nearest_dominators([*accesses.by_block, *merges], merges).items():
        seen_at[block] = block if block in merges else None if dominator in storing else seen_at[dominator]
    pending = [block for block, ops in accesses.by_block.items() if _depends_on(in_block_order(ops)[0], slot)]
    live: dict[Block, None] = {}
    for block in pending:
        if (merge := seen_at.get(block)) and merge not in live:
            live[merge] = None
            pending += [source for source in merge.predecessors if source not in storing]
    return live


def _depends_on(op: Op, slot: Slot) -> bool:
    access = implementation_of(Access, op)
    return access is None or access.depends_on(slot)


def _run_block(slot: Slot, accesses: _Accesses, block: Block, content: Value) -> Value:
    """Promote the accesses in `block`, at whose start the slot holds `content`. Gives what it holds at the end."""
    for op in in_block_order(accesses.by_block.get(block, ())):
        if access := implementation_of(Access, op):
            content = access.promote(slot, content, Builder.preceding(op))
            for follower in accesses.followers if op in accesses.storing else ():
                follower.on_store(content, Builder.preceding(op))
            op.erase()
        elif op in accesses.storing and (carrier := implementation_of(Carrier, op)):
            content = carrier.carry(content, partial(_run_block, slot, accesses))
        else:
            for region in op.regions:
                for inner in region:
                    _run_block(slot, accesses, inner, content)
    return content
