"""`--sccp`: sparse conditional constant propagation, through branches, regions and calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import RegionBranch, leaves_region
from pyopt.interfaces.effects import is_removable
from pyopt.ir.attributes import Attribute, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.symbols import SymbolTables, is_discardable, symbol_references
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.constants import hoisting_block
from pyopt.rewrite.folding import IN_PLACE, constant_op, fold


class _Fact(NamedTuple):
    """What is known of a value that can be reached: its constant and the op that gave it, or nothing."""

    constant: Attribute | None
    origin: Op | None


_VARYING = _Fact(None, None)


@declare_pass("sccp", title="SCCP", takes_cycles="anywhere")
def propagate_constants(root: Op) -> None:
    """Propagate constants through branches, regions and calls."""
    facts = _Analysis(root).solve()
    constants: dict[tuple[Block, str, Attribute, Type], Op] = {}

    def replace(value: Value, block: Block) -> bool:
        attribute, origin = facts.get(value, _VARYING)
        if attribute is None or origin is None:
            return False
        if (new := constant_op(origin, attribute, value.type)) is None:
            return False
        # By the constant's own dialect, since several share those of arith.
        key = (home := hoisting_block(block), new.dialect, attribute, value.type)
        if key not in constants:
            constants[key] = home.insert(new, home.first)
            new.loc = UNKNOWN_LOCATION
        value.replace_all_uses_with(constants[key].results[0])
        return True

    pending = _blocks_reversed(root)
    while pending:
        block = pending.pop()
        for op in block:
            replaced = [replace(result, block) for result in op.results]
            if replaced and all(replaced) and is_removable(op):
                op.erase()
            else:
                pending += _blocks_reversed(op)
        for argument in block.arguments:
            replace(argument, block)


def _blocks_reversed(op: Op) -> list[Block]:
    return [block for region in op.regions for block in reversed(list(region))]


class _Analysis:
    """Optimistic: a block is dead, and a value has no fact, until shown otherwise."""

    def __init__(self, root: Op) -> None:
        self.root = root
        self.symbols = SymbolTables()
        self.facts: dict[Value, _Fact] = {}
        self.live: set[Block] = set()
        self.pending: list[Op] = []
        #: Each value, with those that it flows into.
        self.flows: defaultdict[Value, dict[Value, None]] = defaultdict(dict)
        self.calls: defaultdict[Op, dict[Op, None]] = defaultdict(dict)
        self.returns: defaultdict[Op, dict[Op, None]] = defaultdict(dict)
        self.escaping = self._symbols_used_other_than_by_calls()

    def _symbols_used_other_than_by_calls(self) -> set[Op | None]:
        return {
            self.symbols.lookup(op.parent or op, reference)
            for op in self.root.walk()
            for reference in symbol_references(op)
            if not (isinstance(op, CallLike) and op.call_target is reference)
        }

    def solve(self) -> dict[Value, _Fact]:
        for region in self.root.regions:
            self.enter_blindly(region)
        while self.pending:
            op = self.pending.pop()
            if op.block in self.live:
                self.visit(op)
        return self.facts

    def learn(self, value: Value, fact: _Fact) -> None:
        updates = [(value, fact)]
        while updates:
            value, fact = updates.pop()
            known = self.facts.get(value)
            if known and known.constant in (None, fact.constant):
                continue
            fact = self.facts[value] = _VARYING if known else fact
            self.pending += value.users
            updates += [(target, fact) for target in self.flows.get(value, ())]

    def give_up(self, values: Iterable[Value]) -> None:
        for value in values:
            self.learn(value, _VARYING)

    def connect(self, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        if len(sources) != len(targets):
            self.give_up(targets)
        for source, target in zip(sources, targets, strict=False):
            self.flows[source][target] = None
            if source in self.facts:
                self.learn(target, self.facts[source])

    def reach(self, block: Block) -> None:
        if block not in self.live:
            self.live.add(block)
            self.pending += reversed(block)

    def enter_blindly(self, region: Region) -> None:
        if region.first:
            self.give_up(region.arguments)
            self.reach(region.first)

    def visit(self, op: Op) -> None:
        facts = [self.facts.get(value) for value in op.operands]
        constants = [fact.constant for fact in facts if fact] if None not in facts else None
        parent = op.parent
        if isinstance(op, RegionBranch):
            self.follow_region_edges(op, op, constants)
        elif isinstance(op, CallLike):
            self.visit_call(op)
        elif op.regions:
            self.give_up(op.results)
            if not isinstance(op, FunctionLike) or op in self.escaping or not is_discardable(op, self.root):
                for region in op.regions:
                    self.enter_blindly(region)
        elif op.results and constants is not None:
            self.evaluate(op, constants)
        if op.successors:
            self.follow_branch(op, constants)
        elif op.next is None and isinstance(parent, RegionBranch) and parent is not self.root:
            if leaves_region(op):
                self.follow_region_edges(parent, op, constants)
            else:
                self.give_up(parent.results)
        elif op.next is None and isinstance(parent, FunctionLike):
            self.returns[parent][op] = None
            for call in self.calls[parent]:
                self.visit_return(op, call)

    def evaluate(self, op: Op, constants: list[Attribute | None]) -> None:
        operands, properties, attributes = op.operands, op.properties, op.attributes
        folded = [op.constant] if isinstance(op, ConstantLike) else fold(op, constants)
        # The constants are only a guess, so a change in place must not last.
        if op.operands != operands:
            op.set_operands(operands)
        op.properties, op.attributes = properties, attributes
        if folded is None or folded is IN_PLACE:
            self.give_up(op.results)
            return
        for result, replacement in zip(op.results, folded, strict=True):
            if isinstance(replacement, Value):
                self.connect([replacement], [result])
            else:
                self.learn(result, _Fact(replacement, op))

    def follow_branch(self, op: Op, constants: list[Attribute | None] | None) -> None:
        if not isinstance(op, Branch):
            for block in op.successors:
                self.give_up(block.arguments)
                self.reach(block)
        elif constants is not None:
            taken = op.successor_for(constants)
            for index, block in enumerate(op.successors):
                if taken in (None, block):
                    self.connect(op.successor_operands(index), block.arguments)
                    self.reach(block)

    def follow_region_edges(self, owner: RegionBranch, source: Op, constants: list[Attribute | None] | None) -> None:
        for edge in owner.edges_from(source, constants) if constants is not None else ():
            self.connect(edge.operands, edge.inputs)
            inputs = set(edge.inputs)
            self.give_up(
                value for value in (edge.target.arguments if edge.target else owner.results) if value not in inputs
            )
            if edge.target and edge.target.first:
                self.reach(edge.target.first)

    def visit_call(self, call: CallLike) -> None:
        target = call.call_target
        callee = self.symbols.lookup(call, target) if isinstance(target, SymbolRefAttr) else None
        if not isinstance(callee, FunctionLike) or callee.is_external or not self.root.contains(callee):
            self.give_up(call.results)
        elif call not in self.calls[callee]:
            self.calls[callee][call] = None
            self.connect(call.call_operands, callee.function_body.arguments)
            self.reach(callee.function_body.entry)
            for terminator in self.returns[callee]:
                self.visit_return(terminator, call)

    def visit_return(self, terminator: Op, call: Op) -> None:
        self.connect(terminator.operands if terminator.return_like else (), call.results)
