"""LLVM IR's spelling of the body of one function."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.backend.llvm_ir.context import Context, ValueNames, blaming
from pyopt.backend.llvm_ir.debug_info import DebugWriter, subprogram_of
from pyopt.backend.llvm_ir.instructions import InstructionWriter
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.debug_info import VariableRecord
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.dominance import in_dominance_order
from pyopt.ir.locations import Location


def _numbered(function: llvm.Func) -> Iterator[Value | Block]:
    """What gets a number, in order. LLVM allows gaps, so it does not matter if an op needs no instruction after all."""
    for block in function.body:
        # A function's arguments come before its first block.
        yield from block.arguments if block.is_entry else ()
        yield block
        yield from () if block.is_entry else block.arguments
        for op in block:
            if op.results and not isinstance(op, ConstantLike):
                yield op.results[0]


class BodyWriter:
    def __init__(self, function: llvm.Func, context: Context) -> None:
        self._function = function
        self._context = context
        self._names = ValueNames(context.constants)
        self._names.update((each, f"%{number}") for number, each in enumerate(_numbered(function)))
        self._labels = context.constants.labels(function.sym_name)
        self._names.update((block, label) for block, label in self._labels.items() if isinstance(block, Block))
        self._instructions = InstructionWriter(context, self._names)
        #: Their names. LLVM takes hints about lifetimes for nothing else.
        self._allocas: set[str] = set()
        self._subprogram = subprogram_of(function.loc) if context.debug else None

    @property
    def argument_names(self) -> list[str]:
        return [self._names[argument] for argument in self._function.body.arguments]

    def lines(self) -> list[str]:
        blocks, is_shown = list(self._function.body), self._context.purpose == "show"
        # Definitions come before uses. As in mlir-translate, this also decides which intrinsic is declared first.
        order = in_dominance_order(self._function.body)
        bodies = {block: self._ops_of(block) for block in order}
        lines = []
        for block in blocks:
            lines.append(f"{self._names[block][1:]}:")
            lines += () if block.is_entry else self._phis(block)
            lines += bodies[block]
        return lines + self._predecessor_orders(blocks, order) if is_shown else lines

    def _ops_of(self, block: Block) -> list[str]:
        lines: list[str] = []
        names, folded = self._names, self._context.folded
        for op in block:
            if isinstance(op, ConstantLike | llvm.BlockTag):
                continue
            # Inline assembly may have a result that is void.
            result = op.results[0] if op.results and op.results[0].type is not llvm.VOID else None
            if isinstance(op, llvm.Alloca):
                self._allocas.add(names[op.result])
            if result in folded:
                names[result] = folded[result]
            elif result and (same := self._stands_for(op)):
                names[result] = same
            elif isinstance(op, llvm.DebugRecord):
                lines += blaming(op, self._record, op, self._context.debug) if self._context.debug else ()
            elif not isinstance(op, llvm.LifetimeStart | llvm.LifetimeEnd) or names[op.pointer] in self._allocas:
                text = self._instructions.text_of(op) + blaming(op, self._attachments, op)
                lines.append(f"  {names[result]} = {text}" if result else f"  {text}")
        return lines

    def _stands_for(self, op: Op) -> str | None:
        """The value of an op that needs no instruction."""
        if isinstance(op, llvm.Cast) and self._context.purpose == "show" and op.input.type is op.result.type:
            return self._names[op.input]
        return "none" if isinstance(op, llvm.NoneToken) else None

    def _attachments(self, op: Op) -> str:
        debug, place = self._context.debug, self._place(op.loc)
        # LLVM cannot inline a call that has no place, and the lowering does not give one to every call.
        if not place and debug and self._subprogram and self._context.purpose == "debug" and isinstance(op, llvm.Call):
            place = f", !dbg {debug.nowhere(self._subprogram)}"
        return place + self._context.metadata.of_instruction(op)

    def _place(self, loc: Location) -> str:
        place = self._context.debug and self._context.debug.location(loc, self._subprogram)
        return f", !dbg {place}" if place else ""

    def _record(self, op: Op, debug: DebugWriter) -> list[str]:
        """LLVM has no record without a place."""
        if not (place := debug.location(op.loc, self._subprogram)):
            return []
        if isinstance(op, VariableRecord):
            parts = [self._instructions.typed(op.value), debug.node(op.variable), debug.node(op.expression)]
        else:
            assert isinstance(op, llvm.DebugLabel)
            parts = [debug.node(op.label)]
        return [f"  #dbg_{op.name.rpartition('.')[2]}({', '.join([*parts, place])})"]

    def _phis(self, block: Block) -> list[str]:
        names = self._names
        edges = [
            (branch.successor_operands(index), names[branch.block])
            for branch, index in reversed(block.uses)
            if isinstance(branch, Branch) and branch.block
        ]
        return [
            f"  {names[argument]} = phi {self._context.type(argument.type)} "
            + ", ".join([f"[ {names[values[argument.index]]}, {source} ]" for values, source in edges])
            + self._place(argument.loc)
            for argument in block.arguments
        ]

    def _predecessor_orders(self, blocks: list[Block], order: list[Block]) -> list[str]:
        """LLVM lists the last edge that it has read first. These directives make it the last edge in `order`."""
        if blocks == order:
            return []
        rank, lines = {block: position for position, block in enumerate(order)}, []
        sources: dict[Block, list[int]] = {}
        for block in reversed(blocks):
            for successor in block.successors:
                sources.setdefault(successor, []).append(rank[block])
        for block, ranks in sources.items():
            wanted = sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True)
            if wanted != sorted(wanted) and block not in self._labels:
                places = sorted(range(len(ranks)), key=wanted.__getitem__)
                lines.append(f"  uselistorder label {self._names[block]}, {{ {', '.join(map(str, places))} }}")
        return lines
