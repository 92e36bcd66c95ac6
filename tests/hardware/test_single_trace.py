"""One trace through the scope."""

import numpy as np

import hushsign


def test_a_measured_trace_follows_the_power_and_has_no_phases(attach):
    rig = attach(hushsign.Config())
    trace = hushsign.record_trace("sec-and", hardware=True)
    assert np.corrcoef(trace.samples, rig.chip.power(trace.samples.size, 4))[0, 1] > 0.99
    assert trace.title.endswith("(measured)")
    assert not trace.phases
