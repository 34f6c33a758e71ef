"""Programs on which a pass would take quadratic or exponential time, were it to look back along the whole chain."""

import pytest

import pyopt

T = "tensor<8xf32>"
VIEW = "memref<8xf32, strided<[1], offset: ?>>"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
INSERT = f"%w# = tensor.insert %x into %last[%i] : {T}"
MAYBE_INSERT = f"%this = scf.if %c -> {T} {{ {INSERT} scf.yield %w# : {T} }} else {{ scf.yield %last : {T} }}"


def chain(step, count):
    """`%last` is the value of the step before, `%this` the step's own, and `#` its number."""
    steps = (step.replace("%last", f"%v{n}").replace("%this", f"%v{n + 1}").replace("#", str(n)) for n in range(count))
    return "\n".join(steps)


def on_tensor(step, count):
    return f"""func.func @f(%v0: {T}, %x: f32, %i: index, %c: i1) -> {T} {{
      {chain(step, count)}
      return %v{count} : {T}
    }}"""


def after(pipeline, text):
    return str(pyopt.run_pipeline(pyopt.parse(text), pipeline))


@pytest.mark.parametrize(
    "step",
    [
        f"{INSERT} cf.br ^b#(%w# : {T}) ^b#(%this: {T}):",
        f"cf.cond_br %c, ^a#, ^b#(%last : {T}) ^a#: {INSERT} cf.br ^b#(%w# : {T}) ^b#(%this: {T}):",
        f"%this = arith.select %c, %last, %last : {T}",
    ],
    ids=["blocks", "diamonds", "selects"],
)
def test_a_long_chain_bufferizes_in_place(step):
    output = after(BUFFERIZE, on_tensor(step, 2000))
    assert "tensor" not in output
    assert "memref.copy" not in output


def test_a_read_many_blocks_later_still_sees_the_old_tensor():
    padding = chain("cf.br ^b# ^b#:", 100)
    kernel = pyopt.compile(f"""func.func @f(%c: i1) -> (f32, f32) {{
      %i = arith.constant 0 : index
      %one = arith.constant 1.0 : f32
      %two = arith.constant 2.0 : f32
      {padding}
      %old = tensor.splat %one : {T}
      cf.br ^write
    ^read:
      %before = tensor.extract %old[%i] : {T}
      return %before, %after : f32, f32
    ^write:
      %new = tensor.insert %two into %old[%i] : {T}
      %after = tensor.extract %new[%i] : {T}
      cf.br ^read
    }}""")
    assert kernel.f(True) == (1.0, 2.0)


def test_many_choices_in_one_loop_bufferize():
    text = f"""func.func @f(%t: {T}, %x: f32, %i: index, %c: i1) -> {T} {{
      %r = scf.for %k = %i to %i step %i iter_args(%v0 = %t) -> {T} {{
        {chain(MAYBE_INSERT, 60)}
        scf.yield %v60 : {T}
      }}
      return %r : {T}
    }}"""
    assert after(BUFFERIZE, text).count("memref.store") == 60


def test_a_long_chain_is_fused_in_stretches():
    text = on_tensor(f"%this = math.sin %last : {T}", 600)
    output = after("convert-elementwise-to-linalg,linalg-fuse-elementwise-ops", text)
    assert output.count("math.sin") == 600
    assert output.count("linalg.generic") == 3


@pytest.mark.parametrize("name", ["fold-memref-alias-ops", "expand-strided-metadata"])
def test_a_long_chain_of_views_is_resolved(name):
    step = f"%this = memref.subview %last[%i][8][1] : {VIEW} to {VIEW} memref.store %x, %this[%i] : {VIEW}"
    text = f"func.func @f(%v0: {VIEW}, %x: f32, %i: index) {{ {chain(step, 1000)} return }}"
    assert "memref.subview" not in after(name, text)


def test_many_calls_of_a_function_with_branches_are_inlined():
    text = f"""func.func private @work()
    func.func private @maybe(%c: i1) {{ cf.cond_br %c, ^yes, ^no ^yes: call @work() : () -> () return ^no: return }}
    func.func @f(%c: i1) {{ {chain("call @maybe(%c) : (i1) -> ()", 3000)} return }}"""
    assert after("inline", text).count("call @work") == 3000


@pytest.mark.parametrize(("attributes", "functions"), [("", 1), ("{no_inline}", 2)])
def test_a_body_that_grows_along_a_chain_of_calls_is_inlined(attributes, functions):
    """At each link anew, it would pass the allowance. With `no_inline`, the top of the chain is a private function."""
    link = "func.func private @f{}(%a: f32) -> f32 {{ %b = call @f{}(%a) : (f32) -> f32 %c = math.sin %b : f32"
    links = "\n".join(link.format(n + 1, n) + " return %c : f32 }" for n in range(700))
    text = f"""func.func private @f0(%a: f32) -> f32 {{ return %a : f32 }} {links}
    func.func @top(%a: f32) -> f32 {{ %b = call @f700(%a) {attributes} : (f32) -> f32 return %b : f32 }}"""
    inlined = after("inline", text)
    assert (inlined.count("math.sin"), inlined.count("func.func")) == (700, functions)


def test_allocations_before_many_exits_are_hoisted():
    step = "%this = memref.alloc() : memref<f32> cf.cond_br %c, ^b#, ^exit(%this : memref<f32>) ^b#:"
    text = f"func.func @f(%c: i1) {{ {chain(step, 2000)} return ^exit(%last: memref<f32>): return }}"
    assert after("func.func(buffer-hoisting)", text).partition("cf.cond_br")[0].count("memref.alloc") == 2000


def test_inlining_past_the_allowance_is_refused(monkeypatch):
    monkeypatch.setattr("pyopt.transforms.growth.BASE_ALLOWANCE", 1000)
    leaf = f"func.func @f0() {{ {chain('call @work() : () -> ()', 100)} return }}"
    top = f"func.func @f1() {{ {chain('call @f0() : () -> ()', 100)} return }}"
    with pytest.raises(pyopt.CompileError, match="inlining would copy too many ops"):
        after("inline", f"func.func private @work() {leaf} {top}")


def test_a_nest_of_too_many_loops_is_refused():
    type = f"memref<{'1x' * 300}f32>"
    text = f"func.func @f(%m: {type}, %x: f32) {{ linalg.fill ins(%x : f32) outs(%m : {type}) return }}"
    with pytest.raises(pyopt.CompileError, match="has 300 loops"):
        after("convert-linalg-to-loops", text)


def test_freeing_many_buffers_at_once_takes_linear_space():
    buffers, types, conditions = (", ".join([each] * 200) for each in ("%m", "memref<f32>", "%c"))
    text = f"func.func @f(%m: memref<f32>, %c: i1) {{ bufferization.dealloc ({buffers} : {types}) if ({conditions})"
    assert str(after("convert-bufferization-to-memref", text + " return }")).count("\n") < 200 * 20
