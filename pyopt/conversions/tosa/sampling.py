"""Lowers the ops that fetch each element from a computed place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked, clamped, identities, is_arithmetic, widened
from pyopt.dialects import arith, linalg, tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import cast_to, size_of
from pyopt.dialects.tosa.base import constant_numbers
from pyopt.dialects.tosa.constants import shape_constant
from pyopt.dialects.tosa.sampling import Scaling
from pyopt.dialects.tosa.shapes import OPEN, are_known, opened
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import I32, INDEX, FloatType, IntegerType
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.terms import Term

patterns = PatternSet()


@patterns(tosa.Reverse)
def lower_reverse(op: tosa.Reverse, b: TosaRewriter) -> bool:
    if not are_ranked(op):
        return False
    type = tensor.type_of(op.input)
    sizes, length = b.open_sizes(op.input, range(type.rank)), b.size_term(op.input, op.axis)

    def source_index(axis: int) -> Term:
        here = b.term(linalg.Index(axis))
        return length - 1 - here if axis == op.axis else here

    mirrored = b.parallel(
        [], b.empty(type, sizes), [], lambda _: b.element(op.input, *map(source_index, range(type.rank)))
    )
    b.replace(op, cast_to(b, mirrored, op.output.type))
    return True


@patterns(tosa.Tile)
def lower_tile(op: tosa.Tile, b: TosaRewriter) -> bool:
    """Each axis gets another before it that counts the copies, and then the two are merged."""
    multiples = constant_numbers(op.multiples)
    if multiples is None or not are_ranked(op):
        return False
    type, wanted = tensor.type_of(op.input), tensor.type_of(op.output).shape
    if b.for_running and OPEN in multiples:
        return False
    shape = [size for pair in zip(opened(multiples), type.shape, strict=True) for size in pair]
    spread = type.with_shape(shape)
    output = b.empty(spread, b.sizes_for(spread, [(op.input, axis // 2) for axis in range(len(shape))]))
    copies = b.parallel([op.input], output, [AffineMap.selecting(range(1, len(shape), 2), len(shape))], lambda x, _: x)
    if wanted.count(DYNAMIC) > 1:
        b.replace(
            op,
            cast_to(b, b.emit(tensor.CollapseShape.build(copies, groups_of_lengths([2] * type.rank))), op.output.type),
        )
    else:
        b.replace_with(op, tosa.Reshape(copies, shape_constant(b, wanted), op.output.type))
    return True


@patterns(tosa.Gather)
def lower_gather(op: tosa.Gather, b: TosaRewriter) -> bool:
    if not are_ranked(op):
        return False
    type, sources = tensor.type_of(op.output), ((op.values, 0), (op.indices, 1), (op.values, 2))
    sizes = [
        index_value(b, size_of(b, *source)) for source, size in zip(sources, type.shape, strict=True) if size == DYNAMIC
    ]

    def fetch(row: Term, _: Term) -> Term:
        return b.element(op.values, b.term(linalg.Index(0)), row.cast(arith.IndexCast, INDEX), b.term(linalg.Index(2)))

    b.replace(op, b.parallel([op.indices], b.empty(type, sizes), [AffineMap.selecting((0, 1), 3)], fetch))
    return True


def _sides(value: Value) -> tuple[int, ...]:
    return tensor.type_of(value).shape[1:3]


def _can_resize(op: tosa.Resize, *, with_open_sides: bool = False) -> bool:
    if not are_ranked(op) or op.scalings is None:
        return False
    source, target = op.input.type.scalar, op.output.type.scalar
    widens = isinstance(source, IntegerType) and isinstance(target, IntegerType) and source.width < target.width
    is_numeric = is_arithmetic(source) and is_arithmetic(target) and (source is target or widens)
    only_copies = source is target and op.mode != "BILINEAR"
    return (is_numeric or only_copies) and (with_open_sides or are_known(*_sides(op.input), *_sides(op.output)))


def _resized_sizes(op: tosa.Resize, b: TosaRewriter) -> list[Value]:
    """The open sizes of the result."""

    def size_along(axis: int) -> Value:
        size = b.size_term(op.input, axis)
        if axis in (0, 3):
            return size.value
        numerator, denominator, offset, border = (op.scalings or [])[axis - 1]
        return (((size - 1) * numerator + (border - offset)).apply(arith.DivSI, denominator) + 1).value

    return [size_along(axis) for axis, size in enumerate(tensor.type_of(op.output).shape) if size == DYNAMIC]


@patterns(tosa.Resize, benefit=3)
def resize_then_stretch(op: tosa.Resize, b: TosaRewriter) -> bool:
    """Along an axis of one element, all results are equal."""
    if not _can_resize(op) or not any(
        old == 1 != new for old, new in zip(_sides(op.input), _sides(op.output), strict=True)
    ):
        return False
    type, kept = tensor.type_of(op.output), [0, *[axis for axis in (1, 2) if _sides(op.input)[axis - 1] != 1], 3]
    thin_type = type.with_shape([size if axis in kept else 1 for axis, size in enumerate(type.shape)])
    thin = b.emit(tosa.Resize(op.input, op.scale, op.offset, op.border, thin_type, op.mode))
    ends = [axis + 1 for axis in kept]
    lengths = [end - start for start, end in zip([0, *ends], ends, strict=False)]
    collapsed = b.emit(tensor.CollapseShape.build(thin, groups_of_lengths(lengths)))
    b.replace(
        op,
        b.parallel([collapsed], b.empty(type, _resized_sizes(op, b)), [AffineMap.selecting(kept, 4)], lambda x, _: x),
    )
    return True


@patterns(tosa.Resize, benefit=2)
def resize_one_pixel(op: tosa.Resize, b: TosaRewriter) -> bool:
    """Integers are interpolated without the division by the scale, which remains as a factor."""
    if not _can_resize(op) or not _sides(op.input) == _sides(op.output) == (1, 1):
        return False
    type = tensor.type_of(op.output)
    if op.input.type is type:
        b.replace(op, op.input)
        return True

    def scale(x: Term, _: Term) -> Term:
        factors = op.scalings if op.mode == "BILINEAR" and x.type is not type.element else None
        x = widened(x, type.element)
        for scaling in factors or ():
            x *= scaling.numerator
        return x

    groups = groups_of_lengths((1, 3))
    flat = b.emit(tensor.CollapseShape.build(op.input, groups))
    output = b.empty(TensorType((type.shape[0], type.shape[3]), type.element), _resized_sizes(op, b))
    b.replace_with(op, b.expansion(b.parallel([flat], output, identities(2, 1), scale), groups, type))
    return True


class _Place(NamedTuple):
    """Where a result lies along one axis: `fraction` of a step beyond `pixel`. For integers a step is `unit`."""

    pixel: Term
    fraction: Term
    unit: Term
    last: Term
    is_single: bool


class _Sampler:
    """Emits the body that computes one element of a resized image."""

    def __init__(self, op: tosa.Resize, b: TosaRewriter) -> None:
        self._op, self._b, self._element = op, b, op.output.type.scalar
        self._is_float = isinstance(self._element, FloatType)
        self._batch, y, x, self._channel = (b.term(linalg.Index(axis)) for axis in range(4))
        self._zero = b.number(0, I32)
        self._no_fraction = b.number(0, self._element) if is_arithmetic(self._element) else self._zero
        sides, scalings = _sides(op.input), op.scalings or []
        lasts = [
            b.size_term(op.input, axis).cast(arith.IndexCast, I32) - 1 if side == DYNAMIC else b.number(side - 1, I32)
            for axis, side in enumerate(sides, 1)
        ]
        positions = [position.cast(arith.IndexCast, I32) for position in (y, x)]
        ratios = [(b.number(each.numerator, I32), b.number(each.denominator, I32)) for each in scalings]
        offsets = [b.number(each.offset, I32) for each in scalings]
        for each in scalings:
            b.number(each.border, I32)
        self._places = [
            _Place(*self._locate(position, unit, step, offset, scaling, side), unit, last, side == 1)
            for position, (unit, step), offset, scaling, side, last in zip(
                positions, ratios, offsets, scalings, sides, lasts, strict=True
            )
        ]

    def _locate(
        self, position: Term, unit: Term, step: Term, offset: Term, scaling: Scaling, side: int
    ) -> tuple[Term, Term]:
        if side == 1:
            return self._zero, self._no_fraction if self._is_float else self._zero
        place = position * step + offset
        if self._is_float:
            index, rest = place.apply(arith.FloorDivSI, unit), place.apply(arith.RemSI, unit)
            return index, rest.cast(arith.SIToFP, self._element) / unit.cast(arith.UIToFP, self._element)
        # Before the first pixel, a division towards zero would extrapolate.
        starts_before = scaling.offset < 0 and self._op.mode == "BILINEAR"
        index = place.apply(arith.FloorDivSI if starts_before else arith.DivSI, unit)
        return index, place - index * unit

    def _fetch(self, row: Term, column: Term) -> Term:
        return self._b.element(self._op.input, self._batch, row, column, self._channel)

    def nearest(self) -> Term:
        one = self._zero.like(1)

        def index_of(place: _Place) -> Term:
            if place.is_single:
                return self._b.number(0, INDEX)
            fraction = place.fraction
            is_nearer_next = (
                fraction.compare("oge", 0.5) if self._is_float else (fraction << one).compare("sge", place.unit)
            )
            index = place.pixel + is_nearer_next.select(one, self._zero)
            return clamped(index, self._zero, place.last).cast(arith.IndexCast, INDEX)

        return widened(self._fetch(*map(index_of, self._places)), self._element)

    def bilinear(self) -> Term:
        one = self._zero.like(1)

        def neighbours(place: _Place) -> list[Term]:
            inside = [clamped(index, self._zero, place.last) for index in (place.pixel, place.pixel + one)]
            return [index.cast(arith.IndexCast, INDEX) for index in inside]

        rows, columns = map(neighbours, self._places)
        corners = [self._fetch(row, column) for row in rows for column in columns]
        y, x = self._places
        if self._is_float:
            whole = corners[0].like(1)
            y, x = y._replace(unit=whole), x._replace(unit=whole)
        else:
            corners = [widened(corner, self._element) for corner in corners]
            across, down, tall, wide = map(self._as_element, (x.fraction, y.fraction, y.unit, x.unit))
            y, x = y._replace(fraction=down, unit=tall), x._replace(fraction=across, unit=wide)
        return self._blend([self._blend(corners[:2], x), self._blend(corners[2:], x)], y)

    def _as_element(self, number: Term) -> Term:
        assert isinstance(self._element, IntegerType)
        return number.cast(arith.TruncI, self._element) if self._element.width < 32 else widened(number, self._element)

    def _blend(self, ends: Sequence[Term], place: _Place) -> Term:
        if place.is_single:
            return ends[0] if self._is_float else ends[0] * place.unit
        rest = place.unit - place.fraction
        return ends[0] * rest + ends[1] * place.fraction


@patterns(tosa.Resize)
def lower_resize(op: tosa.Resize, b: TosaRewriter) -> bool:
    if not _can_resize(op, with_open_sides=b.for_running):
        return False
    sample = _Sampler.bilinear if op.mode == "BILINEAR" else _Sampler.nearest
    b.replace(op, b.parallel([], b.empty(op.output.type, _resized_sizes(op, b)), [], lambda _: sample(_Sampler(op, b))))
    return True
