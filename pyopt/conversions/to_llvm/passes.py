"""MLIR's own passes to LLVM. Each lowers what it can and leaves the rest, with casts in between."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib import import_module

from pyopt.conversions.to_llvm.extensions import patterns_of_self_lowering
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options, address_space
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.llvm.attributes.target import pointer_size
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.types import FloatType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind

INDEX_BITWIDTH = option(0, "The width of the index type; 0 for that of a machine word", minimum=0)
BARE_CALLS = option(False, "Pass each memref to a function as one pointer")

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


def patterns_for(root: Op, *, complete: bool = False) -> PatternSet:
    """Those that `root` needs. An op that lowers itself may make ops of any dialect."""
    if own := patterns_of_self_lowering(root):
        return PatternSet(own, patterns_of(LOWERED_DIALECTS, complete=complete))
    dialects = dialects_in(root)
    if complete and "math" in dialects and "arith" not in dialects:
        # A narrow float is widened with it.
        dialects.append("arith")
    return patterns_of(dialects, complete=complete)


def _stays_if_implied(op: Op) -> bool | None:
    """The body of a named Linalg op has to be what that name says."""
    parent = op.parent
    if parent is None or not parent.name.startswith("linalg."):
        return None
    from pyopt.dialects.linalg import NamedOp

    return isinstance(parent, NamedOp) or None


def _target(*, legal: Sequence[OpKind] = (UnrealizedCast,), illegal: Sequence[OpKind] = ()) -> ConversionTarget:
    return ConversionTarget(legal=["llvm", *legal], illegal=illegal, dynamic={Op: _stays_if_implied})


def lower_dialect(root: Op, dialect: str, options: Options, *, legal: Sequence[OpKind] = ()) -> None:
    lower_by(root, patterns_of([dialect]), options, legal=legal)


def lower_by(root: Op, patterns: PatternSet, options: Options, *, legal: Sequence[OpKind] = ()) -> None:
    LLVMRewriter(options).convert(root, patterns, _target(legal=(UnrealizedCast, *legal)))


def _warn_of_narrow_floats(root: Op) -> None:
    for op in root.walk():
        types = [value.type.scalar for value in (*op.operands, *op.results)] if op.dialect == "arith" else ()
        if narrow := next((type for type in types if isinstance(type, FloatType) and type.bits <= 8), None):
            warning = op.warning(f"'{op.name}' is not lowered, since LLVM has no type for '{narrow}'")
            report(warning.hint("--convert-std-to-llvm and --lower-to-llvm compute it with integers"))
            return


@declare_pass("convert-arith-to-llvm", title="ArithToLLVMConversionPass")
def convert_arith_to_llvm(root: Op, *, index_bitwidth: int = INDEX_BITWIDTH) -> None:
    """Lower the arith dialect to LLVM."""
    lower_dialect(root, "arith", Options(index_bitwidth or 64))
    _warn_of_narrow_floats(root)


@declare_pass("convert-ub-to-llvm", title="UBToLLVMConversionPass")
def convert_ub_to_llvm(root: Op, *, index_bitwidth: int = INDEX_BITWIDTH) -> None:
    """Lower the ub dialect to LLVM."""
    lower_dialect(root, "ub", Options(index_bitwidth or 64))


@declare_pass("convert-cf-to-llvm", title="ConvertControlFlowToLLVMPass", anchor="builtin.module")
def convert_cf_to_llvm(root: Op, *, index_bitwidth: int = INDEX_BITWIDTH) -> None:
    """Lower the cf dialect to LLVM."""
    rewriter = LLVMRewriter(Options(index_bitwidth or 64))
    only_cf = ConversionTarget(dynamic={Op: lambda op: op.dialect != "cf" or None})
    rewriter.convert(root, patterns_of(["cf"]), only_cf)


@declare_pass("convert-index-to-llvm", title="ConvertIndexToLLVMPass")
def convert_index_to_llvm(root: Op, *, index_bitwidth: int = INDEX_BITWIDTH) -> None:
    """Lower the index dialect to LLVM."""
    rewriter = LLVMRewriter(Options(index_bitwidth or 64))
    rewriter.convert(root, patterns_of(["index"]), _target(legal=(), illegal=["index"]))


@declare_pass("convert-math-to-llvm", title="ConvertMathToLLVMPass")
def convert_math_to_llvm(root: Op, *, approximate_log1p: bool = option(True, "Lower log1p(x) as log(1 + x)")) -> None:
    """Lower the math dialect to LLVM."""
    from pyopt.conversions.to_llvm import math

    LLVMRewriter(Options()).convert(root, math.patterns if approximate_log1p else math.exact_patterns, _target())


@declare_pass("convert-func-to-llvm", title="ConvertFuncToLLVMPass", anchor="builtin.module")
def convert_func_to_llvm(
    root: Op, *, index_bitwidth: int = INDEX_BITWIDTH, use_bare_ptr_memref_call_conv: bool = BARE_CALLS
) -> None:
    """Lower the func dialect to LLVM."""
    index_width = index_bitwidth or DataLayout.at(root).index_width
    lower_dialect(root, "func", Options(index_width, pointer_size(root), bare_calls=use_bare_ptr_memref_call_conv))


@declare_pass("finalize-memref-to-llvm", title="FinalizeMemRefToLLVMConversionPass", anchor="builtin.module")
def finalize_memref_to_llvm(
    root: Op,
    *,
    index_bitwidth: int = INDEX_BITWIDTH,
    use_aligned_alloc: bool = option(False, "Allocate with aligned_alloc rather than malloc"),
    use_generic_functions: bool = option(False, "Call _mlir_memref_to_llvm_alloc and its kin, not the C library"),
) -> None:
    """Lower the memref dialect to LLVM, except what --expand-strided-metadata expands."""
    index_width = index_bitwidth or DataLayout.at(root).index_width
    options = Options(index_width, aligned_alloc=use_aligned_alloc, generic_allocators=use_generic_functions)
    lower_dialect(root, "memref", options)
    left = [value.type for op in root.walk() if op.dialect == "memref" for value in (*op.operands, *op.results)]
    for type in dict.fromkeys(left):
        if isinstance(type, MemRefType | UnrankedMemRefType) and address_space(type) is None:
            failure = f"conversion of memref memory space {type.memory_space} to integer address space failed."
            report(Diagnostic("error", UNKNOWN_LOCATION, f"{failure} Consider adding memory space conversions."))


@declare_pass("convert-to-llvm", title="ConvertToLLVMPass")
def convert_to_llvm(
    root: Op,
    *,
    filter_dialects: tuple[str, ...] = option((), "Lower only these dialects"),
    dynamic: bool = option(False, "Take the width of the index type from the module's data layout"),
    allow_pattern_rollback: bool = option(True, "Accepted as in mlir-opt; no pattern is ever rolled back"),
) -> None:
    """Lower every dialect that has a direct lowering to LLVM."""
    for dialect in filter_dialects:
        if dialect not in LOWERED_DIALECTS:
            error = root.plain_error(f"dialect does not implement ConvertToLLVMPatternInterface: {dialect}")
            raise error.hint(f"these can be lowered: {', '.join(LOWERED_DIALECTS)}")
    options = Options(DataLayout.at(root).index_width if dynamic else 64)
    patterns = patterns_of(filter_dialects) if filter_dialects else patterns_for(root)
    LLVMRewriter(options).convert(root, patterns, _target(legal=()))
    if "arith" in (filter_dialects or LOWERED_DIALECTS):
        _warn_of_narrow_floats(root)
