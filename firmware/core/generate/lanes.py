"""Where Keccak's steps move the words of a bit-interleaved state."""

from itertools import product

Position = tuple[int, int, int]  # x, y, and the half: 0 for the even bits
Column = tuple[int, int]  # x and the half

POSITIONS: list[Position] = [(x, y, h) for y, x, h in product(range(5), range(5), range(2))]
COLUMNS: list[Column] = [(x, h) for h, x in product(range(2), range(5))]


def _rho_offsets() -> dict[tuple[int, int], int]:
    """FIPS 202 algorithm 2."""
    offsets, (x, y) = {(0, 0): 0}, (1, 0)
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


RHO = _rho_offsets()


def rho_pi_source(x: int, y: int, half: int) -> tuple[Position, int]:
    """Where a word of chi's input comes from, and how far it is rotated left on the way."""
    lane = ((x + 3 * y) % 5, x)
    offset = RHO[lane]
    return (*lane, half ^ offset % 2), (offset + 1 - half) // 2


def effect_sources(x: int, half: int) -> tuple[Column, Column]:
    """The parities in theta's D[x] = C[x - 1] ^ (C[x + 1] <<< 1). For the even half, the second
    is also rotated left by one."""
    return ((x - 1) % 5, half), ((x + 1) % 5, 1 - half)
