"""Statements of vector: a few ops in a row, and then a scalar that depends on them."""

from math import prod

from .program import BUFFER, SIDE, names
from .shaped import chain, literal, shape_of, type_of, window


def _op(w, shape, text):
    """The result's type stands for `{}` in the text."""
    type = type_of("vector", shape)
    return w.op(type, text.replace("{}", type))


def _transfer(w, shape):
    """Where a transfer starts, and its attributes. It may reach beyond the buffer."""
    place = f"{w.value(BUFFER)}[{names([w.index_below(SIDE), w.index_below(SIDE)])}]"
    dimensions = ", ".join(w.random.sample("ij", len(shape)))
    return place, f"{{permutation_map = affine_map<(i, j) -> ({dimensions})>}}"


def _source(w, shape):
    kind = w.one_of("constant splat elements read")
    if kind == "constant":
        return _op(w, shape, f"arith.constant {literal(w, shape)} : {{}}")
    if kind == "read" and w.may_use_memory and len(shape) <= 2:
        place, attributes = _transfer(w, shape)
        return _op(w, shape, f"vector.transfer_read {place}, {w.value('i32')} {attributes} : {BUFFER}, {{}}")
    if kind == "splat":
        return _op(w, shape, f"vector.broadcast {w.value('i32')} : i32 to {{}}")
    return _op(w, shape, f"vector.from_elements {names([w.value('i32') for _ in range(prod(shape))])} : {{}}")


def _elementwise(w, v, other):
    return w.arith(w.one_of("addi subi muli xori maxsi"), v, other(shape_of(v)))


def _masked(w, v, other):
    shape = shape_of(v)
    mask_type = v.type.replace("i32", "i1")
    mask = w.op(mask_type, f"vector.create_mask {names([w.index_below(size + 2) for size in shape])} : {mask_type}")
    return w.op(v.type, f"arith.select {mask}, {v}, {other(shape)} : {mask_type}, {v.type}")


def _transpose(w, v, other):
    shape = shape_of(v)
    order = w.random.sample(range(len(shape)), len(shape))
    return _op(w, [shape[axis] for axis in order], f"vector.transpose {v}, {order} : {v.type} to {{}}")


def _reshape(w, v, other):
    count = prod(shape_of(v))
    rows = w.random.choice([rows for rows in (1, 2, 3, 4) if count % rows == 0])
    return _op(w, [count] if w.chance(0.4) else [rows, count // rows], f"vector.shape_cast {v} : {v.type} to {{}}")


def _broadcast(w, v, other):
    shape = [2 if size == 1 else size for size in shape_of(v)]
    return _op(w, [w.random.randint(1, 2), *shape][-3:], f"vector.broadcast {v} : {v.type} to {{}}")


def _position(w, shape):
    return [w.random.randrange(size) for size in shape]


def _extract(w, v, other):
    first, *rest = shape_of(v)
    return rest and _op(w, rest, f"vector.extract {v}{_position(w, [first])} : {{}} from {v.type}")


def _insert(w, v, other):
    shape = shape_of(v)
    depth = w.random.randint(1, len(shape))
    part = other(shape[depth:]) if shape[depth:] else w.value("i32")
    return w.op(v.type, f"vector.insert {part}, {v}{_position(w, shape[:depth])} : {part.type} into {v.type}")


def _slice(w, v, other):
    offsets, sizes = window(w, shape_of(v))
    place = f"offsets = {offsets}, strides = {[1] * len(sizes)}"
    if w.chance(0.5):
        return _op(w, sizes, f"vector.extract_strided_slice {v} {{{place}, sizes = {sizes}}} : {v.type} to {{}}")
    part = other(sizes)
    return w.op(v.type, f"vector.insert_strided_slice {part}, {v} {{{place}}} : {part.type} into {v.type}")


def _shuffle(w, v, other):
    first, *rest = shape_of(v)
    mask = [w.random.randrange(2 * first) for _ in range(w.random.randint(1, 4))]
    return _op(w, [len(mask), *rest], f"vector.shuffle {v}, {other([first, *rest])} {mask} : {v.type}, {v.type}")


def _reduce(w, v, other):
    shape = shape_of(v)
    shape.pop(axis := w.random.randrange(len(shape)))
    kind = w.one_of("add mul maxsi minui xor")
    return shape and _op(w, shape, f"vector.multi_reduction <{kind}>, {v}, {other(shape)} [{axis}] : {v.type} to {{}}")


def _product(w, v, other):
    shape = shape_of(v)
    if len(shape) == 1:
        return _op(w, [*shape, 2], f"vector.outerproduct {v}, {other([2])} : {v.type}, vector<2xi32>")
    if len(shape) > 2:
        return None
    sizes, right = {"m": shape[0], "k": shape[1], "n": 2}, w.one_of("kn nk")
    rhs, total = other([sizes[letter] for letter in right]), other([sizes["m"], 2])
    maps = ", ".join(f"affine_map<(m, n, k) -> ({', '.join(axes)})>" for axes in ("mk", right, "mn"))
    attributes = f'{{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}'
    return w.op(
        total.type, f"vector.contract {attributes} {v}, {rhs}, {total} : {v.type}, {rhs.type} into {total.type}"
    )


def _write(w, v, other):
    if w.may_use_memory and len(shape_of(v)) <= 2:
        place, attributes = _transfer(w, shape_of(v))
        w.line(f"vector.transfer_write {v}, {place} {attributes} : {v.type}, {BUFFER}")


_STEPS = (
    *(_elementwise, _masked, _transpose, _transpose, _reshape, _broadcast, _extract, _insert, _insert, _slice, _slice),
    *(_shuffle, _reduce, _product, _write),
)


def vector_chain(w):
    v = chain(w, _source, _STEPS)[-1]
    shape = shape_of(v)
    # One element meets the folds of `extract`, and a weighted sum sees all the others.
    element = w.op("i32", f"vector.extract {v}{_position(w, shape)} : i32 from {v.type}")
    flat = _op(w, [prod(shape)], f"vector.shape_cast {v} : {v.type} to {{}}")
    weights = _op(w, [prod(shape)], f"arith.constant dense<{list(range(1, 2 * prod(shape), 2))}> : {{}}")
    return [element, w.op("i32", f"vector.reduction <add>, {w.arith('muli', flat, weights)} : {flat.type} into i32")]
