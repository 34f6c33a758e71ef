"""Matrix multiplications whose maps may be replaced, and `linalg.contract`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from pyopt.dialects.linalg.attributes import CAST, PARALLEL, REDUCTION
from pyopt.dialects.linalg.named import WithCustomMaps
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.structured import StructuredOp, shape_of
from pyopt.dialects.linalg.syntax import explaining_errors
from pyopt.interfaces.casts import CastLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.fields import Property, prop
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY
from pyopt.syntax.parser import Parser

_MULTIPLY_ADD_PAIRS = (
    ("arith.mulf", "arith.addf"),
    ("arith.muli", "arith.addi"),
    ("complex.mul", "complex.add"),
    ("arith.andi", "arith.ori"),
)


def multiply_add(b: ScalarBuilder, lhs: Value, rhs: Value, total: Value) -> Value:
    return b.apply("add", total, b.apply("mul", b.convert(lhs, total.type), b.convert(rhs, total.type)))


def iterators_for(output: AffineMap) -> tuple[str, ...]:
    """The loops that the output does not show are the reductions."""
    shown = output.dim_positions
    return tuple([PARALLEL if loop in shown else REDUCTION for loop in range(output.dim_count)])


def _before_casts(value: Value) -> Value:
    # The body is not yet verified, so the casts may form a cycle.
    seen = set()
    while value.op and len(value.op.operands) == 1 and value.op.pure and value not in seen:
        seen.add(value)
        value = value.op.operands[0]
    return value


def _has_multiply_add_body(op: StructuredOp) -> bool:
    if not op.regions[0].has_one_block or len(op.payload.arguments) != 3 or len(op.yielded) != 1:
        return False
    total = _before_casts(op.yielded[0]).op
    terms = [_before_casts(term) for term in total.operands] if total else []
    if total is None or len(terms) != 2 or op.payload.arguments[2] not in terms:
        return False
    terms.remove(op.payload.arguments[2])
    return terms[0].op is not None and (terms[0].op.name, total.name) in _MULTIPLY_ADD_PAIRS


def _unlike_contraction(op: StructuredOp) -> str | None:
    if op.input_count != 2 or len(op.destinations) != 1:
        return "expected op with 2 inputs and 1 output"
    if op.is_all_parallel:
        return "expected at least 1 reduction"
    if not all(map.is_projected_permutation() for map in op.maps):
        return "expected indexing maps to be projected permutations"
    return None if _has_multiply_add_body(op) else "expected add/mul op in the body"


def verify_contraction(op: StructuredOp) -> None:
    if problem := _unlike_contraction(op):
        raise op.plain_error(problem)


def is_contraction(op: StructuredOp) -> bool:
    """Whether it adds up products of its two inputs, with nothing but casts between."""
    if _unlike_contraction(op):
        return False
    products = [inner for inner in op.payload if any(inner.name == name for name, _ in _MULTIPLY_ADD_PAIRS)]
    are_casts = all(
        isinstance(inner, CastLike) for inner in op.payload.without_terminator() if len(inner.operands) == 1
    )
    if not (products and are_casts):
        return False
    return {_before_casts(factor) for factor in products[0].operands} == {*op.payload.arguments[:2]}


class ContractionLoops(NamedTuple):
    """The loops of `C[batch, m, n] += A[batch, m, k] * B[batch, k, n]`."""

    batch: tuple[int, ...]
    m: tuple[int, ...]
    n: tuple[int, ...]
    k: tuple[int, ...]


def contraction_loops(op: StructuredOp) -> ContractionLoops:
    """For an op with two inputs and one output."""
    lhs, rhs, output = ({loop for loop in map.dim_positions if loop is not None} for map in op.maps)
    summed = {loop for loop, iterator in enumerate(op.iterators) if iterator == REDUCTION}
    output -= summed
    roles = lhs & rhs & output, lhs & output - rhs, rhs & output - lhs, lhs & rhs & summed
    return ContractionLoops(*[tuple(sorted(loops)) for loops in roles])


class Contraction(WithCustomMaps):
    cast: Property[str | None] = prop(CAST, default=None)
    arity = 3

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return multiply_add(b, *arguments)

    def verify_interface(self) -> None:
        if self.indexing_maps is None and not self.default_maps:
            raise self.error("requires attribute 'indexing_maps'")
        verify_contraction(self)


def _parse_array_of_maps(p: Parser) -> ArrayAttr:
    """Some ops read their maps as one attribute, which shows in their errors."""
    p.expect("=")
    start, maps = p.position, p.attribute_of(ArrayAttr)
    if not AFFINE_MAP_ARRAY.accepts(maps):
        raise p.error("element of indexing_maps array is not an affine_map", start)
    return maps


class _Matmul(Contraction):
    #: The loops that index each operand unless the maps are replaced. The last loop is the inner product's.
    layout: ClassVar[tuple[tuple[int, ...], ...]]

    @property
    def default_maps(self) -> tuple[AffineMap, ...]:
        return tuple([AffineMap.selecting(loops, max(self.layout[0]) + 1) for loops in self.layout])

    @property
    def iterators(self) -> tuple[str, ...]:
        return iterators_for(self.default_maps[-1])


class Matmul(_Matmul, name="linalg.matmul"):
    layout = ((0, 2), (2, 1), (0, 1))
    parse_maps = staticmethod(_parse_array_of_maps)

    def verify(self) -> None:
        for map, usual in zip(self.maps[:2], self.layout, strict=False):
            loops = map.dim_positions
            if not set(loops) <= set(usual):
                raise self.error("Unexpected dim expression in map result.")
            if len(loops) < 2 and loops != (2,):
                raise self.error("Invalid broadcast requested, should be (d2).")


class _BatchedMatmul(_Matmul):
    def verify(self) -> None:
        if len(self.maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        lhs, rhs, output = (map.dim_positions for map in self.maps)
        self._verify_input(lhs, self.layout[0], broadcasts=((3,), (0, 3), (1, 3)))
        self._verify_input(rhs, self.layout[1], broadcasts=((3,), (0, 3), (3, 2)))
        if len(output) != len(self.layout[2]):
            raise self.error(f"expects {len(self.layout[2])} dims, but got ({len(output)}).")
        if output != self.layout[2]:
            raise self.error("Invalid output map result dimension.")

    def _verify_input(
        self, loops: tuple[int | None, ...], usual: tuple[int, ...], broadcasts: Sequence[tuple[int, ...]]
    ) -> None:
        if not set(loops) <= set(usual):
            raise self.error("Unexpected result dim expression (outside the set of default result dims).")
        if len(loops) < len(usual) and loops not in broadcasts:
            raise self.error("Invalid broadcast requested.")
        if len(loops) == len(usual) and loops[0] != 0:
            raise self.error("Invalid batch dimension expression.")


class BatchMatmul(_BatchedMatmul, name="linalg.batch_matmul"):
    layout = ((0, 1, 3), (0, 3, 2), (0, 1, 2))


class BatchReduceMatmul(_BatchedMatmul, name="linalg.batch_reduce_matmul"):
    layout = ((0, 1, 3), (0, 3, 2), (1, 2))


class Contract(Contraction, name="linalg.contract"):
    @property
    def default_maps(self) -> tuple[AffineMap, ...]:
        return ()

    @property
    def iterators(self) -> tuple[str, ...]:
        return iterators_for(self.maps[-1]) if self.maps else ()

    @classmethod
    def parse(cls, p: Parser) -> Op:
        problem = "expected 'indexing_maps' attribute"
        if not p.accept_keyword("indexing_maps"):
            raise p.error(problem)
        with explaining_errors(p, problem):
            maps = _parse_array_of_maps(p)
        return cls.parse_rest(p, {"indexing_maps": maps})

    def verify(self) -> None:
        for value, map in zip(self.operands, self.maps, strict=False):
            if value.type.scalar is value.type and map.results:
                raise self.plain_error("affine_map specifies shaped access while operand has non-shaped type")
            if len(map.results) != len(shape_of(value)):
                raise self.plain_error("ranks of shaped operand and results of corresponding affine_map differ")
            if map.dim_count != self.maps[0].dim_count:
                raise self.plain_error("iteration spaces of provided affine_maps differ")
        for loop, iterator in enumerate(self.iterators):
            uses = sum(loop in map.dim_positions for map in self.input_maps)
            if iterator == REDUCTION and not uses:
                raise self.plain_error(f"iteration space dim at index {loop} not used to access any operand")
            if iterator == REDUCTION and uses == 1:
                raise self.plain_error(
                    f"iteration space dim at index {loop} is neither a contracting dim nor of parallel iteration type"
                )
