"""Turns a nest like that of a matrix product into a `linalg.generic`, for which there are register tiles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, arith, linalg, memref
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.touches import place_key
from pyopt.dialects.affine.compose import InputList, compose, folded_apply
from pyopt.dialects.affine.validity import is_symbol
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Region, Value
from pyopt.ir.types import NumberType
from pyopt.rewrite.rewriter import Rewriter


class Contraction(NamedTuple):
    nest: Sequence[affine.For]
    #: The loads of other memrefs and, last, the one store; each with the loop that is each of its subscripts.
    operands: dict[Access, tuple[int, ...]]


def as_contraction(nest: Sequence[affine.For]) -> Contraction | None:
    """At least three loops from 0, around scalar ops that combine some elements into one of another memref."""
    ops, variables = nest[-1].body.entry.without_terminator(), [loop.induction_variable for loop in nest]
    if (
        len(nest) < 3
        or not all(map(_counts_to_a_symbol, nest))
        or not (ops and isinstance(store := ops[-1], affine.Store))
    ):
        return None
    operands: dict[Access, tuple[int, ...]] = {}
    for op in ops:
        if isinstance(op, affine.Load) and op.memref is store.memref:
            if place_key(op) != place_key(store):
                return None
        elif isinstance(op, affine.Load) or op is store:
            assert isinstance(op, Access)
            if (loops := _loops_of(op, variables)) is None:
                return None
            operands[op] = loops
        elif not ((op.elementwise or isinstance(op, arith.Constant)) and op.pure and op.is_speculatable()) or any(
            each in variables for each in op.operands
        ):
            return None
    outer_values = [value for op in ops if not isinstance(op, Access) for value in op.operands]
    if any(value.op and value.op.parent in nest[:-1] for value in outer_values) or store.value in variables:
        return None
    is_spanned = {loop for loops in operands.values() for loop in loops} == set(range(len(nest)))
    return (
        Contraction(nest, operands) if is_spanned and len(operands) > 2 and len(operands[store]) < len(nest) else None
    )


def _counts_to_a_symbol(loop: affine.For) -> bool:
    is_plain = not loop.inits and loop.step == 1 and loop.lower_map.single_constant == 0
    return (
        is_plain
        and len(loop.upper_map.results) == 1
        and all(map(is_symbol, loop.upper_inputs))
        and loop.constant_trip_count != 0
    )


def _loops_of(access: Access, variables: Sequence[Value]) -> tuple[int, ...] | None:
    map, values = compose(access.map, access.inputs)
    inputs = InputList.of(map, values)
    subscripts = [inputs[result] if isinstance(result, AffineDim) else None for result in map.results]
    if len(set(subscripts)) < len(subscripts) or not isinstance(type_of(access.memref).element, NumberType):
        return None
    loops = tuple([variables.index(each) for each in subscripts if each and each in variables])
    return loops if len(loops) == len(subscripts) else None


def raise_contraction(contraction: Contraction) -> None:
    nest, operands = contraction
    r = Rewriter.preceding(nest[0])
    sizes = [_size_of(r, loop) for loop in nest]
    *inputs, output = [
        _part_of(r, access.memref, [sizes[loop] for loop in loops]) for access, loops in operands.items()
    ]
    maps = tuple([AffineMap.selecting(loops, len(nest)) for loops in operands.values()])
    *loads, store = operands
    kinds = tuple(["parallel" if loop in operands[store] else "reduction" for loop in range(len(nest))])
    generic = r.insert(linalg.Generic(inputs, [output], [], Region(), maps, kinds))
    *elements, total = r.add_block(generic.body, [each.type.scalar for each in (*inputs, output)]).arguments
    mapping: CloneMap = {load.results[0]: element for load, element in zip(loads, elements, strict=True)}
    for op in nest[-1].body.entry.without_terminator():
        if isinstance(op, affine.Store):
            r.insert(linalg.Yield([mapping.get(op.value, op.value)]))
        elif isinstance(op, affine.Load):
            mapping.setdefault(op.result, total)
        else:
            r.clone(op, mapping)
    r.erase(nest[0])


def _size_of(r: Rewriter, loop: affine.For) -> Mixed:
    end = folded_apply(r, *loop.upper_bound)
    return max(end, 0) if isinstance(end, int) else r.emit(arith.MaxSI(end, index_value(r, 0)))


def _part_of(r: Rewriter, buffer: Value, sizes: Sequence[Mixed]) -> Value:
    if tuple(sizes) == type_of(buffer).shape:
        return buffer
    return r.emit(memref.SubView.build(buffer, [0] * len(sizes), sizes, [1] * len(sizes)))
