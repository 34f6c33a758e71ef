"""`--expand-realloc`: a new buffer and a copy if the old one is too small, and otherwise a view of it."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import arith, memref, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed, dynamic_part
from pyopt.interfaces.reassociation import shaped_type
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget


@declare_pass("expand-realloc", title="ExpandReallocPass")
def expand_realloc(root: Op, *, emit_deallocs: bool = option(True, "Free the old buffer after the copy")) -> None:
    """Rewrite memref.realloc as an allocation and a copy."""
    patterns = PatternSet()
    patterns(memref.Realloc)(partial(_expand, emit_deallocs=emit_deallocs))
    apply_conversion(root, patterns, ConversionTarget(legal=["arith", "memref", "scf"], illegal=[memref.Realloc]))


def _expand(op: memref.Realloc, b: Rewriter, *, emit_deallocs: bool) -> bool:
    type, (known,) = op.result.type, shaped_type(op.source).shape
    old: Mixed = b.emit(memref.Dim(op.source, index_value(b, 0))) if known == DYNAMIC else known
    new = op.dynamic_size or shaped_type(op.result).shape[0]
    grows = b.insert(scf.If.build(b.emit(arith.CmpI("ult", index_value(b, old), index_value(b, new))), [type]))
    with b.at_end(grows.then_region.entry):
        larger = b.emit(memref.Alloc(type, dynamic_part([new]), alignment=op.alignment))
        # Where the sizes show that this branch never runs, the view must still fit.
        copied = index_value(b, old) if isinstance(old, int) and isinstance(new, int) and old > new else old
        b.insert(memref.Copy(op.source, b.emit(memref.SubView.build(larger, [0], [copied], [1]))))
        if emit_deallocs:
            b.insert(memref.Dealloc(op.source))
        b.insert(scf.Yield([larger]))
    with b.at_end(grows.else_region.entry):
        b.insert(scf.Yield([b.emit(memref.ReinterpretCast.build(op.source, 0, [new], [1], type))]))
    b.replace(op, grows.results)
    return True
