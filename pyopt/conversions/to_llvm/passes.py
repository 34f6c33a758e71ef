"""MLIR's own passes to LLVM. Each lowers what it can and leaves the rest, with casts in between."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.llvm.attributes.target import pointer_size
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.rewrite.patterns import PatternSet

#: The dialects that have a module of patterns in this package.
LOWERED_DIALECTS = ("arith", "cf", "complex", "func", "index", "math", "memref", "ub", "vector")
# The ops that a dialect's patterns create, besides those of llvm.
_CREATED = {"vector": ("arith", "ub", "memref"), "complex": ("arith", "math"), "memref": ("arith",)}


def patterns_of(dialects: Iterable[str], *, complete: bool = False) -> PatternSet:
    """With `complete`, also those that MLIR's passes lack."""
    modules = [import_module(f"{__package__}.{dialect}") for dialect in dialects]
    wanted = ("complete_patterns", "patterns") if complete else ("patterns",)
    return PatternSet(*[getattr(module, name) for module in modules for name in wanted if hasattr(module, name)])


def dialects_in(root: Op) -> list[str]:
    """Those of `LOWERED_DIALECTS` that are needed to lower `root`."""
    present = {name.partition(".")[0] for name in {op.name for op in root.walk()}}
    present.update([created for dialect in _CREATED if dialect in present for created in _CREATED[dialect]])
    return [dialect for dialect in LOWERED_DIALECTS if dialect in present]


def _is_done(op: Op) -> bool | None:
    return op.name.startswith("llvm.") or _is_implied(op) or None


def _is_done_or_cast(op: Op) -> bool | None:
    return isinstance(op, UnrealizedCast) or _is_done(op)


def _is_implied(op: Op) -> bool:
    """Whether it is in the body of a named Linalg op, which has to be what that name says."""
    parent = op.parent
    if parent is None or not parent.name.startswith("linalg."):
        return False
    from pyopt.dialects.linalg import NamedOp

    return isinstance(parent, NamedOp)


def lower_dialect(root: Op, dialect: str, options: Options) -> None:
    LLVMRewriter(options).convert(root, patterns_of([dialect]), _is_done_or_cast)


def convert_arith_to_llvm(root: Op, *, index_bitwidth: int = 0) -> None:
    lower_dialect(root, "arith", Options(index_bitwidth or 64))


def convert_ub_to_llvm(root: Op, *, index_bitwidth: int = 0) -> None:
    lower_dialect(root, "ub", Options(index_bitwidth or 64))


def convert_cf_to_llvm(root: Op, *, index_bitwidth: int = 0) -> None:
    rewriter = LLVMRewriter(Options(index_bitwidth or 64))
    rewriter.convert(root, patterns_of(["cf"]), lambda op: None if op.dialect == "cf" else True)


def convert_index_to_llvm(root: Op, *, index_bitwidth: int = 0) -> None:
    rewriter = LLVMRewriter(Options(index_bitwidth or 64))
    rewriter.convert(root, patterns_of(["index"]), lambda op: False if op.dialect == "index" else _is_done_or_cast(op))


def convert_math_to_llvm(root: Op, *, approximate_log1p: bool = True) -> None:
    from pyopt.conversions.to_llvm import math

    LLVMRewriter(Options()).convert(root, math.patterns if approximate_log1p else math.exact_patterns, _is_done_or_cast)


def convert_func_to_llvm(root: Op, *, index_bitwidth: int = 0, use_bare_ptr_memref_call_conv: bool = False) -> None:
    index_width = index_bitwidth or DataLayout.at(root).index_width
    lower_dialect(root, "func", Options(index_width, pointer_size(root), bare_calls=use_bare_ptr_memref_call_conv))


def finalize_memref_to_llvm(
    root: Op, *, index_bitwidth: int = 0, use_aligned_alloc: bool = False, use_generic_functions: bool = False
) -> None:
    index_width = index_bitwidth or DataLayout.at(root).index_width
    options = Options(index_width, aligned_alloc=use_aligned_alloc, generic_allocators=use_generic_functions)
    lower_dialect(root, "memref", options)


def convert_to_llvm(
    root: Op, *, filter_dialects: tuple[str, ...] = (), dynamic: bool = False, allow_pattern_rollback: bool = True
) -> None:
    """`allow_pattern_rollback` changes nothing, since no pattern here needs to be rolled back."""
    for dialect in filter_dialects:
        if dialect not in LOWERED_DIALECTS:
            error = root.plain_error(f"dialect does not implement ConvertToLLVMPatternInterface: {dialect}")
            raise error.hint(f"these can be lowered: {', '.join(LOWERED_DIALECTS)}")
    options = Options(DataLayout.at(root).index_width if dynamic else 64)
    patterns = patterns_of(filter_dialects or dialects_in(root))
    LLVMRewriter(options).convert(root, patterns, _is_done)
