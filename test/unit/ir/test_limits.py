"""Input that is huge, or that stands for something huge, works or is refused with a place."""

import pytest

WIDEST = "i16777215"
HUGE = "tensor<1000000x1000000xi32>"


def assert_refused(done, words):
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:")
    assert words in done.stderr.partition("\n")[0]


def chained(first, step, count):
    return "\n".join([first, *[step.format(this=n + 1, last=n) for n in range(count)]]) + "\n"


# Longer than the recursion limit that pyopt sets.
def test_a_long_use_chain_folds(run):
    start = "func.func @f() -> i32 {\n%one = arith.constant 1 : i32\n%v0 = arith.constant 0 : i32"
    text = chained(start, "%v{this} = arith.addi %v{last}, %one : i32", 45_000) + "return %v45000 : i32 }"
    assert "return %c45000_i32" in run("pyopt", "--canonicalize", input=text).stdout


def test_a_long_chain_of_blocks_merges(run):
    text = chained("func.func @f() {", "cf.br ^b{this}\n^b{this}:", 20_000) + "return }"
    assert "func.func @f() {\n    return\n" in run("pyopt", "--cse", "--canonicalize", input=text).stdout


def test_a_splat_is_never_expanded(run):
    text = f"""func.func @f() -> {HUGE} {{
      %a = arith.constant dense<3> : {HUGE}
      %b = arith.muli %a, %a : {HUGE}
      return %b : {HUGE}
    }}"""
    assert f"dense<9> : {HUGE}" in run("pyopt", "--canonicalize", input=text).stdout


def test_the_widest_integers_are_kept_but_not_folded(run):
    text = f"""func.func @f() -> {WIDEST} {{
      %a = arith.constant -1 : {WIDEST}
      %b = arith.constant 3 : {WIDEST}
      %c = arith.divui %a, %b : {WIDEST}
      return %c : {WIDEST}
    }}"""
    assert f"arith.divui %c-1_{WIDEST}, %c3_{WIDEST}" in run("pyopt", "--canonicalize", input=text).stdout


def test_a_literal_of_many_digits_comes_back(run):
    literal = f"-{'1234567890' * 10_000} : {WIDEST}"
    assert literal in run("pyopt", input=f"module attributes {{a.b = {literal}}} {{}}").stdout


def test_many_of_the_widest_integers_are_refused(run):
    text = f"#a = dense<[{'1, 2, ' * 1000}3]> : tensor<2001x{WIDEST}>"
    assert_refused(run("pyopt", input=text), "would take more than 128 MiB")


@pytest.mark.parametrize(
    ("first", "step"),
    [
        ("#a0 = 1", "#a{this} = [#a{last}, #a{last}]"),
        ("!a0 = i1", "!a{this} = tuple<!a{last}, !a{last}>"),
        ("!a0 = i1", "!a{this} = !llvm.struct<(!a{last}, !a{last})>"),
        ('#a0 = loc("a":1:1)', "#a{this} = loc(callsite(#a{last} at #a{last}))"),
    ],
)
def test_aliases_double_only_so_often(run, first, step):
    assert run("pyopt", input=chained(first, step, 10)).returncode == 0
    assert_refused(run("pyopt", input=chained(first, step, 80)), "stands for more than")


def test_debug_information_is_not_written_out_without_end(run):
    step = "#a{this} = #llvm.di_subroutine_type<types = #a{last}, #a{last}>"
    web = chained("#a0 = #llvm.di_null_type", step, 20)
    valid = web + "module attributes {a.b = #a20} {}"
    assert run("pyopt", input=valid).returncode == 0
    assert_refused(run("pyopt", "--mlir-print-local-scope", input=valid), "without aliases")
    invalid = web + '%0 = "arith.constant"() {value = 1 : i32, a = #a20} : () -> i1'
    assert "too long to show" in run("pyopt", input=invalid).stderr


def test_aliases_nest_only_so_deep(run):
    first, step = "!a0 = i1", "!a{this} = tuple<!a{last}>"
    assert "tuple<" * 500 in run("pyopt", input=chained(first, step, 500) + "func.func private @f(!a500)").stdout
    assert_refused(run("pyopt", input=chained(first, step, 2000)), "too deep")


def test_a_huge_unroll_is_refused(run):
    text = """func.func @f(%m: memref<?xindex>) {
      affine.for %i = 0 to 1000000000000 { affine.store %i, %m[%i] : memref<?xindex> }
      return
    }"""
    assert_refused(run("pyopt", "--affine-loop-unroll=unroll-factor=-1", input=text), "the limit is 200000")


def test_inlining_recursive_functions_ends(run):
    function = "func.func @{0}() {{ call @{1}() : () -> ()\n call @{1}() : () -> ()\n return }}\n"
    done = run("pyopt", "--inline", input=function.format("f", "g") + function.format("g", "f"))
    assert 4 <= done.stdout.count("call") < 100


def test_endless_rounds_of_inlining_are_refused(run):
    text = "".join(f"func.func @f{n}() {{ call @f{(n + 1) % 3}() : () -> ()\n return }}\n" for n in range(3))
    assert_refused(run("pyopt", "--inline=max-iterations=1000000", input=text), "would copy too many ops")


def test_a_loop_of_too_many_dimensions_is_not_nested(run):
    variables, sizes = ", ".join(f"%i{n}" for n in range(1001)), ", ".join(["2"] * 1001)
    text = f"func.func @f() {{ scf.forall ({variables}) in ({sizes}) {{}}\n return }}"
    assert_refused(run("pyopt", "--scf-forall-to-for", input=text), "more than 1000 deep")


def test_an_index_too_wide_is_refused(run):
    done = run("pyopt", "--convert-arith-to-llvm=index-bitwidth=99999999")
    assert "the index type can have at most 16777215 bits" in done.stderr
