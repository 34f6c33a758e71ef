"""`--convert-parallel-to-threads`: outlines the outermost `scf.parallel` loops that are worth threads."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.analysis.aliases import Aliases
from pyopt.conversions.threads import WORK_PER_THREAD, WORKER_ATTRIBUTE
from pyopt.dialects import arith, func, memref, scf
from pyopt.dialects.arith.combiners import neutral_element
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import LoopLike, LoopRange
from pyopt.interfaces.mixed import Mixed, dynamic_part, with_constants
from pyopt.ir.attributes import DictionaryAttr, IntegerAttr
from pyopt.ir.core import Block, CloneMap, Op, Region, Value, types_of
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import INDEX, FunctionType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.kernels.options import KERNEL
from pyopt.transforms.kernels.outlining import aliasing_attributes, structure_of
from pyopt.transforms.scf.loop_builder import LoopBuilder

# A reduction is cut into parts by the size of its data alone, so its result is the same on any number of threads.
_MOST_PARTS = 256
# Stands in for a trip count that is not known before the outer loop starts.
_ASSUMED_TRIPS = 32


@declare_pass("convert-parallel-to-threads", title="ConvertParallelToThreads", anchor="builtin.module")
def convert_parallel_to_threads(
    root: Op,
    *,
    threads: int = option(
        0, "Most threads to use; 0 for one on each processor of the machine that runs the code", minimum=0
    ),
    merge_workers: bool = option(False, "Let loops that differ only in their operands share a function"),
) -> None:
    """Run scf.parallel loops on threads where the work outweighs starting them."""
    symbols = SymbolTables()
    workers: dict[object, str] = {}
    for function in root.find_all(func.Func):
        pending = [op for block in function.body for op in block] if WORKER_ATTRIBUTE not in function.attributes else []
        for op in pending:
            if isinstance(op, scf.Parallel) and _is_worth_threads(op) and _can_run_at_once(op, symbols):
                worker, call = _outline(op, function, threads, symbols)
                if merge_workers:
                    structure = structure_of(list(worker.body.entry), worker.body.arguments)
                    call.callee = workers.setdefault(
                        (worker.parent, *worker.argument_attributes, structure), call.callee
                    )
                    if call.callee != worker.sym_name:
                        worker.erase()
            else:
                pending += [inner for region in op.regions for block in region for inner in block]


def _ranges(op: Op) -> Sequence[LoopRange]:
    return (op.ranges if isinstance(op, LoopLike) else None) or ()


def _most_work(op: Op) -> float:
    trips = [range.static_trips for range in _ranges(op)]
    if None in trips or isinstance(op, func.Call) or (isinstance(op, LoopLike) and not trips):
        return math.inf
    body = sum(_most_work(inner) for region in op.regions for block in region for inner in block)
    return 1 + (body * math.prod(filter(None, trips)) if all(trips) else 0)


def _is_worth_threads(loop: scf.Parallel) -> bool:
    return _most_work(loop) >= 2 * WORK_PER_THREAD and any(range.static_trips != 1 for range in loop.ranges)


def _combiner(region: Region) -> Op | None:
    """The one op of a reduction, if it combines the two arguments and has a neutral element."""
    op, *rest = region.entry
    is_whole = len(rest) == 1 and rest[0].operands == op.results and set(op.operands) == set(region.arguments)
    return op if is_whole and neutral_element(op) else None


def _ops_run_by(loop: scf.Parallel, symbols: SymbolTables) -> list[Op]:
    """Those of its body, and of the functions that they call."""
    seen: set[Op] = set()
    ops = loop.body.walk()
    for op in ops:
        callee = symbols.lookup(op, op.callee) if isinstance(op, func.Call) else None
        if isinstance(callee, func.Func) and callee not in seen:
            seen.add(callee)
            ops += callee.body.walk()
    return ops


def _can_run_at_once(loop: scf.Parallel, symbols: SymbolTables) -> bool:
    """Not if it prints or calls unknown code: a program's output should not depend on its threads."""
    if not all(map(_combiner, loop.reduce.reductions)):
        return False
    for op in _ops_run_by(loop, symbols):
        if isinstance(op, func.Call):
            callee = symbols.lookup(op, op.callee)
            if not isinstance(callee, func.Func) or callee.is_external:
                return False
        elif not (op.recursive_effects or op.terminator or op.name == "cf.assert"):
            effects = op.effects()
            if effects is None or any(effect.value is None for effect in effects):
                return False
    return True


def _likely_trips(range: LoopRange) -> int:
    """A loop over one tile runs from `start` to `min(start + size, end)`."""
    least = range.upper.defined_by(arith.MinSI) if isinstance(range.upper, Value) else None
    end = least.lhs.defined_by(arith.AddI) if least else None
    trips = LoopRange(0, end.rhs, range.step).static_trips if end and end.lhs is range.lower else None
    return trips or _ASSUMED_TRIPS


