"""Each rule for ranges, against every pair of 4-bit integers that it covers."""

from itertools import product
from random import Random

import pytest

from pyopt.dialects.arith.evaluation import INTEGER_FUNCTIONS
from pyopt.dialects.arith.int_ranges import BINARY_RANGES
from pyopt.ir.attributes import to_signed
from pyopt.support.int_ranges import IntRange, compare, union

WIDTH = 4


def members(bounds):
    return [value for value in range(-8, 8) if covers(bounds, value)]


def covers(bounds, value):
    signed, unsigned = to_signed(value, bounds.width), value % (1 << bounds.width)
    return bounds.signed[0] <= signed <= bounds.signed[1] and bounds.unsigned[0] <= unsigned <= bounds.unsigned[1]


def random_ranges(count):
    random = Random(0)
    for _ in range(count):
        yield [union(IntRange.exactly(WIDTH, random.randrange(16)) for _ in range(random.randint(1, 3))) for _ in "ab"]


@pytest.mark.parametrize("name", BINARY_RANGES)
def test_every_result_is_covered(name):
    for lhs, rhs in random_ranges(400):
        inferred = BINARY_RANGES[name](lhs, rhs)
        results = [INTEGER_FUNCTIONS[name](a, b, WIDTH) for a, b in product(members(lhs), members(rhs))]
        assert all(covers(inferred, result) for result in results if result is not None), (lhs, rhs)


@pytest.mark.parametrize("predicate", ["eq", "ne", "slt", "sge", "ule", "ugt"])
def test_a_comparison_is_decided_only_if_all_pairs_agree(predicate):
    holds = {
        "eq": lambda a, b: a == b,
        "ne": lambda a, b: a != b,
        "slt": lambda a, b: a < b,
        "sge": lambda a, b: a >= b,
        "ule": lambda a, b: a % 16 <= b % 16,
        "ugt": lambda a, b: a % 16 > b % 16,
    }[predicate]
    decided = [(lhs, rhs) for lhs, rhs in random_ranges(400) if compare(lhs, rhs, predicate).constant is not None]
    assert len(decided) > 20
    for lhs, rhs in decided:
        assert {holds(*pair) for pair in product(members(lhs), members(rhs))} == {compare(lhs, rhs, predicate).constant}


@pytest.mark.parametrize(("width", "is_signed"), list(product((1, 2, 3, 6), (False, True))))
def test_casts_cover_every_value(width, is_signed):
    for bounds, _ in random_ranges(200):
        resized = bounds.resized(width, is_signed)
        assert all(covers(resized, value if is_signed else value % 16) for value in members(bounds))
