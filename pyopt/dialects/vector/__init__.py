"""The vector dialect: operations on whole vectors of any rank."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.vector.common import *
from pyopt.dialects.vector.elements import *
from pyopt.dialects.vector.masks import *
from pyopt.dialects.vector.memory import *
from pyopt.dialects.vector.reductions import *
from pyopt.dialects.vector.shapes import *
from pyopt.dialects.vector.transfers import *
from pyopt.ir.dialect import Dialect

Dialect("vector", constant=materialize_constant)
