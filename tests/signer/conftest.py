import pytest
from core.library import SETS, host
from signer.api import Signer

PROFILES = {"plain": 1, "hardened": 2}


def fresh_signer(parameter_set, shares):
    library = host(parameter_set, shares)
    library.seed_entropy()
    return Signer(library)


@pytest.fixture(params=SETS)
def parameter_set(request):
    return request.param


@pytest.fixture(params=PROFILES)
def signer(request, parameter_set):
    """Every parameter set with the least and the most protection, on the host."""
    return fresh_signer(parameter_set, PROFILES[request.param])


@pytest.fixture
def plain(parameter_set):
    return fresh_signer(parameter_set, 1)


@pytest.fixture
def hardened(parameter_set):
    return fresh_signer(parameter_set, 2)
