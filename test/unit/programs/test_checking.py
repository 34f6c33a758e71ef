"""`--check-passes`, `--check-against` and `--golden`."""

import shutil
import subprocess
from pathlib import Path

import pytest

SHIFTS = Path(__file__).parents[3] / "examples/plugins/shifts.py"
SCALE = """func.func @scale(%x: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %0 = arith.muli %x, %c8 : i32
  return %0 : i32
}
"""
OPAQUE = """func.func @opaque(%p: !llvm.ptr, %x: i32) -> i32 {
  %0 = arith.xori %x, %x : i32
  return %0 : i32
}
"""


@pytest.fixture
def against(run, tmp_path):
    def compare(reference, program, *flags):
        (tmp_path / "reference.mlir").write_text(reference)
        return run("pyopt", f"--check-against={tmp_path}/reference.mlir", *flags, input=program)

    return compare


def test_planted_miscompile_is_named_among_five_passes(run, tmp_path):
    (tmp_path / "wrong.py").write_text(SHIFTS.read_text().replace("bit_length() - 1", "bit_length()"))
    passes = "--canonicalize --cse --multiply-by-shifting --sccp --convert-std-to-llvm".split()
    result = run("pyopt", f"--load-pass-plugin={tmp_path}/wrong.py", "--check-passes", *passes, input=SCALE)
    assert (result.returncode, result.stdout) == (1, "")
    for expected in (
        "pass 'multiply-by-shifting' changes the behaviour of @scale",
        "call: @scale(",
        "before: result 0 is",
    ):
        assert expected in result.stderr
    assert "+    %0 = arith.shli" in result.stderr


def test_behaviour_is_followed_from_tensors_to_llvm(run):
    program = """func.func @halve(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %half = arith.constant dense<0.5> : tensor<2x3xf32>
      %0 = arith.mulf %x, %half : tensor<2x3xf32>
      return %0 : tensor<2x3xf32>
    }"""
    result = run("pyopt", "--check-passes", "--lower-to-llvm", input=program)
    assert result.returncode == 0
    assert "the same behaviour in 16 calls of 1 function" in result.stderr


def test_nothing_runnable_is_no_success(run):
    result = run("pyopt", "--check-passes", "--cse", input=OPAQUE)
    assert result.returncode == 1
    assert "nothing was checked" in result.stderr


def test_a_change_to_what_cannot_be_run_is_no_success(run):
    untouched = run("pyopt", "--check-passes", "--cse", input=SCALE + OPAQUE)
    assert untouched.returncode == 0
    assert "@opaque is not checked: '!llvm.ptr' is neither a number" in untouched.stderr
    changed = run("pyopt", "--check-passes", "--cse", "--canonicalize", input=SCALE + OPAQUE)
    assert changed.returncode == 1
    assert "pass 'canonicalize' changes @opaque, and that could not be checked" in changed.stderr
    assert "the same behaviour" not in changed.stderr


def test_a_function_is_checked_through_its_caller(run):
    main = """func.func @main() -> i32 {
      %p = llvm.mlir.zero : !llvm.ptr
      %c1 = arith.constant 1 : i32
      %0 = call @opaque(%p, %c1) : (!llvm.ptr, i32) -> i32
      return %0 : i32
    }"""
    result = run("pyopt", "--check-passes", "--canonicalize", input=OPAQUE + main)
    assert (result.returncode, "warning" in result.stderr) == (0, False)


def test_the_pass_that_makes_a_program_runnable_is_not_checked(run, tmp_path):
    (tmp_path / "drop.py").write_text("""from pyopt.plugin import register_pass
@register_pass("drop-unknown")
def drop_unknown(root):
    for op in root.walk():
        if not op.registered:
            op.erase()
""")
    program = SCALE.replace("return", '"demo.effect"() : () -> ()\n return')
    flags = f"--load-pass-plugin={tmp_path}/drop.py", "--allow-unregistered-dialect", "--check-passes"
    result = run("pyopt", *flags, "--drop-unknown", "--convert-arith-to-llvm", input=program)
    assert result.returncode == 1
    assert "pass 'drop-unknown' changes @scale, and that could not be checked" in result.stderr


