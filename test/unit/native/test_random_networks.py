import pytest
from random_linalg import networks
from random_linalg.checks import check_network


@pytest.mark.parametrize("seed", range(32))
def test_every_way_gives_numpys_values(seed):
    assert check_network(networks.generate(seed)).differences == []
