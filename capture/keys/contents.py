"""Picks the wanted key out of a file's bytes, or says what the file holds instead."""

import re

from hushsign.capture.errors import InputError
from hushsign.capture.keys import asn1, raw
from hushsign.capture.keys.raw import Parts
from hushsign.capture.keys.text import Block, decode_text, find_blocks, is_text
from hushsign.capture.parameters import SEED_BYTES

MAX_FILE_BYTES = 1 << 20

_RAW = "raw"
_LONG_DER = b"\x30\x82"
_SSH = re.compile(r"^(ssh-|ecdsa-sha2-|sk-)\S+ AAAA|^---- BEGIN SSH2|^PuTTY-User-Key", re.M)
_DESCRIPTIONS = {
    "PRIVATE KEY": "a private key: keep it secret, and give its public key (hushsign pubkey)",
    "SEED": f"{SEED_BYTES} bytes: a private key's seed, or a key of another algorithm",
    "PUBLIC KEY": "a public key, which cannot sign",
    "CERTIFICATE": "a certificate, which holds only a public key",
    "ENCRYPTED PRIVATE KEY": "an encrypted private key: decrypt it with openssl pkey",
    "PKCS12": "an encrypted PKCS#12 file: unpack it with openssl pkcs12 -noenc",
    "TRUSTED CERTIFICATE": "a certificate with trust settings: drop them with openssl x509",
    "PKCS7": "a PKCS#7 file: extract its certificates with openssl pkcs7 -print_certs",
    "CERTIFICATE REQUEST": "a certificate request: extract its key with openssl req -pubkey",
}


def find_private(data: bytes) -> Parts:
    blocks = _labelled_blocks(data)
    if encodings := _select(blocks, _RAW):
        parts = raw.decode(encodings)
        if not parts.is_private:
            raise _instead("private", "PUBLIC KEY")
        return parts
    return asn1.decode_private(_only("private", _select(blocks, "PRIVATE KEY"), blocks))


def find_public(data: bytes) -> Parts:
    """Of a chain of certificates, in any order, this takes the leaf."""
    blocks = _labelled_blocks(data)
    if encodings := _select(blocks, _RAW):
        parts = raw.decode(encodings)
        if parts.public is None:
            raise _instead("public", "PRIVATE KEY" if parts.expanded else "SEED")
        return parts
    infos = _select(blocks, "PUBLIC KEY") + asn1.leaf_keys(_select(blocks, "CERTIFICATE"))
    return asn1.decode_public(_only("public", infos, blocks))


def _labelled_blocks(data: bytes) -> list[Block]:
    """Give each block a PEM label or `_RAW`."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"a key file holds at most {MAX_FILE_BYTES:,} bytes")
    # Text inside a DER certificate must not pass for the file's key.
    text = "" if data.startswith(_LONG_DER) else decode_text(data)
    blocks = find_blocks(text)
    if not blocks and is_text(data):
        if _SSH.search(text):
            raise InputError("found an SSH key, which is not ML-DSA")
        raise InputError(
            "found text with no key in PEM, hex or base64" if text.strip() else "the file is empty"
        )
    return [_label(block) for block in blocks or [Block(_RAW, data)]]


def _label(block: Block) -> Block:
    if block.spelling not in (_RAW, "hex", "base64"):
        return block
    # A certificate may have the length of a raw key. Only a seed may look like DER by chance.
    label = None if len(block.data) == SEED_BYTES else asn1.label_of(block.data)
    return Block(label or _RAW, block.data)


def _select(blocks: list[Block], label: str) -> list[bytes]:
    return [block.data for block in blocks if block.spelling == label]


def _only(kind: str, candidates: list[bytes], blocks: list[Block]) -> bytes:
    if (count := len(set(candidates))) > 1:
        raise InputError(f"found {count} {kind} keys: put the one to use in a file of its own")
    if not candidates:
        labels = [block.spelling for block in blocks]
        raise _instead(kind, next((label for label in labels if kind.upper() in label), labels[0]))
    return candidates[0]


def _instead(kind: str, label: str) -> InputError:
    return InputError(f"expected an ML-DSA {kind} key, found {_DESCRIPTIONS.get(label, label)}")
