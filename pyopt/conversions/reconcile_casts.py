"""`--reconcile-unrealized-casts`"""

from __future__ import annotations

from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.casts import reconcile_casts


@declare_pass("reconcile-unrealized-casts", title="ReconcileUnrealizedCastsPass")
def reconcile_unrealized_casts(root: Op) -> None:
    """Remove the unrealized casts that cancel out."""
    reconcile_casts(root.find_all(UnrealizedCast))
