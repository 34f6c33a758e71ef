"""Decides an `affine.min` or `affine.max` by what is known of the loops around it."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, scf, tensor
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.affine.expr import AffineConstant, AffineExpr
from pyopt.ir.affine.map import affine_dims
from pyopt.ir.affine.simplify import linear_form, simplify
from pyopt.ir.core import BlockArgument, Op, OpResult, Value
from pyopt.ir.values import owner_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


@declare_pass("scf-for-loop-canonicalization", title="SCFForLoopCanonicalization")
def canonicalize_in_loops(root: Op) -> None:
    """Simplify minima, maxima and sizes by what loops say about them."""
    apply_greedily(root, patterns)


class Facts:
    """What is known of loop variables: each is an expression's dimension, and lies between expressions in others."""

    def __init__(self, op: affine.Extremum, variables: Sequence[Value], bounds: Sequence[Mixed]) -> None:
        others = [value for value in dict.fromkeys((*dynamic_part(bounds), *op.inputs)) if value not in variables]
        self._op, self._inputs = op, InputList(variables, others)
        self._places = {value: place for place, value in self._inputs.items()}
        #: The least and the greatest value of each variable, where known.
        self.lows: dict[AffineExpr, AffineExpr] = {}
        self.highs: dict[AffineExpr, AffineExpr] = {}

    def expr(self, entry: Mixed) -> AffineExpr:
        if (number := known_integer(entry)) is not None:
            return AffineConstant(number)
        assert isinstance(entry, Value)
        return self._places[entry]

    def decide(self, b: Rewriter) -> bool:
        """Replace the op by a result that always wins."""
        op, arguments = self._op, list(map(self.expr, self._op.inputs))
        dims, symbols = arguments[: op.map.dim_count], arguments[op.map.dim_count :]
        results, sign = (
            [each.substitute(dims, symbols) for each in op.map.results],
            1 if isinstance(op, affine.Min) else -1,
        )
        for result in results:
            if all(self._is_never_negative((other - result) * sign) for other in results if other is not result):
                with b.before(op):
                    chosen, values = self._inputs.bind(op.map, [simplify(result)])
                    b.replace_with(op, affine.Apply(*canonicalize_inputs(chosen, values)))
                return True
        return False

    def _is_never_negative(self, expr: AffineExpr) -> bool:
        """Each variable in turn, from the innermost loop's, gives way to the limit at which `expr` is least."""
        for variable in reversed(affine_dims(len(self._inputs.dims))):
            if (terms := linear_form(simplify(expr))) is None:
                return False
            if factor := terms.get(variable):
                limit = (self.lows if factor > 0 else self.highs).get(variable, variable)
                expr += (limit - variable) * factor
        least = simplify(expr).constant
        return least is not None and least >= 0


def _range_of(value: Value) -> LoopRange | None:
    loop = value.owner.parent if isinstance(value, BlockArgument) else None
    if isinstance(loop, scf.For | scf.Parallel | scf.Forall) and not loop.counts_unsigned:
        return dict(zip(loop.induction_variables, loop.ranges, strict=True)).get(value)
    return None


@patterns(affine.Extremum)
def decide_in_loops(op: affine.Extremum, b: Rewriter) -> bool:
    """A variable goes from its lower bound to the last step before its upper bound."""
    ranges = {value: found for value in op.inputs if (found := _range_of(value))}
    variables = sorted(ranges, key=_depth_of)
    facts = Facts(op, variables, [bound for each in ranges.values() for bound in each[:2]])
    for variable, (lower, upper, step) in ranges.items():
        first, size = facts.expr(lower), known_integer(step)
        span = simplify(facts.expr(upper) - first)
        if size is None or size <= 0 or (span.constant is not None and span.constant <= 0):
            return False
        facts.lows[facts.expr(variable)] = first
        facts.highs[facts.expr(variable)] = first + (span - 1 if span.constant is None else (span - 1) // size * size)
    return facts.decide(b)


def _depth_of(variable: Value) -> int:
    assert variable.block and variable.block.parent
    return len(list(variable.block.parent.ancestors()))


def _keeps_shape(loop: scf.For, position: int) -> bool:
    value = loop.yielded[position]
    while value is not loop.iter_args[position]:
        if insertion := value.defined_by(tensor.InsertSlice):
            value = insertion.dest
        elif isinstance(value, OpResult) and isinstance(value.op, scf.For) and _keeps_shape(value.op, value.index):
            value = value.op.inits[value.index]
        else:
            return False
    return True


@patterns(DimLike)
def size_of_carried_value(op: DimLike, b: Rewriter) -> bool:
    """dim(an iter_arg or result)  ->  dim(its initial value),  if the loop keeps the shape"""
    source = op.source
    loop = owner_of(source)
    if not isinstance(loop, scf.For):
        return False
    position = list[Value](loop.results if source.op else loop.iter_args).index(source)
    if not _keeps_shape(loop, position):
        return False
    with b.modifying(op):
        op.source = loop.inits[position]
    return True
