"""`--reconcile-unrealized-casts`"""

from __future__ import annotations

from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.rewrite.casts import reconcile_casts


def reconcile_unrealized_casts(root: Op) -> None:
    reconcile_casts(root.find_all(UnrealizedCast))
