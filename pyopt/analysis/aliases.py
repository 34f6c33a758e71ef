"""Which buffers may share memory, and which may hold one element under several subscripts.

A buffer is traced back, through views, selects, branches and callees, to its *origins* in its own function. Two
origins are then apart if one is an allocation or both are globals; for parameters, each call is asked in turn.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from pyopt.analysis.call_graph import CallGraph
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, FunctionLike, is_parameter
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.effects import is_allocation
from pyopt.interfaces.views import GlobalReference, PassesOn, ViewLike
from pyopt.ir.core import BlockArgument, Op, OpResult, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, UnrankedMemRefType

#: A result that comes through more calls than this is of unknown origin, which also ends recursion.
_MAX_CALL_DEPTH = 4

#: The calls that a trace has followed into their callees, outermost first.
_Calls = tuple[CallLike, ...]


class Origin(NamedTuple):
    kind: Literal["allocation", "global", "parameter", "unknown"]
    #: The value at which the trace ended, or the global's op.
    source: Value | Op
    #: Each call of a function that allocates gives other memory.
    calls: _Calls = ()

    @property
    def is_exclusive(self) -> bool:
        """Whether it shares no memory with any other origin that is known."""
        if self.kind == "parameter" and isinstance(self.source, BlockArgument):
            return _function_of(self.source).has_exclusive_argument(self.source.index)
        return self.kind == "allocation"


class Aliases:
    """The answers are about the values of one function, in one run of it. They last until the IR changes.

    With `trusts_callers`, callers outside the module pass memory of its own for each element of each argument.
    With `is_local`, it sees no further than MLIR's local analysis: not through selects, and not across calls.
    """

    def __init__(self, *, trusts_callers: bool = False, is_local: bool = False) -> None:
        self._trusts_callers, self._is_local = trusts_callers, is_local
        self._graph = CallGraph()
        self._origins: dict[Value, frozenset[Origin]] = {}

    def origins(self, buffer: Value) -> frozenset[Origin]:
        if buffer not in self._origins:
            self._origins[buffer] = frozenset(self._trace(buffer))
        return self._origins[buffer]

    def may_alias(self, first: Value, second: Value) -> bool:
        """Whether two memrefs may share an element."""
        pending = list(product(self.origins(first), self.origins(second)))
        seen = set(pending)
        for one, other in pending:
            if one == other or "unknown" in (one.kind, other.kind):
                return True
            parameters = [each.source for each in (one, other) if isinstance(each.source, BlockArgument)]
            if one.is_exclusive or other.is_exclusive or not parameters:
                continue
            function = _function_of(parameters[0])
            if self._may_get_anything(function):
                return True
            for call in self._calls_of(function):
                fresh = set(product(self._passed_by(call, one), self._passed_by(call, other))) - seen
                seen |= fresh
                pending += fresh
        return False

    def may_revisit(self, buffer: Value) -> bool:
        """Whether different subscripts may name the same element, as with a stride of zero."""
        pending, seen = [buffer], {buffer}
        for value in pending:
            verdict = _layout_revisits(value)
            if verdict is False:
                continue
            if verdict or (isinstance(value.op, ViewLike) and not value.op.keeps_elements_apart):
                return True
            if isinstance(value, BlockArgument) and is_parameter(value):
                if self._may_get_anything(_function_of(value)):
                    return True
                sources: Sequence[Value] | None = [
                    call.call_operands[value.index] for call in self._calls_of(_function_of(value))
                ]
            else:
                sources = self._returned_for(value) or self._sources_of(value)
            if sources is None:
                return True
            pending += [source for source in sources if source not in seen]
            seen.update(sources)
        return False

    def _trace(self, buffer: Value) -> Iterator[Origin]:
        pending: list[tuple[Value, _Calls]] = [(buffer, ())]
        seen = set(pending)
        for value, calls in pending:
            op, steps = value.op, []
            if not calls and value in self._origins:
                yield from self._origins[value]
            elif isinstance(value, BlockArgument) and is_parameter(value):
                if calls:
                    steps = [(calls[-1].call_operands[value.index], calls[:-1])]
                else:
                    yield Origin("parameter", value)
            elif (sources := self._sources_of(value)) is not None:
                steps = [(source, calls) for source in sources]
            elif isinstance(op, CallLike) and len(calls) < _MAX_CALL_DEPTH and (returned := self._returned_for(value)):
                steps = [(source, (*calls, op)) for source in returned]
            elif isinstance(op, GlobalReference) and (symbol := self._graph.symbols.lookup(op, op.referenced_global)):
                yield Origin("global", symbol)
            elif is_allocation(value):
                yield Origin("allocation", value, calls)
            else:
                yield Origin("unknown", value, calls)
            pending += [step for step in dict.fromkeys(steps) if step not in seen]
            seen.update(steps)

    def _sources_of(self, value: Value) -> Sequence[Value] | None:
        """The values of the same function whose memory it may refer to; None if it does not come from any."""
        if isinstance(value, BlockArgument):
            block = value.owner
            return _passed_to(value, block.parent) if block.is_entry else _branch_operands(value)
        op = value.op
        if isinstance(op, ViewLike) and value is op.results[0]:
            return [op.view_source]
        if isinstance(op, PassesOn) and isinstance(value, OpResult) and not self._is_local:
            return op.sources_of(value.index)
        return _passed_to(value, op)

    def _returned_for(self, value: Value) -> Sequence[Value] | None:
        """What a callee may return as this result of a call."""
        if self._is_local or not (isinstance(value, OpResult) and isinstance(value.op, CallLike)):
            return None
        if (callee := self._graph.callee_of(value.op)) is None:
            return None
        exits = [block.terminator for block in callee.function_body if not block.successors]
        if not all(op.return_like for op in exits):
            return None
        return [op.operands[value.index] for op in exits]

    def _calls_of(self, function: FunctionLike) -> Sequence[CallLike]:
        return () if self._is_local else self._graph.calls_of(function)

    def _may_get_anything(self, function: FunctionLike) -> bool:
        if self._is_local:
            return not self._trusts_callers
        if self._graph.is_address_taken(function):
            return True
        is_called_from_outside = function.visibility == "public" or not self._graph.calls_of(function)
        return is_called_from_outside and not self._trusts_callers

    def _passed_by(self, call: CallLike, origin: Origin) -> frozenset[Origin]:
        """An origin of the callee, as its caller sees it."""
        if isinstance(origin.source, BlockArgument):
            return self.origins(call.call_operands[origin.source.index])
        return frozenset([origin])


def _function_of(parameter: BlockArgument) -> FunctionLike:
    function = parameter.owner.parent
    assert isinstance(function, FunctionLike)
    return function


def _passed_to(value: Value, owner: Op | None) -> Sequence[Value] | None:
    """What flows into a result or a region argument of `owner`."""
    if not isinstance(owner, RegionBranch):
        return None
    pairs = [pair for edge in owner.edges() for pair in zip(edge.operands, edge.inputs, strict=True)]
    return [passed for passed, taken in pairs if taken is value] or None


def _branch_operands(argument: BlockArgument) -> Sequence[Value] | None:
    passed = []
    for branch, successor in argument.owner.uses:
        if not isinstance(branch, Branch):
            return None
        passed.append(branch.successor_operands(successor)[argument.index])
    return passed


def _layout_revisits(buffer: Value) -> bool | None:
    """False if its type proves that each element has its own place, True if it never could, else None."""
    type = buffer.type
    if not isinstance(type, MemRefType):
        return None if isinstance(type, UnrankedMemRefType) else False
    if type.layout is None:
        return False
    if type.strided is None:
        return True
    dimensions = [(stride, size) for stride, size in zip(type.strided.strides, type.shape, strict=True) if size != 1]
    if any(stride == DYNAMIC for stride, _ in dimensions):
        return True if any(stride == 0 for stride, _ in dimensions) else None
    # Each stride must step over all that the smaller ones reach.
    reach: int | None = 0
    for stride, size in sorted((abs(stride), size) for stride, size in dimensions):
        if reach is None:
            return None
        if stride <= reach:
            return True
        reach = None if size == DYNAMIC else reach + stride * max(size - 1, 0)
    return False
