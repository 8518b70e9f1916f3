"""The report of a localisation run."""

from dataclasses import replace

import pandas as pd

from percept.experiments.localize import probe_report, wording
from percept.experiments.localize.config import Config
from percept.experiments.localize.figures import draw_reward, draw_sources, has_failure, reward_panels, steps_of_order
from percept.paradigms.localization.results import LocalizationSummary, measure_text, step_text
from percept.report.content import Figure, Report, Table, counted, listed, number
from percept.runner.stored import Run

MOST_PANELS = 10


def _agents(run: Run, summary: LocalizationSummary) -> Table:
    crossovers = {row.agent: step_text(row) for _, row in run.table("crossover").iterrows()}
    rows = [
        [row.agent, measure_text(row, "reward"), measure_text(row, "final_reward"), crossovers.get(row.agent, "")]
        for _, row in run.table("agents").iterrows()
    ]
    header = ["agent", "lifetime reward", f"after step {summary.final_after:,}", "crossover step"]
    notes = ["With 95% intervals over runs."] if run.config.runs > 1 else []
    if not crossovers:
        return Table("Reward", header[:-1], [row[:-1] for row in rows], " ".join(notes))
    notes.append(
        "From the crossover on, the joint table supplies more decisions than any source; "
        '"none" means not within this run.'
    )
    return Table("Reward, and the crossover of dominance", header, rows, " ".join(notes))


def _shares(run: Run) -> list[Table]:
    """The terminal has no room for the intervals."""
    agents = list(run.table("shares").groupby("agent", sort=False))
    title = "Steps to a share of the observer's summed reward"
    header = ["agent", *(f"{100 * share:g}%" for share in run.config.shares)]
    rows = [[str(label), *(number(step, ",.0f") for step in own.step.astype(float))] for label, own in agents]
    brief = Table(title, header, rows, f"Rounded up to whole bins of {counted(run.config.bin_steps, 'step')}.")
    if run.config.runs == 1:
        return [brief]
    rows = [[str(label), *(step_text(row) for _, row in own.iterrows())] for label, own in agents]
    return [brief, replace(brief, title=f"{title}, with 95% intervals", rows=rows, in_terminal=False)]


def _exact(exact: pd.DataFrame) -> Table:
    phases = exact[["first_step", "last_step"]].drop_duplicates().itertuples(index=False)
    rows = [
        [str(policy), *(f"{reward:.5f}" for reward in own.reward)]
        for policy, own in exact.groupby("policy", sort=False)
    ]
    note = "For the joint space and for each sensor, the reward of the best policy that sees only those readings."
    header = ["policy", *(f"steps {first:,} to {last:,}" for first, last in phases)]
    return Table("Exact expected reward in this world", header, rows, note, in_terminal=False)


def _cautions(run: Run, summary: LocalizationSummary) -> list[str]:
    config, crossover = run.config, run.table("crossover")
    cautions = []
    if config.runs == 1:
        cautions.append(
            "One run gives no intervals, and its crossover tends to be later than that of an average over runs."
        )
    elif unsure := list(crossover.agent[crossover.step.notna() & crossover.high.isna()]):
        cautions.append(f"Some resamples of the runs give no crossover for {listed(unsure)}. Raise `steps` or `runs`.")
    if summary.smoothing_steps != config.smoothing:
        remedy = " Raise `bins`." if summary.smoothing_steps == summary.bin_steps else ""
        cautions.append(
            f"Smoothing is over {counted(summary.smoothing_steps, 'step')}, not {config.smoothing:,}, because steps "
            f"are counted in bins of {summary.bin_steps:,}.{remedy}"
        )
    return cautions


def _figures(run: Run, summary: LocalizationSummary) -> list[Figure]:
    config: Config = run.config
    bands = ", with 95% bands" if config.runs > 1 else ""
    curves = f"Means of {counted(config.runs, 'run')}, smoothed over {counted(summary.smoothing_steps, 'step')}{bands}."
    if has_failure(config):
        curves += " A grey vertical line marks a sensor's failure."
    reward = Figure(
        "reward",
        f"Reward against age. {curves} Dashed lines are exact expected rewards: of the Bayesian observer, of the best "
        "policy on a single sensor, and of guessing.",
        lambda figure: draw_reward(run.table("reward"), run.table("exact"), config, figure),
        (7.0, 1.0 + 2.6 * len(reward_panels(config))),
    )
    selecting = run.table("crossover").head(MOST_PANELS)
    if selecting.empty:
        return [reward]
    caption = (
        "How often each source passed the generalisation test for the played action (acceptance), and how often it "
        f"gave that action its value (dominance). {curves}"
    )
    if len(config.sensors) > 1:
        caption += (
            f" In the shaded first {steps_of_order(config):,} steps many intervals are still infinite and tie, so "
            "dominance follows the order of the sensors in the config, not their precision."
        )
    if selecting.step.notna().any():
        caption += " A dotted line marks the crossover."
    if len(summary.crossover) > MOST_PANELS:
        caption += f" The first {MOST_PANELS} agents are shown."
    sources = Figure(
        "sources",
        caption,
        lambda figure: draw_sources(run.table("sources"), selecting, config, figure),
        (7.0, 0.7 + 1.8 * len(selecting)),
    )
    return [reward, sources]


def describe(run: Run) -> Report:
    summary = run.summary_as(LocalizationSummary)
    tables, figures = [_agents(run, summary), *_shares(run), _exact(run.table("exact"))], _figures(run, summary)
    # A run of format 1 has a config that would be probed today, but was not.
    schedule = run.config.schedule if "probe" in run.tables else None
    methods = wording.methods(run.config, summary, schedule)
    if schedule:
        probed = probe_report.describe(run)
        tables, figures, methods = [*probed.tables, *tables], [*probed.figures, *figures], [*methods, *probed.methods]
    tables = [table for table in tables if table.rows]
    return Report("From sensory selection to integration", tables, figures, methods, _cautions(run, summary))
