"""`--one-shot-bufferize` and `--empty-tensor-to-alloc-tensor`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from pyopt.dialects import bufferization, func, tensor
from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_references
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize import inspection
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.models import functions
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.ownership import Ownership
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer


@declare_pass("one-shot-bufferize", title="OneShotBufferizePass", anchor="builtin.module", record=Options)
def one_shot_bufferize(root: Op, options: Options) -> None:
    """Turn tensors into buffers, in place wherever that is safe."""
    _check_options(root, options)
    for units, recursive in unit_groups(root, options):
        _bufferize_units(options, units, recursive)


def unit_groups(root: Op, options: Options) -> Iterator[tuple[list[Op], set[func.Func]]]:
    """The ops that are analyzed together, and the recursive functions among them.

    A function comes before its callers unless it is recursive. The last unit of a group holds the others.
    """
    if not options.bufferize_function_boundaries:
        yield [root], set()
        return
    for table in root.walk(post_order=True):
        if table.symbol_table:
            functions.refuse_indirect_calls(table)
            ops = table.regions[0].entry
            ordered, recursive = functions.callees_first([op for op in ops if isinstance(op, func.Func)])
            yield [*ordered, *recursive, table], set(recursive)


def _check_options(root: Op, options: Options) -> None:
    if options.unknown_type_conversion == "infer-layout-map":
        raise root.plain_error("Invalid option: 'infer-layout-map' is not a valid value for 'unknown-type-conversion'")
    if options.copy_before_write and options.test_analysis_only:
        raise root.plain_error("Invalid option: 'copy-before-write' cannot be used with 'test-analysis-only'")
    for name in ("print-conflicts", "dump-alias-sets"):
        if getattr(options, name.replace("-", "_")) and not options.test_analysis_only:
            raise root.plain_error(f"Invalid option: '{name}' requires 'test-analysis-only'")
    if options.must_infer_memory_space and options.use_encoding_for_memory_space:
        both = "'must-infer-memory-space' and 'use-encoding-for-memory-space'"
        raise root.plain_error(f"only one of {both} are allowed in one-shot-bufferize")
    if options.no_analysis_func_filter and not options.bufferize_function_boundaries:
        raise root.plain_error("Invalid option: 'no-analysis-func-filter' requires 'bufferize-function-boundaries'")
    if options.free_temporaries and not options.bufferize_function_boundaries:
        raise root.plain_error("Invalid option: 'free-temporaries' requires 'bufferize-function-boundaries'")
    if options.buffer_alignment.bit_count() > 1:
        raise root.plain_error("Invalid option: 'buffer-alignment' must be a power of two, or 0 for none")


def analyze(options: Options, units: Iterable[Op], recursive: Collection[func.Func]) -> Analysis:
    analysis = Analysis(options)
    for unit in units:
        analysis.analyze(unit)
        if isinstance(unit, func.Func) and options.bufferize_function_boundaries and unit not in recursive:
            analysis.summaries[unit] = functions.summarize(unit, analysis)
    return analysis


def _bufferize_units(options: Options, units: Sequence[Op], recursive: Collection[func.Func]) -> None:
    analyzed = dict.fromkeys(unit for unit in units if not _skips_analysis(unit, options))
    analysis = analyze(options, analyzed, recursive)
    if options.dump_alias_sets:
        inspection.annotate_alias_sets(list(analyzed), analysis)
    if options.test_analysis_only:
        for unit in analyzed:
            inspection.annotate_operands(unit, analysis)
        if options.print_conflicts:
            inspection.annotate_obstacles(analysis)
        return
    bufferizer, cautious = Bufferizer(analysis), Queries(options)
    for unit in units:
        bufferizer.queries = analysis if unit in analyzed else cautious
        bufferizer.insert_copies(unit)
    ownership = Ownership(bufferizer, recursive)
    referenced = {reference.root for op in units[-1].walk() for reference in symbol_references(op)}
    for unit in units:
        bufferizer.bufferize(unit)
        if isinstance(unit, func.Func) and options.bufferize_function_boundaries:
            if options.free_temporaries:
                ownership.free_temporaries(unit)
            if options.function_boundary_type_conversion == "infer-layout-map" and unit not in recursive:
                # MLIR also changes results that were no tensors, which breaks the callers if there are any.
                converted, every = bufferizer.tensor_results.get(unit, ()), range(len(unit.result_types))
                functions.return_precise_types(unit, converted if unit.sym_name in referenced else every)
            functions.drop_argument_hints(unit)


def _skips_analysis(unit: Op, options: Options) -> bool:
    return options.copy_before_write or (
        isinstance(unit, func.Func) and unit.sym_name in options.no_analysis_func_filter
    )


_empty_patterns = PatternSet()


@_empty_patterns(tensor.Empty)
def allocate_empty(op: tensor.Empty, rewriter: Rewriter) -> bool:
    """tensor.empty  ->  bufferization.alloc_tensor"""
    rewriter.replace_with(op, bufferization.AllocTensor(op.result.type, op.dynamic_sizes))
    return True


@declare_pass("empty-tensor-to-alloc-tensor", title="EmptyTensorToAllocTensorPass")
def empty_tensor_to_alloc_tensor(root: Op) -> None:
    """Replace tensor.empty with bufferization.alloc_tensor."""
    apply_greedily(root, _empty_patterns)
