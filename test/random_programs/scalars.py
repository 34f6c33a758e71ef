"""Statements of arith, guarded against undefined behaviour and poison."""

from .program import WIDTHS

INTEGERS = tuple(WIDTHS)
SIZED = ("i1", "i8", "i32", "i64")
WIDE = ("i8", "i32", "i64", "index")
FLOATS = ("f32", "f64")
_FAMILIES = ("addi subi", "addi subi muli", "muli", "andi ori xori", "minsi maxsi minui maxui")
_DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi"


def integer_chain(w):
    """One to three related ops, since most patterns span two."""
    type = w.type(INTEGERS)
    family = w.random.choice(_FAMILIES)
    results = [w.value(type)]
    for _ in range(w.random.randint(1, 3)):
        operands = w.random.sample([results[-1], w.value(type)], 2)
        results.append(w.arith(w.one_of(family), *operands))
    return results[-1:]


def sum_without_overflow(w):
    """The flags hold, since each op starts from a value that is clamped to the range in which they do."""
    addends = [w.random.randint(-127, 127) for _ in range(2)]
    partial_sums = (0, addends[0], sum(addends))
    lowest, highest = -128 - min(partial_sums), 127 - max(partial_sums)
    total = w.arith("minsi", w.arith("maxsi", w.value("i8"), w.constant(lowest, "i8")), w.constant(highest, "i8"))
    for addend in addends:
        total = w.op("i8", f"arith.addi {total}, {w.constant(addend, 'i8')} overflow<nsw> : i8")
    return [total]


def division(w):
    type, name = w.type(WIDE), w.one_of(_DIVISIONS)
    if w.chance(0.6):
        divisor = w.constant(w.random.choice((1, 1, 2, 3, 8, 127, -2, -7, -128)), type)
    else:
        divisor = w.arith("maxsi", w.value(type), w.constant(1, type))
    return [w.arith(name, w.value(type), divisor)]


def division_under_guard(w):
    """It is undefined wherever a pass runs it without its guard."""
    type = w.type(WIDE)
    dividend, divisor, zero = w.value(type), w.value(type), w.constant(0, type)
    is_safe = w.op("i1", f"arith.cmpi sgt, {divisor}, {zero} : {type}")
    if in_loop := w.chance(0.5):
        start, step = w.constant(0, "index"), w.constant(1, "index")
        trips = w.op("index", f"arith.index_castui {is_safe} : i1 to index")
        header = f"scf.for {w.fresh('index')} = {start} to {trips} step {step} iter_args({w.fresh(type)} = {zero})"
    result = w.op(type, f"{header if in_loop else f'scf.if {is_safe}'} -> {type} {{")
    w.line(f"scf.yield {w.arith(w.one_of('divsi divui remsi remui ceildivsi'), dividend, divisor)} : {type}")
    w.line("}" if in_loop else f"}} else {{ scf.yield {zero} : {type} }}")
    return [result]


def shift(w):
    type = w.type(WIDE)
    amount = w.arith("andi", w.value(type), w.constant(WIDTHS[type] - 1, type))
    return [w.arith(w.one_of("shli shrsi shrui"), w.value(type), amount)]


def extended(w):
    type, name = w.type(SIZED), w.one_of("addui_extended mulsi_extended mului_extended")
    text = f"arith.{name} {w.value(type)}, {w.value(type)} : {type}"
    return w.ops((type, "i1"), f"{text}, i1") if name == "addui_extended" else w.ops((type, type), text)


def on_constants(w):
    """Each fold, on numbers that are seldom special."""
    type, results = w.type(WIDE), []
    for _ in range(3):
        lhs, rhs = w.constant(w.random.randint(-127, 127), type), w.random.choice((-7, -3, -2, 2, 3, 5, 64))
        name = w.one_of(f"{_DIVISIONS} {' '.join(_FAMILIES[1:])}")
        results.append(w.arith(name, lhs, w.constant(rhs, type)))
    return results


def in_known_ranges(w):
    """A comparison that the ranges of two values may or may not decide."""
    type, operands = w.type(WIDE), []
    for _ in range(2):
        lowest, highest = (w.constant(bound, type) for bound in sorted(w.random.sample(range(-9, 10), 2)))
        operands.append(w.arith("minsi", w.arith("maxsi", w.value(type), lowest), highest))
    result = w.arith(w.one_of(w.random.choice(_FAMILIES)), *operands)
    predicate, limit = w.one_of("slt sgt ult"), w.constant(w.random.randint(-20, 20), type)
    return [
        w.op("i1", f"arith.cmpi {predicate}, {result}, {limit} : {type}"),
        w.arith("divsi", result, w.constant(3, type)),
    ]


def float_arithmetic(w):
    type = w.type(FLOATS)
    if w.chance(0.2):
        return [w.op(type, f"arith.negf {w.value(type)} : {type}")]
    return [w.arith(w.one_of("addf subf mulf divf remf"), w.value(type), w.value(type))]


def comparison(w):
    type = w.type()
    if type in FLOATS:
        name = "cmpf " + w.one_of("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")
    else:
        name = "cmpi " + w.one_of("eq ne eq ne slt sle sgt sge ult ule ugt uge")
    return [w.op("i1", f"arith.{name}, {w.value(type)}, {w.value(type)} : {type}")]


def selection(w):
    type, condition = w.type(), comparison(w)[0] if w.chance(0.4) else w.value("i1")
    return [w.op(type, f"arith.select {condition}, {w.value(type)}, {w.value(type)} : {type}")]


def cast_chain(w):
    value = w.value(w.type())
    for _ in range(w.random.randint(1, 3)):
        name, type = w.random.choice(_casts_from(value.type))
        value = w.op(type, f"arith.{name} {value} : {value.type} to {type}")
    return [value]


def _casts_from(type):
    if type in FLOATS:
        return [("extf", "f64") if type == "f32" else ("truncf", "f32")]
    if type == "index":
        return [(name, to) for name in ("index_cast", "index_castui") for to in SIZED]
    return [
        *[(name, to) for name in ("extsi", "extui") for to in SIZED if WIDTHS[to] > WIDTHS[type]],
        *[("trunci", to) for to in SIZED if WIDTHS[to] < WIDTHS[type]],
        *[(name, "index") for name in ("index_cast", "index_castui")],
        *[(name, to) for name in ("sitofp", "uitofp") for to in FLOATS],
    ]


FLAT = (
    *[integer_chain] * 4,
    *[cast_chain, comparison, selection, float_arithmetic] * 2,
    on_constants,
    in_known_ranges,
    sum_without_overflow,
    division,
    division_under_guard,
    shift,
    extended,
)
