"""What the passes that see through views of memrefs share."""

from __future__ import annotations

from pyopt.interfaces.views import ViewLike
from pyopt.ir.core import Op, Value
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet

_MAX_DEPTH_BOTTOM_UP = 16


def resolve_views(root: Op, patterns: PatternSet) -> None:
    """Bottom-up, as in MLIR, each user walks the whole chain of views behind it. So long chains are taken top-down."""
    depths: dict[Value, int] = {}
    for view in root.find_all(ViewLike):
        depths[view.results[0]] = depths.get(view.view_source, 0) + 1
    apply_greedily(root, patterns, top_down=max(depths.values(), default=0) > _MAX_DEPTH_BOTTOM_UP)
