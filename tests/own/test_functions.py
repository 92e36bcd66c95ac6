"""Users' own functions, and the HTML page."""

import base64
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import zarr

import hushsign
from hushsign import HushsignError, Masks, Shares

MANUAL = Path(__file__).parents[2] / "docs" / "own-material.md"
MARKUP = "<img src=x onerror=alert(1)>&amp;{{ 7 }}"
SOURCE = f"""#include <stdint.h>
uint16_t state[2];
const uint8_t table[256] = {{1, 2, 3}};
uint32_t stacked(int a, int b, int c, uint32_t x0, uint32_t x1) {{ return x0 ^ x1; }}
uint32_t first_share(const uint32_t *x) {{ return x[0]; }}
void global(void) {{ state[0] += state[1]; }} /* </td><script>{MARKUP} */
uint32_t look_up(const uint8_t *x) {{ return table[x[0]]; }}
void branch(volatile uint32_t *x) {{ while (x[0] & 1) x[0] >>= 1; }}
void overrun(uint32_t *x) {{ x[2] = 0; }}
"""

pytestmark = pytest.mark.usefixtures("run")


@pytest.fixture
def source(run):
    Path("my code.c").write_text(SOURCE)
    return "my code.c"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def lines(report):
    return {leak.sources[0].line for leak in report.leaks}


def test_the_manuals_example_finds_the_leaky_line_and_passes_the_clean_function():
    blocks = dict(re.findall(r"```(c|python)\n(.*?)```", MANUAL.read_text(), re.S))
    Path("refresh.c").write_text(blocks["c"])
    names = {}
    exec(blocks["python"], names)
    assert 5 in lines(names["report"])
    assert "refresh.c:5" in str(names["report"].leaks[0])
    assert "joins the shares first" in Page("refresh.html").text
    pairs = {"order": 2, "multivariate": True, "traces": 2000}
    assert hushsign.tvla_function("refresh.c", "refresh", names["arguments"], **pairs).leaks


def test_an_executable_with_shares_in_registers_on_the_stack_and_in_variables(source):
    command = "arm-none-eabi-gcc -mcpu=cortex-m3 -O2 -g -nostdlib -e stacked -o code.elf"
    subprocess.run([*command.split(), source], check=True)
    arguments = [1, 2, 3, Shares(by_value=True)]
    assert lines(hushsign.tvla_function("code.elf", "stacked", arguments, traces=600)) == {4}
    variables = {"state": Shares(bits=16, modulus=1 << 16)}
    report = hushsign.tvla_function("code.elf", "global", variables=variables, traces=600)
    assert lines(report) == {6}
    with pytest.raises(HushsignError, match="did you mean stacked"):
        hushsign.tvla_function("code.elf", "stack", arguments)


def test_one_share_leaks_only_when_it_is_the_only_one(source):
    assert not hushsign.tvla_function(source, "first_share", [Shares()], traces=600).leak_found
    assert hushsign.tvla_function(source, "first_share", [Shares(shares=1)], traces=600).leaks


def test_a_masked_look_up_fails_only_the_constant_time_check(source):
    report = hushsign.tvla_function(source, "look_up", [Shares(bits=8)], traces=600)
    assert (report.leaks, report.leak_found) == ((), True)
    assert "my code.c:7" in report.checks[0].detail


@pytest.mark.parametrize("modulus", [None, 3329, 1 << 32])
@pytest.mark.parametrize("interleaved", [False, True])
def test_shares_join_to_the_fixed_or_a_random_secret(modulus, interleaved):
    labels = np.arange(400, dtype=np.uint8) % 2
    argument = Shares(2, shares=3, fixed=[5, 3328], modulus=modulus, interleaved=interleaved)
    words = argument.draw(np.random.default_rng(0), labels).astype(np.int64)
    shared = words.reshape(-1, 2, 3) if interleaved else words.reshape(-1, 3, 2).swapaxes(1, 2)
    secret = shared.sum(axis=2) % modulus if modulus else np.bitwise_xor.reduce(shared, axis=2)
    assert (secret[::2] == [5, 3328]).all()
    assert min(np.unique(each).size for each in (secret[1::2, 0], *words[::2].T)) > 150


