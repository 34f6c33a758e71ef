"""Programs that mlir-opt's rewrites break. Each is run at -O0, as it is and after the pass."""

import math
import operator
import struct

import pytest


@pytest.fixture
def results(run):
    def as_written_and_after(flags, text):
        transformed = run("pyopt", *flags.split(), input=text)
        assert transformed.returncode == 0, transformed.stderr
        runs = [run("pyopt-run", "-O0", input=program) for program in (text, transformed.stdout)]
        return [done.stdout.strip() or done.stderr for done in runs]

    return as_written_and_after


def main(body, functions=""):
    constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(8))
    return f"{functions}\nfunc.func @main() -> i64 {{\n{constants}\n{body}\nreturn %answer : i64\n}}"


def bits(number):
    return struct.unpack("q", struct.pack("d", number))[0]


@pytest.mark.parametrize(
    ("name", "right", "left"),
    [
        ("add", complex(0.0, 0.0), complex(1.0, -0.0)),
        ("add", complex(-0.0, -0.0), complex(1.0, -0.0)),
        ("sub", complex(-0.0, -0.0), complex(1.0, -0.0)),
        ("sub", complex(0.0, 0.0), complex(1.0, -0.0)),
        ("mul", complex(1.0, 0.0), complex(1.0, -0.0)),
        ("mul", complex(1.0, 0.0), complex(math.inf, 1.0)),
        ("div", complex(1.0, 0.0), complex(-1.0, -0.0)),
    ],
)
def test_complex_identities_keep_zeros_and_nans(results, name, right, left):
    """The answer is the imaginary part's bits, or -1 for a NaN. Python's complex arithmetic is the reference."""
    function = f"""func.func @apply(%z: complex<f64>) -> complex<f64> {{
      %w = complex.constant [{right.real}, {right.imag}] : complex<f64>
      %r = complex.{name} %z, %w : complex<f64>
      return %r : complex<f64>
    }}"""
    body = f"""
      %re = arith.constant {bits(left.real) % 2**64:#018x} : f64
      %im = arith.constant {bits(left.imag) % 2**64:#018x} : f64
      %z = complex.create %re, %im : complex<f64>
      %r = call @apply(%z) : (complex<f64>) -> complex<f64>
      %part = complex.im %r : complex<f64>
      %is_nan = arith.cmpf uno, %part, %part : f64
      %bits = arith.bitcast %part : f64 to i64
      %nan = arith.constant -1 : i64
      %answer = arith.select %is_nan, %nan, %bits : i64"""
    part = getattr(operator, {"div": "truediv"}.get(name, name))(left, right).imag
    assert results("--canonicalize", main(body, function)) == [str(-1 if math.isnan(part) else bits(part))] * 2


def test_an_unpack_may_keep_less_than_was_packed(results):
    function = """func.func @repack(%t: tensor<?xi8>, %n: index) -> tensor<?xi8> {
      %room = tensor.empty() : tensor<1x4xi8>
      %packed = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %room : tensor<?xi8> -> tensor<1x4xi8>
      %dest = tensor.empty(%n) : tensor<?xi8>
      %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %dest : tensor<1x4xi8> -> tensor<?xi8>
      return %r : tensor<?xi8>
    }"""
    body = """
      %four = tensor.empty(%c4) : tensor<?xi8>
      %r = call @repack(%four, %c3) : (tensor<?xi8>, index) -> tensor<?xi8>
      %size = tensor.dim %r, %c0 : tensor<?xi8>
      %answer = arith.index_cast %size : index to i64"""
    assert results("--canonicalize", main(body, function)) == ["3", "3"]


def test_a_size_beside_a_zero_does_not_follow_from_the_type(results):
    function = """func.func @regroup(%m: memref<0x?xi8>, %n: index) -> index {
      %c1 = arith.constant 1 : index
      %flat = memref.collapse_shape %m [[0, 1]] : memref<0x?xi8> into memref<?xi8>
      %r = memref.expand_shape %flat [[0, 1]] output_shape [0, %n] : memref<?xi8> into memref<0x?xi8>
      %size = memref.dim %r, %c1 : memref<0x?xi8>
      return %size : index
    }"""
    body = """
      %m = memref.alloca(%c2) : memref<0x?xi8>
      %size = call @regroup(%m, %c7) : (memref<0x?xi8>, index) -> index
      %answer = arith.index_cast %size : index to i64"""
    assert results("--canonicalize", main(body, function)) == ["7", "7"]


@pytest.mark.parametrize(("rows", "columns", "second"), [(2, 3, 1), (2, 1, 3), (1, 1, 6)])
def test_a_collapse_steps_by_the_innermost_size_that_is_not_one(results, rows, columns, second):
    part, flat = "memref<2x?x?xi64, strided<[6, 3, 1]>>", "memref<?xi64, strided<[?]>>"
    # Only what is contiguous may be collapsed: all of it, a column of each plane, or a cell of each.
    functions = f"""memref.global constant @cube : memref<2x2x3xi64> =
      dense<[[[0, 1, 2], [3, 4, 5]], [[6, 7, 8], [9, 10, 11]]]>
    func.func @at(%rows: index, %columns: index, %i: index) -> i64 {{
      %cube = memref.get_global @cube : memref<2x2x3xi64>
      %part = memref.subview %cube[0, 0, 0] [2, %rows, %columns] [1, 1, 1] : memref<2x2x3xi64> to {part}
      %flat = memref.collapse_shape %part [[0, 1, 2]] : {part} into {flat}
      %r = memref.load %flat[%i] : {flat}
      return %r : i64
    }}"""
    body = f"%answer = call @at(%c{rows}, %c{columns}, %c1) : (index, index, index) -> i64"
    assert results("--expand-strided-metadata", main(body, functions)) == [str(second)] * 2


