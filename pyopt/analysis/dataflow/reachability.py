"""Dead-code analysis: which blocks may run, and the jumps by which control reaches them.

Branches, regions and calls all become `Jump`s here, so no other analysis needs to tell them apart.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pyopt.analysis.call_graph import CallGraph
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.control_flow import RegionBranch, forwarded_by, leaves_region
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.symbols import is_discardable
from pyopt.rewrite.folding import Constants

#: A place between ops: the start of a block, or just after an op.
Point = Block | Op


def point_before(op: Op) -> Point:
    point = op.previous or op.block
    assert point
    return point


def values_at(point: Point) -> Sequence[Value]:
    """The values that come into being there."""
    return point.arguments if isinstance(point, Block) else point.results


class Jump(NamedTuple):
    """Control may go from `start` to `end`, where `operands` become `inputs`. None is somewhere unknown."""

    start: Point | None
    end: Point | None
    operands: Sequence[Value] = ()
    inputs: Sequence[Value] = ()


class Observer(Protocol):
    def reach(self, block: Block) -> None: ...

    def follow(self, jump: Jump) -> None: ...


class Reachability:
    """`solve` drives it and returns it. Blocks and jumps are only ever added, and the observer hears of each once."""

    def __init__(self, root: Op, observer: Observer) -> None:
        self.root = root
        #: The blocks that may run, and the jumps that may be taken, as they were found.
        self.blocks: dict[Block, None] = {}
        self.jumps: dict[Jump, None] = {}
        #: Ops whose operands decide where control goes, and which `decide` has not been told of since they changed.
        self.undecided: dict[Op, None] = {}
        self._observer = observer
        self._unexplored: list[Block] = []
        self._graph = CallGraph(root)
        self._callees: dict[Op, FunctionLike] = {}
        self._calls: defaultdict[Op, list[Op]] = defaultdict(list)
        self._returns: defaultdict[Op, list[Op]] = defaultdict(list)

    def may_run(self, op: Op) -> bool:
        return op.block in self.blocks

    def is_entered(self, op: Op) -> bool:
        """Whether jumps lead into `op` and out again, so that they say all that it does."""
        return isinstance(op, RegionBranch) or op in self._callees

    def passed_on_by(self, op: Op) -> Sequence[Value] | None:
        """The operands that jumps carry, on whichever way; None for an op that only leads to the next."""
        if isinstance(op, Branch):
            passed = [value for index in range(len(op.successors)) for value in op.successor_operands(index)]
            return [*op.call_operands, *passed] if isinstance(op, CallLike) and op in self._callees else passed
        if isinstance(op, RegionBranch):
            return op.entry_operands
        if isinstance(op, CallLike) and op in self._callees:
            return op.call_operands
        return forwarded_by(op) if op.next is None and leaves_region(op) else None

    def start(self) -> None:
        self._enter_from_anywhere(self.root)
        self._explore()

    def reconsider(self, op: Op) -> None:
        """Note that more is known of the operands of `op`."""
        if isinstance(op, (Branch, RegionBranch)) or (op.next is None and self._region_left_by(op)):
            self.undecided[op] = None

    def decide(self, op: Op, constants: Constants) -> None:
        """Take every way out of `op` that these values of its operands leave open."""
        if isinstance(op, Branch):
            taken = op.successor_for(constants)
            for index, block in enumerate(op.successors):
                if taken in (None, block):
                    self._take(op, block, op.successor_operands(index), block.arguments)
                    if isinstance(op, CallLike):
                        # An exception may come from anywhere in the callee.
                        self._take(None, block, op.successor_operands(index), block.arguments)
        elif owner := op if isinstance(op, RegionBranch) else self._region_left_by(op):
            start = point_before(op) if op is owner else op
            for edge in owner.edges_from(op, constants):
                # An empty region, such as an absent `else`, leads straight out.
                end = edge.target.first if edge.target else None
                self._take(start, end or owner, edge.operands, edge.inputs)
        self._explore()

    def _region_left_by(self, op: Op) -> RegionBranch | None:
        parent = op.parent
        return parent if isinstance(parent, RegionBranch) and parent is not self.root and leaves_region(op) else None

    def _take(
        self, start: Point | None, end: Point | None, operands: Sequence[Value] = (), inputs: Sequence[Value] = ()
    ) -> None:
        if len(operands) != len(inputs):
            # Which operand becomes which input is unknown.
            self._record(Jump(start, None, tuple(operands)))
            start, operands, inputs = None, (), ()
        if end:
            self._record(Jump(start, end, tuple(operands), tuple(inputs)))

    def _record(self, jump: Jump) -> None:
        if jump in self.jumps:
            return
        self.jumps[jump] = None
        if isinstance(jump.end, Block) and jump.end not in self.blocks:
            self.blocks[jump.end] = None
            self._unexplored.append(jump.end)
            self._observer.reach(jump.end)
        self._observer.follow(jump)

    def _explore(self) -> None:
        """Take the jumps of newly reached blocks that depend on no operand."""
        for block in self._unexplored:
            for op in block:
                if isinstance(op, RegionBranch):
                    self.undecided[op] = None
                elif isinstance(op, CallLike):
                    self._call(op)
                elif op.regions and not self._has_only_known_callers(op):
                    self._enter_from_anywhere(op)
            if block.last:
                self._leave(block.last)
        self._unexplored.clear()

    def _has_only_known_callers(self, op: Op) -> bool:
        if not isinstance(op, FunctionLike) or op is self.root:
            return False
        return is_discardable(op, self.root) and not self._graph.is_address_taken(op)

    def _enter_from_anywhere(self, op: Op) -> None:
        for region in op.regions:
            self._take(None, region.first)

    def _call(self, call: CallLike) -> None:
        self._enter_from_anywhere(call)
        if (callee := self._graph.callee_of(call)) is None:
            return
        self._callees[call] = callee
        self._calls[callee].append(call)
        self._take(point_before(call), callee.function_body.entry, call.call_operands, callee.function_body.arguments)
        for terminator in self._returns[callee]:
            self._return(terminator, call)

    def _return(self, terminator: Op, call: Op) -> None:
        if terminator.return_like:
            self._take(terminator, call, terminator.operands, call.results)
        else:
            self._take(None, call)

    def _leave(self, last: Op) -> None:
        parent = last.parent
        assert parent
        if isinstance(last, Branch) or self._region_left_by(last):
            self.undecided[last] = None
            return
        for block in last.successors:
            self._take(last, block)
        if last.successors:
            return
        if not (last.return_like and self._has_only_known_callers(parent)):
            self._record(Jump(last, None, tuple(forwarded_by(last)) if leaves_region(last) else ()))
        if isinstance(parent, FunctionLike):
            self._returns[parent].append(last)
            for call in self._calls[parent]:
                self._return(last, call)
        elif isinstance(parent, RegionBranch) and parent is not self.root:
            # This terminator does not say where it leads: out of the op, or round again.
            self._take(None, parent)
            self._take(None, last.region.first if last.region else None)
