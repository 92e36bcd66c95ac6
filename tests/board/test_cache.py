"""The build cache, shared, damaged and in awkward places, and the tools that fill it."""

import ctypes
import errno
import os
import platform
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from dilithium_py.ml_dsa import ML_DSA_44

import hushsign
from hushsign.capture import build, toolchain
from hushsign.capture.cache import cache_directory, cached, digest
from hushsign.capture.config import Config
from hushsign.capture.errors import BuildError
from hushsign.capture.native_build import build_native
from hushsign.capture.sources import SOURCE_ROOT

AWKWARD = 'it\'s "my" $(HOME) #1, 100%=é'
KEY = digest(["key"])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSHSIGN_CACHE", str(tmp_path / f"cache {AWKWARD}"))
    return cache_directory()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Puts a shell script in front of a real tool, which the script finds in $real."""
    folder, path = tmp_path / "tools", os.environ["PATH"]
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{path}")

    def wrap(tool, script):
        (folder / tool).write_text(f"#!/bin/sh\nreal='{shutil.which(tool, path=path)}'\n{script}\n")
        (folder / tool).chmod(0o755)
        toolchain.compiler_macros.cache_clear()

    yield wrap
    toolchain.compiler_macros.cache_clear()


def write_whole(folder):
    (folder / "inner").mkdir()
    (folder / "inner/product").write_text("whole")


def fetch(produce=write_whole, key=KEY, **options):
    return (cached("kind", key, produce, **options) / "inner/product").read_text()


def never(_):
    raise AssertionError("the entry was made again")


def age(entry, hours):
    os.utime(entry, (time.time() - 3600 * hours,) * 2)


def test_concurrent_callers_produce_once_and_a_failure_leaves_nothing(cache):
    produced = []

    def fail(folder):
        write_whole(folder)
        raise BuildError("failed")

    def produce(folder):
        produced.append(folder)
        time.sleep(0.1)
        write_whole(folder)

    with pytest.raises(BuildError):
        fetch(fail)
    assert not list(cache.rglob("product"))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch, [produce] * 4)) == {"whole"}
    assert len(produced) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / "inner/product").write_text("whale"),
        lambda entry: (entry / "inner/product").write_text(""),
        lambda entry: shutil.rmtree(entry / "inner"),
        lambda entry: (entry / "checksums.json").write_bytes(bytes(64)),
        lambda entry: (entry / "checksums.json").unlink(),
        lambda entry: shutil.rmtree(entry.parent.parent),
    ],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    damage(cached("kind", KEY, write_whole))
    assert fetch() == fetch(never) == "whole"


def test_a_file_put_beside_a_product_is_left_alone(cache):
    notes = cached("kind", KEY, write_whole) / "notes"
    notes.touch()
    assert fetch(never) == "whole"
    assert notes.exists()


@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES, errno.ENOSPC])
def test_a_cache_that_cannot_be_written_serves_what_it_has(cache, monkeypatch, number):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    fetch()
    with monkeypatch.context() as patch:  # File modes would not stop root.
        for name in ("open", "mkdir", "utime"):
            patch.setattr(os, name, refuse)
        assert fetch(never) == "whole"
        with pytest.raises(BuildError, match=f"{os.strerror(number)}; HUSHSIGN_CACHE"):
            fetch(key=digest(["another"]))


def test_a_killed_producer_leaves_nothing_that_is_taken_or_kept(cache):
    script = f"""
import os, signal
from hushsign.capture.cache import cached
def produce(folder):
    (folder / "half").touch()
    os.kill(os.getpid(), signal.SIGKILL)
cached("kind", "{KEY}", produce)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    assert list(cache.rglob("half"))
    fetch(key=digest(["another"]))
    assert not list(cache.rglob("half"))
    assert fetch() == "whole"


def test_the_cache_keeps_what_is_recent_and_what_is_not_its_own(cache):
    def entry(number, idle_hours):
        folder = cached("kind", digest([str(number)]), write_whole, keep=3)
        age(folder, idle_hours)
        return folder

    entries = [entry(number, 10 - number) for number in range(3)]
    foreign = entries[0].with_name("notes")
    foreign.mkdir()
    age(foreign, 100)
    entry(0, 2)
    entry(3, 0)
    assert [folder.exists() for folder in entries] == [True, False, True]
    in_use = [entry(number, 0) for number in range(4, 9)]
    assert not any(folder.exists() for folder in entries)
    assert all(folder.exists() for folder in [*in_use, foreign])
    assert len(list(cache.rglob("*.lock"))) == len(in_use) + 1


def test_pruning_spares_a_build_under_way_however_long_it_takes(cache):
    started, pruned = Event(), Event()

    def produce(folder):
        write_whole(folder)
        for path in folder.parent.parent.iterdir():
            age(path, 100)
        started.set()
        pruned.wait(60)

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fetch, produce)
        started.wait(60)
        fetch(key=digest(["another"]), keep=1)
        pruned.set()
        assert slow.result() == "whole"