@pytest.mark.parametrize(
    "trap",
    [
        "%x = tensor.extract %t[%far] : tensor<2xindex>",
        """%u = tensor.insert %zero into %t[%far] : tensor<2xindex>
           %x = tensor.extract %u[%first] : tensor<2xindex>""",
        """%u = tensor.extract_slice %t[%far] [1] [1] : tensor<2xindex> to tensor<1xindex>
           %x = tensor.extract %u[%first] : tensor<1xindex>""",
        """%v = vector.transfer_read %t[%far], %zero {in_bounds = [true]} : tensor<2xindex>, vector<2xindex>
           %x = vector.extract %v[0] : index from vector<2xindex>""",
        "%x = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%far, %zero]",
        "%x, %y = affine.delinearize_index %far into (%zero) : index, index",
    ],
    ids=["extract", "insert", "slice", "transfer", "floordiv", "delinearize"],
)
def test_what_can_trap_stays_in_a_loop_that_may_not_run(results, trap):
    function = f"""func.func @sum(%t: tensor<2xindex>, %far: index, %zero: index, %start: index) -> index {{
      %first = arith.constant 0 : index
      %r = affine.for %i = 0 to %zero iter_args(%sum = %start) -> index {{
        {trap}
        %more = arith.addi %sum, %x : index
        affine.yield %more : index
      }}
      return %r : index
    }}"""
    body = """
      %t = arith.constant dense<[1, 2]> : tensor<2xindex>
      %far = arith.constant 0x20000000000 : index
      %r = call @sum(%t, %far, %c0, %c6) : (tensor<2xindex>, index, index, index) -> index
      %answer = arith.index_cast %r : index to i64"""
    assert results("--loop-invariant-code-motion", main(body, function)) == ["6", "6"]


CALL = "%next = func.call @successor(%i, %size) : (index, index) -> index"
LOOPS = {
    "for": f"%last = scf.for %j = %c0 to %n step %c1 iter_args(%i = %c0) -> index {{ {CALL} scf.yield %next : index }}",
    "while": f"""%last = scf.while (%j = %c0) : (index) -> index {{
        %go = arith.cmpi slt, %j, %n : index
        scf.condition(%go) %j : index
      }} do {{ ^bb0(%i: index): {CALL} scf.yield %next : index }}""",
    "branches": f"""cf.br ^again(%c0 : index)
      ^again(%i: index): {CALL}
        %go = arith.cmpi slt, %next, %n : index
        cf.cond_br %go, ^again(%next : index), ^done(%next : index)
      ^done(%last: index):""",
}


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize(("extent", "sizes"), [("1024", ""), ("?", "%size")], ids=["static", "dynamic"])
def test_an_inlined_buffer_does_not_pile_up(results, loop, extent, sizes):
    functions = f"""func.func private @successor(%i: index, %size: index) -> index {{
      %c1 = arith.constant 1 : index
      %buffer = memref.alloca({sizes}) : memref<{extent}xindex>
      %slot = arith.remui %i, %size : index
      memref.store %i, %buffer[%slot] : memref<{extent}xindex>
      %same = memref.load %buffer[%slot] : memref<{extent}xindex>
      %next = arith.addi %same, %c1 : index
      return %next : index
    }}
    func.func @count(%n: index, %size: index) -> index attributes {{no_inline}} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {LOOPS[loop]}
      return %last : index
    }}"""
    body = """
      %n = arith.constant 100000 : index
      %size = arith.constant 1024 : index
      %r = call @count(%n, %size) : (index, index) -> index
      %answer = arith.index_cast %r : index to i64"""
    assert results("--inline", main(body, functions)) == ["100000"] * 2


def test_a_buffer_that_outlives_its_iteration_keeps_its_own_place(results):
    body = """
      %first = memref.alloca() : memref<index>
      memref.store %c7, %first[] : memref<index>
      %r:3 = scf.while (%i = %c0, %old = %first, %seen = %c0) : (index, memref<index>, index)
          -> (index, memref<index>, index) {
        %go = arith.cmpi slt, %i, %c3 : index
        scf.condition(%go) %i, %old, %seen : index, memref<index>, index
      } do {
      ^bb0(%i: index, %old: memref<index>, %unused: index):
        %new = memref.alloca() : memref<index>
        memref.store %i, %new[] : memref<index>
        %seen = memref.load %old[] : memref<index>
        %next = arith.addi %i, %c1 : index
        scf.yield %next, %new, %seen : index, memref<index>, index
      }
      %answer = arith.index_cast %r#2 : index to i64"""
    assert results("--canonicalize", main(body)) == ["1", "1"]


@pytest.mark.parametrize("arguments", ["%x: i64", "%x: i64, %unused: i64"])
def test_the_old_generic_op_makes_its_own_result(results, arguments):
    function = f"""func.func @flipped(%a: tensor<?x?xi64>) -> tensor<?x?xi64> {{
      %r = linalg.generic {{args_in = 1, args_out = 1, iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>]}} %a {{
      ^bb0({arguments}):
        linalg.yield %x : i64
      }} : tensor<?x?xi64> -> tensor<?x?xi64>
      return %r : tensor<?x?xi64>
    }}"""
    body = """
      %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi64>
      %a = tensor.cast %table : tensor<2x3xi64> to tensor<?x?xi64>
      %r = call @flipped(%a) : (tensor<?x?xi64>) -> tensor<?x?xi64>
      %answer = tensor.extract %r[%c2, %c0] : tensor<?x?xi64>"""
    assert results("--canonicalize", main(body, function)) == ["3", "3"]
