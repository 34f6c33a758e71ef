"""Random programs on tensors give what NumPy gives, keep their inputs and free what they allocate."""

import ctypes
import gc
import itertools
import os
import random
import re
from collections import Counter

import numpy as np
import pytest

import pyopt

T, HALF, SQUARE, OPEN = "tensor<8xi64>", "tensor<4xi64>", "tensor<2x4xi64>", "tensor<?xi64>"
SEEDS = range(int(os.environ.get("PYOPT_TENSOR_PROGRAMS", "25")))


class Block:
    """Statements as text, and as steps that bind the same names in a dictionary of arrays."""

    def __init__(self, program, tensors, depth):
        self.program, self.rng, self.tensors, self.depth = program, program.rng, list(tensors), depth
        self.lines, self.steps = [], []

    def pick(self):
        return self.rng.choice(self.tensors[-3:] if self.rng.random() < 0.6 else self.tensors)

    def fresh(self):
        return f"%v{next(self.program.numbers)}"

    def define(self, text, compute, visible=True):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        self.steps.append(lambda env: env.update({name: compute(env)}))
        self.tensors += [name] * visible
        return name

    def define_two(self, text, compute):
        names = [self.fresh(), self.fresh()]
        self.lines.append(f"{', '.join(names)} = {text}")
        self.steps.append(lambda env: env.update(zip(names, compute(env), strict=True)))
        self.tensors += names

    def grow(self, count):
        simple = [
            self.insert,
            self.fill,
            self.add,
            self.reverse,
            self.move_half,
            self.select,
            self.view,
            self.constant,
            self.shift,
            self.swap_halves,
        ]
        nested = [self.branch, self.switch, self.count, self.repeat] * (self.depth < 2) + [self.call] * bool(
            self.program.functions
        )
        for _ in range(count):
            self.rng.choice(simple + nested)()
        return self

    def nested(self, *arguments):
        """A block inside this one, and two tensors that it ends with."""
        block = Block(self.program, [*self.tensors, *arguments], self.depth + 1).grow(self.rng.randrange(4))
        return block, [block.pick(), block.pick()]

    def run(self, env, results):
        for step in self.steps:
            step(env)
        return [env[name] for name in results]

    def text(self, terminator, results):
        return "\n".join([*self.lines, f"{terminator} {', '.join(results)} : {T}, {T}"])

    def insert(self):
        source, dest, i, j = self.pick(), self.pick(), self.rng.randrange(8), self.rng.randrange(8)
        x = self.define(f"tensor.extract {source}[%c{i}] : {T}", lambda env: env[source][i], False)
        self.define(f"tensor.insert {x} into {dest}[%c{j}] : {T}", lambda env: updated(env[dest], j, env[x]))

    def fill(self):
        self.define(f"linalg.fill ins(%seven : i64) outs({self.pick()} : {T}) -> {T}", lambda env: np.full(8, 7))

    def add(self):
        x, y = self.pick(), self.pick()
        self.define(
            f"linalg.add ins({x}, {y} : {T}, {T}) outs({self.pick()} : {T}) -> {T}", lambda env: env[x] + env[y]
        )

    def reverse(self):
        x, y, (a, b, c) = self.pick(), self.pick(), (self.fresh() for _ in range(3))
        flipped = self.rng.random() < 0.5
        self.define(
            f"""linalg.generic {{indexing_maps = [affine_map<(i) -> ({"7 - i" if flipped else "i"})>,
                affine_map<(i) -> (i)>],
                iterator_types = ["parallel"]}} ins({x} : {T}) outs({y} : {T}) {{
                ^bb0({a}: i64, {b}: i64): {c} = arith.subi {a}, {b} : i64 linalg.yield {c} : i64 }} -> {T}""",
            lambda env: env[x][:: -1 if flipped else 1] - env[y],
        )

    def move_half(self):
        source, start = self.pick(), self.rng.choice((0, 2, 4))
        half = self.define(
            f"tensor.extract_slice {source}[{start}] [4] [1] : {T} to {HALF}",
            lambda env: env[source][start : start + 4],
            False,
        )
        self.grow(self.rng.randrange(2))
        dest, end = (source, start) if self.rng.random() < 0.6 else (self.pick(), self.rng.choice((0, 2, 4)))
        square = self.define(
            f"linalg.mul ins({half}, {half} : {HALF}, {HALF}) outs({half} : {HALF}) -> {HALF}",
            lambda env: env[half] * env[half],
            False,
        )
        part = self.rng.choice((half, square))
        self.define(
            f"tensor.insert_slice {part} into {dest}[{end}] [4] [1] : {HALF} into {T}",
            lambda env: updated(env[dest], slice(end, end + 4), env[part]),
        )

    def select(self):
        x, y = self.pick(), self.pick()
        self.define(f"arith.select %flag, {x}, {y} : {T}", lambda env: env[x] if env["%flag"] else env[y])

    def view(self):
        x = self.pick()
        there, back = self.rng.choice(
            [
                (f"tensor.cast {x} : {T} to {OPEN}", f"tensor.cast {{}} : {OPEN} to {T}"),
                (
                    f"tensor.expand_shape {x} [[0, 1]] output_shape [2, 4] : {T} into {SQUARE}",
                    f"tensor.collapse_shape {{}} [[0, 1]] : {SQUARE} into {T}",
                ),
            ]
        )
        self.define(back.format(self.define(there, lambda env: None, False)), lambda env: env[x])

    def constant(self):
        self.define(f"arith.constant dense<{list(range(8))}> : {T}", lambda env: np.arange(8))

    def shift(self):
        x, y = self.pick(), self.pick()
        both = self.define(f"tensor.concat dim(0) {x}, {y} : ({T}, {T}) -> tensor<16xi64>", lambda env: None, False)
        self.define(
            f"tensor.extract_slice {both}[1] [8] [2] : tensor<16xi64> to {T}",
            lambda env: np.concatenate([env[x], env[y]])[1::2],
        )

    def swap_halves(self):
        x, y, (i, out, start, end, half) = self.pick(), self.pick(), (self.fresh() for _ in range(5))
        self.define(
            f"""scf.forall ({i}) in (2) shared_outs({out} = {y}) -> {T} {{
                {start} = arith.muli {i}, %c4 : index
                {end} = arith.subi %c4, {start} : index
                {half} = tensor.extract_slice {x}[{start}] [4] [1] : {T} to {HALF}
                scf.forall.in_parallel {{
                  tensor.parallel_insert_slice {half} into {out}[{end}] [4] [1] : {HALF} into {T} }} }}""",
            lambda env: np.roll(env[x], 4),
        )

    def choice(self, header, between, takes_first):
        (first, xs), (second, ys) = self.nested(), self.nested()
        self.define_two(
            f"{header} {{ {first.text('scf.yield', xs)} }} {between} {{ {second.text('scf.yield', ys)} }}",
            lambda env: first.run(env, xs) if takes_first(env) else second.run(env, ys),
        )

    def branch(self):
        self.choice(f"scf.if %flag -> ({T}, {T})", "else", lambda env: env["%flag"])

    def switch(self):
        self.choice(f"scf.index_switch %n -> {T}, {T} case 3", "default", lambda env: env["%n"] == 3)

    def iterate(self, arguments, inits, body, results, trips="%n"):
        def compute(env):
            carried = [env[name] for name in inits]
            for _ in range(env[trips]):
                env.update(zip(arguments, carried, strict=True))
                carried = body.run(env, results)
            return carried

        return compute

    def count(self):
        (a, b), (x, y) = (self.fresh(), self.fresh()), (self.pick(), self.pick())
        body, results = self.nested(a, b)
        header = f"scf.for {self.fresh()} = %c0 to %n step %c1 iter_args({a} = {x}, {b} = {y}) -> ({T}, {T})"
        self.define_two(
            f"{header} {{ {body.text('scf.yield', results)} }}", self.iterate((a, b), (x, y), body, results)
        )

    def repeat(self):
        (a, b, i, more, following), (x, y) = (self.fresh() for _ in range(5)), (self.pick(), self.pick())
        body, results = self.nested(a, b)
        counter = self.define("memref.alloca() : memref<index>", lambda env: None, False)
        self.lines.append(f"memref.store %c0, {counter}[] : memref<index>")
        self.define_two(
            f"""scf.while ({a} = {x}, {b} = {y}) : ({T}, {T}) -> ({T}, {T}) {{
                {i} = memref.load {counter}[] : memref<index>
                {following} = arith.addi {i}, %c1 : index
                memref.store {following}, {counter}[] : memref<index>
                {more} = arith.cmpi ult, {i}, %n : index
                scf.condition({more}) {a}, {b} : {T}, {T}
            }} do {{ ^bb0({a}: {T}, {b}: {T}): {body.text("scf.yield", results)} }}""",
            self.iterate((a, b), (x, y), body, results),
        )

    def call(self):
        (name, function), x, y = self.rng.choice(list(self.program.functions.items())), self.pick(), self.pick()
        self.define_two(
            f"func.call @{name}({x}, {y}, %flag, %n) : ({T}, {T}, i1, index) -> ({T}, {T})",
            lambda env: function(env[x], env[y], env["%flag"], env["%n"]),
        )


