"""Actions are the steps of a transformation that the driver's flags can log, time or skip."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pyopt.ir.core import Op, Region

T = TypeVar("T")


class Action:
    """`tag` names its kind, as in MLIR."""

    def __init__(self, tag: str, description: str, subject: Op | Region) -> None:
        self.tag = tag
        self.description = description
        self.subject = subject


#: Given an action and its work, which it calls unless the action is to be skipped.
ActionHandler = Callable[[Action, Callable[[], None]], None]

action_handler: ContextVar[ActionHandler | None] = ContextVar("action_handler", default=None)


def perform(action: Action, work: Callable[[], T], if_skipped: T) -> T:
    handler = action_handler.get()
    if handler is None:
        return work()
    results = [if_skipped]
    handler(action, lambda: results.append(work()))
    return results[-1]
