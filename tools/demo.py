"""Sign a file on the emulated board, test a gadget for leakage, and compare masking orders."""

import argparse
import sys
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

import hushsign
from hushsign.analysis.cycles.measurement import STEPS, TOTALS
from hushsign.analysis.cycles.plot import plot_cycles
from hushsign.analysis.tvla.report import plot_reports

MESSAGE = Path("README.md")
GADGET = "sec-and"
TRACES = 5000
SHARES = (2, 3, 4)


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def sign_and_verify(out: Path) -> None:
    step(f"Sign {MESSAGE} on the emulated board")
    key = hushsign.keygen(65)
    signature = hushsign.sign(key, MESSAGE.read_bytes())
    hushsign.save_private_key(key, out / "key.pem", overwrite=True)
    (out / "pub.pem").write_bytes(key.public_key.to_pem())
    (out / f"{MESSAGE.name}.sig").write_bytes(signature)
    print(f"{len(signature):,} bytes in {out / MESSAGE.name}.sig")

    step("Verify it with the cryptography package")
    public_key = load_pem_public_key((out / "pub.pem").read_bytes())
    assert isinstance(public_key, MLDSA65PublicKey)
    public_key.verify(signature, MESSAGE.read_bytes())
    print("valid")


def test_for_leakage(out: Path) -> bool:
    """Tell whether the gadget leaks with its masks off, and only then."""
    reports = []
    for masks, control in (("off", "no-masks"), ("on", None)):
        step(f"TVLA on {GADGET}, masks {masks}")
        reports.append(
            hushsign.tvla(GADGET, config=hushsign.Config(control=control), traces=TRACES)
        )
        print(reports[-1])
    plot_reports(reports, out / "tvla.png")
    return [report.leak_found for report in reports] == [True, False]


def compare_orders(out: Path) -> None:
    step("Cycles of ML-DSA-65 by share count")
    benchmark = hushsign.bench(65, shares=SHARES, memory="fast")
    print(benchmark.table(TOTALS), benchmark.table(STEPS), sep="\n\n")
    plot_cycles(benchmark, out / "cycles.png")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="folder for keys, signature and plots")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)

    step("Build the firmware")
    print(hushsign.build(65).config)
    sign_and_verify(out)
    as_expected = test_for_leakage(out)
    compare_orders(out)
    print(f"\nPlots: {out / 'tvla.png'} and {out / 'cycles.png'}")
    if not as_expected:
        print(f"{GADGET} should leak with masks off, and not with masks on.", file=sys.stderr)
    return 0 if as_expected else 1


if __name__ == "__main__":
    sys.exit(main())
