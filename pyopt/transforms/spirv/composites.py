"""Shorter ways to make composites."""

from __future__ import annotations

from pyopt.dialects import spirv
from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import Type
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


def _chain_of_inserts(last: spirv.CompositeInsert) -> list[spirv.CompositeInsert]:
    """Those that set each member in turn, ending with `last`; empty if there are none such."""
    chain = []
    link: Value = last.result
    for index in reversed(range(spirv.member_count(last.result.type))):
        insert = link.defined_by(spirv.CompositeInsert)
        if not (insert and insert.indices == (index,)):
            return []
        chain.append(insert)
        link = insert.composite
    return chain[::-1]


@declare_pass("spirv-rewrite-inserts", title="SPIRVRewriteInsertsPass")
def rewrite_inserts(root: Op) -> None:
    """Replace a run of insertions that sets every member by one construction."""
    for chain in filter(None, [_chain_of_inserts(op) for op in root.find_all(spirv.CompositeInsert)]):
        whole = spirv.CompositeConstruct([insert.part for insert in chain], chain[-1].result.type)
        Rewriter.preceding(chain[-1]).replace_with(chain[-1], whole)
        for insert in reversed(chain[:-1]):
            if insert.is_unused:
                insert.erase()


def _repeated(value: Attribute, type: Type) -> tuple[Attribute, int] | None:
    """The innermost thing of which a composite consists entirely, and how often."""
    if isinstance(value, DenseElementsAttr):
        return (value.splat, value.type.element_count) if value.splat else None
    if not (isinstance(value, ArrayAttr) and len(set(value.elements)) == 1 and isinstance(type, spirv.ArrayType)):
        return None
    inner, count = _repeated(value.elements[0], type.element) or (value.elements[0], 1)
    return inner, count * len(value.elements)


@declare_pass("spirv-promote-to-replicated-constants", title="SPIRVReplicatedConstantCompositePass")
def replicate_constants(root: Op) -> None:
    """Write a composite constant whose members are all the same with that member once."""
    for op in root.walk():
        made: Op | None = None
        if isinstance(op, spirv.Constant) and (found := _repeated(op.value, op.result.type)) and found[1] > 1:
            made = spirv.ConstantCompositeReplicate(found[0], op.result.type)
        if isinstance(op, spirv.SpecConstantComposite) and len(op.constituents) > len(set(op.constituents)) == 1:
            made = spirv.SpecConstantCompositeReplicate(op.sym_name, op.type, op.constituents[0])
        if made:
            Rewriter.preceding(op).replace_with(op, made)
