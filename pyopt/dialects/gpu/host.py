"""What the host asks of a device besides launches: memory, copies and waiting."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.gpu.attributes import TOKEN, AsyncToken
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyMemRef, AnyUnrankedMemRef, Index, signless
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalResult,
    Property,
    Result,
    operand,
    operands,
    optional_result,
    prop,
    result,
)
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.declare.rules import Check
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import MemRefType, compatible_shapes
from pyopt.ir.types import Type
from pyopt.ir.values import Value
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef


def parse_async(p: Parser) -> tuple[Type | None, list[ValueRef]]:
    """`async [%token, ...]`, both parts optional."""
    start, is_async = p.position, p.accept_keyword("async")
    if is_async and not p.text.endswith("=", 0, p.end_of_token_before(p.op_start)):
        raise p.error("needs to be named when marked 'async'", start)
    return TOKEN if is_async else None, p.operands("[]") if p.at("[") else []


def async_text(p: Printer, token: object, dependencies: Sequence[Value]) -> str:
    return " ".join(["async"] * bool(token) + [f"[{p.values(dependencies)}]"] * bool(dependencies))


DIRECTIVES["AsyncDependencies"] = Directive(parse_async, lambda p, *parts: p.write(async_text(p, *parts)))
_ASYNC = "custom<AsyncDependencies>(type($token), $dependencies)"


class Asynchronous(Op):
    """Starts once its `dependencies` are done. With a `token` as its last result, the host does not wait for it."""

    dependencies: Operands = operands(AsyncToken, default=(), kw_only=True, name="asyncDependencies")

    @property
    def async_token(self) -> Value | None:
        return self.results[-1] if self.results and self.results[-1].type is TOKEN else None


class Wait(Asynchronous, name="gpu.wait"):
    token: OptionalResult = optional_result(AsyncToken, default=None)
    syntax = f"{_ASYNC} attr-dict"


class Alloc(Asynchronous, name="gpu.alloc"):
    memref: Result = result(AnyMemRef, effect="allocate")
    sizes: Operands = operands(Index, default=())
    symbols: Operands = operands(Index, default=())
    host_shared: Property[bool] = prop(FLAG, default=False, name="hostShared")
    token: OptionalResult = optional_result(AsyncToken, default=None, name="asyncToken")
    syntax = f"""{_ASYNC} (` ` `host_shared` $host_shared^)? ` ` `(` $sizes `)` (`` `[` $symbols^ `]`)?
                 attr-dict `:` type($memref)"""

    def verify(self) -> None:
        type = self.memref.type
        assert isinstance(type, MemRefType)
        if len(self.sizes) != type.dynamic_count:
            raise self.error(f"incorrect number of dynamic sizes, has {len(self.sizes)}, expected {type.dynamic_count}")
        if len(self.symbols) != (type.layout_map.symbol_count if type.layout else 0):
            raise self.error("symbol operand count does not equal memref symbol count")


class Dealloc(Asynchronous, name="gpu.dealloc"):
    memref: Operand = operand(AnyMemRef, effect="free")
    token: OptionalResult = optional_result(AsyncToken, default=None)
    syntax = f"{_ASYNC} $memref attr-dict `:` type($memref)"


class Memcpy(Asynchronous, name="gpu.memcpy"):
    target: Operand = operand(AnyMemRef, effect="write")
    source: Operand = operand(AnyMemRef, effect="read")
    token: OptionalResult = optional_result(AsyncToken, default=None)
    syntax = f"{_ASYNC} $target `,` $source `:` type($target) `,` type($source) attr-dict"

    def verify(self) -> None:
        if self.source.type.scalar is not self.target.type.scalar:
            raise self.error("arguments have incompatible element type")
        if not compatible_shapes(self.source.type, self.target.type):
            raise self.error("arguments have incompatible shape")


class Memset(Asynchronous, name="gpu.memset"):
    target: Operand = operand(AnyMemRef, effect="write")
    value: Operand = operand()
    token: OptionalResult = optional_result(AsyncToken, default=None)
    syntax = f"{_ASYNC} $target `,` $value `:` type($target) `,` type($value) attr-dict"
    rules = (
        Check("all of {dst, value} have same element type", lambda op: op.target.type.scalar is op.value.type.scalar),
    )


class Registration(Op):
    value: Operand = operand(AnyUnrankedMemRef)
    syntax = "$value attr-dict `:` type($value)"


class HostRegister(Registration, name="gpu.host_register"): ...


class HostUnregister(Registration, name="gpu.host_unregister"): ...


class SetDefaultDevice(Op, name="gpu.set_default_device"):
    device: Operand = operand(signless(32))
    syntax = "attr-dict $device"

    def effects(self) -> Sequence[Effect]:
        return [Effect("write")]
