"""A private key is never readable by others, replaced unasked, or shown."""

import base64
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

import hushsign
from hushsign.files import output_file

SEED = bytes(range(100, 196, 3))
KEY = hushsign.PrivateKey(65, SEED, ML_DSA_65.key_derive(SEED)[1])
PEM = KEY.to_pem().decode()
KEYGEN = "keygen --out key.pem --pub pub.pem --profile plain"
SPELLED = [SEED.hex(), SEED.hex(" "), SEED.hex(":"), base64.b64encode(SEED).decode(), PEM]


def shows_secret(data):
    """Whether the seed, K or the start of s1 is there, in any common spelling."""
    spellings = [PEM.splitlines()[1][-20:].encode()]
    for secret in SEED[:12], KEY.expanded[32:44], KEY.expanded[128:140]:
        texts = [secret.hex(), secret.hex(" "), secret.hex(":"), repr(secret)[2:-1]]
        spellings += [secret, base64.b64encode(secret), *map(str.encode, texts)]
    return any(spelling in data for spelling in spellings)


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_the_search_for_secrets_finds_them():
    assert all(map(shows_secret, [SEED, KEY.expanded, *map(str.encode, SPELLED)]))
    assert not shows_secret(KEY.public_key.raw)


def test_the_file_is_private_before_its_first_byte_whatever_the_umask(tmp_path):
    umask = os.umask(0)
    try:
        with output_file(tmp_path / "key", overwrite=False, private=True):
            assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
    finally:
        os.umask(umask)
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "appear", [lambda path: path.write_bytes(b"theirs"), lambda path: path.symlink_to("other")]
)
def test_a_file_that_appears_at_the_last_moment_is_kept(run, monkeypatch, appear):
    Path("other").write_bytes(b"theirs")
    monkeypatch.setattr(os, "fsync", lambda _: appear(Path("key.pem")))
    result = run(KEYGEN)
    assert (result.status, folder()) == (2, {"key.pem": b"theirs", "other": b"theirs"})
    assert "key.pem: already exists" in result.err


def test_a_dangling_link_is_not_followed_unasked(run):
    Path("key.pem").symlink_to("elsewhere")
    assert "already exists" in run(KEYGEN).err
    assert not Path("elsewhere").exists()


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    "line", [f"{KEYGEN} --pub link", "sign --key key.pem --in message --out link"]
)
def test_even_force_does_not_write_through_another_name_of_the_key(run, link, line):
    Path("key.pem").write_text(PEM)
    Path("message").touch()
    link(Path("link"), "key.pem")
    before = folder()
    assert "name the same file" in run(line, "--force").err
    assert folder() == before


def test_force_makes_a_new_private_file_that_old_readers_cannot_see(run):
    Path("key.pem").write_bytes(b"old")
    Path("key.pem").chmod(0o644)
    Path("link").hardlink_to("key.pem")
    assert run(KEYGEN, "--force").status == 0
    assert Path("key.pem").stat().st_mode & 0o777 == 0o600
    assert (folder()["link"], hushsign.load_private_key("key.pem").set) == (b"old", 65)


def test_a_full_disk_leaves_the_old_files(run, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    Path("key.pem").write_text(PEM)
    Path("pub.pem").write_bytes(KEY.public_key.to_pem())
    before = folder()
    monkeypatch.setattr(os, "fsync", fail)
    result = run(KEYGEN, "--force")
    assert (result.status, folder()) == (2, before)
    assert "key.pem: No space left" in result.err


@pytest.mark.parametrize("typed", [*SPELLED, KEY.expanded.hex()], ids=range(len(SPELLED) + 1))
@pytest.mark.parametrize(
    "line",
    ["sign --in - --out sig --force --key", f"{KEYGEN} --sed", f"{KEYGEN} --set", ""],
    ids=["for a file name", "after a typo", "for a number", "for a command"],
)
def test_a_key_typed_in_the_wrong_place_is_not_echoed(run, line, typed):
    Path("sig").touch()
    result = run(line, typed)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert not shows_secret(result.err.encode())


@pytest.mark.parametrize("typed", [SEED, bytearray(SEED), KEY.expanded, *SPELLED], ids=len)
@pytest.mark.parametrize("call", [hushsign.keygen, hushsign.PrivateKey, hushsign.faults])
def test_a_key_passed_as_the_wrong_argument_is_not_quoted(call, typed):
    with pytest.raises(hushsign.HushsignError) as refusal:
        call(typed)
    assert not shows_secret(str(refusal.value).encode())


def test_no_secret_reaches_the_output_a_log_or_the_cache(run, caplog, tmp_path, monkeypatch):
    monkeypatch.setenv("HUSHSIGN_CACHE", str(tmp_path / "cache"))  # other tests write to theirs
    caplog.set_level(logging.DEBUG)
    Path("message").touch()
    Path("raw").write_bytes(KEY.expanded)
    # `plain` sends the key whole, so that it would be recognised wherever a frame is kept.
    results = [run(KEYGEN, "--seed", SEED.hex(), "--json")]
    for name in "key.pem", "raw":
        results += [run(f"sign --key {name} --in message --out {name}.sig --profile plain --json")]
    assert [result.status for result in results] == [0, 0, 0]
    assert not shows_secret(f"{results} {caplog.text} {KEY!r}".encode())
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert "target.elf" in {path.name for path in written}
    assert {path.name for path in written if shows_secret(path.read_bytes())} == {"key.pem", "raw"}


def test_signing_leaves_nothing_in_the_temporary_folder(run):
    Path("key.pem").write_text(PEM)
    Path("tmp").mkdir()
    line = "sign --key key.pem --mu {} --out sig --profile plain".format("00" * 64)
    command = [Path(sys.executable).with_name("hushsign"), *line.split()]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(Path("tmp").resolve())}, check=True)
    assert not list(Path("tmp").iterdir())


def test_python_saves_a_key_as_the_command_does(tmp_path):
    first, second = (hushsign.PrivateKey(44, bytes([byte]) * 32) for byte in (1, 2))
    path = tmp_path / "key.pem"
    hushsign.save_private_key(first, str(path))
    with pytest.raises(FileExistsError, match="overwrite=True"):
        hushsign.save_private_key(second, path)
    assert hushsign.load_private_key(path) == first

    path.chmod(0o644)
    hushsign.save_private_key(second, path, overwrite=True)
    assert (hushsign.load_private_key(path), path.stat().st_mode & 0o777) == (second, 0o600)
    with pytest.raises(hushsign.HushsignError, match="expected a PrivateKey, not PublicKey"):
        hushsign.save_private_key(first.public_key, tmp_path / "public.pem")


def test_pubkey_derives_the_public_key_and_never_replaces_the_private_one(run):
    Path("key.hex").write_text(SEED.hex())
    assert "--set" in run("pubkey --key key.hex --out pub.pem").err
    assert run("pubkey --key key.hex --set 65 --out pub.pem").status == 0
    assert hushsign.load_public_key("pub.pem").raw == ML_DSA_65.key_derive(SEED)[0]

    before = folder()
    assert "already exists" in run("pubkey --key key.hex --set 44 --out pub.pem").err
    assert "same file" in run("pubkey --key key.hex --set 65 --out key.hex --force").err
    assert folder() == before
