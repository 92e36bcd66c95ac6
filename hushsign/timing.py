"""Measures what the signer costs on a board."""

import hashlib
import itertools
import math
import statistics
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from tqdm import tqdm

from hushsign.analysis import cycles
from hushsign.analysis.cycles import CostModel, Work
from hushsign.analysis.cycles_report import Benchmark, Measurement, Sample
from hushsign.capture.build import Firmware, build_firmware, build_fitting_firmware
from hushsign.capture.config import Config
from hushsign.capture.device import Device
from hushsign.capture.emulator.board import EmulatedBoard, emulate
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.records import Profile
from hushsign.capture.errors import HushsignError, InputError
from hushsign.capture.hardware import connect
from hushsign.capture.operations import WHOLE, find_operation
from hushsign.capture.parameters import PARAMETERS
from hushsign.capture.shares import key_bytes

# One public key and one rnd for all builds, so that they do the same work.
_SEED = bytes(range(32))
_RND = bytes(32)
_GENERATOR = "hs_chacha8"
_GENERATOR_BLOCKS_ARGUMENT = 2
_WORDS_PER_BLOCK = 16


def bench(
    set: int = Config.set,
    *,
    shares: Iterable[int] = (Config.shares,),
    profile: str = Config.profile,
    board: str = Config.board,
    control: str | None = None,
    memory: str = Config.memory,
    hardware: bool = False,
    signatures: int = 0,
) -> Benchmark:
    """Measure each share count, after the plain profile as a baseline.

    `signatures` adds that many real signatures, with their rejections, to check the mean.
    An emulated configuration that does not fit `board` runs on the large-RAM part.
    """
    if signatures < 0 or signatures == 1:
        raise InputError(f"a mean and its error need at least 2 signatures, not {signatures}")
    configs = [Config(set, count, profile, board, control, memory) for count in shares]
    configs = list(dict.fromkeys([Config(set, profile="plain", board=board, memory=memory), *configs]))
    build = build_firmware if hardware else build_fitting_firmware
    images = [build(config) for config in tqdm(configs, "building", leave=False, disable=None)]
    mu = _mu_accepted_at_once(set)
    measure = partial(_measure_hardware if hardware else _measure_emulated, mu, signatures)
    results = tqdm(images, "measuring", leave=False, disable=None)
    return Benchmark([measure(image) for image in results])


def _measure_hardware(mu: bytes, signatures: int, firmware: Firmware) -> Measurement:
    with connect(firmware.config) as device:
        measurement = _measure_totals(device, mu)
        if not signatures:
            return measurement
        counts = [_sign(device, _mu(index)) for index in range(signatures)]
        return replace(measurement, sample=_sample(counts))


def _measure_emulated(mu: bytes, signatures: int, firmware: Firmware) -> Measurement:
    config = firmware.config
    with emulate(firmware, seed=0) as device:
        totals = _measure_totals(device, mu)
        total, profile = _profile_signature(device, mu)
        model = CostModel.fit(total, profile.calls)
        blocks = sum(
            call.arguments[_GENERATOR_BLOCKS_ARGUMENT]
            for call in profile.calls
            if call.function == _GENERATOR
        )
        return replace(
            totals,
            source="modelled",
            one_attempt=total,
            mean_signature=model.cycles(Work.expected(PARAMETERS[config.set])),
            breakdown=cycles.breakdown(total, profile.calls),
            memory=totals.memory | {"Peak stack while signing": profile.peak_stack},
            randomness={
                "RNG words read": profile.rng_words,
                "Mask words generated": blocks * _WORDS_PER_BLOCK,
            },
            sample=_check_model(device, model, signatures) if signatures else None,
        )


def _measure_totals(device: Device[Any], mu: bytes) -> Measurement:
    """Read the target's own cycle counter, and leave the benchmark key loaded."""
    config = device.config
    gadgets = {name: _run_gadget(device, name) for name in sorted(device.operations.keys() - WHOLE)}
    public_key = device.keygen(_SEED).public_key
    keygen = device.cycles()
    signature = device.sign_mu(mu, _RND)
    one_attempt = device.cycles()
    if not device.verify_mu(public_key, mu, signature):
        raise HushsignError(f"{config} made an invalid signature")
    image = Image(device.board.firmware.elf)
    return Measurement(
        **{name: value for name, value in vars(config).items() if name != "memory"},
        source="measured",
        keygen=keygen,
        one_attempt=one_attempt,
        verify=device.cycles(),
        gadgets=gadgets,
        memory={
            "Workspace": image.symbol("target_workspace").size,
            "Key": key_bytes(config),
            "Library code": image.library_code_bytes,
        },
        expected_attempts=Work.expected(PARAMETERS[config.set]).attempts,
    )


def _run_gadget(device: Device[Any], name: str) -> int:
    operation = find_operation(name, device.config)
    data = operation.random_input(device.config, np.random.default_rng(0))
    if not operation.is_correct(device.config, data, device.run(name, data)):
        raise HushsignError(f"{name} gave a wrong result in {device.config}")
    return device.cycles()


def _check_model(device: Device[EmulatedBoard], model: CostModel, signatures: int) -> Sample:
    counts, works = [], []
    for index in tqdm(range(signatures), "signing", leave=False, disable=None):
        total, profile = _profile_signature(device, _mu(index))
        counts.append(total)
        works.append(Work.counted(PARAMETERS[device.config.set], profile.calls))
    mean = Work(*map(statistics.fmean, zip(*works, strict=True)))
    return replace(_sample(counts), attempts=round(mean.attempts, 2), predicted=model.cycles(mean))


def _sample(counts: list[int]) -> Sample:
    error = statistics.stdev(counts) / math.sqrt(len(counts))
    return Sample(len(counts), round(statistics.fmean(counts)), round(error))


@cache
def _mu_accepted_at_once(parameter_set: int) -> bytes:
    """Search on the plain profile: every profile takes the same attempts, and it is quickest."""
    with emulate(Config(parameter_set, profile="plain")) as device:
        device.keygen(_SEED)

        def attempts(mu: bytes) -> float:
            _, profile = _profile_signature(device, mu)
            return Work.counted(PARAMETERS[parameter_set], profile.calls).attempts

        return next(mu for mu in map(_mu, itertools.count()) if attempts(mu) == 1)


def _profile_signature(device: Device[EmulatedBoard], mu: bytes) -> tuple[int, Profile]:
    machine = device.board.machine
    linked = {function.name for function in machine.image.functions}
    with machine.profile([*cycles.WATCHED, *linked & {_GENERATOR}]) as profile:
        total = _sign(device, mu)
    return total, profile


def _sign(device: Device[Any], mu: bytes) -> int:
    device.sign_mu(mu, _RND)
    return device.cycles()


def _mu(index: int) -> bytes:
    return hashlib.shake_256(f"benchmark message {index}".encode()).digest(64)
