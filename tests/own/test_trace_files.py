"""Other tools' files, made with those tools' libraries, against SciPy."""

import pickle
from pathlib import Path

import chipwhisperer
import h5py
import numpy as np
import pytest
import trsfile
from scipy.stats import ttest_ind, ttest_ind_from_stats
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import ByteArrayParameter, IntegerArrayParameter

import hushsign
from hushsign.capture.trace_files import open_recording

ROWS, SAMPLES, LEAKY = 403, 24, 7

pytestmark = pytest.mark.usefixtures("run")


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


def test_labels_come_from_a_column_or_any_named_array(traces, labels, plaintexts):
    save_trs("t.trs", traces.astype("f4"), labels)
    for choice in ("INPUT[1]", "data[1]", "INPUT"):
        assert_like_scipy(hushsign.tvla("t.trs", labels=choice), traces.astype("f4"), labels)
    with h5py.File("t.h5", "w") as file:
        file.update({"scope/power": traces, "scope/em": -traces, "inputs/text": plaintexts})
    assert_like_scipy(hushsign.tvla("t.h5", labels="text", dataset="/scope/power"), traces, labels)


@pytest.mark.parametrize(
    ("heading", "words", "separator"),
    [
        ("", "0 1", "\n"),
        ('\ufeff"Label"\r\n', "FALSE TRUE", ";\r\n\r\n"),
        ("", "0E+00 1.000000000000000000e+00", "\n"),
        ("", "0 1", ", "),
    ],
)
def test_labels_as_people_save_text(heading, words, separator, traces, labels):
    np.save("t.npy", traces)
    text = heading + separator.join(words.split()[label] for label in labels)
    Path("t.labels.csv").write_bytes(text.encode())
    assert_like_scipy(hushsign.tvla("t.npy"), traces, labels)


@pytest.mark.parametrize("blank", [0, np.nan])
@pytest.mark.parametrize("padded_labels", [0, 300])
def test_padding_rows_are_left_out_and_reported(blank, padded_labels, traces, labels):
    np.save("traces.npy", np.pad(traces, ((0, 300), (0, 0)), constant_values=blank))
    np.save("labels.npy", np.pad(labels, (0, padded_labels)))
    report = hushsign.tvla("traces.npy")
    assert_like_scipy(report, traces, labels)
    assert "300 padding rows" in str(report)


def test_nan_never_passes_for_no_leak(run, traces, labels):
    traces[5, 2] = np.nan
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


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t.npz --labels short", "403 traces, but 400 labels"),
        ("t.npz --labels long", "403 traces, but 806 labels"),
        ("t.npz --dataset turned", "must be rows"),
        ("t.npz --labels zeros", "no trace has label 1"),
        ("t.npz --labels twos", "must be 0 or 1, found 2"),
        ("t.npz --labels traces", "has no fixed value"),
        ("t.npz --labels traces[24]", "last column is 23"),
        ("t.npz --labels other", "which has: traces, labels"),
        ("t.npz --labels words.txt", "line 2: a label is 0 or 1, not 'fixed'"),
        ("t.npz --labels table.csv", "line 1: expected one label, found 2"),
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
    wrong |= {"zeros": 0 * labels, "twos": 2 * labels, "complex": 1j * traces, "blank": 0 * traces}
    np.savez("t.npz", traces=traces, labels=labels, **wrong)
    np.save("bare.npy", traces)
    save_npy("twice.npy", traces, labels)
    texts = {"words.txt": "0\nfixed", "table.csv": "0,1\n1,0", "twice.labels.txt": "0"}
    for name, text in (texts | {"text.cwp": "traces"}).items():
        Path(name).write_text(text)
    status, out, err = run(f"tvla {line}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i8", "f2", "f8"])
def test_exports_open_in_numpy_and_trsfile(run, monkeypatch, dtype, traces, labels):
    monkeypatch.setattr("hushsign.capture.trace_files.sums._BATCH_SAMPLES", 1000)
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
    before = sorted(Path().iterdir())
    assert "changes some of them" in run("export t.npy --out t.trs").err
    assert "already exists" in run("export t.npy --out taken.npy").err
    assert "same file" in run("export t.npy --out t.npy --force").err
    assert ".npy or .trs" in run("export t.npy --out t.csv").err
    assert sorted(Path().iterdir()) == before
