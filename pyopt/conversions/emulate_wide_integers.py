"""`--arith-emulate-wide-int` and `--memref-emulate-wide-int`: for targets whose widest integers are too narrow."""

from __future__ import annotations

from pyopt.conversions.retyping import retyping, retyping_target
from pyopt.dialects import memref, vector
from pyopt.ir.core import Op, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind, Rule
from pyopt.transforms.arith import wide_integers
from pyopt.transforms.arith.wide_integers import HalvingRewriter, HalvingTypes

_WIDEST = option(32, "The width of the widest integers that the target has, a power of two", minimum=0)

patterns = PatternSet(wide_integers.patterns)


@declare_pass("arith-emulate-wide-int", title="ArithEmulateWideInt")
def emulate_in_arith(root: Op, *, widest_int_supported: int = _WIDEST) -> None:
    """Compute on integers of twice the supported width in two halves."""
    types = _halving(root, widest_int_supported, in_memrefs=False)
    target = retyping_target(types, legal=["vector"], dynamic=_once_converted(types, "arith", vector.Print))
    HalvingRewriter(types).convert(root, PatternSet(patterns, retyping), target)


@declare_pass("memref-emulate-wide-int", title="MemRefEmulateWideInt")
def emulate_in_memrefs(root: Op, *, widest_int_supported: int = _WIDEST) -> None:
    """Compute on integers of twice the supported width in two halves, and keep them so in memrefs."""
    types = _halving(root, widest_int_supported, in_memrefs=True)
    target = ConversionTarget(dynamic=_once_converted(types, "arith", "memref", "vector"))
    HalvingRewriter(types).convert(root, patterns, target)


def _halving(root: Op, widest: int, *, in_memrefs: bool) -> HalvingTypes:
    if widest < 2 or widest.bit_count() != 1:
        raise root.plain_error(f"widest-int-supported must be a power of two from 2 on, not {widest}")
    return HalvingTypes(widest, in_memrefs=in_memrefs)


def _once_converted(types: HalvingTypes, *kinds: OpKind) -> dict[OpKind, Rule]:
    return dict.fromkeys(kinds, lambda op: types.is_legal(types_of(op.operands + op.results)))


@patterns(memref.AllocLike, memref.Dealloc, memref.Load, memref.Store)
def retype_access(op: Op, b: HalvingRewriter) -> bool:
    types = [b.types.convert(result.type) for result in op.results]
    buffers = [value.type for value in op.operands + op.results if not b.is_wide(value)]
    if None in types or b.types.is_legal(buffers):
        return False
    b.replace_with(op, op.create(b.converted_all(op.operands), list(filter(None, types)), op.properties))
    return True
