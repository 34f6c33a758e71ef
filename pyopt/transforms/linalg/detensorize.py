"""`--linalg-detensorize`: tensors of rank 0 as scalars, where they steer or cross branches."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.dialects import cf, linalg, tensor
from pyopt.dialects.tensor.patterns import extract_from_index_cast
from pyopt.interfaces.branches import Branch, branch_edges, incoming_operands
from pyopt.ir.core import Block, BlockArgument, Op, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter


def _holds_scalar(value: Value) -> bool:
    return isinstance(value.type, TensorType) and not value.type.rank


def _qualifies(op: Op | None) -> bool:
    return isinstance(op, linalg.Generic) and all(map(_holds_scalar, op.operands))


def _sources(argument: BlockArgument) -> list[Value]:
    return [op.operands[position] for op, position in incoming_operands(argument)]


def _around_branches(function: Op) -> tuple[set[Op], set[Value]]:
    """The ops and block arguments that are connected with the operands of branches."""
    pending = [value for op in function.walk() if isinstance(op, cf.Br | cf.CondBr) for value in op.operands]
    ops: set[Op] = set()
    seen: set[Value] = set()
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        for user, position in value.uses:
            pending += user.results
            if user.block is value.block:
                pending += [argument for use, argument in branch_edges(user) if use == (user, position)]
        if isinstance(value, BlockArgument):
            pending += _sources(value)
        elif isinstance(value.op, linalg.Generic):
            if _qualifies(value.op):
                ops.add(value.op)
                pending += value.op.inputs
        elif value.op and all(isinstance(result.type, NumberType) for result in value.op.results):
            pending += value.op.operands

    def is_fed_scalars(argument: BlockArgument) -> bool:
        return all(source.op in ops for source in _sources(argument) if isinstance(source.op, linalg.Generic))

    return ops, {value for value in seen if isinstance(value, BlockArgument) and is_fed_scalars(value)}


class _Unwrapping(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self._scalars: dict[Value, Value] = {}

    def scalar(self, value: Value) -> Value:
        if value not in self._scalars:
            self.loc = value.loc
            with self.after_value(value):
                self._scalars[value] = self.emit(tensor.Extract(value))
        return self._scalars[value]

    def _stand_in(self, scalar: Value, type: Type) -> Value:
        with self.after_value(scalar):
            wrapped = self.emit(tensor.FromElements([scalar], type))
        self._scalars[wrapped] = scalar
        return wrapped

    def unwrap_argument(self, argument: BlockArgument) -> None:
        uses, type, self.loc = list(argument.uses), argument.type, argument.loc
        argument.type = type.scalar
        wrapped = self._stand_in(argument, type)
        for user, position in uses:
            user.set_operand(position, wrapped)

    def unwrap_op(self, op: Op) -> None:
        body = op.regions[0].entry
        exit = body.terminator
        self.inline_block(body, op, [self.scalar(value) for value in op.operands])
        self.loc = op.loc
        results = [self._stand_in(value, old.type) for value, old in zip(exit.operands, op.results, strict=True)]
        self.erase(exit)
        self.replace(op, results)


def _unwrappable_arguments(blocks: Iterable[Block]) -> list[BlockArgument]:
    known = [block for block in blocks if all(isinstance(op, Branch) for op, _ in block.uses)]
    return [
        argument for block in known if not block.is_entry for argument in block.arguments if _holds_scalar(argument)
    ]


@declare_pass("linalg-detensorize", title="LinalgDetensorizePass", anchor="func.func")
def detensorize(
    root: Op, *, aggressive_mode: bool = option(False, "Convert all that qualifies, also apart from branches")
) -> None:
    """Turn linalg.generic on tensors of rank 0, and such block arguments, into scalars."""
    (body,) = root.regions
    if body.is_empty:
        return
    ops, arguments = list(filter(_qualifies, root.walk())), _unwrappable_arguments(body)
    if not aggressive_mode:
        chosen_ops, chosen_arguments = _around_branches(root)
        ops, arguments = (
            [op for op in ops if op in chosen_ops],
            [each for each in arguments if each in chosen_arguments],
        )
    # As in MLIR, an entry block of its own takes the constants and the elements of the arguments.
    r, entry = _Unwrapping(), body.entry
    rest = r.split_block(next(iter(entry)))
    jump = entry.insert(cf.Br(rest))
    for argument in arguments:
        r.unwrap_argument(argument)
    passed: dict[Op, list[int]] = {}
    for op, position in [use for argument in arguments for use in incoming_operands(argument)]:
        passed.setdefault(op, []).append(position)
    chosen = set(ops)
    for op in root.walk():
        if op in chosen:
            r.unwrap_op(op)
        for position in sorted(passed.get(op, ())):
            op.set_operand(position, r.scalar(op.operands[position]))
    patterns = PatternSet()
    patterns(tensor.Extract)(extract_from_index_cast)
    apply_greedily(root, patterns)
    if len(jump.successors[0].uses) == 1:
        rest, values = jump.successors[0], jump.operands
        r.erase(jump)
        r.merge_blocks(rest, entry, values)
