"""Arithmetic on shapes that are partly known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, TensorType, UnrankedTensorType, spell_size
from pyopt.ir.types import Type

Sizes = tuple[int, ...]
#: None is a shape of unknown rank.
Shape = Sizes | None

#: How a `!tosa.shape` writes a size that is left to be worked out.
OPEN = -1


def shape_of(value: Value) -> Shape:
    return value.type.shape if isinstance(value.type, TensorType) else None


def sizes_of(value: Value, rank: int) -> Sizes:
    """The shape of a tensor that must have that rank, whether or not its type says so."""
    shape = shape_of(value)
    return (DYNAMIC,) * rank if shape is None else shape


def tensor_type(shape: Sequence[int] | None, element: Type) -> Type:
    return UnrankedTensorType(element) if shape is None else TensorType(tuple(shape), element)


def are_known(*sizes: int) -> bool:
    return DYNAMIC not in sizes


def conflict(first: int, second: int) -> bool:
    return first != second and are_known(first, second)


def first_known(*sizes: int) -> int:
    return next((size for size in sizes if size != DYNAMIC), DYNAMIC)


def opened(sizes: Iterable[int]) -> Sizes:
    """The values of a `!tosa.shape` as the sizes of a type."""
    return tuple([DYNAMIC if size == OPEN else size for size in sizes])


def closed(sizes: Iterable[int]) -> Sizes:
    """The sizes of a type as the values of a `!tosa.shape`."""
    return tuple([OPEN if size == DYNAMIC else size for size in sizes])


def with_size(shape: Sequence[int], axis: int, size: int) -> Sizes:
    return (*shape[:axis], size, *shape[axis + 1 :])


def permuted(sizes: Sequence[int], permutation: Iterable[int]) -> Sizes:
    return tuple([sizes[axis] for axis in permutation])


def quotient(dividend: int, divisor: int) -> int:
    """Rounded towards zero, by a positive divisor."""
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


def aligned(shapes: Sequence[Sizes]) -> list[Sizes]:
    """The shapes with leading ones, so that all have one rank."""
    rank = max(map(len, shapes))
    return [(1,) * (rank - len(shape)) + shape for shape in shapes]


def broadcast(shapes: Sequence[Sizes]) -> Sizes | None:
    """The shape to which all of them stretch; None if there is none."""
    result = []
    for sizes in zip(*aligned(shapes), strict=True):
        fixed = set(sizes) - {1, DYNAMIC}
        if len(fixed) > 1:
            return None
        result.append(fixed.pop() if fixed else DYNAMIC if DYNAMIC in sizes else 1)
    return tuple(result)


def common(shapes: Sequence[Shape]) -> Shape:
    """What is known of a value that may have any of these shapes."""
    ranked = [shape for shape in shapes if shape is not None]
    if len(ranked) < len(shapes) or len(set(map(len, ranked))) != 1:
        return None
    return tuple([sizes[0] if len(set(sizes)) == 1 else DYNAMIC for sizes in zip(*ranked, strict=True)])


def listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def spelled(shape: Iterable[int], separator: str = "x") -> str:
    return separator.join(map(spell_size, shape))
