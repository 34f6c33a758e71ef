"""Statements of affine, on indices too small to overflow."""

from .control import assignments, carried, loop_arguments, loop_body, results_like, yielding
from .program import BUFFER, SIDE, types


def _expression(w, depth=2):
    if depth == 0 or w.chance(0.2):
        return w.one_of(f"d0 d0 d1 s0 {w.random.randint(-4, 8)}")
    operator = w.one_of("+ + - * floordiv ceildiv mod")
    if operator in "+-":
        return f"({_expression(w, depth - 1)} {operator} {_expression(w, depth - 1)})"
    return f"({_expression(w, depth - 1)} {operator} {w.one_of('-2 2 3 4' if operator == '*' else '1 2 2 3 4 8')})"


def _applied(w, *expressions, kind="map"):
    separator = "->" if kind == "map" else ":"
    operands = f"({w.dimension()}, {w.dimension()})[%index]"
    return f"affine_{kind}<(d0, d1)[s0] {separator} ({', '.join(expressions)})>{operands}"


def apply(w):
    return [w.op("index", f"affine.apply {_applied(w, _expression(w, 3))}", is_dimension=True)]


def extremum(w):
    expressions = [_expression(w) for _ in range(w.random.randint(1, 3))]
    return [w.op("index", f"affine.{w.one_of('min max')} {_applied(w, *expressions)}")]


def change_of_basis(w):
    basis = [w.random.randint(1, 4) for _ in range(w.random.randint(2, 3))]
    text = ", ".join(map(str, basis))
    indices = ", ".join(str(w.index_below(size)) for size in basis)
    linear = w.op(
        "index", f"affine.linearize_index {w.one_of('disjoint _').strip('_')} [{indices}] by ({text}) : index"
    )
    w.random.shuffle(basis)
    spelled = ["index"] * len(basis)
    text = ", ".join(map(str, basis))
    return w.ops(spelled, f"affine.delinearize_index {linear} into ({text}) : {', '.join(spelled)}")


def access(w):
    if not w.may_use_memory:
        return []
    subscripts = [f"({w.dimension()} * {w.one_of('1 2 3')} + {w.dimension()}) mod {SIDE}" for _ in range(2)]
    element = f"{w.value(BUFFER)}[{', '.join(subscripts)}] : {BUFFER}"
    if w.chance(0.5):
        return [w.op("i32", f"affine.load {element}")]
    w.line(f"affine.store {w.value('i32')}, {element}")
    return []


def loop(w):
    arguments, index = loop_arguments(w), w.fresh("index", is_dimension=True)
    lower, upper = str(w.random.randint(-2, 2)), str(w.random.randint(0, 9))
    if w.chance(0.25):
        lower = f"max {_applied(w, _expression(w), lower)}"
    if w.chance(0.2):
        upper = f"min {_applied(w, _expression(w), upper)}"
    elif w.chance(0.3):
        upper = _applied(w, f"{_expression(w)} mod 9")
    header = f"affine.for {index} = {lower} to {upper} step {w.one_of('1 1 2 3')}"
    results = results_like(w, arguments, f"{header} iter_args({assignments(w, arguments)}) -> ({types(arguments)}) {{")
    loop_body(w, arguments, index, dialect="affine")
    w.line("}")
    return results


def nests(w):
    """Two perfect nests over one buffer, whose dependences decide what may be fused, tiled or run in parallel."""
    if not w.may_use_memory:
        return []
    buffer = w.value(BUFFER)
    for _ in range(2):
        i, j, addend = w.fresh("index"), w.fresh("index"), w.value("i32")
        w.line(f"affine.for {i} = 0 to {SIDE - 1} {{ affine.for {j} = 0 to {SIDE - 1} {{")
        places = [", ".join(f"{each} + {w.one_of('0 0 1')}" for each in w.random.sample((i, j), 2)) for _ in range(2)]
        old = w.op("i32", f"affine.load {buffer}[{places[0]}] : {BUFFER}")
        w.line(f"affine.store {w.arith('addi', old, addend)}, {buffer}[{w.random.choice(places)}] : {BUFFER} }} }}")
    return []


def conditional(w):
    like = carried(w)
    constraints = [f"{_expression(w)} {w.one_of('>= >= ==')} 0" for _ in range(w.random.randint(1, 2))]
    results = results_like(w, like, f"affine.if {_applied(w, *constraints, kind='set')} -> ({types(like)}) {{")
    yielding(w, like, dialect="affine")
    w.line("} else {")
    yielding(w, like, dialect="affine")
    w.line("}")
    return results


FLAT = (apply, apply, apply, extremum, change_of_basis, access, access)
NESTING = (loop, loop, conditional, nests)
