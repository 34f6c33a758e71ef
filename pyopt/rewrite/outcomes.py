"""A transformation is a function of an op and a rewriter that gives what it made, or why it changed nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

from pyopt.ir.core import OpT
from pyopt.rewrite.rewriter import Rewriter


class Declined(NamedTuple):
    #: A clause about the op, such as "it works on buffers".
    reason: str


def as_pattern(transformation: Callable[[OpT, Rewriter], object]) -> Callable[[OpT, Rewriter], bool]:
    @wraps(transformation)
    def pattern(op: OpT, rewriter: Rewriter) -> bool:
        return not isinstance(transformation(op, rewriter), Declined)

    return pattern
