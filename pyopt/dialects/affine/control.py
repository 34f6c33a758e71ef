"""Loops and conditions with affine bounds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pyopt.dialects.affine.indexing import inputs_text, parse_inputs
from pyopt.dialects.affine.validity import AffineLoop, verify_inputs
from pyopt.dialects.arith.attributes import ATOMIC_KIND, FLOAT_KINDS
from pyopt.dialects.structured_control import Conditional, CountedLoop, parse_induction_variables, region_ending_with
from pyopt.interfaces.control_flow import KnownOperands, LoopRange, Target, contents_are_speculatable
from pyopt.ir.affine.expr import AffineDim, AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineMap, IntegerSet
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import Body, Operands, Property, Results, operands, prop, region, results
from pyopt.ir.declare.kinds import AFFINE_MAP, INDEX_VALUE, INT64_ARRAY, INTEGER_ELEMENTS, INTEGER_SET, ArrayKind
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I32, INDEX, FloatType, IntegerType, Type
from pyopt.syntax.parser import AffineOperands, Parser
from pyopt.syntax.printer import Printer

_SYMBOL_IDENTITY = AffineMap(0, 1, (AffineSymbol(0),))
_GROUP_LENGTHS = INTEGER_ELEMENTS.where("32-bit signless integer elements attribute", lambda a: a.type.element is I32)


class Bound(NamedTuple):
    """The greatest (for a lower bound) or least (for an upper bound) result of `map(inputs)`."""

    map: AffineMap
    inputs: Sequence[Value] = ()

    @staticmethod
    def of(limit: int | Value) -> Bound:
        """A number, or a value that is a symbol."""
        return Bound(AffineMap.of_constants(limit)) if isinstance(limit, int) else Bound(_SYMBOL_IDENTITY, (limit,))

    def verify(self, op: Op) -> None:
        if self.map.input_count != len(self.inputs):
            raise op.error("operand count and affine map dimension and symbol count must match")
        verify_inputs(op, self.inputs, self.map.dim_count)


class Yield(Op, name="affine.yield"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, For | If | Parallel):
            raise self.error("only terminates affine.if/for/parallel regions")
        if len(parent.results) != len(self.values):
            raise self.error("parent of yield must have same number of results as the yield operands")
        if self.values and types_of(parent.results) != types_of(self.values):
            raise self.error("types mismatch between yield op and its parent")


class For(CountedLoop, AffineLoop, name="affine.for"):
    lower_map: Property[AffineMap] = prop(AFFINE_MAP, name="lowerBoundMap")
    lower_inputs: Operands = operands(Index)
    upper_map: Property[AffineMap] = prop(AFFINE_MAP, name="upperBoundMap")
    upper_inputs: Operands = operands(Index)
    step: Property[int] = prop(INDEX_VALUE)
    inits: Operands = operands()
    outputs: Results = results()
    body: Body = region(blocks=1, name="region")
    implicit_terminator = "affine.yield"

    @staticmethod
    def build(
        lower: Bound | int | Value, upper: Bound | int | Value, step: int = 1, inits: Sequence[Value] = ()
    ) -> For:
        """With `inits` its body is empty; without, it holds just its `Yield`."""
        first, last = (limit if isinstance(limit, Bound) else Bound.of(limit) for limit in (lower, upper))
        types = types_of(inits)
        return For(*first, *last, step, inits, types, region_ending_with(None if inits else Yield(), (INDEX, *types)))

    @property
    def lower_bound(self) -> Bound:
        return Bound(self.lower_map, self.lower_inputs)

    @lower_bound.setter
    def lower_bound(self, bound: Bound) -> None:
        self.lower_map, self.lower_inputs = bound

    @property
    def upper_bound(self) -> Bound:
        return Bound(self.upper_map, self.upper_inputs)

    @upper_bound.setter
    def upper_bound(self, bound: Bound) -> None:
        self.upper_map, self.upper_inputs = bound

    @property
    def constant_trip_count(self) -> int | None:
        """The number of iterations, if both bounds are plain numbers."""
        lower, upper = self.lower_map.single_constant, self.upper_map.single_constant
        return None if lower is None or upper is None else max(-((lower - upper) // self.step), 0)

    @property
    def ranges(self) -> Sequence[LoopRange] | None:
        lower, upper = self.lower_map.single_constant, self.upper_map.single_constant
        return None if lower is None or upper is None else [LoopRange(lower, upper, self.step)]

    @property
    def initial_values(self) -> Sequence[Value]:
        return self.inits

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        count = None if constants is None else self.constant_trip_count
        return super().entry_targets() if count is None else (self.body if count else None,)

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        at_most_once = constants is not None and self.constant_trip_count in (0, 1)
        return (None,) if at_most_once else super().exit_targets(terminator)

    def is_speculatable(self) -> bool:
        return self.step == 1 and contents_are_speculatable(self)

    def verify_regions(self) -> None:
        super().verify_regions()
        if types_of(self.induction_variables) != (INDEX,):
            raise self.error("expected body to have a single index argument for the induction variable")
        for name, bound in (("lower", self.lower_bound), ("upper", self.upper_bound)):
            bound.verify(self)
            if not bound.map.results:
                raise self.error(f"expected {name} bound map to have at least one result")
        if self.step <= 0:
            raise self.error(f"expected step to be a positive integer, got {self.step}")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variable = p.argument(INDEX)
        p.expect("=")
        lower = _parse_bound(p, "lower", "max")
        p.expect_keyword("to", " between bounds")
        upper, step = _parse_bound(p, "upper", "min"), 1
        if p.accept_keyword("step"):
            start, step = p.position, p.attribute_of(IntegerAttr, INDEX).value
            if step < 0:
                raise p.error("expected step to be representable as a positive signed integer", start)
        arguments, refs, types = cls.parse_iter_args(p)
        inits = p.resolve_all(refs, types)
        body = p.complete_region(p.region([variable, *arguments]), cls)
        p.attr_dict()
        return cls(*lower, *upper, step, inits, types, body)

    def print(self, p: Printer) -> None:
        variable = p.argument(self.induction_variable, with_type=False)
        lower, upper = _bound_text(p, self.lower_bound, "max"), _bound_text(p, self.upper_bound, "min")
        p.write(f" {variable} = {lower} to {upper}")
        p.write(f"{'' if self.step == 1 else f' step {self.step}'}{self.iter_args_text(p)} ")
        self.print_body(p)


def _parse_bound(p: Parser, side: str, keyword: str) -> Bound:
    has_keyword = p.accept_keyword(keyword)
    if refs := p.operands():
        if len(refs) > 1:
            raise p.error("expected only one loop bound operand", p.op_start)
        return Bound.of(p.resolve(refs[0], INDEX))
    start, limit = p.position, p.attribute(INDEX)
    if isinstance(limit, IntegerAttr):
        return Bound.of(limit.value)
    if not isinstance(limit, AffineMap):
        raise p.error("expected valid affine map representation for loop bounds", p.op_start)
    dims, symbols = parse_inputs(p)
    if len(dims) != limit.dim_count:
        raise p.error("dim operand count and affine map dim count must match", p.op_start)
    if len(symbols) != limit.symbol_count:
        raise p.error("symbol operand count and affine map symbol count must match", p.op_start)
    if len(limit.results) > 1 and not has_keyword:
        raise p.error(f"{side} loop bound affine map with multiple results requires '{keyword}' prefix", start)
    return Bound(limit, dims + symbols)


def _bound_text(p: Printer, bound: Bound, keyword: str) -> str:
    map, inputs = bound
    if not inputs and map.single_constant is not None:
        return str(map.single_constant)
    if map is _SYMBOL_IDENTITY:
        return p.value(inputs[0])
    return f"{keyword} " * (len(map.results) != 1) + inputs_text(p, map, inputs)


class _OnSet(Op):
    condition: Property[IntegerSet] = prop(INTEGER_SET)
    inputs: Operands = operands()


class If(Conditional, _OnSet, name="affine.if"):
    implicit_terminator = "affine.yield"

    def verify(self) -> None:
        if len(self.inputs) != self.condition.input_count:
            raise self.error("operand count and condition integer set dimension and symbol count must match")
        verify_inputs(self, self.inputs, self.condition.dim_count)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        condition, (dims, symbols) = p.attribute_of(IntegerSet), parse_inputs(p)
        if len(dims) != condition.dim_count:
            raise p.error("dim operand count and integer set dim count must match", p.op_start)
        if len(symbols) != condition.symbol_count:
            raise p.error("symbol operand count and integer set symbol count must match", p.op_start)
        return cls(condition, dims + symbols, *cls.parse_branches(p))

    def print(self, p: Printer) -> None:
        p.write(f" {inputs_text(p, self.condition, self.inputs)}{p.arrow_types(self.outputs)}")
        self.print_branches(p)


class Parallel(AffineLoop, name="affine.parallel"):
    """The results of each of its two maps form a group for each induction variable."""

    lower_map: Property[AffineMap] = prop(AFFINE_MAP, name="lowerBoundsMap")
    lower_groups: Property[DenseElementsAttr] = prop(_GROUP_LENGTHS, name="lowerBoundsGroups")
    upper_map: Property[AffineMap] = prop(AFFINE_MAP, name="upperBoundsMap")
    upper_groups: Property[DenseElementsAttr] = prop(_GROUP_LENGTHS, name="upperBoundsGroups")
    inputs: Operands = operands(Index)
    steps: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    reductions: Property[tuple[str, ...]] = prop(ArrayKind("Reduction ops", ATOMIC_KIND))
    outputs: Results = results()
    body: Body = region(blocks=1, name="region")
    single_block = allocation_scope = recursive_effects = True
    implicit_terminator = "affine.yield"

    @staticmethod
    def of_one(
        lower: Bound, upper: Bound, step: int, kinds: Sequence[str], types: Sequence[Type], body: Region
    ) -> Parallel:
        """A loop with one induction variable, and a reduction of each kind and type."""
        lengths = [
            DenseElementsAttr.of_numbers(TensorType((1,), I32), [len(each.map.results)]) for each in (lower, upper)
        ]
        inputs = (*lower.inputs, *upper.inputs)
        return Parallel(lower.map, lengths[0], upper.map, lengths[1], inputs, (step,), tuple(kinds), types, body)

    @property
    def induction_variables(self) -> Sequence[Value]:
        return self.body.arguments

    @property
    def all_lower(self) -> Bound:
        """The map for all lower bounds, with its inputs."""
        return Bound(self.lower_map, self.inputs[: self.lower_map.input_count])

    @property
    def all_upper(self) -> Bound:
        return Bound(self.upper_map, self.inputs[self.lower_map.input_count :])

    def set_bounds(self, all_lower: Bound, all_upper: Bound) -> None:
        self.lower_map, self.upper_map = all_lower.map, all_upper.map
        self.inputs = (*all_lower.inputs, *all_upper.inputs)

    @property
    def lower_bounds(self) -> list[Bound]:
        return _split(self.all_lower, self.lower_groups.numbers)

    @property
    def upper_bounds(self) -> list[Bound]:
        return _split(self.all_upper, self.upper_groups.numbers)

    def is_speculatable(self) -> bool:
        return contents_are_speculatable(self)

    def verify(self) -> None:
        count, steps = len(self.induction_variables), len(self.steps)
        lower, upper = self.lower_groups.type.element_count, self.upper_groups.type.element_count
        if not count == lower == upper == steps:
            raise self.error(
                f"the number of region arguments ({count}) and the number of map groups for lower ({lower}) and "
                f"upper bound ({upper}), and the number of steps ({steps}) must all match"
            )
        sides = ("lower", self.lower_map, self.lower_groups), ("upper", self.upper_map, self.upper_groups)
        for name, joint, groups in sides:
            if any(length < 1 for length in groups.numbers):
                raise self.error(f"expected {name} bound map to have at least one result")
            if sum(groups.numbers) != len(joint.results):
                raise self.error(f"expected {name} bounds map to have {sum(groups.numbers)} results")
        if len(self.reductions) != len(self.outputs):
            raise self.error("a reduction must be specified for each output")
        if not all(map(_can_reduce, self.reductions, types_of(self.outputs))):
            raise self.error("result type cannot match reduction attribute")
        self.all_lower.verify(self)
        self.all_upper.verify(self)
        if (step := min(self.steps, default=1)) <= 0:
            raise self.error(f"expected step to be a positive integer, got {step}")

    def verify_regions(self) -> None:
        if any(variable.type is not INDEX for variable in self.induction_variables):
            raise self.error("expects arguments for the induction variable to be of index type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variables = parse_induction_variables(p)
        p.expect("=")
        lower, lower_groups = _parse_bound_groups(p, "max")
        p.expect_keyword("to")
        upper, upper_groups = _parse_bound_groups(p, "min")
        steps = [1] * len(variables)
        if p.accept_keyword("step"):
            given = [step.constant for step in p.affine_map_of_values("()")[0].results]
            if None in given:
                raise p.error("steps must be constant integers", p.op_start)
            steps = [step or 0 for step in given]

        def reduction() -> str:
            start, kind = p.position, p.string()
            if kind not in ATOMIC_KIND.cases:
                raise p.error(f'invalid reduction value: "{kind}"', start)
            return kind

        reductions = tuple(p.delimited("()", reduction)) if p.accept_keyword("reduce") else ()
        types, body = p.arrow_types(), p.complete_region(p.region(variables), cls)
        p.attr_dict()
        inputs = (*lower.inputs, *upper.inputs)
        return cls(lower.map, lower_groups, upper.map, upper_groups, inputs, tuple(steps), reductions, types, body)

    def print(self, p: Printer) -> None:
        lower, upper = _groups_text(p, self.lower_bounds, "max"), _groups_text(p, self.upper_bounds, "min")
        p.write(f" ({p.values(self.induction_variables)}) = ({lower}) to ({upper})")
        if any(step != 1 for step in self.steps):
            p.write(f" step ({', '.join(map(str, self.steps))})")
        if self.outputs:
            kinds = ", ".join([f'"{kind}"' for kind in self.reductions])
            p.write(f" reduce ({kinds}) -> ({p.types_of(self.outputs)})")
        p.write(" ")
        p.region(self.body, entry_arguments=False, terminators=bool(self.outputs))
        p.write(p.attr_dict(self))


def _can_reduce(kind: str, type: Type) -> bool:
    if kind == "assign":
        return True
    if kind in FLOAT_KINDS:
        return isinstance(type, FloatType)
    # A minimum or maximum says in its last letter whether it is signed.
    return isinstance(type, IntegerType) and kind[-1] in ("i", type.signedness)


def _split(joint: Bound, lengths: Sequence[int]) -> list[Bound]:
    spans = pairwise(accumulate(lengths, initial=0))
    return [Bound(joint.map.replace(results=joint.map.results[start:stop]), joint.inputs) for start, stop in spans]


def _parse_bound_groups(p: Parser, keyword: str) -> tuple[Bound, DenseElementsAttr]:
    dims: dict[Value, AffineExpr] = {}
    symbols: dict[Value, AffineExpr] = {}

    def group() -> list[AffineExpr]:
        named = AffineOperands()
        if p.accept_keyword(keyword):
            exprs = p.delimited("()", lambda: p.affine_expr(named), " in affine map")
        else:
            exprs = [p.affine_expr(named)]
        new_dims = [dims.setdefault(value, AffineDim(len(dims))) for value in p.resolve_all(named.dims, INDEX)]
        new_symbols = [
            symbols.setdefault(value, AffineSymbol(len(symbols))) for value in p.resolve_all(named.symbols, INDEX)
        ]
        return [expr.substitute(new_dims, new_symbols) for expr in exprs]

    groups = p.delimited("()", group)
    joint = AffineMap(len(dims), len(symbols), tuple(expr for exprs in groups for expr in exprs))
    lengths = DenseElementsAttr.of_numbers(TensorType((len(groups),), I32), map(len, groups))
    return Bound(joint, (*dims, *symbols)), lengths


def _groups_text(p: Printer, bounds: Sequence[Bound], keyword: str) -> str:
    texts = [(p.affine_map_of_values(map, inputs), len(map.results)) for map, inputs in bounds]
    return ", ".join([text if count == 1 else f"{keyword}({text})" for text, count in texts])
