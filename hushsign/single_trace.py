"""Records one trace to look at.

>>> trace = record_trace("sign")
>>> trace.plot("decompose.png", window=trace.windows("Decompose")[0])
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from hushsign.analysis.cycles.steps import STEP_OF
from hushsign.analysis.single_trace import Phase, Trace
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.config import Config
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage.calls import outermost_calls
from hushsign.capture.leakage.program import program_of
from hushsign.capture.store import read_store
from hushsign.capturing import capture_traces


def record_trace(operation: str, config: Config | None = None, *, hardware: bool = False) -> Trace:
    """One run of an operation of `tvla`, on an ordinary input.

    An emulated trace is whole and noise-free, and that of `sign` has its phases marked. On
    `hardware` it is one buffer of the scope, from the operation's default trigger on.
    """
    config = config or Config()
    if hardware:
        return _measure(operation, config)
    experiment = Experiment(operation, 1, "typical", config)
    campaign = EmulatedCampaign(experiment)
    reference, firmware = campaign.reference, campaign.firmware
    (samples,) = campaign.replay.traces(reference, campaign.place(experiment.reference_input()))
    trace = Trace(f"{operation}; {firmware.config} (emulated)", "bits, modelled", samples)
    if operation != "sign":
        return trace
    calls = outermost_calls(program_of(firmware.elf).image, reference.samples, STEP_OF)
    return replace(trace, phases=[Phase(STEP_OF[function], span) for function, span in calls])


def _measure(operation: str, config: Config) -> Trace:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "trace.zarr")
        made = capture_traces(operation, store, config, traces=1, fixed="typical", hardware=True)
        (samples,) = read_store(store).traces[:1, :]
    start = f", from the trigger {made['trigger']}" if made["trigger"] else ""
    return Trace(f"{operation}{start}; {config} (measured)", "ADC code", samples)
