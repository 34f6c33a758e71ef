"""What a call of compiled code raises."""

from __future__ import annotations

from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import UNKNOWN_LOCATION, FileLocation


class RunError(Exception):
    """Compiled code failed, as in a `cf.assert`, and can be called again. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __reduce__(self) -> tuple[object, ...]:
        """A pool of processes pickles it, and a location is interned in its own process."""
        place = self.diagnostic.loc.resolve().file_location()
        return _unpickled, (type(self), self.diagnostic.message, place and (place.file, place.line, place.column))


class SizeError(RunError, ValueError):
    """The sizes or strides of an op's operands do not suit it."""


def _unpickled(kind: type[RunError], message: str, place: tuple[str, int, int] | None) -> RunError:
    return kind(Diagnostic("error", FileLocation(*place) if place else UNKNOWN_LOCATION, message))
