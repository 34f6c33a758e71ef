"""Turns a graph with cycles into values that have none, by putting a reference where a node occurs inside itself.

A value that holds such a reference is right only inside the node referred to, and is remembered only that long.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


class _Frame(Generic[Key]):
    def __init__(self) -> None:
        #: The depths of the open nodes to which its value refers.
        self.refers_to: set[int] = set()
        #: The nodes whose values are to be forgotten with it.
        self.dependents: list[Key] = []


class Unfolding(Generic[Key, Result]):
    """`reference_to` gives None for a node that cannot be referred to. The cycle is then cut at another."""

    def __init__(self, reference_to: Callable[[Key], Result | None]) -> None:
        self._reference_to = reference_to
        self._frames: list[_Frame[Key]] = []
        self._depths: dict[Key, int] = {}
        self._visits = Counter[Key]()
        #: Each value, with the depth of the innermost open node to which it refers.
        self._values: dict[Key, tuple[Result | None, int | None]] = {}

    @property
    def is_cyclic(self) -> bool:
        """Whether the node whose value is being made has been referred to."""
        return len(self._frames) - 1 in self._frames[-1].refers_to

    def value_of(self, node: Key, make: Callable[[Key], Result | None]) -> Result | None:
        if node in self._values:
            value, depth = self._values[node]
        elif self._visits[node] and (value := self._reference_to(node)):
            depth = self._depths[node]
        else:
            # A third visit would go round a cycle that nothing can cut.
            return self._make(node, make) if self._visits[node] < 2 else None
        if depth is not None:
            self._frames[-1].refers_to.add(depth)
        return value

    def _make(self, node: Key, make: Callable[[Key], Result | None]) -> Result | None:
        depth = self._depths[node] = len(self._frames)
        self._frames.append(frame := _Frame[Key]())
        self._visits[node] += 1
        value = make(node)
        self._visits[node] -= 1
        self._frames.pop()
        for dependent in frame.dependents:
            self._values.pop(dependent, None)
        frame.refers_to.discard(depth)
        innermost = max(frame.refers_to, default=None)
        self._values[node] = value, innermost
        if innermost is not None:
            self._frames[-1].refers_to |= frame.refers_to
            self._frames[innermost].dependents.append(node)
        return value
