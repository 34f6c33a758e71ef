"""What the llvm dialect's ops on values compute, with poison. It shares nothing with pyopt's folds.

An integer or a pointer is an unsigned `int`, a float is a NumPy scalar, and a vector, array or struct is a tuple.
"""

import ctypes
import math
import operator
from functools import reduce

import numpy

from pyopt.dialects import llvm
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F32, F64

POISON = None
FLOATS = {F32: numpy.float32, F64: numpy.float64}
_C_LIBRARY = ctypes.CDLL(None)
_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


class UndefinedError(Exception):
    """The program's behaviour is undefined."""


def width_of(type):
    return 64 if isinstance(type, llvm.PointerType) else type.bits


def signed(number, width):
    return number - (number >> width - 1 << width)


def members_of(type):
    """The types inside an aggregate or a vector; None for any other."""
    if isinstance(type, llvm.StructType):
        return type.fields
    if isinstance(type, llvm.ArrayType):
        return (type.element,) * type.count
    return (type.element,) * type.shape[0] if isinstance(type, VectorType) else None


def filled(type, scalar_of):
    members = members_of(type)
    return scalar_of(type) if members is None else tuple(filled(member, scalar_of) for member in members)


def from_bits(bits, type):
    if type in FLOATS:
        return numpy.frombuffer(bits.to_bytes(type.bits // 8, "little"), FLOATS[type])[0]
    return bits % (1 << width_of(type))


def to_bits(value):
    return value if isinstance(value, int) else int.from_bytes(value.tobytes(), "little")


def _toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _keeps_flags(op, width, exact_signed, exact_unsigned):
    flags = getattr(op, "overflow", ())
    fits_signed, fits_unsigned = -(1 << width - 1) <= exact_signed < 1 << width - 1, 0 <= exact_unsigned < 1 << width
    return (fits_signed or "nsw" not in flags) and (fits_unsigned or "nuw" not in flags)


def _wrapping(function):
    def compute(op, width, a, b):
        exact = function(a, b)
        return exact if _keeps_flags(op, width, function(signed(a, width), signed(b, width)), exact) else POISON

    return compute


def _as_signed(function):
    return lambda op, width, *numbers: function(*[signed(number, width) for number in numbers])


def _plain(function):
    return lambda op, width, *values: function(*values)


def _shift(op, width, a, amount):
    if amount >= width:
        return POISON
    if op.name == "llvm.shl":
        return a << amount if _keeps_flags(op, width, signed(a, width) << amount, a << amount) else POISON
    if op.exact and a % (1 << amount):
        return POISON
    return (signed(a, width) if op.name == "llvm.ashr" else a) >> amount


def _divide(op, width, a, b):
    if b is POISON or b == 0:
        raise UndefinedError(f"{op.name} by {'zero' if b == 0 else 'poison'}")
    if a is POISON:
        return POISON
    if op.name.startswith("llvm.s"):
        a, b = signed(a, width), signed(b, width)
        if (a, b) == (-1 << width - 1, -1):
            raise UndefinedError(f"{op.name} overflows")
    quotient = _toward_zero(a, b)
    if op.name.endswith("rem"):
        return a - quotient * b
    return POISON if op.exact and quotient * b != a else quotient


def _compare_integers(op, width, a, b):
    if op.predicate[0] == "s":
        a, b = signed(a, width), signed(b, width)
    return int(_ORDERS[op.predicate[-2:]](a, b))


def _compare_floats(op, width, a, b):
    predicate, is_unordered = op.predicate, math.isnan(a) or math.isnan(b)
    others = {"_true": True, "_false": False, "ord": not is_unordered, "uno": is_unordered}
    if predicate in others:
        return int(others[predicate])
    return int(predicate[0] == "u" if is_unordered else _ORDERS[predicate[1:]](a, b))


def _truncate(op, width, a):
    return a if _keeps_flags(op, op.result.type.scalar.bits, signed(a, width), a) else POISON


def _to_integer(op, width, x):
    bits = op.result.type.scalar.bits
    lowest = -1 << bits - 1 if op.name == "llvm.fptosi" else 0
    return int(x) if math.isfinite(x) and lowest <= int(x) < lowest + (1 << bits) else POISON


def _to_float(op, width, a):
    whole = numpy.int64(signed(a, width)) if op.name == "llvm.sitofp" else numpy.uint64(a)
    return whole.astype(FLOATS[op.result.type.scalar])


def _library(name):
    def compute(op, width, *numbers):
        function, c_type = _C_LIBRARY[name + "f" * (width == 32)], ctypes.c_float if width == 32 else ctypes.c_double
        function.restype = c_type
        return function(*map(c_type, numbers))

    return compute


def _extremum(choose):
    return _plain(
        lambda *pair: math.nan if any(map(math.isnan, pair)) else choose(pair, key=lambda x: (x, math.copysign(1, x)))
    )


def _is_of_class(op, width, x):
    """The bits stand for: two kinds of NaN, -inf, -normal, -subnormal, -0, and then their opposites."""
    size = 3 if math.isinf(x) else 2 if abs(x) >= numpy.finfo(type(x)).smallest_normal else int(x != 0)
    bit = 1 if math.isnan(x) else 5 - size if numpy.signbit(x) else 6 + size
    return op.properties["bit"].value >> bit & 1


def _unless_flagged(function, is_excluded):
    """For an intrinsic whose one property makes an argument poison."""

    def compute(op, width, a):
        (flag,) = op.properties.values()
        return POISON if flag.value and is_excluded(width, a) else function(width, a)

    return compute


#: Each gets the op, the width of its first operand, and one lane of each operand.
_LANEWISE = {
    **{name: _wrapping(getattr(operator, name)) for name in ("add", "sub", "mul")},
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), _divide),
    **dict.fromkeys(("zext", "ptrtoint", "inttoptr", "fpext", "fptrunc"), _plain(lambda a: a)),
    **dict.fromkeys(("fptosi", "fptoui"), _to_integer),
    **dict.fromkeys(("sitofp", "uitofp"), _to_float),
    **{f"f{name}": _plain(getattr(operator, name)) for name in ("add", "sub", "mul", "neg")},
    **{f"intr.{name}": _library(name) for name in "fabs floor ceil round roundeven trunc sqrt fma copysign".split()},
    "and": _plain(operator.and_),
    "or": _plain(operator.or_),
    "xor": _plain(operator.xor),
    "icmp": _compare_integers,
    "fcmp": _compare_floats,
    "sext": _as_signed(lambda a: a),
    "trunc": _truncate,
    "fdiv": _plain(operator.truediv),
    "frem": _library("fmod"),
    "intr.smax": _as_signed(max),
    "intr.smin": _as_signed(min),
    "intr.umax": _plain(max),
    "intr.umin": _plain(min),
    "intr.maximum": _extremum(max),
    "intr.minimum": _extremum(min),
    "intr.is.fpclass": _is_of_class,
    "intr.ctpop": _plain(int.bit_count),
    "intr.ctlz": _unless_flagged(lambda width, a: width - a.bit_length(), lambda width, a: a == 0),
    "intr.cttz": _unless_flagged(lambda width, a: (a & -a or 1 << width).bit_length() - 1, lambda width, a: a == 0),
    "intr.abs": _unless_flagged(lambda width, a: abs(signed(a, width)), lambda width, a: a == 1 << width - 1),
}


