"""Lets omp ops run on pyopt's own threads.

A team has one thread, which OpenMP allows, and each loop that it shares is an `scf.parallel`.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, llvm, memref, omp, scf
from pyopt.interfaces.effects import is_removable
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import CloneMap, Op, Region
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I64, INDEX, Type
from pyopt.ir.values import Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.scf.loop_builder import LoopBuilder


def _inline(b: Rewriter, region: Region, arguments: Sequence[Value], types: Sequence[Type] = ()) -> Sequence[Value]:
    """A copy of `region`, and what that yields."""
    copies: CloneMap = dict(zip(region.arguments, arguments, strict=False))
    if region.has_one_block:
        for op in region.entry.without_terminator():
            b.clone(op, copies)
        return [copies.get(value, value) for value in region.entry.terminator.operands]
    holder = b.insert(scf.ExecuteRegion(types, Region()))
    region.clone_into(holder.body, copies)
    for block in holder.body:
        if isinstance(end := block.terminator, omp.Yield | omp.Terminator):
            Rewriter.preceding(end).replace_with(end, scf.Yield(end.operands))
    return holder.outputs


def _cast(b: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else b.emit(arith.IndexCast(value, type))


def _trip_count(b: LoopBuilder, lower: Value, upper: Value, step: Value, inclusive: bool) -> Value:
    """The step may be negative."""
    distance = b.sub(upper, lower)
    return (
        b.add(b.apply(arith.FloorDivSI, distance, step), 1) if inclusive else b.apply(arith.CeilDivSI, distance, step)
    )


def _share(shared: omp.WorkshareLoop, symbols: SymbolTables) -> None:
    nest, b = shared.body.entry.first, LoopBuilder.preceding(shared)
    assert isinstance(nest, omp.LoopNest)
    if any(type is not llvm.PTR for type in types_of(shared.reduction_vars)):
        raise shared.plain_error(f"cannot run a reduction whose variable is not an '{llvm.PTR}'")
    found = [symbols.lookup(shared, name) for name in shared.reduction_syms or ()]
    reductions = [each for each in found if isinstance(each, omp.DeclareReduction)]
    lower, upper, steps = ([_cast(b, value, INDEX) for value in part] for part in nest.parts)
    counts = [_trip_count(b, *bounds, nest.inclusive) for bounds in zip(lower, upper, steps, strict=True)]
    inits = [
        b.emit(llvm.Load(each.type, variable)) for each, variable in zip(reductions, shared.reduction_vars, strict=True)
    ]
    loop = b.insert(scf.Parallel.build(b.values([0] * len(counts)), counts, b.values([1] * len(counts)), inits))
    for total, variable in zip(loop.outputs, shared.reduction_vars, strict=True):
        b.insert(llvm.Store(total, variable))
    b.at_start(loop.body.entry)
    scope = b.insert(memref.AllocaScope(types_of(inits), Region()))
    if inits:
        reduce = b.insert(scf.Reduce.build(scope.outputs))
        for each, region in zip(reductions, reduce.reductions, strict=True):
            b.at_end(region.entry)
            b.insert(scf.ReduceReturn(*_inline(b, each.combiner, region.arguments, [each.type])))
    b.add_block(scope.body)
    parts = []
    for each, init, argument in zip(reductions, inits, shared.body.arguments, strict=True):
        parts.append(b.emit(llvm.Alloca(each.type, b.emit(llvm.Constant(IntegerAttr(1), I64)))))
        b.insert(llvm.Store(_inline(b, each.initializer, [init], [each.type])[0], parts[-1]))
        argument.replace_all_uses_with(parts[-1])
    positions = [
        b.add(start, b.mul(trip, step)) for start, trip, step in zip(lower, loop.body.arguments, steps, strict=True)
    ]
    _inline(b, nest.body, [_cast(b, value, nest.bounds[0].type) for value in positions])
    b.insert(
        memref.AllocaScopeReturn(
            [b.emit(llvm.Load(each.type, part)) for each, part in zip(reductions, parts, strict=True)]
        )
    )
    shared.erase()


def _refuse_counted_effects(team: omp.Parallel) -> None:
    """With a stated number of threads, it would show how often the rest of the region runs."""
    for block in team.body if team.num_threads else ():
        for op in block:
            if op.dialect != "omp" and not is_removable(op) and not op.terminator:
                raise op.plain_error(
                    "cannot run this once for each of 'num_threads' threads; only omp.wsloop is shared"
                )


@declare_pass("convert-openmp-to-scf", title="ConvertOpenMPToSCF")
def convert_openmp_to_scf(root: Op) -> None:
    """Turn the loops that OpenMP teams share into scf.parallel, which needs no OpenMP library."""
    symbols = SymbolTables()
    for team in root.find_all(omp.Parallel):
        _refuse_counted_effects(team)
    for op in root.walk(post_order=True):
        if isinstance(op, omp.WorkshareLoop):
            _share(op, symbols)
        elif isinstance(op, omp.Parallel):
            _inline(Rewriter.preceding(op), op.body, ())
            op.erase()
        elif isinstance(op, omp.Barrier):
            op.erase()
    for declaration in root.find_all(omp.DeclareReduction):
        declaration.erase()
