"""Verifies IR: each op's own rules, blocks, isolation, symbols and dominance."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

from pyopt.ir import registry
from pyopt.ir.core import Block, Op, Value, per_class
from pyopt.ir.declare import invariants
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at
from pyopt.ir.dominance import Dominance
from pyopt.ir.elements import SplatSizeError
from pyopt.ir.locations import Location
from pyopt.ir.symbols import SymbolTables, SymbolUser, ops_in_scope, verify_symbol_table
from pyopt.support.interning import on_release
from pyopt.support.read_only import read_only

Check = Callable[[Op], None]

_type_of = attrgetter("type")
#: The combinations of class, types and properties whose fields have passed.
_valid_signatures: set[tuple[object, ...]] = set()
on_release(_valid_signatures.clear)


def verify(op: Op) -> None:
    """Raise a `CompileError` unless `op` and all inside it are valid."""
    with read_only():
        _Verifier().verify_scope(op)


def quoted_op(op: Op) -> str:
    """The generic form of an op for the end of a message, on a new line if it takes several."""
    text = registry.op_text(op, generic=True)
    return f"\n{text}" if "\n" in text else text


def is_valid(op: Op) -> bool:
    try:
        verify(op)
    except CompileError:
        return False
    return True


@per_class
def _checks_of(op_class: type[Op]) -> tuple[list[Check], list[Check]]:
    """All checks in MLIR's order, and those that remain where the op's signature is known to be valid."""
    placement, own = _placement_checks(op_class), _own_checks(op_class)
    return [invariants.verify_counts, *placement, invariants.verify_fields, *own], placement + own


def _placement_checks(op_class: type[Op]) -> list[Check]:
    checks: list[Check] = [invariants.verify_parent] * bool(op_class.parents)
    return checks + [invariants.verify_single_blocks] * op_class.single_block


def _own_checks(op_class: type[Op]) -> list[Check]:
    checks: list[Check] = [invariants.verify_block_counts] * bool(op_class.schema.regions)
    checks += [_verify_is_last] * op_class.terminator
    checks += [vars(base)["verify_interface"] for base in op_class.__mro__[-3::-1] if "verify_interface" in vars(base)]
    checks += [op_class.verify] * (op_class.verify is not Op.verify)
    return checks + [invariants.verify_inferred_types] * (op_class.infer_result_types is not Op.infer_result_types)


def _verify_is_last(op: Op) -> None:
    if op.next or not op.block:
        raise op.error("must be the last operation in the parent block")


class _Verifier:
    def __init__(self) -> None:
        self.symbols = SymbolTables()

    def verify_scope(self, root: Op) -> None:
        """Verify `root`, which is isolated from above or else the top of what is to be verified."""
        scope = _Scope(root)
        self.verify_op(root, scope)
        scope.verify_dominance()

    def verify_op(self, op: Op, scope: _Scope) -> None:
        if op.attributes:
            _verify_dialect_attributes(op)
        if op.registered:
            op_class = type(op)
            signature = (
                op_class,
                len(op.regions),
                len(op.successors),
                len(op.results),
                *map(_type_of, op.operands + op.results),
                *op.properties.items(),
            )
            is_known = signature in _valid_signatures
            try:
                for check in _checks_of(op_class)[is_known]:
                    check(op)
            except SplatSizeError as error:
                raise error.at(op) from None
            if not is_known:
                _valid_signatures.add(signature)
        if op.regions:
            self.verify_regions(op, scope)

    def verify_regions(self, op: Op, scope: _Scope) -> None:
        for index, region in enumerate(op.regions):
            if op.registered and op.graph_regions and region.first is not region.last:
                raise op.error(f"expects graph region #{index} to have 0 or 1 blocks")
            if region.first and region.first.uses:
                raise error_at(op.loc, "entry block of region may not have predecessors")
        isolated: list[Op] = []
        for region in op.regions:
            for block in region:
                self.verify_block(op, block, scope, isolated)
        failures: list[Diagnostic] = []
        for inner in isolated:
            try:
                self.verify_scope(inner)
            except CompileError as error:
                failures += error.diagnostics
        if failures:
            raise CompileError(*failures)
        if op.implicit_terminator:
            invariants.verify_implicit_terminators(op)
        if op.isolated:
            scope.verify_isolation()
        if op.symbol_table:
            verify_symbol_table(op)
            for user in ops_in_scope(op):
                if isinstance(user, SymbolUser):
                    user.verify_symbol_uses(self.symbols)
        op.verify_regions()

    def verify_block(self, owner: Op, block: Block, scope: _Scope, isolated: list[Op]) -> None:
        needs_terminator = owner.needs_terminator or bool(block.next or block.previous)
        last = block.last
        if last is None:
            if needs_terminator:
                raise error_at(owner.loc, "empty block: expect at least a terminator")
            return
        visible = scope.visible
        defined: list[Value] = [*block.arguments]
        visible.update(defined)
        for op in block:
            if op.successors and op is not last:
                raise op.plain_error("operation with block successors must terminate its parent block")
            if not visible.issuperset(op.operands):
                scope.doubtful += [(op, index) for index, value in enumerate(op.operands) if value not in visible]
            if op.isolated and op.regions:
                isolated.append(op)
            else:
                self.verify_op(op, scope)
            visible.update(op.results)
            defined += op.results
        # What the entry block defines is visible throughout its region.
        if block.previous:
            visible.difference_update(defined)
        else:
            scope.entry_values.append(defined)
        if block.next is None:
            visible.difference_update(scope.entry_values.pop())
        if last.successors and any(successor.region is not block.region for successor in last.successors):
            raise last.error("branching to block of a different region")
        if needs_terminator and last.registered and not last.terminator:
            raise last.plain_error(f"block with no terminator, has {quoted_op(last)}")


def _verify_dialect_attributes(op: Op) -> None:
    for name, value in op.attributes.items():
        prefix, dot, _ = name.partition(".")
        if dot and (dialect := registry.find_dialect(prefix)) and dialect.verify_attribute:
            dialect.verify_attribute(op, name, value)


class _Scope:
    """The uses inside one isolated op. Most are plainly dominated; only the doubtful ones need a closer look."""

    def __init__(self, root: Op) -> None:
        self.root = root
        self.visible: set[Value] = set()
        self.entry_values: list[list[Value]] = []
        self.doubtful: list[tuple[Op, int]] = []

    def verify_isolation(self) -> None:
        for op, index in self.doubtful:
            value = op.operands[index]
            if not any(region.defines(value) for region in self.root.regions):
                if value.block is None:
                    raise op.plain_error("operation's operand is unlinked")
                error = op.error("using value defined outside the region")
                raise error.note("required by region isolation constraints", self.root.loc)

    def verify_dominance(self) -> None:
        dominance = Dominance()
        for op, index in self.doubtful:
            value = op.operands[index]
            assert op.block
            if not dominance.is_available(value, op) and dominance.is_reachable(op.block):
                error = op.plain_error(f"operand #{index} does not dominate this use")
                raise error.note(_describe_definition(value, op), value.loc if value.op else _owner_location(value))


def _owner_location(argument: Value) -> Location:
    owner = argument.block and argument.block.parent
    return owner.loc if owner else argument.loc


def _describe_definition(value: Value, user: Op) -> str:
    block, used_in = value.block, user.region
    region = block and block.region
    if not (block and region and used_in):
        return "operand defined here (no longer in the IR)"
    if region is used_in:
        relation = "in the same block" if block is user.block and value.op else "in the same region"
    elif region.contains(used_in):
        relation = "in a parent region"
    else:
        relation = "in a child region" if used_in.contains(region) else "neither in a parent nor in a child region"
    if value.op:
        return f"operand defined here (op {relation})"
    return f"operand defined as a block argument (block #{list(region).index(block)} {relation})"
