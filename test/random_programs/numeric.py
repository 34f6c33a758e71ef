"""Statements of math, index, complex and llvm, and those that may give poison."""

from .program import WIDTHS
from .scalars import FLOATS, INTEGERS, SIZED, WIDE

_LLVM_INTEGERS = ("i8", "i32", "i64")


def _typed(w, name, *operands, suffix=""):
    type = operands[0].type
    return w.op(type, f"{name} {', '.join(map(str, operands))} {suffix} : {type}")


def _without_negative_zero(w, x):
    """For the ops whose expansions may give the other zero."""
    return w.arith("addf", x, w.constant(0.0, x.type))


def exact_function(w):
    """Only those that have one right result."""
    type = w.type(FLOATS)
    kind, x = w.one_of("unary unary unary fma test"), w.value(type)
    if kind == "fma":
        # The product is exact, since an expansion rounds it.
        factors = [w.op(type, f"arith.sitofp {w.value('i8')} : i8 to {type}") for _ in range(2)]
        return [_typed(w, "math.fma", *factors, x)]
    if kind == "test":
        return [w.op("i1", f"math.{w.one_of('isnan isinf isfinite isnormal')} {x} : {type}")]
    name = w.one_of("absf floor ceil ceil round roundeven trunc sqrt")
    if name == "ceil":
        # `--math-expand-ops` warns that it is wrong for others.
        is_small = w.op("i1", f"arith.cmpf olt, {_typed(w, 'math.absf', x)}, {w.constant(2.0**63, type)} : {type}")
        x = w.op(type, f"arith.select {is_small}, {x}, {w.constant(0.5, type)} : {type}")
        return [_without_negative_zero(w, _typed(w, "math.ceil", x))]
    return [_typed(w, f"math.{name}", x)]


def bit_count(w):
    return [_typed(w, f"math.{w.one_of('ctlz cttz ctpop absi')}", w.value(w.type(_LLVM_INTEGERS)))]


def extremum(w):
    type = w.type(FLOATS)
    return [_without_negative_zero(w, w.arith(w.one_of("maximumf minimumf"), w.value(type), w.value(type)))]


def index_chain(w):
    value = w.value("index")
    for _ in range(w.random.randint(1, 3)):
        name = w.one_of(
            "add sub mul and or xor maxs maxu mins minu divs divu rems remu ceildivs floordivs shl shrs shru"
        )
        is_guarded = name.startswith(("sh", "rem")) or "div" in name
        other = w.constant(w.random.randint(1, 9), "index") if is_guarded else w.value("index")
        if name in ("ceildivs", "floordivs"):
            # `--convert-index-to-llvm` overflows at the ends of the range, as mlir-opt's does.
            value = w.op("index", f"index.shrs {value}, {w.constant(1, 'index')}")
        value = w.op("index", f"index.{name} {value}, {other}")
    if w.chance(0.3):
        return [w.op("i1", f"index.cmp {w.one_of('eq ne slt sge ult uge')}({value}, {w.value('index')})")]
    return [w.op("i32", f"index.{w.one_of('casts castu')} {value} : index to i32") if w.chance(0.2) else value]


def complex_chain(w):
    """On whole numbers, where every order of the steps gives one result, but for the sign of a zero."""

    def part():
        return w.op("f64", f"arith.sitofp {w.value('i8')} : i8 to f64")

    type = "complex<f64>"
    numbers = [w.op(type, f"complex.create {part()}, {part()} : {type}") for _ in range(2)]
    for _ in range(w.random.randint(1, 3)):
        name = w.one_of("add sub mul neg conj")
        others = [] if name in ("neg", "conj") else [w.random.choice(numbers[:2])]
        numbers.append(_typed(w, f"complex.{name}", numbers[-1], *others))
    chosen = w.op("f64", f"complex.{w.one_of('re im')} {numbers[-1]} : {type}")
    return [w.op("i64", f"arith.fptosi {chosen} : f64 to i64")]