def test_functions_beside_main_count(against):
    main = "func.func @main() { return }\n"
    assert "changes the behaviour of @scale" in against(main + SCALE, main + SCALE.replace("muli", "addi")).stderr


@pytest.mark.parametrize("lowering", [(), ("--lower-to-llvm",)])
def test_types_count(against, lowering):
    same = "func.func @f(%x: i64) -> i64 { return %x : i64 }"
    cast = "func.func @f(%x: i64) -> f64 { %0 = arith.bitcast %x : i64 to f64 return %0 : f64 }"
    result = against(same, cast, *lowering)
    assert result.returncode == 1
    assert "input: its type is (i64) -> f64" in result.stderr


def test_shapes_count(against):
    zeros = """func.func @f() -> tensor<?x?xi8> {
      %0 = arith.constant dense<0> : tensor<2x3xi8>
      %1 = tensor.cast %0 : tensor<2x3xi8> to tensor<?x?xi8>
      return %1 : tensor<?x?xi8>
    }"""
    assert "input: result 0 is a 3x2xi8" in against(zeros, zeros.replace("2x3", "3x2")).stderr


@pytest.mark.parametrize("visibility", ["", '"private"'])
def test_writes_to_globals_count(against, visibility):
    program = f"""memref.global {visibility} @last : memref<2xf32> = dense<0.0>
    func.func @f(%x: f32) {{
      %g = memref.get_global @last : memref<2xf32>
      affine.store %x, %g[1] : memref<2xf32>
      return
    }}"""
    assert against(program, program, "--lower-to-llvm").returncode == 0
    assert "reference: global @last is [0.0" in against(program, program.replace("%g[1]", "%g[0]")).stderr
    assert "input: global @last is not changed" in against(program, program.replace("affine.store", "//")).stderr


def test_public_constants_count(against):
    program = "memref.global constant @table : memref<2xi8> = dense<[1, 2]>\n" + SCALE
    assert "global @table, from element 1 on, is [3]" in against(program, program.replace("2]", "3]")).stderr
    assert "input: global @table is missing" in against(program, SCALE).stderr


DOUBLING = """func.func @f(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  affine.for %i = 0 to affine_map<()[n] -> (n)>()[%n] {
    %0 = affine.load %m[%i] : memref<?xi32>
    %1 = arith.addi %0, %0 : i32
    affine.store %1, %m[%i] : memref<?xi32>
  }
  return
}"""


def test_dynamic_sizes_reach_the_remainder_of_long_tiles(against):
    assert against(DOUBLING, DOUBLING, "--affine-loop-unroll=unroll-factor=8").returncode == 0
    # Whole tiles only, once there is one.
    no_remainder = DOUBLING.replace("-> (n)>", "-> (n - (n mod 256) * (n floordiv 256))>")
    assert "memref argument 0, from element 256 on" in against(DOUBLING, no_remainder).stderr


def test_indices_reach_long_trip_counts(against):
    count = "func.func @f(%n: index) -> index { %0 = affine.min affine_map<(n) -> (n)>(%n) return %0 : index }"
    assert "call: @f(71)" in against(count, count.replace("-> (n)", "-> (n, 64)")).stderr


def test_a_write_beyond_an_argument_counts(against):
    assert "input: it wrote outside argument 0" in against(DOUBLING, DOUBLING.replace("-> (n)>", "-> (n + 1)>")).stderr


def test_dynamic_strides_are_not_always_contiguous(against):
    type = "memref<2xi32, strided<[?]>>"
    second = f"func.func @f(%m: {type}) -> i32 {{ %0 = affine.load %m[1] : {type} return %0 : i32 }}"
    cast = f"""%c = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : {type} to memref<2xi32>
      %0 = affine.load %c[1] : memref<2xi32>"""
    assert "result 0 is" in against(second, second.replace(f"%0 = affine.load %m[1] : {type}", cast)).stderr


