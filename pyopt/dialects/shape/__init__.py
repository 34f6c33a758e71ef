"""Those ops of the shape dialect that flatten a tensor of unknown rank. Its other ops count as unregistered."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Result, operand, result
from pyopt.ir.dialect import Dialect

__all__ = ["NumElements", "ShapeOf", "SplitAt"]


class _Query(Op):
    source: Operand = operand()
    result: Result = result()
    syntax = "$source attr-dict `:` type($source) `->` type($result)"
    pure = True


class ShapeOf(_Query, name="shape.shape_of"): ...


class NumElements(_Query, name="shape.num_elements"): ...


class SplitAt(Op, name="shape.split_at"):
    """The sizes before `index`, and those from it on."""

    source: Operand = operand()
    index: Operand = operand()
    head: Result = result()
    tail: Result = result()
    pure = True


Dialect("shape", keeps_unknown=True, verbatim=("!", "#"))
