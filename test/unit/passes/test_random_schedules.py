import pytest
from random_schedules.checks import check

from pyopt.conversions.linalg_to_vector.lanes import Lanes


@pytest.mark.parametrize("seed", range(40))
def test_a_schedule_keeps_the_result(seed):
    outcome = check(seed)
    assert outcome.is_right, outcome.steps


def test_a_missing_mask_is_caught(monkeypatch):
    # The mistake: a reduction that also sums the lanes beyond its loops.
    masks = Lanes.mask
    monkeypatch.setattr(Lanes, "mask", lambda self, loops: None if loops is self.loops else masks(self, loops))
    assert not all(check(seed).is_right for seed in range(300))
