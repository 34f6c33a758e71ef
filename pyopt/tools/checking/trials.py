"""Which calls to make."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.elements import pack
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, StridedLayout, TensorType
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import INDEX, FloatType, FunctionType, NumberType, Type
from pyopt.tools.checking.values import STORED_WIDTHS, Numbers

_ORDINARY_TRIALS, _EDGE_TRIALS, _MIXED_TRIALS = 8, 8, 24
_EDGE_CASES = 7
_MAX_ELEMENTS = 1 << 18
#: The most that the dynamic sizes of one argument multiply to, and the most elements that its strides may span.
_MAX_DYNAMIC_ELEMENTS, _MAX_SPAN = 1 << 13, 1 << 24
#: Sizes and trip counts: the degenerate ones, whole tiles, and some tiles and a remainder for factors up to 256.
_EXTENTS = (0, 1, 2, 3, 7, 8, 13, 19, 37, 71, 263)
_USUAL_SIZE = 4


class Argument(NamedTuple):
    numbers: Numbers
    #: Where the elements of an array lie in memory.
    layout: StridedLayout | None = None

    def __str__(self) -> str:
        text = self.numbers.describe()
        return text if self.layout is None else f"{text} : {self.numbers.describe_shape()}"


class Trial(NamedTuple):
    """One call, by the signature that the function had at first."""

    function: str
    signature: FunctionType
    arguments: tuple[Argument, ...]

    def __str__(self) -> str:
        return f"@{self.function}({', '.join(map(str, self.arguments))})"


class _Recipe(NamedTuple):
    """How the arguments of one call are drawn."""

    #: Gives each dynamic size.
    size: Callable[[], int]
    indices: Sequence[int]
    #: For a call with edge cases, which one each argument that is a number takes.
    edges: Sequence[int] = ()


def signature_of(function: FunctionLike) -> FunctionType:
    return FunctionType(tuple(function.argument_types), tuple(function.result_types))


def number_type_of(type: Type) -> NumberType:
    assert isinstance(type.scalar, NumberType)
    return type.scalar


def obstacle_to_calling(function: FunctionLike) -> str | None:
    for type in (*function.argument_types, *function.result_types):
        if problem := _obstacle(type):
            return f"'{type}' {problem}"
    for type in function.argument_types:
        if isinstance(type, ShapedType) and math.prod(_sizes(type, lambda: 1)) > _MAX_ELEMENTS:
            return f"'{type}' is too large"
    return None


def _obstacle(type: Type) -> str | None:
    if isinstance(type, NumberType):
        return None if type.bits <= 128 else "is too wide"
    if not isinstance(type, MemRefType | TensorType) or not isinstance(type.element, NumberType):
        return "is neither a number nor a ranked memref or tensor of numbers"
    if type.element.bits not in STORED_WIDTHS:
        return "has elements of an unusual width"
    return "has a layout that is not strided" if isinstance(type, MemRefType) and not type.strided else None


def plan_trials(function: FunctionLike) -> list[Trial]:
    """The same calls on every run, for a function that has no `obstacle_to_calling`."""
    name, signature = symbol_name(function) or "", signature_of(function)
    rng = random.Random(name)
    trials: dict[Trial, None] = {}
    for recipe in _recipes(signature.inputs, rng):
        drawn = [_argument(type, position, recipe, rng) for position, type in enumerate(signature.inputs)]
        arguments = tuple(filter(None, drawn))
        if len(arguments) == len(drawn):
            trials[Trial(name, signature, arguments)] = None
    return list(trials)


def _recipes(inputs: Sequence[Type], rng: random.Random) -> Iterator[_Recipe]:
    """Nobody says which sizes must agree, or what an index means. Calls that guess wrong are dropped later."""
    usual = partial(int, _USUAL_SIZE)
    yield from [_Recipe(usual, range(_USUAL_SIZE))] * _ORDINARY_TRIALS
    # Each number meets every edge case, and neighbouring numbers every pair of them.
    numbers = list(accumulate(isinstance(type, NumberType) for type in inputs))
    for shift in range(_EDGE_CASES if max(numbers, default=0) > 1 else 1):
        for first in range(_EDGE_TRIALS):
            yield _Recipe(usual, (0, 1), [first + shift * count for count in numbers])
    sizes = [size for type in inputs if isinstance(type, ShapedType) for size in type.shape]
    if INDEX not in inputs and DYNAMIC not in sizes:
        return
    static = sorted(set(sizes) - {DYNAMIC})
    for extent in dict.fromkeys([*_EXTENTS, *static]):
        same = partial(int, extent)
        # Each index as a trip count, as the last subscript, and as any subscript.
        yield _Recipe(same, [extent])
        if extent and INDEX in inputs:
            yield _Recipe(same, [extent - 1])
            yield _Recipe(same, range(extent))
    if sizes.count(DYNAMIC) + inputs.count(INDEX) > 1:
        for _ in range(_MIXED_TRIALS):
            # From only two values, sizes that must agree often do.
            pair = [rng.choice(static or _EXTENTS[1:-1]), rng.choice(_EXTENTS[1:-1])]
            yield _Recipe(partial(rng.choice, pair), pair)


def _sizes(type: ShapedType, dynamic_size: Callable[[], int]) -> tuple[int, ...]:
    return tuple([dynamic_size() if size == DYNAMIC else size for size in type.shape])


def _argument(type: Type, position: int, recipe: _Recipe, rng: random.Random) -> Argument | None:
    """None if it would be too large."""
    element = number_type_of(type)
    if not isinstance(type, ShapedType):
        choices = recipe.indices if type is INDEX else _choices(element, recipe)
        bits = choices[recipe.edges[position] % len(choices)] if recipe.edges else rng.choice(choices)
        return Argument(Numbers(element, None, pack([bits], element)))
    shape = _sizes(type, recipe.size)
    dynamic = [size for size, declared in zip(shape, type.shape, strict=True) if declared == DYNAMIC]
    layout = _layout(type, shape, gap=rng.randrange(2))
    span = sum(size * abs(stride) for size, stride in zip(shape, layout.strides, strict=True))
    if math.prod(dynamic) > _MAX_DYNAMIC_ELEMENTS or math.prod(shape) > _MAX_ELEMENTS or span > _MAX_SPAN:
        return None
    packed = [pack([bits], element) for bits in _choices(element, recipe)]
    return Argument(Numbers(element, shape, b"".join(rng.choices(packed, k=math.prod(shape)))), layout)


def _layout(type: ShapedType, shape: Sequence[int], gap: int) -> StridedLayout:
    """Dynamic strides and offsets leave `gap` elements free, which shows code that takes them for contiguous."""
    declared = type.strided if isinstance(type, MemRefType) and type.layout else None
    if declared is None:
        return StridedLayout(tuple([math.prod(shape[dim + 1 :]) for dim in range(len(shape))]))
    strides = list(declared.strides)
    span = 1 + sum(max(size - 1, 0) * abs(step) for size, step in zip(shape, strides, strict=True) if step != DYNAMIC)
    for dim in reversed(range(len(shape))):
        if strides[dim] == DYNAMIC:
            strides[dim] = span + gap
            span = strides[dim] * max(shape[dim], 1)
    return StridedLayout(tuple(strides), gap if declared.offset == DYNAMIC else declared.offset)


def _choices(type: NumberType, recipe: _Recipe) -> Sequence[int]:
    """The bits of the numbers to choose from."""
    if isinstance(type, FloatType):
        ordinary = [quarters / 4 for quarters in range(-20, 41)]
        edges = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan]
        return [type.format.from_float(value) for value in (edges if recipe.edges else ordinary)]
    if type is INDEX:
        # The elements of an array of indices are likely to be subscripts.
        return range(max(recipe.size(), 1))
    half = 1 << type.bits >> 1
    return (0, 1, -1, 2, -2, half - 1, -half) if recipe.edges else range(-20, 41)
