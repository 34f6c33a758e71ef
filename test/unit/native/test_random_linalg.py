import pytest
from random_linalg.checks import check
from random_linalg.generator import generate

from pyopt.backend.vulkan import schedule

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("seed", range(48))
def test_every_way_gives_the_same_bits(seed):
    assert check(generate(seed)).differences == []


def test_a_race_is_caught(monkeypatch):
    # The mistake: taking operands never to overlap.
    monkeypatch.setattr(schedule, "_is_independent", lambda step, views: True)
    programs = (generate(seed, most_points=3000) for seed in range(200))
    assert any(check(program, ["vulkan"]).differences for program in programs)