def updated(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def rename(text):
    return text.replace("%p", "%r").replace("%q", "%s")


class Program:
    def __init__(self, seed, loops_of_blocks=True):
        self.loops_of_blocks = loops_of_blocks
        self.rng, self.numbers, self.functions, self.text = random.Random(seed), itertools.count(), {}, ""
        self.add_function("private", "helper", 3)
        self.add_function("", "entry", 5)

    def add_function(self, visibility, name, size):
        """Its body is one block, or a loop of blocks, or else blocks of which one may be skipped."""
        entry = Block(self, ["%x", "%y"], 0).grow(size)
        first = [entry.pick(), entry.pick()]
        is_loop = self.rng.random() < 0.4
        body, passed = entry.nested("%p", "%q")
        end, results = entry.nested("%p", "%q")
        text = entry.text("return", first)
        if is_loop:
            text = f"""{chr(10).join(entry.lines)}
                cf.br ^head(%c0, {", ".join(first)} : index, {T}, {T})
                ^head(%i: index, %p: {T}, %q: {T}): %more = arith.cmpi ult, %i, %n : index
                cf.cond_br %more, ^body, ^end
                ^body: %next = arith.addi %i, %c1 : index {chr(10).join(body.lines)}
                cf.br ^head(%next, {", ".join(passed)} : index, {T}, {T})
                ^end: {end.text("return", results)}"""
        if is_loop and not self.loops_of_blocks:
            initial, types = ", ".join(first), f"{T}, {T}"
            text = f"""{chr(10).join(entry.lines)}
                cf.cond_br %flag, ^body({initial} : {types}), ^end({initial} : {types})
                ^body(%r: {T}, %s: {T}): {rename(chr(10).join(body.lines))}
                cf.br ^end({rename(", ".join(passed))} : {types})
                ^end(%p: {T}, %q: {T}): {end.text("return", results)}"""
        constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(8))
        self.text += f"""func.func {visibility} @{name}(%x: {T}, %y: {T}, %flag: i1, %n: index) -> ({T}, {T}) {{
            {constants} %seven = arith.constant 7 : i64 {text} }}\n"""

        def evaluate(*arguments):
            env = dict(zip(("%x", "%y", "%flag", "%n"), arguments, strict=True))
            values = entry.run(env, first)
            if not is_loop:
                return values
            trips = "%n" if self.loops_of_blocks else "%flag"
            env["%p"], env["%q"] = entry.iterate(("%p", "%q"), first, body, passed, trips)(env)
            return end.run(env, results)

        self.functions[name] = evaluate


