"""The dlti dialect: attributes that describe a target, above all its data layout."""

from pyopt.dialects.dlti.attributes import *
from pyopt.dialects.dlti.checks import verify_attribute
from pyopt.dialects.dlti.layout import *
from pyopt.ir.dialect import Dialect

__all__: list[str] = []

Dialect("dlti", verify_attribute=verify_attribute)
