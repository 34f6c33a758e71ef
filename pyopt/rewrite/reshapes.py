"""Merges two reshapes in a row, of memrefs or of tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.reassociation import (
    ExpandLike,
    Reassociating,
    Reassociation,
    collapse_after_expand,
    collapsed_shape,
    compose_reassociations,
    expand_after_collapse,
)
from pyopt.ir.core import Op, Value
from pyopt.ir.types import Type


def _rebuilt(like: Reassociating, source: Value, groups: Reassociation, type: Type, sizes: Sequence[Mixed]) -> Op:
    """A reshape of the same kind as `like`. Only an expansion takes `sizes`."""
    op = like.create([source], [type])
    op.reassociation = groups
    if isinstance(op, ExpandLike):
        op.dynamic_output_shape, op.static_output_shape = dynamic_part(sizes), static_part(sizes)
    return op


def merged_reshape(inner: Reassociating, outer: Reassociating, product: Callable[[list[Mixed]], Mixed]) -> Op | None:
    """The one detached reshape that does the work of both, if there is one. `product` multiplies sizes."""
    before, after = inner.source_shape, outer.result_shape
    if len(before) == len(after):
        return None
    shrinks = len(before) > len(after)
    if type(inner) is type(outer):
        groups = compose_reassociations(inner.reassociation, outer.reassociation)
    elif isinstance(inner, ExpandLike):
        groups = collapse_after_expand(inner.reassociation, outer.reassociation, shrinks)
    elif shrinks:
        groups = expand_after_collapse(inner.reassociation, outer.reassociation, before, after)
    else:
        groups = expand_after_collapse(outer.reassociation, inner.reassociation, after, before)
    larger, smaller = (before, after) if shrinks else (after, before)
    if groups is None or collapsed_shape(larger, groups) != smaller:
        return None
    like = outer if isinstance(outer, ExpandLike) != shrinks else inner
    sizes = like.output_shape if isinstance(like, ExpandLike) else []
    if like is inner and not shrinks:
        sizes = [product([sizes[dim] for dim in group]) for group in outer.reassociation]
    return _rebuilt(like, inner.source, groups, outer.results[0].type, sizes)
