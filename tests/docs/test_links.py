import re
from urllib.parse import urlsplit

import pytest
from docs.manual import MARKDOWN, PAGES, ROOT, SOURCE_FOLDERS

CITING_FOLDERS = (*SOURCE_FOLDERS, "analysis", "capture", "cli", "hushsign", "notebooks")
CITING_SUFFIXES = {".c", ".h", ".html", ".ipynb", ".mk", ".py"}


def links(text):
    inline = (child for token in MARKDOWN.parse(text) for child in token.children or ())
    return [link for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]


def leads_somewhere(link, origin):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = origin.parent / address.path if address.path else origin
    if not address.fragment or not target.exists():
        return target.exists()
    return address.fragment in {token.attrGet("id") for token in MARKDOWN.parse(target.read_text())}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    assert [link for link in links(page.read_text()) if not leads_somewhere(link, page)] == []


@pytest.mark.parametrize("link", ["docs/missing.md", "docs/c-api.md#missing", "#missing"])
def test_a_broken_link_is_noticed(link):
    [found] = links(f"| Page |\n|---|\n| [text]({link}) |")
    assert not leads_somewhere(found, ROOT / "README.md")


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) <= {ROOT / link for link in links(readme.read_text())}


def test_code_and_notebooks_cite_pages_that_exist():
    files = (path for folder in CITING_FOLDERS for path in (ROOT / folder).rglob("*"))
    text = "".join(path.read_text() for path in files if path.suffix in CITING_SUFFIXES)
    cited = set(re.findall(r"docs/[a-z-]+\.md(?:#[a-z0-9-]+)?", text))
    assert cited
    assert [link for link in cited if not leads_somewhere(link, ROOT / "README.md")] == []


def test_the_c_api_page_names_what_the_headers_declare():
    page = (ROOT / "docs/c-api.md").read_text()
    headers = "".join(path.read_text() for path in ROOT.glob("firmware/include/*.h"))
    names = re.compile(r"\b(?:hushsign|crypto_sign)_\w+\b(?!\.h)")
    declared = set(re.findall(rf"({names.pattern})\(", headers))
    assert declared <= set(names.findall(page)) <= set(names.findall(headers))

    errors = re.findall(r"HUSHSIGN_ERROR_(\w+) = (-\d+)", headers)
    assert errors
    assert re.findall(r"^\| `(\w+)` \| (-\d+) \|", page, re.M) == errors
