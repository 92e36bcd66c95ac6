"""Published cycle counts to compare with."""

from typing import NamedTuple

from hushsign.analysis.cycles.steps import OTHER

SOURCE = (
    'Azouaoui et al., "Leveling Dilithium against Leakage", Tables 2 and 4: deterministic '
    "Dilithium level 3 with software Keccak, on an STM32L4R5 whose RNG gives a word every 53 "
    "cycles; for direct nonces, the randomized signer of Table 3"
)


class SmallCosts(NamedTuple):
    """Bytes of RAM, inputs and outputs aside, and mean cycles. All include hashing a message."""

    sign_ram: int
    verify_ram: int
    sign: int
    verify: int


# pqm4's benchmarks.csv for its small-stack implementation.
M4FSTACK = {
    44: SmallCosts(5_080, 2_712, 12_134_000, 3_240_000),
    65: SmallCosts(6_616, 2_712, 24_422_000, 5_730_000),
    87: SmallCosts(8_144, 2_712, 33_358_000, 9_910_000),
}

_SET = 65
_SHARES = (2, 4, 6, 8)
# Thousands of cycles at each share count, under the paper's names.
_MASKED = {
    "sign": (24_986.8, 70_708.4, 131_252.0, 201_737.5),
    "NTT(s)": (185.4, 370.8, 556.2, 741.6),
    "ExpandA": (2_160.8, 2_160.8, 2_160.8, 2_160.8),
    "H(K||mu)": (367.0, 1_094.5, 2_006.2, 3_237.9),
    "ExpandMask": (12_860.2, 37_913.5, 69_920.0, 110_770.7),
    "Ay": (382.2, 764.4, 1_146.6, 1_528.7),
    "Decompose": (2_971.8, 9_443.7, 18_475.8, 27_724.9),
    "y + s1 c": (174.9, 349.8, 524.5, 699.5),
    "w0 - s2 c": (209.9, 419.6, 629.4, 839.3),
    "reject": (4_826.7, 16_522.9, 33_062.4, 50_462.1),
    "umsk": (372.8, 1_174.7, 2_258.1, 3_041.5),
}
_LEVELED = {
    "sign": (10_548.1, 11_892.0, 13_431.8, 15_261.0),
    "NTT(s)": (185.4, 370.7, 556.3, 741.6),
    "ExpandA": (2_160.8, 2_160.8, 2_160.8, 2_160.8),
    "H(K||mu)": (367.2, 1_094.9, 2_006.8, 3_238.6),
    "ExpandMask": (3_793.3, 3_794.4, 3_793.0, 3_792.5),
    "Ay": (2_459.8, 2_459.8, 2_459.8, 2_459.7),
    "Decompose": (134.7, 134.8, 134.8, 134.8),
    "y + s1 c": (238.3, 387.4, 536.5, 685.5),
    "w0 - s2 c": (398.3, 584.5, 770.7, 956.7),
    "reject": (216.3, 216.2, 216.2, 216.2),
    "umsk": (119.2, 195.3, 285.4, 344.6),
}
_MASKED_DIRECT = {
    "sign": (15_375.7, 42_050.6, 78_880.8, 117_273.8),
    "NTT(s)": (185.4, 370.7, 556.2, 741.7),
    "ExpandA": (2_160.8, 2_160.8, 2_160.7, 2_160.7),
    "H(K||mu)": (0.0, 0.0, 0.0, 0.0),
    "ExpandMask": (3_594.3, 10_342.5, 19_555.1, 29_547.5),
    "Ay": (382.3, 764.4, 1_146.6, 1_528.8),
    "Decompose": (2_977.9, 9_445.6, 18_475.4, 27_724.6),
    "y + s1 c": (174.9, 349.7, 524.6, 699.5),
    "w0 - s2 c": (210.0, 419.7, 629.5, 839.4),
    "reject": (4_841.9, 16_528.4, 33_062.2, 50_457.0),
    "umsk": (372.7, 1_174.5, 2_257.7, 3_041.3),
}
_LEVELED_DIRECT = {
    "sign": (6_459.2, 7_074.4, 7_703.7, 8_301.9),
    "NTT(s)": (185.4, 370.7, 556.2, 741.6),
    "ExpandA": (2_160.7, 2_160.7, 2_160.7, 2_160.7),
    "H(K||mu)": (0.0, 0.0, 0.0, 0.0),
    "ExpandMask": (72.1, 72.1, 72.1, 72.1),
    "Ay": (2_459.5, 2_459.5, 2_459.5, 2_459.6),
    "Decompose": (134.6, 134.7, 134.7, 134.7),
    "y + s1 c": (238.2, 387.2, 536.3, 685.4),
    "w0 - s2 c": (398.2, 584.2, 770.3, 956.5),
    "reject": (216.1, 216.1, 216.1, 216.1),
    "umsk": (119.2, 195.2, 285.3, 344.5),
}
# The paper has no hardened signer; the fully masked one is the nearest.
_TABLES = {
    "fips": {"hardened": _MASKED, "masked": _MASKED, "leveled": _LEVELED},
    "direct": {"masked": _MASKED_DIRECT, "leveled": _LEVELED_DIRECT},
}
_ROWS = {
    "Key preparation": ["NTT(s)"],
    "ExpandA": ["ExpandA"],
    "H(K, rnd, mu)": ["H(K||mu)"],
    "ExpandMask": ["ExpandMask"],
    "Ay": ["Ay"],
    "Decompose": ["Decompose"],
    "z, r0, norm checks": ["y + s1 c", "w0 - s2 c", "reject"],
    "Unmask z, r0": ["umsk"],
}


def published_breakdown(
    parameter_set: int, profile: str, shares: int, nonce: str = "fips"
) -> dict[str, int]:
    """Cycles of set-up and one accepted attempt by step; empty where the paper has none."""
    if parameter_set != _SET or shares not in _SHARES or nonce not in _TABLES:
        return {}
    column = _SHARES.index(shares)
    cycles = {row: round(1000 * counts[column]) for row, counts in _TABLES[nonce][profile].items()}
    steps = {step: sum(cycles[row] for row in rows) for step, rows in _ROWS.items()}
    return steps | {OTHER: cycles["sign"] - sum(steps.values())}
