"""`scf.parallel` becomes a team of threads that shares a loop."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, llvm, memref, omp, scf
from pyopt.dialects.arith.combiners import combining_kind, starting_value
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Block, CloneMap, Op, Region
from pyopt.ir.diagnostics import report
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, I64, FloatType, NumberType, Type
from pyopt.ir.values import Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter

_ATOMIC = {
    "add": "add",
    "and": "_and",
    "or": "_or",
    "xor": "_xor",
    "minsi": "min",
    "maxsi": "max",
    "minui": "umin",
    "maxui": "umax",
}


def _selected_kind(test: Op, choice: Op, pair: Sequence[Value]) -> str | None:
    """That of `a < b ? a : b` and its like."""
    if not (isinstance(test, arith.CmpI | arith.CmpF) and isinstance(choice, arith.Select)):
        return None
    order = test.predicate[1:]
    if order not in ("lt", "le", "gt", "ge") or choice.condition is not test.result:
        return None
    if not {*test.operands} == {*choice.operands[1:]} == {*pair}:
        return None
    extreme = "min" if order.startswith("l") == (choice.true_value is test.lhs) else "max"
    return f"{extreme}f" if isinstance(test, arith.CmpF) else f"{extreme}{test.predicate[0]}i"


def _kind(combiner: Block) -> str | None:
    *ops, end = combiner
    if not ops or end.operands != ops[-1].results:
        return None
    if len(ops) == 2:
        return _selected_kind(ops[0], ops[1], combiner.arguments)
    return combining_kind(ops[0]) if len(ops) == 1 and {*ops[0].operands} == {*combiner.arguments} else None


def _neutral(kind: str, type: Type) -> Attribute:
    if kind in ("minf", "maxf") and isinstance(element := type.scalar, FloatType):
        # The largest finite number, as in MLIR.
        infinity = FloatAttr.of(float("inf" if kind == "minf" else "-inf"), element)
        return arith.number_of(FloatAttr(infinity.bits - 1, element).value, type)
    return starting_value(kind, type)


def _declare(loop: scf.Parallel, region: Region, kind: str, symbols: SymbolTables) -> str:
    owner = next(op for op in (loop, *loop.ancestors()) if op.parent and op.parent.symbol_table)
    assert owner.parent
    type, b = region.arguments[0].type, Rewriter(loop.reduce.loc)
    b.before(owner)
    name = symbols.unused_name(owner.parent, "__scf_reduction")
    declaration = b.insert(omp.DeclareReduction(name, type, *[Region() for _ in range(6)]))
    symbols.insert(owner.parent, declaration)
    if kind in ("minf", "maxf"):
        report(loop.reduce.warning("this reduction starts from the largest finite number, so it gives no infinity"))
    b.add_block(declaration.initializer, [type])
    b.insert(omp.Yield([b.emit(llvm.Constant(_neutral(kind, type), type))]))
    region.clone_into(declaration.combiner, {})
    b.before(end := declaration.combiner.entry.terminator)
    b.replace_with(end, omp.Yield(end.operands))
    if kind in _ATOMIC and isinstance(type, NumberType):
        total, part = b.add_block(declaration.atomic, [llvm.PTR, llvm.PTR]).arguments
        operation = "fadd" if isinstance(type, FloatType) else _ATOMIC[kind]
        b.insert(llvm.AtomicRMW(operation, total, b.emit(llvm.Load(type, part)), "monotonic"))
        b.insert(omp.Yield())
    return name


def _accumulate_in_memory(loop: scf.Parallel, parts: Sequence[Value]) -> None:
    reduce = loop.reduce
    b = Rewriter.preceding(reduce)
    for region, value, part in zip(reduce.reductions, reduce.values, parts, strict=True):
        copies: CloneMap = dict(zip(region.arguments, (b.emit(llvm.Load(value.type, part)), value), strict=True))
        for op in region.entry.without_terminator():
            b.clone(op, copies)
        b.insert(llvm.Store(copies[region.entry.terminator.operands[0]], part))
    b.replace_with(reduce, memref.AllocaScopeReturn())


def _convert(loop: scf.Parallel, thread_count: int, symbols: SymbolTables) -> None:
    kinds = [_kind(region.entry) for region in loop.reduce.reductions]
    if None in kinds or not all(llvm.is_compatible(init.type) for init in loop.inits):
        error = loop.reduce.plain_error("unconverted operation found")
        raise error.hint("a reduction must be one arith op, or a comparison and a selection, on a type of LLVM's")
    names = [
        _declare(loop, region, kind or "", symbols) for region, kind in zip(loop.reduce.reductions, kinds, strict=True)
    ]
    b = Rewriter.preceding(loop)
    one, variables = b.emit(llvm.Constant(IntegerAttr(1), I64)), []
    for init in loop.inits:
        variables.append(b.emit(llvm.Alloca(init.type, one)))
        b.insert(llvm.Store(init, variables[-1]))
    count = b.emit(llvm.Constant(IntegerAttr(thread_count, I32), I32)) if thread_count else None
    team = b.insert(omp.Parallel(Region(), count))
    b.add_block(team.body)
    shared = b.insert(omp.WorkshareLoop.build(names, variables))
    b.insert(omp.Terminator())
    _accumulate_in_memory(loop, shared.body.arguments)
    b.at_end(shared.body.entry)
    nest = b.insert(omp.LoopNest((*loop.lower_bounds, *loop.upper_bounds, *loop.steps), Region(), len(loop.steps)))
    for old, new in zip(loop.body.arguments, b.add_block(nest.body, types_of(loop.steps)).arguments, strict=True):
        old.replace_all_uses_with(new)
    loop.body.entry.set_arguments(())
    b.insert(memref.AllocaScope((), loop.body.take()))
    b.insert(omp.Yield())
    b.before(loop)
    b.replace(loop, [b.emit(llvm.Load(init.type, each)) for init, each in zip(loop.inits, variables, strict=True)])


@declare_pass("convert-scf-to-openmp", title="ConvertSCFToOpenMPPass", anchor="builtin.module")
def convert_scf_to_openmp(
    root: Op, *, num_threads: int = option(0, "The threads of each team; 0 leaves it open", minimum=0)
) -> None:
    """Turn each scf.parallel into an OpenMP team that shares the loop."""
    symbols = SymbolTables()
    for loop in root.find_all(scf.Parallel):
        _convert(loop, num_threads, symbols)
