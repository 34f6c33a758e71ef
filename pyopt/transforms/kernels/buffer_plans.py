"""`--plan-buffers`: gives a function's temporary buffers places in one arena, where a dead one's place is reused."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith, func, memref
from pyopt.ir.core import Block, Op
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import I8, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.options import CACHE_LINE

# A smaller buffer may vanish into registers if it is left alone.
_LEAST_BYTES = 256
# A larger one gains nothing, and a failure to allocate it should name its own op.
_MOST_BYTES = 1 << 30


class _Temporary(NamedTuple):
    alloc: memref.Alloc
    free: memref.Dealloc
    size: int
    #: The positions in the block at which it lives.
    life: range


@declare_pass("plan-buffers", title="PlanBuffers")
def plan_buffers(root: Op) -> None:
    """Replace the buffers of static size that a function allocates and frees by views of one allocation."""
    for function in root.find_all(func.Func):
        temporaries = [] if function.is_external else _temporaries_of(function.body.entry)
        if len(temporaries) > 1:
            _move_to_arena(temporaries)


def _temporaries_of(block: Block) -> list[_Temporary]:
    positions = {op: position for position, op in enumerate(block)}
    found = []
    for free in positions:
        alloc = free.memref.defined_by(memref.Alloc) if isinstance(free, memref.Dealloc) else None
        if isinstance(free, memref.Dealloc) and alloc and alloc in positions and (size := _plannable_size(alloc)):
            found.append(_Temporary(alloc, free, size, range(positions[alloc], positions[free])))
    return list({each.alloc: each for each in found}.values())


def _plannable_size(alloc: memref.Alloc) -> int | None:
    """Its bytes, in whole cache lines."""
    type = memref.type_of(alloc.memref)
    if not (type.is_static and type.layout is None and type.memory_space is None):
        return None
    bits = type.element.bits if isinstance(type.element, NumberType) else 0
    size = type.element_count * -(-bits // 8)
    if bits not in (1, 8, 16, 32, 64) or (alloc.alignment or 1) > CACHE_LINE or not _LEAST_BYTES <= size <= _MOST_BYTES:
        return None
    return -(-size // CACHE_LINE) * CACHE_LINE


def _place(temporaries: list[_Temporary]) -> dict[_Temporary, int]:
    """The largest first, each in the lowest gap between those that live at the same time."""
    offsets: dict[_Temporary, int] = {}
    for new in sorted(temporaries, key=lambda each: -each.size):
        rivals = [old for old in offsets if old.life.start < new.life.stop and new.life.start < old.life.stop]
        offset = 0
        for rival in sorted(rivals, key=offsets.__getitem__):
            if offset + new.size <= offsets[rival]:
                break
            offset = max(offset, offsets[rival] + rival.size)
        offsets[new] = offset
    return offsets


def _move_to_arena(temporaries: list[_Temporary]) -> None:
    offsets = _place(temporaries)
    size = max(offset + each.size for each, offset in offsets.items())
    b = Rewriter.preceding(min(temporaries, key=lambda each: each.life.start).alloc)
    arena = b.emit(memref.Alloc(MemRefType((size,), I8), [], alignment=CACHE_LINE))
    b.after(max(temporaries, key=lambda each: each.life.stop).free)
    b.insert(memref.Dealloc(arena))
    for each, offset in offsets.items():
        b.erase(each.free)
        b.before(each.alloc)
        b.replace_with(each.alloc, memref.View(arena, b.emit(arith.Constant.index(offset)), [], each.alloc.memref.type))
