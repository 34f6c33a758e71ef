"""Building, changing and showing a `pyopt.Module`."""

import shutil
import subprocess

import pytest

import pyopt
from pyopt.dialects import arith, func
from pyopt.plugin import Builder, Region, Rewriter, types

ADD = """func.func @f(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}"""


def test_a_change_is_printed_and_compiled():
    module = pyopt.parse(ADD)
    (add,) = module.op.find_all(arith.AddI)
    Rewriter.preceding(add).replace_with(add, arith.MulI(add.lhs, add.rhs))
    assert "arith.muli" in str(module)
    assert pyopt.compile(module).f(6, 7) == 42


def test_an_unfinished_module_prints_but_is_not_used():
    module = pyopt.Module()
    b = Builder()
    b.at_end(module.op.regions[0].entry)
    function = b.insert(func.Func("f", types.FunctionType((), (types.I32,)), Region()))
    b.add_block(function.body)
    seven = b.emit(arith.Constant.of(7, types.I32))
    assert '"func.func"()' in str(module)
    for use in (pyopt.Module.verify, pyopt.compile, lambda module: pyopt.run_pipeline(module, "cse")):
        with pytest.raises(pyopt.CompileError, match="terminator"):
            use(module)
    b.insert(func.Return([seven]))
    assert pyopt.compile(module).f() == 7


def test_a_pipeline_keeps_the_root_op():
    module = pyopt.parse(ADD)
    root = module.op
    assert pyopt.run_pipeline(module, "convert-to-llvm").op is root
    assert not root.find_all(arith.AddI)


def test_a_notebook_gets_text_not_markup():
    html = pyopt.parse('module attributes {a.b = "<script>"} {}')._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "<span" in html


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_shared_libraries(tmp_path):
    library = tmp_path / "lib triple.so"
    source = "int triple_it(int x) { return 3 * x; }"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True)
    text = """func.func private @triple_it(i32) -> i32
    func.func @f(%x: i32) -> i32 {
      %0 = call @triple_it(%x) : (i32) -> i32
      return %0 : i32
    }"""
    with pytest.raises(pyopt.CompileError, match="triple_it"):
        pyopt.compile(text)
    assert pyopt.compile(text, shared_libs=[library]).f(5) == 15
    with pytest.raises(pyopt.CompileError, match="absent"):
        pyopt.compile(text, shared_libs=[tmp_path / "absent.so"])
