"""Passes on Linalg and tensors."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

_LAYOUTS = ("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map")

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "convert-bufferization-to-memref",
        "pyopt.conversions.bufferization_to_memref:convert_to_memref",
        "Lower bufferization.clone and bufferization.dealloc to memref ops",
        title="ConvertBufferizationToMemRefPass",
    ),
    PassInfo(
        "convert-elementwise-to-linalg",
        "pyopt.conversions.elementwise_to_linalg:convert_to_linalg",
        "Rewrite elementwise ops on tensors as linalg.generic",
        title="ConvertElementwiseToLinalgPass",
    ),
    PassInfo(
        "convert-linalg-to-affine-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_affine_loops",
        "Lower linalg ops on buffers to affine loops",
        title="ConvertLinalgToAffineLoopsPass",
    ),
    PassInfo(
        "convert-linalg-to-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_loops",
        "Lower linalg ops on buffers to scf.for loops",
        title="ConvertLinalgToLoopsPass",
    ),
    PassInfo(
        "convert-linalg-to-parallel-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_parallel_loops",
        "Lower linalg ops on buffers to scf.parallel loops",
        title="ConvertLinalgToParallelLoopsPass",
        options=(
            Option("fast-math", False, "With parallel-reductions, also regroup float sums and products"),
            Option("parallel-reductions", False, "Lower associative reductions to scf.parallel with scf.reduce"),
            Option(
                "prove-independence", False, "Keep a 'parallel' iterator sequential if its iterations may interfere"
            ),
        ),
        aliases=("linalg-to-parallel-loops",),
    ),
    PassInfo(
        "empty-tensor-to-alloc-tensor",
        "pyopt.transforms.bufferize.driver:empty_tensor_to_alloc_tensor",
        "Replace tensor.empty with bufferization.alloc_tensor",
        title="EmptyTensorToAllocTensorPass",
    ),
    PassInfo(
        "linalg-decompose-ops",
        "pyopt.transforms.linalg.decompose:decompose_ops",
        "Rewrite softmax, pack, unpack, gather, scatter and bitcast as ops that bufferize and lower to loops",
        title="LinalgDecomposeOpsPass",
    ),
    PassInfo(
        "linalg-fuse-elementwise-ops",
        "pyopt.transforms.linalg.fusion:fuse_elementwise_ops",
        "Merge generic ops on tensors into their consumers, moving reshapes out of the way",
        title="LinalgElementwiseOpFusionPass",
        options=(Option("resolve-dims", False, "Ask a result's destination for its sizes, so that more can fuse"),),
    ),
    PassInfo(
        "linalg-generalize-named-ops",
        "pyopt.transforms.linalg.generalize:generalize_named_ops",
        "Rewrite named linalg ops as linalg.generic",
        title="LinalgGeneralizeNamedOpsPass",
    ),
    PassInfo(
        "one-shot-bufferize",
        "pyopt.transforms.bufferize.driver:one_shot_bufferize",
        "Turn tensors into buffers, in place wherever that is safe",
        title="OneShotBufferizePass",
        anchor="builtin.module",
        options=(
            Option("allow-return-allocs-from-loops", False, "Let a loop pass on buffers other than those it got"),
            Option("allow-unknown-ops", False, "Leave ops that cannot be bufferized on tensors"),
            Option("analysis-heuristic", "bottom-up", "The order in which ops are analyzed", ("bottom-up", "top-down")),
            Option("buffer-alignment", 64, "The alignment of new buffers in bytes; 0 for none", minimum=0),
            Option("bufferize-function-boundaries", False, "Also convert signatures, calls and returns"),
            Option("check-parallel-regions", True, "Give concurrent iterations their own copies of what they write"),
            Option("copy-before-write", False, "Skip the analysis, and copy before every write"),
            Option("dialect-filter", (), "Convert only the ops of these dialects"),
            Option("free-temporaries", False, "Free new buffers after their last use; callers own returned tensors"),
            Option("function-boundary-type-conversion", _LAYOUTS[0], "The layouts in signatures", _LAYOUTS),
            Option("no-analysis-func-filter", (), "Use copy-before-write in these functions"),
            Option("read-only-arguments", False, "Never write to the tensor arguments of public functions"),
            Option("test-analysis-only", False, "Only mark the operands that would be in place"),
            Option("unknown-type-conversion", _LAYOUTS[2], "The layout of buffers that nothing determines", _LAYOUTS),
        ),
    ),
)
