"""Sizes that a script gives as numbers, as parameters, or as handles to the payload ops that compute them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects.transform.types import sort_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, mix
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.dominance import Dominance
from pyopt.ir.types import INDEX
from pyopt.schedules.failures import Payload, silenceable
from pyopt.schedules.interpreter import Interpreter


def _size_from(step: Op, entry: Payload) -> Mixed:
    if isinstance(entry, Attribute):
        if not isinstance(entry, IntegerAttr):
            raise step.plain_error("expected IntegerAttr")
        return entry.signed
    if isinstance(entry, Op) and types_of(entry.results) == (INDEX,):
        return entry.results[0]
    count = len(entry.results) if isinstance(entry, Op) else 0
    raise silenceable(step, "payload op must have exactly 1 index result").note(f"has {count} results", entry.loc)


def packed_sizes(step: Op, run: Interpreter, handle: Value) -> list[Mixed]:
    if not all(isinstance(param, IntegerAttr) for param in run.params(handle)):
        raise step.plain_error("expected the parameter to be associated with an integer attribute")
    return [_size_from(step, entry) for entry in run.handles[handle]]


def listed_sizes(step: Op, run: Interpreter, numbers: Sequence[int], handles: Sequence[Value]) -> list[Mixed]:
    """`numbers` has `DYNAMIC` in the place of each handle, which must stand for one size."""
    sizes: list[Mixed] = []
    for entry in mix(numbers, handles):
        if isinstance(entry, Value) and (count := len(run.handles[entry])) != 1:
            if sort_of(entry.type) == "param":
                raise step.plain_error("requires exactly one parameter associated")
            error = silenceable(step, "handle must be mapped to exactly one payload op")
            raise error.note(f"mapped to {count} payload ops", entry.loc)
        sizes.append(_size_from(step, run.handles[entry][0]) if isinstance(entry, Value) else entry)
    return sizes


def constant_sizes(step: Op, run: Interpreter, numbers: Sequence[int], handles: Sequence[Value]) -> list[int]:
    known = [known_integer(size) for size in listed_sizes(step, run, numbers, handles)]
    if None in known:
        raise silenceable(step, "requires param or handle to be the result of a constant like op")
    return [size for size in known if size is not None]


def require_available(step: Op, sizes: Iterable[Mixed], target: Op) -> None:
    for size in dynamic_part(sizes):
        if not Dominance().is_available(size, target):
            error = silenceable(step, "a size is computed after the op that needs it, or out of its reach")
            raise error.note("the size", size.loc).note("target op", target.loc)
