"""What the ops that ask for the size of a memref or tensor have in common."""

from __future__ import annotations

from collections.abc import Sized

from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import Operand, Result, inferred, operand
from pyopt.ir.shaped import ShapedType


class DimLike(Op):
    """The size of dimension `index` of `source`. A subclass narrows `source` by declaring it again."""

    source: Operand = operand()
    index: Operand = operand(Index)
    result: Result = inferred(Index)
    syntax = "attr-dict $source `,` $index `:` type($source)"
    pure = True

    def dim_for(self, index: Attribute | None) -> int | None:
        """The dimension for a value of `index`, if that is a number within the known rank of `source`."""
        rank = self.source.type.rank if isinstance(self.source.type, ShapedType) else 0
        return index.signed if isinstance(index, IntegerAttr) and 0 <= index.signed < rank else None

    @property
    def known_dim(self) -> int | None:
        return self.dim_for(constant_of(self.index))

    def is_speculatable(self) -> bool:
        return self.known_dim is not None

    def result_name(self, index: int) -> str:
        return "dim"


def verify_dynamic_sizes(op: Op, type: ShapedType, sizes: Sized) -> None:
    """Check that there is a size for each dynamic dimension."""
    if len(sizes) != type.dynamic_count:
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {type.dynamic_count}")
