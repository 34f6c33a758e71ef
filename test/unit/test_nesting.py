"""Deep nesting comes back up to the limit, and is refused with a place beyond it."""

import pytest

from pyopt.support.limits import MAX_NESTING

NESTS = {
    "custom regions": lambda n: "func.func @f(%c: i1) {" + "scf.if %c {" * n + "}" * n + " return }",
    "generic regions": lambda n: '"a"() ({' * n + "}) : () -> ()" * n,
    "types": lambda n: f"func.func private @f({'tuple<' * n}i1{'>' * n})",
    "dialect types": lambda n: f"func.func private @f(!llvm.{'array<1 x ' * n}i1{'>' * n})",
    "attributes": lambda n: f'"a"() {{a = {"[" * n}{"]" * n}}} : () -> ()',
    "expressions": lambda n: f'"a"() {{a = affine_map<(i) -> ({"(" * n}i{" floordiv 2)" * n})>}} : () -> ()',
}


@pytest.mark.parametrize("nest", NESTS)
def test_500_levels_come_back(run, nest):
    first = run("pyopt", "--allow-unregistered-dialect", input=NESTS[nest](500))
    assert first.returncode == 0, first.stderr[-500:]
    assert run("pyopt", "--allow-unregistered-dialect", input=first.stdout).stdout == first.stdout


@pytest.mark.parametrize("nest", NESTS)
def test_far_deeper_is_refused(run, nest):
    done = run("pyopt", "--allow-unregistered-dialect", input=NESTS[nest](50 * MAX_NESTING))
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:1:")
    assert "too deep" in done.stderr
