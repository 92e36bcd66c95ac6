"""`make bench`, on its recorded figures and on one real measurement."""

import shlex

import pytest

from hushsign.cli.main import build_parser
from tools.benchmarks import __main__ as tool
from tools.benchmarks.page import PARTS
from tools.benchmarks.record import Record
from tools.benchmarks.runs import RUNS, Run
from tools.page import GeneratedPart


def scale(path, run, name, factor):
    """Change one recorded figure, and return its new value."""
    old = int(Record.read(path).figure(run, name))
    lines = path.read_text().splitlines(keepends=True)
    (index,) = (i for i, line in enumerate(lines) if line.startswith(f"{run.options},"))
    lines[index] = lines[index].replace(f",{old},", f",{round(old * factor)},", 1)
    path.write_text("".join(lines))
    return round(old * factor)


@pytest.fixture
def make_bench(docs, tmp_path, monkeypatch):
    """Runs the tool, whose measurements come out as the record has them now."""
    measured = Record.read(docs / "benchmarks.csv")
    monkeypatch.setattr(tool, "measure_all", dict)
    monkeypatch.setattr(tool, "save_details", lambda *_: None)
    monkeypatch.setattr(Record, "of", lambda *_: measured)
    monkeypatch.setattr(tool, "cost_table", lambda: "the boot's cost")
    monkeypatch.setattr(tool.nonce_counts, "table", lambda: "nonces counted")
    monkeypatch.setattr(tool.kernel_cycles, "kernel_table", lambda: "kernels timed")
    monkeypatch.setattr(tool.kernel_cycles, "product_table", lambda: "products timed")

    def run(*options):
        arguments = [docs / "benchmarks.md", tmp_path / "out", *options]
        monkeypatch.setattr("sys.argv", ["bench", *map(str, arguments)])
        return tool.main()

    return run


def test_the_page_says_what_the_record_holds(docs):
    record, page = Record.read(docs / "benchmarks.csv"), docs / "benchmarks.md"
    before = page.read_text()
    for name, write in PARTS.items():
        GeneratedPart(page, "bench", name).replace(write(record))
    assert page.read_text() == before


def test_each_row_starts_with_the_command_that_measures_it():
    parser = build_parser()
    for run in RUNS:
        args = parser.parse_args(shlex.split(run.options)[1:])
        assert {name: getattr(args, name) for name in Run._fields} == run._asdict() | {
            "shares": [run.shares]
        }


def test_a_measurement_has_the_recorded_columns_and_survives_the_file(docs):
    run, path = Run("plain", expanded_key=True), docs / "benchmarks.csv"
    recorded, measurement = Record.read(path), run.measure()
    Record.of({run: measurement}, "gcc").write(path)
    for column in path.read_text().partition("\n")[0].split(",")[:12]:
        assert recorded.text(run, column)
    assert Record.read(path).figure(run, "Mean signature") == measurement.mean_signature


def test_growth_above_two_percent_fails_unless_it_is_accepted(docs, make_bench, capsys):
    path, run = docs / "benchmarks.csv", Run("masked", 4, 87)  # a figure that no table shows
    original = path.read_text()
    scale(path, run, "Key generation", 1 / 1.019)
    assert make_bench() == 0
    assert path.read_text() == original
    assert "the boot's cost" in (docs / "secure-boot.md").read_text()

    old = scale(path, run, "Key generation", 1 / 1.021)
    assert make_bench() == 1
    assert f"{run.options}: Totals: Key generation grew from {old}" in capsys.readouterr().out
    assert path.read_text() != original
    assert make_bench("--update") == 0
    assert path.read_text() == original


def test_a_missed_target_is_named(docs):
    value = scale(docs / "benchmarks.csv", Run("hardened"), "Mean signature", 2)
    text = PARTS["the targets"](Record.read(docs / "benchmarks.csv"))
    assert f"`hardened`, mean signature: {value:,}, above 26,000,000" in text


def test_a_part_keeps_edits_made_meanwhile_and_needs_its_markers(tmp_path):
    page, markers = (
        tmp_path / "page.md",
        "<!-- make x writes from here -->\nold\n<!-- to here -->\n",
    )
    page.write_text(markers)
    part = GeneratedPart(page, "x")
    page.write_text(f"edited\n{markers}")
    part.replace("new")
    assert page.read_text() == "edited\n" + markers.replace("old", "\nnew\n")
    with pytest.raises(SystemExit, match="make y writes from here"):
        GeneratedPart(page, "y")
