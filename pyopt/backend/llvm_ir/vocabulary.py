"""What LLVM IR calls the things that the llvm dialect names otherwise. Writing it and reading it both use this."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}

CALLING_CONVENTIONS = {
    **{
        f"{name}cc": name
        for name in "ptx_kernel ptx_device spir_func spir_kernel amdgpu_vs amdgpu_gs amdgpu_cs amdgpu_kernel amdgpu_hs "
        "amdgpu_ls amdgpu_es amdgpu_gfx".split()
    },
    "cc_10": "ghccc",
    "cc_11": "cc11",
    "avr_builtincc": "cc86",
    "msp430_builtincc": "cc94",
    "aarch64_vectorcallcc": "aarch64_vector_pcs",
    "aarch64_sve_vectorcallcc": "aarch64_sve_vector_pcs",
    "wasm_emscripten_invokecc": "cc99",
    "m68k_intrcc": "cc101",
}

# Attributes

#: In the dialect, each has `llvm.` before it.
PARAMETER_ATTRIBUTES = frozenset(
    "noalias readonly readnone writeonly nest nofree nonnull signext zeroext noundef inreg returned allocalign "
    "allocptr sret byval byref elementtype inalloca preallocated dereferenceable dereferenceable_or_null "
    "alignstack align nocapture range".split()
)
#: The unit properties of functions and calls.
FUNCTION_FLAGS = {
    "convergent": "convergent",
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "optimize_none": "optnone",
}
#: Those that are strings in LLVM.
STREAMING_FLAGS = {
    "arm_streaming": "aarch64_pstate_sm_enabled",
    "arm_locally_streaming": "aarch64_pstate_sm_body",
    "arm_streaming_compatible": "aarch64_pstate_sm_compatible",
    **{f"arm_{use}_za": f"aarch64_{use}_za" for use in ("new", "in", "out", "inout", "preserves")},
}
#: Properties whose names have dashes in LLVM. Each holds a string; or a bool, which LLVM has as a string too.
TEXT_OPTIONS = (
    "target_cpu tune_cpu reciprocal_estimates prefer_vector_width denormal_fp_math denormal_fp_math_f32 fp_contract "
    "instrument_function_entry instrument_function_exit".split()
)
BOOL_OPTIONS = ("no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math")
#: LLVM's own attributes without a value. In `passthrough`, a name that LLVM does not know is a string attribute.
KEYWORD_ATTRIBUTES = frozenset(
    "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete "
    "disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize "
    "mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree "
    "noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds "
    "nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize "
    "presplitcoroutine readnone readonly returns_twice safestack sanitize_address sanitize_alloc_token "
    "sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime "
    "sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile speculatable "
    "speculative_load_hardening ssp sspreq sspstrong strictfp willreturn writeonly".split()
)
#: Those whose arguments `passthrough` packs into one number.
NUMBER_ATTRIBUTES = ("alignstack", "allockind", "allocsize", "memory", "uwtable", "vscale_range")
#: From the lowest bit up.
ALLOCATION_KINDS = ("alloc", "realloc", "free", "uninitialized", "zeroed", "aligned")
#: Two bits for each place, from the lowest up.
MEMORY_PLACES = {
    "argMem": "argmem",
    "inaccessibleMem": "inaccessiblemem",
    "errnoMem": "errnomem",
    "other": "",
    "targetMem0": "target_mem0",
    "targetMem1": "target_mem1",
}
MEMORY_ACCESSES = ("none", "read", "write", "readwrite")
NO_ARGUMENT = (1 << 32) - 1

# Metadata

#: present: the node stands for true. switch: the node ends in `.disable` or `.enable`. The others have one operand.
LoopOption = Literal["present", "present or bool", "switch", "bool", "negated", "number", "number as bool", "followup"]


def _followups(transformation: str, loops: str) -> dict[str, tuple[str, LoopOption]]:
    return {
        f"followup{loop.title().replace('_', '')}": (f"llvm.loop.{transformation}.followup_{loop}", "followup")
        for loop in loops.split()
    }


#: By the member of an annotation that holds them, "" being the annotation itself; in the order of writing.
LOOP_OPTIONS: Mapping[str, Mapping[str, tuple[str, LoopOption]]] = {
    "": {
        "disableNonforced": ("llvm.loop.disable_nonforced", "present"),
        "mustProgress": ("llvm.loop.mustprogress", "present"),
        "isVectorized": ("llvm.loop.isvectorized", "number as bool"),
    },
    "vectorize": {
        "disable": ("llvm.loop.vectorize.enable", "negated"),
        "predicateEnable": ("llvm.loop.vectorize.predicate.enable", "bool"),
        "scalableEnable": ("llvm.loop.vectorize.scalable.enable", "bool"),
        "width": ("llvm.loop.vectorize.width", "number"),
        **_followups("vectorize", "vectorized epilogue all"),
    },
    "interleave": {"count": ("llvm.loop.interleave.count", "number")},
    "unroll": {
        "disable": ("llvm.loop.unroll", "switch"),
        "count": ("llvm.loop.unroll.count", "number"),
        "runtimeDisable": ("llvm.loop.unroll.runtime.disable", "present or bool"),
        "full": ("llvm.loop.unroll.full", "present"),
        **_followups("unroll", "unrolled remainder all"),
    },
    "unrollAndJam": {
        "disable": ("llvm.loop.unroll_and_jam", "switch"),
        "count": ("llvm.loop.unroll_and_jam.count", "number"),
        **_followups("unroll_and_jam", "outer inner remainder_outer remainder_inner all"),
    },
    "licm": {
        "disable": ("llvm.licm.disable", "present"),
        "versioningDisable": ("llvm.loop.licm_versioning.disable", "present"),
    },
    "distribute": {
        "disable": ("llvm.loop.distribute.enable", "negated"),
        **_followups("distribute", "coincident sequential fallback all"),
    },
    "pipeline": {
        "disable": ("llvm.loop.pipeline.disable", "bool"),
        "initiationinterval": ("llvm.loop.pipeline.initiationinterval", "number"),
    },
    "peeled": {"count": ("llvm.loop.peeled.count", "number")},
    "unswitch": {"partialDisable": ("llvm.loop.unswitch.partial.disable", "present")},
}
PARALLEL_ACCESSES = "llvm.loop.parallel_accesses"
#: The members of a profile summary that are counts, in their order.
PROFILE_COUNTS = {
    "total_count": "TotalCount",
    "max_count": "MaxCount",
    "max_internal_count": "MaxInternalCount",
    "max_function_count": "MaxFunctionCount",
    "num_counts": "NumCounts",
    "num_functions": "NumFunctions",
    "is_partial_profile": "IsPartialProfile",
}

# Debug information

#: The members of debug information that have another name in LLVM.
DEBUG_FIELDS = {
    "sizeInBits": "size",
    "alignInBits": "align",
    "offsetInBits": "offset",
    "sourceLanguage": "language",
    "callingConvention": "cc",
    "compileUnit": "unit",
    "subprogramFlags": "spFlags",
    "isLocalToUnit": "isLocal",
    "isDefined": "isDefinition",
    "stringLengthExp": "stringLengthExpression",
    "stringLocationExp": "stringLocationExpression",
    "decl": "declaration",
}
EMISSION_KINDS = {"None": "NoDebug", "Full": "FullDebug"}
