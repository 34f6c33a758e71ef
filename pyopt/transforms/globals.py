"""`--mlprogram-pipeline-globals`: within each block, reuses what a global is known to hold."""

from __future__ import annotations

from dataclasses import dataclass, field

from pyopt.dialects import ml_program
from pyopt.dialects.ml_program.ops import Load, Store
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.passes.declaration import declare_pass


@dataclass
class _Touched:
    """The globals that some code may read and write."""

    read: set[Op] = field(default_factory=set)
    written: set[Op] = field(default_factory=set)

    def include(self, other: _Touched) -> bool:
        """Tells whether that added any."""
        before = len(self.read) + len(self.written)
        self.read |= other.read
        self.written |= other.written
        return len(self.read) + len(self.written) > before


class _Pipelining:
    def __init__(self, root: Op) -> None:
        self._symbols = SymbolTables()
        self._functions = {function: _Touched() for function in root.find_all(FunctionLike)}
        callers: dict[Op, list[FunctionLike]] = {function: [] for function in self._functions}
        for function, touched in self._functions.items():
            for op in function.walk():
                if (callee := self._callee(op)) is not None:
                    callers[callee].append(function)
                touched.include(self._touched_by(op))
        pending = list(self._functions)
        while pending:
            callee = pending.pop()
            pending += [each for each in callers[callee] if self._functions[each].include(self._functions[callee])]

    def _callee(self, op: Op) -> FunctionLike | None:
        target = op.call_target if isinstance(op, CallLike) else None
        callee = self._symbols.lookup(op, target) if isinstance(target, SymbolRefAttr) else None
        return callee if isinstance(callee, FunctionLike) and callee in self._functions else None

    def knows_every_callee(self, root: Op) -> bool:
        return all(self._callee(call) for call in root.find_all(CallLike))

    def _touched_by(self, op: Op) -> _Touched:
        """Leaving out its regions."""
        if isinstance(op, Load | Store) and (target := op.target(self._symbols)):
            return _Touched(read={target}) if isinstance(op, Load) else _Touched(written={target})
        callee = self._callee(op)
        return self._functions[callee] if callee else _Touched()

    def simplify(self, block: Block) -> _Touched:
        """Gives what the block touches."""
        contents: dict[Op, Value] = {}
        unread_stores: dict[Op, Op] = {}
        total = _Touched()
        for op in block:
            touched = _Touched()
            touched.include(self._touched_by(op))
            for inner in [each for region in op.regions for each in region]:
                touched.include(self.simplify(inner))
            total.include(touched)
            target = next(iter(touched.read | touched.written), op)
            if isinstance(op, ml_program.GlobalLoad):
                if contents.setdefault(target, op.result) is not op.result:
                    op.result.replace_all_uses_with(contents[target])
                    op.erase()
            elif isinstance(op, ml_program.GlobalStore):
                if target in unread_stores:
                    unread_stores[target].erase()
                contents[target], unread_stores[target] = op.value, op
            else:
                for target in touched.written:
                    contents.pop(target, None)
                for target in touched.read | touched.written:
                    unread_stores.pop(target, None)
        return total


@declare_pass("mlprogram-pipeline-globals", title="MLProgramPipelineGlobalsPass", anchor="builtin.module")
def pipeline_globals(root: Op) -> None:
    """Remove loads of globals whose values are at hand, and stores that are overwritten unread."""
    pipelining = _Pipelining(root)
    if pipelining.knows_every_callee(root):
        for function in root.find_all(FunctionLike):
            for block in function.function_body if not function.graph_regions else ():
                pipelining.simplify(block)
