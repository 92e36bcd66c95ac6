"""Recovers keys that the lab generates, from traces of the firmware and public data.

>>> result = attack("cpa", noise=2)
>>> result.recovered, result.forgery is not None
(True, True)
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from hushsign.analysis.attacks.cpa import Cpa
from hushsign.analysis.attacks.data import Array, Attack, Batch, Scheme
from hushsign.analysis.attacks.higher_order import HigherOrderCpa, Moments
from hushsign.analysis.attacks.integrated import IntegratedCpa
from hushsign.analysis.attacks.result import AttackResult, Point
from hushsign.analysis.attacks.template import TemplateAttack
from hushsign.capture.attacks.forgery import forge
from hushsign.capture.attacks.plan import PROFILING, Plan
from hushsign.capture.attacks.routines import ROUTINES
from hushsign.capture.attacks.sources import Source, open_source
from hushsign.capture.attacks.stores import StoredSource, check_free, write_campaign
from hushsign.capture.config import Config
from hushsign.capture.errors import InputError
from hushsign.capture.parallel import progress
from hushsign.capture.parameters import PARAMETERS

FORGED_MESSAGE = b"forged from power traces"
NOISE = 2.0

_FORECAST_DOUBLINGS = 6


class _Defaults(NamedTuple):
    title: str
    traces: int
    profiling_traces: int
    most_traces: int
    """Beyond this, what the attack keeps of each trace would outgrow memory."""


_DEFAULTS = {
    "cpa": _Defaults("CPA on c*s", 512, 256, 50_000),
    "template": _Defaults("templates on y", 128, 512, 4096),
    "higher-order": _Defaults("CPA on the shares of c*s", 16_384, 1024, 1_000_000),
}


class AttackOptions(TypedDict, total=False):
    """How to make traces."""

    traces: int
    """Signatures. Each gives a trace of every attacked polynomial."""
    profiling_traces: int
    polynomials: int
    """How many of s1's to attack; a forgery needs all, which is the default."""
    noise: float
    """The standard deviation, in bits, of Gaussian noise on emulated samples: 2 by default."""
    seed: int
    hardware: bool


def attack(
    source: str | PathLike[str],
    config: Config | None = None,
    *,
    order: int | None = None,
    wrong_challenges: bool = False,
    **options: Unpack[AttackOptions],
) -> AttackResult:
    """Run the attack "cpa", "template" or "higher-order", or the one that a folder was made for.

    Two controls must fail: an `order` below the share count, and `wrong_challenges`, which gives
    the attack each challenge with its coefficients in reverse order.
    """
    with ExitStack() as stack:
        if isinstance(source, str) and source in ROUTINES:
            plan = _plan(source, config, options)
            _check_order(plan, order)
            traces = stack.enter_context(open_source(plan))
        else:
            traces = _open_stored(Path(source), config, options)
            _check_order(traces.plan, order)
        return _run(traces, order, wrong_challenges)


def capture_attack(
    name: str,
    out: str | PathLike[str],
    config: Config | None = None,
    **options: Unpack[AttackOptions],
) -> None:
    """Record an attack's traces and public data in the new folder `out`, for `attack(out)`."""
    plan = _plan(name, config, options)
    check_free(Path(out))
    total = plan.profiling_traces + plan.traces * len(plan.columns)
    with open_source(plan) as source, progress(total) as bar:
        write_campaign(Path(out), source, bar.update)


def _plan(name: str, config: Config | None, options: AttackOptions) -> Plan:
    if name not in ROUTINES:
        raise InputError(f"unknown attack {name!r}: choose from {', '.join(ROUTINES)}")
    if unknown := options.keys() - AttackOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    config, defaults = config or Config(profile=ROUTINES[name].profiles[0]), _DEFAULTS[name]
    hardware, traces = options.get("hardware", False), options.get("traces", defaults.traces)
    if traces > defaults.most_traces:
        raise InputError(f"the attack {name} takes at most {defaults.most_traces:,} traces")
    return Plan(
        name,
        config,
        traces,
        options.get("profiling_traces", defaults.profiling_traces),
        options.get("polynomials", PARAMETERS[config.set].columns),
        options.get("noise", 0.0 if hardware else NOISE),
        options.get("seed", 0),
        hardware,
    )


