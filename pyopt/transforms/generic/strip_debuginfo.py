"""`--strip-debuginfo`: forgets every location."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.passes.declaration import declare_pass


@declare_pass("strip-debuginfo", title="StripDebugInfo", takes_cycles="anywhere")
def strip_debuginfo(root: Op) -> None:
    """Make every location unknown."""
    for op in root.walk():
        op.loc = UNKNOWN_LOCATION
        for argument in [argument for region in op.regions for block in region for argument in block.arguments]:
            argument.location = UNKNOWN_LOCATION
