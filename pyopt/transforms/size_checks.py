"""`--check-sizes`: asserts that the dynamic sizes and strides of each op's buffers are those that it needs.

These checks take the same time however large the buffers are, so the Python API always has them.
"""

from __future__ import annotations

from pyopt.dialects import arith, cf, linalg, memref
from pyopt.dialects.arith.indices import product_of
from pyopt.dialects.cf.ops import SIZE_CHECK
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import INDEX, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.runtime_checks import Checker, size_checks, slice_in_bounds

_checks = PatternSet(size_checks)
#: Tiled loops often take a view that juts out, and stay away from that part of it.
_view_checks = PatternSet()
_view_checks(memref.SubView)(slice_in_bounds)
_relayout_checks = PatternSet()


@declare_pass("check-sizes", title="CheckSizes")
def check_sizes(
    root: Op,
    *,
    all_views: bool = option(False, "Also check the views in loops and branches"),
    relayouts: bool = option(False, "Instead check linalg.pack and linalg.unpack, which are on tensors"),
) -> None:
    """Assert that buffers have the sizes and strides that their ops need, as early as that is known."""
    everywhere = _relayout_checks if relayouts else _checks
    with_views = _relayout_checks if relayouts else PatternSet(_checks, _view_checks)
    for function in root.find_all(FunctionLike):
        for op in function.function_body.walk():
            checks = with_views if all_views or op.block is function.function_body.first else everywhere
            for check in checks.for_class(type(op)):
                check(op, _SizeChecker.preceding(op))
        if not function.is_external:
            _move_checks_to_start(function.function_body.entry)


class _SizeChecker(Checker):
    def emit(self, op: Op) -> Value:
        """Folding takes the size of an allocation from its operand, which may be known before it is made."""
        return self.fold(op)

    def require(self, condition: Value, problem: str) -> None:
        if not known_integer(condition):
            self.insert(cf.Assert(condition, problem).with_attributes({SIZE_CHECK: UNIT}))

    def require_stride(self, buffer: Value, dim: int, actual: Mixed, wanted: Mixed) -> None:
        """No stride matters along a dimension of one element."""
        matters = self.compare("sgt", self.size(buffer, dim), 1)
        super().require_stride(
            buffer, dim, self.emit(arith.Select(matters, self.index(actual), self.index(wanted))), wanted
        )


def _move_checks_to_start(block: Block) -> None:
    """Those that need only the function's arguments fail before it has written anything."""
    early: dict[Op, None] = {}
    for op in block:
        needs_only_early = all(operand.op is None or operand.op in early for operand in op.operands)
        if needs_only_early and (SIZE_CHECK in op.attributes or (op.effects() == () and op.results and not op.regions)):
            early[op] = None
    needed: list[Op] = []
    operands: set[Value] = set()
    for op in reversed(early):
        if SIZE_CHECK in op.attributes or not operands.isdisjoint(op.results):
            needed.append(op)
            operands.update(op.operands)
    for op in needed:
        if op is not block.first:
            block.insert(op, block.first)


@_checks(memref.Cast, benefit=0)
def rows_are_adjacent(op: memref.Cast, b: Checker) -> bool:
    """Without a layout, each stride is the product of the later sizes. This comes after the check of the rank."""
    target = op.result.type
    if isinstance(op.source.type, MemRefType) or not isinstance(target, MemRefType) or not target.strided:
        return False
    for dim, stride in enumerate(target.strided.strides if target.layout is None else ()):
        if stride == DYNAMIC:
            later = [b.size(op.source, each) for each in range(dim + 1, target.rank)]
            b.require_stride(op.source, dim, b.metadata(op.source, target).strides[dim], product_of(b, later))
    return True


@_checks(memref.CollapseShape)
def groups_are_contiguous(op: memref.CollapseShape, b: Checker) -> bool:
    type = memref.type_of(op.source)
    if type.layout is None:
        return False
    strides = b.metadata(op.source, type).strides
    for group in filter(None, op.reassociation):
        # The innermost dimension of more than one element sets the step.
        step: Value = strides[group[-1]]
        count: Mixed = 1
        for dim in reversed(group):
            step = b.emit(arith.Select(b.compare("sgt", count, 1), step, strides[dim]))
            b.require_stride(op.source, dim, strides[dim], product_of(b, [step, count]))
            count = product_of(b, [count, b.size(op.source, dim)])
    return True


@_checks(memref.Reshape)
def element_count_stays(op: memref.Reshape, b: Checker) -> bool:
    source, target = op.source.type, op.result.type
    if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
        return False

    def stated_size(dim: int) -> Value:
        size = b.emit(memref.Load(op.shape, [b.index(dim)]))
        return size if size.type is INDEX else b.emit(arith.IndexCast(size, INDEX))

    wanted = [stated_size(dim) if size == DYNAMIC else size for dim, size in enumerate(target.shape)]
    actual = [b.size(op.source, dim) for dim in range(source.rank)]
    b.require(b.compare("eq", product_of(b, wanted), product_of(b, actual)), "the reshape changes the element count")
    return True


@_view_checks(memref.View)
def bytes_suffice(op: memref.View, b: Checker) -> bool:
    element = memref.type_of(op.result).element
    if not isinstance(element, NumberType):
        return False
    end = b.emit(arith.AddI(op.byte_shift, b.index(product_of(b, [*op.sizes, -(-element.bits // 8)]))))
    b.require(b.compare("sge", op.byte_shift, 0), "the view starts before its buffer")
    b.require(b.compare("ule", end, b.size(op.source, 0)), "the view ends after its buffer")
    return True


@_relayout_checks(linalg.Relayout)
def tiles_cover_tensor(op: linalg.Relayout, b: Checker) -> bool:
    """Only padding can fill the part of a tile that lies beyond the source of a pack."""
    packed, unpacked = sizes_of(b, op.packed), sizes_of(b, op.unpacked)
    tiles = dict(zip(op.inner_dims_pos, op.tiles, strict=True))
    for (dim, tile), size in zip(tiles.items(), packed[len(unpacked) :], strict=True):
        b.require(b.compare("eq", size, tile), f"the tiles of dimension {dim} must have the stated size")
    for dim, count in zip(op.outer_order, packed, strict=False):
        is_exact = dim not in tiles or (isinstance(op, linalg.Pack) and not op.padding_value)
        covered = product_of(b, [count, tiles.get(dim, 1)])
        b.require(
            b.compare("eq" if is_exact else "sge", covered, unpacked[dim]), f"the tiles must cover dimension {dim}"
        )
    return True
