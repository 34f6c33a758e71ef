"""pyopt layer.mlir --load-pass-plugin=by_hand.py --schedule-layer"""

from pyopt.dialects import linalg
from pyopt.plugin import Op, register_pass, schedule


@register_pass("schedule-layer")
def schedule_layer(root: Op) -> None:
    """Compute each linalg.generic tile by tile, with its producers, in vectors."""
    for op in root.find_all(linalg.Generic):
        nest = schedule.tile_and_fuse(op, [6, 64], order=[1, 0])
        if isinstance(nest, schedule.Declined):
            raise op.error(f"cannot be tiled: {nest.reason}")
        for part in (*nest.producers, nest.op):
            step = schedule.tile(part, [0, 0, 1]) if isinstance(part, linalg.Matmul) else None
            schedule.vectorize(step.op if isinstance(step, schedule.Nest) else part)
