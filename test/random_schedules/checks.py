"""Applies one random step after another, and runs what comes of them."""

import math
import random
from typing import NamedTuple

import numpy as np

import pyopt
from pyopt.conversions.vector.limits import MAX_ROWS
from pyopt.ir.attributes import UNIT
from pyopt.ir.shaped import VectorType

from .payloads import Writer
from .steps import ANY, STEPS, whole_function

_SCRIPT = f"""
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
    %op = transform.structured.match attributes {{chosen}} in %root : ({ANY}) -> {ANY}
    STEP
    transform.yield
  }}
}}"""
#: Schedules stop growing a program of so many ops.
_MOST_OPS = 400


class Outcome(NamedTuple):
    #: The payload, and then each step that applied with the program after it.
    history: list
    steps: list
    is_right: bool


def _choose(chooser, module):
    """An op, and a step for it."""
    ops = module.op.walk()
    if chooser.random() < 0.2:
        return next(op for op in ops if op.name == "func.func"), whole_function(chooser)
    fitting = [(writer, found) for kind, writer in STEPS if (found := [op for op in ops if isinstance(op, kind)])]
    writer, found = chooser.choice(fitting) if fitting else (None, [None])
    op = chooser.choice(found)
    return op, writer and writer(chooser, op)


def _after(module, target, step):
    """The program after the step, or None if that declines or makes vectors too large to run. It must be valid."""
    target.set_attribute("chosen", UNIT)
    scripted = pyopt.parse(f"{module}".strip().removesuffix("}") + _SCRIPT.replace("STEP", step) + "}")
    try:
        pyopt.run_pipeline(scripted, "transform-interpreter,test-transform-dialect-erase-schedule")
    except pyopt.CompileError as error:
        if "see current operation" in str(error) and "'transform." not in str(error):
            raise
        return None
    for op in scripted.op.walk()[1:]:
        if any(isinstance(each.type, VectorType) and math.prod(each.type.shape[:-1]) > MAX_ROWS for each in op.results):
            return None
        op.set_attribute("chosen", None)
        if op.name == "builtin.module":
            op.erase()
    return str(scripted)


def is_right(text, payload):
    try:
        result = pyopt.compile(text, opt_level=0, threads=1).f(*[each.copy() for each in payload.arguments])
    except pyopt.RunError:
        return False
    return np.array_equal(result, payload.result)


def check(seed):
    chooser = random.Random(seed)
    payload = Writer(chooser).write()
    history, steps, wanted = [payload.text], [], chooser.randint(1, 5)
    for _ in range(25):
        module = pyopt.parse(history[-1])
        if len(steps) == wanted or len(module.op.walk()) > _MOST_OPS:
            break
        target, step = _choose(chooser, module)
        try:
            text = step and _after(module, target, step)
        except Exception as error:
            error.add_note(f"while applying\n{step}\nto\n{module}")
            raise
        if text and text != history[-1]:
            history.append(text)
            steps.append(step)
    if is_right(history[-1], payload):
        return Outcome(history, steps, True)
    count = next(count for count, text in enumerate(history) if not is_right(text, payload))
    return Outcome(history[: count + 1], steps[:count], False)
