"""The dialect conversion that a `transform.apply_conversion_patterns` describes."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.conversions.retyping import retyping_target, scf_retyping
from pyopt.conversions.scf_to_cf import convert_scf_to_cf
from pyopt.conversions.to_llvm.passes import LOWERED_DIALECTS, patterns_of
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects.transform import rewriting
from pyopt.dialects.transform.base import children_of
from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.rewrite.listeners import Listener
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind


def _options(step: rewriting.ApplyConversion) -> Options:
    options = Options()
    for op in step.walk():
        if isinstance(op, rewriting.LlvmTypes):
            options = options._replace(
                index_width=op.index_bitwidth or 64,
                bare_calls=op.use_bare_ptr_call_conv,
                aligned_alloc=op.use_aligned_alloc,
                generic_allocators=op.use_generic_functions,
            )
        elif isinstance(op, rewriting.VectorToLlvm):
            options = options._replace(
                reassociate_reductions=op.reassociate_fp_reductions,
                narrow_lane_numbers=op.force_32bit_vector_indices,
                aligned_vectors=op.use_vector_alignment,
            )
    return options


def _lowered_dialect(named: Op) -> str | None:
    if not isinstance(named, rewriting.DialectToLlvm):
        return {rewriting.FuncToLlvm: "func", rewriting.VectorToLlvm: "vector"}.get(type(named))
    if named.dialect_name not in LOWERED_DIALECTS:
        unknown = "dialect does not implement ConvertToLLVMPatternInterface or extension was not loaded"
        raise named.error(f"{unknown}: {named.dialect_name}")
    return named.dialect_name


def convert(step: rewriting.ApplyConversion, root: Op, listener: Listener) -> None:
    named = children_of(step.patterns)
    if any(isinstance(each, rewriting.ScfToBranches) for each in named):
        convert_scf_to_cf(root, allow_pattern_rollback=True)
    rewriter = LLVMRewriter(_options(step), listener=listener)
    patterns = patterns_of(filter(None, map(_lowered_dialect, named)))
    # What has no class here cannot occur, except as an op of an unregistered dialect.
    legal: list[OpKind] = [*filter(None, map(registry.find_op, step.legal_ops or ())), *(step.legal_dialects or ())]
    illegal: list[OpKind] = [
        *filter(None, map(registry.find_op, step.illegal_ops or ())),
        *(step.illegal_dialects or ()),
    ]
    dynamic: dict[OpKind, Callable[[Op], bool | None]] = {}
    if any(isinstance(each, rewriting.ScfRetyping) for each in named):
        patterns = PatternSet(patterns, scf_retyping)
        dynamic["scf"] = retyping_target(rewriter.types).verdict
    target = ConversionTarget(legal=legal, illegal=illegal, dynamic=dynamic, full=not step.partial_conversion)
    rewriter.convert(root, patterns, target)
