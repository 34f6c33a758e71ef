import os
import shutil
from contextlib import closing

import pytest
from random_programs.campaign import BATCH_SIZE, PASSES, Batch, batches, failures_in, reduce
from random_programs.checks import MLIR_OPT, Worker, same_results, same_text
from random_programs.generator import THEMES, generate
from random_programs.planted import BUGS, source_with
from random_programs.program import statements_in

from pyopt.dialects.arith.evaluation import INTEGER_FUNCTIONS


@pytest.mark.parametrize("theme", THEMES)
def test_no_result_changes(theme):
    passes = [name for name, wanted in PASSES.items() if wanted in (None, theme)]
    programs = [generate(seed, (theme,)) for seed in range(5)]
    for order in (passes, passes[::-1]):
        assert [str(failure) for failure in failures_in(Batch(programs, order), same_results)] == []


def test_a_broken_fold_is_caught_and_shrunk(monkeypatch):
    # The mistake: comparing as signed.
    monkeypatch.setitem(INTEGER_FUNCTIONS, "maxui", INTEGER_FUNCTIONS["maxsi"])
    programs = [generate(seed, ("arith",)) for seed in range(300)]
    suspects = Batch([each for each in programs if "maxui" in str(each)], ["cse", "canonicalize"])
    failure = reduce(next(failures_in(suspects, same_results)), same_results)
    assert failure.complaint.startswith("the result changed")
    assert len(failure.passes) == 1
    assert "arith.maxui" in str(failure.program)
    assert len(list(statements_in(failure.program.functions[-1].body))) <= 2


@pytest.mark.parametrize("bug", BUGS)
def test_each_planted_bug_has_its_place(bug):
    compile(source_with(bug), bug, "exec")


def test_a_seed_is_enough_to_repeat_a_case():
    [whole], [single] = batches(range(25, 30)), batches(range(27, 28))
    assert (str(single.programs[0]), single.passes) == (str(whole.programs[2]), whole.passes)


def crash(programs, pipeline):
    os._exit(1)


def test_the_worker_outlives_a_crash():
    with closing(Worker()) as worker:
        assert worker(crash, [], "cse") == "the process crashed or ran out of time"
        assert worker(same_results, [generate(0, ("arith",))], "cse") is None


@pytest.mark.skipif(not shutil.which(MLIR_OPT), reason=f"needs {MLIR_OPT}")
@pytest.mark.parametrize("pipeline", ["cse", "loop-invariant-code-motion", "lower-affine"])
def test_the_text_is_that_of_mlir_opt(pipeline):
    assert same_text([generate(seed, ("scf", "affine", "memref")) for seed in range(2 * BATCH_SIZE)], pipeline) is None
