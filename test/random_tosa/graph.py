"""Writes a function op by op, and keeps the value of each tensor beside its name."""

from random import Random
from typing import NamedTuple

import numpy as np

DTYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i48": np.int64, "f32": np.float32}


def bits_of(element):
    return int(element[1:])


class Node(NamedTuple):
    name: str
    type: str
    value: np.ndarray
    element: str
    #: Whether its floats are the same in any order and precision of the arithmetic.
    is_exact: bool = True

    @property
    def shape(self):
        return self.value.shape

    @property
    def array(self):
        return self.value.astype(DTYPES[self.element])


def _spell(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value} : i32"
    return value if isinstance(value, str) else f"array<i64: {', '.join(map(str, value))}>"


class Graph:
    """`vagueness` is the chance that a type leaves a size open."""

    def __init__(self, seed, vagueness=0.0):
        self.random, self.numbers, self.vagueness = Random(seed), np.random.default_rng(seed), vagueness
        self.arguments, self.results, self.lines = [], [], []

    def __str__(self):
        arguments = ", ".join(f"{node.name}: {node.type}" for node in self.arguments)
        names, types = (", ".join(node[field] for node in self.results) for field in (0, 1))
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}  return {names} : {types}\n}}\n"

    def _type(self, shape, element, vagueness=0.0):
        sizes = ["?" if self.random.random() < vagueness else size for size in shape]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"

    def draw(self, shape, element):
        """Integers of up to 16 bits fill their range; floats are halves."""
        if element == "f32":
            return np.asarray(self.numbers.integers(-6, 7, shape) / 2)
        half = 1 << min(bits_of(element), 16) - 1
        return np.asarray(self.numbers.integers(-half, half, shape)) + (element == "i1")

    def argument(self, value, element, is_static=False):
        value = np.asarray(value)
        type = self._type(value.shape, element, 0 if is_static else self.vagueness)
        self.arguments.append(Node(f"%a{len(self.arguments)}", type, value, element))
        return self.arguments[-1]

    def _define(self, text, type, value, element, is_exact=True):
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {text} -> {type}")
        return Node(name, type, np.asarray(value), element, is_exact)

    def constant(self, value, element):
        value = np.asarray(value)
        type, text = self._type(value.shape, element), str(value.astype(DTYPES[element]).tolist()).lower()
        return self._define(f'"tosa.const"() <{{values = dense<{text}> : {type}}}> : ()', type, value, element)

    def scalar(self, number, element):
        return self.constant([number], element)

    def sizes(self, numbers):
        numbers = list(map(int, numbers))
        text = f"tosa.const_shape {{values = dense<{numbers or ''}> : tensor<{len(numbers)}xindex>}} : ()"
        return self._define(text, f"!tosa.shape<{len(numbers)}>", numbers, "index")

    def op(self, name, operands, value, element=None, is_exact=True, **attributes):
        """The result has the `element` of the first operand, unless one is given."""
        element = element or operands[0].element
        value = np.asarray(value, np.float64 if element == "f32" else np.int64)
        entries = ", ".join(f"{key} = {_spell(each)}" for key, each in attributes.items())
        names, types = (", ".join(node[field] for node in operands) for field in (0, 1))
        text = f"tosa.{name} {names} {{{entries}}} : ({types})"
        return self._define(text, self._type(value.shape, element, self.vagueness), value, element, is_exact)
