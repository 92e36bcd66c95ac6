import pytest
from docs.manual import PAGES, ROOT, blocks
from docs.reader import Reader

NOT_RUN = "<!-- not run: too slow -->\n"


def fenced(language, text):
    return f"```{language}\n{text}\n```\n"


@pytest.fixture
def reader(run, monkeypatch):
    return Reader(run, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(reader, page):
    reader.follow(page.read_text(), page.name)


@pytest.mark.parametrize(
    "name", ["architecture", "benchmarks", "c-api", "hardware", "lab", "security"]
)
def test_a_main_page_has_an_example_that_runs(name):
    found = blocks((ROOT / "docs" / f"{name}.md").read_text(), name)
    running = {block.language for block in found if not block.markers.keys() & {"not run", "file"}}
    assert running & {"sh", "console", "python"}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (fenced("sh", "true\nfalse"), AssertionError),
        (fenced("sh", "true  # exit 1"), AssertionError),
        (fenced("sh", "hushsign verify --key none --in none --sig none"), AssertionError),
        (fenced("sh", "true || hushsign flash --hardware"), AssertionError),
        (fenced("console", "$ echo one two\none … three"), AssertionError),
        (fenced("python", "1 / 0"), ZeroDivisionError),
        (fenced("c", "int unused;"), pytest.fail.Exception),
        (NOT_RUN + fenced("sh", "true && hushsign sign --no-such-option"), AssertionError),
        (NOT_RUN + fenced("sh", "make nothing"), AssertionError),
        (NOT_RUN + fenced("sh", "python tools/missing.py"), AssertionError),
        (NOT_RUN + fenced("python", "hushsign.verify()"), TypeError),
        (NOT_RUN + fenced("python", "from hushsign import nothing"), ImportError),
        (NOT_RUN + "\nProse.\n", AssertionError),
    ],
)
def test_a_wrong_example_fails(reader, text, error):
    with pytest.raises(error):
        reader.follow(text, "page")
