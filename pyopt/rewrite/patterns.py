"""A pattern is a function `(op, rewriter) -> bool`. It changes nothing unless it returns True."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from pyopt.ir.core import Op
from pyopt.rewrite.folding import load_rewrites

Pattern = Callable[[Any, Any], bool]
PatternT = TypeVar("PatternT", bound=Pattern)


class PatternSet:
    """Patterns by op class or interface. Calling the set gives a decorator that adds to it.

    They are tried by falling `benefit`, and then in the order in which they were added.
    """

    def __init__(self, *included: PatternSet) -> None:
        self._included = included
        self._entries: list[tuple[tuple[type[Op], ...], int, Pattern]] = []
        self._by_class: dict[type[Op], list[Pattern]] = {}

    def __call__(self, *op_classes: type[Op], benefit: int = 1) -> Callable[[PatternT], PatternT]:
        def register(pattern: PatternT) -> PatternT:
            self._entries.append((op_classes, benefit, pattern))
            self._by_class.clear()
            return pattern

        return register

    def _matching(self, op_class: type[Op]) -> list[tuple[int, Pattern]]:
        own = [(benefit, pattern) for classes, benefit, pattern in self._entries if issubclass(op_class, classes)]
        return own + [entry for other in self._included for entry in other._matching(op_class)]

    def for_class(self, op_class: type[Op]) -> list[Pattern]:
        if op_class not in self._by_class:
            load_rewrites(op_class)
            ranked = sorted(self._matching(op_class), key=lambda entry: -entry[0])
            self._by_class[op_class] = [pattern for _, pattern in ranked]
        return self._by_class[op_class]


def pattern_name(pattern: Pattern) -> str:
    return getattr(pattern, "__name__", type(pattern).__name__)


class ChosenPatterns(PatternSet):
    """Some patterns of a set, by name. An empty `only` stands for all."""

    def __init__(self, source: PatternSet, *, only: Collection[str], without: Collection[str]) -> None:
        super().__init__(source)
        self._only, self._without = only, without

    def _matching(self, op_class: type[Op]) -> list[tuple[int, Pattern]]:
        named = [(pattern_name(entry[1]), entry) for entry in super()._matching(op_class)]
        return [entry for name, entry in named if name not in self._without and (name in self._only or not self._only)]


#: The patterns of `--canonicalize`: `@canonical(SomeOp)`.
canonical = PatternSet()


def canonical_patterns_of(*op_classes: type[Op]) -> PatternSet:
    """The canonical patterns of just these ops, for a pass that cleans up after itself."""
    chosen = PatternSet()
    for op_class in op_classes:
        for pattern in canonical.for_class(op_class):
            chosen(op_class)(pattern)
    return chosen
