"""`--lower-to-llvm`: chooses the passes, and their order, from the ops present."""

from __future__ import annotations

from pyopt.conversions.drop_storage_classes import has_storage_class
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.affine.schedule.work import is_worth_scheduling
from pyopt.transforms.kernels.options import REGISTERS, VECTOR_BITS

BUFFERIZE = (
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map "
    "unknown-type-conversion=identity-layout-map "
    "allow-return-allocs-from-loops read-only-arguments free-temporaries}"
)
#: Those that `lower-tosa` takes.
GRAPH_DIALECTS = ("tosa", "quant", "ml_program")
_PARALLEL_OPS = ("scf.parallel", "scf.forall", "affine.parallel", "gpu.launch", "gpu.launch_func", "omp.wsloop")


@declare_pass("lower-to-llvm", title="LowerToLLVM", anchor="builtin.module", is_plan=True)
def plan_lowering(
    root: Op,
    *,
    fast_math: bool = option(False, "Let floats be summed in any order, and fused"),
    optimize: bool = option(False, "Also fuse, interchange and tile Linalg ops"),
    vector_bits: int = VECTOR_BITS,
    registers: int = REGISTERS,
    threads: int = option(
        1, "Most threads to use; 0 for one on each processor of the machine that runs the code", minimum=0
    ),
    use_bare_ptr: bool = option(False, "Pass each memref of static shape as one pointer"),
    emit_c_wrappers: bool = option(False, "Give each function a _mlir_ciface_ wrapper"),
    check_sizes: bool = option(False, "Assert that buffers have the sizes and strides that their ops need"),
    check_views: bool = option(False, "With check-sizes, also check the views in loops and branches"),
) -> str:
    """Lower everything to the LLVM dialect, choosing the passes from the ops present."""
    ops = root.walk()[1:]
    names = {op.name for op in ops}
    dialects = {name.partition(".")[0] for name in names}
    is_graph = not dialects.isdisjoint(GRAPH_DIALECTS)
    on_tensors = is_graph or "tm_tensor" in dialects or any(is_tensor(type) for op in ops for type in _types_of(op))
    # A check of an access should report the first that fails, in the order of the text.
    has_nests = optimize and not check_views and "affine.for" in names and any(map(is_worth_scheduling, ops))
    has_linalg = on_tensors or has_nests or "linalg" in dialects
    has_parallel_loops = has_linalg or not names.isdisjoint(_PARALLEL_OPS)
    threaded = threads != 1 and has_parallel_loops
    is_model = on_tensors and optimize
    has_arguments = any(isinstance(op, FunctionLike) and op.argument_types and not op.is_external for op in ops)
    steps = [
        ("transform" in dialects, "test-transform-dialect-erase-schedule"),
        (any(has_storage_class(type) for op in ops for type in _types_of(op)), "drop-storage-classes"),
        (any(_is_unstrided(type) for op in ops for type in _types_of(op)), "normalize-memrefs{keep-strided}"),
        (is_graph, "lower-tosa"),
        ("tm_tensor" in dialects, "convert-tm-tensor-to-linalg"),
        (fast_math, "allow-fast-math"),
        (has_nests, f"affine-schedule-nests{{parallel={threads != 1}}}"),
        ("vector.mask" in names, "lower-vector-mask"),
        ("affine" in dialects and (on_tensors or threaded or has_nests or "vector" in dialects), "lower-affine"),
        (check_sizes and not names.isdisjoint(("linalg.pack", "linalg.unpack")), "check-sizes{relayouts}"),
        (has_linalg, "linalg-decompose-ops"),
        (on_tensors, "convert-elementwise-to-linalg"),
        (is_model and has_arguments, "linalg-evaluate-constants"),
        (is_model, "linalg-channels-last,linalg-fuse-for-kernels"),
        (on_tensors, BUFFERIZE),
        (on_tensors or "bufferization" in dialects, "convert-bufferization-to-memref"),
        ("gpu" in dialects, "convert-gpu-to-cpu"),
        ("omp" in dialects, "convert-openmp-to-scf"),
        (check_sizes and (has_linalg or "memref" in dialects), f"check-sizes{{all-views={check_views}}}"),
        # Unoptimized and on one thread, only a reduction leaves the order of the op's loops.
        (has_linalg, f"linalg-check-overlap{{only-reductions={not (optimize or threaded)}}}"),
        (has_linalg and optimize, "linalg-approximate-math"),
        (has_linalg and optimize, f"linalg-tile-contractions{{vector-bits={vector_bits} registers={registers}}}"),
        (is_model, "forward-copies"),
        (has_linalg and optimize, "linalg-fuse-rows"),
        # A check of an access reports its place, which a shared kernel would not have.
        (is_model, f"linalg-outline-kernels{{merge={not check_views}}}"),
        (has_linalg and optimize, f"linalg-tile-transposes{{vector-bits={vector_bits}}},linalg-interchange"),
        (
            has_linalg,
            "convert-linalg-to-parallel-loops{prove-independence parallel-reductions "
            f"fast-math={fast_math} integer-extrema={optimize}}}",
        ),
        (threaded and "scf.forall" in names, "scf-forall-to-parallel"),
        (threaded, f"convert-parallel-to-threads{{threads={threads}}}"),
        (is_model, "plan-buffers"),
        (
            bool(dialects - {"llvm"}) or emit_c_wrappers,
            f"convert-std-to-llvm{{use-bare-ptr={use_bare_ptr} emit-c-wrappers={emit_c_wrappers}}}",
        ),
    ]
    return ",".join(step for is_needed, step in steps if is_needed)


def _is_unstrided(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.strided is None


def _types_of(op: Op) -> list[Type]:
    signature = (*op.argument_types, *op.result_types) if isinstance(op, FunctionLike) else ()
    return [*signature, *[result.type for result in op.results]]
