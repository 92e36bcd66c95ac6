"""Published cycle counts to compare with."""

from hushsign.analysis.cycles import OTHER, STEPS

SOURCE = (
    'Azouaoui et al., "Leveling Dilithium against Leakage", Table 2: deterministic, fully masked '
    "Dilithium level 3 on an STM32L4R5 whose RNG gives a word every 53 cycles"
)

_SET = 65
_SHARES = (2, 4, 6, 8)
# Thousands of cycles at each share count, under the paper's names.
_TABLE = {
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
# The paper's rows for each of STEPS, in order.
_ROWS = (
    ["NTT(s)"],
    ["ExpandA"],
    ["H(K||mu)"],
    ["ExpandMask"],
    ["Ay"],
    ["Decompose"],
    ["y + s1 c", "w0 - s2 c", "reject"],
    ["umsk"],
)


def published_breakdown(parameter_set: int, shares: int) -> dict[str, int]:
    """Cycles of set-up and one accepted attempt by step; empty where the paper has none."""
    if parameter_set != _SET or shares not in _SHARES:
        return {}
    cycles = {row: round(1000 * counts[_SHARES.index(shares)]) for row, counts in _TABLE.items()}
    steps = {
        step: sum(cycles[row] for row in rows) for step, rows in zip(STEPS, _ROWS, strict=True)
    }
    return steps | {OTHER: cycles["sign"] - sum(steps.values())}
