"""The claims of Daee et al. (2014), for `percept reproduce`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from percept.experiments.localize import checks
from percept.papers.claims import Check, Claim
from percept.runner.stored import Run

PAPER = "Daee, Mirian & Ahmadabadi (2014)"
FEWEST_RUNS = 5
STEPS = {
    "localize": 150_000,
    "localize-failure": 300_000,
    "localize-alpha": 150_000,
    "localize-bounds": 150_000,
    "localize-noise": 3_000_000,
    "localize-power-set": 3_000_000,
}
"""The last step that the checks look at, in each preset."""
MAIN, FAILURE, ALPHA, BOUNDS, NOISE, POWER_SET = STEPS


class Row(NamedTuple):
    claim: str
    check: Callable[..., list[Check]]
    presets: list[str]
    figure: str = "sources"
    published: str = ""


ROWS = [
    Row("MOS and LUS beat the rivals", checks.beat_rivals, [MAIN], "reward"),
    Row("MOS and LUS reach the Bayesian observer", checks.reach_observer, [MAIN], "reward"),
    Row("Acceptance starts at 1 and falls, faster for hearing", checks.acceptance_falls, [MAIN]),
    Row("Selection gives way to integration", checks.integration_takes_over, [MAIN]),
    Row("Vision decides little once it has failed", checks.failed_vision_decides, [FAILURE], published="about 13%"),
    Row("Visual acceptance falls after the failure", checks.failure_is_detected, [FAILURE]),
    Row("LUS fails to adapt to the failure", checks.lus_fails_to_adapt, [FAILURE], "reward"),
    Row("A larger alpha is a harder test, and switches earlier", checks.alpha_hardens_the_test, [ALPHA]),
    Row("MOS copes with a noise sensor", checks.copes_with_noise, [NOISE], "reward"),
    Row("Acceptance falls fastest for the noise sensor", checks.noise_is_rejected, [NOISE]),
    Row("The noise sensor seldom decides", checks.noise_decides, [NOISE], published="about 3%"),
    Row("The noise sensor's share falls with time", checks.noise_share_falls, [NOISE]),
    Row("LUS learns faster than MOS", checks.lus_learns_faster, [MAIN, NOISE], "reward"),
    Row("Bounds 2 and 3 learn more slowly", checks.other_bounds_are_slower, [BOUNDS], "reward"),
    Row("The power set finds the two useful sensors", checks.power_set_finds_the_pair, [POWER_SET]),
]


def PARTS(quick: bool) -> dict[str, dict[str, Any]]:
    """The presets to run, with their overrides. Quick runs are as long, but the longest have half the runs."""
    return {preset: {"runs": 10} if quick and preset in (NOISE, POWER_SET) else {} for preset in STEPS}


def claims(parts: Mapping[str, Run]) -> list[Claim]:
    return [_judge(row, parts) for row in ROWS]


def _judge(row: Row, parts: Mapping[str, Run]) -> Claim:
    for preset in row.presets:
        run = parts.get(preset)
        if run is None or run.config.steps < STEPS[preset] or run.config.runs < FEWEST_RUNS:
            needs = f"It needs {FEWEST_RUNS} runs of {STEPS[preset]:,} steps: percept localize {preset}"
            return Claim(row.claim, row.published, untested=needs)
    results = row.check(*(parts[preset] for preset in row.presets))
    return Claim(row.claim, row.published, results, (row.presets[0], row.figure))
