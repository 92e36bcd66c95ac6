"""What the wheel holds. tools/check-install.sh installs it and uses it."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGED = ("analysis", "capture", "cli", "firmware", "gadgets", "hushsign", "masking", "shuffle")


def sources():
    files = (path for folder in PACKAGED for path in (ROOT / folder).rglob("[!.]*"))
    files = (path for path in files if path.is_file() and "__pycache__" not in path.parts)
    return {f"hushsign/{str(path.relative_to(ROOT)).removeprefix('hushsign/')}" for path in files}


def build(kind, tree):
    script = f"from setuptools import build_meta; build_meta.build_{kind}('{kind}')"
    subprocess.run([sys.executable, "-c", script], cwd=tree, check=True, capture_output=True)
    [product] = (tree / kind).iterdir()
    return product


def wheel_contents(tree):
    with zipfile.ZipFile(build("wheel", tree)) as wheel:
        return {name for name in wheel.namelist() if ".dist-info/" not in name}


@pytest.fixture
def checkout(tmp_path):
    tree = tmp_path / "a checkout"
    for folder in PACKAGED:
        shutil.copytree(ROOT / folder, tree / folder)
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, tree)
    return tree


def test_the_wheel_holds_the_sources_and_nothing_from_earlier_builds(checkout):
    for leftover in ("build/lib/libhushsign.a", "build/lib/hushsign/masking/renamed.c"):
        (checkout / leftover).parent.mkdir(parents=True)
        (checkout / leftover).touch()
    assert wheel_contents(checkout) == sources()


def test_the_source_archive_gives_the_same_wheel(checkout, tmp_path):
    with tarfile.open(build("sdist", checkout)) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    [tree] = (tmp_path / "unpacked").iterdir()
    assert wheel_contents(tree) == sources()
