"""The signer on a board, the same for the emulator and for hardware."""

import itertools
import os
import struct
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Protocol, Self, TypeVar

from hushsign.capture import shares
from hushsign.capture.build import Firmware
from hushsign.capture.config import ENTROPY_PATHS, Entropy
from hushsign.capture.errors import InputError, LinkError, Status, TargetError
from hushsign.capture.keys import PrivateKey, PublicKey
from hushsign.capture.message import (
    MU_BYTES,
    Message,
    check_message,
    hash_message,
    hash_public_key,
    read_blocks,
)
from hushsign.capture.parameters import SEED_BYTES, TR
from hushsign.capture.protocol import MAX_PAYLOAD_BYTES, Link
from hushsign.capture.validation import require_bytes, require_choice
from hushsign.errors import HushsignError

# A longer message is hashed on the host: the line carries only about 23 kB a second.
MAX_STREAMED_BYTES = 4096
# Times the square of the share count, this allows a signature over a hundred attempts.
COMPUTE_TIMEOUT_MS = 30_000

_HEDGED, _DETERMINISTIC, _GIVEN_RND = range(3)
_FOR_SIGNING, _FOR_VERIFYING = range(2)
_OPERATION_SIZES = struct.Struct("<II")
_FOREIGN_FIRMWARE = "the target does not run hushsign's firmware"


class Board(Protocol):
    """What a Device needs from the emulator or from hardware."""

    firmware: Firmware
    scope: Any

    def reset(self) -> None:
        """Restart the firmware."""

    def close(self) -> None:
        """Release the board."""


BoardT = TypeVar("BoardT", bound=Board)


@dataclass(frozen=True)
class Operation:
    """A routine that the target runs under the trigger."""

    index: int
    name: str
    input_bytes: int
    output_bytes: int


@dataclass(frozen=True)
class Identity:
    """What the running firmware says about itself."""

    set: int
    shares: int
    operation_count: int
    profile: str
    board: str
    build_id: str


@dataclass(frozen=True)
class KeyPair:
    """Keys in their FIPS 204 encodings."""

    public_key: bytes
    private_key: bytes = field(repr=False)


