"""Other tools' files, made with those tools' libraries, against SciPy."""

import json
import pickle
from pathlib import Path
from unittest.mock import Mock

import h5py
import numpy as np
import pytest
import trsfile
import zarr
from own.samples import (
    ROWS,
    assert_like_scipy,
    assert_refused,
    save_cwp,
    save_ets,
    save_npy,
    save_npz,
    save_trs,
    save_zarr,
)
from scipy.stats import ttest_ind

import hushsign
from hushsign.analysis.traces import ArrayTraces
from hushsign.analysis.tvla.assess import assess
from hushsign.capture.trace_files import open_recording

pytestmark = pytest.mark.usefixtures("run")

SAVERS = {"a b.npy": save_npy, "a b.npz": save_npz, "a b.ets": save_ets, "a b.trs": save_trs}
TRS_TYPES = ("i1", "i2", "i4", "f4")
OTHER_TYPES = ("u1", "u2", "u4", "i8", "u8", "f2", "f8", ">i2", ">f4")


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_and_type_agrees_with_scipy(name, traces, labels):
    for dtype in TRS_TYPES + OTHER_TYPES * (not name.endswith(".trs")):
        SAVERS[name](name, traces.astype(dtype), labels)
        assert_like_scipy(hushsign.tvla(name), traces.astype(dtype), labels)


def test_the_variance_convention_is_the_documented_factor(traces):
    labels = np.arange(400) % 2
    save_npy("t.npy", traces[:400], labels)
    welch = ttest_ind(traces[:400:2], traces[1:400:2], equal_var=False).statistic
    expected = np.abs(welch) * np.sqrt(200 / 199)
    assert hushsign.tvla("t.npy").curves[0].envelope == pytest.approx(expected)


@pytest.mark.parametrize("dtype", ["i2", "u2", "i4"])
def test_samples_at_the_ends_of_their_type_do_not_overflow(dtype, traces, labels):
    extremes = np.where(traces > 67, np.iinfo(dtype).max, np.iinfo(dtype).min).astype(dtype)
    save_npy("t.npy", np.asfortranarray(extremes), labels)
    assert_like_scipy(hushsign.tvla("t.npy"), extremes, labels)


def test_a_chipwhisperer_project_is_cut_to_its_traces(traces, labels, plaintexts):
    save_cwp("my aes", traces, plaintexts)
    segments = sorted(Path("my aes_data/traces").glob("*traces.npy"))
    assert len(segments) > 1
    assert sum(len(np.load(segment)) for segment in segments) > ROWS
    assert_like_scipy(hushsign.tvla("my aes.cwp", labels="textin"), traces, labels)

    index = Path("my aes.cwp")
    text = index.read_text().replace("enabled0 = True", "enabled0 = False")
    index.write_text(text.replace("/", "\\"), newline="\r\n")
    assert_like_scipy(hushsign.tvla(index, labels="textin"), traces[150:], labels[150:])
    index.write_text(text.replace("enabled1 = True", "enabled1 = true"))
    assert_like_scipy(hushsign.tvla(index, labels="textin"), traces[150:], labels[150:])
    np.save(segments[-1], np.load(segments[-1]).astype("i2"))
    with pytest.raises(hushsign.HushsignError, match="int16 rows"):
        hushsign.tvla(index, labels="textin")
    segments[-1].unlink()
    with pytest.raises(hushsign.HushsignError, match="does not exist"):
        hushsign.tvla(index, labels="textin")


def test_labels_come_from_a_column_or_any_named_array(traces, labels, plaintexts):
    save_trs("t.trs", traces.astype("f4"), labels)
    for choice in ("INPUT[1]", "data[1]", "INPUT"):
        assert_like_scipy(hushsign.tvla("t.trs", labels=choice), traces.astype("f4"), labels)
    with h5py.File("t.h5", "w") as file:
        file.update({"scope/power": traces, "scope/em": -traces, "inputs/text": plaintexts})
    assert_like_scipy(hushsign.tvla("t.h5", labels="text", dataset="/scope/power"), traces, labels)


