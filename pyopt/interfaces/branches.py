"""Terminators that jump to other blocks."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.ir.values import BlockArgument, Use


class Branch(Op):
    """A terminator that passes operands to its successors' arguments."""

    terminator = True

    def successor_operands(self, index: int) -> Sequence[Value]:
        raise NotImplementedError

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        raise NotImplementedError

    def successor_for(self, constants: Sequence[Attribute | None]) -> Block | None:
        """The one successor taken when the operands have these values, if they decide it."""
        return None

    def verify_interface(self) -> None:
        for index, block in enumerate(self.successors):
            passed, expected = types_of(self.successor_operands(index)), types_of(block.arguments)
            if len(passed) != len(expected):
                counts = f"{len(passed)} operands for successor #{index}, but target block has {len(expected)}"
                raise self.plain_error(f"branch has {counts}")
            for position, (actual, wanted) in enumerate(zip(passed, expected, strict=True)):
                if actual is not wanted:
                    raise self.plain_error(f"type mismatch for bb argument #{position} of successor #{index}")


def branch_edges(op: Op) -> list[tuple[Use, BlockArgument]]:
    """Each operand that a branch passes on, with the argument that takes it."""
    arguments = [argument for block in op.successors for argument in block.arguments] if isinstance(op, Branch) else []
    first = len(op.operands) - len(arguments)
    return [((op, position), argument) for position, argument in enumerate(arguments, first)]


def incoming_operands(argument: BlockArgument) -> list[Use]:
    branches = dict.fromkeys(op for op, _ in reversed(argument.owner.uses))
    return [use for op in branches for use, receiver in branch_edges(op) if receiver is argument]
