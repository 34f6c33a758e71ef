"""The canonical forms of `scf.for` and `scf.while`."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import inverted
from pyopt.dialects.scf.branch_patterns import only_yields, replace_within
from pyopt.dialects.scf.branches import If, yield_of
from pyopt.dialects.scf.loops import For, While
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import TRUE, IntegerAttr, bool_attr
from pyopt.ir.core import BlockArgument, Op, types_of
from pyopt.ir.types import Type
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.region_branches import replace_with_region, simplify_edges_of, with_results
from pyopt.rewrite.rewriter import Rewriter


def trip_count(bounds: LoopRange, *, unsigned: bool = False) -> int | None:
    """The number of iterations, where constants decide it."""

    def number(entry: Mixed) -> int | None:
        if isinstance(entry, int):
            return entry
        known = constant_of(entry)
        return (known.unsigned if unsigned else known.signed) if isinstance(known, IntegerAttr) else None

    lower, upper, step = map(number, bounds)
    total = None if isinstance(bounds.upper, int) else bounds.upper.defined_by(arith.AddI)
    if lower is not None and upper is not None:
        distance: int | None = upper - lower
    elif total and total.lhs is bounds.lower and ("nuw" if unsigned else "nsw") in total.overflow:
        distance = number(total.rhs)
    else:
        distance = 0 if bounds.lower == bounds.upper else None
    # A step must be positive, so a loop with any other may be taken not to run.
    if any(known is not None and known <= 0 for known in (distance, step)):
        return 0
    return None if distance is None or step is None else -(-distance // step)


@canonical(For)
def trivial_loop(op: For, rewriter: Rewriter) -> bool:
    """A loop that runs no times or once, or that only yields values from outside, needs no loop."""
    count = trip_count(op.ranges[0], unsigned=op.unsigned)
    if count == 0:
        rewriter.replace(op, op.inits)
    elif count == 1:
        replace_with_region(op, op.body, rewriter, (op.lower_bound, *op.inits))
    elif count and only_yields(op.body) and all(map(op.is_defined_outside, op.yielded)):
        rewriter.replace(op, op.yielded)
    else:
        return False
    return True


def retype_argument(argument: BlockArgument, type: Type, rewriter: Rewriter, unchanged: Op | None = None) -> None:
    """Give it another tensor type. Its users, except those directly in `unchanged`, see it through a cast."""
    from pyopt.dialects.tensor.sizes import cast_to

    old, argument.type = argument.type, type
    with rewriter.at_start(argument.owner):
        cast = cast_to(rewriter, argument, old)
    rewriter.replace_uses(argument, cast, lambda user, _: user is not cast.op and user.parent is not unchanged)


@canonical(For)
def carried_tensor_cast(op: For, rewriter: Rewriter) -> bool:
    """for iter_args(cast(t))  ->  cast(for iter_args(t)), with casts at both ends of the body"""
    # Only a program on tensors should pay for loading their dialect.
    if not any(map(is_tensor, types_of(op.results))):
        return False
    from pyopt.dialects.tensor.sizes import before_forgetting, cast_to, replace_with_casts

    for result, init in zip(op.outputs, op.inits, strict=True):
        if result.has_one_use and (source := before_forgetting(init)) is not init:
            break
    else:
        return False
    index, last = result.index, yield_of(op.body)
    op.inits = (*op.inits[:index], source, *op.inits[index + 1 :])
    loop = with_results(op, types_of(op.inits), rewriter)
    retype_argument(loop.iter_args[index], source.type, rewriter)
    with rewriter.before(last), rewriter.modifying(last):
        last.set_operand(index, cast_to(rewriter, last.values[index], source.type))
    replace_with_casts(rewriter, op, loop)
    return True


@canonical(While)
def condition_in_body(op: While, rewriter: Rewriter) -> bool:
    """The condition, if it is passed to the body, is true there."""
    passed = zip(op.condition.arguments, op.after.arguments, strict=True)
    arguments = [argument for value, argument in passed if value is op.condition.condition and argument.uses]
    if arguments:
        true = rewriter.emit(arith.Constant(TRUE))
        for argument in arguments:
            rewriter.replace_uses(argument, true)
    return bool(arguments)


@canonical(While)
def comparison_in_body(op: While, rewriter: Rewriter) -> bool:
    """In the body of `while x < n`, `x < n` is true and `x >= n` false."""
    test, changed = op.condition.condition.defined_by(arith.CmpI), False
    if test is None:
        return False
    for value, argument in zip(op.condition.arguments, op.after.arguments, strict=True):
        for user in dict.fromkeys(argument.users) if value in test.operands else ():
            same = tuple([value if each is argument else each for each in user.operands]) == test.operands
            if same and isinstance(user, arith.CmpI) and user.predicate in (test.predicate, inverted(test.predicate)):
                rewriter.replace_with(user, arith.Constant(bool_attr(user.predicate == test.predicate)))
                changed = True
    return changed


@canonical(While)
def permuted_arguments(op: While, rewriter: Rewriter) -> bool:
    """A condition that passes on all arguments of its block passes them in their order."""
    arguments, passed = tuple(op.before.arguments), op.condition.arguments
    if passed == arguments or len(passed) != len(arguments) or set(passed) != set(arguments):
        return False
    with rewriter.modifying(op.condition):
        op.condition.arguments = arguments
    op.after.entry.set_arguments([op.after.arguments[passed.index(argument)] for argument in arguments])
    loop = with_results(op, types_of(arguments), rewriter)
    rewriter.replace(op, [loop.outputs[arguments.index(value)] for value in passed])
    return True


@canonical(While)
def sink_guarded_ops(op: While, rewriter: Rewriter) -> bool:
    """while { if c { a }; condition(c) } do { b }  ->  while { condition(c) } do { a; b }"""
    condition, guard = op.condition, op.condition.previous
    if not isinstance(guard, If) or guard.condition is not condition.condition or not only_yields(guard.else_region):
        return False
    region, body = guard.then_region, op.after.entry
    used = (value for inner in region.walk(post_order=True) for value in inner.operands)
    captured = [value for value in dict.fromkeys(used) if value.block is op.before.entry]
    for value in captured:
        replace_within(region, value, body.add_argument(value.type, op.loc), rewriter)
    # The body gets what `then` yields, and whoever follows the loop what `else` does. One result may be passed twice.
    last = yield_of(region)
    for value, argument in zip(condition.arguments, body.arguments, strict=False):
        if value.op is guard:
            rewriter.replace_uses(argument, last.values[guard.outputs.index(value)])
    with rewriter.modifying(condition):
        condition.arguments = (*condition.arguments, *captured)
    rewriter.erase(last)
    assert body.first
    rewriter.inline_block(region.entry, body.first)
    rewriter.replace(guard, yield_of(guard.else_region).values if guard.outputs else ())
    rewriter.replace(op, with_results(op, types_of(condition.arguments), rewriter).outputs[: len(op.outputs)])
    return True


simplify_edges_of(For, While)
