"""A test that captures its own traces wastes and loses none of them."""

import tempfile

import pytest

import hushsign
from hushsign.capture.store import read_store

CONFIG = hushsign.Config()


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_a_test_that_cannot_be_judged_is_refused_before_the_capture(attach, temporary):
    attach(CONFIG)
    with pytest.raises(hushsign.HushsignError, match="narrower window"):
        hushsign.tvla("sec-and", order=3, multivariate=True, traces=100_000, hardware=True)
    assert not list(temporary.iterdir())


def test_the_traces_outlive_a_failure(attach, temporary):
    attach(CONFIG).mishaps = dict.fromkeys(range(5, 50), "wrong result")
    with pytest.raises(hushsign.HushsignError) as failure:
        hushsign.tvla("sec-and", traces=100, gain=30, hardware=True)
    (store,) = temporary.glob("*/traces.zarr")
    assert str(store) in failure.value.__notes__[-1]
    assert read_store(store).labels.size == 3