class Device(Generic[BoardT]):
    """A board that runs the target firmware; `emulator.emulate` and `hardware.connect` open one.

    A chip without an RNG is seeded from `random_bytes` before it first handles a secret.
    """

    def __init__(self, board: BoardT, random_bytes: shares.RandomBytes = os.urandom) -> None:
        self.board = board
        self.config = board.firmware.config
        self.link = Link(board.scope)
        self._tr: bytes | None = None
        self._random_bytes = random_bytes
        self._needs_seed = not self.config.chip.has_rng
        # In small memory, an attempt with one share takes about as long as one with two.
        self.timeout_ms = COMPUTE_TIMEOUT_MS * max(self.config.shares, 2) ** 2

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Reset the target, which erases its key, and release the board."""
        self.board.close()

    def reset(self) -> None:
        """Restart the target; it forgets its key."""
        self._tr = None
        self._needs_seed = not self.config.chip.has_rng
        self.board.reset()
        self.link.resynchronise()

    def identify(self) -> Identity:
        """Ask the firmware what it is."""
        reply = self.link.command("i")
        names = reply[3:].decode("ascii", "replace").split(" ")
        try:
            profile, board, build_id = names
        except ValueError:
            raise LinkError(_FOREIGN_FIRMWARE) from None
        return Identity(reply[0], reply[1], reply[2], profile, board, build_id)

    def keygen(self, seed: bytes | None = None) -> KeyPair:
        """Generate a key on the target, from its RNG or a 32-byte `seed`, and leave it loaded."""
        self._seed_once()
        self.link.upload(b"" if seed is None else self._split_seed("a seed", seed))
        self._tr = None
        self.link.command("g", timeout_ms=self.timeout_ms)
        public_bytes = self.config.sizes.public_key
        output = self.link.download(public_bytes + shares.key_bytes(self.config))
        self._tr = hash_public_key(output[:public_bytes])
        return KeyPair(output[:public_bytes], shares.join_key(self.config, output[public_bytes:]))

    def load_key(self, private_key: PrivateKey | bytes) -> None:
        """Send the target fresh shares of a FIPS 204 private key, or of the seed of one."""
        if isinstance(private_key, PrivateKey):
            self._require_set(private_key)
            if private_key.expanded is None:
                if self.keygen(private_key.seed).public_key != private_key.public_key.raw:
                    self._tr = None
                    raise HushsignError("the target derived a wrong key from the seed")
                return
            private_key = private_key.expanded
        what, length = f"a private key of ML-DSA-{self.config.set}", self.config.sizes.private_key
        private_key = require_bytes(what, private_key, length)
        self._tr = None
        self._seed_once()
        self.link.upload(shares.split_key(self.config, private_key))
        self.link.command("k", timeout_ms=self.timeout_ms)
        self._tr = private_key[TR]

    def sign(
        self,
        message: Message,
        context: bytes = b"",
        *,
        deterministic: bool = False,
        prehash: str | None = None,
    ) -> bytes:
        """Sign bytes or a binary file of any length with the loaded key.

        `prehash` names a hash function of `message.PREHASHES`, for HashML-DSA.
        """
        if self._tr is None:
            raise TargetError(Status.NO_KEY)
        self._send_message(message, context, prehash, self._tr, b"")
        return self._sign(_DETERMINISTIC if deterministic else _HEDGED)

    def sign_mu(self, mu: bytes, rnd: bytes | None = None) -> bytes:
        """Sign a 64-byte message representative, with the given `rnd` or a fresh one."""
        self._send_mu(mu)
        if rnd is None:
            return self._sign(_HEDGED)
        self.link.upload(self._split_seed("rnd", rnd))
        return self._sign(_GIVEN_RND)

    def verify(
        self,
        public_key: PublicKey | bytes,
        message: Message,
        signature: bytes,
        context: bytes = b"",
        *,
        prehash: str | None = None,
    ) -> bool:
        """Tell whether the target accepts `signature`."""
        public_key = self._require_public_key(public_key)
        self._send_message(message, context, prehash, hash_public_key(public_key), public_key)
        return self._verify(public_key, signature)

    def verify_mu(self, public_key: PublicKey | bytes, mu: bytes, signature: bytes) -> bool:
        """Tell whether the target accepts `signature` for a message representative."""
        public_key = self._require_public_key(public_key)
        self._send_mu(mu)
        return self._verify(public_key, signature)

    @cached_property
    def operations(self) -> dict[str, Operation]:
        """The firmware's operations, by name."""
        found = {}
        for index in range(self.identify().operation_count):
            reply = self.link.command("l", index)
            name = reply[_OPERATION_SIZES.size :].decode("ascii", "replace")
            if not name or not name.isprintable():
                raise LinkError(_FOREIGN_FIRMWARE)
            found[name] = Operation(index, name, *_OPERATION_SIZES.unpack_from(reply))
        return found

    def stage(self, name: str, data: bytes) -> Operation:
        """Upload an operation's input, already split into shares."""
        if name not in self.operations:
            known = ", ".join(sorted(self.operations))
            raise InputError(f"{self.config} has no operation {name!r}: choose from {known}")
        operation = self.operations[name]
        data = require_bytes(f"the input of {name}", data, operation.input_bytes)
        self._seed_once()
        self.link.upload(data)
        return operation

    def start(self, operation: Operation) -> None:
        """Start a staged operation and return at once; `finish` must follow."""
        self.link.send("o", operation.index)

    def finish(self, operation: Operation) -> bytes:
        """Wait for a started operation and return its output."""
        self.link.receive(self.timeout_ms)
        return self.link.download(operation.output_bytes)

    def run(self, name: str, data: bytes) -> bytes:
        """Run one operation under the trigger and return its output."""
        operation = self.stage(name, data)
        self.start(operation)
        return self.finish(operation)

    def cycles(self) -> int:
        """Return the DWT cycle count of the last trigger: a keygen, sign, verify or operation."""
        return int.from_bytes(self.link.query("t", 4), "little")

    def select_entropy(self, path: Entropy) -> None:
        """Choose how the library reaches the RNG; it is "registers" after a reset."""
        require_choice("entropy path", path, ENTROPY_PATHS)
        self.link.command("n", ENTROPY_PATHS.index(path))

    def _seed_once(self) -> None:
        if self._needs_seed:
            self.link.command("x", data=self._random_bytes(SEED_BYTES))
            self._needs_seed = False

    def _send_message(
        self, message: Message, context: bytes, prehash: str | None, tr: bytes, public_key: bytes
    ) -> None:
        check_message(message, context, prehash)
        blocks = read_blocks(message)
        if prehash is not None:
            self._send_mu(hash_message(tr, blocks, context, prehash))
            return
        head = b""
        for block in blocks:
            head += block
            if len(head) > MAX_STREAMED_BYTES:
                self._send_mu(hash_message(tr, itertools.chain([head], blocks), context))
                return
        self.link.upload(public_key + context)
        self.link.command("b", _FOR_VERIFYING if public_key else _FOR_SIGNING)
        for offset in range(0, len(head), MAX_PAYLOAD_BYTES):
            self.link.command("m", data=head[offset : offset + MAX_PAYLOAD_BYTES])

    def _send_mu(self, mu: bytes) -> None:
        self.link.command("h", data=require_bytes("mu", mu, MU_BYTES))

    def _sign(self, variant: int) -> bytes:
        if variant != _HEDGED and self.config.nonce == "direct":
            raise InputError("direct nonces come from the RNG, so signing cannot be deterministic")
        self._seed_once()
        self.link.command("s", variant, timeout_ms=self.timeout_ms)
        return self.link.download(self.config.sizes.signature)

    def _verify(self, public_key: bytes, signature: bytes) -> bool:
        signature = require_bytes("a signature", signature)
        # One byte too many shows the target a wrong length as well as any larger excess.
        self.link.upload(public_key + signature[: self.config.sizes.signature + 1])
        try:
            self.link.command("c", timeout_ms=self.timeout_ms)
        except TargetError as error:
            if error.status != Status.INVALID_SIGNATURE:
                raise
            return False
        return True

    def _split_seed(self, what: str, seed: bytes) -> bytes:
        return shares.split(require_bytes(what, seed, SEED_BYTES), self.config.shares)

    def _require_set(self, key: PrivateKey | PublicKey) -> None:
        if key.set != self.config.set:
            raise InputError(f"the key is for ML-DSA-{key.set}, and the board runs {self.config}")

    def _require_public_key(self, public_key: PublicKey | bytes) -> bytes:
        if isinstance(public_key, PublicKey):
            self._require_set(public_key)
            return public_key.raw
        what = f"a public key of ML-DSA-{self.config.set}"
        return require_bytes(what, public_key, self.config.sizes.public_key)
