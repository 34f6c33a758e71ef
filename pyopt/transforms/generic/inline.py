"""`--inline`: replaces calls by the bodies of their functions, callees first, simplifying as it goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.inlining import InlinableCall, InliningLimits
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Block, CloneMap, Op, types_of
from pyopt.ir.diagnostics import report
from pyopt.ir.locations import InlinedLocation
from pyopt.ir.symbols import SymbolTables, is_discardable, symbol_references
from pyopt.passes.declaration import declare_pass
from pyopt.passes.manager import PassManager
from pyopt.passes.options import option
from pyopt.passes.pipeline import ANY_OP, Pipeline, parse_steps
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.graphs import components
from pyopt.transforms.growth import CopyBudget

_USUAL_ROUNDS = 4
#: Besides its ops, a further round takes about as long as copying this many.
_ROUND_COST = 100
#: So many ops are copied up a chain of calls only so many times, before they wait for its top.
_LARGE_BODY = _MAX_COPIES = 32


@declare_pass("inline", title="Inliner", takes_cycles="unreachable")
def inline(
    root: Op,
    *,
    default_pipeline: str = option("canonicalize", "The passes that simplify each function between rounds"),
    op_pipelines: str = option("", "Pipelines for kinds of function, such as func.func(cse)"),
    max_iterations: int = option(4, "Most rounds over functions that call each other", minimum=0),
    inlining_threshold: int = option(-1, "Most size of a callee, in percent of its caller; -1 for any", minimum=-1),
) -> None:
    """Inline function calls."""
    if not root.symbol_table:
        raise root.error("was scheduled to run under the inliner, but does not define a symbol table")
    pipelines = {step.anchor: step for step in parse_steps(op_pipelines) if isinstance(step, Pipeline)}
    default = Pipeline(ANY_OP, parse_steps(default_pipeline))
    inliner, manager = _Inliner(root, inlining_threshold), PassManager(verify_each=False)

    def work_on(component: list[FunctionLike]) -> None:
        for number in range(max(max_iterations, 1)):
            if number >= _USUAL_ROUNDS:
                # Functions that call each other never run out of calls, and each round goes over them anew.
                inliner.budget.spend(_ROUND_COST + sum(inliner.sizes.values()), component[0], "inlining")
            for function in component:
                if function not in inliner.dead:
                    manager.run(pipelines.get(function.name, default), function)
                    inliner.recount(function)
            if not inliner.inline_calls_in(component):
                break

    for component in components(inliner.callees):
        work_on(component)
    inliner.may_wait = False
    for function in reversed(inliner.waiting):
        if function not in inliner.dead:
            work_on([function])
    for function in inliner.dead:
        function.erase()


class _Inliner:
    def __init__(self, root: Op, threshold: int) -> None:
        self.root = root
        self.threshold = threshold
        self.symbols = SymbolTables()
        self.dead: dict[FunctionLike, None] = {}
        self.budget = CopyBudget(root, "mark some calls or functions no_inline, or set inlining-threshold")
        #: The number of ops in each function into which calls are being inlined.
        self.sizes: dict[FunctionLike, int] = {}
        #: How often the most copied ops of each function have been inlined.
        self.depths: Counter[Op] = Counter()
        #: The functions with a call that was left for their own caller to inline.
        self.waiting: dict[FunctionLike, None] = {}
        self.may_wait = threshold < 0
        functions = [op for op in root.find_all(FunctionLike) if not op.is_external]
        self.callees = {function: [callee for _, callee in self.calls_in(function.walk())] for function in functions}
        #: How often each symbol is referred to, in all and by each function.
        self.uses = self.references_in(root.walk())
        self.uses_by = {function: self.references_in(function.walk()) for function in functions}

    def calls_in(self, ops: Sequence[Op]) -> list[tuple[CallLike, FunctionLike]]:
        direct = [(op, op.call_target) for op in ops if isinstance(op, CallLike)]
        found = [(op, self.symbols.lookup(op, target)) for op, target in direct if isinstance(target, SymbolRefAttr)]
        return [
            (call, callee)
            for call, callee in found
            if isinstance(callee, FunctionLike) and not callee.is_external and self.root.contains(callee)
        ]

    def references_in(self, ops: Sequence[Op]) -> Counter[Op | None]:
        # Searching from the parent, since an op that is a table does not resolve its own references.
        return Counter(self.symbols.lookup(op.parent or op, name) for op in ops for name in symbol_references(op))

    def recount(self, function: FunctionLike) -> None:
        self.uses.subtract(self.uses_by[function])
        self.uses_by[function] = self.references_in([] if function in self.dead else function.walk())
        self.uses.update(self.uses_by[function])

    def discard_if_unused(self, function: FunctionLike) -> None:
        if not self.uses[function] and is_discardable(function, self.root):
            self.dead[function] = None

    def inline_calls_in(self, component: list[FunctionLike]) -> bool:
        for function in component:
            self.discard_if_unused(function)
        self.sizes = {function: len(function.function_body.walk()) for function in component}
        # Each call comes with the functions through whose inlining it got there.
        calls = [
            (caller, call, callee, frozenset[Op]())
            for caller in component
            if caller not in self.dead
            for call, callee in self.calls_in(caller.walk())
        ]
        inlined = False
        for caller, call, callee, history in calls:
            if caller in self.dead or callee in history:
                continue
            if len(component) == 1 and self.should_wait(caller, callee):
                self.waiting[caller] = None
                continue
            if not self.should_inline(caller, call, callee):
                continue
            self.depths[caller] = max(self.depths[caller], self.depths[callee] + 1)
            change = self.references_in(callee.function_body.walk())
            change.subtract(self.references_in([call]))
            self.uses.update(change)
            self.uses_by[caller].update(change)
            copies = inline_call(call, callee)
            self.sizes[caller] += len(copies) - 1
            calls += [(caller, *found, history | {callee}) for found in self.calls_in(copies)]
            self.discard_if_unused(callee)
            if callee in self.dead:
                self.recount(callee)
            inlined = True
        return inlined

    def should_wait(self, caller: FunctionLike, callee: FunctionLike) -> bool:
        """A body that grows along a chain of single calls would be copied and simplified anew at each link."""
        if not (self.may_wait and self.depths[callee] >= _MAX_COPIES and self.uses[caller] == self.uses[callee] == 1):
            return False
        return is_discardable(caller, self.root) and len(callee.function_body.walk()) >= _LARGE_BODY

    def should_inline(self, caller: FunctionLike, call: CallLike, callee: FunctionLike) -> bool:
        host, body = call.parent, callee.function_body
        if call.terminator or host is None or {callee, caller} & set(self.callees[callee]) or callee is caller:
            return False
        if host.single_block and not (body.has_one_block and body.entry.terminator.return_like):
            return False
        ops = body.walk()
        if not self.is_small_enough(len(ops), caller) or not _is_legal(call, host, callee, ops):
            return False
        self.budget.spend(len(ops), call, "inlining")
        if warning := next(filter(None, (_limits(op).warning_for(call) for op in ops)), None):
            report(warning)
        return True

    def is_small_enough(self, size: int, caller: FunctionLike) -> bool:
        if self.threshold <= 0:
            return self.threshold < 0
        return 100 * size // self.sizes[caller] <= self.threshold


def _is_legal(call: CallLike, host: Op, callee: FunctionLike, ops: Sequence[Op]) -> bool:
    signature = tuple(callee.argument_types), tuple(callee.result_types)
    if (types_of(call.call_operands), types_of(call.results)) != signature:
        return False
    inlinable = implementation_of(InlinableCall, call)
    if not (inlinable and inlinable.can_inline(callee)):
        return False
    if not (host.registered and _limits(host).can_host(call, callee)):
        return False
    return all(op.registered and _limits(op).can_move_to(call) for op in ops)


def _limits(op: Op) -> InliningLimits[Op]:
    return implementation_of(InliningLimits, op) or InliningLimits(op)


def inline_call(call: CallLike, callee: FunctionLike) -> list[Op]:
    """Replace `call` by a copy of the body, and give the ops of the copy."""
    rewriter, block, body = Rewriter.preceding(call), call.block, callee.function_body
    inlinable = implementation_of(InlinableCall, call)
    assert inlinable and block and block.region
    mapping: CloneMap = dict(zip(body.arguments, inlinable.passed_values(callee), strict=True))
    body.clone_into(block.region, mapping, block.next)
    blocks: list[Block] = [mapping[each] for each in body]
    copies = [op for each in blocks for top in each for op in top.walk()]
    for op in copies:
        op.loc = InlinedLocation(op.loc, call.loc)
    inlinable.annotate(callee, mapping)
    inlinable.adapt(blocks)
    if len(blocks) == 1 and (last := blocks[0].terminator).return_like:
        rewriter.inline_block(blocks[0], call)
        rewriter.replace(call, last.operands)
        rewriter.erase(last)
    else:
        # Calls are inlined from the first to the last, so moving the ops after each would take quadratic time.
        start = rewriter.split_off_start(call)
        block.region.insert(block, blocks[-1].next)
        for each in blocks:
            if (last := each.terminator).return_like:
                copies.append(jump := each.insert(inlinable.jump(block, last.operands)))
                jump.loc = last.loc
                last.erase()
        rewriter.replace(call, [block.add_argument(result.type, call.loc) for result in call.results])
        rewriter.merge_blocks(blocks[0], start)
    return [op for op in copies if op.block]
