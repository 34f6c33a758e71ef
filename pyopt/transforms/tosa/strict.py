"""What the TOSA specification forbids although the dialect can express it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pyopt.dialects import tosa
from pyopt.dialects.tosa.base import constant_numbers, constant_scalar
from pyopt.dialects.tosa.shapes import are_known, listed, shape_of, sizes_of
from pyopt.dialects.tosa.types import is_integer
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import DYNAMIC

_MAX_IMAGE_SIDE = 1 << 14
_MAX_NUMERATOR = 1 << 11


def _resize(op: tosa.Resize) -> Iterator[str]:
    input, output = shape_of(op.input), shape_of(op.output)
    if input is None or output is None:
        yield "expect ranked input/output tensor"
        return
    if are_known(*input, *output) and max(sides := (*output[1:3], *input[1:3])) >= _MAX_IMAGE_SIDE:
        yield f"expect input/output height/width dims to be < {_MAX_IMAGE_SIDE}, got [OH, OW, IH, IW] = {listed(sides)}"
    if op.scalings is None:
        return
    y, x = op.scalings
    if max(y.numerator, x.numerator) > _MAX_NUMERATOR:
        given = f"scale_y_n={y.numerator}, scale_x_n={x.numerator}"
        yield f"expect all scale numerator values to be <= (1 << 11), got {given}"
    if y.denominator >= 16 * y.numerator or x.denominator >= 16 * x.numerator:
        given = f"y={y.numerator}/{y.denominator}, x={x.numerator}/{x.denominator}"
        yield f"expect a downscale ratio larger than 1/16, got {given}"
    for name, low, high in (("offset", -1, 16), ("border", -16, 1)):
        for axis, scaling in (("Y", y), ("X", x)):
            number, unit = scaling.offset if name == "offset" else scaling.border, scaling.numerator
            if not low * unit <= number < high * unit:
                yield f"expect {name}{axis} / scale{axis}Numerator to be in range [{low}, {high}), got {number}/{unit}"
    op.verify_sizes(exempt=(DYNAMIC,))


def _mul(op: tosa.Mul) -> Iterator[str]:
    shift = constant_scalar(op.shift) or 0
    if not is_integer(op.lhs.type.scalar, 32):
        if shift:
            yield f"requires shift = 0 for all input data types that are not int32_t, but got: {shift}"
    elif not 0 <= shift <= 63:
        yield f"requires 0 <= shift && shift <= 63, but got: {shift}"


def _table(op: tosa.Table) -> Iterator[str]:
    (size,), expected = sizes_of(op.table, 1), 256 if is_integer(op.input.type.scalar, 8) else 513
    if size not in (DYNAMIC, expected):
        yield f"requires table size of {expected}, got {size}"


def _rescale(op: tosa.Rescale) -> Iterator[str]:
    input, output = op.input.type.scalar, op.output.type.scalar
    forbidden = {
        "scale32 is not allowed with 48-bit input.": op.scale32 and is_integer(input, 48),
        "DOUBLE_ROUND is only allowed with scale32=true.": op.rounding_mode == "DOUBLE_ROUND" and not op.scale32,
        "input and output cannot be both unsigned.": op.input_unsigned and op.output_unsigned,
        "i32 output type is not allowed with unsigned input.": is_integer(output, 32) and op.input_unsigned,
        "i32 input type is not allowed with unsigned output.": is_integer(input, 32) and op.output_unsigned,
        "i48 input type is not allowed with unsigned output.": is_integer(input, 48) and op.output_unsigned,
        "i48 input type cannot be unsigned.": is_integer(input, 48) and op.input_unsigned,
        "i32 input type cannot be unsigned.": is_integer(input, 32) and op.input_unsigned,
        "i32 output type cannot be unsigned.": is_integer(output, 32) and op.output_unsigned,
    }
    return (message for message, is_met in forbidden.items() if is_met)


def _pad(op: tosa.Pad) -> Iterator[str]:
    padding = constant_numbers(op.padding) or ()
    return (f"padding value must all be non-negative, got {size}" for size in padding if size < 0)


def _control_flow(op: tosa.ControlFlow) -> Iterator[str]:
    for region, name in zip(op.regions, ("then", "else") if isinstance(op, tosa.If) else ("cond", "body"), strict=True):
        if not all(region.defines(value) for inner in region.walk() for value in inner.operands):
            rule = f"It requires the '{name}' region is isolated from above"
            yield f"is not conformant to the TOSA specification. {rule}.\n"


def _scatter(op: tosa.Scatter) -> Iterator[str]:
    indices, (_, count) = constant_numbers(op.indices) or (), sizes_of(op.indices, 2)
    if any(len(set(indices[start : start + count])) < count for start in range(0, len(indices), max(count, 1))):
        yield "indices values contain duplicates"


_CHECKS: dict[type[Op], Callable[[Any], Iterator[str]]] = {
    tosa.Resize: _resize,
    tosa.Mul: _mul,
    tosa.Table: _table,
    tosa.Rescale: _rescale,
    tosa.Pad: _pad,
    tosa.If: _control_flow,
    tosa.While: _control_flow,
    tosa.Scatter: _scatter,
}


def departure(op: Op) -> CompileError | None:
    """The first way in which `op` departs from the specification."""
    check = _CHECKS.get(type(op))
    try:
        message = next(check(op), None) if check else None
    except CompileError as error:
        return error
    return op.error(message) if message else None
