"""The report of a training run."""

from functools import partial

import pandas as pd

from percept.experiments.train import figures
from percept.experiments.train.config import Config
from percept.networks import format1
from percept.networks.summary import TrainingSummary, noise_phrase, training_sentence
from percept.paradigms.comparisons import pair_cautions
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import Figure, Report, Table, counted, number
from percept.report.plots import palette, panel_inches
from percept.report.tests import comparison_methods, comparison_tables
from percept.runner.stored import Run

SEVERAL_RANGES = (
    "The stimuli fall into {} ranges. Between ranges the regression index can differ with no change of prior, so H and "
    "hidden states are compared only within a range. To compare ranges, fit observer models with `percept fit`."
)


def _compared_cells(run: Run) -> pd.DataFrame:
    """With each one's `regression_index`, the networks' mean index as `model`, and its `range`."""
    if run.format == 1:
        indices = run.table("regression_index")
        means = indices.pivot_table("regression_index", ["subject", "condition"], "source", sort=False).reset_index()
        return means.rename(columns={"human": "regression_index"}).assign(range=0)
    cells = run.table("cells")
    return cells[cells.comparable] if cells.comparable.any() else cells


def _condition_table(cells: pd.DataFrame) -> Table:
    keys = ["condition", "group"] if "group" in cells else ["condition"]
    rows = [
        [*map(str, labels), str(len(own))]
        + [f"{own[source].mean():.3f} ({number(own[source].std(), missing='no SD')})" for source in figures.SOURCES]
        for labels, own in cells.groupby(keys, sort=False)
    ]
    return Table("Regression index, mean (SD) over subjects", [*keys, "subjects", "observed", "networks"], rows)


def _network_table(networks: pd.DataFrame) -> Table:
    rows = [
        [str(row.network), "diverged" if row.diverged else number(row.nll), number(row.r), number(row.rmse)]
        for row in networks.itertuples()
    ]
    return Table("Each network's fit", ["network", "NLL", "r", "RMSE"], rows, in_terminal=False)


def _model_paragraph(config: Config, summary: TrainingSummary) -> str:
    sentences = [summary.methods()]
    if summary.beyond_scale:
        sentences.append(f"We kept {counted(summary.beyond_scale, 'response')} beyond what a network can answer.")
    if not config.pretrained:
        sentences.append(training_sentence(config))
    sentences.append(
        f"Reproductions were made with {noise_phrase(config.evaluation.draws, config.evaluation.sample)} (seed "
        f"{config.seed}). The negative log-likelihood (NLL) per trial and step was {summary.nll:.3f}. The regression "
        "index is 1 minus the least-squares slope of response on stimulus; r and RMSE compare each cell's observed "
        "index with a network's, on the trials that it was trained on, and are averaged over networks."
    )
    return " ".join(sentences)


def _figures(run: Run, cells: pd.DataFrame, summary: TrainingSummary) -> list[Figure]:
    colours, panels = palette(summary.conditions or cells.condition), len(figures.response_panels(cells))
    first = f" The first {figures.MOST_PANELS} panels are shown." if panels > figures.MOST_PANELS else ""
    groups = min(cells.group.nunique(), figures.MOST_GROUPS) if "group" in cells else 1
    drawn = [
        Figure(
            "responses",
            "Responses against stimuli. Coloured dots are means over subjects with 95% intervals, and grey dots single "
            f"trials (at most {figures.MOST_DOTS:,} a panel). The black line is the networks' mean, and the dashed "
            f"line perfect reproduction.{first}",
            lambda figure: figures.draw_responses(run.table("trials"), cells, summary.data, colours, figure),
            panel_inches(min(panels, figures.MOST_PANELS)),
        ),
        Figure(
            "regression_index",
            "Regression index by condition. Lines link a subject's conditions; diamonds are means with 95% intervals.",
            partial(figures.draw_conditions, cells, colours),
            (min(7.0, 3 + 1.2 * len(colours)), 0.5 + 2.4 * groups),
        ),
        Figure(
            "agreement",
            "The networks' mean regression index against the observed one, for each subject and condition.",
            partial(figures.draw_scatter, cells, colours),
            (3.6, 3.5),
        ),
    ]
    if len(loss := run.table("loss")):
        caption = "Each network's loss during training. The first steps lie above the axis."
        drawn.append(Figure("loss", caption, partial(figures.draw_loss, loss), (4.7, 2.8)))
    return drawn


def describe(run: Run) -> Report:
    summary, cells = run.summary_as(TrainingSummary), _compared_cells(run)
    cautions = [*summary.cautions(), *pair_cautions(summary.data.conditions)]
    methods = [data_methods(summary.data), _model_paragraph(run.config, summary)]
    if len(summary.ranges) > 1:
        cautions.append(SEVERAL_RANGES.format(len(summary.ranges)))
    if run.format == 1:
        tested = format1.stored_tests(run)
        cautions.append(format1.OLD_METHODS)
    else:
        tests = run.table("tests")
        tested = comparison_tables(tests, "Observed regression index")
        tested += comparison_tables(run.table("misfit"), "The networks' index minus the observed", in_terminal=False)
        methods += filter(None, [comparison_methods(tests)])
    tables = [_condition_table(cells), *tested, _network_table(run.table("networks"))]
    return Report(
        summary.titled("S-CTRNN fit"), tables, _figures(run, cells, summary), methods, cautions, summary.stamp
    )