def _on_scalars(op, function):
    width, type = width_of(op.operands[0].type.scalar), op.results[0].type.scalar
    finish = FLOATS.get(type) or ((1 << width_of(type)) - 1).__and__

    def compute(*values):
        if function is not _divide and any(value is POISON for value in values):
            return POISON
        result = function(op, width, *values)
        return POISON if result is POISON else finish(result)

    return compute


def _select(condition, a, b):
    if isinstance(condition, tuple):
        return tuple(map(_select, condition, a, b))
    if condition is POISON:
        return tuple(_select(POISON, each, each) for each in a) if isinstance(a, tuple) else POISON
    return a if condition else b


def _inserted(whole, part, position):
    first, *rest = position
    return (*whole[:first], _inserted(whole[first], part, rest) if rest else part, *whole[first + 1 :])


def _insert_element(vector, element, index):
    is_valid = index is not POISON and index < len(vector)
    return _inserted(vector, element, [index]) if is_valid else (POISON,) * len(vector)


def _add_with_carry(op):
    width = op.operands[0].type.bits
    return lambda a, b: (POISON, POISON) if POISON in (a, b) else divmod(a + b, 1 << width)[::-1]


def _bitcast(op):
    return _on_scalars(op, lambda op, width, a: from_bits(to_bits(a), op.result.type))


_WHOLE = {
    "select": lambda op: _select,
    "bitcast": _bitcast,
    "extractvalue": lambda op: lambda whole: reduce(operator.getitem, op.position, whole),
    "insertvalue": lambda op: lambda whole, part: _inserted(whole, part, op.position),
    "extractelement": lambda op: lambda v, index: v[index] if index is not POISON and index < len(v) else POISON,
    "insertelement": lambda op: _insert_element,
    "shufflevector": lambda op: lambda a, b: tuple((*a, *b, POISON)[lane] for lane in op.mask),
    "intr.stepvector": lambda op: lambda: tuple(range(op.result.type.shape[0])),
    "intr.uadd.with.overflow": _add_with_carry,
}


def function_for(op):
    """From the values of its operands to that of its result."""
    name = op.name.removeprefix("llvm.")
    if name in _WHOLE:
        return _WHOLE[name](op)
    if (step := name.removeprefix("intr.vector.reduce.")) != name:
        combine = _on_scalars(op, _LANEWISE.get(step) or _LANEWISE[f"intr.{step}"])
        return lambda vector: reduce(combine, vector)
    compute = _on_scalars(op, _LANEWISE[name])
    return (lambda *vectors: tuple(map(compute, *vectors))) if isinstance(op.results[0].type, VectorType) else compute
