"""Scalar operations: each as MLIR, and as NumPy with the same result to the bit."""

import numpy as np

DTYPES = {"i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}


def _flip_negatives(bits):
    """Between a float's bits and an integer in the same order, where -0.0 comes before 0.0."""
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


def _float_extremum(ufunc):
    def reduce(terms):
        best = ufunc.reduce(_flip_negatives(terms.view(f"i{terms.itemsize}")))
        return np.where(np.isnan(terms).any(0), np.nan, _flip_negatives(best).view(terms.dtype))

    return reduce


def _in_order(ufunc):
    return lambda terms: ufunc.accumulate(terms, dtype=terms.dtype)[-1]


def _unsigned(ufunc):
    return lambda terms: ufunc.reduce(terms.view(f"u{terms.itemsize}")).astype(terms.dtype)


#: By the first letter of the type, then by op: what combines an array's slices, from the first to the last.
COMBINERS = {
    "i": {
        "arith.addi": _in_order(np.add),
        "arith.subi": _in_order(np.subtract),
        "arith.muli": _in_order(np.multiply),
        "arith.andi": _in_order(np.bitwise_and),
        "arith.xori": _in_order(np.bitwise_xor),
        "arith.maxsi": _in_order(np.maximum),
        "arith.minui": _unsigned(np.minimum),
    },
    "f": {
        "arith.addf": _in_order(np.add),
        "arith.subf": _in_order(np.subtract),
        "arith.mulf": _in_order(np.multiply),
        "arith.maximumf": _float_extremum(np.maximum),
        "arith.minimumf": _float_extremum(np.minimum),
    },
}


def _of_two(combiner):
    return lambda a, b: combiner(np.stack(np.broadcast_arrays(a, b)))


def _count_ones(numbers):
    unsigned = numbers.view(f"u{numbers.itemsize}")
    return sum(unsigned >> bit & 1 for bit in np.arange(8 * numbers.itemsize, dtype=unsigned.dtype))


BINARY = {kind: {name: _of_two(combiner) for name, combiner in table.items()} for kind, table in COMBINERS.items()}
BINARY["f"] |= {"arith.divf": np.divide, "arith.remf": np.fmod}
UNARY = {
    "i": {"math.absi": np.abs, "math.ctpop": lambda numbers: _count_ones(numbers).astype(numbers.dtype)},
    "f": {"arith.negf": np.negative, "math.absf": np.abs, "math.floor": np.floor, "math.sqrt": np.sqrt},
}


def conversion(source, target):
    """The op that converts any value of one type to the other; None if there is none."""
    if source == target or (source[0], target[0]) == ("f", "i"):
        return None
    if source[0] != target[0]:
        return "arith.sitofp"
    widens = int(source[1:]) < int(target[1:])
    return {"i": ("arith.trunci", "arith.extsi"), "f": ("arith.truncf", "arith.extf")}[source[0]][widens]


def is_exact_in_any_order(combiner, terms):
    """Whether a device, which may regroup a long reduction of floats, has to give the result of source order."""
    if combiner == "arith.addf":
        return np.array_equal(terms, np.rint(terms)) and (np.abs(terms).sum(0, np.float64) < 1 << 24).all()
    return combiner != "arith.mulf" or ((np.abs(terms) <= 1).all() and np.array_equal(terms, np.rint(terms)))
