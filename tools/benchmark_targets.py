"""Every cycle target, and the figures of other signers that it is set against."""

from collections.abc import Iterator
from typing import NamedTuple

from hushsign.analysis.cycles.published import M4FSTACK, SmallCosts, published_breakdown
from hushsign.capture.parameters import PARAMETERS
from tools.benchmark_runs import M3, Results, Run


class Costs(NamedTuple):
    keygen: int
    sign: int
    verify: int


# mupq/pqm4 at cc2c1b9, m4f: its benchmarks.csv, and the same code under our cycle model.
PQM4_PUBLISHED = {
    44: Costs(1_426_025, 3_943_121, 1_421_623),
    65: Costs(2_516_006, 6_193_171, 2_415_944),
    87: Costs(4_275_859, 7_947_380, 4_193_104),
}
PQM4_MODELLED = {
    44: Costs(1_412_171, 3_769_000, 1_399_517),
    65: Costs(2_494_017, 6_061_000, 2_386_355),
    87: Costs(4_235_290, 8_003_000, 4_144_475),
}
PQM4_MODELLED_ROUTINES = {"Keccak-f": 9_771, "NTT": 8_006, "Inverse NTT": 8_375}
OPERATIONS = ("key generation", "mean signature", "verification")

# pqm4_masked at cc1af2a, Dilithium3, under our cycle model.
_PEER_ONE_ATTEMPT = {2: 30_231_564, 4: 74_362_247, 8: 215_552_017}
_PEER_MEAN = 130_700_000
_PEER_KECCAK = 489_058

_MASKED_TARGETS = {2: 5_000_000, 3: 11_000_000, 4: 19_000_000, 6: 45_000_000, 8: 78_000_000}
_DIRECT_TARGETS = {2: 3_800_000, 4: 10_000_000, 8: 36_000_000}
_LEVELED_TARGETS = {2: 4_500_000, 4: 5_500_000, 8: 7_500_000}
# The target, and the paper's step divided by its polynomials or permutations.
_ROUTINE_TARGETS = {
    "Decompose": (50_000, 495_000),
    "B2A of y": (60_000, 719_000),
    "Keccak-f, two shares": (45_000, 367_000),
}
_BOUND_CHECK_TARGET = (50_000, 439_000)
_M3_RECORDS = {"NTT": 20_251, "Inverse NTT": 24_185}
# Published, on the M4: XKCP's ARMv7-M code, and the same with lazy rotations.
_KECCAK_RECORDS = {"XKCP": 11_723, "the best known": 9_413}
_SMALL_TARGETS = {44: (9e6, 2.1e6), 65: (18e6, 3.6e6), 87: (25e6, 6.2e6)}
_TIMES_PQM4, _TIMES_M4 = 3, 1.6


class Target(NamedTuple):
    """`peer` is modelled: pqm4 for `plain`, pqm4_masked otherwise."""

    name: str
    cycles: float
    limit: float
    published: int | None = None
    peer: int | None = None


def targets(results: Results) -> Iterator[Target]:
    yield from _masked(results)
    yield Target("`hardened`, mean signature", _mean(results, Run("hardened")), 26_000_000)
    yield from _leveled(results)
    yield from _m3(results)
    yield from _small(results)
    keccak = results[Run("plain")].routines["Keccak-f"]
    for name, record in _KECCAK_RECORDS.items():
        yield Target(f"Keccak-f against {name}", keccak, record, record)
    for number, modelled in PQM4_MODELLED.items():
        ours = _like_pqm4(results, Run("plain", set=number))
        columns = zip(OPERATIONS, ours, PQM4_PUBLISHED[number], modelled, strict=True)
        for name, cycles, published, peer in columns:
            yield Target(f"`plain` ML-DSA-{number}, {name}", cycles, peer, published, peer)


def ram_targets(results: Results) -> Iterator[tuple[str, int, int]]:
    """A name, the bytes used and the limit."""
    for number, pqm4 in M4FSTACK.items():
        name, ours = _small_run(results, number)
        yield f"{name}, signing", ours.sign_ram, pqm4.sign_ram
        yield f"{name}, verification", ours.verify_ram, pqm4.verify_ram


