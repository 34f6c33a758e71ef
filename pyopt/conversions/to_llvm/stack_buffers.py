"""`use-alloca`: buffers that do not outlive their function go on the stack."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.call_graph import CallGraph
from pyopt.conversions.to_llvm.lifetimes import gives_buffer, only_accesses, uses_through_views
from pyopt.dialects import func, memref
from pyopt.dialects.dlti import DataLayout
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType
from pyopt.support.graphs import components, nodes_on_cycles

#: The most bytes that any chain of calls gets. A thread's whole stack is commonly 8 MiB.
MAX_STACK_BYTES = 1 << 20


def move_buffers_to_stack(root: Op) -> None:
    functions = [function for function in root.find_all(FunctionLike) if not function.is_external]
    callees = CallGraph(root).possible_callees(functions)
    recursive = nodes_on_cycles(callees)
    depth: dict[FunctionLike, int] = {}
    for component in components(callees):
        below = max((depth.get(callee, 0) for function in component for callee in callees[function]), default=0)
        for function in component:
            depth[function] = (
                below if function in recursive else below + _move_within(function, MAX_STACK_BYTES - below)
            )


def _move_within(function: FunctionLike, room: int) -> int:
    """Gives the number of bytes that it has taken."""
    entry, layout, taken = function.function_body.entry, DataLayout.at(function), 0
    for alloc in function.find_all(memref.Alloc):
        byte_count = _static_size(alloc.type, layout)
        if alloc.parent is not function or byte_count is None or taken + byte_count > room:
            continue
        if (deallocations := _deallocations_of_local(alloc)) is None:
            continue
        taken += byte_count
        # One slot at the top of the function serves every iteration of a loop.
        slot = memref.Alloca(alloc.type, (), (), alloc.alignment)
        entry.insert(slot, alloc if alloc.block is entry else entry.terminator).loc = alloc.loc
        alloc.memref.replace_all_uses_with(slot.memref)
        for op in (*deallocations, alloc):
            op.erase()
    return taken


def _static_size(type: MemRefType, layout: DataLayout) -> int | None:
    """In bytes, with the gaps that its strides leave."""
    element, strided = layout.find(type.element), type.strided
    if not (element and type.is_static and strided and strided.is_static):
        return None
    last = strided.offset + sum((size - 1) * stride for size, stride in zip(type.shape, strided.strides, strict=True))
    return element.stride * max(last + 1, 0)


def _deallocations_of_local(alloc: memref.Alloc) -> Sequence[Op] | None:
    """None if the buffer may be reachable after its function has returned, or from a later iteration."""
    uses = list(uses_through_views(alloc.memref))
    deallocations = [user for user, _ in uses if isinstance(user, memref.Dealloc)]
    # A callee cannot have freed or kept what its caller goes on to free.
    is_lent = any(op.block is alloc.block for op in deallocations)
    for user, position in uses:
        is_loan = is_lent and isinstance(user, func.Call) and not gives_buffer(user)
        if not (is_loan or isinstance(user, memref.Dealloc) or only_accesses(user, position)):
            return None
    return deallocations
