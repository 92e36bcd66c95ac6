"""Traces, sums, noise, the RNG and pinning, on a small masked function."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from engine.assembly import link, random_rows, replay_of, rows
from scipy import stats

from hushsign.capture.errors import InputError
from hushsign.capture.leakage import (
    LANES,
    DivergenceError,
    PowerSums,
    ReplayError,
    native,
    streams,
    windows,
)

WORDS = 20
TRACES = 2 * LANES + 37
SOURCE = f"""
variable secret, 4 * {WORDS}
variable shares, 8 * {WORDS}
variable opened, 4 * {WORDS}
variable count, 4

function share_and_open
    push {{r4, lr}}
    constant r0, secret
    constant r1, shares
    constant r4, RNG_STATUS
    mov r12, #{WORDS}
1:  ldr r2, [r0], #4
    ldr r3, [r4, #4]
    eor r2, r3
    str r3, [r1, #4 * {WORDS}]
    str r2, [r1], #4
    subs r12, #1
    bne 1b
    constant r0, opened
    constant r1, shares
    mov r2, #{WORDS}
    mov r3, #7
    bl hs_open_shares
    constant r0, opened
    ldr r0, [r0]
    and r0, #15
2:  subs r0, #1
    bpl 2b
    mov r1, #0
    mvn r1, #0
    pop {{r4, pc}}

function hs_open_shares
    add r12, r1, r2, lsl #2
1:  ldr r3, [r1], #4
    ldr r4, [r12], #4
    eor r3, r4
    str r3, [r0], #4
    subs r2, #1
    bne 1b
    bx lr
"""
SECRETS = random_rows(TRACES, WORDS)
LABELS = np.random.default_rng(1).integers(0, 2, TRACES)


def batch(start=0, stop=TRACES):
    return {"secret": SECRETS[start:stop]}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return link(tmp_path_factory.mktemp("campaign"), SOURCE)


@pytest.fixture(scope="module")
def replay(elf):
    return replay_of(elf, "share_and_open")


@pytest.fixture(scope="module")
def reference(replay):
    return replay.record(batch(0, 1))


@pytest.fixture(scope="module")
def traces(replay, reference):
    return replay.traces(reference, batch(), pinned=True)


def expected_sums(traces, order):
    powers = traces.astype(np.uint64)[:, :, None] ** np.arange(1, 2 * order + 1, dtype=np.uint64)
    return np.stack([powers[label == LABELS].sum(axis=0) for label in (0, 1)], axis=1)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("max_traces", [TRACES, 10**9])
def test_sums_equal_numpy(replay, reference, traces, order, max_traces):
    assert traces.max() == 32
    sums = PowerSums.zeros(range(traces.shape[1]), order, max_traces)
    replay.accumulate(sums, reference, batch(), LABELS, pinned=True)
    assert sums.counts.tolist() == np.bincount(LABELS).tolist()
    np.testing.assert_array_equal(sums.sums, expected_sums(traces, order))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_pass_of_the_largest_samples_in_one_class_is_exact(tmp_path, order):
    replay = replay_of(link(tmp_path, "function f; mvn r0, #0; bx lr"), "f")
    sums = PowerSums.zeros(range(1, 4), order, LANES)
    inputs = {"r0": rows([0] * LANES)}
    replay.accumulate(sums, replay.record({}), inputs, [1] * LANES)
    full = [LANES * 32**power for power in range(1, 2 * order + 1)]
    assert sums.sums.tolist() == [[[0] * 2 * order, full]] * 3


def test_threads_windows_and_batches_do_not_change_the_sums(replay, reference, traces):
    window = range(71, 645)

    def part(start, stop):
        sums = PowerSums.zeros(window, 1, TRACES)
        replay.accumulate(sums, reference, batch(start, stop), LABELS[start:stop], start, True)
        return sums

    with ThreadPoolExecutor(2) as pool:
        total, *others = pool.map(part, [0, 1, 150], [1, 150, TRACES])
    for other in others:
        total.merge(other)
    assert total.counts.sum() == TRACES
    np.testing.assert_array_equal(total.sums, expected_sums(traces, 1)[71:645])


def test_the_lane_count_does_not_change_the_traces(replay, reference, traces):
    assert native.lanes_for(100) != native.lanes_for(TRACES)
    narrow = replay.traces(reference, batch(200, 300), 200, pinned=True)
    np.testing.assert_array_equal(narrow, traces[200:300])


@pytest.mark.parametrize("order", [1, 3])
def test_the_build_for_any_processor_agrees(elf, reference, traces, order, monkeypatch):
    monkeypatch.setattr(native, "library", partial(native.library, tuned=False))
    sums = PowerSums.zeros(range(traces.shape[1]), order, TRACES)
    replay_of(elf, "share_and_open").accumulate(sums, reference, batch(), LABELS, pinned=True)
    np.testing.assert_array_equal(sums.sums, expected_sums(traces, order))


@pytest.mark.parametrize("window", [range(1), range(63, 130), range(200, 201)])
def test_windows_are_views_of_one_trace(replay, reference, traces, window):
    for columns in (window, range(window.start, traces.shape[1])):
        part = replay.traces(reference, batch(5, 140), 5, True, columns)
        np.testing.assert_array_equal(part, traces[5:140, columns])


def test_noise_is_gaussian_and_independent_of_batch_and_window(replay, reference, traces):
    noisy = replay.traces(reference, batch(), pinned=True, noise=50)
    noise = (noisy - traces).astype(float)
    assert noise.std() == pytest.approx(50, rel=0.01)
    assert stats.normaltest(noise.ravel()).pvalue > 1e-3
    assert abs(np.corrcoef(noise[0], noise[1])[0, 1]) < 0.15
    part = replay.traces(reference, batch(9, 20), 9, True, range(30, 99), noise=50)
    np.testing.assert_array_equal(part, noisy[9:20, 30:99])


def test_each_trace_has_its_own_chacha_stream(elf, replay, reference):
    def masks(replay, first):
        results = replay.run(batch(), {"shares": 8 * WORDS}, first, reference)
        return results.outputs["shares"].view(np.uint32)[:, WORDS:]

    first = (1 << 32) - 100
    expected = [streams.rng_stream(replay._key, first + trace, WORDS) for trace in range(TRACES)]
    np.testing.assert_array_equal(masks(replay, first), expected)
    assert (masks(replay_of(elf, "share_and_open", seed=1), first) != expected).all()


def test_pinned_traces_open_the_reference_value_from_their_own_masks(replay, reference):
    ((reason, words),) = reference.transcript
    assert (reason, words.tobytes()) == (7, SECRETS[0].tobytes())
    results = replay.run(batch(), {"opened": 4 * WORDS, "shares": 4}, pinned_to=reference)
    assert (results.outputs["opened"] == SECRETS[0]).all()
    assert len(np.unique(results.outputs["shares"], axis=0)) == TRACES


def test_unpinned_traces_report_their_own_openings(replay):
    secrets = SECRETS.copy()
    secrets[:, 0] = 3
    transcripts = replay.run({"secret": secrets}).transcripts
    assert [words.tobytes() for ((_, words),) in transcripts] == [row.tobytes() for row in secrets]


def test_unpinned_traces_that_branch_apart_are_an_error(replay, reference):
    place = r"`bpl .*` in share_and_open \(snippet.s:29\)"
    with pytest.raises(DivergenceError, match=f"branch differently at {place}"):
        replay.traces(reference, batch())
    with pytest.raises(DivergenceError, match=f"leave the reference's .* at {place}"):
        replay.traces(reference, {"secret": SECRETS[:1] ^ 1})


def test_the_board_check_passes_and_can_fail(replay, monkeypatch):
    replay.check_against_board(batch(4, 5), trace=4)
    monkeypatch.setattr(streams, "rng_stream", lambda key, trace, words: np.zeros(words, np.uint32))
    with pytest.raises(ReplayError, match="disagree"):
        replay.check_against_board(batch(4, 5), trace=4)


def test_sums_refuse_to_overflow(replay, reference):
    sums = PowerSums.zeros(range(9), 3, max_traces=3)
    with pytest.raises(InputError, match="at most 3 traces"):
        replay.accumulate(sums, reference, batch(0, 4), [0] * 4, pinned=True)
    with pytest.raises(InputError, match="cannot hold"):
        PowerSums.zeros(range(9), 3, max_traces=1 << 34)
    with pytest.raises(InputError, match="same window"):
        sums.merge(PowerSums.zeros(range(1, 10), 3, 3))


@pytest.mark.parametrize(("order", "max_traces"), [(1, 2000), (1, 10**9), (3, 10**6)])
def test_windows_tile_the_trace_within_the_memory_limit(order, max_traces):
    parts = windows(70_000_001, order, max_traces, accumulators=2)
    assert [0, *(part.stop for part in parts)] == [*(part.start for part in parts), 70_000_001]
    sample_bytes = PowerSums.zeros(range(1), order, max_traces).sums.nbytes
    assert 2 * sample_bytes * max(map(len, parts)) <= 2.5 * 2**30


@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        ({"secret": SECRETS[0]}, [0], "a row per trace"),
        ({"secret": SECRETS[:1].astype(int)}, [0], "must be uint8"),
        ({"secret": SECRETS[:2], "r0": rows([1])}, [0], "number of traces"),
        ({"count": SECRETS[:1]}, [0], "holds 4 bytes"),
        ({"r1": SECRETS[:1]}, [0], "holds 4 bytes"),
        ({"missing": SECRETS[:1]}, [0], "no symbol"),
        ({0x1000: SECRETS[:1]}, [0], "no memory"),
        (batch(0, 2), [0], "one label"),
        (batch(0, 2), [0, 2], "one label"),
    ],
)
def test_bad_arguments_are_named(replay, reference, inputs, labels, message):
    with pytest.raises(InputError, match=message):
        replay.accumulate(PowerSums.zeros(range(9), 1, 9), reference, inputs, labels)


@pytest.mark.parametrize("window", [range(0), range(-1, 4), range(0, 9, 2), range(10**6)])
def test_a_window_must_lie_in_the_trace(replay, reference, window):
    with pytest.raises(InputError, match="not a stretch"):
        replay.traces(reference, batch(), window=window)
