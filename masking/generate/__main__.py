"""python -m masking.generate PART SHARES prints one assembly file."""

import sys

from . import chacha, gates, keccak_linear, keccak_toffoli

part, shares = sys.argv[1], int(sys.argv[2])
if part == "gates":
    gates.generate(shares)
elif part == "chacha":
    chacha.generate()
elif part == "linear":
    keccak_linear.generate()
elif part == "toffoli":
    keccak_toffoli.generate()
else:
    sys.exit(f"no such part: {part}")
