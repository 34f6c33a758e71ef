"""Statements of scf, cf and func. Every loop ends within a few iterations."""

from .program import PARAMETERS, names, typed, types
from .writer import random_number


def carried(w):
    """Stand-ins for the values that a region op passes on."""
    return [w.fresh(w.type()) for _ in range(w.random.randint(1, 3))]


def assignments(w, arguments):
    return ", ".join(f"{argument} = {w.value(argument.type)}" for argument in arguments)


def yielding(w, like, dialect="scf"):
    with w.body():
        w.line(f"{dialect}.yield {typed(w.values(like))}")


def loop_body(w, arguments, index, dialect="scf"):
    """A first argument that is an index tells which iterations ran, and in what order."""
    with w.body(index, *arguments):
        values = w.values(arguments)
        if arguments[0].type == "index":
            values[0] = w.arith("addi", w.arith("muli", arguments[0], w.constant(31, "index")), index)
        w.line(f"{dialect}.yield {typed(values)}")


def loop_arguments(w):
    return [w.fresh("index"), *carried(w)[1:]] if w.chance(0.7) else carried(w)


def results_like(w, like, text):
    return w.ops([value.type for value in like], text)


def _range(w):
    lower, step = (w.constant(w.random.randint(*bounds), "index") for bounds in ((-2, 3), (1, 4)))
    unknown = f"arith.remui %index, {w.constant(6, 'index')} : index"
    return lower, w.index_below(6) if w.chance(0.5) else w.op("index", unknown), step


def conditional(w):
    like, condition, results = carried(w), w.value("i1"), []
    if w.chance(0.3):
        condition = w.arith("xori", condition, w.constant(1, "i1"))
    # Neighbours on one condition are merged.
    for _ in range(w.random.choice((1, 1, 2))):
        results += results_like(w, like, f"scf.if {condition} -> ({types(like)}) {{")
        yielding(w, like)
        w.line("} else {")
        yielding(w, like)
        w.line("}")
    return results


def index_switch(w):
    like = carried(w)
    results = results_like(w, like, f"scf.index_switch {w.index_below(4)} -> {types(like)}")
    for label in (*[f"case {case}" for case in w.random.sample(range(4), w.random.randrange(3))], "default"):
        w.line(f"{label} {{")
        yielding(w, like)
        w.line("}")
    return results


def for_loop(w):
    arguments, index, (lower, upper, step) = loop_arguments(w), w.fresh("index"), _range(w)
    header = f"scf.for {index} = {lower} to {upper} step {step} iter_args({assignments(w, arguments)})"
    results = results_like(w, arguments, f"{header} -> ({types(arguments)}) {{")
    loop_body(w, arguments, index)
    w.line("}")
    return results


def while_loop(w):
    before, after = [w.fresh("index"), *carried(w)], [w.fresh("index"), *carried(w)]
    header = f"scf.while ({before[0]} = {w.index_below(4)}, {assignments(w, before[1:])})"
    results = results_like(w, after, f"{header} : ({types(before)}) -> ({types(after)}) {{")
    with w.body(*before):
        goes_on = w.op("i1", f"arith.cmpi ne, {before[0]}, {w.constant(0, 'index')} : index")
        if w.chance(0.3):
            goes_on = w.arith("andi", goes_on, w.value("i1"))
        w.line(f"scf.condition({goes_on}) {typed([before[0], *w.values(after[1:])])}")
    w.line("} do {")
    w.line(_label("^body", after))
    with w.body(*after):
        remaining = w.arith("subi", after[0], w.constant(1, "index"))
        w.line(f"scf.yield {typed([remaining, *w.values(before[1:])])}")
    w.line("}")
    return results


def parallel_reduction(w):
    type, index, (lower, upper, step) = w.type(("i8", "i32", "i64")), w.fresh("index"), _range(w)
    header = f"scf.parallel ({index}) = ({lower}) to ({upper}) step ({step}) init ({w.value(type)})"
    result = w.op(type, f"{header} -> {type} {{")
    with w.body(index, is_parallel=True):
        w.line(f"scf.reduce({w.value(type)} : {type}) {{")
    operands = [w.fresh(type), w.fresh(type)]
    w.line(_label("^combine", operands))
    w.line(f"scf.reduce.return {w.arith(w.one_of('addi muli xori maxsi'), *operands)} : {type}")
    w.line("}}")
    return [result]


def _label(name, arguments):
    return f"{name}({', '.join(f'{each}: {each.type}' for each in arguments)}):"


def branches(w):
    """Blocks that each jump to later ones; the last may go round again."""
    blocks = [(f"^block{number}", carried(w)) for number in range(w.random.randint(1, 3))]
    last_arguments, counter = carried(w), w.fresh("index")

    def passed(like):
        """Constants of an edge's own show which one was taken."""
        return [
            w.constant(random_number(w.random, each.type), each.type) if w.chance(0.6) else w.value(each.type)
            for each in like
        ]

    def target(first):
        position = w.random.randint(first, len(blocks))
        if position == len(blocks):
            return f"^last({typed([w.index_below(3), *passed(last_arguments)])})"
        return f"{blocks[position][0]}({typed(passed(blocks[position][1]))})"

    def jump(first):
        kind = w.one_of("br cond_br cond_br switch switch")
        if kind == "br":
            w.line(f"cf.br {target(first)}")
        elif kind == "cond_br":
            w.line(f"cf.cond_br {w.value('i1')}, {target(first)}, {target(first)}")
        else:
            cases = ", ".join(f"{case}: {target(first)}" for case in w.random.sample((-1, 0, 1), 2))
            flag = w.constant(w.random.randint(-1, 2), "i8") if w.chance(0.4) else w.value("i8")
            w.line(f"cf.switch {flag} : i8, [default: {target(first)}, {cases}]")

    results = results_like(w, last_arguments, f"scf.execute_region -> ({types(last_arguments)}) {{")
    jump(0)
    for position, (name, arguments) in enumerate(blocks):
        w.line(_label(name, arguments))
        with w.body(*arguments):
            jump(position + 1)
    w.line(_label("^last", [counter, *last_arguments]))
    with w.body(counter, *last_arguments):
        if w.chance(0.5):
            goes_on = w.op("i1", f"arith.cmpi ne, {counter}, {w.constant(0, 'index')} : index")
            remaining = w.arith("subi", counter, w.constant(1, "index"))
            w.line(f"cf.cond_br {goes_on}, ^last({typed([remaining, *w.values(last_arguments)])}), ^exit")
            w.line("^exit:")
        w.line(f"scf.yield {typed([last_arguments[0], *w.values(last_arguments[1:])])}")
    w.line("}")
    return results


def call(w):
    if not (w.callees and w.may_use_memory):
        return []
    callee = w.random.choice(w.callees)
    arguments = [w.dimension() if each.is_dimension else w.value(each.type) for each in PARAMETERS]
    signature = f"({types(arguments)}) -> ({types(callee.results)})"
    return results_like(w, callee.results, f"func.call @{callee.name}({names(arguments)}) : {signature}")


SCF = (conditional, conditional, for_loop, for_loop, while_loop, index_switch, parallel_reduction)
