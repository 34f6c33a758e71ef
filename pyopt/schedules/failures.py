"""The two ways in which a step fails. A plain `CompileError` ends the script, and may leave the payload broken."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.rewrite.outcomes import Declined

T = TypeVar("T")

#: What a handle stands for is a list of these.
Payload = Op | Value | Attribute
#: A list for each result of a step.
Outputs = Sequence[Sequence[Payload]]


class SilenceableError(CompileError):
    """The payload is still valid, so an enclosing step may go on. `outputs` are those that were made all the same."""

    outputs: Outputs = ()


def silenceable(op: Op, message: str) -> SilenceableError:
    return SilenceableError(Diagnostic("error", op.loc, message))


def joined(errors: Iterable[CompileError]) -> SilenceableError:
    return SilenceableError(*[diagnostic for error in errors for diagnostic in error.diagnostics])


def unless_declined(outcome: T | Declined, error: CompileError) -> T:
    """What a transformation made. If it declined, raises `error`, which MLIR words, with the reason as advice."""
    if isinstance(outcome, Declined):
        raise error.hint(outcome.reason)
    return outcome


def applied(outcome: T | Declined, step: Op, target: Op) -> T:
    """`unless_declined`, with the usual words."""
    error = silenceable(step, f"{step.name} failed to apply").note("when applied to this op", target.loc)
    return unless_declined(outcome, error)


def surely_applied(outcome: T | Declined, step: Op, target: Op) -> T:
    return unless_declined(
        outcome, step.plain_error("failed to apply").note("attempted to apply to this op", target.loc)
    )
