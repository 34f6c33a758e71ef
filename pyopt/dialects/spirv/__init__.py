"""The spirv dialect, as far as compute kernels need it."""

from pyopt.dialects.spirv.arithmetic import *
from pyopt.dialects.spirv.composites import *
from pyopt.dialects.spirv.control_flow import *
from pyopt.dialects.spirv.enums import *
from pyopt.dialects.spirv.environment import *
from pyopt.dialects.spirv.environment import verify_discardable, verify_parameter
from pyopt.dialects.spirv.geometry import *
from pyopt.dialects.spirv.groups import *
from pyopt.dialects.spirv.memory import *
from pyopt.dialects.spirv.structure import *
from pyopt.dialects.spirv.types import *
from pyopt.ir.dialect import Dialect

Dialect(
    "spirv",
    keeps_unknown=True,
    verbatim=("!image", "!sampled_image", "!matrix", "!coopmatrix", "#decoration"),
    verify_attribute=verify_discardable,
    verify_parameter=verify_parameter,
)
