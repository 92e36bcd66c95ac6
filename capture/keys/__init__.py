"""ML-DSA keys, and the files that people keep them in."""

from hushsign.capture.keys.key import PrivateKey, PublicKey, load_private_key, load_public_key

__all__ = ["PrivateKey", "PublicKey", "load_private_key", "load_public_key"]
