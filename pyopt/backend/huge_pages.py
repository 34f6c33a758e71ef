"""Asks Linux for huge pages for large allocations. Faulting small ones in takes longer than most kernels run."""

from __future__ import annotations

import mmap
from typing import Any

from llvmlite import binding

_LEAST_BYTES = 1 << 22
_ALLOCATOR = """
declare ptr @malloc(i64)
declare i32 @madvise(ptr, i64, i32)
declare ptr @llvm.ptrmask(ptr, i64)

define ptr @pyopt.malloc(i64 %size) {{
  %memory = call ptr @malloc(i64 %size)
  %is_large = icmp uge i64 %size, {least}
  br i1 %is_large, label %advise, label %done
advise:
  %page = call ptr @llvm.ptrmask(ptr %memory, i64 -{page})
  call i32 @madvise(ptr %page, i64 %size, i32 {advice})
  br label %done
done:
  ret ptr %memory
}}"""


def use_huge_pages(module: Any) -> None:
    """Changes an llvmlite module for this machine. Optimize it first: LLVM knows `malloc` by its name."""
    advice = getattr(mmap, "MADV_HUGEPAGE", None)
    malloc = next((each for each in module.functions if each.name == "malloc" and each.is_declaration), None)
    if malloc and advice:
        malloc.name = "pyopt.malloc"
        allocator = binding.parse_assembly(_ALLOCATOR.format(least=_LEAST_BYTES, page=mmap.PAGESIZE, advice=advice))
        allocator.triple, allocator.data_layout = module.triple, module.data_layout
        module.link_in(allocator)
