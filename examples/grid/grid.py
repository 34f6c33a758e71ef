"""The plug-in: `pyopt --load-dialect-plugin=grid.py --lower-grid`, or `import grid`."""

import grid_lowering
import grid_shapes

from pyopt.plugin import register_pipeline

__all__ = ["grid_lowering", "grid_shapes"]


@register_pipeline("lower-grid")
def lower_grid() -> str:
    """Inline, infer shapes, and lower to Linalg."""
    return "inline, symbol-dce, grid.func(grid-infer-shapes, canonicalize), convert-grid-to-linalg"
