"""Splits a step into dispatches, in which no invocation loops for long, given the arguments of one call."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from pyopt.backend.failures import SizeError
from pyopt.backend.vulkan.device import device_error
from pyopt.backend.vulkan.views import View
from pyopt.conversions.to_spirv.plan import FEW_OUTPUTS, MOST_ITEMS, MOST_ITERATIONS, RUN_LENGTH, Step, Window
from pyopt.ir.affine.expr import AffineDim, AffineExpr, as_affine
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import UNKNOWN_LOCATION

#: Of iterations in all invocations of one dispatch, so that it ends long before a GPU's watchdog would end it.
_MOST_WORK = 1 << 26
#: Of the buffer for the totals of runs.
TOTALS_BYTES = 8 * (_MOST_WORK // RUN_LENGTH)


class Dispatch(NamedTuple):
    entry_point: str
    window: Window
    #: How many invocations are of use.
    items: int


def dispatches(step: Step, views: Sequence[View], most_invocations: int) -> Iterator[Dispatch]:
    """`views` are the step's operands. Together, in this order, the dispatches do what its loops would."""
    extents = _extents(step, views)
    _check_sizes(step, views, extents)
    if not (points := math.prod(extents)):
        return
    is_independent = _is_independent(step, views)
    outputs = math.prod(extents[loop] for loop in step.parallel) if is_independent or not step.in_order else 1
    terms = points // outputs
    if (count := max(outputs, terms)) > MOST_ITEMS:
        raise device_error(f"a kernel's loop cannot count to {count}: its indices have 32 bits")
    most_items = min(most_invocations, _MOST_WORK // step.iterations)
    longest_loop = MOST_ITERATIONS // step.iterations
    if step.each_run and step.totals and terms > RUN_LENGTH and outputs < FEW_OUTPUTS and _is_apart(views):
        most_runs = min(most_items, _MOST_WORK // step.iterations // RUN_LENGTH)
        for window in _windows(outputs, terms, RUN_LENGTH * min(longest_loop, most_runs // outputs), outputs):
            yield Dispatch(step.each_run, window, window.output_count * -(-window.term_count // RUN_LENGTH))
            yield Dispatch(step.totals, window, window.output_count)
        return
    entry_point = step.each_output if is_independent else step.in_order or step.each_output
    # Many outputs with few terms each keep more of the device busy than the reverse.
    output_count = min(outputs, most_items)
    term_count = min(longest_loop, _MOST_WORK // step.iterations // output_count)
    for window in _windows(outputs, terms, term_count, output_count):
        yield Dispatch(entry_point, window, window.output_count)


def _windows(outputs: int, terms: int, term_count: int, output_count: int) -> Iterator[Window]:
    for output in range(0, outputs, output_count):
        for term in range(0, terms, term_count):
            yield Window(output, min(output_count, outputs - output), term, min(term_count, terms - term))


def _extents(step: Step, views: Sequence[View]) -> list[int]:
    """Each loop runs over the first dimension that it indexes."""
    found: dict[int | None, int] = {}
    for map, view in zip(step.maps, views, strict=True):
        for loop, size in zip(map.dim_positions, view.sizes, strict=True):
            found.setdefault(loop, size)
    return [found[loop] for loop in range(step.maps[0].dim_count)]


def _check_sizes(step: Step, views: Sequence[View], extents: Sequence[int]) -> None:
    for argument, map, view in zip(step.arguments, step.maps, views, strict=True):
        for dim, (index, size) in enumerate(zip(map.results, view.sizes, strict=True)):
            if isinstance(index, AffineDim):
                problem = size != extents[index.position] and f"its op's loop has {extents[index.position]} iterations"
            else:
                beyond = [each for each in _at_corners(index, extents) if each not in range(size)]
                problem = bool(beyond) and f"its op takes element {beyond[0]}"
            if problem:
                message = f"dimension {dim} of argument {argument} has size {size}, but {problem}"
                raise SizeError(Diagnostic("error", UNKNOWN_LOCATION, message))


def _at_corners(index: AffineExpr, extents: Sequence[int]) -> Iterator[int]:
    """Its values where each loop is at its first or last iteration, if the op has any."""
    used = {part.position for part in index.walk() if isinstance(part, AffineDim)}
    ends = [(0, extent - 1) if loop in used else (0,) for loop, extent in enumerate(extents)]
    for corner in product(*ends) if all(extents) else ():
        yield index.substitute([as_affine(each) for each in corner]).constant or 0


def _is_independent(step: Step, views: Sequence[View]) -> bool:
    """Whether no output's terms touch another output's elements."""
    accesses = list(zip(views, step.maps, strict=True))
    written = accesses[-step.written :]
    if any(view.may_revisit for view, _ in written):
        return False
    return not any(
        first != second and first[0].may_overlap(second[0])
        for first, second in combinations(accesses, 2)
        if first in written or second in written
    )


def _is_apart(views: Sequence[View]) -> bool:
    """Whether no term of a reduction reads its output, and each output has its own element."""
    *inputs, output = views
    return not (output.may_revisit or any(map(output.may_overlap, inputs)))
