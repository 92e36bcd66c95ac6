"""Labels as people save them: each gives SciPy's t, or a message that names the cause."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from own.samples import assert_like_scipy, assert_refused, save_npy, save_zarr

import hushsign

pytestmark = pytest.mark.usefixtures("run")


def save_table(labels, heading, line, words):
    rows = (line.format(words.split("|")[label], n=n) for n, label in enumerate(labels))
    Path("t.labels.csv").write_bytes((heading + "".join(rows)).encode())


@pytest.mark.parametrize(
    "pair",
    [(False, True), (0.0, 1.0), (1, 2), (1, -1), ("0", "1"), (b"Fixed", b"Random"), ("é", "ü")],
)
@pytest.mark.parametrize("shape", [(-1,), (-1, 1), (1, -1)])
def test_any_two_values_are_the_two_classes(pair, shape, traces, labels):
    save_npy("t.npy", traces, np.array(pair)[labels].reshape(shape))
    assert_like_scipy(hushsign.tvla("t.npy"), traces, labels)


def test_words_of_any_length_in_hdf5_and_zarr(traces, labels):
    words = np.array(["fixed", "random"], object)[labels]
    with h5py.File("t.h5", "w") as file:
        file.update({"traces": traces, "labels": words})
    save_zarr("z", traces, words.astype(str), version=2)
    for name in ("t.h5", "z"):
        assert_like_scipy(hushsign.tvla(name), traces, labels)


@pytest.mark.parametrize(
    ("heading", "line", "words"),
    [
        ("", "{}\n", "0|1"),
        ("", "{}\r", "fixed|random"),
        ("", "{}, ", "0|1"),
        ("", "{} ", "0|1"),
        ("# is_random\n", "{}\n", "0E+00|1.000000000000000000e+00"),
        ('\ufeff"Label"\r\n', "{};\r\n\r\n", "FALSE|TRUE"),
        ("Run 7, board B\n\nKlasse\n", "{}\n", "FALSCH|WAHR"),
        ("Class of each trace\n", " {} \n", "fixed key|random key"),
        (",label\n", "{n},{}\n", "0|1"),
        ("sep=;\nRun 7;;\n;;\ntrace;Label;gain\n", "{n};{};1,5\n", "0,0|1,0"),
        ("note\tclass\n", '"a, b; c"\t{}\n', "0|1"),
        ("note,class\n", '"a; b",{}\n', "0|1"),
        ("trace label\n", "{n:5} {}\n", "0|1"),
        (",,\n,label,\n", ",{},\n", "0|1"),
    ],
)
def test_text_as_people_and_spreadsheets_save_it(heading, line, words, traces, labels):
    np.save("t.npy", traces)
    save_table(labels, heading, line, words)
    assert_like_scipy(hushsign.tvla("t.npy"), traces, labels)


def test_a_column_of_a_file_can_be_chosen(run, traces, labels):
    np.save("t.npy", traces)
    save_table(labels, "trace,kind\n", "{n},{}\n", "fixed|random")
    np.save("table.npy", np.column_stack([np.arange(labels.size), labels]))
    for name in ("t.labels.csv", "table.npy"):
        assert_refused(run("tvla t.npy --labels", name), f"as in {name}[0]")
        assert_like_scipy(hushsign.tvla("t.npy", labels=f"{name}[1]"), traces, labels)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("9,2", "line 11: found the label 2 beside"),
        ("9,n/a", "line 11: found the label 'n/a'"),
        ("9,nan", "line 11: found the label nan"),
        ("9,", "line 11: column 1 has no label"),
        ("", "403 traces, but 402 labels"),
    ],
)
def test_a_bad_line_is_named(run, line, message, traces, labels):
    np.save("t.npy", traces)
    lines = ["trace,label", *(f"{n},{label}" for n, label in enumerate(labels))]
    lines[10] = line
    Path("t.labels.csv").write_text("\n".join(lines))
    assert_refused(run("tvla t.npy"), message)


def test_labels_that_could_be_out_of_step_are_refused(run, traces, labels):
    np.save("t.npy", np.pad(traces, ((0, 9), (0, 0))))
    save_table(labels, "0\n", "{}\n", "0|1")
    assert_refused(run("tvla t.npy"), "404 labels; is a number their heading?")
    by_class = (f"{n},{labels[n]}" for n in np.argsort(labels, kind="stable"))
    Path("t.labels.csv").write_text("\n".join(["trace,label", *by_class]))
    assert_refused(run("tvla t.npy"), "out of order")
    Path("t.labels.csv").write_text("0\n1\n", "utf-16")
    assert_refused(run("tvla t.npy"), "UTF-8")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0], "every other label is 0"),
        ([0, 1, 2], "row 2: found the label 2"),
        ([0, np.nan], "nan"),
    ],
)
def test_other_than_two_classes_are_refused(run, values, message, traces, labels):
    save_npy("t.npy", traces, np.resize(values, labels.size))
    assert_refused(run("tvla t.npy"), message)


def test_padding_is_not_taken_for_the_fixed_input(traces, labels, plaintexts):
    padding = ((0, 2000), (0, 0))
    save_npy("t.npy", np.pad(traces, padding), np.pad(plaintexts ^ 0x55, padding))
    assert_like_scipy(hushsign.tvla("t.npy"), traces, labels)


def test_traces_get_the_labels_of_their_own_group(traces, labels):
    with h5py.File("t.h5", "w") as file:
        file.update({"traces": traces[::-1], "labels": labels[::-1]})
        file.update({"second/traces": traces, "second/Labels": labels})
    assert_like_scipy(hushsign.tvla("t.h5", dataset="second/traces"), traces, labels)
