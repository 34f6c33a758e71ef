"""`--convert-bufferization-to-memref`: lowers `bufferization.clone` and `bufferization.dealloc`."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization, memref, scf
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.dialects.bufferization.buffers import fresh_copy
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import I1, INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter

#: A `bufferization.dealloc` compares its buffers in pairs.
_MAX_COMPARISONS = 10_000


@declare_pass("convert-bufferization-to-memref", title="ConvertBufferizationToMemRefPass")
def convert_to_memref(root: Op) -> None:
    """Lower bufferization.clone and bufferization.dealloc to memref ops."""
    for op in root.walk():
        if isinstance(op, bufferization.Clone):
            _lower_clone(op, Rewriter.preceding(op))
        elif isinstance(op, bufferization.Dealloc):
            _lower_dealloc(op, Rewriter.preceding(op))


def _lower_clone(op: bufferization.Clone, rewriter: Rewriter) -> None:
    type = op.output.type
    if isinstance(type, MemRefType):
        rewriter.replace(op, fresh_copy(rewriter, op.input, type, None))
        return
    shape, count = _runtime_shape(rewriter, op.input)
    flat = MemRefType((DYNAMIC,), type.scalar, None, memref.any_rank_type(type).memory_space)
    copy = rewriter.emit(memref.Reshape(rewriter.emit(memref.Alloc(flat, [count])), shape, type))
    rewriter.insert(memref.Copy(op.input, copy))
    rewriter.replace(op, copy)


def _runtime_shape(b: Builder, buffer: Value) -> tuple[Value, Value]:
    """A buffer with the sizes of one whose rank is unknown, and their product."""
    zero, one = index_value(b, 0), index_value(b, 1)
    rank = b.emit(memref.Rank(buffer))
    shape = b.emit(memref.Alloca(MemRefType((DYNAMIC,), INDEX), [rank]))
    loop = b.insert(scf.For.build(zero, rank, one, [one]))
    with b.at_end(loop.body.entry):
        size = b.emit(memref.Dim(buffer, loop.induction_variable))
        b.insert(memref.Store(size, shape, [loop.induction_variable]))
        b.insert(scf.Yield([b.emit(arith.MulI(loop.iter_args[0], size))]))
    return shape, loop.results[0]


def _lower_dealloc(op: bufferization.Dealloc, b: Rewriter) -> None:
    """Buffers are the same if their aligned pointers are. Of several that are the same, the first is freed."""
    if len(op.memrefs) * (len(op.memrefs) // 2 + len(op.retained)) > _MAX_COMPARISONS:
        error = op.error(f"cannot be lowered: it takes more than {_MAX_COMPARISONS} comparisons of buffers")
        raise error.hint("give buffers that cannot be the same a 'bufferization.dealloc' each")
    compared = (*op.memrefs, *op.retained) if len(op.memrefs) + len(op.retained) > 1 else ()
    pointers = {value: b.emit(memref.ExtractAlignedPointerAsIndex(value)) for value in dict.fromkeys(compared)}

    def is_claimed(buffer: Value, other: Value, condition: Value) -> Value:
        return b.emit(arith.AndI(b.emit(arith.CmpI("eq", pointers[buffer], pointers[other])), condition))

    claims = list(zip(op.memrefs, op.conditions, strict=True))
    for position, (buffer, condition) in enumerate(claims):
        needed = [b.emit(arith.CmpI("ne", pointers[buffer], pointers[other])) for other in op.retained]
        for earlier in claims[:position]:
            needed.append(b.emit(arith.XorI(is_claimed(buffer, *earlier), b.emit(arith.Constant.of(1, I1)))))
        branch = b.insert(scf.If.build(combine_all(b, arith.AndI, [*needed, condition])))
        with b.at_start(branch.then_region.entry):
            b.insert(memref.Dealloc(buffer))
    owned = [
        [is_claimed(kept, *claim) for claim in claims] or [b.emit(arith.Constant.of(0, I1))] for kept in op.retained
    ]
    b.replace(op, [combine_all(b, arith.OrI, flags) for flags in owned])
