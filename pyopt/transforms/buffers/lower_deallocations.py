"""`--bufferization-lower-deallocations`: `bufferization.dealloc` as comparisons of pointers and `memref.dealloc`.

One of several buffers goes through a helper function, so that the code grows with their number and not its square.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects import arith, bufferization, func, memref, scf
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.ir.types import I1, INDEX, FunctionType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.conversion import ConversionRewriter, apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.transforms.buffers.deallocation import boolean


@declare_pass("bufferization-lower-deallocations", title="LowerDeallocationsPass")
def lower_deallocations(root: Op) -> None:
    """Lower bufferization.dealloc to memref.dealloc."""
    if not (root.symbol_table or isinstance(root, FunctionLike)):
        raise root.plain_error("root operation must be a builtin.module or a function")
    target = ConversionTarget(legal=("arith", "func", "memref", "scf"), illegal=[bufferization.Dealloc])
    apply_conversion(root, deallocation_patterns(root), target)


def deallocation_patterns(root: Op) -> PatternSet:
    """They add a helper function to each module inside `root` that needs one."""
    patterns = PatternSet()
    helpers: dict[Op, func.Func] = {}

    @patterns(bufferization.Dealloc)
    def lower(op: bufferization.Dealloc, b: ConversionRewriter[TypeConverter]) -> bool:
        if len(op.memrefs) < 2:
            b.replace(op, _lower_one(op, b) if op.memrefs else [boolean(b, False)] * len(op.results))
            return True
        table = nearest_symbol_table(op)
        if table is None or not root.contains(table):
            error = op.plain_error(
                "library function required for generic lowering, but cannot be automatically inserted "
                "when operating on functions"
            )
            raise error.followed_by(b.failure(op))
        if table not in helpers:
            helpers[table] = _add_helper(table)
        b.replace(op, _lower_many(op, helpers[table], b))
        return True

    return patterns


def _free_if(b: Builder, condition: Value, buffer: Value) -> None:
    with b.at_start(b.insert(scf.If.build(condition)).then_region.entry):
        b.insert(memref.Dealloc(buffer))


def _pointer(b: Builder, buffer: Value) -> Value:
    return b.emit(memref.ExtractAlignedPointerAsIndex(buffer))


def _lower_one(op: bufferization.Dealloc, b: Builder) -> list[Value]:
    (buffer,), (condition,) = op.memrefs, op.conditions
    if not op.retained:
        _free_if(b, condition, buffer)
        return []
    pointer = _pointer(b, buffer)
    differs = [b.emit(arith.CmpI("ne", pointer, _pointer(b, kept))) for kept in op.retained]
    _free_if(b, combine_all(b, arith.AndI, [*differs, condition]), buffer)
    true = boolean(b, True)
    return [b.emit(arith.AndI(b.emit(arith.XorI(each, true)), condition)) for each in differs]


def _lower_many(op: bufferization.Dealloc, helper: func.Func, b: Builder) -> list[Value]:
    def array(like: Sequence[Value], element: Type) -> Value:
        return b.emit(memref.Alloc(MemRefType((len(like),), element)))

    def fill(target: Value, values: Iterable[Value]) -> None:
        for position, value in enumerate(values):
            b.insert(memref.Store(value, target, [index_value(b, position)]))

    def unsized(*arrays: Value) -> list[Value]:
        return [b.emit(memref.Cast(each, MemRefType((DYNAMIC,), each.type.scalar))) for each in arrays]

    claimed, conditions, retained = array(op.memrefs, INDEX), array(op.memrefs, I1), array(op.retained, INDEX)
    fill(claimed, (_pointer(b, buffer) for buffer in op.memrefs))
    fill(conditions, op.conditions)
    fill(retained, (_pointer(b, buffer) for buffer in op.retained))
    claimed_view, conditions_view, retained_view = unsized(claimed, conditions, retained)
    to_free, owned = array(op.memrefs, I1), array(op.retained, I1)
    b.insert(func.Call(helper.sym_name, [claimed_view, retained_view, conditions_view, *unsized(to_free, owned)], ()))
    for position, buffer in enumerate(op.memrefs):
        _free_if(b, b.emit(memref.Load(to_free, [index_value(b, position)])), buffer)
    flags = [b.emit(memref.Load(owned, [index_value(b, position)])) for position in range(len(op.retained))]
    for temporary in (claimed, retained, conditions, to_free, owned):
        b.insert(memref.Dealloc(temporary))
    return flags


def _add_helper(table: Op) -> func.Func:
    """The function that tells, from pointers and conditions, what to free and which retained buffers are owned."""
    types = tuple(MemRefType((DYNAMIC,), element) for element in (INDEX, INDEX, I1, I1, I1))
    name = SymbolTables().unused_name(table, "dealloc_helper")
    b = Builder(table.loc)
    b.at_end(table.regions[0].entry)
    helper = b.insert(func.Func(name, FunctionType(types, ()), Region(Block(types)), "private"))
    claimed, retained, conditions, to_free, owned = helper.body.arguments
    b.at_end(helper.body.entry)
    zero, one, true, false = index_value(b, 0), index_value(b, 1), boolean(b, True), boolean(b, False)
    claimed_count, retained_count = b.emit(memref.Dim(claimed, zero)), b.emit(memref.Dim(retained, zero))

    def loop(count: Value, *inits: Value) -> scf.For:
        return b.insert(scf.For.build(zero, count, one, inits))

    def yield_if_apart(search: scf.For, other: Value, pointer: Value) -> None:
        b.insert(scf.Yield([b.emit(arith.AndI(search.iter_args[0], b.emit(arith.CmpI("ne", other, pointer))))]))

    clearing = loop(retained_count)
    with b.at_start(clearing.body.entry):
        b.insert(memref.Store(false, owned, [clearing.induction_variable]))
    claims = loop(claimed_count)
    b.insert(func.Return())
    b.at_start(claims.body.entry)
    claim = claims.induction_variable
    pointer, condition = b.emit(memref.Load(claimed, [claim])), b.emit(memref.Load(conditions, [claim]))
    not_retained = loop(retained_count, true)
    with b.at_end(not_retained.body.entry):
        position = [not_retained.induction_variable]
        other = b.emit(memref.Load(retained, position))
        with b.at_start(b.insert(scf.If.build(b.emit(arith.CmpI("eq", other, pointer)))).then_region.entry):
            either = b.emit(arith.OrI(b.emit(memref.Load(owned, position)), condition))
            b.insert(memref.Store(either, owned, position))
        yield_if_apart(not_retained, other, pointer)
    is_first = loop(claim, not_retained.results[0])
    with b.at_end(is_first.body.entry):
        yield_if_apart(is_first, b.emit(memref.Load(claimed, [is_first.induction_variable])), pointer)
    b.insert(memref.Store(b.emit(arith.AndI(is_first.results[0], condition)), to_free, [claim]))
    return helper
