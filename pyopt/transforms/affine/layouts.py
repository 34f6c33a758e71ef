"""`--normalize-memrefs`: a memref with a layout map becomes one without, whose subscripts are that map's results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.presburger.expressions import rows_of
from pyopt.analysis.presburger.rows import UndecidedError, shifted
from pyopt.analysis.presburger.shadows import exact_bounds
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine, func, memref
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineDim, AffineExpr, AffineFloorDiv, AffineMod, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, contiguous_strides
from pyopt.ir.types import FunctionType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.reindexing import Reindexing, can_reindex


@declare_pass("normalize-memrefs", title="NormalizeMemRefsPass", anchor="builtin.module")
def normalize_memrefs(root: Op, *, keep_strided: bool = option(False, "Leave the layouts that are strides")) -> None:
    """Give memrefs the identity layout, by applying their layout maps to their subscripts."""

    def converted(type: Type) -> Type:
        return type if keep_strided and isinstance(type, MemRefType) and type.strided else normalized_type(type)

    graph, functions = CallGraph(root), root.find_all(func.Func)
    neighbours: dict[Op, set[Op]] = {function: set() for function in functions}
    for function in functions:
        for call in function.find_all(func.Call):
            if (callee := graph.symbols.lookup(call, call.callee)) in neighbours and callee:
                neighbours[function].add(callee)
                neighbours[callee].add(function)
    # Callers and callees must agree on their types, so one that cannot change holds back all that it is tied to.
    held_back: list[Op] = [
        each for each in functions if graph.is_address_taken(each) or not _can_normalize(each, converted)
    ]
    for held in held_back:
        held_back += neighbours[held].difference(held_back)
    for function in set(functions).difference(held_back):
        for buffer in [each for each in _changing(function, converted) if _is_own(each, function)]:
            _normalize(buffer)
        signature = function.function_type
        function.function_type = FunctionType(
            *[tuple(map(converted, types)) for types in (signature.inputs, signature.results)]
        )


def _changing(function: Op, converted: Callable[[Type], Type]) -> Iterator[Value]:
    for op in function.walk():
        for value in (*op.results, *[each for region in op.regions for block in region for each in block.arguments]):
            if converted(value.type) is not value.type:
                yield value


def _is_own(buffer: Value, function: func.Func) -> bool:
    """Whether its type may be chosen here. That of a view follows from its source."""
    is_made = isinstance(buffer.op, memref.Alloc | memref.Alloca | memref.ReinterpretCast | func.Call)
    return is_made or buffer in function.body.arguments


def _can_normalize(function: func.Func, converted: Callable[[Type], Type]) -> bool:
    def can_use(buffer: Value, user: Op) -> bool:
        if not _is_own(buffer, function):
            return not isinstance(user, func.Call | func.Return)
        if isinstance(user, memref.Dim):
            return user.known_dim is not None and _sizes_of(buffer)[user.known_dim] != DYNAMIC
        is_scalar = not isinstance(user, affine.VectorLoad | affine.VectorStore | affine.DmaStart)
        return isinstance(user, memref.Dealloc | func.Call | func.Return) or (is_scalar and can_reindex(buffer, user))

    return all(can_use(buffer, user) for buffer in _changing(function, converted) for user in buffer.users)


def _sizes_of(buffer: Value) -> Sequence[Mixed]:
    return (
        buffer.op.sizes
        if isinstance(buffer.op, memref.Alloc | memref.Alloca | memref.ReinterpretCast)
        else type_of(buffer).shape
    )


def _dims_in(expr: AffineExpr) -> set[int]:
    return {part.position for part in expr.walk() if isinstance(part, AffineDim)}


def _is_tiling(map: AffineMap) -> bool:
    """Whether each `e floordiv c` is followed by just one `e mod c`, and nothing else mentions `e`."""
    quotients = [each for each in map.results if isinstance(each, AffineFloorDiv) and each.rhs.constant]
    for quotient in quotients:
        users = [each for each in map.results if quotient.lhs in each.walk()]
        if users != [quotient, AffineMod(quotient.lhs, quotient.rhs)]:
            return False
    return bool(quotients)


def normalized_type(type: Type) -> Type:
    """The same type if its new sizes cannot be told."""
    if not (isinstance(type, MemRefType) and type.layout and type.rank):
        return type
    layout = type.layout_map
    has_symbols = any(isinstance(part, AffineSymbol) for result in layout.results for part in result.walk())
    if has_symbols or not (type.is_static or _is_tiling(layout)):
        return type
    subscripts = System(range(type.rank))
    for dim, size in enumerate(type.shape):
        subscripts.require_nonnegative({dim: 1})
        if size != DYNAMIC:
            subscripts.require_nonnegative(shifted({dim: -1}, size - 1))
    shape = []
    try:
        for result, row in zip(layout.results, rows_of(layout, range(type.rank)), strict=True):
            least, greatest = exact_bounds(subscripts, row)
            if least is None or least < 0:
                return type
            is_open = any(type.shape[dim] == DYNAMIC for dim in _dims_in(result))
            shape.append(DYNAMIC if is_open else _size_for(result, greatest or 0))
    except UndecidedError:
        return type
    return MemRefType(tuple(shape), type.element, None, type.memory_space)


def _size_for(result: AffineExpr, greatest: int) -> int:
    """A tile keeps its whole size, even where the memref is smaller than one."""
    return (result.rhs.constant or 0) if isinstance(result, AffineMod) else greatest + 1


def _normalize(buffer: Value) -> None:
    old, new, maker = type_of(buffer), normalized_type(buffer.type), buffer.op
    assert isinstance(new, MemRefType)
    sizes = _sizes_of(buffer)
    for query in [user for user in buffer.users if isinstance(user, memref.Dim)]:
        r = Rewriter.preceding(query)
        r.replace(query, index_value(r, sizes[query.known_dim or 0]))
    layout = old.layout_map.replace(symbol_count=0)
    Reindexing(buffer, layout).apply(buffer, [user for user in buffer.users if can_reindex(buffer, user)])
    buffer.type = new
    if isinstance(maker, memref.Alloc | memref.Alloca):
        maker.symbols = ()
        maker.dynamic_sizes = _dynamic_sizes(Rewriter.preceding(maker), layout, sizes, new)
    elif isinstance(maker, memref.ReinterpretCast):
        r = Rewriter.preceding(maker)
        for size in sizes:
            index_value(r, size - 1 if isinstance(size, int) else size)
        r.replace_with(
            maker, memref.ReinterpretCast.build(maker.source, 0, new.shape, contiguous_strides(new.shape), new)
        )


def _dynamic_sizes(r: Rewriter, layout: AffineMap, sizes: Sequence[Mixed], type: MemRefType) -> list[Value]:
    def size_for(result: AffineExpr) -> AffineExpr:
        if isinstance(result, AffineFloorDiv):
            return result.lhs.ceildiv(result.rhs)
        return result.rhs if isinstance(result, AffineMod) else result

    if type.is_static:
        return []
    inputs = [index_value(r, size) for size in sizes]
    open_results = [result for result, size in zip(layout.results, type.shape, strict=True) if size == DYNAMIC]
    return [r.emit(affine.Apply(layout.replace(results=(size_for(result),)), inputs)) for result in open_results]
