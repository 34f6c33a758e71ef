"""`--convert-math-to-funcs`: integer powers and `ctlz` become calls of functions that are added to the module."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.conversions.library_calls import CallingRewriter, unroll_vector
from pyopt.dialects import arith, cf, func, math, scf
from pyopt.dialects.llvm.attributes.flags import LinkageAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.types import INDEX, FunctionType, IntegerType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.arith.terms import Formula, Term

patterns = PatternSet()
patterns(math.IPowI, math.FPowI, math.Ctlz)(unroll_vector)


@declare_pass("convert-math-to-funcs", title="ConvertMathToFuncs")
def convert_math_to_funcs(
    root: Op,
    *,
    convert_ctlz: bool = option(False, "Also convert math.ctlz"),
    min_width_of_fpowi_exponent: int = option(1, "Leave a math.fpowi whose exponent has fewer bits", minimum=0),
) -> None:
    """Turn integer powers into calls of functions that compute them."""

    def must_go(op: Op) -> bool:
        if type(op) not in _BODIES or not isinstance(integer := op.operands[-1].type.scalar, IntegerType):
            return False
        if isinstance(op, math.FPowI):
            return integer.width >= min_width_of_fpowi_exponent
        return convert_ctlz or isinstance(op, math.IPowI)

    rewriter = CallingRewriter()
    for op in filter(must_go, root.walk()):
        if root.symbol_table and _name_for(op) not in rewriter.symbols.symbols_in(root):
            rewriter.symbols.insert(root, root.regions[0].entry.insert(_function_for(op)))
    target = ConversionTarget(
        legal=["arith", "cf", "func", "scf", "vector"],
        dynamic={"math": lambda op: None if type(op) not in _BODIES else not must_go(op)},
    )
    rewriter.convert(root, patterns, target)


@patterns(math.IPowI, math.FPowI, math.Ctlz)
def call_function(op: Op, b: CallingRewriter) -> bool:
    is_scalar = op.results[0].type.scalar is op.results[0].type
    return is_scalar and b.symbols.lookup(op, _name_for(op)) is not None and b.replace_with_call(op, _name_for(op))


def _name_for(op: Op) -> str:
    types = dict.fromkeys(str(operand.type.scalar) for operand in op.operands)
    return "_".join(["__mlir_math", op.name.removeprefix("math."), *types])


def _function_for(op: Op) -> func.Func:
    inputs = tuple(operand.type.scalar for operand in op.operands)
    body = Region()
    function = func.Func(_name_for(op), FunctionType(inputs, inputs[:1]), body, "private")
    function.loc = op.outermost().loc
    f = _Flow(Builder(function.loc), body)
    _BODIES[type(op)](f, *map(f.term, f.b.add_block(body, inputs).arguments))
    return function.with_attributes({"llvm.linkage": LinkageAttr("linkonce_odr")})


class _Flow(Formula):
    """Formulas with branches. A block joins the function when it is entered."""

    def __init__(self, b: Builder, body: Region) -> None:
        super().__init__(b)
        self._body = body

    def block(self, *types: Type) -> Block:
        return Block(types, self.b.loc)

    def enter(self, block: Block) -> list[Term]:
        self.b.at_end(self._body.insert(block))
        return list(map(self.term, block.arguments))

    def jump(self, block: Block, *passed: Term) -> None:
        self.b.insert(cf.Br(block, _values(*passed)))

    def leave(self, result: Term) -> None:
        self.b.insert(func.Return([result.value]))

    def enter_if(self, condition: Term, otherwise: Block, *passed: Term) -> None:
        then = self.block()
        self.b.insert(cf.CondBr(condition.value, then, (), otherwise, _values(*passed)))
        self.enter(then)

    def leave_if(self, condition: Term, result: Callable[[], Term]) -> None:
        rest = self.block()
        self.enter_if(condition, rest)
        self.leave(result())
        self.enter(rest)

    def update_if(self, condition: Term, old: Term, new: Callable[[], Term]) -> Term:
        rest = self.block(old.type)
        self.enter_if(condition, rest, old)
        self.jump(rest, new())
        return self.enter(rest)[0]

    def square_and_multiply(self, loop: Block, zero: Term, one: Term) -> tuple[Term, Term, Term, Term]:
        """One bit of the exponent. Gives the product, the base, the other bits, and whether those are 0."""
        product, base, bits = self.enter(loop)
        product = self.update_if((bits & one).compare("ne", zero), product, lambda: product * base)
        rest = bits >> one
        return product, base, rest, rest.compare("eq", zero)


def _values(*terms: Term) -> list[Value]:
    return [term.value for term in terms]


def _integer_power(f: _Flow, base: Term, exponent: Term) -> None:
    zero, one, minus_one = map(base.like, (0, 1, -1))
    f.leave_if(exponent.compare("eq", zero), lambda: one)
    loop, vanishes = f.block(*[base.type] * 3), f.block()
    f.enter_if(exponent.compare("sle", zero), loop, one, base, exponent)
    f.leave_if(base.compare("eq", zero), lambda: one.apply(arith.DivSI, zero))
    f.leave_if(base.compare("eq", one), lambda: one)
    f.enter_if(base.compare("eq", minus_one), vanishes)
    f.leave_if((exponent & one).compare("ne", zero), lambda: minus_one)
    f.leave(one)
    f.enter(vanishes)
    f.leave(zero)
    product, factor, rest, is_done = f.square_and_multiply(loop, zero, one)
    f.leave_if(is_done, lambda: product)
    f.jump(loop, product, factor * factor, rest)


def _float_power(f: _Flow, base: Term, exponent: Term) -> None:
    """The least exponent has no negation: the greatest stands in, and one more factor makes up for it."""
    limit = 1 << arith.element_bits(exponent.type) - 1
    unit = base.like(1)
    zero, one, least, greatest = map(exponent.like, (0, 1, -limit, limit - 1))
    f.leave_if(exponent.compare("eq", zero), lambda: unit)
    is_negative, is_least = exponent.compare("sle", zero), exponent.compare("eq", least)
    count = exponent.unless(is_negative, zero - exponent).unless(is_least, greatest)
    loop, again, done = f.block(base.type, base.type, exponent.type), f.block(), f.block(base.type)
    f.jump(loop, unit, base, count)
    product, factor, rest, is_done = f.square_and_multiply(loop, zero, one)
    f.b.insert(cf.CondBr(is_done.value, done, [product.value], again, ()))
    f.enter(again)
    f.jump(loop, product, factor * factor, rest)
    (power,) = f.enter(done)
    whole = f.update_if(is_least, power, lambda: power * base)
    f.leave(f.update_if(is_negative, whole, lambda: unit / whole))


def _leading_zeros(f: _Flow, x: Term) -> None:
    """Shift left, and count, until the sign bit is set."""
    b, bits = f.b, arith.element_bits(x.type)
    width, zero = x.like(bits), x.like(0)
    choice = b.insert(scf.If.build(x.compare("eq", zero).value, [x.type], with_else=True))
    f.leave(f.term(choice.results[0]))
    b.at_end(choice.then_region.entry)
    b.insert(scf.Yield([width.value]))

    b.at_end(choice.else_region.entry)
    step, one, end, start = f.constant(1, INDEX), x.like(1), f.constant(bits, INDEX), x.like(0)
    loop = b.insert(scf.For.build(step.value, end.value, step.value, _values(x, start)))
    b.insert(scf.Yield([loop.results[1]]))

    b.at_end(loop.body.entry)
    shifted, count = map(f.term, loop.iter_args)
    is_done = b.insert(scf.If.build(shifted.compare("slt", zero).value, [x.type] * 2, with_else=True))
    b.insert(scf.Yield(is_done.results))
    b.at_end(is_done.then_region.entry)
    b.insert(scf.Yield(loop.iter_args))
    b.at_end(is_done.else_region.entry)
    count += one
    b.insert(scf.Yield(_values(shifted << one, count)))


_BODIES: dict[type[Op], Callable[..., None]] = {
    math.IPowI: _integer_power,
    math.FPowI: _float_power,
    math.Ctlz: _leading_zeros,
}