def llvm_chain(w):
    type = w.type(_LLVM_INTEGERS)
    value = w.value(type)
    for _ in range(w.random.randint(1, 2)):
        if w.chance(0.2):
            value = _typed(
                w, "llvm.shl", value, w.op(type, f"llvm.mlir.constant({w.random.randrange(8)} : {type}) : {type}")
            )
        else:
            value = _typed(w, f"llvm.{w.one_of('add sub mul and or xor')}", value, w.value(type))
    if w.chance(0.3):
        predicate = w.one_of("eq ne slt sge ult uge")
        return [w.op("i1", f'llvm.icmp "{predicate}" {value}, {w.value(type)} : {type}')]
    return [value]


def llvm_slot(w):
    """A struct on the stack, written whole and by field."""
    if not w.may_use_memory:
        return []
    fields = [w.type(_LLVM_INTEGERS) for _ in range(2)]
    type = f"!llvm.struct<({', '.join(fields)})>"
    slot = w.op("!llvm.ptr", f"llvm.alloca {w.constant(1, 'i32')} x {type} : (i32) -> !llvm.ptr")
    places = [
        w.op("!llvm.ptr", f"llvm.getelementptr {slot}[0, {n}] : (!llvm.ptr) -> !llvm.ptr, {type}") for n in (0, 1)
    ]
    for field, place in zip(fields, places, strict=True):
        w.line(f"llvm.store {w.value(field)}, {place} : {field}, !llvm.ptr")
    written, read = w.random.randrange(2), w.random.randrange(2)
    w.line(f"llvm.store {w.value('i8')}, {places[written]} : i8, !llvm.ptr")
    loaded = w.random.choice((fields[read], "i8"))
    return [w.op(loaded, f"llvm.load {places[read]} : !llvm.ptr -> {loaded}")]


def _flags(w):
    return f"overflow<{w.one_of('nsw nuw nsw,nuw none')}>"


def flagged_chain(w):
    """Poison, where a flag does not hold."""
    type = w.type(WIDE)
    value = w.value(type)
    for _ in range(w.random.randint(1, 3)):
        operands = w.random.sample([value, w.value(type)], 2)
        value = _typed(w, f"arith.{w.one_of('addi addi subi subi muli')}", *operands, suffix=_flags(w))
    return [value]


def twins(w):
    """Two ops that differ only in their flags."""
    type, name = w.type(WIDE), w.one_of("addi subi muli")
    operands = w.value(type), w.value(type)
    return [_typed(w, f"arith.{name}", *operands, suffix=_flags(w)) for _ in range(2)]


def any_shift(w):
    type, name = w.type(WIDE), w.one_of("shli shrsi shrui")
    amount = w.constant(w.random.randint(0, WIDTHS[type]), type) if w.chance(0.6) else w.value(type)
    return [_typed(w, f"arith.{name}", w.value(type), amount, suffix=_flags(w) if name == "shli" else "")]


def lossy_cast(w):
    if w.chance(0.5):
        source, type = w.type(FLOATS), w.type(SIZED[1:])
        return [w.op(type, f"arith.fpto{w.one_of('si ui')} {w.value(source)} : {source} to {type}")]
    narrow = w.op("i32", f"arith.trunci {w.value('i64')} {_flags(w)} : i64 to i32")
    return [w.op("i8", f"arith.trunci {narrow} {_flags(w)} : i32 to i8")]


def chosen_poison(w):
    type = w.type(INTEGERS)
    sides = w.random.sample([w.op(type, f"ub.poison : {type}"), w.value(type)], 2)
    return [w.op(type, f"arith.select {w.value('i1')}, {sides[0]}, {sides[1]} : {type}")]


MATH = (exact_function, exact_function, bit_count, extremum, index_chain, index_chain, complex_chain)
LLVM = (llvm_chain, llvm_chain, llvm_slot)
POISON = (*[flagged_chain] * 3, twins, any_shift, lossy_cast, chosen_poison)
