"""The emitc dialect: the expressions, statements and declarations of C and C++."""

from pyopt.dialects.emitc.control import *
from pyopt.dialects.emitc.declarations import *
from pyopt.dialects.emitc.operators import *
from pyopt.dialects.emitc.operators import Constant
from pyopt.dialects.emitc.places import *
from pyopt.dialects.emitc.types import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Add", "AddressOf", "Apply", "ArrayType", "Assign", "BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor",
    "CExpression", "Call", "CallOpaque", "Cast", "Class", "Cmp", "Conditional", "Constant", "DeclareFunc", "Declared",
    "Dereference", "Div", "Do", "Expression", "Field", "File", "For", "Func", "GetField", "GetGlobal", "Global", "If",
    "Include", "LValueType", "LeftShift", "Literal", "Load", "LogicalAnd", "LogicalNot", "LogicalOr", "Member",
    "MemberOfPointer", "Mul", "OpaqueAttr", "OpaqueType", "Operator", "POINTER_WIDE", "PTRDIFF_T", "PointerType",
    "PtrDiffType", "Rem", "Return", "RightShift", "SIZE_T", "SSIZE_T", "SignedSizeType", "SizeType", "Sub", "Subscript",
    "Switch", "UNINITIALIZED", "UnaryMinus", "UnaryPlus", "Variable", "Verbatim", "Yield", "held_type",
    "is_array_element", "is_float", "is_integer", "is_supported",
]  # fmt: skip

Dialect("emitc", constant=Constant, rewrites=(f"{__name__}.folds",))
