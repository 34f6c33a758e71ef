"""Errors, warnings and remarks. An error is raised; the others go to the current handler."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Literal, Self

from pyopt.ir.locations import UNKNOWN_LOCATION, Location

if TYPE_CHECKING:
    from pyopt.ir.core import Op

Severity = Literal["error", "warning", "remark", "note"]

#: While this is true, each diagnostic gets a note with the Python stack that made it.
noting_stacks: ContextVar[bool] = ContextVar("noting_stacks", default=False)


class Diagnostic:
    """A message about a place.

    `advisory` marks what mlir-opt would not say. `--verify-diagnostics` ignores such messages, so that
    tests written for mlir-opt keep passing.
    """

    def __init__(
        self, severity: Severity, loc: Location, message: str, *, advisory: bool = False, op: Op | None = None
    ) -> None:
        self.severity: Severity = severity
        self.loc = loc
        self.message = message
        self.advisory = advisory
        self.op = op
        self.notes: list[Diagnostic] = []
        if noting_stacks.get() and severity != "note":
            from traceback import format_stack

            self.hint(f"diagnostic emitted with trace:\n{''.join(format_stack()[:-1])}")

    def note(self, message: str, loc: Location | None = None) -> Self:
        """Add a note, by default at the same place."""
        self.notes.append(Diagnostic("note", loc or self.loc, message))
        return self

    def hint(self, message: str, loc: Location | None = None) -> Self:
        """Add an advisory note."""
        self.notes.append(Diagnostic("note", loc or self.loc, message, advisory=True))
        return self

    def place(self) -> str:
        """`file:line:column: `"""
        location = self.loc.resolve()
        if place := location.file_location():
            return f"{place.file}:{place.line}:{place.column}: "
        return "<unknown>:0: " if location is UNKNOWN_LOCATION else f"{location}: "

    def __str__(self) -> str:
        return "\n".join(f"{each.place()}{each.severity}: {each.message}" for each in (self, *self.notes))


class CompileError(Exception):
    """The input cannot be read, verified or transformed. `diagnostics` holds one error or more."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def note(self, message: str, loc: Location | None = None) -> Self:
        """Add a note, by default at the error's place."""
        self.diagnostics[-1].note(message, loc)
        return self

    def hint(self, message: str, loc: Location | None = None) -> Self:
        """Add advice: a note that `--verify-diagnostics` does not ask to be expected."""
        self.diagnostics[-1].hint(message, loc)
        return self

    def followed_by(self, *others: CompileError) -> CompileError:
        return CompileError(*[diagnostic for error in (self, *others) for diagnostic in error.diagnostics])

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error_at(loc: Location, message: str) -> CompileError:
    return CompileError(Diagnostic("error", loc, message))


def _print_to_stderr(diagnostic: Diagnostic) -> None:
    print(diagnostic, file=sys.stderr)


_handler: ContextVar[Callable[[Diagnostic], None]] = ContextVar("handler", default=_print_to_stderr)


def report(diagnostic: Diagnostic) -> None:
    """Deliver a warning or remark."""
    _handler.get()(diagnostic)


@contextmanager
def reporting_to(handler: Callable[[Diagnostic], None]) -> Iterator[None]:
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)
