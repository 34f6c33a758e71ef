"""Passes that lower to the LLVM dialect, or prepare for it."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

_PACKAGE = "pyopt.conversions.to_llvm"
_INDEX_WIDTH = Option("index-bitwidth", 0, "The width of the index type; 0 for that of a machine word", minimum=0)
_BARE_CALLS = Option("use-bare-ptr-memref-call-conv", False, "Pass each memref to a function as one pointer")


def _lowering(dialect: str, title: str, *options: Option, anchor: str = "") -> PassInfo:
    where, summary = f"{_PACKAGE}.passes:convert_{dialect}_to_llvm", f"Lower the {dialect} dialect to LLVM"
    return PassInfo(f"convert-{dialect}-to-llvm", where, summary, title, anchor, options)


def _standard(name: str, summary: str, *, use_alloca: bool = False) -> PassInfo:
    options = (
        Option("data-layout", "", "LLVM's data layout string for the target"),
        Option("emit-c-wrappers", False, "Give every defined function a C wrapper"),
        _INDEX_WIDTH,
        Option("use-alloca", use_alloca, "Put buffers that do not escape on the stack"),
        Option("use-bare-ptr", False, "Hold a memref of static shape and layout as one pointer, everywhere"),
        _BARE_CALLS,
    )
    where = f"{_PACKAGE}.standard:convert_std_to_llvm"
    return PassInfo(name, where, summary, "ConvertStandardToLLVM", "builtin.module", options)


PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "generate-runtime-verification",
        "pyopt.transforms.runtime_checks:generate_runtime_verification",
        "Check casts, accesses and views of memrefs at run time",
        title="GenerateRuntimeVerification",
        options=(Option("verbose-level", 1, "0 to give only the problem and its place, 1 also the op", minimum=0),),
    ),
    _standard("convert-std-to-llvm", "Lower func, arith, math, index, cf, scf, affine and memref to LLVM at once"),
    _standard("convert-std-to-llvm-use-alloca", "An older name of --convert-std-to-llvm=use-alloca", use_alloca=True),
    _lowering("arith", "ArithToLLVMConversionPass", _INDEX_WIDTH),
    _lowering("cf", "ConvertControlFlowToLLVMPass", _INDEX_WIDTH, anchor="builtin.module"),
    _lowering("func", "ConvertFuncToLLVMPass", _INDEX_WIDTH, _BARE_CALLS, anchor="builtin.module"),
    _lowering("index", "ConvertIndexToLLVMPass", _INDEX_WIDTH),
    _lowering("math", "ConvertMathToLLVMPass", Option("approximate-log1p", True, "Lower log1p(x) as log(1 + x)")),
    _lowering("ub", "UBToLLVMConversionPass", _INDEX_WIDTH),
    PassInfo(
        "finalize-memref-to-llvm",
        f"{_PACKAGE}.passes:finalize_memref_to_llvm",
        "Lower the memref dialect to LLVM, except what --expand-strided-metadata expands",
        title="FinalizeMemRefToLLVMConversionPass",
        anchor="builtin.module",
        options=(
            _INDEX_WIDTH,
            Option("use-aligned-alloc", False, "Allocate with aligned_alloc rather than malloc"),
            Option("use-generic-functions", False, "Call _mlir_memref_to_llvm_alloc and its kin, not the C library"),
        ),
        aliases=("convert-memref-to-llvm",),
    ),
    PassInfo(
        "convert-to-llvm",
        f"{_PACKAGE}.passes:convert_to_llvm",
        "Lower every dialect that has a direct lowering to LLVM",
        title="ConvertToLLVMPass",
        options=(
            Option("allow-pattern-rollback", True, "Accepted as in mlir-opt; no pattern is ever rolled back"),
            Option("dynamic", False, "Take the width of the index type from the module's data layout"),
            Option("filter-dialects", (), "Lower only these dialects"),
        ),
    ),
    PassInfo(
        "convert-math-to-libm",
        "pyopt.conversions.math_to_libm:convert_math_to_libm",
        "Turn math ops into calls of the C library",
        title="ConvertMathToLibmPass",
        anchor="builtin.module",
    ),
    PassInfo(
        "llvm-request-c-wrappers",
        f"{_PACKAGE}.wrappers:request_c_wrappers",
        "Ask for a C wrapper of every function",
        title="LLVMRequestCWrappersPass",
        anchor="func.func",
    ),
    PassInfo(
        "reconcile-unrealized-casts",
        "pyopt.conversions.reconcile_casts:reconcile_unrealized_casts",
        "Remove the unrealized casts that cancel out",
        title="ReconcileUnrealizedCastsPass",
    ),
)
