"""`free-temporaries`: frees each buffer that bufferization made, after its last use.

A buffer is owned by the block that allocates it. Where a buffer made inside a region or function may leave it
as a tensor, that result (or loop-carried argument) owns what it holds: every path hands it a buffer that the
path owns, or else a copy. Any other result only borrows. A buffer that the program itself gets hold of as a
memref, and keeps or frees, is left alone.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from pyopt.dialects import bufferization, cf, func, memref
from pyopt.dialects.bufferization.buffers import can_be_allocated, fresh_copy
from pyopt.interfaces.branches import Branch, branch_edges
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.core import Block, Op, Region, Use, Value
from pyopt.ir.dominance import reverse_post_order
from pyopt.ir.shaped import MemRefType
from pyopt.transforms.bufferize.model import operand_at
from pyopt.transforms.bufferize.models.functions import callee_of, returns_of
from pyopt.transforms.bufferize.rewriting import Bufferizer

#: Views through which the whole of a buffer can be freed.
_WHOLE_VIEWS = (memref.Cast, memref.CollapseShape, memref.ExpandShape, memref.Reshape)
_LOSING_TRACK = (
    memref.Dealloc,
    memref.Realloc,
    memref.ExtractAlignedPointerAsIndex,
    bufferization.Dealloc,
    bufferization.ToTensor,
)

Roots = dict[Value, None]


class _Slot:
    """The results and region arguments that take one value, and the operands that may be that value."""

    def __init__(self, receivers: Sequence[Value]) -> None:
        self.receivers = receivers
        self.senders: list[Use] = []


def _slots_of(op: RegionBranch) -> list[_Slot]:
    receivers: dict[Use, list[Value]] = {}
    for edge in op.edges():
        for position, receiver in enumerate(edge.inputs, edge.first_operand):
            if is_buffer(receiver.type):
                receivers.setdefault((edge.source, position), []).append(receiver)
    slots: dict[Value, _Slot] = {}
    for use, values in receivers.items():
        slots.setdefault(values[0], _Slot(values)).senders.append(use)
    return list(slots.values())


class Ownership:
    """Takes functions in the order in which they are bufferized."""

    def __init__(self, bufferizer: Bufferizer, recursive: Collection[func.Func]) -> None:
        self.b = bufferizer
        self._recursive = recursive
        #: For each buffer, the allocations, results and arguments whose memory it may refer to.
        self._roots: dict[Value, Roots] = {}
        #: For a buffer that is all of one root, that root.
        self._whole_of: dict[Value, Value] = {}
        self._owned: Roots = {}
        self._escaped: set[Value] = set()
        #: The operands that hand a buffer over to a new owner.
        self._handovers: list[Use] = []
        self._owned_results: dict[Op, Sequence[int]] = {}

    def free_temporaries(self, function: func.Func) -> None:
        if function.is_external or not self._has_converted(function):
            return
        self._owned, self._handovers = {}, []
        _split_edges(function)
        for argument in function.body.arguments:
            self._add_root(argument)
        self._trace_region(function.body)
        self._trace_returns(function)
        lifetimes = self._lifetimes(function)
        for use in self._handovers:
            self._hand_over(use, lifetimes)
        for lifetime in lifetimes.values():
            lifetime.free(self.b)

    def _has_converted(self, function: func.Func) -> bool:
        return function in self.b.tensor_results or any(
            op in self.b.created or not self.b.retyped.isdisjoint(op.results) for op in function.walk()
        )

    # Which buffers refer to which roots.

    def _add_root(self, value: Value, *, owned: bool = False) -> None:
        self._roots[value], self._whole_of[value] = {value: None}, value
        if owned:
            self._owned[value] = None

    def _roots_of(self, values: Iterable[Value]) -> Roots:
        return {root: None for value in values for root in self._roots.get(value, ())}

    def _escape(self, values: Iterable[Value]) -> None:
        self._escaped.update(self._roots_of(values))

    def _trace_region(self, region: Region) -> None:
        if region.is_empty:
            return
        for block in reverse_post_order(region.entry):
            for argument in block.arguments if block.previous else ():
                if argument in self.b.retyped:
                    self._add_root(argument, owned=True)
            for op in block:
                self._trace(op)

    def _trace(self, op: Op) -> None:
        if isinstance(op, RegionBranch):
            self._trace_control_flow(op)
            return
        for region in op.regions:
            self._trace_region(region)
        if isinstance(op, Branch):
            for use, argument in branch_edges(op):
                if argument in self.b.retyped:
                    self._handovers.append(use)
                else:
                    self._escape([operand_at(use)])
        elif isinstance(op, _LOSING_TRACK) or not op.registered or op.dialect == "builtin":
            self._escape(op.operands)
        elif isinstance(op, memref.Store):
            self._escape([op.value])
        fresh = self._fresh_results(op)
        for result in op.results:
            if result.index in fresh:
                self._add_root(result, owned=True)
            elif is_buffer(result.type):
                self._roots[result] = self._roots_of(op.operands)
        if isinstance(op, _WHOLE_VIEWS) and op.source in self._whole_of:
            self._whole_of[op.result] = self._whole_of[op.source]

    def _fresh_results(self, op: Op) -> Sequence[int]:
        if not isinstance(op, func.Call):
            return [0] if isinstance(op, memref.Alloc) and op in self.b.created else ()
        callee = callee_of(op, self.b.queries)
        arguments = zip(op.arguments, callee.body.arguments, strict=False)
        self._escape([value for value, argument in arguments if argument in self._escaped])
        if callee in self._recursive:
            return [result.index for result in op.results if result in self.b.retyped]
        return self._owned_results.get(callee, ())

    def _trace_control_flow(self, op: RegionBranch) -> None:
        slots = _slots_of(op)
        carried = [value for slot in slots for value in slot.receivers if value.op is None]
        for argument in carried:
            self._add_root(argument)
        for region in op.regions:
            self._trace_region(region)
        borrowing, lent = list(slots), set(carried)
        while slot := next((each for each in borrowing if self._may_carry_inner(op, each, lent)), None):
            borrowing.remove(slot)
            lent.difference_update(slot.receivers)
            self._take_ownership(slot)
        passed = [operand_at(use) for slot in borrowing for use in slot.senders]
        if not self._escaped.isdisjoint(lent):
            self._escape(passed)
        for slot in borrowing:
            self._borrow(slot, passed, lent)

    def _may_carry_inner(self, op: Op, slot: _Slot, lent: set[Value]) -> bool:
        roots = self._roots_of(map(operand_at, slot.senders))
        return any(root not in lent and any(region.defines(root) for region in op.regions) for root in roots)

    def _take_ownership(self, slot: _Slot) -> None:
        if slot.receivers[0] in self.b.retyped and can_be_allocated(slot.receivers[0].type):
            self._handovers += slot.senders
            for receiver in slot.receivers:
                self._add_root(receiver, owned=True)
        else:
            self._escape(map(operand_at, slot.senders))

    def _borrow(self, slot: _Slot, passed: Sequence[Value], lent: set[Value]) -> None:
        """`passed` is what any borrowing slot is sent, and `lent` their region arguments."""
        sent = [operand_at(use) for use in slot.senders]
        wholes = {self._whole_of.get(value) for value in sent}.difference(slot.receivers)
        mixes_slots = any(root in lent and root not in slot.receivers for root in self._roots_of(sent))
        for result in slot.receivers:
            if result.op:
                self._roots[result] = {
                    root: None for root in self._roots_of(passed if mixes_slots else sent) if root not in lent
                }
                if len(wholes) == 1 and not mixes_slots and (whole := next(iter(wholes))):
                    self._whole_of[result] = whole

    def _trace_returns(self, function: func.Func) -> None:
        returns, owned = returns_of(function), []
        always_owns = function.visibility == "public" or function in self._recursive
        for position in range(len(function.result_types)):
            values = [op.values[position] for op in returns]
            if position not in self.b.tensor_results.get(function, ()):
                self._escape(values)
            elif always_owns or any(root in self._owned for root in self._roots_of(values)):
                owned.append(position)
                self._handovers += [(op, position) for op in returns]
        self._owned_results[function] = owned

    # Handing over and freeing.

    def _lifetimes(self, function: func.Func) -> dict[Value, _Lifetime]:
        lifetimes = {root: _Lifetime(root) for root in self._owned if root not in self._escaped}
        for op in function.body.walk():
            for root in self._roots_of(op.operands):
                if root in lifetimes:
                    lifetimes[root].add_use(op)
        return lifetimes

    def _hand_over(self, use: Use, lifetimes: dict[Value, _Lifetime]) -> None:
        """Pass the buffer itself if nothing else needs it, and otherwise a copy."""
        sender, value = use[0], operand_at(use)
        lifetime = lifetimes.get(self._whole_of.get(value, value))
        if lifetime and lifetime.give_away(sender):
            return
        self.b.move_to(sender)
        if isinstance(value.type, MemRefType):
            copy = fresh_copy(self.b, value, value.type, self.b.options.alignment)
        else:
            copy = self.b.emit(bufferization.Clone(value, value.type))
        sender.set_operand(use[1], copy)


class _Lifetime:
    """Where in its region a root is needed."""

    def __init__(self, root: Value) -> None:
        assert root.block
        self.root, self.home = root, root.block
        #: For each block in which it is alive, the last op that needs it there.
        self._last_uses: dict[Block, Op | None] = {self.home: root.op}
        self._given_away: set[Block] = set()

    def add_use(self, user: Op) -> None:
        """Uses must come in textual order."""
        op = next(each for each in (user, *user.ancestors()) if each.region is self.home.region)
        assert op.block
        pending = [op.block]
        while pending:
            if (block := pending.pop()) not in self._last_uses:
                self._last_uses[block] = None
                pending += block.predecessors
        self._last_uses[op.block] = op

    def _is_needed_in(self, block: Block) -> bool:
        return block is not self.home and block in self._last_uses

    def _ends_in(self, block: Block) -> bool:
        return block not in self._given_away and not any(map(self._is_needed_in, block.successors))

    def give_away(self, sender: Op) -> bool:
        block = sender.block
        if block is None or not sender.terminator or block not in self._last_uses or not self._ends_in(block):
            return False
        self._given_away.add(block)
        return True

    def free(self, b: Bufferizer) -> None:
        b.loc = self.root.loc
        for block, last in self._last_uses.items():
            if self._ends_in(block):
                if last is None:
                    b.at_start(block)
                elif last.terminator:
                    b.before(last)
                else:
                    b.after(last)
                b.insert(memref.Dealloc(self.root))
            elif block not in self._given_away:
                for successor in block.successors:
                    if not self._is_needed_in(successor):
                        b.at_start(successor)
                        b.insert(memref.Dealloc(self.root))


def _split_edges(function: func.Func) -> None:
    """Give each edge of a conditional branch a block of its own, where buffers can be copied and freed."""
    for op in function.body.walk():
        if isinstance(op, Branch) and len(op.successors) > 1 and op.block and op.region:
            for index, target in enumerate(op.successors):
                edge = op.region.insert(Block(), op.block.next)
                edge.insert(cf.Br(target, op.successor_operands(index))).loc = op.loc
                op.set_successor(index, edge)
                op.set_successor_operands(index, ())
