"""`--lower-quant-ops`: writes out the arithmetic of `quant.qcast` and `quant.dcast`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.conversions.tosa.scalars import saturated
from pyopt.dialects import arith, linalg, math, quant, shape, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.quant.ops import Cast
from pyopt.dialects.quant.types import Scaled
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.mixed import dynamic_part
from pyopt.ir.affine.expr import AffineConstant, AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import DYNAMIC, TensorType, UnrankedTensorType
from pyopt.ir.types import INDEX, IntegerType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.transforms.arith.terms import Formula, Term

_EXTENTS = TensorType((DYNAMIC,), INDEX)
#: Gives a scalar the shape of the values that are being converted.
Spread = Callable[[Term], Term]


class QuantRewriter(ConversionRewriter[TypeConverter]):
    """With `saturates`, a real number becomes the nearest that can be stored. MLIR truncates, and may overflow."""

    def __init__(self, *, saturates: bool = False) -> None:
        super().__init__(TypeConverter())
        self.saturates = saturates
        self.formula = Formula(self)


class _Lowering:
    def __init__(self, op: Cast, type: Scaled, b: QuantRewriter) -> None:
        self._type, self._b, self._quantizes = type, b, isinstance(op, quant.Quantize)
        self._result_element: Type = type.storage.type if self._quantizes else type.expressed

    def _as_real(self, integer: Term) -> Term:
        return integer.cast(arith.SIToFP if self._type.storage.is_signed else arith.UIToFP, self._type.expressed)

    def _convert(self, x: Term, scale: Term, zero_point: Term | None, spread: Spread = lambda term: term) -> Term:
        scale, storage = spread(scale), self._type.storage
        if not self._quantizes:
            real = self._as_real(x)
            return (real - self._as_real(spread(zero_point)) if zero_point else real) * scale
        x /= scale
        if self._b.saturates:
            x = x.apply(math.RoundEven)
        if zero_point:
            x += self._as_real(spread(zero_point))
        if self._b.saturates:
            type = IntegerType(storage.type.width, "" if storage.is_signed else "u")
            return saturated(x, type, storage.least, storage.greatest)
        x = x.cast(arith.FPToSI if storage.is_signed else arith.FPToUI, storage.type)
        if storage.is_whole:
            return x
        least, greatest = map(
            spread, [x.formula.constant(bound, storage.type) for bound in (storage.least, storage.greatest)]
        )
        maximum, minimum = (arith.MaxSI, arith.MinSI) if storage.is_signed else (arith.MaxUI, arith.MinUI)
        return x.apply(maximum, least).apply(minimum, greatest)

    def ranked(self, input: Value, axis: int) -> Value:
        """`axis` is the one along which the scales of a per-axis type lie."""
        type = self._type
        if isinstance(type, quant.Uniform):
            return self._uniformly(input, type)
        rank = tensor.type_of(input).rank
        if isinstance(type, quant.PerAxis):
            row = TensorType((len(type.scales),), type.expressed)
            scales = DenseElementsAttr.of(row, [FloatAttr.of(scale.value, type.expressed) for scale in type.scales])
            zero_points = DenseElementsAttr.of_numbers(row.with_element(type.storage.type), type.zero_points)
            return self._by_table(input, (scales, zero_points), AffineMap.selecting([axis], rank))
        assert isinstance(type, quant.SubChannel)
        blocks = dict(type.blocks)
        places = [AffineDim(each) // blocks[each] if each in blocks else AffineConstant(0) for each in range(rank)]
        return self._by_table(input, (type.scales, type.zero_points), AffineMap(rank, 0, tuple(places)))

    def _uniformly(self, input: Value, type: quant.Uniform) -> Value:
        b = self._b
        scale, zero_point = (
            b.formula.constant(type.scale.value, type.expressed),
            b.formula.constant(type.zero_point, type.storage.type),
        )
        offset = zero_point if type.zero_point else None
        if not isinstance(container := input.type, TensorType):
            return self._convert(b.formula.term(input), scale, offset).value
        if b.saturates:
            return self._each_element(input, (), (), lambda x: self._convert(x, scale, offset))
        sizes = dynamic_part(sizes_of(b, input))

        def spread(scalar: Term) -> Term:
            return b.formula.emit(tensor.Splat(container.with_element(scalar.type), scalar.value, sizes))

        return self._convert(b.formula.term(input), scale, offset, spread).value

    def _by_table(self, input: Value, tables: Sequence[DenseElementsAttr], map: AffineMap) -> Value:
        constants = [self._b.emit(arith.Constant(table)) for table in tables]
        return self._each_element(input, constants, [map] * len(tables), self._convert)

    def _each_element(
        self, input: Value, others: Sequence[Value], maps: Sequence[AffineMap], compute: Callable[..., Term]
    ) -> Value:
        b, rank = self._b, tensor.type_of(input).rank
        output, whole = b.emit(tensor.Empty.build(sizes_of(b, input), self._result_element)), AffineMap.identity(rank)
        nest = b.insert(
            linalg.Generic.build([input, *others], [output], [whole, *maps, whole], [linalg.PARALLEL] * rank)
        )
        with b.at_end(nest.payload):
            b.insert(linalg.Yield([compute(*map(b.formula.term, nest.payload.arguments[:-1])).value]))
        return nest.results[0]

    def unranked(self, input: Value) -> Value:
        """It is flattened: to one axis, or to three of which the middle one has the scales."""
        b, type = self._b, self._type
        extents = b.emit(shape.ShapeOf(input, _EXTENTS))
        if isinstance(type, quant.PerAxis):
            places = index_value(b, type.axis), index_value(b, type.axis + 1)
            before, after = (
                b.emit(
                    shape.NumElements(b.insert(shape.SplitAt(extents, place, _EXTENTS, _EXTENTS)).results[side], INDEX)
                )
                for side, place in enumerate(places)
            )
            sizes, flat_shape = [before, index_value(b, len(type.scales)), after], [DYNAMIC, len(type.scales), DYNAMIC]
        else:
            sizes, flat_shape = [b.emit(shape.NumElements(extents, INDEX))], [DYNAMIC]
        listed = b.emit(tensor.FromElements(sizes, TensorType((len(sizes),), INDEX)))
        flat = b.emit(tensor.Reshape(input, listed, TensorType(tuple(flat_shape), input.type.scalar)))
        return b.emit(tensor.Reshape(self.ranked(flat, 1), extents, UnrankedTensorType(self._result_element)))


patterns = PatternSet()
TARGET = ConversionTarget(legal=[quant.StorageCast, "arith", "linalg", "math", "shape", "tensor"], illegal=["quant"])


@patterns(quant.Quantize, quant.Dequantize)
def lower_cast(op: Cast, b: QuantRewriter) -> bool:
    type, value = op.quantized_type, op.input
    if not isinstance(type, Scaled):
        return False
    if isinstance(op, quant.Dequantize):
        value = b.emit(quant.StorageCast(value, value.type.with_element(type.storage.type)))
    lowering = _Lowering(op, type, b)
    if isinstance(value.type, UnrankedTensorType):
        value = lowering.unranked(value)
    else:
        value = lowering.ranked(value, type.axis if isinstance(type, quant.PerAxis) else 0)
    b.replace(op, b.emit(quant.StorageCast(value, op.result.type)) if isinstance(op, quant.Quantize) else value)
    return True


@declare_pass("lower-quant-ops", title="LowerQuantOps", anchor="func.func")
def lower_quant_ops(root: Op) -> None:
    """Lower quant.qcast and quant.dcast to arithmetic and quant.scast."""
    QuantRewriter().convert(root, patterns, TARGET)
