"""The state of a function that is being generated."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from random import Random

from .program import BUFFER, PARAMETERS, SCALARS, WIDTHS, Function, Statement, Value, names

Recipe = Callable[["Writer"], Sequence[Value]]
#: Those of each theme.
Groups = Sequence[Sequence[Recipe]]

_FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, -7.25, 16777217.0, 3e38, 1e-40, float("inf"), float("nan"))
_MAX_DEPTH = 2


def random_number(random: Random, type: str) -> int | float:
    """Mostly one at which identities begin or cease to hold."""
    if type not in WIDTHS:
        return random.choice(_FLOATS)
    if type == "i1":
        return random.randrange(2)
    half = 1 << WIDTHS[type] - 1
    edges = (0, 0, 1, 1, -1, -1, 2, half - 1, -half)
    return random.choice((*edges, random.randint(-9, 9), random.randint(2, 9), random.randrange(-half, half)))


class Writer:
    def __init__(
        self, random: Random, plain: Sequence[Recipe], flat: Groups, nesting: Groups, callees: Sequence[Function]
    ) -> None:
        self.random = random
        self.callees = callees
        self.visible = list(PARAMETERS)
        #: False inside a parallel loop, whose iterations must not race.
        self.may_use_memory = True
        self._plain, self._flat, self._nesting = plain, flat, nesting
        self._favourite = random.choice(SCALARS)
        # Folds need many constants, and patterns few.
        self._share_of_constants = random.choice((0.1, 0.3, 0.3, 0.8))
        self._numbers = count()
        self._statement = Statement()
        self._depth = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, words: str) -> str:
        return self.random.choice(words.split())

    def type(self, among: Sequence[str] = SCALARS) -> str:
        """Ops of one type feed each other, and so meet more patterns."""
        return self._favourite if self._favourite in among and self.chance(0.7) else self.random.choice(among)

    def fresh(self, type: str, *, is_dimension: bool = False) -> Value:
        return Value(f"%v{next(self._numbers)}", type, is_dimension)

    def line(self, text: str) -> None:
        self._statement.parts.append(text)

    def op(self, type: str, text: str, *, is_dimension: bool = False) -> Value:
        result = self.fresh(type, is_dimension=is_dimension)
        self.line(f"{result} = {text}")
        return result

    def ops(self, types: Sequence[str], text: str) -> list[Value]:
        results = [self.fresh(type) for type in types]
        self.line(f"{names(results)} = {text}" if results else text)
        return results

    def arith(self, name: str, lhs: Value, rhs: Value) -> Value:
        return self.op(lhs.type, f"arith.{name} {lhs}, {rhs} : {lhs.type}")

    def constant(self, number: int | float, type: str) -> Value:
        text = str(number) if type in WIDTHS else "0x" + struct.pack(">f" if type == "f32" else ">d", number).hex()
        return self.op(type, f"arith.constant {text} : {type}")

    def _recent(self, values: Sequence[Value]) -> Value:
        return values[-1 - int(self.random.expovariate(0.7)) % len(values)]

    def value(self, type: str) -> Value:
        if type != BUFFER and self.chance(self._share_of_constants):
            return self.constant(random_number(self.random, type), type)
        return self._recent([value for value in self.visible if value.type == type])

    def values(self, like: Sequence[Value]) -> list[Value]:
        return [self.value(value.type) for value in like]

    def dimension(self) -> Value:
        if self.chance(0.15):
            return self.constant(self.random.randint(-5, 9), "index")
        return self._recent([value for value in self.visible if value.is_dimension])

    def index_below(self, limit: int) -> Value:
        if self.chance(0.5):
            return self.constant(self.random.randrange(limit), "index")
        return self.arith("remui", self.value("index"), self.constant(limit, "index"))

    def _recipes(self) -> Sequence[Recipe]:
        """Most statements at the top are a theme's own; most of those in bodies are plain, and so cheap."""
        nests = 0.1 if self._depth else 0.4 if self._flat else 0.6
        if self._nesting and self._depth < _MAX_DEPTH and self.chance(nests):
            return self.random.choice(self._nesting)
        if self._flat and self.chance(0.3 if self._depth else 0.85):
            return self.random.choice(self._flat)
        return self._plain

    def statements(self, count: int) -> list[Statement]:
        outer, body = self._statement, []
        for _ in range(count):
            self._statement = statement = Statement()
            statement.results += self.random.choice(self._recipes())(self)
            self.visible += statement.results
            body.append(statement)
        self._statement = outer
        return body

    @contextmanager
    def body(self, *arguments: Value, is_parallel: bool = False) -> Iterator[None]:
        """Write a few statements, whose results stay visible for what the `with` block adds."""
        known, may_use_memory = len(self.visible), self.may_use_memory
        self.visible += arguments
        self.may_use_memory &= not is_parallel
        self._depth += 1
        self._statement.parts.append(self.statements(self.random.randrange(3)))
        yield
        self._depth -= 1
        self.may_use_memory = may_use_memory
        del self.visible[known:]
