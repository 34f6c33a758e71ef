"""Each scalar op gives on the device what it gives on the host: on special numbers, and on random ones of any size."""

from itertools import product

import numpy as np
import pytest

import pyopt

pytestmark = pytest.mark.usefixtures("device")

DTYPES = {"i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}
COUNT = 20_000


def special_numbers(dtype):
    if np.issubdtype(dtype, np.integer):
        info = np.iinfo(dtype)
        return np.array([0, 1, -1, 2, -2, 7, -7, 31, 1 << 24 | 1, info.min, info.min + 1, info.max], dtype)
    info = np.finfo(dtype)
    sizes = [0, 0.5, 1, 1.5, 2.5, 3, 1e10, np.pi / 2, np.pi, 88.5, 89.2, 2**23 + 1, 2**52 + 1, np.inf, np.nan]
    sizes += [info.max, info.tiny, info.smallest_subnormal, info.eps, 1 - info.epsneg, 0.5 - info.epsneg / 2]
    return np.array([*sizes, *np.negative(sizes)], dtype)


def operands(type, count):
    """Every combination of special numbers, then random bits, then numbers of ordinary size."""
    dtype, random = DTYPES[type], np.random.default_rng(0)
    special = np.array(list(product(special_numbers(dtype), repeat=count)), dtype).T
    bits = np.frombuffer(random.bytes(count * COUNT * dtype().itemsize), dtype).reshape(count, COUNT)
    ordinary = random.standard_normal((count, COUNT)) * random.choice([0.5, 4, 60], (count, COUNT))
    # A signalling NaN is left open even by LLVM.
    bits = np.where(bits != bits, dtype(np.nan if type[0] == "f" else 0), bits)
    return list(np.concatenate([special, bits, ordinary.astype(dtype)], axis=1))


def mapping(body, types, result):
    """A function that yields the body's %r for the elements %x, %y and %z."""
    memrefs = [f"memref<?x{type}>" for type in types]
    names = [f"%a{n}" for n in range(len(types))]
    elements = [f"%{name}: {type}" for name, type in zip("xyz", types, strict=False)]
    return f"""func.func @f({", ".join(map(": ".join, zip(names, memrefs, strict=True)))}, %out: memref<?x{result}>) {{
      linalg.map ins({", ".join(names)} : {", ".join(memrefs)}) outs(%out : memref<?x{result}>)
          ({", ".join(elements)}, %old: {result}) {{
        {body}
        linalg.yield %r : {result}
      }}
      return
    }}"""


def results(body, type, inputs, result, target):
    out = np.zeros(len(inputs[0]), DTYPES[result])
    pyopt.compile(mapping(body, [type] * len(inputs), result), opt_level=0, threads=1, target=target).f(*inputs, out)
    return out


def ordinals(numbers):
    """Neighbouring floats get neighbouring integers, and so do the two zeros."""
    bits = numbers.view(f"i{numbers.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits).astype(object)


def check(body, type, inputs, result=None, ulps=0):
    host, device = (results(body, type, inputs, result or type, target) for target in ("cpu", "vulkan"))
    is_wrong = host != device
    if host.dtype.kind == "f":
        is_special = ~np.isfinite(host) | (host == 0)
        is_wrong = abs(ordinals(host) - ordinals(device)) > np.where(is_special, 0, ulps)
        is_wrong = np.where(np.isnan(host) | np.isnan(device), np.isnan(host) != np.isnan(device), is_wrong)
    assert [([each[n] for each in inputs], host[n], device[n]) for n in np.flatnonzero(is_wrong)[:5]] == []


def applied(name, count, type):
    return f"%r = {name} {', '.join(['%x', '%y', '%z'][:count])} : {type}"


def named(dialect, names, count):
    return [(f"{dialect}.{name}", count) for name in names.split()]


@pytest.mark.parametrize("type", ["f32", "f64"])
@pytest.mark.parametrize(
    ("name", "count"),
    named("arith", "addf subf mulf divf remf maximumf minimumf", 2)
    + named("math", "absf ceil floor round roundeven trunc sqrt rsqrt", 1)
    + [("arith.negf", 1), ("math.copysign", 2)],
)
def test_exact_float_ops(name, count, type):
    check(applied(name, count, type), type, operands(type, count))


@pytest.mark.parametrize("type", ["f32", "f64"])
@pytest.mark.parametrize("name", ["maxnumf", "minnumf"])
def test_extrema_that_pass_over_a_nan(name, type):
    x, y = operands(type, 2)
    # Of two zeros they may give either.
    decided = (x != 0) | (y != 0)
    check(applied(f"arith.{name}", 2, type), type, [x[decided], y[decided]])


def test_fma_rounds_once():
    x, y, z = operands("f32", 3)
    with np.errstate(all="ignore"):
        cancelling = -(x * y)
    for addend in z, cancelling:
        check(applied("math.fma", 3, "f32"), "f32", [x, y, addend])


@pytest.mark.parametrize(
    "name", "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()
)
def test_elementary_functions(name):
    check(applied(f"math.{name}", 1, "f32"), "f32", operands("f32", 1), ulps=5)


CHOICE = "%c = arith.cmpf olt, %x, %y : T\n%r = arith.select %c, %a, %b : T"


@pytest.mark.parametrize("type", ["f32", "f64"])
@pytest.mark.parametrize(
    "body",
    [
        "%p = arith.mulf %x, %y : T\n%r = arith.addf %p, %z : T",
        "%s = arith.addf %x, %y : T\n%r = arith.subf %s, %y : T",
        "%q = arith.divf %x, %y : T\n%r = arith.mulf %q, %y : T",
        "%c = arith.constant 0.0 : T\n%p = arith.mulf %x, %c : T\n%r = arith.addf %p, %c : T",
        "%c = arith.constant 3.0 : T\n%r = arith.divf %x, %c : T",
        "%c = arith.cmpf olt, %x, %y : T\n%r = arith.select %c, %x, %y : T",
        "%c = arith.cmpf ugt, %x, %y : T\n%r = arith.select %c, %x, %y : T",
        "%c = arith.constant 0.0 : T\n%r = arith.maximumf %x, %c : T",
        "%c = arith.constant 0.0 : T\n%r = arith.minimumf %x, %c : T",
        "%c = arith.constant 0.0 : T\n%r = arith.subf %c, %x : T",
        "%c = arith.constant 0.0 : T\n%r = arith.divf %c, %x : T",
        "%c = arith.constant 0.0 : T\n%r = arith.divf %x, %c : T",
        "%c = arith.constant -0.0 : T\n%r = arith.mulf %x, %c : T",
        "%i = arith.constant 0 : i32\n%c = arith.sitofp %i : i32 to T\n%r = arith.mulf %x, %c : T",
        "%c = arith.constant 1.0 : T\n%r = arith.divf %c, %x : T",
        "%c = arith.constant 0.0 : T\n%r = math.copysign %c, %x : T",
        "%c = arith.constant 0.0 : T\n%r = arith.remf %c, %x : T",
        "%c = arith.constant 0.0 : T\n%r = arith.minimumf %c, %x : T",
        "%a = arith.constant 1.0 : T\n%b = arith.constant -0.0 : T\n" + CHOICE,
        "%a = arith.constant -1.0 : T\n%b = arith.constant 0.0 : T\n" + CHOICE,
        "%a = arith.constant -0.0 : T\n%b = arith.constant 0.0 : T\n" + CHOICE,
        "%r = arith.subf %x, %x : T",
        "%r = arith.divf %x, %x : T",
        "%n = arith.negf %x : T\n%r = arith.addf %n, %x : T",
        "%a = arith.mulf %x, %y : T\n%b = arith.mulf %y, %x : T\n%r = arith.subf %a, %b : T",
    ],
)
def test_the_driver_takes_no_short_cuts(body, type):
    check(body.replace("T", type), type, operands(type, 3))


def as_bits(conditions):
    """A body whose i32 has a bit for each condition."""
    lines = ["%s0 = arith.constant 0 : i32"]
    for n, condition in enumerate(conditions):
        lines += [f"%c{n} = {condition}", f"%b{n} = arith.extui %c{n} : i1 to i32"]
        lines += [f"%d{n} = arith.addi %s{n}, %s{n} : i32", f"%s{n + 1} = arith.ori %d{n}, %b{n} : i32"]
    return "\n".join(lines).replace(f"%s{len(conditions)} =", "%r =")


@pytest.mark.parametrize("type", DTYPES)
def test_comparisons(type):
    if type[0] == "i":
        tests = [f"arith.cmpi {each}, %x, %y" for each in "eq ne slt sle sgt sge ult ule ugt uge".split()]
    else:
        predicates = "false oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno true".split()
        tests = [f"arith.cmpf {each}, %x, %y" for each in predicates]
        tests += [f"arith.cmpf {each}, %x, %x" for each in ("oeq", "une", "oge")]
        tests += [f"math.{each} %x" for each in ("isnan", "isinf", "isfinite")]
    check(as_bits([f"{test} : {type}" for test in tests]), type, operands(type, 2), "i32")


@pytest.mark.parametrize("type", ["i32", "i64"])
@pytest.mark.parametrize(
    ("name", "count"),
    named("arith", "addi subi muli andi ori xori maxsi minsi maxui minui shli shrui shrsi", 2)
    + named("arith", "divsi divui remsi remui ceildivsi ceildivui floordivsi", 2)
    + named("math", "absi ctpop ctlz cttz", 1),
)
def test_integer_ops(name, count, type):
    inputs = operands(type, count)
    if ".sh" in name:
        inputs[1] = inputs[1] % int(type[1:])
    elif "div" in name or "rem" in name:
        is_defined = (inputs[1] != 0) & ((inputs[0] != np.iinfo(DTYPES[type]).min) | (inputs[1] != -1))
        inputs = [each[is_defined] for each in inputs]
    check(applied(name, count, type), type, inputs)


CASTS = [("extsi", "i32", "i64"), ("extui", "i32", "i64"), ("trunci", "i64", "i32")]
CASTS += [("extf", "f32", "f64"), ("truncf", "f64", "f32"), ("bitcast", "f32", "i32"), ("bitcast", "i64", "f64")]
for integer, real in product(("i32", "i64"), ("f32", "f64")):
    CASTS += [
        ("sitofp", integer, real),
        ("uitofp", integer, real),
        ("fptosi", real, integer),
        ("fptoui", real, integer),
    ]


@pytest.mark.parametrize(("name", "source", "result"), CASTS)
def test_casts(name, source, result):
    (x,) = operands(source, 1)
    bound = 2.0 ** int(result[1:])
    if name.startswith("fpto"):
        x = x[(x > -1) & (x < bound)] if name == "fptoui" else x[abs(x) < bound / 2]
    check(f"%r = arith.{name} %x : {source} to {result}", source, [x], result)


@pytest.mark.parametrize("cast", ["index_cast", "index_castui"])
def test_an_index_has_64_bits(cast):
    body = f"""%i = arith.{cast} %x : i32 to index
    %square = arith.muli %i, %i : index
    %zeros = math.ctlz %square : index
    %sum = arith.addi %square, %zeros : index
    %r = arith.index_cast %sum : index to i64"""
    check(body, "i32", operands("i32", 1), "i64")


@pytest.mark.parametrize(
    ("x", "y", "words"), [(1, 0, "division by zero"), (np.iinfo(np.int32).min, -1, "by -1 overflows")]
)
@pytest.mark.parametrize("target", ["cpu", "vulkan"])
def test_a_division_that_would_trap_fails_the_call(x, y, words, target):
    with pytest.raises(pyopt.RunError, match=words):
        results(applied("arith.remsi", 2, "i32"), "i32", [np.int32([4, x]), np.int32([3, y])], "i32", target)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("%r = math.fma %x, %x, %x : f64", "may round 'math.fma' on f64 twice"),
        ("%r = math.exp %x : f64", "no counterpart of 'math.exp' on f64"),
        ("%h = arith.truncf %x upward : f64 to f32\n%r = arith.extf %h : f32 to f64", "cannot round 'upward'"),
    ],
)
def test_what_would_differ_is_refused(body, words):
    with pytest.raises(pyopt.CompileError, match=words):
        pyopt.compile(mapping(body, ["f64"], "f64"), target="vulkan")
