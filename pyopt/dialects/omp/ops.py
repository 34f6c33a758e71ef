"""Teams of threads, the loops that they share, and reductions.

An op declares all of MLIR's groups of operands, so that its generic form is the same, but it has only the clauses that
its custom form shows.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Block, Op, Region
from pyopt.ir.declare.constraints import AnyInteger, Bool, Index
from pyopt.ir.declare.fields import Body, Operands, OptionalOperand, Property, operands, optional_operand, prop, region
from pyopt.ir.declare.kinds import DENSE_BOOLS, FLAG, FLAT_SYMBOL, INT64, SYMBOL_NAME, TYPE, ArrayKind
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import I1, NONE, Type
from pyopt.ir.values import Value, types_of
from pyopt.support.text import symbol
from pyopt.syntax.actions.operations import Argument
from pyopt.syntax.parser import Parser, typed_arguments
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef

_SYMBOLS = ArrayKind("symbol ref array attribute", FLAT_SYMBOL)


class Terminator(Op, name="omp.terminator"):
    syntax = "attr-dict"
    pure = terminator = True


class Yield(Op, name="omp.yield"):
    values: Operands = operands(default=())
    syntax = "(`(` $values^ `:` type($values) `)`)? attr-dict"
    pure = terminator = return_like = True


class Barrier(Op, name="omp.barrier"):
    syntax = "attr-dict"


class DeclareReduction(Symbol, name="omp.declare_reduction"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    type: Property[Type] = prop(TYPE)
    allocation: Body = region(max_blocks=1)
    initializer: Body = region()
    combiner: Body = region()
    atomic: Body = region()
    cleanup: Body = region()
    data_pointer: Body = region(max_blocks=1)
    syntax = """$sym_name `:` $type attr-dict-with-keyword (`alloc` $allocation^)? `init` $initializer
                `combiner` $combiner (`atomic` $atomic^)? (`cleanup` $cleanup^)? (`data_ptr_ptr` $data_pointer^)?"""
    isolated = True

    def verify_regions(self) -> None:
        if self.initializer.is_empty:
            raise self.error("expects non-empty initializer region")
        if self.combiner.is_empty:
            raise self.error("expects non-empty reduction region")
        if types_of(self.combiner.arguments) != (self.type, self.type):
            raise self.error("expects reduction region with two arguments of the reduction type")
        for part, noun in ((self.initializer, "initializer"), (self.combiner, "reduction")):
            if any(isinstance(block.last, Yield) and types_of(block.last.values) != (self.type,) for block in part):
                raise self.error(f"expects {noun} region to yield a value of the reduction type")


class WithClauses(Op):
    allocate_vars: Operands = operands(default=(), kw_only=True)
    allocator_vars: Operands = operands(default=(), kw_only=True)
    body: Body = region(name="region")
    recursive_effects = True

    def refuse_clauses(self, *groups: object) -> None:
        if self.allocate_vars or self.allocator_vars or any(groups):
            raise self.error("has a clause that pyopt does not support")


class Parallel(WithClauses, name="omp.parallel"):
    condition: OptionalOperand = optional_operand(Bool, default=None, kw_only=True)
    num_threads: OptionalOperand = optional_operand(AnyInteger | Index, default=None)
    private_vars: Operands = operands(default=(), kw_only=True)
    reduction_vars: Operands = operands(default=(), kw_only=True)
    allocation_scope = True

    def verify(self) -> None:
        self.refuse_clauses(self.private_vars, self.reduction_vars)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        clauses: dict[str, Value] = {}
        while keyword := p.accept_keyword("if", "num_threads"):
            p.expect("(")
            clauses[keyword] = p.resolve(p.operand(), I1 if keyword == "if" else p.colon_type())
            p.expect(")")
        body = p.region()
        p.attr_dict()
        return cls(body, clauses.get("num_threads"), condition=clauses.get("if"))

    def print(self, p: Printer) -> None:
        p.write(f" if({p.value(self.condition)})" if self.condition else "")
        p.write(f" num_threads({p.typed_values([self.num_threads])}) " if self.num_threads else " ")
        p.region(self.body)
        p.write(p.attr_dict(self))


class WorkshareLoop(WithClauses, SymbolUser, name="omp.wsloop"):
    """Shares out the iterations of the one op in it. Its arguments point to each thread's part of a reduction."""

    linear_vars: Operands = operands(default=(), kw_only=True)
    linear_step_vars: Operands = operands(default=(), kw_only=True)
    private_vars: Operands = operands(default=(), kw_only=True)
    reduction_vars: Operands = operands(default=())
    schedule_chunk: OptionalOperand = optional_operand(default=None, kw_only=True)
    reduction_syms: Property[tuple[str, ...] | None] = prop(_SYMBOLS, default=None)
    reduction_byref: Property[tuple[int, ...] | None] = prop(DENSE_BOOLS, default=None)
    nowait: Property[bool] = prop(FLAG, default=False)
    single_block = True
    needs_terminator = False

    @staticmethod
    def build(names: Sequence[str], variables: Sequence[Value], body: Region | None = None) -> WorkshareLoop:
        body = body or Region(Block(types_of(variables)))
        return WorkshareLoop(body, variables, tuple(names) or None, (0,) * len(names) or None)

    def verify(self) -> None:
        self.refuse_clauses(self.linear_vars, self.private_vars, self.schedule_chunk, any(self.reduction_byref or ()))
        if not len(self.reduction_syms or ()) == len(self.reduction_vars) == len(self.body.arguments):
            raise self.error("expected as many reduction symbol references as reduction variables")
        if self.body.is_empty or not (isinstance(self.body.entry.first, LoopNest) and not self.body.entry.first.next):
            raise self.error("loop wrapper does not contain exactly one nested op")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        for name in self.reduction_syms or ():
            if not isinstance(symbols.lookup(self, name), DeclareReduction):
                raise self.error(f"expected symbol reference {symbol(name)} to point to a reduction declaration")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        def reduction() -> tuple[str, ValueRef, Argument]:
            name, variable = p.symbol_name(), p.operand()
            p.expect("->")
            return name, variable, p.argument(NONE)

        nowait, reductions, types = p.accept_keyword("nowait"), [], []
        if p.accept_keyword("reduction"):
            p.expect("(")
            reductions = p.separated(reduction)
            p.expect(":")
            types = p.types()
            p.expect(")")
        variables = p.resolve_all([variable for _, variable, _ in reductions], types)
        body = p.region(typed_arguments([argument for _, _, argument in reductions], types))
        p.attr_dict()
        loop = cls.build([name for name, _, _ in reductions], variables, body)
        loop.nowait = bool(nowait)
        return loop

    def print(self, p: Printer) -> None:
        parts = zip(self.reduction_syms or (), self.reduction_vars, self.body.arguments, strict=True)
        text = ", ".join(f"{symbol(name)} {p.value(whole)} -> {p.value(own)}" for name, whole, own in parts)
        p.write(" nowait" * self.nowait + (f" reduction({text} : {p.types_of(self.reduction_vars)}) " if text else " "))
        p.region(self.body, entry_arguments=False)
        p.write(p.attr_dict(self))


