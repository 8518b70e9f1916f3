"""What each listener heard in each condition, and the tests between conditions."""

import numpy as np
import pandas as pd

from percept.paradigms.comparisons import design_tests
from percept.paradigms.streaming.reports import CELL, Reports
from percept.paradigms.streaming.summary import EARLY_S, MEASURES, SHORT_NAMES
from percept.report.content import Table, number
from percept_models.statistics.comparisons import holm
from percept_models.streaming.phases import buildup

PERSON = ["listener", "condition"]
MOST_ROWS = 300


def taken(listeners: pd.DataFrame) -> list[str]:
    """The measures that somebody has."""
    return [measure for measure in MEASURES if listeners[measure].notna().any()]


def by_separation(reports: Reports) -> pd.DataFrame:
    """One row per listener, condition and separation. A first phase that never ended counts as the whole trial."""
    phases, trial_s = reports.phases, reports.design.trial_s
    is_later = ~phases.first & ~phases.censored(trial_s)
    rows = reports.table().assign(
        first=phases.first,
        first_phase_s=np.where(phases.first, phases.duration, np.nan),
        later_one_s=np.where(is_later & ~phases.two, phases.duration, np.nan),
        later_two_s=np.where(is_later & phases.two, phases.duration, np.nan),
        share_two=phases.two * phases.duration / trial_s,
        early_share_two=phases.two * np.clip(EARLY_S - phases.onset, 0, phases.duration) / EARLY_S,
    )
    cells = rows.groupby(CELL, sort=False)
    trials = cells["first"].sum()
    durations = cells[["first_phase_s", "later_one_s", "later_two_s"]].mean()
    shares = cells[["share_two", "early_share_two"]].sum().div(trials, axis=0)
    if trial_s <= EARLY_S:  # It would only repeat the share in the whole trial.
        shares["early_share_two"] = np.nan
    return pd.concat([trials.rename("trials"), cells.size().rename("phases"), durations, shares], axis=1).reset_index()


def shared_separations(cells: pd.DataFrame) -> list[float]:
    conditions = cells.groupby("semitones").condition.nunique()
    return conditions.index[conditions == cells.condition.nunique()].tolist()


def by_listener(cells: pd.DataFrame) -> pd.DataFrame:
    """Means over separations, one row per listener and condition.

    Durations depend on the separation, so a listener's conditions are compared over the same ones: those that all
    conditions share, and at which that listener has the measure in each of their conditions.
    """
    shared = shared_separations(cells)
    measures = cells[list(MEASURES)]
    if shared:
        conditions = cells.groupby("listener").condition.transform("nunique")
        present = measures.groupby([cells.listener, cells.semitones]).transform("count")
        measures = measures.where(present.eq(conditions, axis=0)).where(cells.semitones.isin(shared), axis=0)
    counts = cells.groupby(PERSON, sort=False)[["trials", "phases"]].sum()
    return counts.join(measures.groupby([cells.listener, cells.condition]).mean()).reset_index()


def condition_tests(listeners: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    """All measures and pairs of conditions are one family for Holm's correction."""
    people = listeners.pivot(index="listener", columns="condition", values=list(MEASURES))
    tests = {measure: design_tests(people[measure][conditions]) for measure in taken(listeners)}
    table = pd.concat(tests, names=["measure"]).reset_index("measure").reset_index(drop=True)
    return table.assign(p_holm=holm(table.p))


def listener_buildup(reports: Reports) -> pd.DataFrame:
    """The share of each listener's trials that are heard as two streams, by condition, separation and time."""
    cell, times = reports.trials.groupby(CELL, sort=False).ngroup(), reports.design.buildup_times
    cells = reports.trials[CELL].drop_duplicates()
    p = buildup(reports.phases, times, cell.loc[reports.phases.trial].to_numpy(), len(cells), reports.design.trial_s)
    return cells.merge(pd.Series(times, name="seconds"), how="cross").assign(p=p.ravel())


def listeners_table(listeners: pd.DataFrame, in_terminal: bool = False) -> Table:
    labels = ["listener", "condition"] if listeners.condition.nunique() > 1 else ["listener"]
    measures = taken(listeners)
    rows = [
        [*row[labels], f"{row.trials:,}", f"{row.phases:,}", *(number(row[measure], ".2f") for measure in measures)]
        for _, row in listeners.head(MOST_ROWS).iterrows()
    ]
    note = "Means over separations. Later phases count only if they ended within the trial."
    if len(listeners) > len(rows):
        note += f" The first {len(rows)} of {len(listeners):,} rows are shown."
    header = [*labels, "trials", "phases", *(SHORT_NAMES[measure] for measure in measures)]
    return Table("Listeners", header, rows, note, in_terminal)
