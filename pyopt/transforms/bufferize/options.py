"""The options of `--one-shot-bufferize`."""

from __future__ import annotations

from typing import NamedTuple


class Options(NamedTuple):
    allow_return_allocs_from_loops: bool = False
    allow_unknown_ops: bool = False
    buffer_alignment: int = 64
    bufferize_function_boundaries: bool = False
    check_parallel_regions: bool = True
    copy_before_write: bool = False
    dialect_filter: tuple[str, ...] = ()
    free_temporaries: bool = False
    function_boundary_type_conversion: str = "infer-layout-map"
    no_analysis_func_filter: tuple[str, ...] = ()
    read_only_arguments: bool = False
    test_analysis_only: bool = False
    unknown_type_conversion: str = "fully-dynamic-layout-map"
    analysis_heuristic: str = "bottom-up"

    @property
    def alignment(self) -> int | None:
        return self.buffer_alignment or None

    def allows(self, dialect: str) -> bool:
        if dialect == "func" and not self.bufferize_function_boundaries:
            return False
        return not self.dialect_filter or dialect in self.dialect_filter
