"""Vectors, tensors and memrefs, and the layouts of memrefs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

from pyopt.ir.affine.expr import AffineAdd, AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMul, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.types import Type
from pyopt.support.interning import Speller

#: A size, stride or offset known only at run time. The value shows in generic form, so it is MLIR's.
DYNAMIC = -(1 << 63)


def spell_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def size_product(sizes: Iterable[int]) -> int:
    """The product, where zero wins over `DYNAMIC` and `DYNAMIC` over any other size."""
    sizes = tuple(sizes)
    return DYNAMIC if DYNAMIC in sizes and 0 not in sizes else math.prod(sizes)


class ShapedType(Type):
    """A container of known rank."""

    shape: tuple[int, ...]
    element: Type

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    @property
    def dynamic_count(self) -> int:
        return self.shape.count(DYNAMIC)

    @property
    def element_count(self) -> int:
        return size_product(self.shape)

    @property
    def scalar(self) -> Type:
        return self.element

    def with_element(self, element: Type) -> Self:
        return self.replace(element=element)

    def with_shape(self, shape: Sequence[int]) -> Self:
        return self.replace(shape=tuple(shape))

    def _spell_shape(self, s: Speller) -> str:
        return "".join([f"{spell_size(size)}x" for size in self.shape]) + s.text(self.element)


class UnrankedType(Type):
    """A container whose rank is known only at run time."""

    element: Type

    @property
    def scalar(self) -> Type:
        return self.element

    def with_element(self, element: Type) -> Self:
        return self.replace(element=element)


class VectorType(ShapedType):
    """`vector<4xf32>`"""

    #: A flag for each dimension; left empty, none is scalable.
    scalable: tuple[bool, ...] = ()
    is_memref_element = True

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        shape, element, scalable = parameters
        return shape, element, scalable if any(scalable) else (False,) * len(shape)

    @property
    def is_scalable(self) -> bool:
        return any(self.scalable)

    def spell(self, s: Speller) -> str:
        sizes = zip(self.shape, self.scalable, strict=True)
        shape = "".join([f"[{size}]x" if scalable else f"{size}x" for size, scalable in sizes])
        return f"vector<{shape}{s.text(self.element)}>"


class TensorType(ShapedType):
    """`tensor<2x?xf32>`"""

    encoding: Attribute | None = None

    def spell(self, s: Speller) -> str:
        return f"tensor<{self._spell_shape(s)}{f', {s.text(self.encoding)}' if self.encoding else ''}>"


class UnrankedTensorType(UnrankedType):
    def spell(self, s: Speller) -> str:
        return f"tensor<*x{s.text(self.element)}>"


class StridedLayout(Attribute):
    strides: tuple[int, ...]
    offset: int = 0

    @property
    def is_static(self) -> bool:
        return self.offset != DYNAMIC and DYNAMIC not in self.strides

    def as_map(self) -> AffineMap:
        """The same layout as a map, with a symbol for each dynamic entry, the offset first."""
        symbol_count = 0
        total: AffineExpr = AffineConstant(0)
        for position, entry in enumerate((self.offset, *self.strides), -1):
            factor = AffineSymbol(symbol_count) if entry == DYNAMIC else AffineConstant(entry)
            symbol_count += entry == DYNAMIC
            total = factor if position < 0 else total + AffineDim(position) * factor
        return AffineMap(len(self.strides), symbol_count, (total,))

    def spell(self, s: Speller) -> str:
        offset = f", offset: {spell_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join(map(spell_size, self.strides))}]{offset}>"


class MemRefType(ShapedType):
    """`memref<2x?xf32>`"""

    #: None is the identity layout, and the default memory space.
    layout: StridedLayout | AffineMap | None = None
    memory_space: Attribute | None = None
    is_memref_element = True

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        shape, element, layout, memory_space = parameters
        if isinstance(layout, AffineMap) and layout.is_identity:
            layout = None
        return shape, element, layout, _without_default(memory_space)

    @property
    def layout_map(self) -> AffineMap:
        if isinstance(self.layout, StridedLayout):
            return self.layout.as_map()
        return self.layout or AffineMap.identity(self.rank)

    @property
    def strided(self) -> StridedLayout | None:
        """The layout as strides and an offset, if it has that form."""
        if self.layout is None:
            return StridedLayout(contiguous_strides(self.shape))
        return self.layout if isinstance(self.layout, StridedLayout) else _strides_of_map(self.layout)

    def spell(self, s: Speller) -> str:
        shape = self._spell_shape(s)
        return f"memref<{shape}{_spell_option(s, self.layout)}{_spell_option(s, self.memory_space)}>"


class UnrankedMemRefType(UnrankedType):
    memory_space: Attribute | None = None
    is_memref_element = True

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        return parameters[0], _without_default(parameters[1])

    def spell(self, s: Speller) -> str:
        return f"memref<*x{s.text(self.element)}{_spell_option(s, self.memory_space)}>"


def _without_default(memory_space: Attribute | None) -> Attribute | None:
    return None if isinstance(memory_space, IntegerAttr) and not memory_space.value else memory_space


def _spell_option(s: Speller, option: Attribute | None) -> str:
    return f", {option.spell_briefly(s)}" if option else ""


def contiguous_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """Row-major strides. As in MLIR, those outside an empty dimension count as dynamic."""
    strides, running = [], 1
    for size in reversed(shape):
        strides.append(running)
        running = running * size if size > 0 and running != DYNAMIC and running * size < -DYNAMIC else DYNAMIC
    return tuple(reversed(strides))


def _strides_of_map(layout: AffineMap) -> StridedLayout | None:
    if len(layout.results) != 1:
        return None
    zero = AffineConstant(0)
    # The last entry collects the offset.
    entries: list[AffineExpr] = [zero] * (layout.dim_count + 1)
    pending: list[tuple[AffineExpr, AffineExpr]] = [(layout.results[0], AffineConstant(1))]
    while pending:
        expr, factor = pending.pop()
        if isinstance(expr, AffineDim):
            entries[expr.position] += factor
        elif isinstance(expr, AffineAdd):
            pending += (expr.lhs, factor), (expr.rhs, factor)
        elif isinstance(expr, AffineMul):
            scale, scaled = (expr.lhs, expr.rhs) if expr.lhs.is_symbolic else (expr.rhs, expr.lhs)
            pending.append((scaled, factor * scale))
        elif isinstance(expr, AffineBinary):
            return None
        else:
            entries[-1] += expr * factor
    *strides, offset = (DYNAMIC if entry.constant is None else entry.constant for entry in entries)
    return StridedLayout(tuple(strides), offset)


def compatible_sizes(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether two shapes (or lists of strides) may be equal at run time."""
    return len(first) == len(second) and all(a == b or DYNAMIC in (a, b) for a, b in zip(first, second, strict=True))


def knows_as_much(known: Sequence[int], claimed: Sequence[int]) -> bool:
    """Whether `known` has a number wherever `claimed` has one."""
    return not any(first == DYNAMIC != second for first, second in zip(known, claimed, strict=True))


def compatible_shapes(first: Type, second: Type) -> bool:
    """Whether both are containers whose shapes may be equal at run time, or neither is a container."""
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        return compatible_sizes(first.shape, second.shape)
    return (first.scalar is first) == (second.scalar is second)
