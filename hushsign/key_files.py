"""Writes a private key as safely as `hushsign keygen` does."""

from os import PathLike

from hushsign.capture.errors import InputError
from hushsign.capture.keys import PrivateKey
from hushsign.capture.validation import require_path
from hushsign.files import output_file


def save_private_key(
    key: PrivateKey, path: str | PathLike[str], *, overwrite: bool = False
) -> None:
    """Write PKCS#8 PEM with mode 0600. An existing file is replaced only with `overwrite`."""
    if not isinstance(key, PrivateKey):
        raise InputError(f"expected a PrivateKey, not {type(key).__name__}")
    with output_file(require_path("the key file", path), overwrite=overwrite, private=True) as file:
        file.write(key.to_pem())
