import numpy as np
import pytest
from own.samples import LEAKY, ROWS, SAMPLES


@pytest.fixture
def labels():
    return np.random.default_rng(1).integers(0, 2, ROWS)


@pytest.fixture
def traces(labels):
    values = np.random.default_rng(2).normal(60, 10, (ROWS, SAMPLES))
    values[:, LEAKY] += 15 * labels
    return values


@pytest.fixture
def plaintexts(labels):
    return np.random.default_rng(3).integers(0, 256, (ROWS, 16), np.uint8) * labels[:, None]
