"""`--convert-bufferization-to-memref`: lowers `bufferization.clone` and `bufferization.dealloc`."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization, memref, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.bufferization.buffers import allocatable_type, cast_buffer, memory_space_of
from pyopt.dialects.tensor.sizes import size_of
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import INDEX, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.conversion import ConversionRewriter, apply_conversion
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.transforms.buffers.lower_deallocations import deallocation_patterns


@declare_pass("convert-bufferization-to-memref", title="ConvertBufferizationToMemRefPass")
def convert_to_memref(root: Op) -> None:
    """Lower bufferization.clone and bufferization.dealloc to memref ops."""
    patterns = deallocation_patterns(root)
    patterns(bufferization.Clone)(_lower_clone)
    lowered = bufferization.Clone, bufferization.Dealloc
    apply_conversion(root, patterns, ConversionTarget(legal=("arith", "func", "memref", "scf"), illegal=lowered))


def _lower_clone(op: bufferization.Clone, rewriter: ConversionRewriter[TypeConverter]) -> bool:
    type = op.output.type
    if isinstance(type, MemRefType) and allocatable_type(type) is None:
        raise rewriter.failure(op).hint(f"cannot allocate a buffer of type '{type}'")
    if isinstance(type, MemRefType):
        copy = _allocate(rewriter, op.input, type)
    else:
        copy = _allocate_unranked(rewriter, op.input, type)
    rewriter.insert(memref.Copy(op.input, copy))
    rewriter.replace(op, copy)
    return True


def _allocate(b: Builder, like: Value, type: MemRefType) -> Value:
    allocated = allocatable_type(type) or type
    sizes = [index_value(b, size_of(b, like, dim)) for dim, size in enumerate(type.shape) if size == DYNAMIC]
    return cast_buffer(b, b.emit(memref.Alloc(allocated, sizes)), type)


def _allocate_unranked(b: Builder, like: Value, type: Type) -> Value:
    shape, count = _runtime_shape(b, like)
    flat = MemRefType((DYNAMIC,), like.type.scalar, None, memory_space_of(like.type))
    return b.emit(memref.Reshape(b.emit(memref.Alloc(flat, [count])), shape, type))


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