def _open_stored(path: Path, config: Config | None, options: AttackOptions) -> Source:
    if not path.exists():
        raise InputError(f"{path} is neither a folder nor one of the attacks {', '.join(ROUTINES)}")
    if config or options.keys() - {"traces", "polynomials"}:
        raise InputError(f"{path} is already recorded: only traces and polynomials can be chosen")
    source = StoredSource(path)
    held = source.plan
    traces = options.get("traces", held.traces)
    polynomials = options.get("polynomials", held.polynomials)
    if traces > held.traces or polynomials > held.polynomials:
        raise InputError(f"{path} holds {held.traces:,} traces of {held.polynomials} polynomials")
    source.plan = replace(held, traces=traces, polynomials=polynomials)
    return source


def _check_order(plan: Plan, order: int | None) -> None:
    most = plan.config.shares if plan.attack == "higher-order" else 1
    if order is not None and not 1 <= order <= most:
        raise InputError(f"the order of {plan.attack} on {plan.config} is at most {most}")


def _run(source: Source, order: int | None, wrong_challenges: bool) -> AttackResult:
    plan = source.plan
    counts = [plan.traces >> halvings for halvings in range(plan.traces.bit_length() - 1)][::-1]
    factors = [2 << doublings for doublings in range(_FORECAST_DOUBLINGS)]
    guesses, forecasts = [], []
    with progress(plan.traces * len(plan.columns)) as bar:
        method = _profile(source, order)
        for column in plan.columns:
            evidence, stages = method.begin(), []
            for first, stop in zip([0, *counts], counts, strict=False):
                for traces, data in source.read(column, range(first, stop), method.samples):
                    if wrong_challenges:
                        data = {**data, "challenge": data["challenge"][:, ::-1]}
                    evidence.add(Batch(traces, data))
                    bar.update(len(traces))
                stages.append(_attacked(evidence.solve(), column, plan))
            guesses.append(stages)
            # A forecast takes the model to be right, which under a control it is not.
            sound = not wrong_challenges and order in (None, plan.config.shares)
            if isinstance(evidence, Moments) and sound:
                truth = plan.target_key.s1[column]
                forecasts.append([evidence.extrapolate(truth, more).solve() for more in factors])

    s1, key = np.vstack([stages[-1] for stages in guesses]), plan.target_key
    measured = list(_score(counts, guesses, key.s1))
    failed = measured[-1].right < s1.size
    forecast = _score([plan.traces * more for more in factors], forecasts, key.s1)
    return AttackResult(
        _title(plan, order, wrong_challenges),
        measured,
        list(forecast) if forecasts and failed else [],
        1 / (2 * plan.routine.parameters.eta + 1),
        s1,
        key.public_key.raw,
        FORGED_MESSAGE,
        forge(key.public_key, s1, FORGED_MESSAGE) if len(s1) == len(key.s1) else None,
    )


def _profile(source: Source, order: int | None) -> Attack:
    plan, p = source.plan, source.plan.routine.parameters
    scheme, s1 = Scheme(p.eta, p.tau, p.challenge_parts), plan.profiling_key.s1
    rows = list(source.read(PROFILING, plan.rows(PROFILING), np.arange(source.samples)))
    data = {name: np.concatenate([each.data[name] for each in rows]) for name in rows[0].data}
    batch = Batch(np.vstack([each.traces for each in rows]), data)
    if plan.attack == "cpa":
        return Cpa(scheme, batch, s1[:2])
    if plan.attack == "template":
        return TemplateAttack(scheme, batch, s1[0])
    if plan.config.profile == "hardened":
        return IntegratedCpa(scheme, batch, order)
    return HigherOrderCpa(scheme, batch, order)


def _attacked(guess: Array, column: int, plan: Plan) -> Array:
    """A last, odd polynomial is paired with itself, and the pair's high half is the clearer."""
    return guess[column - plan.routine.parameters.columns :][: plan.polynomials - column]


def _score(counts: list[int], by_column: list[list[Array]], truth: Array) -> Iterator[Point]:
    for count, parts in zip(counts, zip(*by_column, strict=True), strict=True):
        guess = np.vstack(parts)
        yield Point(count, int((guess == truth[: len(guess)]).sum()))


def _title(plan: Plan, order: int | None, wrong_challenges: bool) -> str:
    method = _DEFAULTS[plan.attack].title
    if plan.attack == "higher-order":
        method = f"order-{order or plan.config.shares} {method}"
    where = "measured" if plan.hardware else f"emulated, noise {plan.noise:g}"
    return f"{method}{' with wrong challenges' * wrong_challenges}; {plan.config} ({where})"
