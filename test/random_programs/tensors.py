"""Statements on tensors of many shapes. Earlier tensors are read last, which shows a wrong update in place."""

from functools import partial
from math import prod

from .program import names, typed
from .shaped import chain, literal, shape_of, type_of, window


def _op(w, shape, text):
    """The result's type stands for `{}` in the text."""
    type = type_of("tensor", shape)
    return w.op(type, text.replace("{}", type))


def _empty(w, shape):
    return _op(w, shape, "tensor.empty() : {}")


def _source(w, shape):
    kind = w.one_of("constant fill splat elements")
    if kind == "constant":
        return _op(w, shape, f"arith.constant {literal(w, shape)} : {{}}")
    if kind == "fill":
        return _op(w, shape, f"linalg.fill ins({w.value('i32')} : i32) outs({_empty(w, shape)} : {{}}) -> {{}}")
    if kind == "splat":
        return _op(w, shape, f"tensor.splat {w.value('i32')} : {{}}")
    return _op(w, shape, f"tensor.from_elements {names([w.value('i32') for _ in range(prod(shape))])} : {{}}")


def _indices(w, t):
    return f"{t}[{names([w.index_below(size) for size in shape_of(t)])}] : {t.type}"


def _insert(w, t, other):
    return w.op(t.type, f"tensor.insert {w.value('i32')} into {_indices(w, t)}")


def _slice(w, t, other):
    offsets, sizes = window(w, shape_of(t))
    steps = [
        2 if o + 2 * (n - 1) < whole and w.chance(0.5) else 1
        for o, n, whole in zip(offsets, sizes, shape_of(t), strict=True)
    ]
    if w.chance(0.6):
        return _op(w, sizes, f"tensor.extract_slice {t}{offsets} {sizes} {steps} : {t.type} to {{}}")
    part = other(sizes)
    return w.op(t.type, f"tensor.insert_slice {part} into {t}{offsets} {sizes} {steps} : {part.type} into {t.type}")


def _pad(w, t, other):
    shape, filler = shape_of(t), w.value("i32")
    low, high = ([w.random.randrange(2) for _ in shape] for _ in range(2))
    arguments = ", ".join(f"{w.fresh('index')}: index" for _ in shape)
    body = f"{{ ^pad({arguments}): tensor.yield {filler} : i32 }}"
    padded = [sum(sizes) for sizes in zip(low, shape, high, strict=True)]
    return _op(w, padded, f"tensor.pad {t} low{low} high{high} {body} : {t.type} to {{}}")


def _concat(w, t, other):
    shape = shape_of(t)
    second, axis = other(shape), w.random.randrange(len(shape))
    shape[axis] *= 2
    return _op(w, shape, f"tensor.concat dim({axis}) {t}, {second} : ({t.type}, {t.type}) -> {{}}")


