"""Spells out the address arithmetic inside launches, so that a kernel needs no more of a memref than numbers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import gpu, memref
from pyopt.dialects.affine.compose import folded_apply
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.ir.affine.expr import AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


def _layout(op: Op, buffer: Value) -> StridedLayout | None:
    type = buffer.type
    if not (op.enclosing(gpu.Launch) and isinstance(type, MemRefType) and type.rank):
        return None
    return None if isinstance(type.layout, AffineMap) else type.strided


def _parts(b: Builder, buffer: Value, layout: StridedLayout) -> tuple[Value, Mixed, list[Mixed]]:
    """Its base, offset and strides, read where it is defined."""
    with b.after_value(buffer):
        metadata = b.insert(memref.ExtractStridedMetadata.build(buffer))
    pairs = zip((layout.offset, *layout.strides), (metadata.offset, *metadata.strides), strict=True)
    entries: list[Mixed] = [value if number == DYNAMIC else number for number, value in pairs]
    return metadata.base_buffer, entries[0], entries[1:]


def _position(b: Builder, offset: Mixed, indices: Sequence[Mixed], strides: Sequence[Mixed]) -> Mixed:
    total: AffineExpr = AffineSymbol(0)
    entries = [offset]
    for pair in zip(indices, strides, strict=True):
        total += AffineSymbol(len(entries)) * AffineSymbol(len(entries) + 1)
        entries += pair
    return folded_apply(b, total, entries)


@patterns(memref.Load, memref.Store)
def access_one_element(op: memref.Load | memref.Store, rewriter: Rewriter) -> bool:
    if not (layout := _layout(op, op.memref)):
        return False
    base, offset, strides = _parts(rewriter, op.memref, layout)
    position = _position(rewriter, offset, with_constants(op.indices), strides)
    type = base.type.replace(layout=StridedLayout((), position if isinstance(position, int) else DYNAMIC))
    cell = rewriter.emit(memref.ReinterpretCast.build(base, position, (), (), type))
    rewriter.replace_with(op, memref.Load(cell) if isinstance(op, memref.Load) else memref.Store(op.value, cell))
    return True


@patterns(memref.SubView)
def view_of_base(op: memref.SubView, rewriter: Rewriter) -> bool:
    if not (layout := _layout(op, op.source)):
        return False
    base, offset, strides = _parts(rewriter, op.source, layout)
    product = AffineSymbol(0) * AffineSymbol(1)
    steps = [folded_apply(rewriter, product, pair) for pair in zip(op.strides, strides, strict=True)]
    position = _position(rewriter, offset, op.offsets, strides)
    kept = [step for dim, step in enumerate(steps) if dim not in op.dropped_dims]
    rewriter.replace_with(op, memref.ReinterpretCast.build(base, position, op.result_sizes, kept, op.result.type))
    return True


@declare_pass("gpu-decompose-memrefs", title="GpuDecomposeMemrefsPass")
def decompose_memrefs(root: Op) -> None:
    """Turn the accesses and subviews inside launches into offsets from a base."""
    apply_greedily(root, patterns)
