"""Who calls whom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.symbols import SymbolTables, may_be_symbol_table, symbol_references


class CallGraph:
    """It reads the IR when it is first asked about callers: all of it, or what lies in `root`."""

    def __init__(self, root: Op | None = None) -> None:
        self.symbols = SymbolTables()
        self._root = root
        self._calls: defaultdict[Op | None, list[CallLike]] = defaultdict(list)
        self._address_taken: set[Op | None] = set()
        self._has_hidden_references = False
        self._is_read = False

    def callee_of(self, call: CallLike) -> FunctionLike | None:
        """The function that it calls, if that is known and has a body."""
        target = call.call_target
        callee = self.symbols.lookup(call, target) if isinstance(target, SymbolRefAttr) else None
        if not isinstance(callee, FunctionLike) or callee.is_external:
            return None
        return callee if self._root is None or self._root.contains(callee) else None

    def calls_of(self, function: FunctionLike) -> Sequence[CallLike]:
        """The calls that name `function`."""
        self._read(function)
        return self._calls[function]

    def is_address_taken(self, function: FunctionLike) -> bool:
        """Whether something other than a call refers to it, so that it may have callers that `calls_of` lacks."""
        self._read(function)
        return self._has_hidden_references or function in self._address_taken

    def possible_callees(self, functions: Sequence[FunctionLike]) -> dict[FunctionLike, list[FunctionLike]]:
        """`functions` are all that have a body. Unknown code may call any whose address is taken."""
        exposed = [function for function in functions if self.is_address_taken(function)]
        callees = {}
        for function in functions:
            known = dict.fromkeys(map(self.callee_of, function.find_all(CallLike)))
            callees[function] = [*filter(None, known), *(exposed if None in known else ())]
        return callees

    def _read(self, member: Op) -> None:
        if self._is_read:
            return
        self._is_read = True
        for op in (self._root or member.outermost()).walk():
            if op.regions and may_be_symbol_table(op):
                self._has_hidden_references = True
            for reference in symbol_references(op):
                # Searching from the parent, since an op that is a table does not resolve its own references.
                symbol = self.symbols.lookup(op.parent or op, reference)
                if isinstance(op, CallLike) and op.call_target is reference:
                    self._calls[symbol].append(op)
                else:
                    self._address_taken.add(symbol)
