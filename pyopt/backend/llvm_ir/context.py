"""What the writers of one module share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, ParamSpec, TypeVar

from pyopt.backend.llvm_ir.constants import ConstantWriter
from pyopt.backend.llvm_ir.debug_info import DebugWriter
from pyopt.backend.llvm_ir.metadata import MetadataWriter
from pyopt.backend.llvm_ir.nodes import Nodes
from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.diagnostics import CompileError, error_at

P = ParamSpec("P")
T = TypeVar("T")

#: What the text is for. To be shown, it is all that mlir-translate makes, down to its folds and its order of edges.
#: To be compiled it needs none of that, and has debug information only if it is to be debugged.
Purpose = Literal["show", "compile", "debug"]


def blaming(op: Op, write: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    try:
        return write(*arguments, **named)
    except UntranslatableError as problem:
        raise failure_of(op, str(problem)) from None


def failure_of(op: Op, problem: str) -> CompileError:
    error = error_at(op.loc, problem)
    if isinstance(op, llvm.Constant | llvm.CallIntrinsic):
        return error.followed_by(error_at(op.loc, f"LLVM Translation failed for operation: {op.name}"))
    return error


class ValueNames(dict[Value | Block, str]):
    """A constant is named by its text."""

    def __init__(self, constants: ConstantWriter) -> None:
        self._constants = constants

    def __missing__(self, value: Value | Block) -> str:
        assert isinstance(value, Value) and isinstance(value.op, ConstantLike)
        text = self[value] = blaming(value.op, self._constants.of_op, value.op)
        return text


class Context:
    def __init__(self, module: Op, purpose: Purpose) -> None:
        self.purpose = purpose
        self.functions = {op.sym_name: op for op in module.regions[0].entry if isinstance(op, llvm.Func)}
        self.type = TypeWriter()
        self.constants = ConstantWriter(self.type, self.functions)
        self.nodes = Nodes()
        self.debug = None if purpose == "compile" else DebugWriter(self.nodes)
        self.metadata = MetadataWriter(self.nodes, self.debug)
        #: The text of each op's result that has been computed beforehand.
        self.folded: dict[Value, str] = {}
        #: The declarations of the intrinsics that are called, by name.
        self.intrinsics: dict[str, str] = {}
        self._found: dict[tuple[str, ...], str] = {}

    def declare(self, name: str, result: str, parameters: Sequence[str]) -> str:
        """Gives what a call of the intrinsic has before its arguments."""
        symbol, listed = global_name(name), ", ".join(parameters)
        if name not in self.functions:
            self.intrinsics[name] = f"declare {result} {symbol}({listed})"
        return f"{result} ({listed}) {symbol}" if "..." in parameters else f"{result} {symbol}"

    def declare_any(self, name: str, result: str, arguments: Sequence[str]) -> str:
        """The same for an intrinsic of which pyopt knows nothing: it may be overloaded, or variadic."""
        key = name, result, *arguments
        if key not in self._found:
            from pyopt.backend.llvm_ir.questions import find_intrinsic

            full_name, parameters = find_intrinsic(self.type.definitions, name, result, arguments)
            self._found[key] = self.declare(full_name, result, parameters)
        return self._found[key]