def test_commands_share_a_cold_cache_in_awkward_places_and_leave_no_key(cache, tmp_path):
    """Sources, interpreter, cache, temporary and working folders all have awkward names."""
    home = tmp_path / AWKWARD
    package = home / "site/hushsign"
    shutil.copytree(Path(hushsign.__file__).parent, package)
    for folder in ("analysis", "capture", "cli", "firmware", "gadgets", "masking", "shuffle"):
        shutil.copytree(SOURCE_ROOT / folder, package / folder, dirs_exist_ok=True)
    (home / "python").symlink_to(sys.prefix)
    (home / "tmp").mkdir()
    python = home / "python" / Path(sys.executable).relative_to(sys.prefix)
    environment = os.environ | {"PYTHONPATH": str(home / "site"), "TMPDIR": str(home / "tmp")}
    script = """
import sys, hushsign
from hushsign.capture.sources import SOURCE_ROOT
assert "$(HOME)" in str(SOURCE_ROOT) and "$(HOME)" in sys.executable
target = {"profile": "plain", "memory": "small", "board": sys.argv[1]}
key = hushsign.keygen(44, seed=bytes(range(32)), **target)
print(hushsign.sign(key, b"", deterministic=True, **target).hex())
"""

    def sign_at_once(*boards):
        options = {"cwd": home, "env": environment, "stdout": subprocess.PIPE, "text": True}
        jobs = [subprocess.Popen([python, "-c", script, board], **options) for board in boards]
        return [job.communicate()[0].strip() for job in jobs]

    private_key = ML_DSA_44.key_derive(bytes(range(32)))[1]
    expected = ML_DSA_44.sign(private_key, b"", deterministic=True).hex()
    assert sign_at_once("stm32f4", "stm32f4", "stm32l4") == [expected] * 3
    counts = {kind.name: len(list(kind.glob("*/"))) for kind in cache.iterdir()}
    assert counts == {"layout": 2, "objects": 1, "target": 2, "timing": 2, "native": 1}

    # A damaged image is linked again, and to the same bytes.
    image = next(cache.glob("target/*/target.elf"))
    content = image.read_bytes()
    image.write_bytes(content[: len(content) // 2])
    assert sign_at_once("stm32f4", "stm32l4") == [expected] * 2
    assert image.read_bytes() == content

    files = [*cache.rglob("*"), *home.glob("tmp/**/*")]
    left = b"".join(file.read_bytes() for file in files if file.is_file())
    secrets = [private_key[start : start + 16] for start in (32, 128, 512)]
    assert content in left
    assert not any(secret in left or secret.hex().encode() in left for secret in secrets)


def test_a_native_helper_follows_its_header(cache, tmp_path):
    source = tmp_path / "helper.c"
    source.write_text('#include "value.h"\nint value(void) { return VALUE; }\n')
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert ctypes.CDLL(str(build_native("helper", [source]))).value() == value


def test_machines_that_share_a_cache_get_helpers_for_their_own_processors(cache, tmp_path, tools):
    source = tmp_path / "helper.c"
    source.write_text("int feature(void) { return FEATURE; }\n")
    for feature in (1, 2, 1):
        tools("cc", f'case "$*" in *-march=native*) f=-DFEATURE={feature};; esac; "$real" $f "$@"')
        library = build_native("helper", [source], ["-march=native"])
        assert ctypes.CDLL(str(library)).feature() == feature
    assert len(list(cache.rglob("*.so"))) == 2


@pytest.mark.parametrize(
    ("system", "release", "command"),
    [
        ("linux", {"ID": "ubuntu", "ID_LIKE": "debian"}, "run: sudo apt-get install gcc-arm-none"),
        ("linux", {"ID": "fedora"}, "run: sudo dnf install arm-none-eabi-gcc-cs"),
        ("linux", {"ID": "manjaro", "ID_LIKE": "arch"}, "run: sudo pacman -S arm-none-eabi-gcc"),
        ("linux", {"ID": "nixos"}, "on Debian, the command is: sudo apt-get"),
        ("darwin", {"ID": ""}, "run: brew install --cask gcc-arm-embedded"),
    ],
)
def test_a_missing_compiler_gives_this_systems_command(monkeypatch, system, release, command):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    toolchain.compiler_macros.cache_clear()
    with pytest.raises(BuildError, match=f"^arm-none-eabi-gcc is not installed; {command}"):
        build.build_firmware(Config())


def test_a_missing_make_host_compiler_or_newlib_gives_the_command(cache, tools, monkeypatch):
    tools(toolchain.CROSS_COMPILER, '"$real" -nostdinc "$@"')
    with pytest.raises(BuildError, match=r"gcc has no C library; .*(newlib|gcc-arm-embedded)"):
        build.build_firmware(Config())
    with pytest.raises(BuildError, match="gcc has no C library"):
        toolchain.run_tool([toolchain.CROSS_COMPILER, "users.c"], Path(), "users.c")

    tools(toolchain.CROSS_COMPILER, '"$real" "$@"')
    toolchain.compiler_macros(toolchain.CROSS_COMPILER)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(BuildError, match=r"^make is not installed; .*(make|xcode-select)"):
        build.build_firmware(Config())
    with pytest.raises(BuildError, match=r"^cc is not installed; .*(essential|gcc|xcode-select)"):
        build_native("helper", [])


def test_a_link_error_names_the_linkers_complaint(tmp_path):
    (tmp_path / "twice.c").write_text("int twice = 1;\n")
    command = [toolchain.CROSS_COMPILER, "-nostdlib", "-e", "twice", "twice.c", "twice.c"]
    with pytest.raises(BuildError, match=r"^cannot build it: .*multiple definition of `twice'"):
        toolchain.run_tool(command, tmp_path, "it")
