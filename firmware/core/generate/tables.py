"""Print the named constant tables as C: generate/tables.py keccak portable-ntt m4-ntt."""

import sys

Q = 8380417
ZETA = 1753  # FIPS 204's 512th root of unity
MONTGOMERY = 2**32
# The inverse NTT divides by 256 and cancels the 2^-32 that a product leaves.
INVERSE_SCALE = MONTGOMERY * pow(256, -1, Q)
# The M4 kernels take two layers at a time. Group k uses zetas k, 2k and 2k + 1.
PASSES = [range(4**depth, 2 * 4**depth) for depth in range(4)]

Tables = dict[str, list[int]]


def zeta(index: int, power: int = 1) -> int:
    """A power of FIPS 204's zetas[index]."""
    return pow(ZETA, power * int(f"{index:08b}"[::-1], 2), Q)


def centred(value: int) -> int:
    """The representative mod q nearest zero."""
    return (value + Q // 2) % Q - Q // 2


def montgomery(value: int) -> int:
    """The factor whose Montgomery product multiplies by value."""
    return centred(value * MONTGOMERY)


def barrett_quotient(value: int) -> int:
    """The centred value times 2^32 / q, rounded."""
    return (centred(value) * 2**32 + Q // 2) // Q


def keccak_tables() -> Tables:
    """Round constants from FIPS 202's LFSR, as even and odd bits."""
    words = []
    register = 1
    for _ in range(24):
        halves = [0, 0]
        for exponent in range(7):
            position, half = divmod(2**exponent - 1, 2)
            halves[half] |= (register & 1) << position
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
        words += halves
    return {"uint32_t hs_keccak_round_constants": words}


def portable_ntt_tables() -> Tables:
    """Tables for portable/ntt.c."""
    return {
        "int32_t hs_zetas": [montgomery(zeta(index)) for index in range(256)],
        "int32_t hs_inverse_ntt_scale": [montgomery(INVERSE_SCALE)],
    }


def m4_ntt_tables() -> Tables:
    """Tables for m4/ntt.S, in the order it reads them."""
    forward = []
    for groups in PASSES:
        for k in groups:
            for index in (k, 2 * k, 2 * k + 1):
                twiddle = centred(-zeta(index))
                forward += [twiddle, barrett_quotient(twiddle)]
    inverse = []
    for groups in reversed(PASSES):
        for k in groups:
            outer, left, right = (zeta(index, -1) for index in (k, 2 * k, 2 * k + 1))
            scale = INVERSE_SCALE if k == 1 else 1
            factors = (outer, left, right, left * outer, -right * outer)
            inverse += [montgomery(factor * scale) for factor in factors]
    inverse.append(barrett_quotient(INVERSE_SCALE))
    return {"int32_t hs_ntt_twiddles": forward, "int32_t hs_inverse_ntt_twiddles": inverse}


def main() -> None:
    """Print the tables that the arguments name."""
    makers = {"keccak": keccak_tables, "portable-ntt": portable_ntt_tables, "m4-ntt": m4_ntt_tables}
    lines = ["/* Written by generate/tables.py. */", "#include <stdint.h>"]
    for name in sys.argv[1:]:
        for declaration, values in makers[name]().items():
            lines.append(f"const {declaration}[] = {{{', '.join(map(str, values))}}};")
    sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
