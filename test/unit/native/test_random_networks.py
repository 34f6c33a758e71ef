import pytest
from random_linalg import networks
from random_linalg.checks import check_network

from pyopt.backend import lowering

# The width and number of the registers that tiles are planned for. LLVM makes any of them run here.
VECTOR_UNITS = [(512, 32), (256, 16), (128, 32)]


@pytest.mark.parametrize("seed", range(36))
def test_every_way_gives_numpys_values(seed, monkeypatch):
    monkeypatch.setattr(lowering, "vector_unit", lambda machine: VECTOR_UNITS[seed % len(VECTOR_UNITS)])
    assert check_network(networks.generate(seed)).differences == []
