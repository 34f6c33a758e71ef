"""What a call of compiled code raises."""

from __future__ import annotations

from pyopt.ir.diagnostics import Diagnostic


class RunError(Exception):
    """Compiled code failed, as in a `cf.assert`, and can be called again. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class SizeError(RunError, ValueError):
    """The sizes or strides of an op's operands do not suit it."""
