"""`--memref-expand`: memref ops that have no direct lowering become simpler ones."""

from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget

expansions = PatternSet()


@declare_pass("memref-expand", title="ExpandOpsPass")
def expand_memref_ops(root: Op) -> None:
    """Turn memref.reshape into memref.reinterpret_cast."""
    apply_conversion(
        root, expansions, ConversionTarget(legal=["arith", "memref"], dynamic={memref.Reshape: _has_no_rank})
    )


def _has_no_rank(op: memref.Reshape) -> bool:
    return not isinstance(op.result.type, MemRefType)


@expansions(memref.Reshape)
def reshape_to_known_rank(op: memref.Reshape, r: Rewriter) -> bool:
    """reshape(m, shape)  ->  reinterpret_cast(m) with the sizes loaded from `shape`, and row-major strides"""
    if not isinstance(type := op.result.type, MemRefType):
        return False
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    stride: Mixed = 1
    for dim, static in reversed(list(enumerate(type.shape))):
        size = _load_size(r, op.shape, dim) if static == DYNAMIC else index_value(r, static)
        sizes.insert(0, size if static == DYNAMIC else static)
        strides.insert(0, stride)
        if isinstance(stride, int) and static != DYNAMIC:
            stride *= static
        elif dim:
            stride = r.emit(arith.MulI(index_value(r, stride), size))
    r.replace_with(op, memref.ReinterpretCast.build(op.source, 0, sizes, strides, type))
    return True


def _load_size(r: Rewriter, shape: Value, dim: int) -> Value:
    size = r.emit(memref.Load(shape, [index_value(r, dim)]))
    return size if size.type is INDEX else r.emit(arith.IndexCast(size, INDEX))
