"""The box of a memref that some iterations of an access reach, and the bytes that a nest touches."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pyopt.analysis.presburger.expressions import Formulas
from pyopt.analysis.presburger.rows import ONE, UndecidedError, added, difference, strongest, without
from pyopt.analysis.presburger.shadows import Extent, bounding_box, extent_of, fold_constants, project_out
from pyopt.analysis.presburger.system import System
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.domains import Domain
from pyopt.dialects.affine.analysis.loops import induction_variables, loop_of
from pyopt.dialects.affine.analysis.touches import subscripts_of
from pyopt.dialects.affine.compose import compose
from pyopt.dialects.affine.validity import is_symbol
from pyopt.dialects.arith import element_bits
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, VectorType
from pyopt.ir.types import FloatType, IntegerType, Type


def element_bytes(element: Type) -> int | None:
    """None unless it is an integer, a float, or a vector of those."""
    count = math.prod(element.shape) if isinstance(element, VectorType) else 1
    scalar = element.scalar
    return -(-element_bits(scalar) * count // 8) if isinstance(scalar, IntegerType | FloatType) else None


def memory_space_of(memref: Value) -> int | None:
    """None if it is not a number."""
    space = type_of(memref).memory_space or IntegerAttr(0)
    return space.value if isinstance(space, IntegerAttr) else None


class Box(NamedTuple):
    """`starts` are expressions whose dimensions are the parameters of a region."""

    shape: tuple[int, ...]
    starts: tuple[AffineExpr, ...]


class MemoryRegion(NamedTuple):
    """The dimensions of `elements` are the numbers of the memref's; its symbols are values of the IR."""

    memref: Value
    elements: System

    @property
    def parameters(self) -> list[Value]:
        return [each for each in self.elements.symbols if isinstance(each, Value)]

    def clipped(self) -> MemoryRegion:
        """Without what lies outside the memref."""
        elements = self.elements.copy()
        _keep_inside(elements, self.memref)
        elements.inequalities = strongest(elements.inequalities)
        return MemoryRegion(self.memref, elements)

    def box(self) -> Box | None:
        """One of a constant shape that holds it."""
        shape, starts, elements = [], [], self.clipped().elements
        formulas = Formulas(elements, elements.symbols)
        formulas.name_quotients()
        for dim, whole in enumerate(type_of(self.memref).shape):
            extent = extent_of(elements, dim)
            start = _start_of(extent, dim, formulas) if extent else None
            if not start and whole == DYNAMIC:
                return None
            shape.append(extent.size if extent and start else whole)
            starts.append(start or ZERO)
        return Box(tuple(shape), tuple(starts))

    def size_in_bytes(self) -> int | None:
        type, box = type_of(self.memref), self.box()
        each = element_bytes(type.element)
        return None if type.layout or not box or not each else math.prod(box.shape) * each

    def united_with(self, other: MemoryRegion) -> MemoryRegion | None:
        box = bounding_box(self.elements, other.elements)
        return MemoryRegion(self.memref, box) if box else None


def _start_of(extent: Extent, dim: int, formulas: Formulas) -> AffineExpr | None:
    """Not simplified, since MLIR's shows in the text as it is."""
    factor, rest = extent.lower[dim], formulas.of(without(extent.lower, dim))
    return (-rest + (factor - 1)) // factor if rest else None


def _keep_inside(elements: System, memref: Value) -> None:
    for dim, size in enumerate(type_of(memref).shape):
        elements.inequalities.append({dim: 1})
        if size != DYNAMIC:
            elements.inequalities.append(added({dim: -1}, {ONE: size - 1}))


def whole_region(memref: Value, parameters: Sequence[Value]) -> MemoryRegion:
    elements = System(range(type_of(memref).rank), parameters)
    _keep_inside(elements, memref)
    return MemoryRegion(memref, elements)


def region_of(
    access: Access, depth: int, *, restrict: Callable[[Domain], None] | None = None, keep_locals: bool = False
) -> MemoryRegion | None:
    """What `access` reaches in one iteration of the `depth` outermost loops; None if that is not linear.

    `restrict` may narrow its iterations.
    """
    outer, rank = induction_variables(access)[:depth], len(access.map.results)
    if not rank:
        return whole_region(access.memref, outer)
    map, inputs = compose(access.map, access.inputs)
    if not all(loop_of(value) or is_symbol(value) for value in inputs):
        return None
    domain = Domain(inputs[: map.dim_count], inputs[map.dim_count :])
    for value in inputs:
        domain.add_range(value)
    try:
        if restrict:
            restrict(domain)
        elements = _reached(access, domain)
        for variable in [each for each in elements.symbols if loop_of(each) and each not in outer]:
            project_out(elements, [variable])
        if not keep_locals:
            project_out(elements, list(elements.locals))
    except UndecidedError:
        return None
    fold_constants(elements, list(elements.symbols))
    elements.inequalities = strongest(elements.inequalities)
    return MemoryRegion(access.memref, elements)


def _reached(access: Access, domain: Domain) -> System:
    rows = subscripts_of(access, domain)
    domain.dims, domain.symbols = list(range(len(rows))), domain.dims + domain.symbols
    for dim, row in enumerate(rows):
        domain.require_zero(difference({dim: 1}, row))
    return domain


def footprint(ops: Iterable[Op]) -> int | None:
    """The bytes of the boxes that `ops` touch by affine subscripts, in one iteration of the loops around them."""
    regions: dict[Value, MemoryRegion] = {}
    for op in ops:
        depth = len(induction_variables(op))
        for access in op.find_all(Access):
            region = region_of(access, depth)
            region = region and region.clipped()
            if region and access.memref in regions:
                region = regions[access.memref].united_with(region)
            if region is None:
                return None
            regions[access.memref] = region
    sizes = [region.size_in_bytes() for region in regions.values()]
    return None if None in sizes else sum(filter(None, sizes))
