"""From a table to a study: its trials in their order, and each subject's group and covariates."""

from dataclasses import replace

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.header import folded
from percept.data.joined import Joined
from percept.data.labels import joined_labels, natural_order
from percept.data.table import read_table
from percept.data.wording import data_name, in_words, listed, quoted
from percept.errors import InputError
from percept.paradigms.magnitude import magnitudes
from percept.paradigms.magnitude.guards import Screening
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.study import Study, study_from_trials
from percept.paradigms.magnitude.summary import Provenance
from percept.report.content import counted


def read_study(settings: TrialSettings) -> Study:
    """Read trials, or raise `InputError` at anything that would make their indices wrong."""
    columns, counter = settings.columns, [] if settings.order in (None, "rows") else [str(settings.order)]
    labels = {"subject": columns.subject, "condition": columns.condition}
    if columns.group:
        labels["group"] = columns.group
    also = {"order": counter, "sequence": settings.sequence, "covariates": settings.covariates}
    numbers = {"stimulus": columns.stimulus, "response": columns.response}
    table = read_table(settings, labels, numbers, also=also, subjects=settings.subjects)
    seen, cautions = table.seen, list(table.notices)
    if columns.group and (groups := seen[seen.used].groupby("subject").group.nunique()).max() > 1:
        seen = seen.assign(subject=joined_labels("subject", [seen.group.array, seen.subject.array]))
        cautions.append(
            f"Labels such as {quoted(groups.idxmax())} occur in several groups, and were taken to be different people. "
            "If the same people were in each, the column is a condition and not a group."
        )
    left = Screening(seen[seen.used], table.joined, settings)
    cautions += left.notices
    if lost := sorted(set(seen.subject.dropna().unique()).difference(left.trials.subject.unique()), key=natural_order):
        cautions.append(f"No trial is left of {counted(len(lost), 'subject')}: {listed(lost, 50)}.")

    shown = _shown(seen, left, settings)
    if settings.order:
        shown = _in_order(shown, table.joined, counter, settings.sequence)
        steps = shown.stimulus.groupby([shown.sequence, shown.condition]).diff()
        if (steps < 0).sum() < (steps >= 0).sum() / 50:
            cautions.append("The stimuli hardly ever fall between trials. Check that the file is not sorted.")
    participants = _participants(left.trials, table.joined, settings)
    if participants is not None:
        cautions += _codes_in_covariates(participants[settings.covariates], settings.missing)
    provenance = Provenance(
        name=data_name(settings.path or table.files[0], table.files),
        unit=settings.unit,
        ordered=settings.order is not None,
        dropped={**table.dropped, **{reason: len(rows) for reason, rows in left.dropped.items()}},
        criteria=left.criteria,
        preparation=_preparation(settings),
        cautions=cautions,
    )
    study = study_from_trials(shown, provenance, participants)
    return replace(study, files=[*table.files, *([settings.subjects] if settings.subjects else [])])


def _shown(seen: pd.DataFrame, left: Screening, settings: TrialSettings) -> pd.DataFrame:
    """The scored trials, and the dropped ones whose stimulus is known and was a real one."""
    response = pd.Series(left.response, left.trials.index).reindex(seen.index)
    stimulus = seen.stimulus.to_numpy() * settings.multiply.stimulus
    shown = seen.assign(stimulus=stimulus + settings.offset, response=response + settings.offset)
    if len(left.trials) == len(seen):
        return shown
    is_code = magnitudes.wild_stimuli(stimulus) | seen.index.isin(left.dropped.get("wild stimulus", []))
    if left.stimulus.min() > 0:
        is_code |= stimulus <= 0
    is_code |= np.abs(stimulus) > 100 * np.abs(left.stimulus).max()
    has_history = seen.subject.isin(left.trials.subject.unique()) & (seen.kept | (settings.order is not None))
    return shown[response.notna() | (has_history & ~is_code)]


def _in_order(shown: pd.DataFrame, joined: Joined, counter: list[str], restarts: list[str]) -> pd.DataFrame:
    """With a `sequence`, which starts anew with each subject and file, and wherever one of `restarts` changes."""
    keys = pd.DataFrame({"subject": _ranks(shown.subject.array), "file": joined.source[shown.index]}, shown.index)
    blocks = [f"block {at}" for at in range(len(restarts))]
    for key, name in zip(blocks, restarts, strict=True):
        keys[key] = _ranks(joined.text(name)[shown.index])
    if counter:
        keys = _by_number(keys, shown, joined, counter[0], blocks)
    else:
        keys = keys.sort_values(["subject", "file"], kind="stable")
    shown = shown.loc[keys.index].assign(sequence=keys.diff().ne(0).any(axis=1).cumsum())
    shown = shown[shown.response.groupby(shown.sequence).transform("count") > 0]
    return shown.assign(sequence=pd.factorize(shown.sequence)[0])


