"""Passes on vectors, complex numbers and threads, and the one that chooses all others on the way to native code."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

_THREADS = "Most threads to use; 0 for one on each processor of the machine that runs the code"
_VECTOR_UNIT = (
    Option("vector-bits", 256, "The width of the processor's vector registers", minimum=8),
    Option("registers", 16, "How many of them it has", minimum=4),
)

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "lower-to-llvm",
        "pyopt.pipelines.lower_to_llvm:plan_lowering",
        "Lower everything to the LLVM dialect, choosing the passes from the ops present",
        title="LowerToLLVM",
        anchor="builtin.module",
        options=(
            Option("fast-math", False, "Let floats be summed in any order, and fused"),
            Option("optimize", False, "Also fuse, interchange and tile Linalg ops"),
            *_VECTOR_UNIT,
            Option("threads", 1, _THREADS, minimum=0),
            Option("use-bare-ptr", False, "Pass each memref of static shape as one pointer"),
            Option("emit-c-wrappers", False, "Give each function a _mlir_ciface_ wrapper"),
        ),
        aliases=("convert-linalg-to-llvm",),
        is_plan=True,
    ),
    PassInfo(
        "allow-fast-math",
        "pyopt.transforms.kernels.fast_math:allow_fast_math",
        "Let float sums and products be regrouped and fused",
        title="AllowFastMath",
    ),
    PassInfo(
        "linalg-interchange",
        "pyopt.transforms.kernels.interchange:interchange_loops",
        "Make the loop that walks through memory in order the innermost",
        title="LinalgInterchange",
    ),
    PassInfo(
        "linalg-tile-contractions",
        "pyopt.transforms.kernels.register_tiles:tile_contractions",
        "Give matmuls and convolutions cache blocks, packed operands and register tiles",
        title="LinalgTileContractions",
        options=(
            *_VECTOR_UNIT,
            Option("block-rows", 48, "The rows of a cache block", minimum=1),
            Option("block-depth", 256, "The reduction steps of a cache block", minimum=1),
        ),
    ),
    PassInfo(
        "convert-complex-to-llvm",
        "pyopt.conversions.to_llvm.complex:convert_complex_to_llvm",
        "Lower complex numbers to LLVM structs",
        title="ConvertComplexToLLVMPass",
    ),
    PassInfo(
        "convert-complex-to-standard",
        "pyopt.conversions.complex_to_standard:convert_complex_to_standard",
        "Compute on the real and imaginary parts of complex numbers",
        title="ConvertComplexToStandardPass",
    ),
    PassInfo(
        "convert-parallel-to-threads",
        "pyopt.conversions.threads.outlining:convert_parallel_to_threads",
        "Run scf.parallel loops on threads where the work outweighs starting them",
        title="ConvertParallelToThreads",
        anchor="builtin.module",
        options=(Option("threads", 0, _THREADS, minimum=0),),
    ),
    PassInfo(
        "convert-vector-to-llvm",
        "pyopt.conversions.to_llvm.vector:convert_vector_to_llvm",
        "Lower vector ops to the LLVM dialect",
        title="ConvertVectorToLLVMPass",
        options=(Option("reassociate-fp-reductions", False, "Let float reductions run in any order"),),
    ),
    PassInfo(
        "convert-vector-to-scf",
        "pyopt.conversions.vector.transfers:convert_vector_to_scf",
        "Lower vector transfers to loads and stores of rows, and vector printing to loops",
        title="ConvertVectorToSCF",
        options=(Option("full-unroll", False, "Accepted for mlir-opt's sake; up to 64 rows are always unrolled"),),
    ),
    PassInfo(
        "lower-vector-mask",
        "pyopt.conversions.vector.masks:lower_vector_mask",
        "Give masked transfers and gathers their mask as an operand",
        title="LowerVectorMaskPass",
    ),
)
