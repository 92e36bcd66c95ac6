"""Says what came of a fault."""

import threading
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from hushsign.capture.faults.cases import ZERO_RND, Case, Library
from hushsign.capture.faults.injector import Fault
from hushsign.capture.faults.native import Ending

RND_BITS = 256
NOT_WIPED = "error, output not wiped"
# So many uniform values fail to span all 256 bits with probability 2^-30.
_STREAMS = RND_BITS + 31


class Outcome(StrEnum):
    HARMLESS = "harmless"
    DETECTED = "detected"
    CRASH = "crash"
    DANGEROUS = "dangerous"


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str


class Judge:
    """Runs faults in one case, from any number of threads."""

    def __init__(self, library: Library, case: Case) -> None:
        self._library, self._case = library, case
        self._oracle_lock = threading.Lock()
        self._is_accepted_attempt = cache(library.oracle.is_accepted_attempt)

    def __call__(self, fault: Fault) -> Verdict:
        case, recording = self._case, self._case.recording
        ending, state = recording.inject(fault)
        if ending != Ending.RETURNED:
            return Verdict(Outcome.CRASH, "hang" if ending == Ending.TIMED_OUT else "exception")
        if case.mu is None:
            if state.result == 0:
                return Verdict(Outcome.DANGEROUS, "forgery accepted")
            if state.result == recording.final.result:
                return Verdict(Outcome.HARMLESS, "forgery refused")
            return Verdict(Outcome.DETECTED, "error")

        signature = self._library.signature(recording.start, state)
        rnd = state.rnd if case.hedged else ZERO_RND
        if state.result != 0:
            is_clean = not any(signature) or self._is_right(rnd, signature)
            return Verdict(Outcome.DETECTED, "error" if is_clean else NOT_WIPED)
        if self._is_right(recording.final.rnd if case.hedged else ZERO_RND, signature):
            return Verdict(Outcome.HARMLESS, "right signature")
        if not self._is_right(rnd, signature):
            return Verdict(Outcome.DANGEROUS, "wrong signature")
        if (bits := self._entropy(fault)) < RND_BITS:
            return Verdict(Outcome.DANGEROUS, f"rnd has {bits} bits of entropy")
        return Verdict(Outcome.HARMLESS, "right signature under another rnd")

    def _is_right(self, rnd: bytes, signature: bytes) -> bool:
        assert self._case.mu is not None
        with self._oracle_lock:
            return self._is_accepted_attempt(self._case.mu, rnd, signature)

    def _entropy(self, fault: Fault) -> int:
        """The dimension that rnd spans when the fault is repeated on other streams of the RNG."""
        values = (self._case.recording.rnd_under(fault, n << 32) for n in range(_STREAMS))
        return dimension(value for value in values if value is not None)


def dimension(values: Iterable[bytes]) -> int:
    """Return the dimension of the smallest affine space over GF(2) that holds the values."""
    numbers = [int.from_bytes(value) for value in values]
    basis: dict[int, int] = {}
    for number in numbers:
        rest = number ^ numbers[0]
        while rest.bit_length() in basis:
            rest ^= basis[rest.bit_length()]
        if rest:
            basis[rest.bit_length()] = rest
    return len(basis)
