import pytest
from random_schedules.checks import check

from pyopt.transforms.tiling import nests


@pytest.mark.parametrize("seed", range(20))
def test_a_schedule_keeps_the_result(seed):
    outcome = check(seed)
    assert outcome.is_right, outcome.steps


def test_a_tile_that_is_too_small_is_caught(monkeypatch):
    monkeypatch.setattr(nests, "_bounded_size", lambda b, offset, size, count: 1)
    assert not all(check(seed).is_right for seed in range(20))
