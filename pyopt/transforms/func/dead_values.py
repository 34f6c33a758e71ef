"""`--remove-dead-values`: drops the ops, arguments and results on which nothing that the program does depends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.dataflow.constants import ConstantPropagation
from pyopt.analysis.dataflow.liveness import Liveness
from pyopt.analysis.dataflow.solver import solve
from pyopt.dialects import ub
from pyopt.dialects.func.ops import CallOp, FunctionOp, ReturnOp
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, FunctionLike, unless_all_empty
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.ir.symbols import is_discardable
from pyopt.ir.types import FunctionType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.regions import erase_block_arguments
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("remove-dead-values", title="RemoveDeadValues")
def remove_dead_values(
    root: Op, *, canonicalize: bool = option(True, "Also drop what loops and conditions pass on in vain")
) -> None:
    """Remove the values that affect nothing, also across branches and calls."""
    calls = _changeable_functions(root)
    liveness = Liveness(calls)
    solve(root, ConstantPropagation(), liveness)
    sweeper = _Sweeper(liveness)
    for op in root.walk(post_order=True)[:-1]:
        sweeper.visit(op)
    for function, its_calls in calls.items():
        sweeper.trim_signature(function, its_calls)
    sweeper.finish()
    if canonicalize:
        ops = [op for op in root.walk(post_order=True)[:-1] if isinstance(op, RegionBranch)]
        apply_to_ops(ops, canonical)


def _changeable_functions(root: Op) -> dict[FunctionOp, list[CallOp]]:
    """Those whose every use is a plain call, with those calls."""
    graph = CallGraph(root)
    calls: dict[FunctionOp, list[CallOp]] = {
        function: []
        for function in root.find_all(FunctionOp)
        if not function.is_external and is_discardable(function, root) and not graph.is_address_taken(function)
    }
    for call in root.find_all(CallLike):
        if isinstance(callee := graph.callee_of(call), FunctionOp) and callee in calls:
            if isinstance(call, CallOp):
                calls[callee].append(call)
            else:
                del calls[callee]
    return calls


def _poison(b: Builder, like: Value) -> Value:
    poison = ub.Poison(like.type)
    poison.loc = like.loc
    return b.emit(poison)


class _Sweeper:
    """It decides about all ops before it erases any. Where a use outlasts its value, poison stands in."""

    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._is_live = liveness.is_live
        self._dead_ops: list[Op] = []
        self._dropped: list[tuple[Value, Block]] = []
        self._stand_ins: list[Value] = []

    def visit(self, op: Op) -> None:
        if isinstance(op, RegionBranch):
            if self._liveness.matters(op):
                self._poison_what_is_passed_in_vain(op)
            else:
                self._dead_ops.append(op)
        elif isinstance(op, Branch):
            self._trim_successors(op)
        elif not self._stays(op):
            self._dead_ops.append(op)

    def _stays(self, op: Op) -> bool:
        if op.terminator or isinstance(op, CallLike | FunctionLike) or op.symbol_table:
            return True
        # A dead operand shows that the op never runs, or only reads.
        return self._liveness.matters(op) and all(map(self._is_live, op.operands))

    def _poison_what_is_passed_in_vain(self, op: RegionBranch) -> None:
        is_needed: defaultdict[tuple[Op, int], bool] = defaultdict(bool)
        for edge in op.edges():
            for index, input in enumerate(edge.inputs, edge.first_operand):
                is_needed[edge.source, index] |= self._is_live(input)
        for (source, index), needed in is_needed.items():
            if not needed:
                source.set_operand(index, _poison(Builder.preceding(source), source.operands[index]))

    def _trim_successors(self, op: Branch) -> None:
        """An argument goes if it is dead, and so is a value that is passed for it."""
        for position, block in enumerate(op.successors):
            pairs = zip(block.arguments, op.successor_operands(position), strict=False)
            dead = [argument for argument, value in pairs if not (self._is_live(argument) or self._is_live(value))]
            if dead and all(isinstance(branch, Branch) for branch, _ in block.uses):
                self._dropped += [(argument, block) for argument in dead]
                erase_block_arguments(block, set(dead))
        passed = sum(len(op.successor_operands(index)) for index in range(len(op.successors)))
        if not isinstance(op, CallLike) and not all(map(self._is_live, op.operands[: len(op.operands) - passed])):
            Rewriter.preceding(op).replace_with(op, ub.Unreachable())

    def trim_signature(self, function: FunctionOp, calls: Sequence[CallOp]) -> None:
        entry = function.body.entry
        arguments = list(map(self._is_live, entry.arguments))
        results = [any(self._is_live(call.results[i]) for call in calls) for i in range(len(function.result_types))]
        if all(arguments) and all(results):
            return
        function.arg_attrs = unless_all_empty(list(compress(function.argument_attributes, arguments)))
        function.res_attrs = unless_all_empty(list(compress(function.result_attributes, results)))
        self._dropped += [(argument, entry) for argument in entry.arguments if not self._is_live(argument)]
        entry.set_arguments(compress(entry.arguments, arguments))
        function.function_type = FunctionType(
            types_of(entry.arguments), tuple(compress(function.result_types, results))
        )
        for block in function.body:
            if isinstance(block.last, ReturnOp):
                block.last.values = list(compress(block.last.values, results))
        for call in calls:
            self._trim_call(call, arguments, results)

    def _trim_call(self, call: CallOp, arguments: list[bool], results: list[bool]) -> None:
        call.arguments = list(compress(call.arguments, arguments))
        call.arg_attrs = call.arg_attrs and unless_all_empty(list(compress(call.arg_attrs, arguments)))
        call.res_attrs = call.res_attrs and unless_all_empty(list(compress(call.res_attrs, results)))
        assert call.block
        self._dropped += [
            (result, call.block) for result, is_kept in zip(call.results, results, strict=True) if not is_kept
        ]
        call.results = tuple(compress(call.results, results))
        for index, result in enumerate(call.results):
            result.index = index

    def finish(self) -> None:
        b = Builder()
        for op in self._dead_ops:
            if op.block:
                b.before(op)
                for result in op.results:
                    self._give_up(result, b)
                op.erase()
        for value, block in self._dropped:
            b.at_start(block)
            self._give_up(value, b)
        for poison in reversed(self._stand_ins):
            if poison.op and not poison.uses:
                poison.op.erase()

    def _give_up(self, value: Value, b: Builder) -> None:
        if value.uses:
            self._stand_ins.append(_poison(b, value))
            value.replace_all_uses_with(self._stand_ins[-1])
