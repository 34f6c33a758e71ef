"""The llvm dialect: LLVM IR as ops."""

from pyopt.dialects.llvm.aggregates import *
from pyopt.dialects.llvm.arithmetic import *
from pyopt.dialects.llvm.attributes import *
from pyopt.dialects.llvm.branches import *
from pyopt.dialects.llvm.calls import *
from pyopt.dialects.llvm.casts import *
from pyopt.dialects.llvm.constants import *
from pyopt.dialects.llvm.constants import materialize_constant
from pyopt.dialects.llvm.coroutines import *
from pyopt.dialects.llvm.debug_info import *
from pyopt.dialects.llvm.functions import *
from pyopt.dialects.llvm.globals import *
from pyopt.dialects.llvm.intrinsics import *
from pyopt.dialects.llvm.math_intrinsics import *
from pyopt.dialects.llvm.memory import *
from pyopt.dialects.llvm.metadata import *
from pyopt.dialects.llvm.parameters import verify_parameter
from pyopt.dialects.llvm.predicated_intrinsics import *
from pyopt.dialects.llvm.target import verify_module_attribute
from pyopt.dialects.llvm.types import *
from pyopt.dialects.llvm.vector_intrinsics import *
from pyopt.ir.dialect import Dialect

Dialect(
    "llvm",
    constant=materialize_constant,
    rewrites=("pyopt.dialects.llvm.folds",),
    keeps_unknown=True,
    verify_attribute=verify_module_attribute,
    verify_parameter=verify_parameter,
)
