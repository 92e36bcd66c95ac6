"""Orders that the firmware draws from its own mask generator, under chi-square tests."""

from math import factorial

import numpy as np
import pytest
from scipy import stats

from hushsign.capture.config import Config
from hushsign.capture.emulator.machine import LR
from hushsign.capture.leakage import Replay

DRAWS = 50_000
FALSE_ALARM_RATE = 1e-4


@pytest.fixture(scope="module")
def firmware(seeded):
    return seeded(Config())


def replay_of(harness, function, *arguments):
    machine = harness.machine
    for number, argument in enumerate(arguments):
        machine.set_register(number, argument)
    machine.set_register(LR, machine.image.symbol("main").address | 1)
    machine.enter(machine.image.symbol(function).address)
    return Replay(machine.snapshot(), triggered=False)


def draw(firmware, count):
    """Each trace refills the pool with an RNG word of its own."""
    harness, masks = firmware
    replay = replay_of(harness, "hs_draw_permutation", masks, count)
    place = int.from_bytes(replay.record({}, outputs={"r0": 4}).outputs["r0"], "little")
    return replay.run({"r2": np.zeros((DRAWS, 4), np.uint8)}, {place: count}).outputs[place]


def uniform_by_position(orders):
    """Rows and columns of the table have fixed sums, which scales the statistic by n / (n - 1)."""
    n = orders.shape[1]
    table = np.array([np.bincount(column, minlength=n) for column in orders.T])
    statistic = stats.chisquare(table, axis=None).statistic * (n - 1) / n
    return stats.chi2.sf(statistic, (n - 1) ** 2) > FALSE_ALARM_RATE


def uniform_by_pair(orders):
    """Each position with the next three, which may share its random words, and with the last."""
    n, columns = orders.shape[1], np.ascontiguousarray(orders.T, np.int32)
    pairs = {(i, j) for i in range(n) for j in (i + 1, i + 2, i + 3, n - 1) if i < j < n}
    distinct = ~np.eye(n, dtype=bool).ravel()
    tables = (np.bincount(columns[i] * n + columns[j], minlength=n * n) for i, j in pairs)
    return all(stats.chisquare(t[distinct]).pvalue > FALSE_ALARM_RATE / len(pairs) for t in tables)


@pytest.mark.parametrize("count", [7, 128, 256])
def test_orders_are_uniform_by_position_and_by_pair(firmware, count):
    orders = draw(firmware, count)
    assert (np.sort(orders) == np.arange(count)).all()
    assert uniform_by_position(orders)
    assert uniform_by_pair(orders)


def test_every_order_of_six_is_equally_likely(firmware):
    _, counts = np.unique(draw(firmware, 6), axis=0, return_counts=True)
    assert counts.size == factorial(6)
    assert stats.chisquare(counts).pvalue > FALSE_ALARM_RATE


@pytest.mark.parametrize("stuck", [0, 0x80])
def test_one_stuck_bit_among_the_random_words_fails_both_tests(firmware, stuck):
    harness, _ = firmware
    words = np.random.default_rng(0).integers(0, 256, (DRAWS, 256), np.uint8)
    words[:, -1] |= stuck
    place = harness.allocate(bytes(256))
    orders = replay_of(harness, "hs_permute", place, 128).run({place: words}, {place: 128})
    assert uniform_by_position(orders.outputs[place]) == (not stuck)
    assert uniform_by_pair(orders.outputs[place]) == (not stuck)


def test_a_random_starting_point_fails_only_by_pair():
    orders = (np.arange(DRAWS)[:, None] + np.arange(128)) % 128
    assert uniform_by_position(orders)
    assert not uniform_by_pair(orders)