def _estimate_work(b: LoopBuilder, op: Op, outermost: scf.Parallel) -> Mixed:
    """About how many ops running `op` takes, from the values that exist before `outermost`."""
    parts = [_estimate_work(b, inner, outermost) for region in op.regions for block in region for inner in block]
    total: Mixed = sum(part for part in parts if isinstance(part, int))
    for part in dynamic_part(parts):
        total = b.add(part, total)
    for range in _ranges(op):
        bounds = with_constants(range)
        is_known = all(value.type is INDEX and outermost.is_defined_outside(value) for value in dynamic_part(bounds))
        total = b.mul(total, b.trips(LoopRange(*bounds)) if is_known else _likely_trips(range))
    return total if op.regions else _ASSUMED_TRIPS if isinstance(op, func.Call) else 1


def _dimension_to_split(loop: scf.Parallel) -> int:
    """The outermost that is long enough to share out evenly, else the longest."""
    trips = [range.static_trips for range in loop.ranges]
    return max(range(len(trips)), key=lambda dim: (min(trips[dim] or 16, 16), -dim))


def _outline(loop: scf.Parallel, caller: func.Func, threads: int, symbols: SymbolTables) -> tuple[func.Func, func.Call]:
    b, dim = LoopBuilder.preceding(loop), _dimension_to_split(loop)
    work, trips = b.value(_estimate_work(b, loop, loop)), b.trips(loop.ranges[dim])
    parts = trips
    if loop.inits:
        wanted = b.apply(arith.MaxUI, b.apply(arith.DivUI, work, WORK_PER_THREAD // 8), 1)
        parts = b.apply(arith.MinUI, wanted, _MOST_PARTS)
    with b.at_start(caller.body.entry):
        partials = [b.emit(memref.Alloca(MemRefType((_MOST_PARTS,), init.type))) for init in loop.inits]
    inits, zero = loop.inits, b.value(0)
    used = [*loop.lower_bounds, *loop.upper_bounds, *loop.steps, *(v for op in loop.body.walk() for v in op.operands)]
    outside = [value for value in dict.fromkeys([*used, trips, parts, *partials]) if loop.is_defined_outside(value)]
    captured = [value for value in outside if not isinstance(value.op, ConstantLike)]

    table = caller.parent
    assert table
    name = symbols.unused_name(table, f"{caller.sym_name}_parallel")
    entry = Block([INDEX, INDEX, INDEX, *types_of(captured)], loop.loc)
    aliasing = aliasing_attributes(captured, _ops_run_by(loop, symbols), Aliases(is_local=True))
    attributes = unless_all_empty([DictionaryAttr()] * 3 + aliasing)
    worker = func.Func(name, FunctionType(types_of(entry.arguments), ()), Region(entry), "private", attributes)
    worker.set_attribute(KERNEL, caller.attributes.get(KERNEL))
    with b.before(caller):
        symbols.insert(table, b.insert(worker.with_attributes({WORKER_ATTRIBUTE: IntegerAttr(threads)})))
    with b.at_end(entry):
        mapping: CloneMap = dict(zip(captured, entry.arguments[3:], strict=True))
        for value in outside:
            if value.op and value not in mapping:
                b.clone(value.op, mapping)
        _fill_worker(b, loop, dim, mapping, mapping[trips], mapping[parts], [mapping[each] for each in partials])

    call = b.insert(func.Call(name, [zero, parts, work, *captured], []))
    for result, init, partial, region in zip(loop.outputs, inits, partials, loop.reduce.reductions, strict=True):
        total = b.insert(scf.For.build(zero, parts, b.value(1), [init]))
        with b.at_end(total.body.entry):
            part, running = total.body.arguments
            operands = running, b.emit(memref.Load(partial, [part]))
            combiner = region.entry.first
            assert combiner
            b.insert(scf.Yield(b.clone(combiner, dict(zip(region.arguments, operands, strict=True))).results))
        result.replace_all_uses_with(total.outputs[0])
    loop.erase()
    return worker, call


def _fill_worker(
    b: LoopBuilder, loop: scf.Parallel, dim: int, mapping: CloneMap, trips: Value, parts: Value, partials: list[Value]
) -> None:
    """The worker runs the parts from its first argument up to its second. The third is the whole work."""
    begin, end = b.current_block.arguments[:2]
    b.before(b.insert(func.Return()))
    bounds: list[Value] = [begin, end]
    if partials:
        each_part = b.insert(scf.For.build(begin, end, b.value(1)))
        b.at_start(each_part.body.entry)
        (part,) = each_part.body.arguments
        ends = part, b.add(part, 1)
        bounds = [b.apply(arith.DivUI, b.mul(number, trips), parts) for number in ends]
    first, step = mapping[loop.lower_bounds[dim]], mapping[loop.steps[dim]]
    lower, upper = (b.add(first, b.mul(bound, step)) for bound in bounds)
    combiners = filter(None, map(_combiner, loop.reduce.reductions))
    neutrals = [b.emit(arith.Constant(neutral)) for combiner in combiners if (neutral := neutral_element(combiner))]
    copy = b.clone(loop, mapping)
    copy.lower_bounds = (*copy.lower_bounds[:dim], lower, *copy.lower_bounds[dim + 1 :])
    copy.upper_bounds = (*copy.upper_bounds[:dim], upper, *copy.upper_bounds[dim + 1 :])
    copy.inits = neutrals
    for result, partial in zip(copy.outputs, partials, strict=True):
        b.insert(memref.Store(result, partial, [part]))
