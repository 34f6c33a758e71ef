"""A function's arguments as views of memory, its ops as loop nests, and what NumPy makes of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .scalars import COMBINERS, is_exact_in_any_order

#: Up to this many terms, the manual promises source order on every target.
TERMS_IN_ORDER = 1024
#: Python runs an op point by point up to this size.
MOST_INTERPRETED = 3000


@dataclass(eq=False)
class Argument:
    name: str
    element: str
    #: The number of the allocation that it views.
    memory: int
    offset: int
    shape: tuple
    strides: tuple
    type: str

    def view(self, memories):
        memory = memories[self.memory]
        return as_strided(memory[self.offset :], self.shape, [stride * memory.itemsize for stride in self.strides])

    def __str__(self):
        return f"{self.name}: memory {self.memory}, offset {self.offset}, shape {self.shape}, strides {self.strides}"


@dataclass
class Nest:
    """`output = term(*inputs)` at each point or, with a combiner, `output = combiner(output, term(*inputs))`."""

    text: str
    extents: tuple
    #: Each operand is an argument, and for each of its dimensions the loop that indexes it, or several to add.
    inputs: list
    output: tuple
    term: Callable
    combiner: str | None = None

    def _over_loops(self, operand, memories):
        """The operand's element at each point."""
        view, loops = operand[0].view(memories), operand[1]
        strides = [0] * len(self.extents)
        for subscript, stride in zip(loops, view.strides, strict=True):
            for loop in np.atleast_1d(subscript):
                strides[loop] += stride
        return as_strided(view, self.extents, strides)

    def depends_on_order(self, memories):
        """Whether one point may write what another, that has a different output, reads or writes."""
        written, loops = self.output
        revisits = any(size > 1 and not stride for size, stride in zip(written.shape, written.strides, strict=True))
        output = self._over_loops(self.output, memories)
        for operand in self.inputs:
            read = self._over_loops(operand, memories)
            is_in_place = (read.ctypes.data, read.strides) == (output.ctypes.data, output.strides)
            if np.shares_memory(read, output) and not (is_in_place and len(loops) == len(self.extents)):
                return True
        return revisits

    def run_point_by_point(self, memories):
        *inputs, output = (self._over_loops(operand, memories) for operand in (*self.inputs, self.output))
        for point in np.ndindex(self.extents):
            value = np.asarray(self.term(*[np.array(each[point]) for each in inputs]), output.dtype)
            output[point] = self._combine(np.stack([output[point], value])) if self.combiner else value

    def run_at_once(self, memories):
        """False, with nothing changed, if targets may round differently."""
        output, kept = self.output[0].view(memories), self.output[1]
        terms = self.term(*[self._over_loops(operand, memories) for operand in self.inputs])
        reduced = [loop for loop in range(len(self.extents)) if loop not in kept]
        count = math.prod(self.extents[loop] for loop in reduced)
        terms = np.broadcast_to(terms, self.extents).transpose(*reduced, *kept).reshape(count, *output.shape)
        if self.combiner:
            terms = np.concatenate([output[np.newaxis], terms])
            if count > TERMS_IN_ORDER and not is_exact_in_any_order(self.combiner, terms):
                return False
        output[...] = self._combine(terms) if self.combiner else terms[0].copy()
        return True

    def _combine(self, terms):
        return COMBINERS[self.output[0].element[0]][self.combiner](terms)


@dataclass
class Program:
    arguments: list = field(default_factory=list)
    nests: list = field(default_factory=list)
    #: Each allocation before the call, and after it; None if only the compiled versions can tell.
    before: list = field(default_factory=list)
    after: list | None = field(default_factory=list)

    @property
    def text(self):
        signature = ", ".join(f"{argument.name}: {argument.type}" for argument in self.arguments)
        return "\n".join([f"func.func @f({signature}) {{", *[nest.text for nest in self.nests], "return", "}"])

    def run(self, function):
        """All memory after a call, so that a write between a view's elements shows too."""
        memories = [memory.copy() for memory in self.before]
        function(*[argument.view(memories) for argument in self.arguments])
        return memories

    def __str__(self):
        return "\n".join([*[f"// {argument}" for argument in self.arguments], self.text])
