"""Erases the barriers that order nothing.

A barrier is needed if something between it and the barrier before conflicts with something between it and the next.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import gpu, memref, scf
from pyopt.interfaces.calls import CallLike
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.effects import Effect
from pyopt.ir.symbols import symbol_name
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

#: Marks a function that stands for a kernel.
_BOUNDARY = "__parallel_region_boundary_for_test"
_ANYTHING = (Effect("read"), Effect("write"))
_Step = Callable[[Op], Op | None]


def _effects_of(op: Op) -> Iterator[Effect]:
    if isinstance(op, gpu.Barrier):
        return
    if not op.recursive_effects:
        own = op.effects()
        yield from _ANYTHING if own is None else own
        return
    for region in op.regions:
        for block in region:
            for inner in block:
                yield from _effects_of(inner)


def _until_barrier(op: Op | None, step: _Step) -> Iterator[Effect]:
    while op and not isinstance(op, gpu.Barrier):
        yield from _effects_of(op)
        op = step(op)


def _is_called(function: Op) -> bool:
    name = SymbolRefAttr(symbol_name(function) or "")
    return any(call.call_target is name for call in function.outermost().find_all(CallLike))


def _effects_beside(op: Op, *, after: bool) -> Iterator[Effect]:
    """What a thread may do on one side of `op` before it meets a barrier."""
    step: _Step = operator.attrgetter("next" if after else "previous")
    block, parent = op.block, op.parent
    if not (block and parent):
        return
    if block.next or block.previous:
        yield from _ANYTHING
        return
    yield from _until_barrier(step(op), step)
    if isinstance(parent, gpu.Launch) or _BOUNDARY in parent.attributes or gpu.KERNEL in parent.attributes:
        return
    if parent.isolated:
        yield from _ANYTHING if _is_called(parent) else ()
        return
    yield from _effects_beside(parent, after=after)
    if isinstance(parent, scf.For):
        yield from _until_barrier(block.first if after else block.last, step)
    elif not isinstance(parent, scf.If | memref.AllocaScope):
        yield from _effects_of(parent)


def _conflict(before: Effect, after: Effect, aliases: Aliases) -> bool:
    kinds = {before.kind, after.kind}
    if kinds == {"read"} or "allocate" in kinds or before.kind == "free":
        return False
    return before.value is None or after.value is None or aliases.may_alias(before.value, after.value)


patterns = PatternSet()


@patterns(gpu.Barrier)
def erase_needless_barrier(op: gpu.Barrier, rewriter: Rewriter) -> bool:
    aliases = Aliases(is_local=True)
    earlier, later = set(_effects_beside(op, after=False)), set(_effects_beside(op, after=True))
    if any(_conflict(before, after, aliases) for before in earlier for after in later):
        return False
    rewriter.erase(op)
    return True


@declare_pass("gpu-eliminate-barriers", title="GpuEliminateBarriers", anchor="func.func")
def eliminate_barriers(root: Op) -> None:
    """Erase the barriers that separate no conflicting accesses."""
    apply_greedily(root, patterns)
