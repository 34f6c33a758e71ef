"""Turns what would end the host's process into a failure of the call, in a guarded module of the LLVM dialect.

Assertions and allocations have had their guards since they were lowered. Here come those of divisions, of the stack,
of `abort` and its kin, and of threads; then each guard gets the number by which it reports its site.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.analysis.call_graph import CallGraph
from pyopt.backend.failures import RunError, SizeError
from pyopt.backend.hosting.support import GUARDED_FORK_JOIN, RESERVE_STACK
from pyopt.conversions.threads import FORK_JOIN
from pyopt.conversions.to_llvm.guards import GUARDED, MESSAGE, REQUIRE, require
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import llvm
from pyopt.dialects.cf.ops import SIZE_CHECK
from pyopt.dialects.dlti import DataLayout
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import Location
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, I64, IntegerType
from pyopt.support.graphs import nodes_on_cycles

_ENDINGS = ("abort", "exit", "_exit", "_Exit", "quick_exit", "__assert_fail")
_TRAPS = (llvm.Trap, llvm.DebugTrap, llvm.SanitizerTrap, llvm.Unreachable)
#: A function may take this much of the stack without asking. `RESERVE_STACK` leaves several times as much to spare.
_SMALL_FRAME = 1 << 14
# The place of the site's number among the arguments of both kinds of guard.
_SITE = 1


class Site(NamedTuple):
    loc: Location
    message: str
    kind: type[RunError]

    def failure(self, numbers: Sequence[int]) -> RunError:
        return self.kind(Diagnostic("error", self.loc, self.message.format(*numbers)))


def add_guards(module: Op) -> list[Site]:
    """A failure at the first of the sites reports 1."""
    if GUARDED not in module.attributes:
        return []
    b, graph = LLVMRewriter(Options()), CallGraph(module)
    functions = [function for function in module.find_all(llvm.Func) if not function.is_external]
    recursive = nodes_on_cycles(graph.possible_callees(functions))
    for function in functions:
        _guard_stack(b, function, function in recursive)
        for op in function.walk():
            b.loc = op.loc
            b.before(op)
            if isinstance(op, llvm.SDiv | llvm.UDiv | llvm.SRem | llvm.URem):
                _guard_division(b, op)
            elif isinstance(op, _TRAPS):
                require(b, b.constant(0, I1), f"the program reached '{op.name}'")
            elif isinstance(op, llvm.Call) and op.callee in _ENDINGS and not graph.callee_of(op):
                require(b, b.constant(0, I1), f"the program called '{op.callee}'")
            elif isinstance(op, llvm.Call) and op.callee == FORK_JOIN:
                b.call(GUARDED_FORK_JOIN, [b.emit(llvm.AddressOf(FORK_JOIN)), *op.call_operands])
                op.erase()
    return _number_sites(b, module)


def _guard_division(b: LLVMRewriter, op: llvm.IntBinary) -> None:
    """Processors trap on these."""
    element = op.rhs.type.scalar
    assert isinstance(element, IntegerType)
    if known_integer(op.rhs) not in (None, 0, -1):
        return
    require(b, _in_all_lanes(b, _differs(b, op.rhs, 0)), "division by zero")
    if isinstance(op, llvm.SDiv | llvm.SRem):
        fits = b.emit(llvm.Or(_differs(b, op.lhs, -1 << element.width - 1), _differs(b, op.rhs, -1)))
        require(b, _in_all_lanes(b, fits), f"dividing the least {element} by -1 overflows")


def _differs(b: LLVMRewriter, value: Value, number: int) -> Value:
    return b.icmp("ne", value, b.constant(number, value.type))


def _in_all_lanes(b: LLVMRewriter, condition: Value) -> Value:
    return b.emit(llvm.ReduceAnd(condition, I1)) if isinstance(condition.type, VectorType) else condition


def _guard_stack(b: LLVMRewriter, function: llvm.Func, is_recursive: bool) -> None:
    layout, room = DataLayout.at(function), _SMALL_FRAME
    for alloca in function.find_all(llvm.Alloca):
        count, element = known_integer(alloca.count), layout.find(alloca.element_type)
        # Outside the entry block it may be in a loop, and take more of the stack each time.
        if count is not None and element and alloca.block is function.body.entry and 0 <= count * element.size <= room:
            room -= count * element.size
            continue
        b.loc = alloca.loc
        b.before(alloca)
        message = "the stack has no room for {} elements of {} bytes"
        count_of_64_bits = b.resize(alloca.count, I64, signed=False)
        alloca.count = _reserve_stack(b, count_of_64_bits, b.size_in_bytes(alloca.element_type), message)
    if is_recursive:
        b.loc = function.loc
        b.at_start(function.body.entry)
        _reserve_stack(b, b.constant(0, I64), b.constant(0, I64), "the recursion is too deep for the stack")


def _reserve_stack(b: LLVMRewriter, count: Value, size: Value, message: str) -> Value:
    (granted,) = b.call(RESERVE_STACK, [count, b.constant(0, I64), size], I64)
    assert granted.op
    granted.op.set_attribute(MESSAGE, StringAttr(message))
    return granted


def _number_sites(b: LLVMRewriter, module: Op) -> list[Site]:
    sites = []
    for call in module.find_all(llvm.Call):
        message = call.attributes.get(MESSAGE)
        if call.callee in (REQUIRE, RESERVE_STACK) and isinstance(message, StringAttr):
            kind = SizeError if SIZE_CHECK in call.attributes else RunError
            sites.append(Site(call.loc.resolve(), message.value, kind))
            b.before(call)
            call.set_operand(_SITE, b.constant(len(sites), I64))
    return sites
