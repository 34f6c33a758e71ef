"""Binary floating-point formats, exactly: bits to ratios and back, and MLIR's decimal spelling."""

from __future__ import annotations

import math
import struct
from typing import Literal

from pyopt.support.text import decimal, from_decimal

#: How a format spends its special encodings: on IEEE infinities and NaNs, on one NaN with every bit
#: set, on one NaN in place of negative zero, or not at all.
Specials = Literal["ieee", "all-ones-nan", "negative-zero-nan", "finite"]

_STRUCT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
# Past this decimal exponent every format overflows or underflows, so the power need not be computed.
_DECIMAL_EXPONENT_LIMIT = 6000


class FloatFormat:
    """One format. Values are passed around as their bits."""

    def __init__(
        self,
        name: str,
        exponent_bits: int,
        precision: int,
        specials: Specials = "ieee",
        *,
        bias: int | None = None,
        signed: bool = True,
        explicit_leading_bit: bool = False,
    ) -> None:
        self.name = name
        self.precision = precision
        self.specials = specials
        self.bias = (1 << (exponent_bits - 1)) - 1 if bias is None else bias
        self.fraction_bits = precision - 1 + explicit_leading_bit
        self.width = signed + exponent_bits + self.fraction_bits
        self.sign_bit = 1 << (self.width - 1) if signed else 0
        self.has_zero = precision > 1
        self._leading_bit = 1 << (precision - 1)
        self._stored_leading_bit = self._leading_bit if explicit_leading_bit else 0
        self._magnitude_mask = (1 << (exponent_bits + self.fraction_bits)) - 1
        self._top_exponent = ((1 << exponent_bits) - 1) << self.fraction_bits
        #: The bits of the largest finite value.
        self.largest = self._magnitude_mask - (specials == "all-ones-nan")
        if specials == "ieee":
            self.largest = self._top_exponent - 1

    def is_negative(self, bits: int) -> bool:
        return bool(bits & self.sign_bit)

    def is_infinite(self, bits: int) -> bool:
        return self.specials == "ieee" and bits & self._magnitude_mask == self.infinity()

    def is_nan(self, bits: int) -> bool:
        if self.specials == "negative-zero-nan":
            return bits == self.sign_bit
        return bits & self._magnitude_mask > self.largest and not self.is_infinite(bits)

    def is_finite(self, bits: int) -> bool:
        return not (self.is_nan(bits) or self.is_infinite(bits))

    def is_zero(self, bits: int) -> bool:
        return self.has_zero and not bits & self._magnitude_mask and not self.is_nan(bits)

    def nan(self) -> int:
        """The default quiet NaN; the largest value in a format that has none."""
        if self.specials == "ieee":
            return self.infinity() | self._leading_bit >> 1
        return self.sign_bit if self.specials == "negative-zero-nan" else self._magnitude_mask

    def infinity(self, negative: bool = False) -> int:
        """What overflow gives: an infinity, else a NaN, else the largest value."""
        magnitude = self._top_exponent | self._stored_leading_bit if self.specials == "ieee" else self.nan()
        return magnitude | (self.sign_bit if negative else 0)

    def zero(self, negative: bool = False) -> int:
        return self.sign_bit if negative and self.specials != "negative-zero-nan" else 0

    def decompose(self, bits: int) -> tuple[int, int]:
        """The magnitude of a finite value as `(m, e)`, meaning m * 2**e."""
        exponent = (bits & self._magnitude_mask) >> self.fraction_bits
        significand = bits & ((1 << self.fraction_bits) - 1)
        if exponent or not self.has_zero:
            return significand | self._leading_bit, exponent - self.bias - self.precision + 1
        return significand, 2 - self.bias - self.precision

    def to_ratio(self, bits: int) -> tuple[int, int]:
        """A finite value as numerator and denominator."""
        significand, exponent = self.decompose(bits)
        if self.is_negative(bits):
            significand = -significand
        return (significand << exponent, 1) if exponent >= 0 else (significand, 1 << -exponent)

    def from_ratio(self, numerator: int, denominator: int = 1) -> int:
        """The nearest value, ties to even. The denominator is positive."""
        negative, numerator = numerator < 0, abs(numerator)
        if not numerator:
            return 0
        exponent = numerator.bit_length() - denominator.bit_length()
        if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
            exponent -= 1
        exponent = max(exponent, self.has_zero - self.bias)
        shift = self.precision - 1 - exponent
        denominator <<= max(-shift, 0)
        significand, remainder = divmod(numerator << max(shift, 0), denominator)
        if 2 * remainder + (significand & 1) > denominator:
            significand += 1
        if significand >> self.precision:
            significand, exponent = significand >> 1, exponent + 1
        if not significand:
            return self.zero(negative)
        magnitude = significand
        if significand & self._leading_bit:
            fraction = significand ^ self._leading_bit | self._stored_leading_bit
            magnitude = (exponent + self.bias) << self.fraction_bits | fraction
        if magnitude > self.largest:
            return self.infinity(negative)
        return magnitude | (self.sign_bit if negative else 0)

    def to_float(self, bits: int) -> float:
        """The nearest Python float: exact for every format no wider than f64."""
        if code := _STRUCT_CODES.get(self.name):
            value: float = struct.unpack(code, bits.to_bytes(self.width // 8, "little"))[0]
            return value
        return FORMATS["f64"].to_float(FORMATS["f64"].convert(bits, self))

    def from_float(self, value: float) -> int:
        if self.name == "f64":
            return int.from_bytes(struct.pack("<d", value), "little")
        if math.isnan(value):
            return self.nan()
        if math.isinf(value):
            return self.infinity(value < 0)
        return self.from_ratio(*value.as_integer_ratio()) if value else self.zero(math.copysign(1, value) < 0)

    def convert(self, bits: int, source: FloatFormat) -> int:
        """The value of this format nearest to `bits` of format `source`."""
        negative = source.is_negative(bits)
        if source.is_nan(bits):
            if not self.specials == source.specials == "ieee":
                return self.nan()
            payload = (bits & (source._leading_bit - 1)) << self.precision >> source.precision
            return self.nan() | payload | self.zero(negative)
        if source.is_infinite(bits):
            return self.infinity(negative)
        return self.zero(negative) if source.is_zero(bits) else self.from_ratio(*source.to_ratio(bits))

    def from_text(self, text: str) -> int:
        """A decimal literal such as `-1.5e3`, rounded once."""
        if self.name == "f64":
            return self.from_float(float(text))
        negative = text[0] == "-"
        mantissa, _, power = text.lstrip("-").lower().partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits = from_decimal(whole + fraction)
        exponent = from_decimal(power.lstrip("+-") or "0") * (-1 if power[:1] == "-" else 1) - len(fraction)
        if not digits or exponent + len(mantissa) < -_DECIMAL_EXPONENT_LIMIT:
            return self.zero(negative)
        if exponent > _DECIMAL_EXPONENT_LIMIT:
            return self.infinity(negative)
        digits = -digits if negative else digits
        return self.from_ratio(digits * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))

    def to_text(self, bits: int) -> str:
        """Six digits if they read back to the same bits, else all that the format needs, else hex."""
        if self.is_finite(bits):
            sign = "-" if self.is_negative(bits) else ""
            if self.is_zero(bits):
                return sign + "0.000000e+00"
            digits, exponent = self._decimal_digits(bits, 6)
            short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent + len(digits) - 1:+03}"
            if self.from_text(short) == bits:
                return short
            if full := self._full_text(bits):
                return sign + full
        return f"0x{bits:X}"

    def to_scientific(self, bits: int) -> str:
        """A finite number with an exponent, and all the digits that the format needs."""
        sign = "-" if self.is_negative(bits) else ""
        if self.is_zero(bits):
            return sign + "0.0e+00"
        digits, exponent = self._decimal_digits(bits, self._needed_digits)
        return f"{sign}{digits[0]}.{digits[1:].ljust(self._needed_digits, '0')}e{exponent + len(digits) - 1:+03}"

    @property
    def _needed_digits(self) -> int:
        return 2 + self.precision * 59 // 196

    def _full_text(self, bits: int) -> str | None:
        """None where the text would have no point, and so read back as an integer."""
        count = self._needed_digits
        digits, exponent = self._decimal_digits(bits, count)
        leading = exponent + len(digits) - 1
        if exponent > 3 or leading >= count or leading < -3:
            return f"{digits[0]}.{digits[1:] or 0}E{leading:+}"
        if exponent >= 0:
            return None
        return f"{digits[:exponent] or 0}.{digits[exponent:].zfill(-exponent)}"

    def _decimal_digits(self, bits: int, count: int) -> tuple[str, int]:
        """At most `count` digits and their power of ten.

        LLVM truncates to a few spare bits and only then rounds half up, so its last digit is not always
        the nearest; golden files hold its digits.
        """
        significand, exponent = self.decompose(bits)
        zeros = (significand & -significand).bit_length() - 1
        significand, exponent = significand >> zeros, exponent + zeros
        if exponent >= 0:
            significand, exponent = significand << exponent, 0
        else:
            significand *= 5**-exponent
        spare = max(significand.bit_length() - (count * 196 + 58) // 59, 0) * 59 // 196
        digits = decimal(significand // 10**spare)
        exponent += spare
        if len(digits) > count:
            exponent += len(digits) - count
            digits = str(int(digits[:count]) + (digits[count] >= "5"))
        trimmed = digits.rstrip("0")
        return trimmed, exponent + len(digits) - len(trimmed)


FORMATS = {
    format.name: format
    for format in (
        FloatFormat("f4E2M1FN", 2, 2, "finite"),
        FloatFormat("f6E2M3FN", 2, 4, "finite"),
        FloatFormat("f6E3M2FN", 3, 3, "finite"),
        FloatFormat("f8E3M4", 3, 5),
        FloatFormat("f8E4M3", 4, 4),
        FloatFormat("f8E4M3FN", 4, 4, "all-ones-nan"),
        FloatFormat("f8E4M3FNUZ", 4, 4, "negative-zero-nan", bias=8),
        FloatFormat("f8E4M3B11FNUZ", 4, 4, "negative-zero-nan", bias=11),
        FloatFormat("f8E5M2", 5, 3),
        FloatFormat("f8E5M2FNUZ", 5, 3, "negative-zero-nan", bias=16),
        FloatFormat("f8E8M0FNU", 8, 1, "all-ones-nan", signed=False),
        FloatFormat("bf16", 8, 8),
        FloatFormat("f16", 5, 11),
        FloatFormat("tf32", 8, 11),
        FloatFormat("f32", 8, 24),
        FloatFormat("f64", 11, 53),
        FloatFormat("f80", 15, 64, explicit_leading_bit=True),
        FloatFormat("f128", 15, 113),
    )
}
