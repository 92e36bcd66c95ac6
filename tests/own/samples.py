"""Writes trace files with each format's own library, and holds a report to SciPy."""

from pathlib import Path

import chipwhisperer
import h5py
import numpy as np
import pytest
import trsfile
import zarr
from scipy.stats import ttest_ind_from_stats
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import ByteArrayParameter, IntegerArrayParameter

ROWS, SAMPLES, LEAKY = 403, 24, 7


def assert_refused(result, message):
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
    assert message in result.err


def assert_like_scipy(report, traces, labels):
    classes = [traces[labels == label].astype(np.float64) for label in (0, 1)]
    moments = [value for rows in classes for value in (rows.mean(0), rows.std(0), len(rows))]
    expected = ttest_ind_from_stats(*moments, equal_var=False).statistic
    assert report.curves[0].envelope == pytest.approx(np.abs(expected), rel=1e-9, abs=1e-9)
    assert [leak.samples for leak in report.leaks] == [(LEAKY,)]


def save_npy(name, traces, labels):
    np.save(name, traces)
    np.save(Path(name).with_suffix(".labels.npy"), labels)


def save_npz(name, traces, labels):
    np.savez_compressed(name, traces=traces, labels=labels, notes=np.array([{}]))


def save_ets(name, traces, labels):
    with h5py.File(name, "w") as file:
        file.create_dataset("traces", data=traces, compression="gzip")
        file["metadata/label"] = labels[:, None].astype(np.uint8)


def save_trs(name, traces, labels):
    (coding,) = (each for each in trsfile.SampleCoding if each.format == traces.dtype)
    with trsfile.trs_open(name, "w") as trace_set:
        for row, label in zip(traces, labels.tolist(), strict=True):
            parameters = TraceParameterMap()
            parameters["INPUT"] = ByteArrayParameter([9, label, 9])
            parameters["Label"] = IntegerArrayParameter([label])
            trace_set.append(trsfile.Trace(coding, row, parameters, title="a trace"))


def save_cwp(name, traces, plaintexts):
    project = chipwhisperer.create_project(name)
    project.traces.seg_len, project.traces.seg_ind_max = 150, 149
    for row, text in zip(traces, plaintexts, strict=True):
        project.traces.append(chipwhisperer.Trace(row, bytearray(text.tolist()), None, None))
    project.save()


def save_zarr(name, traces, labels, version=3, **layout):
    group = zarr.open_group(name, mode="w", zarr_format=version)
    group.create_array("traces", data=traces, **{"chunks": (200, 12)} | layout)
    group.create_array("labels", data=labels)
