"""Lets analyses keep their results for as long as the IR is known not to change."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_memos: ContextVar[dict[Hashable, dict[Any, Any]] | None] = ContextVar("memos", default=None)


@contextmanager
def read_only() -> Iterator[None]:
    """A promise that no IR changes inside the `with`."""
    token = _memos.set({})
    try:
        yield
    finally:
        _memos.reset(token)


def memo(key: Hashable) -> dict[Any, Any]:
    """An empty dictionary or, inside `read_only`, the same one for each call with this `key`."""
    memos = _memos.get()
    return {} if memos is None else memos.setdefault(key, {})
