"""Deep nesting comes back up to the limit, and is refused with a place beyond it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import pyopt
from pyopt.support.limits import MAX_NESTING

LOOP = "scf.for %i{} = %n to %n step %n {{"
NESTS = {
    "custom regions": lambda n: "func.func @f(%c: i1) {" + "scf.if %c {" * n + "}" * n + " return }",
    "loops": lambda n: "func.func @f(%n: index) {" + "".join(map(LOOP.format, range(n))) + "}" * n + " return }",
    "modules": lambda n: "module {" * n + "}" * n,
    "locations": lambda n: '"a"() : () -> () loc(' + "fused[" * n + '"f":1:1' + ', "g":2:2]' * n + ")",
    "dictionaries": lambda n: '"a"() ' + "{a = " * n + "1" + "}" * n + " : () -> ()",
    "function types": lambda n: f"func.func private @f({'(' * n}i1{') -> ()' * n})",
    "structs": lambda n: f"func.func private @f(!llvm.{'struct<(' * n}i1{')>' * n})",
    "generic regions": lambda n: '"a"() ({' * n + "}) : () -> ()" * n,
    "types": lambda n: f"func.func private @f({'tuple<' * n}i1{'>' * n})",
    "dialect types": lambda n: f"func.func private @f(!llvm.{'array<1 x ' * n}i1{'>' * n})",
    "attributes": lambda n: f'"a"() {{a = {"[" * n}{"]" * n}}} : () -> ()',
    "expressions": lambda n: f'"a"() {{a = affine_map<(i) -> ({"(" * n}i{" floordiv 2)" * n})>}} : () -> ()',
}


@pytest.mark.parametrize("nest", NESTS)
def test_the_promised_levels_come_back(run, nest):
    first = run("pyopt", "--allow-unregistered-dialect", input=NESTS[nest](MAX_NESTING))
    assert first.returncode == 0, first.stderr[-500:]
    assert run("pyopt", "--allow-unregistered-dialect", input=first.stdout).stdout == first.stdout


@pytest.mark.parametrize("nest", NESTS)
def test_far_deeper_is_refused(run, nest):
    done = run("pyopt", "--allow-unregistered-dialect", input=NESTS[nest](50 * MAX_NESTING))
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:1:")
    assert "too deep" in done.stderr


@pytest.mark.parametrize("nest", NESTS)
def test_the_promised_levels_work_in_a_thread(nest):
    def optimized(text):
        return str(pyopt.run_pipeline(pyopt.parse(text, allow_unregistered=True), "cse,canonicalize"))

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(optimized, NESTS[nest](MAX_NESTING)).result()
        assert pool.submit(optimized, first).result() == first
