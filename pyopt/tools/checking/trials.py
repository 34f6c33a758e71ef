"""Which calls to make. A number is held as its bits, and an argument as the list of its numbers."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.attributes import to_unsigned
from pyopt.ir.core import Op
from pyopt.ir.elements import number_attr
from pyopt.ir.shaped import MemRefType, ShapedType, TensorType, compatible_sizes, contiguous_strides
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import INDEX, FloatType, NumberType, Type

_ORDINARY_TRIALS, _EDGE_TRIALS = 8, 8
_MAX_ELEMENTS = 1 << 18
_SHOWN_ELEMENTS = 8

Numbers = tuple[int, ...]


class Trial(NamedTuple):
    """One call, by the signature that the function had at first."""

    function: str
    inputs: tuple[Type, ...]
    outputs: tuple[Type, ...]
    arguments: tuple[Numbers, ...]

    def __str__(self) -> str:
        return f"@{self.function}({', '.join(map(describe, self.arguments, self.inputs))})"


def number_type_of(type: Type) -> NumberType:
    assert isinstance(type.scalar, NumberType)
    return type.scalar


def describe(numbers: Numbers, type: Type) -> str:
    texts = [str(number_attr(bits, number_type_of(type))).partition(" : ")[0] for bits in numbers[:_SHOWN_ELEMENTS]]
    return f"[{', '.join(texts + ['...'] * (len(numbers) > len(texts)))}]" if isinstance(type, ShapedType) else texts[0]


def _obstacle(type: Type, is_argument: bool) -> str | None:
    if isinstance(type, NumberType):
        return None if type.bits <= 128 else "is too wide"
    if not isinstance(type, MemRefType | TensorType) or not isinstance(type.element, NumberType):
        return "is neither a number nor a memref or tensor of numbers"
    if type.element.bits not in (1, 8, 16, 32, 64):
        return "has elements of an unusual width"
    if is_argument and not type.is_static:
        return "has a dynamic size"
    if is_argument and isinstance(type, MemRefType) and type.layout and not _admits_contiguous(type):
        return "has a layout that is not contiguous"
    return "is too large" if is_argument and type.element_count > _MAX_ELEMENTS else None


def _admits_contiguous(type: MemRefType) -> bool:
    wanted = type.strided
    return wanted is not None and compatible_sizes(
        (wanted.offset, *wanted.strides), (0, *contiguous_strides(type.shape))
    )


def plan_trials(module: Op) -> tuple[list[Trial], dict[str, str]]:
    """The calls, and for each function that gets none, why. Passes may change what private functions do."""
    candidates = [op for region in module.regions for block in region for op in block if isinstance(op, FunctionLike)]
    functions = {symbol_name(op) or "": op for op in candidates if not op.is_external and op.visibility == "public"}
    if "main" in functions and not functions["main"].argument_types:
        functions = {"main": functions["main"]}
    trials, skipped = [], {}
    for name, function in functions.items():
        inputs, outputs = tuple(function.argument_types), tuple(function.result_types)
        types = [(type, True) for type in inputs] + [(type, False) for type in outputs]
        if problem := next((f"'{each[0]}' {why}" for each in types if (why := _obstacle(*each))), None):
            skipped[name] = problem
            continue
        rng = random.Random(name)
        for number in range(_ORDINARY_TRIALS + _EDGE_TRIALS if inputs else 1):
            arguments = tuple([_argument(type, rng, number >= _ORDINARY_TRIALS) for type in inputs])
            trials.append(Trial(name, inputs, outputs, arguments))
    return list(dict.fromkeys(trials)), skipped


def _argument(type: Type, rng: random.Random, at_edges: bool) -> Numbers:
    choices = _edge_values(number_type_of(type)) if at_edges else _ordinary_values(number_type_of(type))
    return tuple(rng.choices(choices, k=type.element_count if isinstance(type, ShapedType) else 1))


def _ordinary_values(type: NumberType) -> Sequence[int]:
    if isinstance(type, FloatType):
        return [type.format.from_float(quarters / 4) for quarters in range(-20, 41)]
    # An index is likely to be a subscript or a trip count.
    return [to_unsigned(number, type.bits) for number in (range(4) if type is INDEX else range(-20, 41))]


def _edge_values(type: NumberType) -> Sequence[int]:
    if isinstance(type, FloatType):
        return [type.format.from_float(value) for value in (0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan)]
    half = 1 << type.bits >> 1
    return [to_unsigned(number, type.bits) for number in ((0, 1) if type is INDEX else (0, 1, -1, 2, half - 1, -half))]
