"""Checks attributes and types against irdl's constraints."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pyopt.dialects.irdl.constraints import AllOf, AnyOf, Base, Is, Parametric
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, TypeAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.dialect import DialectValue
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, DenseStringsAttr
from pyopt.ir.shaped import MemRefType, StridedLayout, TensorType, UnrankedMemRefType
from pyopt.ir.types import FloatType
from pyopt.support.interning import Interned

#: MLIR's names for the builtin kinds, where they do not follow from the name of the class.
_BUILTIN_NAMES: dict[type, str] = {
    AffineMap: "affine_map",
    DenseElementsAttr: "dense_int_or_fp_elements",
    DenseResourceAttr: "dense_resource_elements",
    DenseStringsAttr: "dense_string_elements",
    MemRefType: "memref",
    StridedLayout: "strided_layout",
    TensorType: "tensor",
    UnrankedMemRefType: "unranked_memref",
}


def kind_name(value: Interned) -> str:
    """Such as `builtin.integer`."""
    if isinstance(value, DialectValue):
        return value.name
    if isinstance(value, FloatType):
        return f"builtin.{value}"
    stem = re.sub(r"(Type|Attr)$", "", type(value).__name__)
    return "builtin." + _BUILTIN_NAMES.get(type(value), re.sub(r"(?<=.)(?=[A-Z])", "_", stem).lower())


class Defined(DialectValue):
    """A type or attribute that irdl has defined."""

    arguments: tuple[Attribute, ...] = ()


class Bindings:
    """What each variable has matched so far, in one op, type or attribute. Its methods give the problem, if any."""

    def __init__(self, bases: Mapping[Op, str]) -> None:
        """`bases` has the name, with its `!` or `#`, to which each `irdl.base` and `irdl.parametric` refers."""
        self._bases = bases
        self._bound: dict[Value, Attribute] = {}
        #: Choices share variables, so without this each level of them would double the work.
        self._failed: set[tuple[object, ...]] = set()

    def match_all(self, variables: Sequence[Value], attributes: Sequence[Attribute]) -> str | None:
        return next(filter(None, map(self.match, variables, attributes)), None)

    def match(self, variable: Value, attribute: Attribute) -> str | None:
        if variable in self._bound:
            return _unless_equal(self._bound[variable], attribute)
        problem = self._problem(variable.op, attribute)
        if problem is None:
            self._bound[variable] = attribute
        return problem

    def _problem(self, constraint: Op | None, attribute: Attribute) -> str | None:
        if isinstance(constraint, Is):
            return _unless_equal(constraint.expected, attribute)
        if isinstance(constraint, AllOf):
            return self.match_all(constraint.args, [attribute] * len(constraint.args))
        if isinstance(constraint, AnyOf):
            is_met = any(self._try(choice, attribute) for choice in constraint.args)
            return None if is_met else f"'{attribute}' does not satisfy the constraint"
        if isinstance(constraint, Base | Parametric):
            return self._problem_with_base(constraint, attribute)
        return None

    def _try(self, variable: Value, attribute: Attribute) -> bool:
        """A choice that fails binds nothing."""
        earlier = dict(self._bound)
        attempt = (variable, attribute, *earlier.items())
        if attempt in self._failed or self.match(variable, attribute):
            self._failed.add(attempt)
            self._bound = earlier
            return False
        return True

    def _problem_with_base(self, constraint: Base | Parametric, attribute: Attribute) -> str | None:
        sigil, name = self._bases[constraint][0], self._bases[constraint][1:]
        value: Interned = attribute
        if sigil == "!":
            if not isinstance(attribute, TypeAttr):
                return f"expected type, got attribute '{attribute}"
            value = attribute.value
        if kind_name(value) != name:
            found = kind_name(value) if isinstance(constraint, Base) else attribute
            return f"expected base {'type' if sigil == '!' else 'attribute'} '{name}' but got '{found}'"
        if isinstance(constraint, Base):
            return None
        assert isinstance(value, Defined)
        if len(value.arguments) != len(constraint.args):
            return f"attribute '{name}' expects {len(value.arguments)} parameters but got {len(constraint.args)}"
        return self.match_all(constraint.args, value.arguments)


def _unless_equal(expected: Attribute, attribute: Attribute) -> str | None:
    return None if attribute is expected else f"expected '{expected}' but got '{attribute}'"
