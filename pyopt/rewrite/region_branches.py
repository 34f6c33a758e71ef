"""Rewrites that hold for any op whose regions pass control and values along edges."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Op, Region, Value
from pyopt.rewrite.rewriter import Rewriter


def replace_with_region(op: Op, region: Region, rewriter: Rewriter, arguments: Sequence[Value] = ()) -> None:
    """Replace `op` by the ops of one of its regions, and its results by what the region's one block yields."""
    if region.is_empty:
        rewriter.erase(op)
        return
    terminator = region.entry.terminator
    rewriter.inline_block(region.entry, op, arguments)
    rewriter.replace(op, terminator.operands)
    rewriter.erase(terminator)