class LoopNest(Op, name="omp.loop_nest"):
    #: The lower bounds, then the upper bounds, then the steps.
    bounds: Operands = operands(AnyInteger | Index)
    body: Body = region(name="region")
    collapse: Property[int] = prop(INT64, default=1, stored=False, name="collapse_num_loops")
    inclusive: Property[bool] = prop(FLAG, default=False, name="loop_inclusive")
    recursive_effects = True

    @property
    def parts(self) -> tuple[Sequence[Value], Sequence[Value], Sequence[Value]]:
        rank = len(self.bounds) // 3
        return self.bounds[:rank], self.bounds[rank : 2 * rank], self.bounds[2 * rank :]

    def verify(self) -> None:
        if not self.bounds:
            raise self.error("must represent at least one loop")
        if len(self.bounds) != 3 * len(self.body.arguments):
            raise self.error("number of range arguments and IVs do not match")
        if types_of(self.bounds) != types_of(self.body.arguments) * 3:
            raise self.error("range argument type does not match corresponding IV type")
        if self.parent and self.parent.registered and not isinstance(self.parent, WorkshareLoop):
            raise self.error("expects parent op to be a loop wrapper")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variables, type = p.delimited("()", lambda: p.argument(NONE)), p.colon_type()
        p.expect("=")
        refs = p.operands("()")
        p.expect_keyword("to")
        refs += p.operands("()")
        inclusive = bool(p.accept_keyword("inclusive"))
        p.expect_keyword("step")
        refs += p.operands("()")
        collapse = 1
        if p.accept_keyword("collapse"):
            p.expect("(")
            collapse = p.integer()
            p.expect(")")
        bounds, body = p.resolve_all(refs, type), p.region(typed_arguments(variables, [type] * len(variables)))
        p.attr_dict()
        return cls(bounds, body, collapse, inclusive)

    def print(self, p: Printer) -> None:
        lower, upper, steps = map(p.values, self.parts)
        p.write(f" ({p.values(self.body.arguments)}) : {p.type(self.bounds[0].type)} = ({lower}) to ({upper}) ")
        p.write(f"{'inclusive ' * self.inclusive}step ({steps}) {f'collapse({self.collapse}) ' * (self.collapse > 1)}")
        p.region(self.body, entry_arguments=False)
        p.write(p.attr_dict(self))
