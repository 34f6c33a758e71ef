"""What a region takes from around it."""

from __future__ import annotations

from pyopt.ir.core import Region
from pyopt.ir.values import Value


def captured_values(region: Region) -> list[Value]:
    """Those that it uses and does not define, in MLIR's order: an op's contents come before its own operands."""
    ops = region.walk(post_order=True)
    own = {op.block for op in ops}
    return list({value: None for op in ops for value in op.operands if value.block not in own})
