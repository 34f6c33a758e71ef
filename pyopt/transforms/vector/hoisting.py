"""Keeps in registers what a loop would read and write again, and forwards what is written to where it is read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.presburger.rows import shifted
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine, scf, vector
from pyopt.dialects.vector.rewrites.transfers import is_masked, is_same_place
from pyopt.dialects.vector.transfers import Transfer
from pyopt.interfaces.control_flow import LoopLike, RegionBranch
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.core import Op, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.generic.licm import hoist_loop_invariants
from pyopt.transforms.scf.subset_hoisting import transfers_are_apart

Loop = scf.For | affine.For


def hoist_transfers(root: Op, *, only_if_entered: bool = False) -> None:
    """for { v = read(m); write(f(v), m) }  ->  write(for (v = read(m)) { f(v) }, m)

    As in MLIR, a function's arguments are taken not to overlap.
    """
    changed = True
    while changed:
        hoist_loop_invariants(root)
        changed = False
        aliases = Aliases(trusts_callers=True, is_local=True)
        for read in root.find_all(vector.TransferRead):
            loop = read.parent
            if (
                isinstance(loop, Loop)
                and is_buffer(read.base.type)
                and all(map(loop.is_defined_outside, read.operands))
            ):
                changed |= (not only_if_entered or _is_entered(loop)) and _hoist(read, loop, aliases)


def _is_entered(loop: Loop) -> bool:
    if not loop.ranges:
        return False
    facts = Facts()
    return facts.proves_at_most(shifted(facts.of(loop.ranges[0].lower), 1), facts.of(loop.ranges[0].upper))


def _touches(op: Op, buffer: Value, aliases: Aliases, kinds: Collection[str] = ("read", "write", "free")) -> bool:
    """Whether `op` itself may do one of `kinds` to `buffer`. One of unknown effects reaches only its operands."""
    effects = op.effects()
    if effects is None:
        return not op.recursive_effects and any(
            is_buffer(each.type) and aliases.may_alias(each, buffer) for each in op.operands
        )
    return any(
        kind in kinds and value and is_buffer(value.type) and aliases.may_alias(value, buffer)
        for kind, value in effects
    )


def _is_apart(op: Op, transfer: Transfer) -> bool:
    return isinstance(op, Transfer) and op.base is transfer.base and transfers_are_apart(op, transfer)


def _hoist(read: vector.TransferRead, loop: Loop, aliases: Aliases) -> bool:
    assert loop.block
    inside = loop.walk()[1:]
    if not any(_touches(op, read.base, aliases, ("write", "free")) for op in inside):
        loop.block.insert(read, loop)
        return True
    others = [op for op in inside if op is not read and _touches(op, read.base, aliases) and not _is_apart(op, read)]
    if len(others) != 1 or not isinstance(write := others[0], vector.TransferWrite):
        return False
    is_counterpart = write.base is read.base and is_same_place(read, write) and write.mask is read.mask
    if not is_counterpart or write.block is not read.block or not read.is_before(write):
        return False
    # Lanes that are not written would come back as padding, and not as they were computed.
    if (read.mask or not all(read.in_bounds)) and not _stays_in_its_lanes(read.result, write):
        return False
    loop.block.insert(read, loop)
    loop.block.insert(write, loop.next)
    carried, final = loop.carry_also(read.result, write.value)
    Rewriter().replace_uses(read.result, carried, lambda user, _: user is not loop)
    write.value = final
    return True


def _stays_in_its_lanes(value: Value, write: Op) -> bool:
    """Whether no lane of `value` is known to reach another lane."""
    pending, seen = [value], {value}
    for each in pending:
        for user, position in each.uses:
            loop = user.parent if user.terminator else user
            is_accumulator = position == 2 and isinstance(user, vector.Contract | vector.OuterProduct)
            reached: Sequence[Value] = user.results
            if isinstance(loop, Loop):
                slot = position - len(user.operands)
                reached = loop.iter_args[slot], loop.results[slot]
            elif user.registered and not (user is write or user.elementwise or is_accumulator):
                return False
            pending += [result for result in reached if result not in seen]
            seen.update(reached)
    return True


def hoist_broadcasts(root: Op) -> None:
    """for (x) { yield broadcast(f(x[i])) }  ->  broadcast(for (y = x[i]) { yield f(y) })"""
    changed = True
    while changed:
        hoist_loop_invariants(root)
        changed = any([_hoist_broadcast(extract) for extract in root.find_all(vector.Extract)])  # noqa: C419 - each is tried


def _hoist_broadcast(extract: vector.Extract) -> bool:
    loop, argument = extract.parent, extract.source
    if not isinstance(loop, Loop) or argument not in loop.iter_args or not argument.has_one_use:
        return False
    position, end = loop.iter_args.index(argument), loop.body.entry.terminator
    broadcast = end.operands[position].defined_by(vector.Broadcast)
    if broadcast is None or broadcast.source.type is not extract.result.type or not broadcast.result.has_one_use:
        return False
    if not all(map(loop.is_defined_outside, extract.dynamic_position)):
        return False
    assert loop.block
    final = loop.results[position]
    argument.type = final.type = extract.result.type
    end.set_operand(position, broadcast.source)
    extract.result.replace_all_uses_with(argument)
    loop.block.insert(extract, loop).source = loop.inits[position]
    loop.inits = [extract.result if place == position else init for place, init in enumerate(loop.inits)]
    final.replace_all_uses_with(broadcast.result)
    loop.block.insert(broadcast, loop.next).source = final
    return True


def forward_transfers(root: Op, rewriter: Rewriter) -> None:
    """write(v, m); read(m)  ->  v.  A write goes if the same place is written again before anything reads it."""
    aliases = Aliases(trusts_callers=True, is_local=True)
    for read in root.find_all(vector.TransferRead):
        if is_buffer(read.base.type) and all(read.in_bounds) and not is_masked(read):
            write = _nearest(read, _preceding(read), aliases, ("write", "free"))
            if write and not is_masked(write) and all(write.in_bounds):
                rewriter.replace(read, write.value)
    for write in root.find_all(vector.TransferWrite):
        if is_buffer(write.base.type) and not isinstance(write.parent, vector.Mask):
            later = _nearest(write, _following(write), aliases, ("read",))
            if later and later.mask in (None, write.mask):
                rewriter.erase(write)


def _preceding(op: Op) -> Iterator[Op]:
    """What may have run before it, nearest first. A loop around it counts whole, for its earlier iterations."""
    while True:
        while op.previous:
            yield (op := op.previous)
        if not (op.parent and op.region and op.region.has_one_block and isinstance(op.parent, RegionBranch)):
            return
        op = op.parent
        if isinstance(op, LoopLike):
            yield op


def _following(op: Op) -> Iterator[Op]:
    while op.next:
        yield (op := op.next)


def _nearest(
    transfer: Transfer, ops: Iterable[Op], aliases: Aliases, hazards: Collection[str]
) -> vector.TransferWrite | None:
    """The first of `ops` that writes the very place of `transfer`, if no hazard comes before it."""
    for op in ops:
        if isinstance(op, vector.TransferWrite) and op.base is transfer.base and is_same_place(op, transfer):
            return op
        if any(_touches(each, transfer.base, aliases, hazards) and not _is_apart(each, transfer) for each in op.walk()):
            return None
    return None
