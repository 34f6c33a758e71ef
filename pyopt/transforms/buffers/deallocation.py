"""`--ownership-based-buffer-deallocation`: ends each block with a `bufferization.dealloc` of what it owns.

Each buffer has an `i1` beside it that tells whether its block must free it, and which travels with it through
branches, regions and results. A function never owns its arguments, and its caller owns what it returns.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pyopt.analysis.buffer_flow import buffers_among
from pyopt.dialects import arith, bufferization, cf, func, memref, scf
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import RegionBranch, forwarded_by, leaves_region
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import is_allocation
from pyopt.ir.attributes import DictionaryAttr, SymbolRefAttr
from pyopt.ir.core import Block, BlockArgument, Op, OpResult, Region, Value, types_of
from pyopt.ir.declare.fields import SEGMENT_SIZES
from pyopt.ir.dominance import reverse_post_order
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.shaped import MemRefType, StridedLayout, UnrankedMemRefType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I1
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder

#: The `i1` that tells whether a buffer is owned, if there is one such value.
_Ownership = Value | Literal["unknown"]


@declare_pass("ownership-based-buffer-deallocation", title="OwnershipBasedBufferDeallocationPass")
def deallocate_buffers(
    root: Op,
    *,
    private_function_dynamic_ownership: bool = option(False, "Let private functions return buffers without a copy"),
) -> None:
    """Add a bufferization.dealloc for every allocation."""
    symbols = SymbolTables()
    referenced = {op.value for op in root.find_all(func.Constant)}
    for function in root.find_all(func.Func):
        if not function.is_external:
            _Deallocation(function, symbols, private_function_dynamic_ownership, referenced).run()


def boolean(b: Builder, truth: bool) -> Value:
    return b.emit(arith.Constant.of(int(truth), I1))


def _is_same_flag(first: Value, second: Value) -> bool:
    known = constant_integer(first)
    return first is second or (known is not None and known == constant_integer(second))


def _blocks_in_order(region: Region) -> list[Block]:
    """Each block after those that lead to it, and after the blocks inside it."""
    blocks = reverse_post_order(region.entry) if region.first else []
    position = {block: index for index, block in enumerate(blocks)}
    found = []
    for block in blocks:
        if any(position[successor] <= position[block] for successor in block.successors):
            assert region.op
            function = region.op.enclosing(func.Func) or region.op
            error = function.plain_error("Only structured control-flow loops are supported.")
            raise error.hint("--lift-cf-to-scf turns branches into loops")
        found += [inner for op in block for nested in op.regions for inner in _blocks_in_order(nested)]
        found.append(block)
    return found


def _live_buffers(function: Op) -> dict[Block, list[Value]]:
    """For each block, the buffers from outside it that it, or a block after it, uses: arguments first."""
    live: dict[Block, dict[Value, None]] = {}
    positions: dict[Op, int] = {}
    for op in function.walk():
        positions[op] = len(positions)
        for buffer in buffers_among(op.operands) if op is not function else ():
            pending = [op.block]
            while pending:
                block = pending.pop()
                if block and block is not buffer.block and buffer not in live.setdefault(block, {}):
                    live[block][buffer] = None
                    pending += [block.parent.block] if block.is_entry and block.parent else block.predecessors

    def order(value: Value) -> tuple[int, int, int]:
        if isinstance(value, BlockArgument):
            return 0, value.index, positions[value.owner.terminator]
        assert isinstance(value, OpResult)
        return 1, positions[value.op], value.index

    return {block: sorted(buffers, key=order) for block, buffers in live.items()}


def _check_supported(op: Op) -> None:
    values = [*op.operands, *op.results, *[argument for region in op.regions for argument in region.arguments]]
    if op.registered and not buffers_among(values):
        if len(op.successors) > 1 and not isinstance(op, cf.CondBr):
            raise op.plain_error("BranchOpInterface operations with multiple successors are not supported yet")
        return
    if isinstance(op, bufferization.Dealloc):
        raise op.plain_error("No deallocation operations must be present when running this pass!")
    if op.effects() is None and not (op.recursive_effects or isinstance(op, CallLike) or op.registered):
        raise op.plain_error("ops with unknown memory side effects are not supported")
    if (len(op.regions) > 1 or (op.regions and buffers_among(op.results))) and not isinstance(op, RegionBranch):
        raise op.plain_error("All operations with attached regions need to implement the RegionBranchOpInterface.")
    if isinstance(op, scf.ReduceReturn):
        raise op.plain_error("only supported when operand is not a MemRef")
    if len(op.successors) > 1 and not isinstance(op, cf.CondBr):
        raise op.plain_error("Terminators with more than one successor are not supported!")


class _Deallocation:
    def __init__(self, function: func.Func, symbols: SymbolTables, dynamic: bool, referenced: set[str]) -> None:
        self.function, self.symbols = function, symbols
        self._dynamic, self._referenced = dynamic, referenced
        self.b = Builder(function.loc)
        self._live = _live_buffers(function)
        self._ownerships: dict[tuple[Value, Block | None], _Ownership] = {}
        #: The block being handled, and the buffers that it may have to free.
        self._block = function.body.entry
        self._candidates: list[Value] = []

    def _returns_ownership(self, function: Op | None) -> bool:
        """An indirect call could not know of the results that this adds."""
        if not (self._dynamic and isinstance(function, func.Func)):
            return False
        return function.visibility == "private" and not (function.is_external or function.sym_name in self._referenced)

    def run(self) -> None:
        function = self.function
        blocks = _blocks_in_order(function.body)
        for region in [region for op in function.walk() for region in op.regions if region.first]:
            _erase_unreachable(region)
        for block in blocks:
            self._enter(block)
            for op in block:
                self.b.before(op)
                self.b.loc = op.loc
                self._handle(op)
                self._inherit_ownerships(op)
        if self._returns_ownership(function):
            flags = [I1 for type in function.result_types if is_buffer(type)]
            function.function_type = function.function_type.replace(results=(*function.result_types, *flags))
            if function.res_attrs:
                function.res_attrs = (*function.res_attrs, *[DictionaryAttr()] * len(flags))

    # Ownership

    def _join(self, buffer: Value, new: _Ownership | None) -> None:
        if new is not None:
            old = self._ownerships.setdefault((buffer, self._block), new)
            if isinstance(old, str) or isinstance(new, str) or not _is_same_flag(old, new):
                self._ownerships[buffer, self._block] = "unknown"

    def _flag(self, buffer: Value, block: Block | None) -> Value | None:
        ownership = self._ownerships.get((buffer, block))
        return ownership if isinstance(ownership, Value) else None

    def _take(self, buffer: Value, flag: _Ownership | None) -> None:
        self._join(buffer, flag)
        self._candidates.append(buffer)

    def _enter(self, block: Block) -> None:
        self._block, self._candidates = block, []
        self.b.at_start(block)
        for buffer in self._live.get(block, ()):
            self.b.loc = buffer.loc
            if buffer.block and buffer.block.region is block.region:
                self._take(buffer, self._ownerships.get((buffer, buffer.block)))
            else:
                self._join(buffer, boolean(self.b, False))
        are_parameters = block.is_entry and isinstance(block.parent, FunctionLike)
        for argument in buffers_among(block.arguments):
            self.b.loc = argument.loc
            self._take(argument, boolean(self.b, False) if are_parameters else block.add_argument(I1, argument.loc))

    def _inherit_ownerships(self, op: Op) -> None:
        """A result that nothing has been said of may be any of the operands."""
        for result in buffers_among(op.results):
            if (result, self._block) not in self._ownerships:
                for operand in buffers_among(op.operands):
                    self._join(result, self._ownerships.get((operand, operand.block)))
            if (result, self._block) not in self._ownerships:
                self.b.before(op)
                self._join(result, boolean(self.b, False))

    def _add_flag_results(self, op: Op) -> None:
        for result in buffers_among(op.results):
            flag = OpResult(I1, op, len(op.results))
            op.results = (*op.results, flag)
            self._take(result, flag)

    # Ops

    def _handle(self, op: Op) -> None:
        _check_supported(op)
        self._handle_effects(op)
        if isinstance(op, RegionBranch):
            with self.b.at_start(self._block):
                borrowed = boolean(self.b, False)
            _append_operands(op, [borrowed] * len(buffers_among(op.entry_operands)))
            self._add_flag_results(op)
        elif isinstance(op, CallLike):
            self._handle_call(op)
        elif isinstance(op, cf.CondBr):
            self._handle_two_ways(op)
        elif isinstance(op, Branch):
            self._leave_for(op, 0, *self._claims())
        elif isinstance(op, scf.InParallel) and op.body.entry.first:
            raise op.plain_error("only supported when nested region is empty")
        elif op.terminator:
            self._handle_exit(op)

    def _handle_effects(self, op: Op) -> None:
        b, is_manual = self.b, bufferization.MANUAL_DEALLOCATION in op.attributes
        for operand in buffers_among(op.operands):
            if ("free", operand) in (op.effects() or ()):
                if not is_manual:
                    error = op.plain_error("memory free side-effect on MemRef value not supported!")
                    raise error.hint(f"mark the buffers that you free yourself {{{bufferization.MANUAL_DEALLOCATION}}}")
                if flag := self._flag(operand, self._block):
                    is_borrowed = b.emit(arith.XorI(flag, boolean(b, True)))
                    b.insert(cf.Assert(is_borrowed, "expected that the block does not have ownership"))
        with b.at_start(self._block):
            for result in filter(is_allocation, buffers_among(op.results)):
                if is_manual or isinstance(op, memref.Alloca):
                    self._join(result, boolean(b, False))
                else:
                    self._take(result, boolean(b, True))

    def _handle_call(self, op: CallLike) -> None:
        target = op.call_target
        if isinstance(target, SymbolRefAttr) and self._returns_ownership(self.symbols.lookup(op, target)):
            self._add_flag_results(op)
            return
        owned = boolean(self.b, True)
        for result in buffers_among(op.results):
            self._take(result, owned)

    def _handle_two_ways(self, op: cf.CondBr) -> None:
        b = self.b
        bases, flags = self._claims()
        if_true = self._leave_for(op, 0, bases, [b.emit(arith.AndI(flag, op.condition)) for flag in flags])
        negated = [b.emit(arith.AndI(flag, b.emit(arith.XorI(boolean(b, True), op.condition)))) for flag in flags]
        for buffer, flag in self._leave_for(op, 1, bases, negated).items():
            if buffer in if_true:
                self._ownerships[buffer, self._block] = b.emit(arith.Select(op.condition, if_true[buffer], flag))

    def _leave_for(self, op: Branch, index: int, bases: Sequence[Value], flags: Sequence[Value]) -> dict[Value, Value]:
        """Free what one successor does not need. Gives the ownership of the rest."""
        passed, live = op.successor_operands(index), self._live.get(op.successors[index], ())
        dealloc = self.b.insert(bufferization.Dealloc(bases, flags, [*buffers_among(passed), *live]))
        kept: dict[Value, Value] = dict(zip(dealloc.retained, dealloc.results, strict=True))
        self._ownerships.update({(buffer, self._block): flag for buffer, flag in kept.items()})
        # A buffer that is retained twice has two equal results. MLIR's text has the last one after a cf.cond_br.
        buffers = buffers_among(passed)
        owned = [kept[buffer] for buffer in buffers] if isinstance(op, cf.CondBr) else dealloc.results[: len(buffers)]
        op.set_successor_operands(index, [*passed, *owned])
        return kept

    def _handle_exit(self, op: Op) -> None:
        must_own = isinstance(op.parent, FunctionLike) and not self._returns_ownership(op.parent)
        if must_own:
            op.set_operands([self._owned(value) if is_buffer(value.type) else value for value in op.operands])
        bases, flags = self._claims()
        retained = buffers_among(forwarded_by(op)) if leaves_region(op) else []
        if bases or retained:
            dealloc = self.b.insert(bufferization.Dealloc(bases, flags, retained))
            if not must_own:
                _append_operands(op, dealloc.results)

    def _claims(self) -> tuple[list[Value], list[Value]]:
        """The allocations that the block may own, and whether it does."""
        bases: list[Value] = []
        flags = []
        for buffer in self._candidates:
            flag = self._flag(buffer, self._block)
            assert flag
            if isinstance(type := buffer.type, UnrankedMemRefType):
                scalar = MemRefType((), type.element, StridedLayout((), 0), type.memory_space)
                buffer = self.b.emit(memref.ReinterpretCast.build(buffer, 0, (), (), scalar))
            is_strided = isinstance(buffer.type, MemRefType) and buffer.type.strided is not None
            bases.append(
                self.b.insert(memref.ExtractStridedMetadata.build(buffer)).base_buffer if is_strided else buffer
            )
            flags.append(flag)
        return bases, flags

    def _owned(self, buffer: Value) -> Value:
        """`buffer`, or a copy if the block does not own it."""
        b = self.b
        flag = self._selected_flag(buffer) or self._flag(buffer, self._block)
        if flag is None:
            owned = b.emit(bufferization.Clone(buffer, buffer.type))
        elif constant_integer(flag):
            return buffer
        else:
            choice = b.insert(scf.If.build(flag, types_of([buffer])))
            with b.at_end(choice.then_region.entry):
                b.insert(scf.Yield([buffer]))
            with b.at_end(choice.else_region.entry):
                b.insert(scf.Yield([b.emit(bufferization.Clone(buffer, buffer.type))]))
            owned = choice.results[0]
        self._take(owned, boolean(b, True))
        return owned

    def _selected_flag(self, buffer: Value) -> Value | None:
        if (select := buffer.defined_by(arith.Select)) is None or select.block is not self._block:
            return None
        first, second = self._flag(select.true_value, buffer.block), self._flag(select.false_value, buffer.block)
        return self.b.emit(arith.Select(select.condition, first, second)) if first and second else None


def _erase_unreachable(region: Region) -> None:
    """Their branches would lack the flags that their successors gain."""
    reachable = set(reverse_post_order(region.entry))
    for block in region:
        if block not in reachable:
            block.erase()


def _append_operands(op: Op, values: Sequence[Value]) -> None:
    if values:
        op.set_operands([*op.operands, *values])
        if isinstance(sizes := op.properties.get(SEGMENT_SIZES), DenseArrayAttr):
            *others, last = sizes.values
            op.set_attribute(SEGMENT_SIZES, sizes.replace(values=(*others, last + len(values))))
