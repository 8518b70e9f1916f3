"""The report of a localisation run."""

from typing import Any

import pandas as pd

from percept.experiments.localize import wording
from percept.experiments.localize.figures import draw_reward, draw_sources
from percept.report.content import Figure, Report, Table, counted
from percept.runner.stored import Run

MOST_PANELS = 10


def _mean(row: Any, name: str) -> str:
    value, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
    return f"{value:.3f}" if pd.isna(low) else f"{value:.3f} ± {(high - low) / 2:.4f}"


def _agents(run: Run) -> Table:
    crossovers = {row.agent: wording.step_with_interval(row) for row in run.table("crossover").itertuples()}
    rows = [
        [row.agent, _mean(row, "reward"), _mean(row, "final_reward"), crossovers.get(row.agent, "")]
        for row in run.table("agents").itertuples()
    ]
    header = ["agent", "lifetime reward", f"after step {run.summary['final_after']:,}", "crossover step"]
    note = "With 95% intervals over runs. " * (run.config.runs > 1) + '"none" means not within this run.'
    return Table("Reward, and when integration takes over", header, rows, note)


def _shares(run: Run, intervals: bool) -> Table:
    rows = [
        [str(label), *(wording.step_with_interval(row, intervals) for row in own.itertuples())]
        for label, own in run.table("shares").groupby("agent", sort=False)
    ]
    title = "Steps to a share of the observer's summed reward" + ", with 95% intervals" * intervals
    header = ["agent", *(f"{100 * share:g}%" for share in run.config.shares)]
    note = f"Rounded up to whole bins of {counted(run.config.bin_steps, 'step')}."
    return Table(title, header, rows, note, in_terminal=not intervals)


def _exact(exact: pd.DataFrame) -> Table:
    phases = exact[["first_step", "last_step"]].drop_duplicates().itertuples(index=False)
    rows = [
        [str(policy), *(f"{reward:.5f}" for reward in own.reward)]
        for policy, own in exact.groupby("policy", sort=False)
    ]
    note = "For the joint space and for each sensor, the reward of the best policy that sees only those readings."
    header = ["policy", *(f"steps {first:,} to {last:,}" for first, last in phases)]
    return Table("Exact expected reward in this world", header, rows, note, in_terminal=False)


def _cautions(run: Run) -> list[str]:
    config, smoothing, crossover = run.config, run.summary["smoothing_steps"], run.table("crossover")
    cautions = []
    if config.runs == 1:
        cautions.append(
            "One run gives no intervals, and its crossover tends to be later than that of an average over runs."
        )
    elif len(unsure := crossover.agent[crossover.step.notna() & crossover.high.isna()]):
        cautions.append(
            f"Some resamples of the runs give no crossover for {', '.join(unsure)}. Raise `steps` or `runs`."
        )
    if smoothing != config.smoothing:
        cautions.append(
            f"Smoothing is over {counted(smoothing, 'step')}, not {config.smoothing:,}, because steps are counted "
            f"in bins of {run.summary['bin_steps']:,}." + " Raise `bins`." * (smoothing == run.summary["bin_steps"])
        )
    return cautions


def describe(run: Run) -> Report:
    config, exact, selecting = run.config, run.table("exact"), run.table("crossover").head(MOST_PANELS)
    smoothed = (
        f"Means of {counted(config.runs, 'run')}, smoothed over {counted(run.summary['smoothing_steps'], 'step')}"
        + ", with 95% bands" * (config.runs > 1)
        + "."
        + " A grey vertical line marks a sensor's failure." * any(sensor.fails_at for sensor in config.sensors)
    )
    reward = Figure(
        "reward",
        f"Reward over time. {smoothed} Dashed horizontal lines are exact expected rewards.",
        lambda figure: draw_reward(run.table("reward"), exact, config, figure),
        (7.0, 3.6),
    )
    sources = Figure(
        "sources",
        "How often each source passed the generalisation test for the played action (acceptance), and how often "
        f"it gave that action its value (dominance). {smoothed} A dotted line marks the crossover."
        + f" The first {MOST_PANELS} agents are shown."
        * (len(run.summary["crossover"]) > MOST_PANELS),
        lambda figure: draw_sources(run.table("sources"), selecting, config, figure),
        (7.0, 0.7 + 1.8 * len(selecting)),
    )
    tables = [_agents(run), _shares(run, False), *[_shares(run, True)] * (config.runs > 1), _exact(exact)]
    return Report(
        "From sensory selection to integration",
        [table for table in tables if table.rows],
        [reward, sources] if len(selecting) else [reward],
        wording.methods(config),
        _cautions(run),
    )
