"""The methods section of a fit."""

from percept.fitted import wording
from percept.fitted.lineup import FEWEST_RESPONSES, FEWEST_WITH_NEIGHBOURS
from percept.fitted.stored import FitRun
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import counted, listed
from percept.report.tests import comparison_methods

HISTORY = (
    "Serial dependence was measured in each cell by regressing the response on the three previous stimuli and, as a "
    "control, the next one, along with a cubic in the current stimulus. Neighbours were taken from the same sequence."
)


def _fitting(run: FitRun) -> str:
    fits = run.table("fits")
    sentences = [
        "Each model was fitted to each cell (one subject in one condition) by maximum likelihood within bounds, "
        "keeping the best of several starts. A parameter's 95% interval came from its profile likelihood."
    ]
    if small := len(fits[fits.status == "too few trials"].drop_duplicates(["subject", "condition"])):
        sentences.append(f"We did not fit {counted(small, 'cell')} with fewer than {FEWEST_RESPONSES} responses.")
    if failed := int(fits.status.eq("failed").sum()):
        sentences.append(f"We left out {counted(failed, 'fit')} that failed, and compared no models on those cells.")
    if fits.model.nunique() > 1:
        sentences.append("The evidence for a model was its AIC score: the log-likelihood less its free parameters.")
        if run.fit_summary.data.subjects > 1:
            sentences.append(wording.SELECTION)
    return " ".join(sentences)


def _history(run: FitRun) -> str:
    if "history" not in run.tables:
        return ""
    weights = run.table("history").query("lag == 1").weight
    if weights.isna().all():
        return ""
    sentences = [HISTORY]
    if missing := int(weights.isna().sum()):
        sentences.append(
            f"We left out {counted(missing, 'cell')} with fewer than {FEWEST_WITH_NEIGHBOURS} trials that had all four "
            "neighbours, or with stimuli in a fixed cycle."
        )
    if run.fit_summary.data.subjects > 1:
        sentences.append("The weights were averaged over subjects, with 95% t intervals.")
    return " ".join(sentences)


def _tests(run: FitRun) -> str:
    tests = run.table("tests").dropna(subset="p")
    if tests.empty:
        return ""
    first = tests[(tests.model == tests.model.iloc[0]) & (tests.parameter == tests.parameter.iloc[0])]
    sentences = [comparison_methods(first), "No correction was made across parameters or models."]
    if scales := list(tests.scale[tests.scale != tests.parameter].unique()):
        sentences.append(f"Skewed parameters were tested as {listed(scales)}.")
    return " ".join(sentences)


def methods(run: FitRun) -> list[str]:
    summary = run.fit_summary
    paragraphs = [
        data_methods(summary.data),
        wording.observer_methods(summary.lineup),
        _fitting(run),
        _history(run),
        _tests(run),
    ]
    return [paragraph for paragraph in paragraphs if paragraph]
