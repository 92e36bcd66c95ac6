"""Masked ML-DSA for the Cortex-M4, with a lab that tests it for leakage.

>>> key = hushsign.keygen(65)
>>> signature = hushsign.sign(key, b"message", shares=3)
>>> hushsign.verify(key.public_key, b"message", signature)
True
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, to keep the command quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