def _ranks(labels: pd.Categorical) -> np.ndarray:
    return labels.reorder_categories(sorted(labels.categories, key=natural_order)).codes.astype(int)


def _by_number(keys: pd.DataFrame, shown: pd.DataFrame, joined: Joined, name: str, blocks: list[str]) -> pd.DataFrame:
    keys = keys.assign(number=joined.numbers(name)[keys.index])
    if (unnumbered := keys.index[keys.number.isna() & shown.response.notna()]).size:
        raise InputError(
            f"{joined.place(unnumbered[0], name)}: {quoted(joined.text(name)[unnumbered[0]])} is no trial number, "
            "which data.order needs for every trial."
        )
    # Practice trials that data.keep leaves out may have numbers of their own, and a lost trial may be logged again.
    has_no_place = keys.number.isna() | (keys.duplicated(keep=False) & ~shown.kept)
    keys = keys[~has_no_place & ~(keys.assign(stimulus=shown.stimulus).duplicated() & shown.response.isna())]
    if (again := keys.index[keys.duplicated()]).size:
        first = (keys == keys.loc[again[0]]).all(axis=1).idxmax()
        raise InputError(
            f"{joined.place(again[0], name)}: the trial number {keys.number[again[0]]:g} is repeated within a sequence "
            f"of subject {quoted(shown.subject[again[0]])} (also in {joined.place(first)}). If the numbers start again "
            "in each block or condition, list that column in data.sequence; or set data.order to rows."
        )
    # Where the numbers run on through a sitting, they order its blocks too.
    sitting = ["subject", "file"]
    start_again = keys.duplicated([*sitting, "number"]).groupby([keys.subject, keys.file]).transform("any")
    order = keys.assign(**{block: keys[block].where(start_again, 0) for block in blocks})
    return keys.drop(columns="number").loc[order.sort_values([*sitting, *blocks, "number"]).index]


def _participants(trials: pd.DataFrame, joined: Joined, settings: TrialSettings) -> pd.DataFrame | None:
    facts = {"group": trials.group.groupby(trials.subject).first()} if settings.columns.group else {}
    used = np.isin(np.arange(len(joined)), trials.index) if settings.covariates else np.zeros(0, bool)
    for name in settings.covariates:
        if folded(name) in ("subject", "group", *map(folded, facts)):
            raise InputError(f"data.covariates cannot take {quoted(name)}: it is listed twice, or is a label.")
        if (words := joined.unreadable(name, used)).any():
            raise InputError(
                f"{joined.describe_text(name, words)} A covariate needs a number, or an empty cell, for each subject. "
                "A column of labels can be data.columns.group."
            )
        values = pd.Series(joined.numbers(name)[trials.index], trials.index).groupby(trials.subject)
        if (varies := values.max() > values.min()).any():
            raise InputError(
                f"The covariate {quoted(name)} varies within subject {quoted(varies.idxmax())}, but needs one number "
                "per subject."
            )
        facts[name] = values.first()
        if not facts[name].abs().max() <= limits.MAGNITUDE:
            raise InputError(f"The covariate {quoted(name)} holds no number, or one beyond {limits.MAGNITUDE:g}.")
    return pd.DataFrame(facts) if facts else None


def _codes_in_covariates(covariates: pd.DataFrame, missing: list[str]) -> list[str]:
    """`data.missing` is about responses: its 0 or -1 may well be a real score."""
    codes = [-99, -999, -9999, 999, 9999, *pd.to_numeric(pd.Series(missing), errors="coerce").dropna()]
    return [
        f"The covariate {quoted(str(name))} is {found.iloc[0]:g} for subject {listed(found.index)}, which was read as "
        "a number. If it means that the value is unknown, leave the cell empty."
        for name, values in covariates.items()
        if len(found := values[values.isin(codes)])
    ]


def _preparation(settings: TrialSettings) -> list[str]:
    sentences = []
    for noun, factor in (("Stimuli", settings.multiply.stimulus), ("Responses", settings.multiply.response)):
        if factor != 1:
            sentences.append(f"{noun} were multiplied by {factor:g}.")
    if settings.period is not None:
        sentences.append(f"Each response was unwrapped to within half a period ({settings.period:g}) of its stimulus.")
    if settings.offset:
        sentences.append(f"We added {settings.offset:g} to all stimuli and responses.")
    if settings.order:
        source = "the order of the rows" if settings.order == "rows" else f"the column “{settings.order}”"
        restarts = in_words(["subject", "file", *(f"“{name}”" for name in settings.sequence)])
        sentences.append(
            f"The order of presentation was taken from {source}. A new sequence began at each change of {restarts}, "
            "and excluded trials whose stimulus had been shown stayed in the history."
        )
    return sentences
