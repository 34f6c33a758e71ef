"""What the lowerings of TOSA share: types without signs, and ways to emit loop nests on tensors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.dialects.tosa.shapes import shape_of
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.reassociation import Reassociation
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import FloatType, IntegerType, Type
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.targets import TypeConverter
from pyopt.transforms.arith.terms import Formula, Term

#: Computes what the body of a loop nest yields from its arguments.
Body = Callable[..., Term | Sequence[Term]]


def is_unsigned(type: Type) -> bool:
    return isinstance(type.scalar, IntegerType) and type.scalar.signedness == "u"


def signless(type: Type) -> Type:
    element = type.scalar
    return type.with_element(IntegerType(element.width)) if isinstance(element, IntegerType) else type


def is_arithmetic(type: Type) -> bool:
    """Whether the ops of arith take such elements as they are."""
    return isinstance(type.scalar, FloatType) or (isinstance(type.scalar, IntegerType) and not type.scalar.signedness)


def are_ranked(op: Op) -> bool:
    return all(
        shape_of(value) is not None for value in (*op.operands, *op.results) if value.type.scalar is not value.type
    )


def identities(rank: int, count: int) -> list[AffineMap]:
    return [AffineMap.identity(rank)] * count


def clamped(value: Term, low: Term, high: Term, *, unsigned: bool = False) -> Term:
    if value.is_float:
        return value.apply(arith.MinimumF, high).apply(arith.MaximumF, low)
    maximum, minimum = (arith.MaxUI, arith.MinUI) if unsigned else (arith.MaxSI, arith.MinSI)
    return high.apply(minimum, low.apply(maximum, value))


def widened(value: Term, type: Type) -> Term:
    """A float or signed integer as one of `type`, which is at least as wide."""
    return value if value.type is type else value.cast(arith.ExtF if value.is_float else arith.ExtSI, type)


class WithoutSigns(TypeConverter):
    def convert(self, type: Type) -> Type:
        return signless(type)


class TosaRewriter(ConversionRewriter[WithoutSigns]):
    """With `for_running`, the result need not read as MLIR's does: it is chosen to be exact, and then fast."""

    def __init__(self, *, for_running: bool = False) -> None:
        super().__init__(WithoutSigns())
        self.for_running = for_running
        self.formula = Formula(self)

    def materialize(self, inputs: tuple[Value, ...], type: Type, original: Type) -> Value | None:
        return self.emit(tensor.Bitcast(inputs[0], type)) if self.for_running and type.scalar is not type else None

    def term(self, op: Op) -> Term:
        return self.formula.emit(op)

    def number(self, number: float, type: Type) -> Term:
        return self.formula.constant(number, type)

    def size(self, source: Value, axis: int) -> Value:
        return self.emit(tensor.Dim(source, index_value(self, axis)))

    def size_term(self, source: Value, axis: int) -> Term:
        return self.formula.term(self.size(source, axis))

    def open_sizes(self, source: Value, axes: Iterable[int]) -> list[Value]:
        """The sizes along those of `axes` for which the type of `source` has none."""
        return [self.size(source, axis) for axis in axes if tensor.type_of(source).shape[axis] == DYNAMIC]

    def sizes_for(self, type: TensorType, sources: Iterable[tuple[Value, int]]) -> list[Value]:
        """What an empty tensor of `type` needs, given a tensor and its axis for each of its own."""
        return [self.size(*source) for size, source in zip(type.shape, sources, strict=True) if size == DYNAMIC]

    def empty(self, type: Type, sizes: Sequence[Value] = ()) -> Value:
        return self.emit(tensor.Empty(type, sizes))

    def fill(self, destination: Value, number: Term) -> Value:
        return self.emit(linalg.Fill.build([number.value], destination, loc=self.loc))

    def filled(self, type: Type, sizes: Sequence[Value], number: float) -> Value:
        destination = self.empty(type, sizes)
        return self.fill(destination, self.number(number, type.scalar))

    def complete(self, op: linalg.StructuredOp, body: Body) -> Sequence[Value]:
        """Insert `op`, and fill its empty payload."""
        self.insert(op)
        with self.at_end(op.payload):
            yielded = body(*map(self.formula.term, op.payload.arguments))
            self.insert(linalg.Yield([term.value for term in ([yielded] if isinstance(yielded, Term) else yielded)]))
        return op.results

    def parallel(self, inputs: Sequence[Value], output: Value, maps: Sequence[AffineMap], body: Body) -> Value:
        """`maps` are those of the inputs; the loops are the axes of `output`."""
        rank = tensor.type_of(output).rank
        maps = [*maps, AffineMap.identity(rank)]
        return self.complete(linalg.Generic.build(inputs, [output], maps, [linalg.PARALLEL] * rank), body)[0]

    def element(self, source: Value, *indices: Term) -> Term:
        return self.term(tensor.Extract(source, [index.value for index in indices]))

    def expansion(self, source: Value, groups: Reassociation, type: TensorType) -> tensor.ExpandShape:
        """A detached op, whose open sizes follow from those of `source`. Each group may have one."""
        sizes: list[Mixed] = list(type.shape)
        given = sizes_of(self, source) if not type.is_static else []
        for whole, group in zip(given, groups, strict=False):
            if open_axes := [axis for axis in group if type.shape[axis] == DYNAMIC]:
                divisor = math.prod(type.shape[axis] for axis in group if axis not in open_axes)
                sizes[open_axes[0]] = self.fold(arith.DivSI(index_value(self, whole), index_value(self, divisor)))
        return tensor.ExpandShape.build(source, groups, sizes, type)
