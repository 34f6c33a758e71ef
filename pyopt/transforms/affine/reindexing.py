"""Lets the accesses to one memref go to another, at subscripts that follow from the old ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.access import Access, Dma, Subscripted
from pyopt.dialects.affine.compose import canonicalize_inputs, compose
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.rewrite.builder import Builder

Reindexable = Access | Dma | affine.Prefetch | memref.Load | memref.Store


def can_reindex(old: Value, user: Op) -> bool:
    """Whether `user` only subscripts `old`, and does not pass it on."""
    is_stored = isinstance(user, affine.Store | memref.Store) and user.value is old
    return isinstance(user, Reindexable) and not is_stored


class Reindexing(NamedTuple):
    """The element `old[i]` becomes `new[leading, map(dims, i)]`."""

    new: Value
    map: AffineMap | None = None
    dims: Sequence[Value] = ()
    leading: Sequence[Value] = ()

    @staticmethod
    def into_box(new: Value, starts: Sequence[AffineExpr], parameters: Sequence[Value]) -> Reindexing:
        """`new` holds the elements from `starts` on, whose dimensions are `parameters`."""
        offsets = tuple([AffineDim(dim) - start for dim, start in enumerate(starts, len(parameters))])
        return Reindexing(new, AffineMap(len(parameters) + len(offsets), 0, offsets), parameters)

    def apply(self, old: Value, users: Iterable[Op]) -> None:
        for user in dict.fromkeys(users):
            b = Builder.preceding(user)
            if isinstance(user, Access):
                user.memref, user.map, user.inputs = self._moved(b, user.place)
            elif isinstance(user, affine.Prefetch):
                user.memref, user.map, user.indices = self._moved(b, Subscripted(old, user.map, user.indices))
            elif isinstance(user, Dma):
                places, rest = user.parts()
                places = [self._moved(b, place) if place.memref is old else place for place in places]
                user.set_operands([*[value for place in places for value in (place.memref, *place.inputs)], *rest])
                for role, place in zip(user.roles, places, strict=True):
                    user.set_attribute(f"{role}_map", place.map)
            else:
                assert isinstance(user, memref.Load | memref.Store)
                _, map, inputs = self._moved(b, Subscripted(old, AffineMap.identity(len(user.indices)), user.indices))
                user.memref, user.indices = (
                    self.new,
                    [b.emit(affine.Apply(map.replace(results=(each,)), inputs)) for each in map.results],
                )

    def _moved(self, b: Builder, place: Subscripted) -> Subscripted:
        """By composing `affine.apply` ops, which gives the inputs the order that they have in MLIR."""
        made: list[Op] = []
        indices = _applied(b, place.map, place.inputs, made)
        if self.map:
            indices = _applied(b, self.map, [*self.dims, *indices], made)
        indices = [*self.leading, *indices]
        map, inputs = canonicalize_inputs(*compose(AffineMap.identity(len(indices)), indices))
        for op in made:
            if op.is_unused and op.results[0] not in inputs:
                op.erase()
        return Subscripted(self.new, map, inputs)


def _applied(b: Builder, map: AffineMap, inputs: Sequence[Value], made: list[Op]) -> list[Value]:
    if map is AffineMap.identity(map.dim_count):
        return list(inputs)
    ops = [b.insert(affine.Apply(map.replace(results=(result,)), inputs)) for result in map.results]
    made += ops
    return [op.result for op in ops]
