"""`--loop-invariant-subset-hoisting`: a loop that works on a fixed part of a tensor carries just that part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, arith, scf, tensor, vector
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.expr import AffineDim, AffineSymbol
from pyopt.ir.affine.simplify import linear_form
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter

Loop = scf.For | affine.For
#: Values with their factors; None stands for 1.
Sum = Counter[Value | None]

#: How many ops are followed to find what an index is the sum of.
_MAX_DEPTH = 8


class _Access(NamedTuple):
    op: Op
    whole: Value
    #: What is read, or written.
    part: Value
    place: Slice
    writes: bool


@declare_pass("loop-invariant-subset-hoisting", title="LoopInvariantSubsetHoisting")
def hoist_subsets(root: Op) -> None:
    """Move the extraction and insertion of one part of a tensor out of loops."""
    for loop in root.walk(post_order=True):
        if isinstance(loop, Loop):
            hoist_subsets_from(loop)


def hoist_subsets_from(loop: Loop) -> None:
    position = 0
    # The parts that it comes to carry may have parts of their own.
    while position < len(loop.inits):
        for read, write in _hoistable_pairs(loop, position):
            _hoist(loop, position, read, write)
        position += 1


def _access_by(op: Op) -> _Access | None:
    if isinstance(op, tensor.ExtractSlice):
        return _Access(op, op.source, op.result, op.slice, False)
    if isinstance(op, tensor.InsertSlice):
        return _Access(op, op.dest, op.source, op.slice, True)
    return _transfer_access(op) if op.results else None


def _transfer_access(op: Op) -> _Access | None:
    if not isinstance(op, vector.TransferRead | vector.TransferWrite):
        return None
    part = op.value if isinstance(op, vector.TransferWrite) else op.result
    if not isinstance(part.type, VectorType) or part.type.is_scalable:
        return None
    sizes = dict(zip(op.permutation_map.results, part.type.shape, strict=False))
    place = Slice(op.indices, [sizes.get(AffineDim(dim), 1) for dim in range(len(op.indices))], [1] * len(op.indices))
    return _Access(op, op.base, part, place, isinstance(op, vector.TransferWrite))


def _accesses_along(loop: Loop, position: int) -> list[_Access] | None:
    """All that is done to a carried tensor on its one way to the same place in the yield; None if there is more."""
    found: list[_Access] = []
    value: Value = loop.iter_args[position]
    while list(value.uses) != [(loop.body.entry.terminator, position)]:
        updated: list[Value] = []
        for user, index in reversed(value.uses):
            if isinstance(user, Loop):
                inner_position = index - len(user.operands) + len(user.inits)
                if (inner := _accesses_along(user, inner_position)) is None:
                    return None
                found += inner
                updated.append(user.results[inner_position])
                continue
            access = _access_by(user)
            if access is None or access.whole is not value or access.part is value:
                return None
            found.append(access)
            updated += user.results if access.writes else ()
        if len(updated) != 1:
            return None
        (value,) = updated
    return found


def _hoistable_pairs(loop: Loop, position: int) -> list[tuple[_Access, _Access]]:
    accesses = _accesses_along(loop, position) or []
    own = [each for each in accesses if each.op.block is loop.body.entry]
    pairs = []
    for number, first in enumerate(own):
        second = next((each for each in own[number + 1 :] if _is_counterpart(first, each)), None)
        if second is None:
            continue
        read, write = (second, first) if first.writes else (first, second)
        others = [each for each in accesses if each is not first and each is not second]
        settings = [
            value for each in (read, write) for value in each.op.operands if value not in (each.whole, each.part)
        ]
        reads_first = not first.writes or first.whole is second.whole
        if (
            reads_first
            and all(map(loop.is_defined_outside, settings))
            and all(_are_apart(read, each) for each in others)
        ):
            pairs.append((read, write))
    return pairs


def _is_counterpart(first: _Access, second: _Access) -> bool:
    if first.writes == second.writes or first.part.type is not second.part.type:
        return False
    layouts = [each.op.get_attribute("permutation_map") for each in (first, second)]
    is_masked = any(
        isinstance(each.op, vector.TransferRead | vector.TransferWrite) and each.op.mask for each in (first, second)
    )
    pairs = [pair for lists in zip(first.place, second.place, strict=True) for pair in zip(*lists, strict=True)]
    return layouts[0] is layouts[1] and not is_masked and all(_excess([(a, 1), (b, -1)]) == 0 for a, b in pairs)


def transfers_are_apart(first: Op, second: Op) -> bool:
    """Whether two transfers of one tensor or buffer are known to move different elements."""
    one, other = _transfer_access(first), _transfer_access(second)
    return one is not None and other is not None and _are_apart(one, other)


def _are_apart(first: _Access, second: _Access) -> bool:
    def ends_before(place: Slice, other: Slice, dim: int) -> bool:
        stride = known_integer(place.strides[dim])
        if stride is None or stride <= 0 or (known_integer(other.strides[dim]) or 0) <= 0:
            return False
        gap = _excess([(other.offsets[dim], 1), (place.offsets[dim], -1), (place.sizes[dim], -stride)])
        return gap is not None and gap >= 0

    orders = (first.place, second.place), (second.place, first.place)
    return any(ends_before(*order, dim) for dim in range(len(first.place.offsets)) for order in orders)


def _excess(terms: Sequence[tuple[Mixed, int]]) -> int | None:
    """The sum of these entries times their factors, if that is a constant."""
    total = Sum()
    for entry, factor in terms:
        _accumulate(total, entry, factor, _MAX_DEPTH)
    return None if any(factor for value, factor in total.items() if value) else total[None]


def _accumulate(total: Sum, entry: Mixed, factor: int, depth: int) -> None:
    if (number := known_integer(entry)) is not None:
        total[None] += factor * number
        return
    assert isinstance(entry, Value)
    if depth and (terms := _terms_of(entry.op)):
        for term, weight in terms:
            _accumulate(total, term, factor * weight, depth - 1)
    else:
        total[entry] += factor


def _terms_of(op: Op | None) -> list[tuple[Mixed, int]]:
    if isinstance(op, arith.AddI | arith.SubI):
        return [(op.lhs, 1), (op.rhs, 1 if isinstance(op, arith.AddI) else -1)]
    if isinstance(op, arith.MulI) and (factor := known_integer(op.rhs)) is not None:
        return [(op.lhs, factor)]
    if isinstance(op, affine.Apply) and (form := linear_form(op.map.results[0])):
        return [
            (
                op.inputs[term.position + op.map.dim_count * term.is_symbolic]
                if isinstance(term, AffineDim | AffineSymbol)
                else 1,
                weight,
            )
            for term, weight in form.items()
        ]
    return []


def _hoist(loop: Loop, position: int, read: _Access, write: _Access) -> None:
    assert loop.block
    (updated,), whole = write.op.results, loop.results[position]
    # Looked up afresh, since hoisting another pair may have replaced them.
    now = _access_by(write.op)
    assert now
    written, destination = write.op.operands.index(now.part), write.op.operands.index(now.whole)
    inside, after = loop.carry_also(read.part, now.part)
    Rewriter().replace_uses(read.part, inside, lambda user, _: user is not loop)
    updated.replace_all_uses_with(now.whole)
    loop.block.insert(read.op, loop).set_operand(0, loop.inits[position])

    loop.block.insert(write.op, loop.next)
    whole.replace_all_uses_with(updated)
    write.op.set_operand(written, after)
    write.op.set_operand(destination, whole)
