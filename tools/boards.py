"""Find what fits each board, run all of it against an oracle, and rewrite the tables."""

import argparse
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from tqdm import tqdm

from hushsign.capture.build import Builder, Firmware
from hushsign.capture.chips import REAL_BOARDS
from hushsign.capture.config import PROFILES, SETS, SHARE_COUNTS, Config
from hushsign.capture.emulator.board import emulate
from hushsign.capture.operations.reference import scheme
from hushsign.capture.parameters import PARAMETERS
from tools.page import GeneratedPart

SEED, MESSAGE = bytes(range(32)), b"What fits where"


class Footprint(NamedTuple):
    """What a configuration takes, in bytes. RAM includes all of the stack's reserve."""

    strategy: str
    flash: int
    ram: int
    peak_stack: int


def run(firmware: Firmware) -> Footprint:
    """Exit unless key generation, signing and verification agree with the oracle."""
    oracle = scheme(PARAMETERS[firmware.config.set])
    public_key, private_key = oracle.key_derive(SEED)
    signature = oracle.sign(private_key, MESSAGE, deterministic=True)
    with emulate(firmware, seed=0) as device:
        machine = device.board.machine
        with machine.profile():
            pair = device.keygen(SEED)
            if not (
                (pair.public_key, pair.private_key) == (public_key, private_key)
                and device.sign(MESSAGE, deterministic=True) == signature
                and device.verify(public_key, MESSAGE, signature)
            ):
                raise SystemExit(f"{firmware.config} disagrees with the oracle")
        image, top = machine.image, machine.image.symbol("stack_top").address
        return Footprint(
            firmware.config.memory,
            image.flash_bytes,
            image.static_ram_bytes + top - machine.shared.stack_limit,
            top - machine.shared.lowest_stack,
        )


def rows() -> list[tuple[int, int, str]]:
    """Every set and share count of the default profile, and the defaults of the others."""
    found = [(number, shares, Config.profile) for number in SETS for shares in SHARE_COUNTS]
    others = [profile for profile in PROFILES if profile != Config.profile]
    return found + [(Config.set, Config.shares, profile) for profile in others]


def tables() -> str:
    builder, fits = Builder(), {}
    configs = [Config(*row, board) for row in rows() for board in REAL_BOARDS]
    for config in tqdm(configs, "boards", leave=False, disable=None):
        if isinstance(outcome := builder.build(config), Firmware):
            fits[config] = run(outcome)

    strategies = []
    for row in rows():
        found = [fits.get(Config(*row, board)) for board in REAL_BOARDS]
        if any(found):
            config = Config(*row)
            name = [f"`{config.profile}`", f"ML-DSA-{config.set}", config.shares]
            strategies.append([*name, *(each.strategy if each else "no" for each in found)])
    defaults = [fits[Config(board=board)] for board in REAL_BOARDS]
    sizes = [
        ["Flash", *(each.flash for each in defaults)],
        ["RAM, with the stack's reserve", *(each.ram for each in defaults)],
        ["Peak stack", *(each.peak_stack for each in defaults)],
    ]
    title = f"Bytes for `{Config.profile}` ML-DSA-{Config.set}, {Config.shares} shares"
    return "\n\n".join(
        [
            tabulate(strategies, ["Profile", "Set", "Shares", *REAL_BOARDS], "pipe"),
            tabulate(sizes, [title, *REAL_BOARDS], "pipe", intfmt=","),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page
    GeneratedPart(page, "bench").replace(tables())
    print(f"{page} is up to date.")


if __name__ == "__main__":
    main()
