"""The FIPS 204 parameters, and the widths that the masked firmware derives from them."""

from dataclasses import dataclass

Q = 8_380_417
Q_BITS = 23
N = 256
SEED_BYTES = 32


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


PARAMETERS = {
    44: Parameters(44, 4, 4, 2, 39, 1 << 17, (Q - 1) // 88),
    65: Parameters(65, 6, 5, 4, 49, 1 << 19, (Q - 1) // 32),
    87: Parameters(87, 8, 7, 2, 60, 1 << 19, (Q - 1) // 32),
}