def test_sizes_that_must_agree_raise_no_false_alarm(run):
    type = "memref<?x?xf32>"
    product = f"""func.func @f(%a: {type}, %b: {type}, %c: {type}) {{
      linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type})
      return
    }}"""
    result = run("pyopt", "--check-passes", "--lower-to-llvm=optimize", input=product)
    assert (result.returncode, "warning" in result.stderr) == (0, False)


def test_missing_function_is_no_success(against):
    result = against(SCALE, SCALE.replace("@scale", "@other"))
    assert result.returncode == 1
    assert "there is no such function" in result.stderr


def test_edge_cases_tell_signed_zeros_apart(against):
    added = """func.func @f(%x: f32) -> f32 {
      %zero = arith.constant 0.0 : f32
      %0 = arith.addf %x, %zero : f32
      return %0 : f32
    }"""
    assert "call: @f(-0.0" in against(added, added.replace("return %0", "return %x")).stderr


def test_writes_to_arguments_count(against):
    fill = "func.func @f(%v: i8, %m: memref<4xi8>) { linalg.fill ins(%v : i8) outs(%m : memref<4xi8>) return }"
    assert "memref argument 0" in against(fill, "func.func @f(%v: i8, %m: memref<4xi8>) { return }").stderr


def test_printed_text_counts(against):
    prints = "func.func @main() { %0 = arith.constant 1 : i32 vector.print %0 : i32 return }"
    assert "input: line 1 of its output is '2'" in against(prints, prints.replace("1 :", "2 :")).stderr


def test_hang_is_a_difference(against):
    endless = "func.func @main() { cf.br ^again ^again: cf.br ^again }"
    result = against("func.func @main() { return }", endless, "--check-timeout=0.5")
    assert "input: it ran for more than 1.5 s" in result.stderr


def test_calls_that_fail_at_first_are_dropped(against):
    guarded = """func.func @f(%ok: i1) { cf.assert %ok, "no" return }"""
    result = against(guarded, "func.func @f(%ok: i1) { return }")
    assert result.returncode == 0
    assert "in 1 call of 1 function" in result.stderr


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_another_tool_is_caught(against):
    # mlir-opt 22 gives the second copy of %next the value of the other branch.
    loop = """func.func @main() -> i32 {
      %c2 = arith.constant 2 : i32
      %c50 = arith.constant 50 : i32
      %last:3 = scf.while (%i = %c2) : (i32) -> (i32, i32, i32) {
        %go = arith.cmpi slt, %i, %c50 : i32
        %next = scf.if %go -> i32 {
          %more = arith.addi %i, %c2 : i32
          scf.yield %more : i32
        } else {
          scf.yield %c50 : i32
        }
        scf.condition(%go) %i, %next, %next : i32, i32, i32
      } do {
      ^bb0(%old: i32, %a: i32, %b: i32):
        %product = arith.muli %a, %b : i32
        scf.yield %product : i32
      }
      return %last#0 : i32
    }"""
    theirs = subprocess.run(["mlir-opt-22", "--canonicalize"], input=loop, capture_output=True, text=True, check=True)
    assert "reference: result 0 is 324" in against(loop, theirs.stdout).stderr
    assert against(loop, loop, "--canonicalize").returncode == 0


def test_golden_file(run, tmp_path):
    golden = tmp_path / "golden.mlir"
    assert "--update-golden writes it" in run("pyopt", f"--golden={golden}", input=SCALE).stderr
    assert run("pyopt", f"--golden={golden}", "--update-golden", input=SCALE).returncode == 0
    assert "arith.muli" in golden.read_text()
    golden.write_text("// Other names, and no module.\n" + SCALE.replace("%0", "%scaled").replace("  ", "\t"))
    same = run("pyopt", f"--golden={golden}", input=SCALE)
    assert (same.returncode, same.stdout, same.stderr) == (0, "", "")
    changed = run("pyopt", f"--golden={golden}", input=SCALE.replace("muli", "addi"))
    assert changed.returncode == 1
    assert "+    %0 = arith.addi" in changed.stderr
