"""Copies recorded traces to files that other tools read."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from hushsign.analysis.traces import Batch
from hushsign.analysis.window import check_window
from hushsign.capture.errors import InputError
from hushsign.capture.parallel import progress
from hushsign.capture.rows import Rows
from hushsign.capture.store import Recording, check_space
from hushsign.capture.trace_files import open_recording
from hushsign.capture.trace_files.labels import labels_beside, split_column
from hushsign.capture.trace_files.npy import write_npy
from hushsign.capture.trace_files.trs import trs_coding, write_trs
from hushsign.capture.validation import require_path
from hushsign.files import check_distinct, check_output, output_file


def export_traces(
    source: str | PathLike[str],
    out: str | PathLike[str],
    *,
    labels: str | Path | None = None,
    dataset: str | None = None,
    window: range | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Copy a store or trace file to a .trs file, or to NAME.npy and NAME.labels.npy.

    Return the files written. They appear whole or not at all.
    """
    path, out = require_path("the source", source), require_path("the export", out)
    if out.suffix.lower() not in (".npy", ".trs"):
        raise InputError(f"{out}: an export's name must end in .npy or .trs")
    is_trs = out.suffix.lower() == ".trs"
    outputs = [out] if is_trs else [out, labels_beside(out)]
    for output in outputs:
        check_distinct({"the export": output, "the traces": path})
        check_output(output, overwrite=overwrite)
    with open_recording(path, labels, dataset) as recording:
        origin, _ = split_column(str(recording.metadata.get("labels", path)))
        for output in outputs:
            check_distinct({"the export": output, "the labels": Path(origin)})
        (count, samples), dtype = recording.traces.shape, recording.traces.dtype
        window = range(samples) if window is None else window
        check_window(window, samples)
        sample_bytes = trs_coding(dtype).size if is_trs else dtype.itemsize
        check_space(out.parent, count * len(window) * sample_bytes, f"the traces of {path}")
        (_export_trs if is_trs else _export_npy)(recording, window, out, overwrite)
    return outputs


def _export_npy(recording: Recording, window: range, out: Path, overwrite: bool) -> None:
    traces = recording.traces
    with (
        output_file(labels_beside(out), overwrite=overwrite) as labels,
        output_file(out, overwrite=overwrite) as samples,
    ):
        np.save(labels, recording.labels, allow_pickle=False)
        write_npy(samples, (traces.shape[0], len(window)), traces.dtype, _batches(traces, window))


def _export_trs(recording: Recording, window: range, out: Path, overwrite: bool) -> None:
    traces, coding = recording.traces, trs_coding(recording.traces.dtype)
    with output_file(out, overwrite=overwrite) as stream:
        write_trs(stream, recording.labels, len(window), coding, _batches(traces, window))


def _batches(traces: Rows, window: range) -> Iterator[Batch]:
    with progress(traces.shape[0]) as bar:
        for batch in traces.batches(window):
            yield batch
            bar.update(len(batch))
