import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGED = ("analysis", "capture", "cli", "firmware", "gadgets", "hushsign", "masking", "shuffle")


def sources(folder):
    files = (path for path in (ROOT / folder).rglob("[!.]*") if path.is_file())
    return [path for path in files if "__pycache__" not in path.parts]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, built from a copy of the tree and unpacked outside it."""
    tree, site = tmp_path_factory.mktemp("tree"), tmp_path_factory.mktemp("site packages")
    for folder in PACKAGED:
        shutil.copytree(ROOT / folder, tree / folder)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tree)
    script = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", script], cwd=tree, check=True, capture_output=True)
    with zipfile.ZipFile(next(tree.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_the_wheel_has_one_name_and_every_source(installed):
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {
        "hushsign"
    }
    for folder in PACKAGED:
        top = installed if folder == "hushsign" else installed / "hushsign"
        missing = [path for path in sources(folder) if not (top / path.relative_to(ROOT)).exists()]
        assert missing == []


def test_the_wheel_signs_without_the_checkout(installed, tmp_path):
    script = (
        "import hushsign; from hushsign.capture.build import SOURCE_ROOT; key = hushsign.keygen();"
        "print(SOURCE_ROOT, hushsign.verify(key.public_key, b'', hushsign.sign(key, b'')))"
    )
    # -S skips the .pth file of the editable install.
    path = os.pathsep.join([str(installed), sysconfig.get_path("purelib")])
    environment = os.environ | {"PYTHONPATH": path, "HUSHSIGN_CACHE": str(tmp_path / "a cache")}
    output = subprocess.check_output(
        [sys.executable, "-S", "-B", "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert output == f"{installed.resolve() / 'hushsign'} True\n"


@pytest.mark.parametrize(("half", "other"), [("analysis", "capture"), ("capture", "analysis")])
def test_neither_half_of_the_lab_imports_the_other(half, other):
    imported = {
        f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
        for path in (ROOT / half).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert any(name.startswith(f"hushsign.{half}.") for name in imported)
    assert [name for name in imported if name.startswith(f"hushsign.{other}")] == []