@pytest.mark.parametrize(
    "layout", [{"version": 2}, {"version": 2, "order": "F"}, {}, {"shards": (400, 24)}]
)
def test_a_zarr_group_is_read_whole_or_not_at_all(run, layout, traces, labels):
    save_zarr("z", np.pad(traces, ((0, 900), (0, 0))), np.pad(labels, (0, 900)), **layout)
    Path("z/traces/.DS_Store").touch()
    assert_like_scipy(hushsign.tvla("z"), traces, labels)
    next(Path("z/traces").glob("0.1" if layout.get("version") else "c/0/0")).unlink()
    assert_refused(run("tvla z"), "a chunk of row 0 is missing")


def test_an_hdf5_dataset_with_a_hole_is_refused(run, traces, labels):
    with h5py.File("t.h5", "w") as file:
        file["labels"] = labels
        dataset = file.create_dataset("traces", traces.shape, "f8", chunks=(100, 12))
        dataset[:, :12], dataset[:100], dataset[200:] = traces[:, :12], traces[:100], traces[200:]
    assert_refused(run("tvla t.h5"), "a chunk of row 100 is missing")


def test_an_hdf5_file_with_a_fill_value_and_odd_members(traces, labels):
    with h5py.File("t.h5", "w", userblock_size=512) as file:
        dataset = file.create_dataset("traces", (900, 24), "f8", chunks=(300, 24), fillvalue=-1)
        dataset[:ROWS], file["labels"] = traces, np.pad(labels, (0, 900 - ROWS))
        file.update({b"caf\xe9": labels, "note": "text", "none": h5py.Empty("f"), "top": file["/"]})
    assert_like_scipy(hushsign.tvla("t.h5"), traces, labels)


def test_an_hdf5_file_cannot_reach_into_other_files(run, traces, labels):
    save_ets("other.h5", traces, labels)
    traces.tofile("raw")
    joined = h5py.VirtualLayout(traces.shape, "f8")
    joined[:] = h5py.VirtualSource("other.h5", "traces", traces.shape)
    with h5py.File("t.h5", "w") as file:
        file.update({"labels": labels, "far": h5py.ExternalLink("other.h5", "/")})
        file["traces"] = h5py.ExternalLink("other.h5", "traces")
        file["soft"] = h5py.SoftLink("/far/traces")
        file.create_dataset("raw", traces.shape, "f8", external=[("raw", 0, traces.nbytes)])
        file.create_virtual_dataset("joined", joined)
    assert_refused(run("tvla t.h5"), "is a link, and none is followed")
    assert_refused(run("tvla t.h5 --dataset soft"), "is a link")
    assert_refused(run("tvla t.h5 --dataset far/traces"), "no array named")
    for name in ("raw", "joined"):
        assert_refused(run("export t.h5 --out t.npy --dataset", name), "in other files")


@pytest.mark.parametrize(
    ("shape", "chunk", "message"),
    [
        ((10**7, 10**6), (1, 10**6), "zero or NaN"),
        ((10**15, 10), (1, 10), "the limit is"),
        ((10, 10**15), (1, 10), "the limit is"),
        ((10**6, 10**6), (1500, 10**6), "has chunks of shape"),
    ],
)
def test_an_enormous_shape_with_nothing_behind_it_is_refused(run, labels, shape, chunk, message):
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("traces", shape, "i2", chunks=chunk)
        file["labels"] = labels
    save_zarr("z", np.ones((1, 1)), labels)
    zarr.create_array("z/traces", shape=shape, chunks=chunk, dtype="i2", overwrite=True)
    with Path("t.npy").open("wb") as stream:
        header = {"descr": "<i2", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
    for name, cause in (("t.h5", message), ("z", message), ("t.npy", "truncated")):
        assert_refused(run("tvla", name), cause)


def test_arrays_saved_in_turn_to_one_file_are_not_taken_for_the_first(run, traces, labels):
    for name, values in (("traces.npy", traces), ("labels.npy", labels)):
        with Path(name).open("wb") as stream:
            np.save(stream, values[:200])
            np.save(stream, values[200:])
    assert_refused(run("tvla traces.npy"), "bytes after its array")


@pytest.mark.parametrize("options", ["", "--window 7:8", "--order 2 --multivariate"])
def test_failed_captures_among_the_traces_cannot_hide_a_leak(run, options, traces, labels):
    traces += 5000
    traces[[20, 90, 200]] = 0
    save_npy("t.npy", traces, labels)
    assert_refused(run(f"tvla t.npy {options}"), "row 20 of t.npy is blank")


def test_rows_of_zeros_count_where_a_simulation_can_give_them(traces, labels):
    labels[-1] = 1
    save_npy("zero class.npy", traces * labels[:, None], labels)
    assert len(hushsign.tvla("zero class.npy").leaks) == traces.shape[1]
    traces[20] = 0
    save_npy("short.npy", traces[:, :10], labels)
    assert_like_scipy(hushsign.tvla("short.npy"), traces[:, :10], labels)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e12)])
