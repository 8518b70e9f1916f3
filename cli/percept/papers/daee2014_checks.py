"""The checks behind each claim of Daee et al. (2014). Each takes finished runs of the presets that it names."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept.papers.children import Findings
from percept.papers.claims import Check
from percept.paradigms.localization.results import mean_text, step_text, stored_curves
from percept.runner.stored import Run
from percept_models.statistics.estimates import mean_estimate

EARLY, LATE = (5_000, 10_000), (140_000, 150_000)
BEFORE_FAILURE, AFTER_FAILURE = (90_000, 100_000), (120_000, 300_000)
LAST_OF_3M = (2_900_000, 3_000_000)


def _exceeds(higher: NDArray, lower: NDArray | float) -> bool:
    """Runs are paired, since all agents of a run meet the same trials."""
    return bool(mean_estimate(higher - lower).interval()[0] > 0)


def _above(condition: str, higher: NDArray, *lower: NDArray, core: bool = True) -> Check:
    passed = all(_exceeds(higher, other) for other in lower)
    measured = f"{mean_text(higher)} against {', '.join(map(mean_text, lower))}"
    return Check(f"{condition} (95% interval of the difference above 0)", measured, passed, core)


def _about(what: str, per_run: NDArray, published: float) -> Check:
    passed = bool(abs(per_run.mean() - published) <= published / 4)
    return Check(f"{what} is within a quarter of {published:g}", mean_text(per_run), passed)


def beat_rivals(run: Run, over_rho: Run) -> list[Check]:
    curves, tuned = stored_curves(run), stored_curves(over_rho)
    rivals = [curves[rival].reward() for rival in ("visual", "joint", "auditory")]
    than = "earns more over its life than the visual, joint and auditory rivals"
    checks = [_above(f"{agent.upper()} {than}", curves[agent].reward(), *rivals) for agent in ("mos", "lus")]
    # The paper does not give rho, so the lead should not rest on our choice of it.
    agents = {label: agent for label, agent in over_rho.config.learners.items() if agent.rule == "ucb1"}
    tried = ", ".join(f"{rho:g}" for rho in sorted({agent.rho for agent in agents.values()}))
    runs = min(run.config.runs, over_rho.config.runs)
    for when, period in (("over their lives", (0, LATE[1])), ("at steps 140-150k", LATE)):
        ours = {agent: curves[agent].reward(*period)[:runs] for agent in ("mos", "lus")}
        theirs = {label: tuned[label].reward(*period)[:runs] for label in agents}
        best = max(theirs, key=lambda label: theirs[label].mean())
        checks.append(
            Check(
                f"With rho at each of {tried}, both earn more {when} than the visual and joint rivals "
                "(95% intervals of the differences above 0)",
                f"MOS {mean_text(ours['mos'])} and LUS {mean_text(ours['lus'])} against at most "
                f"{mean_text(theirs[best])}, for {best}",
                all(_exceeds(own, rival) for own in ours.values() for rival in theirs.values()),
                core=False,
            )
        )
    return checks


def reach_observer(run: Run) -> list[Check]:
    curves = stored_curves(run)
    shares = [curves[agent].reward(*LATE) / curves["observer"].reward(*LATE) for agent in ("mos", "lus")]
    measured, (low, high) = f"MOS {mean_text(shares[0])}, LUS {mean_text(shares[1])}", mean_estimate(shares).interval()
    return [
        Check("At steps 140-150k both earn over 95% of the observer's reward", measured, bool(low.min() > 0.95)),
        Check("Their 95% intervals reach 99% of it", measured, bool(high.min() >= 0.99), core=False),
    ]


def acceptance_falls(run: Run) -> list[Check]:
    mos = stored_curves(run)["mos"]
    start = np.minimum(mos.acceptance("visual", 0, 500), mos.acceptance("auditory", 0, 500))
    visual, auditory = mos.acceptance("visual", *LATE), mos.acceptance("auditory", *LATE)
    return [
        Check(
            "Both sensors pass over 99% of tests in the first 500 steps", mean_text(start), bool(start.mean() > 0.99)
        ),
        _above("Acceptance is higher then than for vision and hearing at 140-150k", start, visual, auditory),
        _above("At 140-150k vision is accepted more than hearing", visual, auditory),
    ]


def selection_gives_way(run: Run, development: Run) -> list[Check]:
    mos, found = stored_curves(run)["mos"], run.table("crossover").set_index("agent").loc["mos"]
    early = [mos.dominance(owner, *EARLY) for owner in ("visual", "auditory", "joint")]
    late = [mos.dominance(owner, *LATE) for owner in ("joint", "visual", "auditory")]
    # The paper says nothing of large conflicts, so fusion is asked for only at the smallest.
    findings = Findings(development)
    probed = [*findings.the_young_alternate(), *findings.only_the_old_gain()[:2], *findings.the_old_fuse()[:1]]
    return [
        _above("At 5-10k vision decides more than hearing and the joint space", *early),
        _above("At 140-150k the joint space decides more than vision and hearing", *late),
        Check("The crossover's 95% interval ends within the run", step_text(found), pd.notna(found.high)),
        *(replace(check, condition=f"Our probe: {check.condition}", core=False) for check in probed),
    ]


def failed_vision_decides(run: Run) -> list[Check]:
    visual, auditory = (stored_curves(run)["mos"].dominance(owner, *AFTER_FAILURE) for owner in ("visual", "auditory"))
    return [
        _about("Vision's dominance at 120-300k", visual, 0.13),
        _above("Hearing then decides more than vision", auditory, visual),
    ]


def failure_is_detected(run: Run) -> list[Check]:
    periods = (BEFORE_FAILURE, (100_000, 105_000), (290_000, 300_000))
    before, just_after, end = (stored_curves(run)["mos"].acceptance("visual", *period) for period in periods)
    return [
        _above("Visual acceptance is higher at 90-100k than at 290-300k", before, end),
        _above("It is higher at 90-100k than just after the failure, at 100-105k", before, just_after, core=False),
    ]


def lus_fails_to_adapt(run: Run) -> list[Check]:
    mos, lus = (stored_curves(run)[agent] for agent in ("mos", "lus"))
    joint = [agent.dominance("joint", *AFTER_FAILURE) for agent in (lus, mos)]
    return [
        _above("At 120-300k MOS earns more than LUS", mos.reward(*AFTER_FAILURE), lus.reward(*AFTER_FAILURE)),
        _above("LUS then relies on the joint space more than MOS", *joint),
    ]


def alpha_hardens_the_test(run: Run) -> list[Check]:
    found = run.table("crossover")
    accepted = [stored_curves(run)[agent].acceptance("visual", *LATE) for agent in found.agent]
    steps = found.step.astype(float).fillna(np.inf)
    return [
        Check(
            "Visual acceptance at 140-150k falls with each rise in alpha (95% intervals of the differences)",
            ", ".join(map(mean_text, accepted)),
            all(_exceeds(smaller, larger) for smaller, larger in pairwise(accepted)),
        ),
        Check(
            "The crossover comes earlier with each rise in alpha",
            ", ".join(step_text(row) for _, row in found.iterrows()),
            all(later > earlier for later, earlier in pairwise(steps)),
        ),
    ]


def copes_with_noise(run: Run) -> list[Check]:
    curves, noise = stored_curves(run), run.table("exact").set_index("policy").reward["noise"]
    mos, visual, joint = (curves[agent] for agent in ("mos", "visual", "joint"))
    lifetime = [agent.reward() for agent in (mos, visual, joint)]
    return [
        _above("MOS earns more over its life than the visual and joint rivals", *lifetime),
        Check(
            "It earns more than any rival on the noise sensor can (95% interval above that exact value)",
            f"{mean_text(mos.reward())} against {noise:.3f}",
            _exceeds(mos.reward(), noise),
        ),
        _above("In the last 100k it earns more than the visual rival", *(a.reward(*LAST_OF_3M) for a in (mos, visual))),
    ]


def noise_is_rejected(run: Run) -> list[Check]:
    rejected = [
        1 - stored_curves(run)["mos"].acceptance(source, *LAST_OF_3M) for source in ("noise", "auditory", "visual")
    ]
    return [_above("In the last 100k noise fails the test more than hearing and vision", *rejected)]


def noise_decides(run: Run) -> list[Check]:
    return [_about("The noise sensor's dominance over the run", stored_curves(run)["mos"].dominance("noise"), 0.03)]


def noise_share_falls(run: Run) -> list[Check]:
    periods = ((0, 10_000), (450_000, 550_000), LAST_OF_3M)
    first, middle, last = (stored_curves(run)["mos"].dominance("noise", *period) for period in periods)
    return [
        _above("Noise decides more in the first 10k than in the last 100k", first, last),
        _above("It keeps falling: it decides more at 450-550k than in the last 100k", middle, last, core=False),
    ]


def lus_learns_faster(*runs: Run) -> list[Check]:
    checks = []
    for run in runs:
        shares = run.table("shares")
        lus, mos = (shares[shares.agent == agent] for agent in ("lus", "mos"))
        sooner = np.less(*(rows.step.astype(float).fillna(np.inf).to_numpy() for rows in (lus, mos)))
        pairs = zip(lus.iterrows(), mos.iterrows(), strict=True)
        measured = [f"{a.share:.0%}: {step_text(a)} against {step_text(b)}" for (_, a), (_, b) in pairs]
        condition = f"With {len(run.config.sensors)} sensors LUS reaches each share of the observer before MOS"
        checks.append(Check(condition, "; ".join(measured), bool(sooner.all())))
    return checks


def other_bounds_are_slower(run: Run) -> list[Check]:
    agents = ("mos", "mos chebyshev", "mos bernstein", "mos chebyshev alpha=0.4")
    student, chebyshev, bernstein, relaxed = (stored_curves(run)[agent].reward(0, 150_000) for agent in agents)
    halfway = (student + chebyshev) / 2
    return [
        _above("In the first 150k MOS earns more under bound 1 than under 2 and 3", student, chebyshev, bernstein),
        _above("At alpha 0.4, bound 2 earns more than halfway from itself to bound 1", relaxed, halfway, core=False),
    ]


def power_set_finds_the_pair(run: Run) -> list[Check]:
    lus = stored_curves(run)["lus"]
    noisy = np.sum([lus.dominance(owner, *LAST_OF_3M) for owner in lus.owners if "noise" in owner], axis=0)
    late = [lus.dominance(owner, *LAST_OF_3M) for owner in ("visual+auditory", "visual", "auditory", "joint")]
    early = [lus.dominance(owner, 5_000, 100_000) for owner in ("visual", "auditory", "visual+auditory")]
    than = "vision, hearing, the joint space and all subsets with noise"
    return [
        _above(f"In the last 100k visual+auditory decides more than {than}", *late, noisy),
        _above("At 5-100k vision decides more than hearing and visual+auditory", *early, core=False),
    ]
