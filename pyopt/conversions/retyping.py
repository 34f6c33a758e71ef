"""Converts the types that functions, calls, branches and loops only pass along. Any conversion of types needs this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyopt.dialects import cf, scf
from pyopt.dialects.func.ops import CallOp, FunctionOp, ReturnOp
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import unless_all_empty
from pyopt.ir.attributes import DictionaryAttr
from pyopt.ir.core import Op, types_of
from pyopt.ir.types import INDEX, FunctionType, IntegerType, Type
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind, Rule, TypeConverter

scf_retyping = PatternSet()
#: Patterns for functions, calls, returns and the ops of cf and scf that pass values on. A type may expand to several.
retyping = PatternSet(scf_retyping)

_BRANCHES = (cf.Br, cf.CondBr, cf.Switch)
_SCF = (scf.For, scf.If, scf.While, scf.IndexSwitch, scf.ExecuteRegion, scf.Yield, scf.Condition)


def retyping_target(
    types: TypeConverter,
    *,
    legal: Iterable[OpKind] = (),
    illegal: Iterable[OpKind] = (),
    dynamic: Mapping[OpKind, Rule] | None = None,
) -> ConversionTarget:
    """A `ConversionTarget` in which, besides, the ops of `retyping` are legal once their types are."""
    illegal = list(illegal)

    def is_converted(op: Op) -> bool | None:
        return None if op.dialect in illegal else has_legal_types(types, op)

    rules: dict[OpKind, Rule] = dict.fromkeys((FunctionOp, CallOp, ReturnOp, *_BRANCHES, *_SCF), is_converted)
    return ConversionTarget(legal=legal, illegal=illegal, dynamic={**rules, **(dynamic or {})})


def _types_in(op: Op) -> list[Type]:
    signature = (*op.argument_types, *op.result_types) if isinstance(op, FunctionOp) else ()
    arguments = [argument for region in op.regions for block in region for argument in block.arguments]
    return [*signature, *types_of((*op.operands, *op.results, *arguments))]


def has_legal_types(types: TypeConverter, op: Op) -> bool:
    return types.is_legal(_types_in(op))


def _expansions(types: Iterable[Type], rewriter: ConversionRewriter[Any]) -> list[tuple[Type, ...]]:
    return [rewriter.types.expand(type) for type in types]


def _joined(groups: Iterable[Sequence[Any]]) -> tuple[Any, ...]:
    return tuple([item for group in groups for item in group])


def _can_convert(op: Op, rewriter: ConversionRewriter[Any]) -> bool:
    return all(rewriter.types.expand(type) is not None for type in _types_in(op))


def _can_still_count(loop: scf.For, rewriter: ConversionRewriter[Any]) -> bool:
    counter = rewriter.types.expand(loop.step.type)
    return len(counter) == 1 and (counter[0] is INDEX or isinstance(counter[0], IntegerType))


def _convert_blocks(op: Op, rewriter: ConversionRewriter[Any]) -> None:
    for region in op.regions:
        for block in region:
            rewriter.convert_block_types(block)


def _repeated(attributes: Sequence[DictionaryAttr], groups: Sequence[Sequence[Type]]) -> list[DictionaryAttr]:
    return [each for each, group in zip(attributes, groups, strict=True) for _ in group]


@retyping(FunctionOp, benefit=0)
def retype_function(op: FunctionOp, rewriter: ConversionRewriter[Any]) -> bool:
    if not _can_convert(op, rewriter):
        return False
    inputs, results = _expansions(op.argument_types, rewriter), _expansions(op.result_types, rewriter)
    argument_attributes = _repeated(op.argument_attributes, inputs)
    result_attributes = _repeated(op.result_attributes, results)
    _convert_blocks(op, rewriter)
    with rewriter.modifying(op):
        op.function_type = FunctionType(_joined(inputs), _joined(results))
        op.arg_attrs, op.res_attrs = unless_all_empty(argument_attributes), unless_all_empty(result_attributes)
    return True


@retyping(CallOp, ReturnOp, benefit=0)
@scf_retyping(*_SCF, benefit=0)
def retype_passing_on(op: Op, rewriter: ConversionRewriter[Any]) -> bool:
    if not _can_convert(op, rewriter) or (isinstance(op, scf.For) and not _can_still_count(op, rewriter)):
        return False
    results = _expansions(types_of(op.results), rewriter)
    operands = _joined(map(rewriter.expanded, op.operands))
    regions = [region.take() for region in op.regions]
    new = op.create(operands, _joined(results), op.properties, op.attributes, regions, op.successors, op.loc)
    _convert_blocks(new, rewriter)
    rewriter.insert(new)
    remaining = iter(new.results)
    for old, types in zip(op.results, results, strict=True):
        rewriter.replace_value(old, [next(remaining) for _ in types])
    rewriter.erase(op)
    return True


@retyping(*_BRANCHES, benefit=0)
def retype_branch(op: Branch, rewriter: ConversionRewriter[Any]) -> bool:
    passed = [_joined(map(rewriter.expanded, op.successor_operands(index))) for index in range(len(op.successors))]
    with rewriter.modifying(op):
        for index, values in enumerate(passed):
            op.set_successor_operands(index, values)
    return True
