"""Finds where a program's time goes, by the ops of its source.

Once its loops have their final form, each nest is made to switch a stopwatch over to itself, and back afterwards.
Code that runs on threads is left alone, so a parallel loop is timed as a whole.
"""

from __future__ import annotations

import ctypes
import time
from collections.abc import Iterator
from functools import cache

from pyopt.conversions.threads import WORKER_ATTRIBUTE
from pyopt.conversions.to_llvm.libraries import read_library
from pyopt.dialects import arith, func, memref, scf
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import Location
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import I64
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass
from pyopt.rewrite.builder import Builder
from pyopt.transforms.kernels.options import KERNEL

ACCOUNTS = "pyopt.accounts"
_SWITCH = "pyopt.switch_account"
# An account is its nanoseconds and its visits. The first instead holds the last switch's time and account.
_LIBRARY = f"""
llvm.mlir.global external @{ACCOUNTS}() : !llvm.array<0 x i64>
llvm.func @clock_gettime(i32, !llvm.ptr) -> i32

func.func private @{_SWITCH}(%account: i64, %visits: i64) {{
  %one = arith.constant 1 : i64
  %billion = arith.constant 1000000000 : i64
  %monotonic = arith.constant {{clock}} : i32
  %reading = llvm.alloca %one x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
  %status = llvm.call @clock_gettime(%monotonic, %reading) : (i32, !llvm.ptr) -> i32
  %time = llvm.load %reading : !llvm.ptr -> !llvm.array<2 x i64>
  %seconds = llvm.extractvalue %time[0] : !llvm.array<2 x i64>
  %nanoseconds = llvm.extractvalue %time[1] : !llvm.array<2 x i64>
  %whole = arith.muli %seconds, %billion : i64
  %now = arith.addi %whole, %nanoseconds : i64
  %accounts = llvm.mlir.addressof @{ACCOUNTS} : !llvm.ptr
  %current = llvm.getelementptr %accounts[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %then = llvm.load %accounts : !llvm.ptr -> i64
  %previous = llvm.load %current : !llvm.ptr -> i64
  %passed = arith.subi %now, %then : i64
  %spent = llvm.getelementptr %accounts[%previous, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i64>
  %count = llvm.getelementptr %accounts[%account, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i64>
  %0 = llvm.atomicrmw add %spent, %passed monotonic : !llvm.ptr, i64
  %1 = llvm.atomicrmw add %count, %visits monotonic : !llvm.ptr, i64
  llvm.store %now, %accounts : i64, !llvm.ptr
  llvm.store %account, %current : i64, !llvm.ptr
  return
}}
"""


class Profile(Instrumentation):
    """Make it before the module is lowered, and let it watch that."""

    def __init__(self, module: Op) -> None:
        #: Ops may share a location, and then one with a body is the likely source of a loop.
        self._names = {op.loc.resolve(): op.name for op in sorted(module.walk(), key=lambda op: bool(op.regions))}
        self._source_loops = {op.loc.resolve() for op in module.walk() if isinstance(op, LoopLike)}
        self._accounts: dict[tuple[Location, str], int] = {}
        self._timed: dict[str, func.Func] = {}
        self._table = (ctypes.c_int64 * 2)()

    @property
    def imports(self) -> dict[str, int]:
        return {ACCOUNTS: ctypes.addressof(self._table)}

    def before_pass(self, step: Pass, op: Op) -> None:
        if step.info.name == "convert-std-to-llvm":
            self._add_switches(op)
            self._table = (ctypes.c_int64 * (2 + 2 * len(self._accounts)))()

    def _add_switches(self, module: Op) -> None:
        symbols = SymbolTables()
        functions = [op for op in module.regions[0].entry if isinstance(op, func.Func) and not op.is_external]
        calls = {each: [symbols.lookup(op, op.callee) for op in each.find_all(func.Call)] for each in functions}

        @cache
        def reached_from(function: func.Func) -> list[func.Func]:
            reached = [function]
            for each in reached:
                reached += [op for op in functions if op in calls[each] and op not in reached]
            return reached

        threaded = {op for each in functions if WORKER_ATTRIBUTE in each.attributes for op in reached_from(each)}
        looping = {each for each in functions if any(map(_takes_time, each.walk()))}
        called = {callee for each in functions for callee in calls[each] if callee is not each}
        # A function without loops may take less than reading the clock does. Its time is its caller's.
        self._timed = {
            each.sym_name: each
            for each in functions
            if each not in threaded
            and KERNEL not in each.attributes
            and (each not in called or looping.intersection(reached_from(each)))
        }
        for function in self._timed.values():
            own = self._account(function, f"@{function.sym_name}, the rest")
            self._switch_within(function, own)
            for block in function.body:
                if block.terminator.return_like:
                    _switch(Builder.preceding(block.terminator), own, visits=0)
            assert function.body.entry.first
            _switch(Builder.preceding(function.body.entry.first), own, visits=1)
        library = read_library(_LIBRARY.replace("{clock}", str(time.CLOCK_MONOTONIC)), "<profile>", module)
        for op in library.regions[0].entry:
            if not symbols.lookup(module, symbol_name(op) or ""):
                module.regions[0].entry.insert(op)

    def _switch_within(self, parent: Op, own: int) -> None:
        latest = own
        for op in [op for region in parent.regions for block in region for op in block]:
            b = Builder.preceding(op)
            if isinstance(op, func.Call) and op.callee in self._timed:
                b.after(op)
                _switch(b, own, visits=0)
            elif self._is_one_piece(op):
                # One op may have become several nests.
                previous, latest = latest, self._account(op, self._names.get(op.loc.resolve(), op.name))
                _switch(b, latest, visits=int(latest != previous))
                b.after(op)
                _switch(b, own, visits=0)
            else:
                self._switch_within(op, own)

    def _is_one_piece(self, op: Op) -> bool:
        """A loop of the source is taken apart if it holds what has a name of its own."""
        if op.loc.resolve() not in self._source_loops or isinstance(op, scf.Parallel):
            return _takes_time(op) or (isinstance(op, func.Call) and self._names.get(op.loc.resolve()) != op.name)
        inner = op.walk()[1:]
        has_calls = any(isinstance(each, func.Call) and each.callee in self._timed for each in inner)
        has_kernels = any(isinstance(each, LoopLike) and each.loc.resolve() not in self._source_loops for each in inner)
        return (_takes_time(op) or isinstance(op, func.Call)) and not (has_calls or has_kernels)

    def _account(self, op: Op, name: str) -> int:
        return self._accounts.setdefault((op.loc.resolve(), name), len(self._accounts) + 1)

    def report(self) -> Iterator[str]:
        """The lines of a table, the longest first."""
        rows = [(self._table[2 * at], self._table[2 * at + 1], loc, name) for (loc, name), at in self._accounts.items()]
        total = sum(row[0] for row in rows) or 1
        yield f"{'ms':>12} {'share':>6} {'runs':>9}  op"
        for spent, visits, loc, name in sorted(rows, key=lambda row: -row[0]):
            if visits or spent:
                place = Diagnostic("note", loc, name).place()
                yield f"{spent / 1e6:12.3f} {spent / total:6.1%} {visits:9}  {place}{name}"
        yield f"{total / 1e6:12.3f} {1:6.0%} {'':9}  in all"


def _takes_time(op: Op) -> bool:
    return isinstance(op, LoopLike | memref.Copy)


def _switch(b: Builder, account: int, *, visits: int) -> None:
    b.insert(func.Call(_SWITCH, [b.emit(arith.Constant.of(number, I64)) for number in (account, visits)], []))
