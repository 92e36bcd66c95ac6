"""Attacks through ChipWhisperer's own scope classes, on a mock whose samples mix instructions."""

from hardware.conftest import attach  # noqa: F401

import hushsign
from hushsign import Config


def test_a_campaign_from_the_scope_gives_the_key(attach, tmp_path):  # noqa: F811
    attach(Config(profile="plain"), "husky").chip.leaks = True
    options = {"traces": 64, "profiling_traces": 128, "polynomials": 1}
    hushsign.capture_attack("template", tmp_path / "y", hardware=True, **options)
    result = hushsign.attack(tmp_path / "y")
    assert result.recovered
    assert "(measured)" in result.title
    assert hushsign.attack(tmp_path / "y", wrong_challenges=True).success_rate < 0.25
