"""Who frees a buffer that crosses between Python and compiled code.

A buffer that a function returns is the caller's, unless the module may still hold it. A module can hold a buffer
between calls only in a global.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases, Origin
from pyopt.analysis.call_graph import CallGraph
from pyopt.backend import runtime
from pyopt.dialects import llvm, memref
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import BlockArgument, Op, Value
from pyopt.ir.symbols import symbol_name


class Holdings(NamedTuple):
    """For one function, the positions of the buffers that are not simply handed over."""

    #: The module may use these after the call.
    kept_arguments: frozenset[int]
    kept_results: frozenset[int]
    #: These lie on the function's stack, and end with it.
    dead_results: frozenset[int]


class Ownership:
    """It has to be asked before the module is lowered."""

    def __init__(self, module: Op) -> None:
        self._aliases, self._graph = Aliases(), CallGraph(module)
        self._symbols = list(module.regions[0].entry)
        self._can_hold = any(map(_can_hold_buffers, self._symbols))
        self._kept = self._trace_to_callers(list(_stored_buffers(module))) if self._can_hold else set()

    @property
    def is_confined(self) -> bool:
        """Whether a buffer that a call allocates is known to nothing else until that call returns."""
        return not self._can_hold and not any(map(_is_foreign_function, self._symbols))

    def of(self, function: FunctionLike) -> Holdings:
        body = function.function_body
        exits = [block.terminator for block in body if block.terminator.return_like]
        results = {
            position: {origin for exit in exits for origin in self._aliases.origins(exit.operands[position])}
            for position, type in enumerate(function.result_types)
            if is_buffer(type)
        }
        arguments = [each for each in body.arguments if is_buffer(each.type)]
        return Holdings(
            frozenset(each.index for each in arguments if self._may_be_kept(Origin("parameter", each))),
            frozenset(at for at, origins in results.items() if any(map(self._may_be_kept, origins))),
            frozenset(at for at, origins in results.items() if origins and all(map(_is_on_stack, origins))),
        )

    def _may_be_kept(self, origin: Origin) -> bool:
        return self._can_hold and (origin.kind == "unknown" or origin.source in self._kept or None in self._kept)

    def _trace_to_callers(self, buffers: list[Value]) -> set[Value | Op | None]:
        """The sources of the buffers' origins, in their own functions and in those that call them.

        None stands for any source.
        """
        sources: set[Value | Op | None] = set()
        for buffer in buffers:
            for origin in self._aliases.origins(buffer):
                source = origin.source
                if source in sources:
                    continue
                sources.add(source)
                function = source.owner.parent if isinstance(source, BlockArgument) else None
                if isinstance(source, BlockArgument) and isinstance(function, FunctionLike):
                    buffers += [call.call_operands[source.index] for call in self._graph.calls_of(function)]
                    if self._graph.is_address_taken(function):
                        sources.add(None)
                elif origin.kind == "unknown" and not _is_made_by(origin, memref.Load):
                    # What is loaded has been stored, and was traced from there.
                    sources.add(None)
        return sources


def _can_hold_buffers(symbol: Op) -> bool:
    if isinstance(symbol, llvm.Global):
        return not symbol.constant
    return isinstance(symbol, memref.Global) and is_buffer(symbol.type.element)


def _is_foreign_function(symbol: Op) -> bool:
    return isinstance(symbol, FunctionLike) and symbol.is_external and not runtime.provides(symbol_name(symbol) or "")


def _stored_buffers(module: Op) -> Iterator[Value]:
    """Those that become an element of another buffer, or a descriptor that anything may be done with."""
    for op in module.walk():
        buffers = [operand for operand in op.operands if is_buffer(operand.type)]
        elements = {buffer.type.scalar for buffer in buffers}
        yield from (buffer for buffer in buffers if buffer.type in elements or isinstance(op, UnrealizedCast))


def _is_made_by(origin: Origin, kind: type[Op]) -> bool:
    return isinstance(origin.source, Value) and isinstance(origin.source.op, kind)


def _is_on_stack(origin: Origin) -> bool:
    return _is_made_by(origin, memref.Alloca)
