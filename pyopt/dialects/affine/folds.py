"""The folds of affine ops, except those that have a basis."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pyopt.dialects import ub
from pyopt.dialects.affine.access import Dma, Load, Prefetch, Store
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs, compose
from pyopt.dialects.affine.control import Bound, For, If, Parallel
from pyopt.dialects.affine.indexing import Apply, Extremum, Max
from pyopt.dialects.affine.ranges import Ranges
from pyopt.dialects.memref.folds import bypass_casts, constant_contents
from pyopt.interfaces.constants import constant_of
from pyopt.ir.affine.expr import AffineConstant, AffineDim, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import evaluate
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import INDEX
from pyopt.rewrite.dense import element_at, row_major_position
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds


def _evaluated(map: AffineMap, constants: Constants) -> list[int | None]:
    """The results that the constant inputs decide."""
    numbers = [constant.signed if isinstance(constant, IntegerAttr) else None for constant in constants]
    return [evaluate(result, numbers[: map.dim_count], numbers[map.dim_count :]) for result in map.results]


def _with_known_results(map: AffineMap, constants: Constants) -> AffineMap:
    try:
        numbers = _evaluated(map, constants)
    except ZeroDivisionError:
        return map
    pairs = zip(map.results, numbers, strict=True)
    return map.replace(results=tuple([expr if number is None else AffineConstant(number) for expr, number in pairs]))


def _all_constant(map: AffineMap) -> list[int] | None:
    numbers = [result.constant for result in map.results if result.constant is not None]
    return numbers if len(numbers) == len(map.results) else None


@folds(Apply)
def apply(op: Apply, constants: Constants) -> Folded:
    """A map that picks one input gives that input; one of constants gives its value."""
    (expr,) = op.map.results
    if isinstance(expr, AffineDim | AffineSymbol):
        return InputList.of(op.map, op.inputs)[expr]
    try:
        (number,) = _evaluated(op.map, constants)
    except ZeroDivisionError:
        return ub.POISON
    return None if number is None else IntegerAttr(number, INDEX)


@folds(Extremum)
def extremum(op: Extremum, constants: Constants) -> Folded:
    """min(s)  ->  s,  min(2, 3)  ->  2; results that are known become numbers in the map."""
    map = _with_known_results(op.map, constants)
    if map.symbol_count == 1 and map.results == (AffineSymbol(0),):
        return op.inputs[-1]
    if numbers := _all_constant(map):
        return IntegerAttr(max(numbers) if isinstance(op, Max) else min(numbers), INDEX)
    changed, op.map = map is not op.map, map
    return changed


def _simplified_bound(bound: Bound, *, greatest: bool) -> Bound:
    if numbers := _all_constant(_with_known_results(bound.map, [constant_of(value) for value in bound.inputs])):
        return Bound.of(max(numbers) if greatest else min(numbers))
    map, inputs = bound
    if greatest:
        map, inputs = canonicalize_inputs(*compose(map, inputs))
    if inputs:
        map = Ranges(map, inputs).without_needless_results(greatest=greatest)
    if not greatest:
        map, inputs = canonicalize_inputs(*compose(map, inputs))
    return Bound(map.replace(results=tuple([result for result, _ in groupby(map.results)])), inputs)


@folds(For)
def loop(op: For, constants: Constants) -> Folded:
    """Simplifies the bounds. A loop that never runs, or that only passes values on, gives those values."""
    lower, upper = _simplified_bound(op.lower_bound, greatest=True), _simplified_bound(op.upper_bound, greatest=False)
    changed = lower.map is not op.lower_map or upper.map is not op.upper_map
    if lower.map is not op.lower_map:
        op.lower_bound = lower
    if upper.map is not op.upper_map:
        op.upper_bound = upper
    return _results_without_running(op) or changed


def _results_without_running(op: For) -> Sequence[Value] | None:
    count, body = op.constant_trip_count, op.body.entry
    if count == 0:
        return op.inits
    if body.first is not body.last or op.induction_variable in op.yielded:
        return None
    initial: dict[Value, Value] = dict(zip(op.iter_args, op.inits, strict=True))
    changing = [value for value, argument in zip(op.yielded, op.iter_args, strict=True) if value is not argument]
    if changing and (count is None or (count > 1 and any(value in initial for value in changing))):
        return None
    return [initial.get(value, value) for value in op.yielded]


@folds(Parallel)
def parallel_loop(op: Parallel, constants: Constants) -> Folded:
    """Simplifies the bounds."""
    before = op.lower_map, op.upper_map, op.inputs
    op.set_bounds(Bound(*compose(*op.all_lower)), Bound(*compose(*op.all_upper)))
    return before != (op.lower_map, op.upper_map, op.inputs)


@folds(If)
def condition(op: If, constants: Constants) -> Folded:
    """Simplifies the set."""
    set, inputs = op.condition, list(op.inputs)
    if any(value.defined_by(Apply) for value in inputs):
        map, inputs = compose(AffineMap(set.dim_count, set.symbol_count, set.results), inputs)
        set = set.replace(dim_count=map.dim_count, symbol_count=map.symbol_count, results=map.results)
    set, inputs = canonicalize_inputs(set, inputs)
    if set is op.condition and tuple(inputs) == op.inputs:
        return None
    op.condition, op.inputs = set, inputs
    return IN_PLACE


@folds(Load)
def load(op: Load, constants: Constants) -> Folded:
    """An element of a constant global is a constant."""
    if bypass_casts(op):
        return IN_PLACE
    if (contents := constant_contents(op.memref)) is None or contents.type.element is not contents.number_type:
        return None
    if contents.is_splat:
        return contents.splat
    position = row_major_position([result.constant for result in op.map.results], contents.type.shape)
    return None if position is None else element_at(contents, position)


@folds(Store)
def store(op: Store, constants: Constants) -> Folded:
    """store(v, cast(m))  ->  store(v, m)"""
    return bypass_casts(op, op.value)


@folds(Prefetch, Dma)
def access_through_cast(op: Op, constants: Constants) -> Folded:
    """op(cast(m))  ->  op(m)"""
    return bypass_casts(op)
