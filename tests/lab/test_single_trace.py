"""One trace: its phases, and its reduction to pixels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

import hushsign
from hushsign.analysis.cycles.steps import STEP_OF
from hushsign.analysis.envelope import COLUMNS, envelope
from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.single_trace import Phase, Trace
from hushsign.capture.emulator.board import emulate
from hushsign.capture.experiment import Experiment


@given(st.integers(0, 50), st.integers(1, 5 * COLUMNS), st.integers(0, 50))
def test_the_columns_share_out_every_sample_of_the_window(before, length, after):
    values = np.random.default_rng(length).integers(-30_000, 30_000, before + length + after, "i2")
    edges, low, mean, high = envelope(values, range(before, before + length))
    inside = values[before : before + length]
    assert (edges[0], edges[-1], len(mean)) == (before, before + length, min(length, COLUMNS))
    assert np.array_equal(low, np.minimum.reduceat(inside, edges[:-1] - before))
    assert np.array_equal(high, np.maximum.reduceat(inside, edges[:-1] - before))
    assert mean @ np.diff(edges) == pytest.approx(inside.sum(dtype=int))


@pytest.mark.parametrize("at", [0, 1_234_567, 2_999_999])
def test_one_sample_in_millions_is_drawn(at):
    samples = np.zeros(3_000_000, np.int16)
    samples[at] = 100
    figure = Trace("spike", "bits", samples).plot()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    x, y = figure.axes[0].transData.transform((at, 90)).round().astype(int)
    red = np.asarray(canvas.buffer_rgba())[::-1, :, 0]
    assert red[y, x - 2 : x + 3].min() < 200
    assert red[y, x + 3 : x + 9].min() == 255


def test_a_wrong_window_or_phase_is_refused():
    trace = Trace("", "bits", np.zeros(10, np.int16), [Phase("Ay", range(3))])
    for window in (range(11), range(-1, 5), range(3, 3), range(0, 10, 2)):
        with pytest.raises(AnalysisError, match="window"):
            trace.plot(window=window)
    with pytest.raises(AnalysisError, match="no phase 'y'; it has Ay"):
        trace.windows("y")


def test_the_phases_are_the_calls_that_the_cycle_profiler_sees():
    config = hushsign.Config(profile="plain")
    trace = hushsign.record_trace("sign", config)
    data = Experiment("sign", 1, "typical", config).reference_input().tobytes()
    with emulate(config) as device:
        machine = device.board.machine
        operation = device.stage("sign", data)
        device.start(operation)
        machine.run_until("hushsign_sign_mu")
        with machine.profile(machine.image.symbols.keys() & STEP_OF) as profile:
            machine.finish_call()
    assert [phase.name for phase in trace.phases] == [STEP_OF[c.function] for c in profile.calls]
    # An instruction gives up to five samples a cycle.
    for phase, call in zip(trace.phases, profile.calls, strict=True):
        if (cycles := call.end - call.start) > 1000:
            assert 2 * cycles < len(phase.samples) < 6 * cycles
