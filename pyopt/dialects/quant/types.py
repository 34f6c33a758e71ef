"""Quantized types. A stored integer `q` stands for `(q - zero_point) * scale`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from pyopt.ir.attributes import FloatAttr
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dialect import DialectType
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import F64, FloatType, IntegerType
from pyopt.support.interning import Speller
from pyopt.syntax.actions.literals import Scalar, float_bits
from pyopt.syntax.parser import Parser

_MAX_STORAGE_WIDTH = 32


class Storage(NamedTuple):
    """The integers in which values are kept. Their `type` is always signless."""

    type: IntegerType
    is_signed: bool
    least: int
    greatest: int

    @staticmethod
    def whole(type: IntegerType, is_signed: bool) -> Storage:
        """Every integer of the type."""
        least = -(1 << type.width - 1) if is_signed else 0
        return Storage(type, is_signed, least, least + (1 << type.width) - 1)

    @property
    def is_whole(self) -> bool:
        return self == Storage.whole(self.type, self.is_signed)

    def __str__(self) -> str:
        limits = "" if self.is_whole else f"<{self.least}:{self.greatest}>"
        return f"{'i' if self.is_signed else 'u'}{self.type.width}{limits}"


class QuantizedType(DialectType):
    @property
    def storage(self) -> Storage | None:
        return None

    @property
    def expressed_type(self) -> FloatType | None:
        """The type of the real numbers."""
        return None

    def problem(self) -> str | None:
        """Why it is invalid, if it is."""
        if (storage := self.storage) and storage.least >= storage.greatest:
            return f"illegal storage min and storage max: ({storage.least}:{storage.greatest})"
        return None

    @classmethod
    def parse_parameters(cls, p: Parser) -> QuantizedType:
        raise NotImplementedError

    @classmethod
    def parse(cls, p: Parser) -> QuantizedType:
        start = p.position
        p.expect("<")
        type = cls.parse_parameters(p)
        p.expect(">")
        if problem := type.problem():
            raise p.error(problem, start)
        return type


class Stored(QuantizedType):
    """A quantized type whose integers have been chosen."""

    #: The fields of its `storage`, which is no plain tuple and so cannot be a parameter.
    integers: tuple[IntegerType, bool, int, int]

    @property
    def storage(self) -> Storage:
        return Storage(*self.integers)


class AnyQuantized(Stored, name="quant.any"):
    """Quantized in a way that is not yet decided."""

    expressed: FloatType | None = None

    @property
    def expressed_type(self) -> FloatType | None:
        return self.expressed

    @classmethod
    def parse_parameters(cls, p: Parser) -> QuantizedType:
        storage = _parse_storage(p)
        return cls(storage, p.type_of(FloatType) if p.accept(":") else None)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.storage}:{self.expressed}>" if self.expressed else f"<{self.storage}>"


class Calibrated(QuantizedType, name="quant.calibrated"):
    """Real numbers whose range has been measured."""

    expressed: FloatType
    least: FloatAttr
    greatest: FloatAttr

    @property
    def expressed_type(self) -> FloatType:
        return self.expressed

    def problem(self) -> str | None:
        least, greatest = self.least.value, self.greatest.value
        return f"illegal min and max: ({least:e}:{greatest:e})" if greatest <= least else None

    @classmethod
    def parse_parameters(cls, p: Parser) -> QuantizedType:
        with _explained(p, "expecting float expressed type"):
            expressed = p.type_of(FloatType)
        with _explained(p, "calibrated values must be present"):
            p.expect("<")
            least = _parse_real(p)
            p.expect(":")
            greatest = _parse_real(p)
            p.expect(">")
        return cls(expressed, least, greatest)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.expressed}<{s.untyped(self.least)}:{s.untyped(self.greatest)}>>"


class Scaled(Stored, name="quant.uniform"):
    """What the three forms of `!quant.uniform` share."""

    expressed: FloatType

    @property
    def expressed_type(self) -> FloatType:
        return self.expressed

    @classmethod
    def parse_parameters(cls, p: Parser) -> QuantizedType:
        storage = _parse_storage(p)
        p.expect(":")
        expressed = p.type_of(FloatType)
        if not p.accept(":"):
            p.expect(",")
            return Uniform(storage, expressed, *_parse_pair(p, expressed))
        blocks = tuple(p.delimited("{}", lambda: _parse_block(p))) if p.at("{") else None
        axis = p.integer(32) if blocks is None else 0
        p.expect(",")
        pairs: list[tuple[FloatAttr, int]] = []
        shape = _parse_nest(p, lambda: pairs.append(_parse_pair(p, expressed)))
        scales, zero_points = zip(*pairs, strict=True)
        if blocks is None:
            return PerAxis(storage, expressed, scales, zero_points, axis)
        rounded = [FloatAttr.of(scale.value, expressed) for scale in scales]
        return SubChannel(
            storage,
            expressed,
            DenseElementsAttr.of(TensorType(shape, expressed), rounded),
            DenseElementsAttr.of_numbers(TensorType(shape, storage.type), zero_points),
            blocks,
        )


class Uniform(Scaled):
    """One scale and zero point for all elements."""

    scale: FloatAttr
    zero_point: int

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.storage}:{self.expressed}, {_spell_pair(s, self.scale, self.zero_point)}>"


class PerAxis(Scaled):
    """A scale and zero point for each index along `axis`."""

    scales: tuple[FloatAttr, ...]
    zero_points: tuple[int, ...]
    axis: int

    def problem(self) -> str | None:
        return super().problem() or (f"illegal quantized dimension: {self.axis}" if self.axis < 0 else None)

    def spell_stripped(self, s: Speller) -> str:
        pairs = [_spell_pair(s, *pair) for pair in zip(self.scales, self.zero_points, strict=True)]
        return f"<{self.storage}:{self.expressed}:{self.axis}, {{{','.join(pairs)}}}>"


class SubChannel(Scaled):
    """A scale and zero point for each block of a tensor."""

    scales: DenseElementsAttr
    zero_points: DenseElementsAttr
    #: Each axis that is cut, with the size of its blocks.
    blocks: tuple[tuple[int, int], ...]

    def problem(self) -> str | None:
        problems = [super().problem()]
        problems += [f"illegal quantized dimension: {axis}" for axis, _ in self.blocks if axis < 0]
        problems += [f"illegal block size: {size}" for _, size in self.blocks if size <= 0]
        return next(filter(None, problems), None)

    def spell_stripped(self, s: Speller) -> str:
        scales = [FloatAttr(bits, self.expressed) for bits in self.scales.numbers]
        texts = [_spell_pair(s, *pair) for pair in zip(scales, self.zero_points.numbers, strict=True)]
        for size in reversed(self.scales.type.shape):
            texts = [f"{{{', '.join(texts[at : at + size])}}}" for at in range(0, len(texts), size)]
        blocks = ", ".join(f"{axis}:{size}" for axis, size in self.blocks)
        return f"<{self.storage}:{self.expressed}:{{{blocks}}}, {texts[0]}>"


@contextmanager
def _explained(p: Parser, summary: str) -> Iterator[None]:
    """Follows an error with a second one, as MLIR does."""
    start = p.position
    try:
        yield
    except CompileError as error:
        raise error.followed_by(p.error(summary, start)) from None


def _spell_pair(s: Speller, scale: FloatAttr, zero_point: int) -> str:
    return f"{s.untyped(scale)}:{zero_point}" if zero_point else s.untyped(scale)


def _parse_storage(p: Parser) -> Storage:
    start = p.position
    if p.at_type():
        written = p.type_of(IntegerType, "builtin.integer")
        width, is_signed = written.width, written.signedness != "u"
    else:
        word = p.keyword()
        if not word.startswith("u"):
            raise p.error("illegal storage type prefix", start)
        if not word[1:].isdigit() or len(word) > 10:
            raise p.error("expected storage type width", start)
        width, is_signed = int(word[1:]), False
    if not 0 < width <= _MAX_STORAGE_WIDTH:
        raise p.error(f"illegal storage type size: {width}", start)
    whole = Storage.whole(IntegerType(width), is_signed)
    if not p.accept("<"):
        return whole
    start, least = p.position, p.integer()
    p.expect(":")
    greatest = p.integer()
    p.expect(">")
    if least < whole.least:
        raise p.error(f"illegal storage type minimum: {least}", start)
    if greatest > whole.greatest:
        raise p.error(f"illegal storage type maximum: {greatest}", start)
    return whole._replace(least=least, greatest=greatest)


def _parse_real(p: Parser) -> FloatAttr:
    is_negative = p.accept("-")
    start = p.position
    if text := p.accept_token("FLOAT"):
        literal = Scalar("float", text, start, is_negative)
    elif text := p.accept_token("INTEGER"):
        literal = Scalar("integer", text, start, is_negative)
    else:
        raise p.error("expected floating point literal")
    return FloatAttr(float_bits(p, literal, F64), F64)


def _parse_pair(p: Parser, expressed: FloatType) -> tuple[FloatAttr, int]:
    """`scale` or `scale:zero_point`"""
    start, scale, format = p.position, _parse_real(p), expressed.format
    least, greatest = format.to_float(int(format.has_zero)), format.to_float(format.largest)
    if scale.value < least or scale.value > greatest:
        raise p.error(f"scale {scale.value:e} out of expressed type range [{least:e}, {greatest:e}]", start)
    return scale, p.integer() if p.accept(":") else 0


def _parse_block(p: Parser) -> tuple[int, int]:
    axis = p.integer(32)
    p.expect(":")
    return axis, p.integer()


def _parse_nest(p: Parser, parse_element: Callable[[], None]) -> tuple[int, ...]:
    """Elements in braces, to any depth. Gives their shape."""
    p.check_nesting()
    p.expect("{")
    shapes: list[Sequence[int]] = []
    while not shapes or p.accept(","):
        if p.at("{"):
            shapes.append(_parse_nest(p, parse_element))
        else:
            parse_element()
            shapes.append(())
        if shapes[-1] != shapes[0]:
            raise p.error("tensor literal is invalid; ranks are not consistent between elements")
    p.expect("}")
    return len(shapes), *shapes[0]
