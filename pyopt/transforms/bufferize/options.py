"""The options of `--one-shot-bufferize`."""

from __future__ import annotations

from dataclasses import dataclass

from pyopt.ir.attributes import Attribute
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import Type
from pyopt.passes.options import option

_HEURISTICS = ("bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer")
_LAYOUTS = ("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map")


@dataclass(frozen=True, kw_only=True)
class Options:
    allow_return_allocs_from_loops: bool = option(False, "Let a loop pass on buffers other than those it got")
    allow_unknown_ops: bool = option(False, "Leave ops that cannot be bufferized on tensors")
    analysis_fuzzer_seed: int = option(0, "The seed of the heuristic 'fuzzer'", minimum=0)
    analysis_heuristic: str = option("bottom-up", "The order in which ops are analyzed", choices=_HEURISTICS)
    buffer_alignment: int = option(64, "The alignment of new buffers in bytes; 0 for none", minimum=0)
    bufferize_function_boundaries: bool = option(False, "Also convert signatures, calls and returns")
    check_parallel_regions: bool = option(True, "Give concurrent iterations their own copies of what they write")
    copy_before_write: bool = option(False, "Skip the analysis, and copy before every write")
    dialect_filter: tuple[str, ...] = option((), "Convert only the ops of these dialects")
    dump_alias_sets: bool = option(False, "Mark each tensor with those that may share its buffer")
    free_temporaries: bool = option(False, "Free new buffers after their last use; callers own returned tensors")
    function_boundary_type_conversion: str = option("infer-layout-map", "The layouts in signatures", choices=_LAYOUTS)
    must_infer_memory_space: bool = option(False, "Refuse a tensor whose memory space nothing determines")
    no_analysis_func_filter: tuple[str, ...] = option((), "Use copy-before-write in these functions")
    print_conflicts: bool = option(False, "With test-analysis-only, mark what keeps each operand out of place")
    read_only_arguments: bool = option(False, "Never write to the tensor arguments of public functions")
    test_analysis_only: bool = option(False, "Only mark the operands that would be in place")
    unknown_type_conversion: str = option(
        "fully-dynamic-layout-map", "The layout of buffers that nothing determines", choices=_LAYOUTS
    )
    use_encoding_for_memory_space: bool = option(False, "Take a tensor's encoding as its default memory space")

    def default_space(self, tensor: Type) -> Attribute | None:
        return tensor.encoding if self.use_encoding_for_memory_space and isinstance(tensor, TensorType) else None

    @property
    def alignment(self) -> int | None:
        return self.buffer_alignment or None

    def allows(self, dialect: str) -> bool:
        if dialect == "func" and not self.bufferize_function_boundaries:
            return False
        return not self.dialect_filter or dialect in self.dialect_filter
