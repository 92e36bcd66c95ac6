"""The FIPS 204 parameters, the layout of keys, and the widths that follow from them."""

from dataclasses import dataclass
from typing import NamedTuple

Q = 8_380_417
Q_BITS = 23
N = 256
T0_BITS, T1_BITS = 13, 10
SEED_BYTES = 32
# A public key is rho and t1. A private key is rho, K, tr, s1, s2 and t0.
RHO, K, TR = slice(0, 32), slice(32, 64), slice(64, 128)


class Sizes(NamedTuple):
    """Lengths in bytes of the FIPS 204 encodings of one parameter set."""

    public_key: int
    private_key: int
    signature: int
    t0: int
    secret: int
    """K, s1 and s2: the part of a private key that is kept as shares."""


def packed_bytes(bits: int) -> int:
    """The length of one polynomial with `bits` bits a coefficient."""
    return N * bits // 8


@dataclass(frozen=True)
class Parameters:
    """One parameter set; A has `rows` by `columns` entries."""

    set: int
    rows: int
    columns: int
    eta: int
    tau: int
    gamma1: int
    gamma2: int
    omega: int
    collision_bits: int
    """Lambda."""

    @property
    def beta(self) -> int:
        return self.tau * self.eta

    @property
    def eta_bits(self) -> int:
        return (2 * self.eta).bit_length()

    @property
    def z_bits(self) -> int:
        return self.gamma1.bit_length()

    @property
    def w0_bits(self) -> int:
        return (2 * self.gamma2).bit_length()

    @property
    def w1_bits(self) -> int:
        return ((Q - 1) // (2 * self.gamma2) - 1).bit_length()

    @property
    def challenge_parts(self) -> int:
        """In how many parts c*s is computed, so that each fits a byte."""
        return 1 + 2 * self.beta // 256

    @property
    def sizes(self) -> Sizes:
        s1_s2 = (self.columns + self.rows) * packed_bytes(self.eta_bits)
        t0, z = self.rows * packed_bytes(T0_BITS), self.columns * packed_bytes(self.z_bits)
        return Sizes(
            public_key=RHO.stop + self.rows * packed_bytes(T1_BITS),
            private_key=TR.stop + s1_s2 + t0,
            signature=self.collision_bits // 4 + z + self.omega + self.rows,
            t0=t0,
            secret=SEED_BYTES + s1_s2,
        )


PARAMETERS = {
    44: Parameters(44, 4, 4, 2, 39, 1 << 17, (Q - 1) // 88, 80, 128),
    65: Parameters(65, 6, 5, 4, 49, 1 << 19, (Q - 1) // 32, 55, 192),
    87: Parameters(87, 8, 7, 2, 60, 1 << 19, (Q - 1) // 32, 75, 256),
}
