"""Folds and patterns of masks, and of the loads and stores that they guard."""

from __future__ import annotations

import operator

from pyopt.dialects import arith, vector
from pyopt.dialects.memref.folds import bypass_casts
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type
from pyopt.dialects.vector.memory import LoadUnderMask, StoreUnderMask
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@folds(vector.ConstantMask)
def constant_mask(op: vector.ConstantMask, constants: Constants) -> Folded:
    """All lanes, or none, are a constant."""
    state = q.mask_state(op.result)
    return None if state is None else arith.number_of(int(state == "all"), op.result.type)


def _multiple_of_vscale(value: Value) -> int | None:
    if isinstance(value.op, vector.VScale):
        return 1
    if product := value.defined_by(arith.MulI):
        for scale, factor in ((product.lhs, product.rhs), (product.rhs, product.lhs)):
            if isinstance(scale.op, vector.VScale):
                return constant_integer(factor)
    return None


@canonical(vector.CreateMask)
def known_mask(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """create_mask(constants)  ->  constant_mask;  a scalable dimension must be empty or full"""
    counts = []
    for value, (size, is_scalable) in zip(op.sizes, dimensions(op.result.type) or [UNIT_DIM], strict=True):
        count = constant_integer(value)
        if count is None and (_multiple_of_vscale(value) or 0) >= size:
            count = size
        elif count is None or (is_scalable and count >= 0):
            return False
        counts.append(min(max(count, 0), size))
    return q.replace(
        op, vector.ConstantMask(tuple(counts) if all(counts) else (0,) * len(counts), op.result.type), rewriter
    )


@folds(vector.Mask)
def full_mask(op: vector.Mask, constants: Constants) -> Folded:
    """With all lanes set, its op stands alone."""
    if not (op.block and op.masked and q.mask_state(op.mask) == "all"):
        return None
    op.block.insert(op.masked, op)
    return op.body.entry.terminator.operands or IN_PLACE


@canonical(vector.Mask)
def empty_mask(op: vector.Mask, rewriter: Rewriter) -> bool:
    """Around nothing it gives, or selects, what it yields."""
    if op.masked:
        return False
    yielded = op.body.entry.terminator.operands
    if op.passthru and q.mask_state(op.mask) != "all":
        return q.replace(op, arith.Select(op.mask, yielded[0], op.passthru), rewriter)
    rewriter.replace(op, yielded)
    return True


@folds(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def access_through_cast(op: Op, constants: Constants) -> Folded:
    """op(cast(m))  ->  op(m)"""
    return bypass_casts(op)


@canonical(LoadUnderMask)
def load_of_all_or_none(op: LoadUnderMask, rewriter: Rewriter) -> bool:
    if (state := q.mask_state(op.mask)) is None:
        return False
    return q.replace(op, vector.Load(op.base, op.indices, op.result.type) if state == "all" else op.pass_thru, rewriter)


@canonical(StoreUnderMask)
def store_of_all_or_none(op: StoreUnderMask, rewriter: Rewriter) -> bool:
    if (state := q.mask_state(op.mask)) == "all":
        rewriter.insert(vector.Store(op.value, op.base, op.indices))
    if state:
        rewriter.erase(op)
    return state is not None


def _is_contiguous(op: vector.Gather | vector.Scatter) -> bool:
    """Whether its indices are 0, 1, 2 and so on, along a dimension of a memref whose stride is 1."""
    type, base = vector_type(op.indices), op.base.type
    if type.rank != 1 or type.is_scalable or not (isinstance(base, MemRefType) and base.strided):
        return False
    constant = q.dense(constant_of(op.indices))
    numbers = constant.stored_numbers if constant else ()
    counts = isinstance(op.indices.op, vector.Step) or (
        len(numbers) == type.shape[0] and numbers == tuple(range(len(numbers)))
    )
    return counts and base.strided.strides[-1:] == (1,)


@canonical(vector.Gather, vector.Scatter)
def access_of_no_lanes(op: vector.Gather | vector.Scatter, rewriter: Rewriter) -> bool:
    if is_idle := q.mask_state(op.mask) == "none":
        rewriter.replace(op, [op.pass_thru if isinstance(op, vector.Gather) else op.base] * len(op.results))
    return is_idle


@canonical(vector.Gather)
def gather_of_neighbours(op: vector.Gather, rewriter: Rewriter) -> bool:
    return _is_contiguous(op) and q.replace(
        op, vector.MaskedLoad(op.base, op.offsets, op.mask, op.pass_thru, op.result.type), rewriter
    )


@canonical(vector.Scatter)
def scatter_to_neighbours(op: vector.Scatter, rewriter: Rewriter) -> bool:
    return _is_contiguous(op) and q.replace(op, vector.MaskedStore(op.base, op.offsets, op.mask, op.value), rewriter)


_UNSIGNED = {"ult": operator.lt, "ule": operator.le, "ugt": operator.gt, "uge": operator.ge}


@canonical(vector.Step)
def decided_comparison(op: vector.Step, rewriter: Rewriter) -> bool:
    """step < splat(n)  ->  true,  where n is past its last lane; and so on"""
    type = vector_type(op.result)
    for user in () if type.is_scalable else op.result.users:
        if not (isinstance(user, arith.CmpI) and user.lhs is op.result):
            continue
        bound = q.dense(constant_of(user.rhs))
        if bound is None or not bound.is_splat or (number := bound.stored_numbers[0]) < 0:
            continue
        last = type.shape[0] - 1
        if number > last or (number == last and user.predicate in ("ule", "ugt")):
            verdict = {"eq": False, "ne": True}.get(user.predicate)
            verdict = _UNSIGNED[user.predicate](last, number) if user.predicate in _UNSIGNED else verdict
            if verdict is not None:
                return q.replace(user, arith.Constant.of(int(verdict), user.result.type), rewriter)
    return False
