"""In a *guarded* module a failure is a call of a function that its host supplies, and does not end the process."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm.representations import size
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import llvm
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I64

#: These mark the module: for guards on assertions and allocations, and for those on accesses too.
GUARDED, CHECKED = "pyopt.guarded", "pyopt.checked"
#: Takes a condition, a number for the site that the host fills in, and two numbers for the message.
REQUIRE = "pyopt.require"
#: On such a call: a template for `str.format`.
MESSAGE = "pyopt.message"


def require(b: LLVMRewriter, condition: Value, message: str, *numbers: Value) -> Op:
    """Fail unless `condition` holds. The message has a `{}` for each of the integers."""
    zero = b.constant(0, I64)
    first, second, *_ = *[b.resize(number, I64) for number in numbers], zero, zero
    b.declare(REQUIRE, llvm.FuncType(llvm.VOID, (condition.type, I64, I64, I64)))
    call = b.insert(llvm.Call(REQUIRE, [condition, zero, first, second]))
    return call.with_attributes({MESSAGE: StringAttr(message)})


def check_subscripts(b: LLVMRewriter, buffer: Value, indices: Sequence[Value], unless: Value | None = None) -> None:
    """Require each of these LLVM values to lie in its dimension of the op's operand `buffer`."""
    for dim, index in enumerate(indices):
        extent = b.index(b.memref(buffer).known(size(dim)))
        # As an unsigned number, a negative index is too large.
        is_inside = b.icmp("ult", index, extent)
        message = f"index {{}} is out of bounds for dimension {dim}, of size {{}}"
        require(b, b.emit(llvm.Or(is_inside, unless)) if unless else is_inside, message, index, extent)
