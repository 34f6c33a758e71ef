"""The irdl dialect, in which other dialects are defined. `loading` registers what such a definition says."""

from pyopt.dialects.irdl.constraints import *
from pyopt.dialects.irdl.definitions import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "AllOf", "Any", "AnyOf", "AttributeDefinition", "Attributes", "Base", "CPred", "DialectDefinition", "Is",
    "OperandList", "OperationDefinition", "Parameters", "Parametric", "RegionConstraint", "RegionList", "ResultList",
    "TypeDefinition",
]  # fmt: skip

Dialect("irdl")
