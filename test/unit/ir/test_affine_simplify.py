"""Simplifying and bounding an affine expression never changes what it computes."""

import random

from pyopt.ir.affine.expr import AffineAdd, AffineCeilDiv, AffineConstant, AffineFloorDiv, AffineMod, AffineMul
from pyopt.ir.affine.map import affine_dims, affine_symbols
from pyopt.ir.affine.simplify import evaluate, interval_of, simplify

DIMS, SYMBOLS = affine_dims(2), affine_symbols(2)


def random_expr(rng, depth):
    if not depth:
        return rng.choice([*DIMS, *SYMBOLS, AffineConstant(rng.randint(-6, 6))])
    kind = rng.choice([AffineAdd, AffineAdd, AffineMul, AffineMul, AffineMod, AffineFloorDiv, AffineCeilDiv])
    if kind is AffineAdd:
        rhs = random_expr(rng, rng.randrange(depth))
    elif rng.random() < 0.3:
        rhs = rng.choice(SYMBOLS)
    else:
        rhs = AffineConstant(rng.choice([-2, -1, 2, 3, 4] if kind is AffineMul else [1, 2, 3, 4, 6]))
    return kind.build(random_expr(rng, depth - 1), rhs)


def samples(seed):
    rng = random.Random(seed)
    for _ in range(3000):
        expr = random_expr(rng, rng.randint(1, 5))
        for _ in range(3):
            yield expr, [rng.randint(-9, 9) for _ in DIMS], [rng.randint(1, 7) for _ in SYMBOLS]


def test_simplifying_keeps_the_value():
    for expr, dims, symbols in samples(1):
        assert evaluate(simplify(expr), dims, symbols) == evaluate(expr, dims, symbols), expr


def test_the_value_lies_in_the_interval():
    for expr, dims, symbols in samples(2):
        low, high = interval_of(expr, lambda input: (1, 7) if input.is_symbolic else (-9, 9))
        value = evaluate(expr, dims, symbols)
        assert (low is None or low <= value) and (high is None or value <= high), expr


def test_terms_are_collected():
    (d0, d1), (s0, _) = DIMS, SYMBOLS
    assert str(simplify(s0 + d1 + (d0 * 4 + d1 * 2) // 2 - d0)) == "d0 + d1 * 2 + s0"
