"""`hushsign capture` and `hushsign tvla` on stores and on users' files."""

import hashlib
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import zarr
from own.samples import assert_refused

import hushsign
from hushsign.capture.store import read_store


@pytest.fixture
def arrays():
    rng = np.random.default_rng(0)
    return {"traces": rng.normal(size=(600, 30)), "labels": rng.integers(0, 2, 600)}


def save_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def test_a_store_gives_the_report_that_the_operation_gives(run):
    options = "sec-leq --control no-masks --traces 700 --seed 3"
    assert run(f"capture {options} --out", "a store").status == 0
    group = zarr.open_group("a store", mode="r")
    assert (group["traces"].dtype, group["traces"].shape[0]) == (np.int16, 700)
    assert group.attrs["format_version"] == 1
    assert group.attrs["config"]["control"] == "no-masks"

    stored, direct = run("tvla --json", "a store"), run(f"tvla --json {options}")
    assert stored.status == direct.status == 1
    stored, direct = json.loads(stored.out), json.loads(direct.out)
    assert stored["tests"][0] == pytest.approx(direct["tests"][0])
    assert stored["leaks"][0] == direct["leaks"][0] | {"t": pytest.approx(direct["leaks"][0]["t"])}


def test_a_window_of_a_noisy_capture_keeps_its_sites(tmp_path):
    hushsign.capture_traces("sec-and", tmp_path / "all", traces=600)
    hushsign.capture_traces("sec-and", tmp_path / "part", traces=600, window=range(50, 90), noise=4)
    whole, part = read_store(tmp_path / "all"), read_store(tmp_path / "part")
    assert (part.traces[:, :] - whole.traces[:, 50:90]).std() == pytest.approx(4, rel=0.05)
    assert np.array_equal(part.sites.numbers(np.arange(40)), whole.sites.numbers(np.arange(50, 90)))
    image = hushsign.build().hex.read_bytes()
    assert part.metadata["firmware_sha256"] == hashlib.sha256(image).hexdigest()
    assert "samples that were not captured" in str(hushsign.tvla(tmp_path / "part"))


def test_capture_never_overwrites_and_refuses_what_the_disk_cannot_hold(run, monkeypatch):
    Path("taken").mkdir()
    assert "already exists" in run("capture sec-and --out taken").err
    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    status, _, err = run("capture sec-and --out large")
    assert (status, "1.00MB free" in err) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["taken"]


@pytest.fixture(scope="module")
def sound_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "store"
    hushsign.capture_traces("sec-and", path, hushsign.Config(control="no-masks"), traces=600)
    return path


@pytest.mark.parametrize(
    "name", ["zarr.json", "traces/zarr.json", "traces/c/1/0", "labels/c/0", "sites/c/0"]
)
def test_a_store_with_a_lost_or_damaged_file_is_refused(run, sound_store, name):
    file = shutil.copytree(sound_store, Path("store")) / name
    content, middle = file.read_bytes(), file.stat().st_size // 2
    flipped = content[:middle] + bytes([content[middle] ^ 0x80]) + content[middle + 1 :]
    for damaged in (b"", bytes(len(content)), content[:middle], flipped):
        file.write_bytes(damaged)
        assert_refused(run("tvla store"), "store")
    file.unlink()
    assert_refused(run("tvla store"), "store")


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"captured": 0}, "holds no traces yet"),
        *(({"captured": count}, "is damaged") for count in (-1, 601, 1.5, "600", None)),
        ({"not_covered": 5}, "the attributes"),
    ],
)
def test_a_store_from_a_newer_release_or_an_editor_is_refused(
    run, sound_store, attributes, message
):
    zarr.open_group(shutil.copytree(sound_store, "store")).update_attributes(attributes)
    assert_refused(run("tvla store"), message)


def test_an_uncommitted_chunk_cannot_stand_in_for_a_lost_one(run, sound_store):
    zarr.open_group(shutil.copytree(sound_store, "store")).attrs["captured"] = 512
    assert "88 traces that the capture stopped short of" in run("tvla store").out
    Path("store/traces/c/0/0").unlink()
    assert_refused(run("tvla store"), "a chunk of row 0 is missing")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed, save_hdf5])
def test_users_files_need_no_options(run, arrays, save):
    save("clean.npz", **arrays)
    arrays["traces"][:, 17] += arrays["labels"]
    save("leaky.npz", **arrays)
    assert run("tvla clean.npz").status == 0
    status, out, _ = run("tvla leaky.npz --json --traces 500 --plot t.svg")
    assert (status, json.loads(out)["traces"]) == (1, 500)
    assert [leak["samples"] for leak in json.loads(out)["leaks"]] == [[17]]
    assert "<svg" in Path("t.svg").read_text()
    assert "already exists" in run("tvla leaky.npz --plot t.svg").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tvla missing.npz", "neither a file nor an operation"),
        ("tvla text.npz", "cannot read text.npz"),
        ("tvla .", "trace store"),
        ("tvla unnamed.npz", "unnamed.npz has no labels"),
        ("tvla pickled.npz", "Python objects"),
        ("tvla good.npz --control no-masks", "already recorded"),
        ("tvla good.npz --noise 1", "already recorded"),
        ("tvla good.npz --traces 601", "holds 600"),
        ("tvla good.npz --plot t.bmp", ".png, .svg or .pdf"),
        ("tvla sec-and --traces 10", "too few traces"),
        ("tvla sec-and --traces 1000000000", "1 to 50"),
        ("tvla sec-and --window 0:999999", "not a run within"),
        ("tvla sec-and --noise nan", "noise must be"),
        ("tvla sec-and --profile plain", "has no operation 'sec-and'"),
        ("tvla keygen --control early-z", "changes only `sign`"),
        ("tvla keccak --order 2 --multivariate", "choose a"),
        ("capture sec-xor --out store", "choose from sign, keygen"),
    ],
)
def test_mistakes_get_one_line_that_names_the_cause(run, arrays, line, message):
    np.savez("good.npz", **arrays)
    np.savez("unnamed.npz", x=arrays["traces"])
    np.savez("pickled.npz", traces=arrays["traces"].astype(object), labels=arrays["labels"])
    Path("text.npz").write_text("traces")
    assert_refused(run(line), message)
