"""No affine pass changes what a random loop nest computes. `python -m random_nests` tries many more."""

import pytest
from random_nests.checks import PASSES, check

from pyopt.transforms.affine import tiling


@pytest.mark.parametrize("name", PASSES)
def test_no_result_changes(name):
    verdicts = [verdict for seed in range(30) for verdict in check(seed, [name])]
    assert [problem for _, _, problem in verdicts if problem] == []
    assert any(is_changed for _, is_changed, _ in verdicts)


def test_a_broken_dependence_is_noticed(monkeypatch):
    monkeypatch.setattr(tiling, "dependence_against_tiles", lambda *_: None)
    assert any(problem for seed in range(200) for _, _, problem in check(seed, ["affine-loop-tile"]))
