"""The claims of Daee et al. (2014), for `percept reproduce`."""

from collections.abc import Mapping
from functools import partial

from percept.papers import daee2014_checks as checks
from percept.papers.claims import Claim
from percept.papers.judging import Row, judged
from percept.runner.stored import Run

PAPER = "Daee, Mirian & Ahmadabadi (2014)"
FEWEST_RUNS = 5
STEPS = {
    "localize": 150_000,
    "localize-rho": 150_000,
    "localize-development": 1_000_000,
    "localize-failure": 300_000,
    "localize-alpha": 150_000,
    "localize-bounds": 150_000,
    "localize-noise": 3_000_000,
    "localize-power-set": 3_000_000,
}
"""The last step that the checks look at, in each preset."""
MAIN, RHO, DEVELOPMENT, FAILURE, ALPHA, BOUNDS, NOISE, POWER_SET = STEPS

ROWS = [
    Row("MOS and LUS beat the rivals", checks.beat_rivals, [MAIN, RHO], "reward"),
    Row("MOS and LUS reach the Bayesian observer", checks.reach_observer, [MAIN], "reward"),
    Row("Acceptance starts at 1 and falls, faster for hearing", checks.acceptance_falls, [MAIN], "sources"),
    Row("Selection gives way to integration", checks.selection_gives_way, [MAIN, DEVELOPMENT], "sources"),
    Row("Vision decides little once it has failed", checks.failed_vision_decides, [FAILURE], "sources", "about 13%"),
    Row("Visual acceptance falls after the failure", checks.failure_is_detected, [FAILURE], "sources"),
    Row("LUS fails to adapt to the failure", checks.lus_fails_to_adapt, [FAILURE], "reward"),
    Row("A larger alpha is a harder test, and switches earlier", checks.alpha_hardens_the_test, [ALPHA], "sources"),
    Row("MOS copes with a noise sensor", checks.copes_with_noise, [NOISE], "reward"),
    Row("Acceptance falls fastest for the noise sensor", checks.noise_is_rejected, [NOISE], "sources"),
    Row("The noise sensor seldom decides", checks.noise_decides, [NOISE], "sources", "about 3%"),
    Row("The noise sensor's share falls with time", checks.noise_share_falls, [NOISE], "sources"),
    Row("LUS learns faster than MOS", checks.lus_learns_faster, [MAIN, NOISE], "reward"),
    Row("Bounds 2 and 3 learn more slowly", checks.other_bounds_are_slower, [BOUNDS], "reward"),
    Row("The power set finds the two useful sensors", checks.power_set_finds_the_pair, [POWER_SET], "sources"),
]


def PARTS(quick: bool) -> dict[str, dict[str, object]]:
    """The presets to run, less the agents, steps and probes that no check reads.

    Long runs whose number the paper does not give get ten. That leaves each condition as it is, and only makes its
    interval harder to clear. Quick runs are as long, but the longest have half the runs.
    """
    unprobed: dict[str, object] = {"probe.ages": []}
    half = 2 if quick else 1
    mos = {"agent": "mos"}
    bounds = ["mos", mos | {"bound": 2}, mos | {"bound": 2, "alpha": 0.4}, mos | {"bound": 3}]
    return {
        MAIN: {},
        RHO: {},
        DEVELOPMENT: {"agents": ["mos", "lus"], "probe.contrast": None, "runs": 10 // half},
        FAILURE: {},
        ALPHA: unprobed,
        BOUNDS: {"steps": STEPS[BOUNDS], "agents": bounds} | unprobed,
        NOISE: {"agents": ["mos", "lus", "visual", "joint"], "runs": 20 // half},
        POWER_SET: {"runs": 10 // half},
    }


def claims(parts: Mapping[str, Run]) -> list[Claim]:
    return judged(ROWS, parts, partial(_obstacle, parts))


def _obstacle(parts: Mapping[str, Run], preset: str) -> str:
    run = parts.get(preset)
    if run is None or run.config.steps < STEPS[preset] or run.config.runs < FEWEST_RUNS:
        return f"It needs {FEWEST_RUNS} runs of {STEPS[preset]:,} steps: percept localize {preset}"
    return ""
