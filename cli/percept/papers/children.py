"""What experiments find in children and adults, as checks on a probed localisation run. These are our addition."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from percept.papers.claims import Check, Claim
from percept.paradigms.localization.results import LocalizationSummary, measure_text, step_text
from percept.runner.stored import Run
from percept_models.localization.probe import DOMINANT_WEIGHT

YOUNG = 10_000
OLD_FROM = 300_000
"""The old are those at the last probed age, if it is at least this."""
TWO_PEAKS_FROM = 8
"""At smaller conflicts the peaks of switching run together."""
NARDINI, GORI = "Nardini et al. (2008)", "Gori et al. (2008)"


class Findings:
    """The checks, each over every MOS and LUS agent that was probed. A check that cannot be made is left out."""

    def __init__(self, run: Run) -> None:
        probe, learners = run.table("probe"), list(run.summary_as(LocalizationSummary).crossover)
        self.run, self.probe = run, probe[probe.agent.isin(learners)]
        self.young = self.probe[self.probe.age == YOUNG]
        self.old = self.probe[self.probe.age == max(self.probe.age.max(), OLD_FROM)]
        self.benchmarks = run.table("probe_benchmarks").set_index("policy").sd
        self.best_sense = self.benchmarks["best sense"]

    def only_the_old_gain(self) -> list[Check]:
        young, old = self.young.query("conflict == 0"), self.old.query("conflict == 0")
        if young.empty or old.empty:
            return []
        best, observer = f"the best sense's {self.best_sense:.3f}", self.benchmarks["observer"]
        return [
            _every(young, "sd", f"the SD is not below {best}", lambda row: row.sd_high >= self.best_sense),
            _every(old, "sd", f"the SD's 95% interval is below {best}", lambda row: row.sd_high < self.best_sense),
            _every(
                old,
                "sd",
                f"the SD is within 5% of the observer's {observer:.3f}",
                lambda row: row.sd <= 1.05 * observer,
                core=False,
            ),
        ]

    def the_young_alternate(self) -> list[Check]:
        """An index near 1 is not enough, since fusion mixed with guessing gives that too, but with a single peak."""
        young = self.young.query("conflict > 0")
        if (wide := young.conflict[young.conflict >= TWO_PEAKS_FROM]).empty:
            return []
        conflict, measured, alternating = wide.min(), [], []
        answers = self.run.table("probe_answers").query("age == @YOUNG and conflict == @conflict")
        for agent, rows in young.groupby("agent", sort=False):
            own = answers[answers.agent == agent]
            midway, *at_stimuli = np.interp([0, -conflict / 2, conflict / 2], own.error, own.probability)
            has_two_peaks = midway < min(at_stimuli)
            alternating.append(has_two_peaks and rows.switching_low.gt(0.5).all() and rows.switching_high.lt(1.5).all())
            indices = ", ".join(f"{measure_text(row, 'switching')} at {row.conflict}" for _, row in rows.iterrows())
            outcome = "alternates" if alternating[-1] else "does not alternate"
            measured.append(f"{agent} {outcome}: {'two peaks' if has_two_peaks else 'one peak'}, index {indices}")
        condition = (
            f"At age {YOUNG:,} a learner alternates: its switching index's 95% interval lies between 0.5 and 1.5 at "
            f"every conflict, and at {conflict} it answers less often midway than at either stimulus"
        )
        return [Check(condition, "; ".join(measured), any(alternating))]

    def one_sense_dominates(self) -> list[Check]:
        young = self.probe.query("conflict > 0 and age <= @YOUNG")
        if self.young.empty or young.empty:
            return []
        largest = np.maximum(young.weight, 1 - young.weight).groupby(young.agent, sort=False).max()
        condition = f"At some conflict and age up to {YOUNG:,}, one sense has a weight above {DOMINANT_WEIGHT}"
        measured = "; ".join(f"{agent}: at most {weight:.3f}" for agent, weight in largest.items())
        return [Check(condition, measured, bool((largest > DOMINANT_WEIGHT).all()))]

    def the_old_fuse(self) -> list[Check]:
        old = self.old.query("conflict > 0")
        smallest = old.conflict == old.conflict.min()
        condition = "the switching index's 95% interval is below 0.5"
        return [
            _every(rows, "switching", condition, lambda row: row.switching_high < 0.5, core)
            for rows, core in ((old[smallest], True), (old[~smallest], False))
            if len(rows)
        ]

    def dominance_measures_integration(self) -> list[Check]:
        gain = self.run.table("gain").dropna(subset="age")
        if (gain := gain[gain.agent.isin(self.probe.agent)]).empty:
            return []
        condition = (
            "When two senses first beat the best one, the joint space owns at least a third of the answers, "
            "as it must to lead both sensors"
        )
        measured = [
            f"{row.agent}: {row.joint_dominance:.3f} at age {step_text(row, 'age')}" for _, row in gain.iterrows()
        ]
        return [Check(condition, "; ".join(measured), bool((gain.joint_dominance >= 1 / 3).all()))]

    def two_senses_never_hurt(self) -> list[Check]:
        if self.old.empty or "probe_contrast" not in self.run.tables:
            return []
        contrast = self.run.table("probe_contrast").query("age >= @OLD_FROM")
        worlds = [
            ([sensor.variance for sensor in self.run.config.sensors], self.best_sense, self.old.query("conflict == 0")),
            *(
                (self.run.config.probe.contrast, rows.best_sense.iloc[0], rows)
                for _, rows in contrast.assign(conflict=0).groupby("age")
            ),
        ]
        return [
            _every(
                rows,
                "sd",
                f"with variances {first:g} and {second:g}, the SD is not above the best sense's {best:.3f}",
                lambda row, best=best: row.sd_low <= best,
            )
            for (first, second), best, rows in worlds
        ]


def _every(rows: pd.DataFrame, measure: str, condition: str, holds: Callable[..., bool], core: bool = True) -> Check:
    """The rows are of one age."""
    measured = [
        f"{row.agent}{f' at conflict {row.conflict}' if row.conflict else ''}: {measure_text(row, measure)}"
        for _, row in rows.iterrows()
    ]
    passed = all(holds(row) for _, row in rows.iterrows())
    return Check(f"At age {rows.age.iloc[0]:,} {condition}", "; ".join(measured), passed, core)


FINDINGS = [
    (
        "The young gain nothing from two senses, and the old do",
        f"{NARDINI}: two cues lower the variance of adults, but not at 4-8 years",
        Findings.only_the_old_gain,
    ),
    (
        "The young alternate between the senses",
        f"{NARDINI}: under conflict, children follow now one cue and now the other",
        Findings.the_young_alternate,
    ),
    (
        "One sense dominates the young",
        f"{GORI}: before 8 years one sense dominates, even the less precise one",
        Findings.one_sense_dominates,
    ),
    (
        "The old fuse the senses",
        f"{NARDINI}; {GORI}: adults average, with nearly optimal weights",
        Findings.the_old_fuse,
    ),
    (
        "The joint space's dominance measures integration",
        "Not measurable in people; it is the evidence of Daee et al. (2014)",
        Findings.dominance_measures_integration,
    ),
    (
        "Two senses never hurt the old",
        "An optimal adult is at least as precise as the best sense",
        Findings.two_senses_never_hurt,
    ),
]


def claims(run: Run) -> list[Claim]:
    findings = Findings(run)
    untested = "This run lacks the ages, conflicts or runs that it needs: percept localize localize-development"
    judged = []
    for claim, published, check in FINDINGS:
        checks = check(findings) if run.config.runs > 1 else []
        judged.append(Claim(claim, published, checks, untested="" if checks else untested))
    return judged
