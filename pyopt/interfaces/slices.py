"""What the ops that take offsets, sizes and strides have in common, whether on memrefs or on tensors."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, mix, static_part, with_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import Operand, Operands, Property, operand, operands, prop
from pyopt.ir.declare.kinds import DENSE_I64S
from pyopt.ir.shaped import DYNAMIC, ShapedType

T = TypeVar("T")
Values = tuple[Value, ...]
Numbers = tuple[int, ...]

#: The three lists in an assembly format. An op that uses it imports `pyopt.syntax.index_lists`.
SLICE_SYNTAX = """custom<DynamicIndexList>($dynamic_offsets, $static_offsets)
                  custom<DynamicIndexList>($dynamic_sizes, $static_sizes)
                  custom<DynamicIndexList>($dynamic_strides, $static_strides)"""


class Slice(NamedTuple):
    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    @staticmethod
    def whole(sizes: Sequence[Mixed]) -> Slice:
        return Slice([0] * len(sizes), sizes, [1] * len(sizes))

    def fields(self) -> tuple[Values, Values, Values, Numbers, Numbers, Numbers]:
        """The arguments that the constructor of a `SliceLike` takes for it."""
        offsets, sizes, strides = self
        dynamic = dynamic_part(offsets), dynamic_part(sizes), dynamic_part(strides)
        return *dynamic, static_part(offsets), static_part(sizes), static_part(strides)

    def with_constants(self) -> Slice | None:
        """The slice with numbers for constant values, wherever they are valid; None if there is no such value."""
        folded = Slice(fold_constants(self.offsets), fold_constants(self.sizes), with_constants(self.strides))
        return None if all(list(old) == new for old, new in zip(self, folded, strict=True)) else folded

    def bounds_error(self, shape: Sequence[int]) -> str | None:
        """How it is known to reach outside `shape`, if it is."""
        for dim, (extent, offset, size, stride) in enumerate(zip(shape, *map(static_part, self), strict=True)):
            if DYNAMIC in (extent, offset):
                continue
            if offset >= extent:
                return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
            if DYNAMIC not in (size, stride) and (last := offset + (size - 1) * stride) >= extent:
                return f"slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
        return None


def fold_constants(entries: Sequence[Mixed]) -> list[Mixed]:
    """Like `with_constants`, for sizes and offsets: a negative constant stays a value, as such a number is invalid."""
    return [entry if (number := known_integer(entry)) is None or number < 0 else number for entry in entries]


class SliceLike(Op):
    """An op on a part of a memref or tensor.

    A subclass narrows `source` by declaring it again. Operands that belong between `source` and the offsets are
    declared, with `source`, in a base class that is listed after this one.
    """

    source: Operand = operand()
    dynamic_offsets: Operands = operands(Index, name="offsets")
    dynamic_sizes: Operands = operands(Index, name="sizes")
    dynamic_strides: Operands = operands(Index, name="strides")
    static_offsets: Property[tuple[int, ...]] = prop(DENSE_I64S)
    static_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S)
    static_strides: Property[tuple[int, ...]] = prop(DENSE_I64S)

    @property
    def offsets(self) -> list[Mixed]:
        return mix(self.static_offsets, self.dynamic_offsets)

    @property
    def sizes(self) -> list[Mixed]:
        return mix(self.static_sizes, self.dynamic_sizes)

    @property
    def strides(self) -> list[Mixed]:
        return mix(self.static_strides, self.dynamic_strides)

    @property
    def slice(self) -> Slice:
        return Slice(self.offsets, self.sizes, self.strides)

    @property
    def dropped_dims(self) -> list[int]:
        """The dimensions of the whole that the part lacks."""
        return []

    @property
    def kept_dims(self) -> Sequence[int]:
        return without_dims(range(len(self.static_sizes)), self.dropped_dims)

    @property
    def has_unit_strides(self) -> bool:
        return set(map(known_integer, self.strides)) <= {1}

    @property
    def starts_at_origin(self) -> bool:
        """Whether all offsets are 0 and all strides 1."""
        return set(map(known_integer, self.offsets)) <= {0} and self.has_unit_strides

    def list_lengths(self) -> tuple[int, int, int]:
        """How many offsets, sizes and strides it must have: by default, the rank of `source`."""
        assert isinstance(self.source.type, ShapedType)
        return (self.source.type.rank,) * 3

    def verify_interface(self) -> None:
        offsets, sizes, strides = self.static_offsets, self.static_sizes, self.static_strides
        for name, numbers, values in (
            ("sizes", sizes, self.dynamic_sizes),
            ("strides", strides, self.dynamic_strides),
            ("offsets", offsets, self.dynamic_offsets),
        ):
            if len(values) != numbers.count(DYNAMIC):
                raise self.plain_error(
                    f"expected the number of '{name}' to match the number of dynamic entries in 'static_{name}' "
                    f"({len(values)} vs {numbers.count(DYNAMIC)})"
                )
        expected = self.list_lengths()
        if not len(offsets) == expected[0] == 1:
            self._verify_same_length("offsets", offsets, "sizes", sizes)
        self._verify_same_length("sizes", sizes, "strides", strides)
        for name, numbers, count in zip(("offset", "size", "stride"), (offsets, sizes, strides), expected, strict=True):
            if len(numbers) != count:
                raise self.plain_error(f"expected {count} {name} values, got {len(numbers)}")
        for name, numbers in (("offsets", offsets), ("sizes", sizes)):
            for number in numbers:
                if DYNAMIC != number < 0:
                    raise self.plain_error(f"expected {name} to be non-negative, but got {number}")

    def _verify_same_length(self, first_name: str, first: Numbers, second_name: str, second: Numbers) -> None:
        if len(first) != len(second):
            raise self.plain_error(
                f"expected mixed {first_name} rank to match mixed {second_name} rank ({len(first)} vs {len(second)}) "
                "so the rank of the result type is well-formed."
            )

    def verify_in_bounds(self, shape: Sequence[int]) -> None:
        if problem := self.slice.bounds_error(shape):
            raise self.plain_error(problem)


def dropped_unit_dims(full: Sequence[int], reduced: Sequence[int], match_dynamic: bool = False) -> list[int] | None:
    """The positions of the ones that `reduced` leaves out of `full`, as late as can be; None if it differs more."""
    dropped, kept = [], 0
    for dim, size in enumerate(full):
        if kept < len(reduced) and (
            size == reduced[kept] or (match_dynamic and size != 1 and DYNAMIC in (size, reduced[kept]))
        ):
            kept += 1
        elif size == 1:
            dropped.append(dim)
        else:
            return None
    return dropped if kept == len(reduced) else None


def without_dims(entries: Sequence[T], dropped: Collection[int]) -> tuple[T, ...]:
    return tuple([entry for dim, entry in enumerate(entries) if dim not in dropped])