def _reshape(w, t, other):
    shape = shape_of(t)
    if len(shape) == 2:
        return _op(w, [prod(shape)], f"tensor.collapse_shape {t} [[0, 1]] : {t.type} into {{}}")
    rows = w.random.choice([rows for rows in (1, 2, 3) if shape[0] % rows == 0])
    shape = [rows, shape[0] // rows]
    return _op(w, shape, f"tensor.expand_shape {t} [[0, 1]] output_shape {shape} : {t.type} into {{}}")


def _structured(w, t, other):
    shape = shape_of(t)
    kind = w.one_of("elementwise " + ("transpose reduce matmul" if len(shape) == 2 else "broadcast"))
    if kind == "transpose":
        return _op(
            w, shape[::-1], f"linalg.transpose ins({typed([t])}) outs({other(shape[::-1])} : {{}}) permutation = [1, 0]"
        )
    if kind == "reduce":
        shape.pop(axis := w.random.randrange(2))
        operands = f"ins({typed([t])}) outs({other(shape)} : {{}})"
        return _op(w, shape, f"linalg.reduce {{ arith.{w.one_of('addi maxsi')} }} {operands} dimensions = [{axis}]")
    if kind == "broadcast":
        shape.insert(axis := w.random.randrange(2), 2)
        return _op(w, shape, f"linalg.broadcast ins({typed([t])}) outs({other(shape)} : {{}}) dimensions = [{axis}]")
    if kind == "matmul":
        rhs, shape = other([shape[1], 2]), [shape[0], 2]
        return _op(w, shape, f"linalg.matmul ins({typed([t, rhs])}) outs({other(shape)} : {{}}) -> {{}}")
    name = w.one_of("add sub mul max")
    return _op(w, shape, f"linalg.{name} ins({typed([t, other(shape)])}) outs({other(shape)} : {{}}) -> {{}}")


def _choice(w, t, other):
    second = other(shape_of(t))
    result = w.op(t.type, f"scf.if {w.value('i1')} -> {t.type} {{")
    w.line(f"scf.yield {typed([_insert(w, t, other)])} }} else {{ scf.yield {typed([second])} }}")
    return result


def _loop(w, t, other):
    """Each iteration updates one slice, and reads the tensor with which the loop began."""
    offsets, sizes = window(w, shape_of(t))
    zero, one, trips, carried = w.constant(0, "index"), w.constant(1, "index"), w.index_below(4), w.fresh(t.type)
    header = f"scf.for {w.fresh('index')} = {zero} to {trips} step {one} iter_args({carried} = {t})"
    result, place = w.op(t.type, f"{header} -> {t.type} {{"), f"{offsets} {sizes} {[1] * len(sizes)}"
    parts = [_op(w, sizes, f"tensor.extract_slice {each}{place} : {t.type} to {{}}") for each in (carried, t)]
    total = w.arith("addi", *parts)
    updated = w.op(t.type, f"tensor.insert_slice {total} into {carried}{place} : {total.type} into {t.type}")
    w.line(f"scf.yield {typed([updated])} }}")
    return result


def _tosa(kind, w, t, other):
    shape = shape_of(t)
    axis = w.random.randrange(len(shape))
    if kind == "binary":
        rhs = other([1 if w.chance(0.2) else size for size in shape])
        name = w.one_of("add sub maximum minimum bitwise_xor")
        return _op(w, shape, f"tosa.{name} {t}, {rhs} : ({t.type}, {rhs.type}) -> {{}}")
    if kind == "clamp":
        name, attributes = kind, f"min_val = {w.random.randint(-9, 0)} : i32, max_val = {w.random.randint(0, 9)} : i32"
    elif kind == "transpose":
        order = w.random.sample(range(len(shape)), len(shape))
        name, attributes = kind, f"perms = array<i32: {', '.join(map(str, order))}>"
        shape = [shape[axis] for axis in order]
    else:
        name, attributes = w.one_of("reduce_sum reduce_max") if kind == "reduce" else kind, f"axis = {axis} : i32"
        shape[axis] = 1 if kind == "reduce" else shape[axis]
    return _op(w, shape, f"tosa.{name} {t} {{{attributes}}} : ({t.type}) -> {{}}")


def _sort(w, t, other):
    result = w.op(t.type, f"tm_tensor.sort dimension({w.random.randrange(len(shape_of(t)))}) outs({typed([t])}) {{")
    a, b = w.fresh("i32"), w.fresh("i32")
    w.line(f"^order({a}: i32, {b}: i32):")
    w.line(f"tm_tensor.yield {w.op('i1', f'arith.cmpi slt, {a}, {b} : i32')} : i1 }} -> {t.type}")
    return result


def _elements(w, steps):
    if not w.may_use_memory:
        return []
    made = chain(w, _source, steps)
    return [w.op("i32", f"tensor.extract {_indices(w, t)}") for t in (made[-1], *w.random.choices(made, k=2))]


def tensor_chain(w):
    return _elements(w, (_insert, _slice, _slice, _slice, _pad, _concat, _reshape, *[_structured] * 4, _choice, _loop))


def model_chain(w):
    steps = [partial(_tosa, kind) for kind in "binary binary clamp reverse reduce transpose".split()]
    return _elements(w, (*steps, _sort, _reshape))
