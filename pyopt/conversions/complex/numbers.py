"""Complex numbers as two terms, and the divisions that the lowerings to arith and to LLVM share."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from pyopt.dialects import complex, math
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.transforms.arith.terms import Term

RANGES = ("improved", "basic", "none")


class Number(NamedTuple):
    re: Term
    im: Term

    def unless(self, condition: Term, re: Term | float, im: Term | float) -> Number:
        return Number(self.re.unless(condition, re), self.im.unless(condition, im))


def flags_of(op: Op) -> Flags:
    return (op.fastmath if isinstance(op, complex.Unary | complex.Binary | complex.Powi) else None) or NO_FLAGS


def quotient(z: Number, w: Number, complex_range: str) -> Number:
    return _scaled_quotient(z, w) if complex_range == "improved" else _plain_quotient(z, w)


def _plain_quotient(z: Number, w: Number) -> Number:
    """z conj(w) / |w|^2"""
    norm = w.re * w.re + w.im * w.im
    re, im = _times_conjugate(z, w)
    return Number(re / norm, im / norm)


def _times_conjugate(z: Number, w: Number) -> Number:
    return Number(z.re * w.re + z.im * w.im, z.im * w.re - z.re * w.im)


def _scaled_quotient(z: Number, w: Number) -> Number:
    """Smith's method, which scales by the larger part of `w`. Where that gives two NaNs, annex G of C applies."""
    ratio = w.re / w.im
    scale = w.im + ratio * w.re
    steep = Number((z.re * ratio + z.im) / scale, (z.im * ratio - z.re) / scale)
    ratio = w.im / w.re
    scale = w.re + ratio * w.im
    flat = Number((z.re + z.im * ratio) / scale, (z.im - z.re * ratio) / scale)

    zero = z.re.like(0)
    w_re_size, w_re_is_zero = _size_and_test(w.re, zero)
    w_im_size, w_im_is_zero = _size_and_test(w.im, zero)
    z_is_number = z.re.test("ord", zero) | z.im.test("ord", zero)
    is_over_zero = z_is_number & (w_re_is_zero & w_im_is_zero)
    infinity = z.re.like(inf)
    signed_infinity = _with_sign(infinity, w.re)
    over_zero = Number(signed_infinity * z.re, signed_infinity * z.im)

    w_is_finite = w_re_size.test("one", infinity) & w_im_size.test("one", infinity)
    z_re_size, z_re_is_infinite = _size_and_test(z.re, infinity)
    z_im_size, z_im_is_infinite = _size_and_test(z.im, infinity)
    is_infinite = (z_re_is_infinite | z_im_is_infinite) & w_is_finite
    one = z.re.like(1)

    def direction(number: Number, *are_infinite: Term) -> Number:
        return Number(*[_with_sign(each.select(one, zero), x) for each, x in zip(are_infinite, number, strict=True)])

    unit = direction(z, z_re_is_infinite, z_im_is_infinite)
    infinite_re = infinity * (unit.re * w.re + unit.im * w.im)
    subtracted = unit.re * w.im
    infinite = Number(infinite_re, infinity * (unit.im * w.re - subtracted))

    z_is_finite = z_re_size.test("one", infinity) & z_im_size.test("one", infinity)
    w_are_infinite = w_re_size.test("oeq", infinity), w_im_size.test("oeq", infinity)
    vanishes = z_is_finite & (w_are_infinite[0] | w_are_infinite[1])
    unit = direction(w, *w_are_infinite)
    vanished = Number(zero * (z.re * unit.re + z.im * unit.im), zero * (z.im * unit.re - z.re * unit.im))

    result = flat.unless(w_re_size.test("olt", w_im_size), *steep)
    special = result.unless(vanishes, *vanished).unless(is_infinite, *infinite).unless(is_over_zero, *over_zero)
    return result.unless(result.re.test("uno", zero) & result.im.test("uno", zero), *special)


def _size_and_test(part: Term, against: Term) -> tuple[Term, Term]:
    size = abs(part)
    return size, size.test("oeq", against)


def _with_sign(size: Term, sign: Term) -> Term:
    with size.formula.using(NO_FLAGS):
        return size.apply(math.CopySign, sign)
