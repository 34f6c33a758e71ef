"""The passes that lower one dialect, or a whole `gpu.module`, to SPIR-V."""

from __future__ import annotations

from dataclasses import dataclass

from pyopt.conversions.to_spirv.dialects.arithmetic import arith_patterns, index_patterns
from pyopt.conversions.to_spirv.dialects.control import branch_patterns, call_patterns, function_patterns, scf_patterns
from pyopt.conversions.to_spirv.dialects.functions import math_patterns
from pyopt.conversions.to_spirv.dialects.kernels import kernel_patterns, own_target, thread_patterns
from pyopt.conversions.to_spirv.dialects.memory import memref_patterns
from pyopt.conversions.to_spirv.dialects.rewriter import SPIRVRewriter, convert_to_spirv
from pyopt.conversions.to_spirv.dialects.storage_classes import map_memory_spaces
from pyopt.conversions.to_spirv.dialects.types import SPIRVTypes
from pyopt.conversions.to_spirv.dialects.values import complex_patterns, tensor_patterns, ub_patterns
from pyopt.conversions.to_spirv.dialects.vectors import vector_patterns
from pyopt.dialects import func, gpu, spirv
from pyopt.ir.attributes import UNIT
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Region
from pyopt.ir.types import I32, I64
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget

_WIDEN = "Hold numbers that are narrower than the target's in 32 bits"
_REINTERPRET = "Hold floats of 8 bits in integers"
_LONG_INDEX = "Make index 64 bits wide"


@dataclass(frozen=True, kw_only=True)
class _Emulation:
    emulate_lt_32_bit_scalar_types: bool = option(True, _WIDEN)
    emulate_unsupported_float_types: bool = option(True, _REINTERPRET)

    def types(self, root: Op) -> SPIRVTypes:
        return SPIRVTypes(_target(root), I32, self.emulate_lt_32_bit_scalar_types, self.emulate_unsupported_float_types)


def _target(root: Op) -> spirv.TargetAttr:
    return spirv.target_of(root) or spirv.LEAST_TARGET


def _types(root: Op, long_index: bool = False) -> SPIRVTypes:
    return SPIRVTypes(_target(root), I64 if long_index else I32)


@declare_pass("convert-arith-to-spirv", title="ConvertArithToSPIRVPass", record=_Emulation)
def convert_arith(root: Op, options: _Emulation) -> None:
    """Lower arith to spirv."""
    convert_to_spirv(root, arith_patterns, options.types(root), illegal=["arith"])


@declare_pass("convert-cf-to-spirv", title="ConvertControlFlowToSPIRVPass", record=_Emulation)
def convert_cf(root: Op, options: _Emulation) -> None:
    """Lower branches to spirv."""
    convert_to_spirv(root, branch_patterns, options.types(root))


@declare_pass("convert-func-to-spirv", title="ConvertFuncToSPIRVPass", record=_Emulation)
def convert_func(root: Op, options: _Emulation) -> None:
    """Lower functions, calls and returns to spirv."""
    convert_to_spirv(root, PatternSet(call_patterns, function_patterns), options.types(root))


@declare_pass("convert-tensor-to-spirv", title="ConvertTensorToSPIRVPass", record=_Emulation)
def convert_tensor(root: Op, options: _Emulation) -> None:
    """Lower reads of small tensors to spirv, with arith and func."""
    patterns = PatternSet(arith_patterns, call_patterns, tensor_patterns, function_patterns)
    convert_to_spirv(root, patterns, options.types(root))


@declare_pass("convert-complex-to-spirv", title="ConvertComplexToSPIRVPass")
def convert_complex(root: Op) -> None:
    """Lower complex constants and parts to vectors of spirv."""
    convert_to_spirv(root, complex_patterns, _types(root))


class _Trusting(SPIRVRewriter):
    """Leaves it to `--spirv-update-vce` to find what the target lacks."""

    def allows(self, op: Op) -> bool:
        return True


@declare_pass("convert-index-to-spirv", title="ConvertIndexToSPIRVPass")
def convert_index(root: Op, *, use_64bit_index: bool = option(False, _LONG_INDEX)) -> None:
    """Lower index to spirv."""
    target = ConversionTarget(legal=["spirv", UnrealizedCast], illegal=["index"])
    _Trusting(_types(root, use_64bit_index)).convert(root, index_patterns, target)


@declare_pass("convert-math-to-spirv", title="ConvertMathToSPIRVPass")
def convert_math(root: Op) -> None:
    """Lower math to GLSL's or OpenCL's functions."""
    convert_to_spirv(root, math_patterns, _types(root))


@declare_pass("convert-memref-to-spirv", title="ConvertMemRefToSPIRVPass")
def convert_memref(
    root: Op,
    *,
    bool_num_bits: int = option(8, "The bits that a bool takes in memory"),
    use_64bit_index: bool = option(False, _LONG_INDEX),
) -> None:
    """Lower accesses to memrefs that have storage classes to spirv."""
    convert_to_spirv(
        root, memref_patterns, SPIRVTypes(_target(root), I64 if use_64bit_index else I32, bool_bits=bool_num_bits)
    )


@declare_pass("convert-scf-to-spirv", title="SCFToSPIRV")
def convert_scf(root: Op) -> None:
    """Lower scf to spirv's selections and loops, with arith, func, index and memref."""
    patterns = PatternSet(
        scf_patterns, arith_patterns, call_patterns, memref_patterns, function_patterns, index_patterns
    )
    convert_to_spirv(root, patterns, _types(root))


@declare_pass("convert-ub-to-spirv", title="UBToSPIRVConversionPass")
def convert_ub(root: Op) -> None:
    """Lower poison to undefined values of spirv."""
    convert_to_spirv(root, ub_patterns, _types(root))


@declare_pass("convert-vector-to-spirv", title="ConvertVectorToSPIRVPass")
def convert_vector(root: Op) -> None:
    """Lower vectors of one dimension to spirv."""
    convert_to_spirv(root, PatternSet(vector_patterns, ub_patterns), _types(root))


_IN_KERNELS = PatternSet(
    kernel_patterns, thread_patterns, scf_patterns, arith_patterns, memref_patterns, call_patterns, vector_patterns
)


def _leave_declarations(module: gpu.Module) -> None:
    """Launches still need the kernels' signatures."""
    for kernel in module.find_all(gpu.Func):
        b = Rewriter.preceding(kernel)
        stub = b.replace_with(kernel, func.Func(kernel.sym_name, kernel.function_type, Region()))
        b.add_block(stub.with_attributes({gpu.KERNEL: UNIT}).body, stub.argument_types)
        b.insert(func.Return())


@declare_pass("convert-gpu-to-spirv", title="ConvertGPUToSPIRV", anchor="builtin.module")
def convert_gpu(root: Op, *, use_64bit_index: bool = option(False, _LONG_INDEX)) -> None:
    """Put a spirv.module with the same kernels beside each gpu.module."""
    for module in root.find_all(gpu.Module):
        target = own_target(module) or _target(module)
        is_opencl = target.version.offers("Kernel")
        b, copy = Builder.preceding(module), module.clone()
        if is_opencl:
            b.at_start(module.body.entry)
        b.insert(copy)
        map_memory_spaces(copy, "opencl" if is_opencl else "vulkan")
        convert_to_spirv(copy, _IN_KERNELS, SPIRVTypes(target, I64 if use_64bit_index else I32), full=True)
        if is_opencl:
            _leave_declarations(module)