def test_neither_unit_nor_offset_changes_t_at_any_order(scale, offset, traces, labels):
    traces = traces.round()
    traces[:20, 0], traces[:, 1] = 0, 0.1
    expected = assess(ArrayTraces(traces.astype("i2"), labels), order=3)
    save_npy("t.npy", traces * scale + offset, labels)
    report = hushsign.tvla("t.npy", order=3)
    assert report.constant_samples == 1
    for curve, scalib in zip(report.curves[:2], expected.curves, strict=False):
        assert curve.envelope == pytest.approx(scalib.envelope, abs=1e-6)
    in_memory = assess(ArrayTraces(traces, labels), order=3)
    assert report.curves[2].envelope == pytest.approx(in_memory.curves[2].envelope, abs=1e-6)


@pytest.mark.parametrize("blank", [0, np.nan])
@pytest.mark.parametrize("padded_labels", [0, 300])
def test_padding_rows_are_left_out_and_reported(blank, padded_labels, traces, labels):
    np.save("traces.npy", np.pad(traces, ((0, 300), (0, 0)), constant_values=blank))
    np.save("labels.npy", np.pad(labels, (0, padded_labels)))
    report = hushsign.tvla("traces.npy")
    assert_like_scipy(report, traces, labels)
    assert "300 blank rows" in str(report)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [5, 300, slice(None)])
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_nan_never_passes_for_no_leak(run, rows, value, traces, labels):
    traces[rows, 2] = value
    save_npy("t.npy", traces, labels)
    status, out, _ = run("tvla t.npy")
    assert (status, "1 samples that hold NaN" in out) == (1, True)
    status, _, err = run("tvla t.npy --window 0:5")
    assert (status, "NaN" in err) == (2, True)