class _HeapReport(ctypes.Structure):
    _fields_ = (("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))


def heap_in_use():
    report = getattr(ctypes.CDLL(None), "mallinfo2", None) or pytest.skip("needs glibc")
    report.restype = _HeapReport
    gc.collect()
    return report().in_use


def check(program, compiled):
    for flag, count in ((True, 0), (False, 3), (True, 2)):
        x, y = np.arange(8) * 3 + 1, np.arange(8) * -5 + 2
        expected = program.functions["entry"](x.copy(), y.copy(), flag, count)
        np.testing.assert_array_equal(compiled.entry(x, y, flag, count), expected, program.text)
        np.testing.assert_array_equal([x, y], [np.arange(8) * 3 + 1, np.arange(8) * -5 + 2])


@pytest.mark.parametrize("seed", SEEDS)
def test_bufferized_program_is_right_and_frees_its_temporaries(seed):
    program = Program(seed)
    compiled = pyopt.compile(program.text, opt_level=0, threads=1)
    check(program, compiled)
    calls, before = 600, heap_in_use()
    for call in range(calls):
        compiled.entry(np.arange(8), np.arange(8), call % 2 == 0, call % 4)
    assert heap_in_use() - before < calls * 16, program.text


@pytest.mark.parametrize("pipeline", ["canonicalize,cse", "linalg-generalize-named-ops,linalg-fuse-elementwise-ops"])
@pytest.mark.parametrize("seed", SEEDS[::3])
def test_optimized_program_is_right(seed, pipeline):
    program = Program(seed)
    check(program, pyopt.compile(pyopt.run_pipeline(pyopt.parse(program.text), pipeline), opt_level=0, threads=1))


BUFFER = "memref<8xi64>"
CALLER = f"""
func.func @main(%x: {BUFFER}, %y: {BUFFER}, %flag: i1, %n: index, %u: {BUFFER}, %v: {BUFFER}) {{
  %a = bufferization.to_tensor %x restrict writable : {BUFFER} to {T}
  %b = bufferization.to_tensor %y restrict : {BUFFER} to {T}
  %c, %d = call @entry(%a, %b, %flag, %n) : ({T}, {T}, i1, index) -> ({T}, {T})
  bufferization.materialize_in_destination %c in writable %u : ({T}, {BUFFER}) -> ()
  bufferization.materialize_in_destination %d in writable %v : ({T}, {BUFFER}) -> ()
  return
}}"""
LEDGER = """
memref.global "private" @count : memref<index> = dense<0>
memref.global "private" @events : memref<100000xindex> = dense<0>
func.func private @note(%event: index) {
  %count = memref.get_global @count : memref<index>
  %events = memref.get_global @events : memref<100000xindex>
  %one = arith.constant 1 : index
  %at = memref.load %count[] : memref<index>
  %next = arith.addi %at, %one : index
  memref.store %event, %events[%at] : memref<100000xindex>
  memref.store %next, %count[] : memref<index>
  return
}
func.func @read_ledger(%out: memref<100000xindex>) {
  %events = memref.get_global @events : memref<100000xindex>
  memref.copy %events, %out : memref<100000xindex> to memref<100000xindex>
  return
}"""


def with_ledger(text):
    """An allocation notes its address. A deallocation notes the negative and spoils the buffer, but frees nothing."""

    def note(match):
        at, buffer, type = match.start(), match["new"] or match["old"], match["type"]
        lines = [f"%at{at} = memref.extract_aligned_pointer_as_index {buffer} : {type} -> index"]
        if match["new"]:
            return "\n".join([match[0], *lines, f"func.call @note(%at{at}) : (index) -> ()"])
        lines.append(f"%minus{at} = affine.apply affine_map<(i) -> (-i)>(%at{at})")
        lines.append(f"func.call @note(%minus{at}) : (index) -> ()")
        if "i64" in type:
            lines.append(f"%junk{at} = arith.constant 123456789 : i64")
            lines.append(f"linalg.fill ins(%junk{at} : i64) outs({buffer} : {type})")
        return "\n".join(lines)

    pattern = r"(?:(?P<new>%\S+) = memref\.alloc\(.*|memref\.dealloc (?P<old>%\S+)) : (?P<type>memref<.*)"
    return re.sub(pattern, note, text).rstrip().removesuffix("}") + LEDGER + "}"


BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"
DEALLOCATE = "buffer-deallocation-pipeline,convert-bufferization-to-memref"
FREEING = {
    "plain": f"{BUFFERIZE},{DEALLOCATE}",
    "dynamic": f"{BUFFERIZE},{DEALLOCATE.replace(',', '{private-function-dynamic-ownership},')}",
    "unsimplified": f"{BUFFERIZE},ownership-based-buffer-deallocation,convert-bufferization-to-memref",
    "hoisted": f"eliminate-empty-tensors,{BUFFERIZE},func.func(buffer-hoisting,buffer-loop-hoisting),{DEALLOCATE}",
    "fewer results": f"{BUFFERIZE},drop-equivalent-buffer-results,buffer-results-to-out-params{{hoist-static-allocs}},"
    + DEALLOCATE,
    "short lives": f"{BUFFERIZE},func.func(promote-buffers-to-stack{{max-alloc-size-in-bytes=32}}),{DEALLOCATE},"
    "func.func(optimize-allocation-liveness)",
}


def unbalanced_buffers(program, pipeline):
    """Check the results, and give the addresses that were not allocated once and freed once."""
    if "out-params" in pipeline:
        pipeline = pipeline.replace("boundaries", "boundaries function-boundary-type-conversion=identity-layout-map")
    text = str(pyopt.run_pipeline(pyopt.parse(program.text + CALLER), pipeline))
    compiled = pyopt.compile(with_ledger(text), opt_level=0, threads=1)
    for flag, count in ((True, 0), (False, 3), (True, 2)):
        x, y, results = np.arange(8) * 3 + 1, np.arange(8) * -5 + 2, np.zeros((2, 8), np.int64)
        expected = program.functions["entry"](x.copy(), y.copy(), flag, count)
        compiled.main(x, y, flag, count, *results)
        np.testing.assert_array_equal(results, expected, program.text)
    compiled.read_ledger(events := np.zeros(100_000, np.int64))
    seen = Counter(events[events != 0].tolist())
    return [address for address in map(abs, seen) if (seen[address], seen[-address]) != (1, 1)]


@pytest.mark.parametrize("seed", SEEDS)
def test_deallocation_frees_each_buffer_exactly_once(seed):
    program, pipelines = Program(seed, loops_of_blocks=False), list(FREEING.values())
    assert unbalanced_buffers(program, pipelines[seed % len(pipelines)]) == [], program.text


def test_a_leak_is_caught():
    assert unbalanced_buffers(Program(0, loops_of_blocks=False), BUFFERIZE)
