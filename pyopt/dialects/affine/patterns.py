"""The canonical forms of affine ops, except those that have a basis."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.affine.access import Access, Prefetch
from pyopt.dialects.affine.compose import MAX_COMPOSED_SIZE, InputList, canonicalize_inputs, compose
from pyopt.dialects.affine.control import If
from pyopt.dialects.affine.indexing import Apply, Extremum, MapApplication
from pyopt.dialects.affine.ranges import Ranges
from pyopt.ir.affine.expr import AffineDim, AffineSymbol
from pyopt.ir.affine.map import AffineMap, affine_dims, affine_symbols
from pyopt.ir.affine.simplify import ONE, ZERO, linear_form, simplify
from pyopt.ir.core import Value, types_of
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter


def _replace_map(
    op: MapApplication | Access | Prefetch, map: AffineMap, inputs: Sequence[Value], rewriter: Rewriter
) -> bool:
    others = op.operands[: len(op.operands) - op.map.input_count]
    new = op.create((*others, *inputs), types_of(op.results), op.properties)
    new.map = map
    rewriter.replace_with(op, new)
    return True


@canonical(Extremum)
def extremum_of_one(op: Extremum, rewriter: Rewriter) -> bool:
    """min(a)  ->  a"""
    if len(op.map.results) != 1:
        return False
    rewriter.replace_with(op, Apply(op.map, op.inputs))
    return True


@canonical(Extremum)
def repeated_results(op: Extremum, rewriter: Rewriter) -> bool:
    """min(a, b, a)  ->  min(a, b)"""
    distinct = tuple(dict.fromkeys(op.map.results))
    return distinct != op.map.results and _replace_map(op, op.map.replace(results=distinct), op.inputs, rewriter)


@canonical(Extremum)
def nested_extremum(op: Extremum, rewriter: Rewriter) -> bool:
    """min(min(a, b), c)  ->  min(c, a, b)"""
    inputs, results, nested = InputList.of(op.map, op.inputs), [], []
    for result in op.map.results:
        inner = inputs[result].defined_by(type(op)) if isinstance(result, AffineDim | AffineSymbol) else None
        if inner and len(inner.map.results) < MAX_COMPOSED_SIZE:
            nested.append(inner)
        else:
            results.append(result)
    for inner in nested:
        results += inputs.absorb(inner.map, inner.inputs)
    return bool(nested) and _replace_map(op, *inputs.bind(op.map, results), rewriter)


@canonical(MapApplication, Access, Prefetch)
def compose_map(op: MapApplication | Access | Prefetch, rewriter: Rewriter) -> bool:
    """f(apply g(x))  ->  (f . g)(x), simplified"""
    old = op.indices if isinstance(op, Prefetch) else op.inputs
    map, inputs = canonicalize_inputs(*compose(op.map, old))
    map = Ranges(map, inputs).without_needless_divisions()
    return (map, tuple(inputs)) != (op.map, old) and _replace_map(op, map, inputs, rewriter)


@canonical(Extremum)
def order_results(op: Extremum, rewriter: Rewriter) -> bool:
    """min(s1, s0 + 2, 4)  ->  min(4, s1, s0 + 2): linear results go by their coefficients."""
    terms = (*affine_dims(op.map.dim_count), *affine_symbols(op.map.symbol_count), ONE)
    keys = {}
    for result in op.map.results:
        if (flat := linear_form(result)) is None:
            return False
        keys[result] = [flat.get(term, 0) for term in terms]
    ordered = tuple(sorted(op.map.results, key=keys.__getitem__))
    if ordered == op.map.results:
        return False
    return _replace_map(op, op.map.replace(results=tuple(map(simplify, ordered))), op.inputs, rewriter)


@canonical(If)
def empty_else(op: If, rewriter: Rewriter) -> bool:
    """if c { a } else { }  ->  if c { a }"""
    block = op.else_region.first
    if block is None or block.first is not block.last or op.outputs:
        return False
    with rewriter.modifying(op):
        rewriter.erase_block(block)
    return True


@canonical(If)
def trivial_condition(op: If, rewriter: Rewriter) -> bool:
    """if (0 == 0) { a } else { b }  ->  a,  and with (1 == 0)  ->  b"""
    set = op.condition
    if set.equalities != (True,) or set.results[0] not in (ZERO, ONE):
        return False
    replace_with_region(op, op.then_region if set.results[0] is ZERO else op.else_region, rewriter)
    return True
