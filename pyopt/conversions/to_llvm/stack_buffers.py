"""`use-alloca`: buffers that do not outlive their function go on the stack."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm.lifetimes import gives_buffer, only_accesses, uses_through_views
from pyopt.dialects import func, memref
from pyopt.dialects.dlti import DataLayout
from pyopt.ir.core import Op

#: `use-alloca` leaves a larger buffer on the heap; a thread's whole stack is commonly 8 MiB.
MAX_STACK_BUFFER = 1 << 20


def move_buffers_to_stack(root: Op) -> None:
    for alloc in root.find_all(memref.Alloc):
        function = alloc.parent
        if not (isinstance(function, func.Func) and _fits_on_stack(alloc, function)):
            continue
        if (deallocations := _deallocations_of_local(alloc)) is None:
            continue
        # One slot at the top of the function serves every iteration of a loop.
        entry = function.body.entry
        slot = entry.insert(
            memref.Alloca(alloc.type, alloc.dynamic_sizes, alloc.symbols, alloc.alignment),
            alloc if alloc.block is entry else entry.terminator,
        )
        slot.loc = alloc.loc
        alloc.memref.replace_all_uses_with(slot.memref)
        for op in (*deallocations, alloc):
            op.erase()


def _fits_on_stack(alloc: memref.Alloc, function: func.Func) -> bool:
    if alloc.operands:
        # Anywhere else it might be in a loop, and take more of the stack each time.
        return alloc.block is function.body.entry
    element = DataLayout.at(function).find(alloc.type.element)
    return element is not None and element.size * alloc.type.element_count <= MAX_STACK_BUFFER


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
