"""Statements of memref and linalg. Each access is in bounds, and reads only what was written."""

from functools import wraps
from math import prod

from .program import BUFFER, SIDE, names, typed

_TENSOR = f"tensor<{SIDE}x{SIDE}xi32>"


def _uses_memory(recipe):
    return wraps(recipe)(lambda w: recipe(w) if w.may_use_memory else [])


def _load_or_store(w, view, shape):
    element = f"{view}[{names([w.index_below(size) for size in shape])}] : {view.type}"
    if w.chance(0.5):
        return [w.op("i32", f"memref.load {element}")]
    w.line(f"memref.store {w.value('i32')}, {element}")
    return []


@_uses_memory
def access(w):
    return _load_or_store(w, w.value(BUFFER), (SIDE, SIDE))


@_uses_memory
def reload(w):
    """Two loads of one element, around a store that may change it."""
    buffer, row = w.value(BUFFER), w.index_below(SIDE)
    here, near = (f"{buffer}[{row}, {w.index_below(2)}] : {BUFFER}" for _ in range(2))
    first = w.op("i32", f"memref.load {here}")
    w.line(f"memref.store {w.value('i32')}, {near}")
    return [first, w.op("i32", f"memref.load {here}")]


@_uses_memory
def access_through_subviews(w):
    view, shape = w.value(BUFFER), [SIDE, SIDE]
    strides = [SIDE, 1]
    for _ in range(w.random.randint(1, 2)):
        steps = [w.random.randint(1, 2) for _ in shape]
        sizes = [w.random.randint(1, -(-size // step)) for size, step in zip(shape, steps, strict=True)]
        offsets = [w.index_below(old - (new - 1) * step) for old, new, step in zip(shape, sizes, steps, strict=True)]
        shape, strides = sizes, [stride * step for stride, step in zip(strides, steps, strict=True)]
        type = f"memref<{sizes[0]}x{sizes[1]}xi32, strided<{strides}, offset: ?>>"
        view = w.op(type, f"memref.subview {view}[{names(offsets)}] {sizes} {steps} : {view.type} to {type}")
    if w.chance(0.3):
        type = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
        view = w.op(type, f"memref.cast {view} : {view.type} to {type}")
    return _load_or_store(w, view, shape)


@_uses_memory
def access_through_reshapes(w):
    shape, flat = w.random.choice(([2, 8], [8, 2], [4, 4], [1, 16])), f"memref<{SIDE * SIDE}xi32>"
    view = w.op(flat, f"memref.collapse_shape {w.value(BUFFER)} [[0, 1]] : {BUFFER} into {flat}")
    if w.chance(0.4):
        return _load_or_store(w, view, [prod(shape)])
    type = f"memref<{shape[0]}x{shape[1]}xi32>"
    view = w.op(type, f"memref.expand_shape {view} [[0, 1]] output_shape {shape} : {flat} into {type}")
    return _load_or_store(w, view, shape)


@_uses_memory
def scalar_slot(w):
    type = w.type()
    slot = w.op(f"memref<{type}>", f"memref.alloca() : memref<{type}>")
    w.line(f"memref.store {w.value(type)}, {slot}[] : {slot.type}")
    w.line(f"scf.if {w.value('i1')} {{" if w.chance(0.5) else "scf.execute_region {")
    with w.body(w.op(type, f"memref.load {slot}[] : {slot.type}")):
        w.line(f"memref.store {w.value(type)}, {slot}[] : {slot.type}")
    w.line("scf.yield }")
    return [w.op(type, f"memref.load {slot}[] : {slot.type}")]


@_uses_memory
def heap_buffer(w):
    """A copy that nothing frees, which a branch or a loop may swap for another buffer."""

    def copy_of(source):
        made = w.op(BUFFER, f"memref.alloc() : {BUFFER}")
        w.line(f"memref.copy {source}, {made} : {BUFFER} to {BUFFER}")
        w.line(f"memref.store {w.value('i32')}, {made}[{w.index_below(SIDE)}, {w.index_below(SIDE)}] : {BUFFER}")
        if w.chance(0.4):
            return w.op(BUFFER, f"arith.select {w.value('i1')}, {made}, {source} : {BUFFER}")
        return made

    first = copy_of(w.value(BUFFER))
    if w.chance(0.5):
        last = w.op(BUFFER, f"scf.if {w.value('i1')} -> {BUFFER} {{")
        w.line(f"scf.yield {typed([copy_of(first)])} }} else {{")
        w.line(f"scf.yield {typed([w.random.choice((first, w.value(BUFFER)))])} }}")
    else:
        zero, one, trips, carried = w.constant(0, "index"), w.constant(1, "index"), w.index_below(3), w.fresh(BUFFER)
        header = f"scf.for {w.fresh('index')} = {zero} to {trips} step {one} iter_args({carried} = {first})"
        last = w.op(BUFFER, f"{header} -> {BUFFER} {{")
        w.line(f"scf.yield {typed([copy_of(carried)])} }}")
    return [value for buffer in (last, last, first) for value in _load_or_store(w, buffer, (SIDE, SIDE))]


@_uses_memory
def parallel_updates(w):
    """Two loops in a row, the second of which may read what other iterations of the first wrote."""
    buffer, kind = w.value(BUFFER), w.one_of("parallel parallel forall")
    zero, one, side = (w.constant(number, "index") for number in (0, 1, SIDE))
    for _ in range(2):
        index, fixed = w.fresh("index"), w.constant(w.random.randrange(2), "index")
        bounds = f"= ({zero}) to ({side}) step ({one})" if kind == "parallel" else f"in ({SIDE})"
        element = f"{buffer}[{names(w.random.sample([index, fixed], 2))}] : {BUFFER}"
        w.line(f"scf.{kind} ({index}) {bounds} {{")
        with w.body(index, old := w.op("i32", f"memref.load {element}"), is_parallel=True):
            w.line(f"memref.store {w.arith(w.one_of('addi muli subi'), old, w.value('i32'))}, {element}")
        w.line("}")
    return []


@_uses_memory
def parallel_stages(w):
    """Each loop fills a row of its own from the row before, which it may read in another order."""
    type = f"memref<{SIDE}xi32>"
    zero, one, side = (w.constant(number, "index") for number in (0, 1, SIDE))
    first, second = (w.op(type, f"memref.alloca() : {type}") for _ in range(2))
    for row in (first, second):
        w.line(f"scf.parallel ({(index := w.fresh('index'))}) = ({zero}) to ({side}) step ({one}) {{")
        place = w.arith("xori", index, one) if w.chance(0.5) else index
        source = f"{first}[{place}] : {type}" if row is second else f"{w.value(BUFFER)}[{place}, {one}] : {BUFFER}"
        w.line(f"memref.store {w.op('i32', f'memref.load {source}')}, {row}[{index}] : {type} }}")
    return [w.op("i32", f"memref.load {second}[{w.index_below(SIDE)}] : {type}")]


def _generic(w, inputs, output):
    maps = [w.one_of("i,j i,j j,i i,0") for _ in inputs] + [w.one_of("i,j j,i")]
    attributes = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    attributes = f'{{indexing_maps = [{attributes}], iterator_types = ["parallel", "parallel"]}}'
    on_tensors = output.type == _TENSOR
    results = w.ops(
        [_TENSOR] * on_tensors, f"linalg.generic {attributes} ins({typed(inputs)}) outs({typed([output])}) {{"
    )
    elements = [w.fresh("i32") for _ in maps]
    w.line(f"^element({', '.join(f'{each}: i32' for each in elements)}):")
    with w.body(*elements, w.op("index", f"linalg.index {w.one_of('0 1')} : index"), is_parallel=True):
        w.line(f"linalg.yield {w.arith(w.one_of('addi subi xori'), elements[0], w.value('i32'))} : i32")
    w.line(f"}} -> {_TENSOR}" if on_tensors else "}")
    return results


@_uses_memory
def linalg_on_buffers(w):
    buffer, scratch = w.value(BUFFER), w.op(BUFFER, f"memref.alloca() : {BUFFER}")
    if w.chance(0.5):
        w.line(f"linalg.transpose ins({typed([buffer])}) outs({typed([scratch])}) permutation = [1, 0]")
    else:
        w.line(f"memref.copy {buffer}, {scratch} : {BUFFER} to {BUFFER}")
    if w.chance(0.6):
        _generic(w, [scratch] * w.random.randint(1, 2), buffer)
    else:
        w.line(f"linalg.{w.one_of('matmul add mul')} ins({typed([scratch, scratch])}) outs({typed([buffer])})")
    return []


@_uses_memory
def linalg_on_tensors(w):
    empty = w.op(_TENSOR, f"tensor.empty() : {_TENSOR}")
    rows = [[w.random.randint(-9, 9) for _ in range(SIDE)] for _ in range(SIDE)]
    tensors = [
        w.op(_TENSOR, f"linalg.fill ins({w.value('i32')} : i32) outs({typed([empty])}) -> {_TENSOR}"),
        w.op(_TENSOR, f"arith.constant dense<{rows}> : {_TENSOR}"),
    ]
    for _ in range(w.random.randint(2, 3)):
        others = tensors if w.chance(0.3) else tensors[:2]
        tensors += _generic(w, [tensors[-1], w.random.choice(others)], w.random.choice(others))
    places = [f"[{w.index_below(SIDE)}, {w.index_below(SIDE)}]" for _ in range(2)]
    return [w.op("i32", f"tensor.extract {tensors[-1]}{place} : {_TENSOR}") for place in places]


FLAT = (access, access, reload, access_through_subviews, access_through_subviews, access_through_reshapes)
NESTING = (scalar_slot, parallel_updates, parallel_stages, heap_buffer)