@pytest.mark.parametrize("name", SAVERS)
def test_a_file_cut_anywhere_is_refused_in_one_line(run, name, traces, labels):
    SAVERS[name](name, traces.astype("i2"), labels)
    content = Path(name).read_bytes()
    for size in (0, 1, 7, 20, 60, 100, len(content) // 2, len(content) - 1):
        Path(name).write_bytes(content[:size])
        status, _, err = run("tvla", name)
        assert (status, err.count("\n"), name in err) == (2, 1, True), err
        assert size < 1000 or "truncated" in err


@pytest.mark.parametrize("name", ["a b.npy", "a b.npz", "a b.trs"])
def test_a_damaged_header_is_read_or_refused_but_never_crashes(name, traces, labels):
    SAVERS[name](name, traces.astype("i2"), labels)
    content, refused = Path(name).read_bytes(), 0
    for place in (*range(80), *range(-80, 0, 2)):
        damaged = bytearray(content)
        damaged[place] ^= 0x88 if place % 2 else 0x01
        Path(name).write_bytes(damaged)
        try:
            with open_recording(Path(name)) as recording:
                assert len(recording.traces[:, :]) == ROWS
        except hushsign.HushsignError:
            refused += 1
    assert refused > 5


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled(run, traces, labels, plaintexts):
    trap = np.array([Trap()] * ROWS)
    Path("t.pkl").write_bytes(pickle.dumps(trap))
    save_npy("objects.npy", trap, labels)
    save_npy("t.npy", traces, trap)
    np.savez("t.npz", traces=traces, labels=trap)
    save_cwp("t", traces, plaintexts)
    for file in Path("t_data/traces").glob("*textin.npy"):
        np.save(file, trap)
    for line in ("t.pkl", "objects.npy", "t.npy", "t.npz", "t.npy --labels t.pkl"):
        assert "pickle" in run(f"tvla {line}").err
    assert "pickle" in run("tvla t.cwp --labels textin").err
    assert not Path("unpickled").exists()


def test_zarrs_pickle_codec_is_never_reached(run, monkeypatch, traces, labels):
    """Zarr refuses the codec for numbers, but not behind the one for strings."""
    save_zarr("z", traces, labels, version=2)
    description = Path("z/labels/.zarray")
    codecs = {"filters": [{"id": "vlen-utf8"}], "compressor": {"id": "pickle"}}
    layout = json.loads(description.read_text()) | codecs | {"dtype": "|O", "fill_value": ""}
    description.write_text(json.dumps(layout))
    decode = Mock(side_effect=LookupError)
    monkeypatch.setattr("numcodecs.Pickle.decode", decode)
    assert_refused(run("tvla z"), "needs the codec pickle")
    assert not decode.called
    with pytest.raises(LookupError):
        zarr.open_array("z/labels")[:]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t.npz --labels short", "403 traces, but 400 labels"),
        ("t.npz --labels long", "403 traces, but 806 labels"),
        ("t.npz --dataset turned", "must be rows"),
        ("t.npz --labels traces", "has no fixed value"),
        ("t.npz --labels traces[24]", "last column is 23"),
        ("t.npz --labels other", "which has: traces, labels"),
        ("t.npz --labels /dev/zero", "not a regular file"),
        ("t.npz --dataset other", "no array named other"),
        ("t.npz --dataset labels", "must have shape (traces, samples)"),
        ("t.npz --dataset complex", "integers or floats"),
        ("t.npz --dataset blank", "zero or NaN"),
        ("bare.npy", "has no labels"),
        ("twice.npy", "twice.labels.npy or twice.labels.txt"),
        ("text.cwp", "as a ChipWhisperer project"),
        ("sec-and --labels labels", "is an operation"),
    ],
)
def test_mistakes_get_one_line_that_names_the_cause(run, traces, labels, line, message):
    wrong = {"short": labels[:400], "long": np.tile(labels, 2), "turned": traces.T}
    wrong |= {"complex": 1j * traces, "blank": 0 * traces}
    np.savez("t.npz", traces=traces, labels=labels, **wrong)
    np.save("bare.npy", traces)
    save_npy("twice.npy", traces, labels)
    Path("twice.labels.txt").write_text("0")
    Path("text.cwp").write_text("traces")
    assert_refused(run(f"tvla {line}"), message)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i8", "f2", "f8"])
def test_exports_open_in_numpy_and_trsfile(run, monkeypatch, dtype, traces, labels):
    monkeypatch.setattr("hushsign.capture.rows.BATCH_SAMPLES", 1000)
    traces = traces.astype("f4").astype(dtype)
    save_ets("t.ets", traces, labels)
    assert run("export t.ets --window 2:20 --out", "a b.npy").status == 0
    assert np.load("a b.npy").dtype == dtype
    assert np.array_equal(np.load("a b.npy"), traces[:, 2:20])
    assert np.array_equal(np.load("a b.labels.npy"), labels)
    assert run("export t.ets --out t.trs").status == 0
    with trsfile.open("t.trs") as trace_set:
        assert np.array_equal([trace.samples for trace in trace_set], traces)
        assert [trace.parameters["LABEL"].value[0] for trace in trace_set] == labels.tolist()
    with open_recording(Path("t.trs")) as recording:
        assert np.array_equal(recording.labels, labels)


def test_an_export_changes_no_sample_and_no_file(run, traces, labels):
    save_npy("t.npy", traces, labels)
    Path("taken.labels.npy").touch()
    Path("folder.npy").mkdir()
    np.savez("t.npz", traces=traces)
    before = sorted(Path().iterdir())
    assert "changes some of them" in run("export t.npy --out t.trs").err
    assert "already exists" in run("export t.npy --out taken.npy").err
    assert "same file" in run("export t.npy --out t.npy --force").err
    assert "same file" in run("export t.npz --out t.npy --force").err
    assert "not a regular file" in run("export t.npy --out folder.npy --force").err
    assert ".npy or .trs" in run("export t.npy --out t.csv").err
    assert sorted(Path().iterdir()) == before
