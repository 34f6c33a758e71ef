"""What an op can do to memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from pyopt.ir.core import Value

EffectKind = Literal["read", "write", "allocate", "free"]


class Effect(NamedTuple):
    """A "read", "write", "allocate" or "free" of the memory of `value`, or without one of any memory."""

    kind: EffectKind
    #: The memory affected; None for any.
    value: Value | None = None
