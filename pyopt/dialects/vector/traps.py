"""The vector ops that may reach outside a tensor."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.transfers import Transfer, transferred_type
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.reassociation import shaped_type
from pyopt.interfaces.traps import Trapping


@implements(vector.TransferRead, vector.TransferWrite)
class _Transfer(Trapping[Transfer]):
    def may_trap(self) -> bool:
        op = self.subject
        type = transferred_type(op)
        lanes = list(zip(op.permutation_map.dim_positions, type.shape, op.in_bounds, strict=False))
        lengths = {dim: length for dim, length, _ in lanes}
        masked = {dim for dim, _, is_in_bounds in lanes if not is_in_bounds}
        for dim, (index, extent) in enumerate(zip(op.indices, shaped_type(op.base).shape, strict=True)):
            start = constant_integer(index)
            is_within = start is not None and 0 <= start <= extent - lengths.get(dim, 1) and not type.is_scalable
            if not (is_within or dim in masked):
                return True
        return False
