"""What a host needs to know to run a function in steps: one for each Linalg op, of as many dispatches as it needs.

Memref argument N is at binding N of descriptor set 0. The two bindings after the arguments hold the parameters,
and the totals of runs. The parameters are 32-bit words: a `Window`, the word `FAULT`, and then each argument:
a scalar's bits, or a memref's offset in its buffer, its sizes and its strides, all in elements.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from pyopt.dialects import func
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, DENSE_I32S, INT32, STRING, ArrayKind, Kind
from pyopt.ir.shaped import MemRefType

#: The attributes of a kernel's declaration.
WORKGROUP_COUNT, STEPS = "workgroup_count", "steps"

#: Of all loops together, in one invocation. Mesa's software device silently ends them after twice as many.
MOST_ITERATIONS = 1 << 15
#: Of elements, outputs or terms. A loop's variable must be able to step past the last in 32 bits.
MOST_ITEMS = (1 << 31) - (1 << 24)
#: The terms in a run of a long reduction.
RUN_LENGTH = 1024
#: With fewer outputs than this, an invocation for each would leave a device idle, and so a long reduction takes runs.
FEW_OUTPUTS = 1024


class Window(NamedTuple):
    """The points of one dispatch: the same terms of each of some outputs."""

    first_output: int
    output_count: int
    first_term: int
    term_count: int


#: The position of the word in which a kernel reports a `Fault`.
FAULT = len(Window._fields)


class Fault(IntEnum):
    #: The device ended a loop early.
    CUT_SHORT = 1
    DIVISION_BY_ZERO = 2
    DIVISION_OVERFLOW = 3


class Step(NamedTuple):
    #: The positions of the memref arguments that the op takes, with their indexing maps.
    arguments: tuple[int, ...]
    maps: tuple[AffineMap, ...]
    #: It writes so many of the last ones.
    written: int
    #: The loops that number the outputs. The others number the terms.
    parallel: tuple[int, ...]
    #: Of loops, for each point.
    iterations: int
    #: The entry point in which an invocation takes each output, and runs its terms in order.
    each_output: str
    #: The one for operands that overlap, in which all points are the terms of one output.
    in_order: str | None = None
    #: For an associative reduction: an invocation takes each run of terms, and then one each output's totals.
    each_run: str | None = None
    totals: str | None = None

    @property
    def entry_points(self) -> list[str]:
        return [name for name in (self.each_output, self.in_order, self.each_run, self.totals) if name]


_FIELDS: dict[str, Kind[Any]] = {
    "arguments": DENSE_I32S,
    "maps": AFFINE_MAP_ARRAY,
    "written": INT32.at_least(0),
    "parallel": DENSE_I32S,
    "iterations": INT32.where("", lambda count: 0 < count <= MOST_ITERATIONS),
    **dict.fromkeys(("each_output", "in_order", "each_run", "totals"), STRING),
}


class _StepKind(Kind[Step]):
    def is_well_formed(self, attribute: DictionaryAttr) -> bool:
        entries = attribute.as_dict()
        is_complete = _FIELDS.keys() - Step._field_defaults.keys() <= entries.keys() <= _FIELDS.keys()
        return is_complete and all(_FIELDS[name].accepts(value) for name, value in entries.items())

    def decode(self, attribute: DictionaryAttr) -> Step:
        return Step(**{name: _FIELDS[name].decode(value) for name, value in attribute.entries})

    def encode(self, value: Step) -> Attribute:
        encoded = {name: _FIELDS[name].encode(field) for name, field in value._asdict().items() if field is not None}
        return DictionaryAttr.of({name: attribute for name, attribute in encoded.items() if attribute})


STEP_LIST = ArrayKind("array of steps", _StepKind("step", DictionaryAttr))


def steps_of(declaration: func.Func) -> Sequence[Step] | None:
    if (attribute := declaration.attributes.get(STEPS)) is None:
        return None
    if isinstance(attribute, ArrayAttr) and STEP_LIST.accepts(attribute):
        steps: Sequence[Step] = STEP_LIST.decode(attribute)
        if all(_fits(step, declaration) for step in steps):
            return steps
    raise declaration.plain_error(f"'{STEPS}' does not describe steps on this function's arguments")


def _fits(step: Step, declaration: func.Func) -> bool:
    if not (0 < step.written <= len(step.arguments) == len(step.maps)):
        return False
    ranks = {n: type.rank for n, type in enumerate(declaration.argument_types) if isinstance(type, MemRefType)}
    loops = set(range(step.maps[0].dim_count))
    return (
        [ranks.get(argument) for argument in step.arguments] == [len(map.results) for map in step.maps]
        and all(map.input_count == map.dim_count == len(loops) for map in step.maps)
        and set(step.parallel) <= loops <= {loop for map in step.maps for loop in map.dim_positions}
    )
