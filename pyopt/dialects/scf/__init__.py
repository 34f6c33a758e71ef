"""The scf dialect: structured control flow."""

from pyopt.dialects import arith
from pyopt.dialects.scf.branches import *
from pyopt.dialects.scf.loops import *
from pyopt.dialects.scf.parallel import *
from pyopt.ir.dialect import Dialect

Dialect("scf", constant=arith.materialize_constant)
