"""func, cf and scf."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.dialects import cf, func, gpu, scf, spirv
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.symbols import symbol_name
from pyopt.ir.types import FunctionType, Type
from pyopt.ir.values import Value, types_of

function_patterns, call_patterns, branch_patterns, scf_patterns = (Lowerings() for _ in range(4))


def convert_function(op: FunctionLike, b: SPIRVRewriter, *dropped: str) -> spirv.Func:
    inputs, results = (
        [required(b.types.convert(type)) for type in types] for types in (op.argument_types, op.result_types)
    )
    function = b.insert(
        spirv.Func(symbol_name(op) or "", FunctionType(tuple(inputs), tuple(results)), op.function_body.take())
    )
    kept = {**op.properties, **op.attributes}
    function.with_attributes({name: kept[name] for name in kept if name not in ("function_type", *dropped)})
    if not function.is_external:
        b.convert_block_types(function.body.entry)
    return function


@function_patterns.of(func.Func)
def function(op: func.Func, b: SPIRVRewriter) -> Lowered:
    return None if len(op.result_types) > 1 else convert_function(op, b).results


@call_patterns.of(func.Return, gpu.Return)
def function_return(op: Op, b: SPIRVRewriter) -> Lowered:
    stays = isinstance(op.parent, func.Func) and types_of(op.operands) != types_of(b.converted_all(op.operands))
    if len(op.operands) > 1 or stays:
        return None
    return b.insert(spirv.ReturnValue(b.converted(op.operands[0])) if op.operands else spirv.Return()).results


@call_patterns.of(func.Call)
def call(op: func.Call, b: SPIRVRewriter) -> Lowered:
    if len(op.outputs) > 1:
        return None
    made = spirv.FunctionCall.create(b.converted_all(op.arguments), [b.type_of(each) for each in op.outputs])
    return b.insert(made.with_attributes({**op.properties, **op.attributes})).results


@branch_patterns.of(cf.Br, cf.CondBr)
def branch(op: cf.Br | cf.CondBr, b: SPIRVRewriter) -> Lowered:
    b.require_variables(b.type_of(argument) for block in op.successors for argument in block.arguments)
    for block in op.successors:
        b.convert_block_types(block)
    if isinstance(op, cf.Br):
        return b.insert(spirv.Branch(op.destination, b.converted_all(op.arguments))).results
    taken, other = b.converted_all(op.true_arguments), b.converted_all(op.false_arguments)
    made = spirv.BranchConditional(b.converted(op.condition), op.true_destination, taken, op.false_destination, other)
    return b.insert(made).results


def _result_variables(b: SPIRVRewriter, construct: Op, types: Sequence[Type]) -> tuple[list[Value], list[Value]]:
    """A variable before `construct` for each result, and its value afterwards."""
    variables, values = [], []
    for type in types:
        with b.before(construct):
            variables.append(b.emit(spirv.Variable(spirv.PointerType(type, "Function"))))
        with b.after(construct):
            values.append(b.emit(spirv.Load(variables[-1])))
    return variables, values


def _store_all(b: SPIRVRewriter, variables: Sequence[Value], values: Sequence[Value]) -> None:
    for variable, value in zip(variables, values, strict=True):
        b.insert(spirv.Store(variable, value))


def _end_of(b: SPIRVRewriter, block: Block) -> list[Value]:
    """Drop the terminator of `block`, go on in its place, and give its operands."""
    b.at_end(block)
    b.erase(block.terminator)
    return b.converted_all(block.terminator.operands)


def _construct(b: SPIRVRewriter, kind: type[spirv.Selection | spirv.Loop], *blocks: Block) -> spirv.Construct:
    made = b.insert(kind((), Region(*blocks, Block())))
    with b.at_end(made.merge_block):
        b.insert(spirv.Merge())
    return made


@scf_patterns.of(scf.If)
def selection(op: scf.If, b: SPIRVRewriter) -> Lowered:
    types, header = [b.type_of(result) for result in op.outputs], Block()
    b.require_variables(types)
    arms = [region.entry for region in op.regions if not region.is_empty]
    made = _construct(b, spirv.Selection, header, *arms)
    variables, results = _result_variables(b, made, types)
    b.at_end(header)
    b.insert(spirv.BranchConditional(b.converted(op.condition), arms[0], (), (*arms, made.merge_block)[1], ()))
    for arm in arms:
        _store_all(b, variables, _end_of(b, arm))
        b.insert(spirv.Branch(made.merge_block))
    return results


def _surely_runs(op: scf.For) -> bool:
    lower, upper = constant_integer(op.lower_bound), constant_integer(op.upper_bound)
    return lower is not None and upper is not None and lower < upper and not (op.unsigned and lower < 0)


@scf_patterns.of(scf.For)
def counted_loop(op: scf.For, b: SPIRVRewriter) -> Lowered:
    lower, upper, step, *inits = b.converted_all(op.operands)
    b.require_variables(types_of((lower, *inits)))
    entry, header, body = Block(), Block(types_of((lower, *inits)), op.loc), op.body.entry
    for old, new in zip(body.arguments, header.arguments, strict=True):
        b.replace_value(old, [new])
    body.set_arguments(())
    made = _construct(b, spirv.Loop, entry, header, body)
    variables, results = _result_variables(b, made, types_of(inits))
    if not _surely_runs(op):
        b.before(made)
        _store_all(b, variables, inits)
    b.at_end(entry)
    b.insert(spirv.Branch(header, [lower, *inits]))
    b.at_end(header)
    goes_on = b.emit((spirv.ULessThan if op.unsigned else spirv.SLessThan)(header.arguments[0], upper))
    b.insert(spirv.BranchConditional(goes_on, body, (), made.merge_block, ()))
    yielded = _end_of(b, body)
    _store_all(b, variables, yielded)
    b.insert(spirv.Branch(header, [b.emit(spirv.IAdd(header.arguments[0], step)), *yielded]))
    return results


@scf_patterns.of(scf.While)
def while_loop(op: scf.While, b: SPIRVRewriter) -> Lowered:
    types, entry, before, after = [b.type_of(result) for result in op.outputs], Block(), op.before.entry, op.after.entry
    b.require_variables((*types, *types_of(b.converted_all(op.inits))))
    b.convert_block_types(before)
    b.convert_block_types(after)
    made = _construct(b, spirv.Loop, entry, before, after)
    variables, results = _result_variables(b, made, types)
    b.at_end(entry)
    b.insert(spirv.Branch(before, b.converted_all(op.inits)))
    condition, *passed = _end_of(b, before)
    _store_all(b, variables, passed)
    b.insert(spirv.BranchConditional(condition, after, passed, made.merge_block, ()))
    yielded = _end_of(b, after)
    b.insert(spirv.Branch(before, yielded))
    return results