def _small(results: Results) -> Iterator[Target]:
    for number, (sign, verify) in _SMALL_TARGETS.items():
        name, ours = _small_run(results, number)
        yield Target(f"{name}, mean signature", ours.sign, sign, M4FSTACK[number].sign)
        yield Target(f"{name}, verification", ours.verify, verify, M4FSTACK[number].verify)


def _small_run(results: Results, number: int) -> tuple[str, SmallCosts]:
    costs = results[Run("plain", set=number, memory="small")].small_costs
    assert costs is not None
    return f"`plain` ML-DSA-{number}, small memory", costs


def _masked(results: Results) -> Iterator[Target]:
    for shares, limit in _MASKED_TARGETS.items():
        cycles = results[Run("masked", shares)].one_attempt
        paper = sum(published_breakdown(65, "masked", shares).values()) or None
        name = f"`masked`, one attempt, d={shares}"
        yield Target(name, cycles, limit, paper, _PEER_ONE_ATTEMPT.get(shares))
    for shares, limit in _DIRECT_TARGETS.items():
        direct = results[Run("masked", shares, nonce="direct")]
        name = f"`masked`, direct nonces, one attempt, d={shares}"
        yield Target(name, direct.one_attempt, limit, sum(direct.published.values()))
    run = Run("masked")
    yield Target("`masked`, mean signature", _mean(results, run), 16_000_000, peer=_PEER_MEAN)
    name = "`masked`, mean signature against twice pqm4's published one"
    yield Target(name, _like_pqm4(results, run).sign, 2 * PQM4_PUBLISHED[65].sign)
    for number, pqm4 in PQM4_MODELLED.items():
        name = f"`masked` ML-DSA-{number}, mean signature against {_TIMES_PQM4} times pqm4's"
        cycles = _like_pqm4(results, run._replace(set=number)).sign
        yield Target(name, cycles, _TIMES_PQM4 * pqm4.sign)
    for name, (limit, paper) in _ROUTINE_TARGETS.items():
        peer = _PEER_KECCAK if name.startswith("Keccak") else None
        yield Target(f"`masked`, {name}", results[run].routines[name], limit, paper, peer)
    routines, gadgets = results[run].routines, results[run].gadgets
    for vector in ("r0", "z"):
        cycles = routines[f"{vector} and its bound check"] - routines["Product cs, mod 256"]
        name = f"`masked`, bound check of {vector}, without the product cs"
        yield Target(name, cycles, *_BOUND_CHECK_TARGET)
    name = "`masked`, bound check of any polynomial mod q"
    yield Target(name, gadgets["sec-bound-check"], *_BOUND_CHECK_TARGET)


def _leveled(results: Results) -> Iterator[Target]:
    for shares, limit in _LEVELED_TARGETS.items():
        cycles = results[Run("leveled", shares)].one_attempt
        paper = sum(published_breakdown(65, "leveled", shares).values())
        yield Target(f"`leveled`, one attempt, d={shares}", cycles, limit, paper)
    routines, p = results[Run("leveled")].routines, PARAMETERS[65]
    cycles = p.columns * routines["Shuffled NTT"] + p.rows * routines["Row of Ay"]
    paper = published_breakdown(65, "leveled", 2)["Ay"]
    yield Target("`leveled`, shuffled Ay with the NTT of y", cycles, 800_000, paper)


def _m3(results: Results) -> Iterator[Target]:
    run = Run("masked", board=M3)
    name = f"M3, `masked`, mean signature against {_TIMES_M4} times the M4's"
    yield Target(name, _mean(results, run), _TIMES_M4 * _mean(results, Run("masked")))
    for name, record in _M3_RECORDS.items():
        yield Target(f"M3, constant-time {name}", results[run].routines[name], record, record)


def _mean(results: Results, run: Run) -> int:
    mean = results[run].mean_signature
    assert mean is not None
    return mean


def _like_pqm4(results: Results, run: Run) -> Costs:
    """pqm4 times the hash of the message, and in verification that of the public key."""
    ours = results[run]
    sign = _mean(results, run) + ours.hashing["message"]
    return Costs(ours.keygen, sign, ours.verify + sum(ours.hashing.values()))
