"""The calls that faults are injected into."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from hushsign.capture.build import build_library_image
from hushsign.capture.cache import cached, digest
from hushsign.capture.config import Config
from hushsign.capture.errors import EmulatorError
from hushsign.capture.faults import native
from hushsign.capture.faults.injector import Argument, Program, Recording, State
from hushsign.capture.faults.oracle import Oracle
from hushsign.capture.shares import split, split_key

CONTEXT = b"faults"
ZERO_RND = bytes(32)
# c t0 reaches gamma2 too rarely to search for, and never in ML-DSA-65 or ML-DSA-87.
CHECKS = ("r0", "z", "hints")


@dataclass(frozen=True)
class Case:
    """A recorded call. `mu` is what it signs, or None if it verifies a forgery."""

    recording: Recording
    mu: bytes | None = None
    hedged: bool = False


class Library:
    """One build of the library with a key loaded. Every input is fixed, the RNG's words too."""

    def __init__(self, config: Config) -> None:
        self.config, self.oracle = config, Oracle(config.set)
        self.program = program = Program(build_library_image(config), config.shares)
        self.key, self._matrix, self._workspace = (
            program.address(f"caller_{name}") for name in ("key", "matrix", "workspace")
        )
        self._random_bytes = np.random.default_rng(0).bytes
        self.memory = State(program.ram_bytes)
        self.memory.write(self.key, split_key(config, self.oracle.private_key, self._random_bytes))
        self._run("hushsign_expand_matrix", self._matrix, self.oracle.rho)
        if self._run("hushsign_key_import", self.key, program.entropy, self._workspace):
            raise EmulatorError("the library refused a valid key")

    def signing_call(self, function: str, message: bytes, *, hedged: bool) -> State:
        """Return the state on entry to one of the four signing functions."""
        rnd: Argument = 0 if hedged else split(ZERO_RND, self.config.shares, self._random_bytes)
        inputs: list[Argument] = [message, len(message), CONTEXT, len(CONTEXT)]
        if function == "hushsign_sign_mu":
            inputs = [self.oracle.mu(message, CONTEXT), rnd]
        elif function == "hushsign_sign_mu_expanded":
            inputs = [self._matrix, self.oracle.mu(message, CONTEXT), rnd]
        output = bytes(self.config.sizes.signature)
        arguments = [output, self.key, *inputs, self.program.entropy, self._workspace]
        return self.program.prepare(self.memory, function, arguments)

    def signing(self, function: str, *, hedged: bool, rejected_by: str | None = None) -> Case:
        """A call whose first attempt fails one check alone, or none.

        Its second attempt passes, which keeps a run short when a fault spoils the first.
        """
        start = self.signing_call(function, b"", hedged=hedged)
        rnd = self.program.run(start, native.USES_RND).rnd
        message = self._find_message(rnd, rejected_by)
        start = self.signing_call(function, message, hedged=hedged)
        return Case(Recording(self.program, start), self.oracle.mu(message, CONTEXT), hedged)

    def forgery(self, function: str, kind: str) -> Case:
        """A verification that must fail. Each forgery would pass with one step left out."""
        message = self._find_message(ZERO_RND, "z" if kind == "large-z" else None)
        mu = self.oracle.mu(message, CONTEXT)
        signature = self.oracle.attempt(mu, ZERO_RND, 0).signature
        assert signature is not None
        if kind == "empty-message":
            signature = self.oracle.scheme.sign(self.oracle.private_key, b"", CONTEXT, True)
        elif kind == "no-key":
            signature = self.oracle.keyless_forgery(mu)
        elif kind == "hint-padding":
            last = len(signature) - self.oracle.parameters.rows - 1
            signature = signature[:last] + b"\x01" + signature[last + 1 :]
        elif kind == "extra-byte":
            signature += b"\0"
        inputs: list[Argument] = [message, len(message), CONTEXT, len(CONTEXT)]
        if function == "hushsign_verify_mu":
            inputs = [mu]
        arguments = [signature, len(signature), self.oracle.public_key, *inputs, self._workspace]
        return Case(Recording(self.program, self.program.prepare(self.memory, function, arguments)))

    def signature(self, start: State, end: State) -> bytes:
        """Return the output buffer of the signing call that began as `start`."""
        return end.read(start.core.registers[0], self.config.sizes.signature)

    def _run(self, function: str, *arguments: Argument) -> int:
        self.memory = self.program.run(self.program.prepare(self.memory, function, arguments))
        return self.memory.result

    def _find_message(self, rnd: bytes, rejected_by: str | None) -> bytes:
        def search(folder: Path) -> None:
            for number in tqdm(
                itertools.count(), "finding an input", leave=False, delay=1, disable=None
            ):
                message = f"message {number}".encode()
                attempt = partial(self.oracle.attempt, self.oracle.mu(message, CONTEXT), rnd)
                first = attempt(0)
                wanted = first.rejected_by == ({rejected_by} if rejected_by else set())
                if (
                    wanted
                    and (first.signature or rejected_by != "z")
                    and not attempt(1).rejected_by
                ):
                    (folder / "message").write_bytes(message)
                    return

        key = digest([self.oracle.public_key, CONTEXT, rnd, str(rejected_by)])
        return (cached("fault-inputs", key, search) / "message").read_bytes()


def _signing(function: str, mode: str, check: str | None = None) -> Callable[[Library], Case]:
    return partial(Library.signing, function=function, hedged=mode == "hedged", rejected_by=check)


_MODES = {"hedged": "hushsign_sign", "deterministic": "hushsign_sign_deterministic"}
_FORGERIES = ("empty-message", "no-key", "large-z", "hint-padding", "extra-byte")

CASES: dict[str, Callable[[Library], Case]] = {
    **{f"sign/{mode}": _signing(function, mode) for mode, function in _MODES.items()},
    **{
        f"reject-{check}/{mode}": _signing(function, mode, check)
        for check in CHECKS
        for mode, function in _MODES.items()
    },
    "sign-mu/hedged": _signing("hushsign_sign_mu", "hedged"),
    "sign-mu/expanded": _signing("hushsign_sign_mu_expanded", "deterministic"),
    **{
        f"verify/{kind}": partial(Library.forgery, function="hushsign_verify", kind=kind)
        for kind in _FORGERIES
    },
    "verify-mu/no-key": partial(Library.forgery, function="hushsign_verify_mu", kind="no-key"),
}
