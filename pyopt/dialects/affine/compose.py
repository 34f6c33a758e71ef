"""Composes maps with the `affine.apply` ops that feed them, and builds index arithmetic in its simplest form."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from pyopt.dialects.affine.indexing import Apply, DelinearizeIndex, Extremum, MapApplication, Max, Min
from pyopt.dialects.affine.validity import is_dim, is_symbol
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineAdd, AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMul, AffineSymbol
from pyopt.ir.affine.map import AffineFunction, AffineMap, affine_dims, affine_symbols
from pyopt.ir.affine.simplify import node_count, simplify_map, summands
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Value
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.folding import fold

FunctionT = TypeVar("FunctionT", bound=AffineFunction)

D0, D1, D2 = affine_dims(3)
S0, S1, S2, S3 = affine_symbols(4)

#: Composition can double a map at each step, so it stops where the map would have more nodes than this.
MAX_COMPOSED_SIZE = 250


class InputList:
    """Collects the dimensions and symbols of a new map."""

    def __init__(self, dims: Sequence[Value] = (), symbols: Sequence[Value] = ()) -> None:
        self.dims, self.symbols = list(dims), list(symbols)

    @staticmethod
    def of(function: AffineFunction, inputs: Sequence[Value]) -> InputList:
        return InputList(inputs[: function.dim_count], inputs[function.dim_count :])

    def __getitem__(self, input: AffineDim | AffineSymbol) -> Value:
        return (self.symbols if input.is_symbolic else self.dims)[input.position]

    def add(self, value: Value, *, symbol: bool, reuse: bool = False) -> AffineExpr:
        values, kind = (self.symbols, AffineSymbol) if symbol else (self.dims, AffineDim)
        if reuse and value in values:
            return kind(values.index(value))
        values.append(value)
        return kind(len(values) - 1)

    def absorb(self, function: AffineFunction, inputs: Sequence[Value]) -> list[AffineExpr]:
        """Add all inputs of `function`, and give its results in terms of their new places."""
        dims = affine_dims(function.dim_count, len(self.dims))
        symbols = affine_symbols(function.symbol_count, len(self.symbols))
        self.dims += inputs[: function.dim_count]
        self.symbols += inputs[function.dim_count :]
        return [result.substitute(dims, symbols) for result in function.results]

    def items(self) -> list[tuple[AffineDim | AffineSymbol, Value]]:
        inputs: list[AffineDim | AffineSymbol] = [*affine_dims(len(self.dims)), *affine_symbols(len(self.symbols))]
        return list(zip(inputs, self.dims + self.symbols, strict=True))

    def bind(self, like: FunctionT, results: Sequence[AffineExpr]) -> tuple[FunctionT, list[Value]]:
        """A map or set with `results` over these inputs, and the inputs."""
        function = type(like)(len(self.dims), len(self.symbols), tuple(results), *like.parameters[3:])
        return function, self.dims + self.symbols

    def rebind(self, function: FunctionT, places: dict[AffineExpr, AffineExpr]) -> tuple[FunctionT, list[Value]]:
        """`function`, with each old input at its place among these."""
        return self.bind(function, [result.rewrite(places.get) for result in function.results])


def _move_inputs(
    function: FunctionT, inputs: Sequence[Value], moves: Callable[[Value], bool], *, to_symbols: bool
) -> tuple[FunctionT, Sequence[Value]]:
    old = InputList.of(function, inputs).items()
    moving = [input for input, value in old if input.is_symbolic != to_symbols and moves(value)]
    if not moving:
        return function, inputs
    new = InputList()
    places: dict[AffineExpr, AffineExpr] = {
        input: new.add(value, symbol=to_symbols if input in moving else input.is_symbolic)
        for input, value in sorted(old, key=lambda item: item[0] in moving)
    }
    return new.rebind(function, places)


def canonicalize_inputs(function: FunctionT, inputs: Sequence[Value]) -> tuple[FunctionT, list[Value]]:
    """Make a symbol of each input that can be one, fold constants in, and drop unused and repeated inputs."""
    function, inputs = _move_inputs(function, inputs, is_symbol, to_symbols=True)
    function, inputs = _move_inputs(function, inputs, lambda v: not is_symbol(v) and is_dim(v), to_symbols=False)
    used = {expr for result in function.results for expr in result.walk()}
    new, places = InputList(), dict[AffineExpr, AffineExpr]()
    for input, value in InputList.of(function, inputs).items():
        if input in used:
            number = constant_integer(value)
            places[input] = (
                new.add(value, symbol=input.is_symbolic, reuse=True) if number is None else AffineConstant(number)
            )
    return new.rebind(function, places)


def compose(map: AffineMap, inputs: Sequence[Value]) -> tuple[AffineMap, list[Value]]:
    """Absorb the `affine.apply` ops behind `inputs`, at any depth, and simplify."""
    if any(isinstance(value.op, Apply | DelinearizeIndex) for value in inputs):
        map, inputs = _absorb_producers(map, inputs)
    map, inputs = canonicalize_inputs(map, inputs)
    return simplify_map(map), inputs


def _absorb_producers(map: AffineMap, values: Sequence[Value]) -> tuple[AffineMap, list[Value]]:
    inputs, results = InputList.of(map, values), list(map.results)
    # Inputs are visited once each, dimensions before symbols, those that absorbing adds included.
    dims_done = symbols_done = 0
    while dims_done + symbols_done < min(len(inputs.dims) + len(inputs.symbols), MAX_COMPOSED_SIZE):
        input: AffineDim | AffineSymbol
        if dims_done < len(inputs.dims):
            input, dims_done = AffineDim(dims_done), dims_done + 1
        else:
            input, symbols_done = AffineSymbol(symbols_done), symbols_done + 1
        producer = inputs[input].op
        if isinstance(producer, Apply):
            growth = node_count(producer.map.results[0]) - 1
            if all(node_count(each) + growth * _occurrences(input, each) <= MAX_COMPOSED_SIZE for each in results):
                (expr,) = inputs.absorb(*canonicalize_inputs(producer.map, producer.inputs))
                change: dict[AffineExpr, AffineExpr] = {input: expr}
                changed = [result.rewrite(change.get) for result in results]
                if not input.is_symbolic or expr.is_symbolic or all(_is_semi_affine(each) for each in changed):
                    results = changed
        elif isinstance(producer, DelinearizeIndex) and inputs[input] is producer.digits[-1]:
            results = _undo_delinearization(producer, results, inputs)
    return inputs.bind(map, results)


def _is_semi_affine(expr: AffineExpr) -> bool:
    """Whether it never multiplies two dimensions or divides by one, which no parser accepts."""
    products = [part for part in expr.walk() if isinstance(part, AffineBinary) and not isinstance(part, AffineAdd)]
    return all(part.rhs.is_symbolic or (isinstance(part, AffineMul) and part.lhs.is_symbolic) for part in products)


def _occurrences(part: AffineExpr, whole: AffineExpr) -> int:
    return list(whole.walk()).count(part)


def _undo_delinearization(op: DelinearizeIndex, results: list[AffineExpr], inputs: InputList) -> list[AffineExpr]:
    """A sum of all digits of an index, each times its stride, is that index."""
    places = {value: input for input, value in inputs.items()}
    if op.dynamic_basis or not all(digit in places for digit in op.digits):
        return results
    sizes = op.static_basis[op.has_outer_bound :]
    terms = [places[digit] * math.prod(sizes[digit.index :]) for digit in op.digits]
    whole = inputs.add(op.linear_index, symbol=any(term.is_symbolic for term in terms))

    def shortened(expr: AffineExpr) -> AffineExpr | None:
        rest = summands(expr) if isinstance(expr, AffineAdd) else []
        if not all(term in rest for term in terms):
            return None
        for term in terms:
            rest.remove(term)
        return sum(rest, start=whole)

    return [result.rewrite(shortened) for result in results]


def _with_numbers(function: AffineMap | AffineExpr, entries: Sequence[Mixed]) -> tuple[AffineMap, list[Value]]:
    if isinstance(function, AffineExpr):
        dim_count = max((expr.position + 1 for expr in function.walk() if isinstance(expr, AffineDim)), default=0)
        function = AffineMap(dim_count, len(entries) - dim_count, (function,))
    old = (*affine_dims(function.dim_count), *affine_symbols(function.symbol_count))
    new = InputList()
    places = {
        input: AffineConstant(entry) if isinstance(entry, int) else new.add(entry, symbol=input.is_symbolic)
        for input, entry in zip(old, entries, strict=True)
    }
    return new.rebind(function, places)


def _folded(b: Builder, op: MapApplication) -> Mixed:
    folded = fold(op)
    replacement = folded[0] if isinstance(folded, Sequence) else None
    if not isinstance(replacement, IntegerAttr | Value):
        return b.emit(op)
    op.erase()
    return replacement.value if isinstance(replacement, IntegerAttr) else replacement


def composed_apply(b: Builder, function: AffineMap | AffineExpr, entries: Sequence[Mixed]) -> Value:
    """An `affine.apply` of `function` composed with those behind `entries`: the dimensions, then the symbols."""
    return b.emit(Apply(*compose(*_with_numbers(function, entries))))


def folded_apply(b: Builder, function: AffineMap | AffineExpr, entries: Sequence[Mixed]) -> Mixed:
    """Like `composed_apply`, but a number or an existing value where that is what it comes to."""
    return _folded(b, Apply(*compose(*_with_numbers(function, entries))))


def _folded_extremum(b: Builder, kind: type[Extremum], map: AffineMap | None, entries: Sequence[Mixed]) -> Mixed:
    map, values = _with_numbers(map or AffineMap.identity(len(entries)), entries)
    prepare = compose if any(isinstance(value.op, Apply) for value in values) else canonicalize_inputs
    inputs = InputList()
    results = [expr for each in map.results for expr in inputs.absorb(*prepare(map.replace(results=(each,)), values))]
    return _folded(b, kind(*canonicalize_inputs(*inputs.bind(map, results))))


def folded_min(b: Builder, entries: Sequence[Mixed], map: AffineMap | None = None) -> Mixed:
    """The least of `entries` or, given a map of them, of its results."""
    return _folded_extremum(b, Min, map, entries)


def folded_max(b: Builder, entries: Sequence[Mixed], map: AffineMap | None = None) -> Mixed:
    return _folded_extremum(b, Max, map, entries)


def difference_of(b: Builder, first: Mixed, second: Mixed) -> Mixed:
    return folded_apply(b, D0 - D1, [first, second])


def folded_results(b: Builder, map: AffineMap, entries: Sequence[Mixed]) -> list[Mixed]:
    """`folded_apply` for each result of `map`."""
    return [folded_apply(b, map.replace(results=(result,)), entries) for result in map.results]


def sum_of(b: Builder, terms: Sequence[Mixed]) -> Mixed:
    first, *others = affine_dims(len(terms))
    return folded_apply(b, AffineMap(len(terms), 0, (sum(others, start=first),)), terms)