@pytest.mark.parametrize(
    ("symbol", "arguments", "options", "message"),
    [
        ("missing", [Shares()], {}, "missing"),
        ("table", [Shares()], {}, "no Thumb function"),
        ("first_share", [Masks()], {}, "nothing is secret"),
        ("first_share", [Shares(), "text"], {}, "argument 2 must be"),
        ("first_share", [0, Shares()], {}, r"no memory .*my code.c:5"),
        ("branch", [Shares()], {}, r"not constant-time.*my code.c:8"),
        ("overrun", [Shares()], {}, "wrote past the 8 bytes of argument 1"),
        ("global", [], {"variables": {"state": Shares()}}, "holds 4 bytes, not 8"),
        ("stacked", [1, 2, 3, Shares(), Masks(by_value=True)], {}, "never reads argument 4"),
        ("first_share", Shares(), {}, "must be a list"),
        ("first_share", [Shares(300, by_value=True)], {}, "must be 0 to 256"),
        ("first_share,--help", [Shares()], {}, "not the name of a function"),
        ("first_share", [Shares()], {"flags": "-Os"}, "must be a list"),
        ("first_share", [Shares()], {"cpu": "cortex-m0"}, "unsupported processor"),
        ("first_share", [Shares()], {"traces": 10}, "too few traces"),
    ],
)
def test_mistakes_are_named(source, symbol, arguments, options, message):
    with pytest.raises(HushsignError, match=message):
        hushsign.tvla_function(source, symbol, arguments, **options)


@pytest.mark.parametrize(
    "options",
    [
        *({"bits": bits} for bits in (12, 32.0)),
        *({"shares": shares} for shares in (0, "2", 1 << 15)),
        *({"modulus": modulus} for modulus in (1, 3329.0)),
        *({"fixed": fixed} for fixed in (-1, [1, 2], 1.5, None, b"a")),
    ],
)
def test_impossible_shares_are_refused(options):
    with pytest.raises(HushsignError):
        Shares(**options)


def test_the_page_stands_alone_and_keeps_text_as_text():
    name = f"{MARKUP}.c"
    Path(name).write_text(SOURCE)
    variables = {"state": Shares(bits=16, modulus=1 << 16, fixed=54321)}
    report = hushsign.tvla_function(name, "global", variables=variables, traces=2000)
    hushsign.write_report(report, "page.html", {MARKUP: MARKUP})
    page = Page("page.html")
    for text in ("Leak found", name, MARKUP * 2, SOURCE.splitlines()[5], "cortex-m4f"):
        assert text in page.text
    assert "54321" not in page.text
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in page.tags}
    (image,) = (attributes["src"] for _, attributes in page.tags if "src" in attributes)
    assert base64.b64decode(image.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")
    assert page.tags.count(("tr", {"class": "leaking"})) == 1


def test_a_store_gets_a_page_but_cannot_pull_other_files_into_it(run):
    run("capture sec-and --control no-masks --traces 400 --out store")
    assert run("tvla store --report page.html").status == 1
    report = hushsign.tvla("store")
    assert len(report.leaks) > 100
    places = {(source.file, source.line) for leak in report.leaks for source in leak.sources}
    assert Page("page.html").tags.count(("tr", {"class": "leaking"})) == len(places)
    assert "firmware sha256" in Page("page.html").text
    assert "already exists" in run("tvla store --report page.html").err
    assert "must end in .html" in run("tvla store --report page.txt").err

    Path("keys.h").write_text("private words")
    sites = zarr.open_group("store")["sites"]
    for name in ("keys.h", str(Path("keys.h").absolute())):
        places = dict.fromkeys(sites.attrs["instructions"], ("nop", "f", name, 1))
        sites.attrs["instructions"] = places
        assert run("tvla store --report page.html --force").status == 1
        assert name in Page("page.html").text
        assert "private words" not in Page("page.html").text
