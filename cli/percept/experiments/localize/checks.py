"""The checks behind each claim of Daee et al. (2014). Each takes finished runs of the presets that it names."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept.experiments.localize.stored import StoredRun
from percept.experiments.localize.wording import step_with_interval
from percept.papers.claims import Check
from percept_models.localization.measures import mean_over_runs

EARLY, LATE = (5_000, 10_000), (140_000, 150_000)
BEFORE_FAILURE, AFTER_FAILURE = (90_000, 100_000), (120_000, 300_000)
LAST_OF_3M = (2_900_000, 3_000_000)


def _mean(per_run: NDArray) -> str:
    value, low, high = mean_over_runs(per_run)
    return f"{value:.3f} ± {(high - low) / 2:.4f}"


def _above(condition: str, higher: NDArray, *lower: NDArray, core: bool = True) -> Check:
    """Runs are paired, since all agents of a run meet the same trials."""
    passed = all(mean_over_runs(higher - other).low > 0 for other in lower)
    measured = f"{_mean(higher)} against {', '.join(map(_mean, lower))}"
    return Check(f"{condition} (95% interval of the difference above 0)", measured, passed, core)


def _about(what: str, per_run: NDArray, published: float) -> Check:
    passed = bool(abs(per_run.mean() - published) <= published / 4)
    return Check(f"{what} is within a quarter of {published:g}", _mean(per_run), passed)


def beat_rivals(run: StoredRun) -> list[Check]:
    rivals = [run.curves[rival].reward() for rival in ("visual", "joint", "auditory")]
    than = "earns more over its life than the visual, joint and auditory rivals"
    return [_above(f"{agent.upper()} {than}", run.curves[agent].reward(), *rivals) for agent in ("mos", "lus")]


def reach_observer(run: StoredRun) -> list[Check]:
    shares = [run.curves[agent].reward(*LATE) / run.curves["observer"].reward(*LATE) for agent in ("mos", "lus")]
    measured, estimate = f"MOS {_mean(shares[0])}, LUS {_mean(shares[1])}", mean_over_runs(np.transpose(shares))
    near = "At steps 140-150k both earn over 95% of the observer's reward"
    return [
        Check(near, measured, bool(estimate.low.min() > 0.95)),
        Check("Their 95% intervals reach 99% of it", measured, bool(estimate.high.min() >= 0.99), core=False),
    ]


def acceptance_falls(run: StoredRun) -> list[Check]:
    mos = run.curves["mos"]
    start = np.minimum(mos.acceptance("visual", 0, 500), mos.acceptance("auditory", 0, 500))
    visual, auditory = mos.acceptance("visual", *LATE), mos.acceptance("auditory", *LATE)
    return [
        Check("Both sensors pass over 99% of tests in the first 500 steps", _mean(start), bool(start.mean() > 0.99)),
        _above("Acceptance is higher then than for vision and hearing at 140-150k", start, visual, auditory),
        _above("At 140-150k vision is accepted more than hearing", visual, auditory),
    ]


def integration_takes_over(run: StoredRun) -> list[Check]:
    mos, found = run.curves["mos"], run.table("crossover").set_index("agent").loc["mos"]
    early = [mos.dominance(owner, *EARLY) for owner in ("visual", "auditory", "joint")]
    late = [mos.dominance(owner, *LATE) for owner in ("joint", "visual", "auditory")]
    return [
        _above("At 5-10k vision decides more than hearing and the joint space", *early),
        _above("At 140-150k the joint space decides more than vision and hearing", *late),
        Check("The crossover's 95% interval ends within the run", step_with_interval(found), pd.notna(found.high)),
    ]


def failed_vision_decides(run: StoredRun) -> list[Check]:
    visual, auditory = (run.curves["mos"].dominance(owner, *AFTER_FAILURE) for owner in ("visual", "auditory"))
    return [
        _about("Vision's dominance at 120-300k", visual, 0.13),
        _above("Hearing then decides more than vision", auditory, visual),
    ]


def failure_is_detected(run: StoredRun) -> list[Check]:
    periods = (BEFORE_FAILURE, (100_000, 105_000), (290_000, 300_000))
    before, just_after, end = (run.curves["mos"].acceptance("visual", *period) for period in periods)
    return [
        _above("Visual acceptance is higher at 90-100k than at 290-300k", before, end),
        _above("It is higher at 90-100k than just after the failure, at 100-105k", before, just_after, core=False),
    ]


def lus_fails_to_adapt(run: StoredRun) -> list[Check]:
    mos, lus = run.curves["mos"], run.curves["lus"]
    joint = [agent.dominance("joint", *AFTER_FAILURE) for agent in (lus, mos)]
    return [
        _above("At 120-300k MOS earns more than LUS", mos.reward(*AFTER_FAILURE), lus.reward(*AFTER_FAILURE)),
        _above("LUS then relies on the joint space more than MOS", *joint),
    ]


def alpha_hardens_the_test(run: StoredRun) -> list[Check]:
    found = run.table("crossover")
    accepted = [run.curves[agent].acceptance("visual", *LATE) for agent in found.agent]
    steps = found.step.astype(float).fillna(np.inf)
    return [
        Check(
            "Visual acceptance at 140-150k falls with each rise in alpha (95% intervals of the differences)",
            ", ".join(map(_mean, accepted)),
            all(mean_over_runs(smaller - larger).low > 0 for smaller, larger in pairwise(accepted)),
        ),
        Check(
            "The crossover comes earlier with each rise in alpha",
            ", ".join(map(step_with_interval, found.itertuples())),
            all(later > earlier for later, earlier in pairwise(steps)),
        ),
    ]


def copes_with_noise(run: StoredRun) -> list[Check]:
    mos, visual, joint, noise = (run.curves[agent] for agent in ("mos", "visual", "joint", "noise"))
    lifetime = [agent.reward() for agent in (mos, visual, joint, noise)]
    return [
        _above("MOS earns more over its life than the visual, joint and noise rivals", *lifetime),
        _above("In the last 100k it earns more than the visual rival", *(a.reward(*LAST_OF_3M) for a in (mos, visual))),
    ]


def noise_is_rejected(run: StoredRun) -> list[Check]:
    rejected = [1 - run.curves["mos"].acceptance(source, *LAST_OF_3M) for source in ("noise", "auditory", "visual")]
    return [_above("In the last 100k noise fails the test more than hearing and vision", *rejected)]


def noise_decides(run: StoredRun) -> list[Check]:
    return [_about("The noise sensor's dominance over the run", run.curves["mos"].dominance("noise"), 0.03)]


def noise_share_falls(run: StoredRun) -> list[Check]:
    periods = ((0, 10_000), (450_000, 550_000), LAST_OF_3M)
    first, middle, last = (run.curves["mos"].dominance("noise", *period) for period in periods)
    return [
        _above("Noise decides more in the first 10k than in the last 100k", first, last),
        _above("It keeps falling: it decides more at 450-550k than in the last 100k", middle, last, core=False),
    ]


def lus_learns_faster(*runs: StoredRun) -> list[Check]:
    checks = []
    for run in runs:
        shares = run.table("shares")
        lus, mos = (shares[shares.agent == agent] for agent in ("lus", "mos"))
        sooner = np.less(*(rows.step.astype(float).fillna(np.inf).to_numpy() for rows in (lus, mos)))
        pairs = zip(lus.itertuples(), mos.itertuples(), strict=True)
        measured = [f"{a.share:.0%}: {step_with_interval(a)} against {step_with_interval(b)}" for a, b in pairs]
        condition = f"With {len(run.config.sensors)} sensors LUS reaches each share of the observer before MOS"
        checks.append(Check(condition, "; ".join(measured), bool(sooner.all())))
    return checks


def other_bounds_are_slower(run: StoredRun) -> list[Check]:
    agents = ("mos", "mos chebyshev", "mos bernstein", "mos chebyshev alpha=0.4")
    student, chebyshev, bernstein, relaxed = (run.curves[agent].reward(0, 150_000) for agent in agents)
    halfway = (student + chebyshev) / 2
    return [
        _above("In the first 150k MOS earns more under bound 1 than under 2 and 3", student, chebyshev, bernstein),
        _above("At alpha 0.4, bound 2 earns more than halfway from itself to bound 1", relaxed, halfway, core=False),
    ]


def power_set_finds_the_pair(run: StoredRun) -> list[Check]:
    lus = run.curves["lus"]
    noisy = np.sum([lus.dominance(owner, *LAST_OF_3M) for owner in lus.owners if "noise" in owner], axis=0)
    late = [lus.dominance(owner, *LAST_OF_3M) for owner in ("visual+auditory", "visual", "auditory", "joint")]
    early = [lus.dominance(owner, 5_000, 100_000) for owner in ("visual", "auditory", "visual+auditory")]
    than = "vision, hearing, the joint space and all subsets with noise"
    return [
        _above(f"In the last 100k visual+auditory decides more than {than}", *late, noisy),
        _above("At 5-100k vision decides more than hearing and visual+auditory", *early, core=False),
    ]
