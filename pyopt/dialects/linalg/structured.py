"""What all structured ops share: a loop nest, a map from its loops to each operand, and a scalar body."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.interfaces.destination import DestinationStyle, is_buffer, is_tensor
from pyopt.ir.affine.expr import AffineConstant, AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.declare import constraints
from pyopt.ir.declare.fields import Operands, Property, Result, inferred, operands, prop
from pyopt.ir.declare.kinds import INT64
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC, MemRefType, TensorType, UnrankedType
from pyopt.ir.types import Type


def shape_of(value: Value) -> tuple[int, ...]:
    """The shape that an indexing map indexes. A vector counts as one element."""
    return value.type.shape if isinstance(value.type, TensorType | MemRefType) else ()


def element_of(value: Value) -> Type:
    """The type in which the body sees an operand."""
    return value.type.scalar if is_tensor(value.type) or is_buffer(value.type) else value.type


def tensor_types(outputs: Sequence[Value]) -> list[Type]:
    """The result types of a structured op with these outputs."""
    return [value.type for value in outputs if isinstance(value.type, TensorType)]


class StructuredOp(DestinationStyle):
    """Its operands are the inputs and then the destinations; `maps` and the body's arguments follow that order."""

    single_block = recursive_effects = True
    implicit_terminator = "linalg.yield"

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        raise NotImplementedError

    @property
    def iterators(self) -> tuple[str, ...]:
        """`PARALLEL` or `REDUCTION` for each loop."""
        raise NotImplementedError

    @property
    def input_count(self) -> int:
        return len(self.operands) - 1

    @property
    def destination_positions(self) -> range:
        return range(self.input_count, len(self.operands))

    @property
    def input_values(self) -> tuple[Value, ...]:
        return self.operands[: self.input_count]

    @property
    def input_maps(self) -> tuple[AffineMap, ...]:
        return self.maps[: self.input_count]

    @property
    def destination_maps(self) -> tuple[AffineMap, ...]:
        return self.maps[self.input_count :]

    @property
    def payload(self) -> Block:
        return self.regions[0].entry

    @property
    def yielded(self) -> tuple[Value, ...]:
        return self.payload.terminator.operands

    @property
    def is_all_parallel(self) -> bool:
        return REDUCTION not in self.iterators

    @property
    def index_ops(self) -> list[Index]:
        return [op for op in self.payload if isinstance(op, Index)]

    def reads(self, position: int) -> bool:
        """Whether the body uses the elements of this operand."""
        return bool(self.payload.arguments[position].uses)

    def overwrites(self, position: int) -> bool:
        """Whether the loops reach every element of this operand."""
        map, shape = self.maps[position], shape_of(self.operands[position])
        loops = [loop for loop, size in zip(map.dim_positions, shape, strict=True) if loop is not None or size != 1]
        return None not in loops and len(set(loops)) == len(loops)

    def loop_sources(self) -> list[tuple[int, int]]:
        """For each loop, the position of the first operand, and the dimension, whose size is its trip count."""
        found: dict[int | None, tuple[int, int]] = {}
        for position, map in enumerate(self.maps):
            for dim, loop in enumerate(map.dim_positions):
                found.setdefault(loop, (position, dim))
        return [found[loop] for loop in range(self.maps[0].dim_count)] if self.operands else []

    def static_trip_counts(self) -> list[int]:
        return [shape_of(self.operands[position])[dim] for position, dim in self.loop_sources()]

    def effects(self) -> Sequence[Effect]:
        found = []
        for position, value in enumerate(self.operands):
            if is_buffer(value.type):
                found += [Effect("read", value)] * self.reads(position)
                found += [Effect("write", value)] * (position >= self.input_count)
        return found

    def is_speculatable(self) -> bool:
        return self.is_on_tensors and all(op.is_speculatable() for op in self.payload)

    def verify_regions(self) -> None:
        self.verify_destinations()
        if self.operands and not (self.is_on_tensors or self.is_on_buffers):
            raise self.error("expected to have pure tensor or buffer semantics")
        self._verify_maps()
        self._verify_bounds()
        for position, map in enumerate(self.maps):
            if map.dim_count != len(self.iterators):
                expected = f"to have {len(self.iterators)} dim(s) to match the number of loops"
                raise self.error(f"expected indexing_map #{position} {expected}")
        if self.iterators and not self.operands:
            raise self.error("has loops, but no operand to give their sizes")
        self._verify_payload()

    def _verify_maps(self) -> None:
        maps = self.maps
        if len(maps) != len(self.operands):
            raise self.error(
                f"expected the number of indexing_map ({len(maps)}) "
                f"to be equal to the number of input/output operands ({len(self.operands)})"
            )
        for position, (value, map) in enumerate(zip(self.operands, maps, strict=True)):
            if map.symbol_count:
                raise self.error(f"unexpected symbols in indexing_map #{position}")
            if isinstance(value.type, UnrankedType):
                raise self.error(f"operand #{position} must have a rank, but got '{value.type}'")
            if len(map.results) != (rank := len(shape_of(value))):
                expected = f"to match the result rank of indexing_map ({len(map.results)})"
                raise self.error(f"expected operand #{position} rank ({rank}) {expected}")
        results = tuple([result for map in maps for result in map.results])
        joined = AffineMap(max((map.dim_count for map in maps), default=0), 0, results)
        if joined.inverse_permutation() is None:
            raise self.error(f"invalid indexing maps are non-invertible: ({joined.spell_bare()})")

    def _verify_bounds(self) -> None:
        """Compare the first and the last iteration with the static sizes."""
        counts = self.static_trip_counts()
        if DYNAMIC in counts:
            return
        first, last = [AffineConstant(0)] * len(counts), [AffineConstant(count - 1) for count in counts]
        for position, (value, map) in enumerate(zip(self.operands, self.maps, strict=True)):
            for dim, (size, index) in enumerate(zip(shape_of(value), map.results, strict=True)):
                start, end = index.substitute(first).constant, index.substitute(last).constant
                if size in (0, DYNAMIC) or start is None or end is None:
                    continue
                if min(start, end) < 0:
                    raise self.error(f"unexpected result less than 0 at expression #{dim} in {map.spell_bare()}")
                needed, is_exact = max(start, end) + 1, isinstance(index, AffineDim)
                if needed > size or (is_exact and needed < size):
                    raise self.error(
                        f"inferred input/output operand #{position} has shape's dimension #{dim} "
                        f"to be {'' if is_exact else 'greater than or equal to '}{needed}, but found {size}"
                    )

    def _verify_payload(self) -> None:
        if not self.regions[0].has_one_block:
            raise self.error("expects to have 1 region with 1 block")
        if len(self.payload.arguments) != len(self.operands):
            raise self.error(
                "expected as many non-induction variable region arguments as the number of input/output operands"
            )
        for argument, value in zip(self.payload.arguments, self.operands, strict=True):
            if argument.type is not element_of(value):
                raise self.error(
                    f"expected type of bb argument #{argument.index} ('{argument.type}') "
                    f"to match element or self type of the corresponding operand ('{element_of(value)}')"
                )


