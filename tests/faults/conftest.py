from functools import cache

import pytest

from hushsign import Config
from hushsign.capture.faults.cases import Bench


@pytest.fixture(scope="session")
def bench_of():
    return cache(lambda profile: Bench(Config(44, profile=profile)))
