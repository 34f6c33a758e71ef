"""The canonical forms of allocations, copies and size queries."""

from __future__ import annotations

from itertools import takewhile

from pyopt.dialects import arith
from pyopt.dialects.memref.access import Copy, Load, Store
from pyopt.dialects.memref.allocation import Alloca, AllocaScope, AllocLike, Dealloc, Realloc
from pyopt.dialects.memref.queries import Dim
from pyopt.dialects.memref.reshapes import Reshape
from pyopt.dialects.memref.views import Cast
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.mixed import dynamic_part, static_part
from pyopt.interfaces.slices import fold_constants
from pyopt.ir.core import Op
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter


@canonical(AllocLike)
def constant_sizes(op: AllocLike, rewriter: Rewriter) -> bool:
    """alloc(4) : memref<?>  ->  cast(alloc() : memref<4>)"""
    if not op.dynamic_sizes or (sizes := fold_constants(op.sizes)) == op.sizes:
        return False
    new = type(op)(op.type.with_shape(static_part(sizes)), dynamic_part(sizes), op.symbols, op.alignment)
    rewriter.replace_with(op, Cast(rewriter.emit(new), op.type))
    return True


@canonical(AllocLike, Realloc)
def never_read(op: AllocLike | Realloc, rewriter: Rewriter) -> bool:
    """A buffer that is only written and freed goes, with those ops."""
    (buffer,) = op.results
    if not all(
        isinstance(user, Dealloc) or (isinstance(user, Store) and user.value is not buffer)
        for user, _ in reversed(buffer.uses)
    ):
        return False
    for user in buffer.users:
        rewriter.erase(user)
    rewriter.erase(op)
    return True


def _may_allocate_on_stack(scope: AllocaScope) -> bool:
    pending = list(scope.body.entry)
    while pending:
        op = pending.pop()
        if op.name.endswith(".alloca") or (op.effects() is None and not op.recursive_effects):
            return True
        if not op.allocation_scope:
            pending += [inner for region in op.regions for block in region for inner in block]
    return False


def _ends_its_region(op: Op) -> bool:
    """Whether only a terminator follows it, in a region of one block."""
    last = op.next
    if last is None or last.next or (last.registered and not last.terminator):
        return False
    return op.region is not None and op.region.has_one_block


@canonical(AllocaScope)
def needless_scope(op: AllocaScope, rewriter: Rewriter) -> bool:
    """A scope goes if nothing is allocated in it, or if the scope around it ends at the same place."""
    if _may_allocate_on_stack(op) and not (op.parent and op.parent.allocation_scope and _ends_its_region(op)):
        return False
    replace_with_region(op, op.body, rewriter)
    return True


def _is_conditional(op: Op, outermost: Op) -> bool:
    """Whether `outermost` may run without `op`. A size is then not known to fit on the stack."""
    around = takewhile(lambda each: each is not outermost.parent, op.ancestors())
    return any(isinstance(each, RegionBranch) and not isinstance(each, AllocaScope) for each in around)


@canonical(AllocaScope)
def hoist_allocations(op: AllocaScope, rewriter: Rewriter) -> bool:
    """Allocations move to the scope around, if that ends at the same place."""
    outermost: Op = op
    for parent in op.ancestors():
        if not _ends_its_region(outermost):
            return False
        if parent.allocation_scope:
            break
        outermost = parent
    else:
        return False
    hoisted = [
        alloca
        for alloca in op.find_all(Alloca)
        if not any(region.defines(size) for size in alloca.operands for region in outermost.regions)
        # An allocation in a loop of its own scope, which may be parallel, must stay one for each iteration.
        and next(outer for outer in alloca.ancestors() if outer.allocation_scope) is op
        and not (alloca.dynamic_sizes and _is_conditional(alloca, outermost))
    ]
    if outermost is op or not hoisted:
        return False
    rewriter.before(outermost)
    for alloca in hoisted:
        rewriter.replace(alloca, rewriter.clone(alloca).results)
    return True


@canonical(Copy)
def pointless_copy(op: Copy, rewriter: Rewriter) -> bool:
    """A copy of no elements, or of a buffer to itself, goes."""
    empty = any(isinstance(value.type, MemRefType) and 0 in value.type.shape for value in op.operands)
    if not empty and op.source is not op.target:
        return False
    rewriter.erase(op)
    return True


@canonical(Dim)
def size_of_reshape(op: Dim, rewriter: Rewriter) -> bool:
    """dim(reshape(m, shape), i)  ->  load(shape, i), read before the shape can change"""
    reshape = op.source.defined_by(Reshape)
    if reshape is None or not Dominance().is_available(op.index, reshape):
        return False
    # Under a condition, the index may be one that must not be read otherwise.
    if op.block is not reshape.block and constant_integer(op.index) is None:
        return False
    rewriter.after(reshape)
    size = rewriter.emit(Load(reshape.shape, [op.index]))
    rewriter.replace(op, size if size.type is INDEX else rewriter.emit(arith.IndexCast(size, INDEX)))
    return True
