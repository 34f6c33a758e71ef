"""`--lift-cf-to-scf` on random graphs of blocks, with loops that have several ways in and out."""

from random import Random

import pytest

import pyopt


def tangle(number):
    """Each block stirs a value and uses up fuel. It may return what an earlier block made, if that dominates it."""
    random = Random(number)
    count = random.randint(2, 9)
    lines = [f"func.func @f{number}(%seed: i32) -> i32 {{", "%one = arith.constant 1 : i32"]
    lines += ["%tank = arith.constant 30 : i32", "cf.br ^b0(%seed, %tank : i32, i32)"]
    for block in range(count):
        first, second = (f"^b{random.randrange(count)}(%v{block}, %left{block} : i32, i32)" for _ in "ab")
        onward = f"^b{block + 1}(%v{block}, %left{block} : i32, i32)" if block + 1 < count else first
        lines.append(f"""^b{block}(%x{block}: i32, %fuel{block}: i32):
            %k{block} = arith.constant {random.randrange(3, 999, 2)} : i32
            %p{block} = arith.muli %x{block}, %k{block} : i32
            %v{block} = arith.addi %p{block}, %fuel{block} : i32
            %left{block} = arith.subi %fuel{block}, %one : i32
            %empty{block} = arith.cmpi slt, %left{block}, %one : i32
            cf.cond_br %empty{block}, ^out{block}, ^go{block}
            ^out{block}: %r{block} = arith.xori %p{block}, %v0 : i32  return %r{block} : i32
            ^go{block}: %high{block} = arith.shrui %v{block}, %one : i32
            %way{block} = arith.trunci %high{block} : i32 to i2
            cf.switch %way{block} : i2, [default: {onward}, 1: {first}, -1: {second}]""")
    return "\n".join([*lines, "}"])


@pytest.mark.parametrize("first", range(0, 40, 10))
def test_results_stay_and_no_branch_does(first):
    numbers = range(first, first + 10)
    text = "\n".join(map(tangle, numbers))
    lifted = pyopt.run_pipeline(pyopt.parse(text), "lift-cf-to-scf")
    assert " cf." not in str(lifted)
    before, after = (pyopt.compile(each, opt_level=0) for each in (text, lifted))
    for name in [f"f{number}" for number in numbers]:
        assert [after[name](seed) for seed in range(20)] == [before[name](seed) for seed in range(20)]