class Yield(Op, name="linalg.yield"):
    values: Operands = operands(default=())
    syntax = "($values^)? attr-dict (`:` type($values)^)?"
    pure = terminator = return_like = True

    def verify(self) -> None:
        parent = self.parent
        if parent is None or len(parent.regions) != 1:
            raise self.error("expected single non-empty parent region")
        if not isinstance(parent, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        if len(self.values) != len(parent.destinations):
            raise self.error(
                f"expected number of yield values ({len(self.values)}) to match the number of "
                f"inits / outs operands of the enclosing LinalgOp ({len(parent.destinations)})"
            )
        for number, (value, destination) in enumerate(zip(self.values, parent.destinations, strict=True), 1):
            if value.type is not element_of(destination):
                raise self.error(
                    f"type of yield operand {number} ('{value.type}') doesn't match "
                    f"the element type of the enclosing linalg.generic op ('{element_of(destination)}')"
                )


class Index(Op, name="linalg.index"):
    """The induction variable of one loop of the enclosing op."""

    dim: Property[int] = prop(INT64.at_least(0))
    result: Result = inferred(constraints.Index)
    syntax = "$dim attr-dict `:` type($result)"
    pure = True

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        if self.dim >= (count := len(parent.iterators)):
            raise self.error(
                f"expected dim ({self.dim}) to be lower than the number of loops ({count}) of the enclosing LinalgOp"
            )
