"""Prepares a program on tensors for the device: each Linalg op becomes a launch, and each temporary stays there."""

from __future__ import annotations

from pyopt.conversions.to_gpu.linalg import convert_linalg_to_gpu
from pyopt.dialects import arith, gpu, linalg, memref
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX
from pyopt.ir.values import types_of
from pyopt.pipelines.lower_to_llvm import BUFFERIZE, GRAPH_DIALECTS
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.standalone import outline_launches, run_passes
from pyopt.transforms.kernels.copies import copy_by_linalg

#: Marks a `gpu.module` in which every index fits 32 bits.
SHORT_INDEX = "pyopt.short_index"
_TO_BUFFERS = (
    "convert-tm-tensor-to-linalg,lower-affine,check-sizes{relayouts},linalg-decompose-ops,convert-elementwise-to-linalg,"
    f"linalg-evaluate-constants,linalg-fuse-for-kernels,{BUFFERIZE},convert-bufferization-to-memref,check-sizes,"
    "forward-copies"
)


def launch_tensor_ops(module: Op) -> None:
    """An op that no kernel can hold stays with the host, which can reach the device's buffers."""
    if any(op.dialect in GRAPH_DIALECTS for op in module.walk()):
        run_passes(module, "lower-tosa")
    if not any(op.results for op in module.find_all(linalg.StructuredOp)):
        return
    run_passes(module, _TO_BUFFERS)
    outline_launches(module)
    written_by_hand = set(module.find_all(gpu.Module))
    for copy in module.find_all(memref.Copy):
        if all(isinstance(type, MemRefType) for type in types_of(copy.operands)):
            copy_by_linalg(copy)
    convert_linalg_to_gpu(module, trust_callers=True)
    for buffer in module.find_all(memref.Alloc):
        releases = [user for user in buffer.memref.users if isinstance(user, memref.Dealloc)]
        for release in releases:
            Rewriter.preceding(release).replace_with(release, gpu.Dealloc(release.memref))
        if releases:
            Rewriter.preceding(buffer).replace_with(
                buffer, gpu.Alloc(buffer.type, buffer.dynamic_sizes, buffer.symbols)
            )
    outline_launches(module)
    for made in module.find_all(gpu.Module):
        if made not in written_by_hand and not _computes_with_indices(made):
            made.set_attribute(SHORT_INDEX, UNIT)


def _computes_with_indices(module: gpu.Module) -> bool:
    """Subscripts fit 32 bits, but what a body makes of them, or reads as one, might not."""
    return any(
        isinstance(op, arith.IndexConversion)
        or INDEX in (type.scalar for type in types_of(op.operands) if is_buffer(type))
        for op in module.walk()
    )
