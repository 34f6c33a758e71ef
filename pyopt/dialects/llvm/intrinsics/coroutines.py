"""The intrinsics of coroutines."""

from __future__ import annotations

from pyopt.dialects.llvm.constraints import AnyLLVM, Int32, Pointer, Token
from pyopt.dialects.llvm.intrinsics.general import SIGNATURE, Intrinsic, Query
from pyopt.ir.declare.constraints import Bool
from pyopt.ir.declare.fields import Operand, Result, operand, result


class CoroutineStep(Intrinsic):
    result: Result = result(AnyLLVM, kw_only=True)
    overloaded_arguments = ()


class CoroId(CoroutineStep, name="llvm.intr.coro.id"):
    alignment: Operand = operand(Int32)
    promise: Operand = operand(Pointer)
    coroutine: Operand = operand(Pointer)
    functions: Operand = operand(Pointer)
    syntax = f"$alignment `,` $promise `,` $coroutine `,` $functions {SIGNATURE}"


class CoroBegin(CoroutineStep, name="llvm.intr.coro.begin"):
    identity: Operand = operand(Token)
    memory: Operand = operand(Pointer)
    syntax = f"$identity `,` $memory {SIGNATURE}"


class CoroSave(CoroutineStep, name="llvm.intr.coro.save"):
    handle: Operand = operand(Pointer)
    syntax = f"$handle {SIGNATURE}"


class CoroSuspend(CoroutineStep, name="llvm.intr.coro.suspend"):
    saved: Operand = operand(Token)
    is_final: Operand = operand(Bool)
    syntax = "$saved `,` $is_final attr-dict `:` type($result)"


class CoroEnd(CoroutineStep, name="llvm.intr.coro.end"):
    handle: Operand = operand(Pointer)
    is_unwinding: Operand = operand(Bool)
    returned: Operand = operand(Token)
    syntax = f"$handle `,` $is_unwinding `,` $returned {SIGNATURE}"


class CoroFree(CoroutineStep, name="llvm.intr.coro.free"):
    identity: Operand = operand(Token)
    handle: Operand = operand(Pointer)
    syntax = f"$identity `,` $handle {SIGNATURE}"


class CoroPromise(CoroutineStep, name="llvm.intr.coro.promise"):
    result: Result = result(Pointer, kw_only=True)
    handle: Operand = operand(Pointer)
    alignment: Operand = operand(Int32)
    is_from_promise: Operand = operand(Bool)
    syntax = f"$handle `,` $alignment `,` $is_from_promise {SIGNATURE}"


class CoroResume(Intrinsic, name="llvm.intr.coro.resume"):
    handle: Operand = operand(Pointer)
    syntax = "$handle attr-dict `:` type($handle)"
    overloaded_arguments = ()


class CoroSize(Query, name="llvm.intr.coro.size"): ...


class CoroAlign(Query, name="llvm.intr.coro.align"): ...
