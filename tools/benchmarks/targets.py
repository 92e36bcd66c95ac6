"""The cycles and bytes that the project aims to stay within."""

from collections.abc import Iterator
from typing import NamedTuple

from hushsign.analysis.cycles.measurement import ONE_ATTEMPT, SMALL
from hushsign.analysis.cycles.published import M4FSTACK
from tools.benchmarks import peers
from tools.benchmarks.peers import OPERATIONS, PQM4_MODELLED, PQM4_PUBLISHED, like_pqm4
from tools.benchmarks.record import Record
from tools.benchmarks.runs import M3, Run

_ONE_ATTEMPT = {
    ("masked", "fips"): {2: 5e6, 3: 11e6, 4: 19e6, 6: 45e6, 8: 78e6},
    ("masked", "direct"): {2: 3.8e6, 4: 10e6, 8: 36e6},
    ("leveled", "fips"): {2: 4.5e6, 4: 5.5e6, 8: 7.5e6},
}
_MEAN = {"masked": 16e6, "hardened": 26e6}
# Any other masked routine has _MASKED_ROUTINE.
_MASKED_ROUTINES, _MASKED_ROUTINE = {"Masked Keccak-f": 45_000, "Masked B2A of y": 60_000}, 50_000
_SHUFFLED_PRODUCT = 800_000
# Signing and verification, for `plain` with small memory.
_SMALL = {44: (9e6, 2.1e6), 65: (18e6, 3.6e6), 87: (25e6, 6.2e6)}
_TIMES_PQM4, _TIMES_M4 = 3, 1.6


class Target(NamedTuple):
    name: str
    value: float
    limit: float

    @property
    def met(self) -> bool:
        return self.value <= self.limit


def targets(record: Record) -> list[Target]:
    return [*_protected(record), *_routines(record), *_plain(record)]


def _protected(record: Record) -> Iterator[Target]:
    def mean(run: Run) -> float:
        return record.figure(run, "Mean signature")

    for (profile, nonce), limits in _ONE_ATTEMPT.items():
        for shares, limit in limits.items():
            cycles = record.figure(Run(profile, shares, nonce=nonce), ONE_ATTEMPT)
            yield Target(f"`{profile}`, {nonce} nonces, one attempt, d={shares}", cycles, limit)
    for profile, limit in _MEAN.items():
        yield Target(f"`{profile}`, mean signature", mean(Run(profile)), limit)
    masked = Run("masked")
    name = "`masked`, mean signature against twice pqm4's published one"
    yield Target(name, like_pqm4(record, masked).sign, 2 * PQM4_PUBLISHED[masked.set].sign)
    for number, pqm4 in PQM4_MODELLED.items():
        name = f"`masked` ML-DSA-{number}, mean signature against {_TIMES_PQM4} times pqm4's"
        cycles = like_pqm4(record, masked._replace(set=number)).sign
        yield Target(name, cycles, _TIMES_PQM4 * pqm4.sign)
    name = f"`masked` on the M3, mean signature against {_TIMES_M4} times the M4's"
    yield Target(name, mean(masked._replace(board=M3)), _TIMES_M4 * mean(masked))


def _routines(record: Record) -> Iterator[Target]:
    for name, cycles, *others in peers.plain_routines(record):
        yield Target(name, cycles, min(filter(None, others)))
    for name, cycles, *_ in peers.masked_routines(record):
        yield Target(name, cycles, _MASKED_ROUTINES.get(name, _MASKED_ROUTINE))
    product = peers.shuffled_product(record)
    yield Target(product.name, product.cycles, _SHUFFLED_PRODUCT)


def _plain(record: Record) -> Iterator[Target]:
    for number, pqm4 in PQM4_MODELLED.items():
        run, name = Run("plain", set=number), f"`plain` ML-DSA-{number}"
        for operation, cycles, limit in zip(OPERATIONS, like_pqm4(record, run), pqm4, strict=True):
            yield Target(f"{name}, {operation}", cycles, limit)
        run, name = run._replace(memory="small"), f"{name}, small memory"
        ours, (sign, verify), peer = like_pqm4(record, run), _SMALL[number], M4FSTACK[number]
        yield Target(f"{name}, mean signature", ours.sign, sign)
        yield Target(f"{name}, verification", ours.verify, verify)
        for action, limit in (("sign", peer.sign_ram), ("verify", peer.verify_ram)):
            figure = f"RAM to {action}, in bytes"
            yield Target(f"{name}, {figure}", record.figure(run, figure, SMALL), limit)
