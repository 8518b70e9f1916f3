"""The report of a training run."""

from functools import partial
from typing import Any

import pandas as pd

from percept.data.wording import drop_cautions
from percept.experiments.train import figures, wording
from percept.experiments.train.config import FitConfig
from percept.report.content import Figure, Report, Table, counted, number
from percept.runner.stored import Run


def cell_means(indices: pd.DataFrame) -> pd.DataFrame:
    """Per cell, the `human` index and the `model` index averaged over networks."""
    return indices.pivot_table("regression_index", ["subject", "condition"], "source", sort=False).reset_index()


def _condition_table(cells: pd.DataFrame) -> Table:
    rows = [
        [str(condition), str(len(rows))]
        + [
            f"{rows[source].mean():.3f} ({number(rows[source].std(), missing='no SD')})"
            for source in ("human", "model")
        ]
        for condition, rows in cells.groupby("condition", sort=False)
    ]
    return Table("Regression index, mean (SD) over subjects", ["condition", "subjects", "observed", "networks"], rows)


def _test_tables(tests: pd.DataFrame, conditions: int) -> list[Table]:
    def table(fixed_effect: str, title: str, label: str, note: str, in_terminal: bool = False) -> Table:
        prefix = "model " * (fixed_effect == "source")
        rows = [
            [label.format(row.first.removeprefix(prefix), row.second), str(row.n), *wording.outcome_cells(row)]
            for row in tests[tests.fixed_effect == fixed_effect].itertuples()
        ]
        return Table(title, ["comparison", "subjects", *wording.OUTCOME_HEADER], rows, note, in_terminal)

    if conditions == 1:
        return []
    misfit = (
        "The interval is over subjects, with the networks averaged. The test, as in the paper, counts each network as "
        f"an observation, so its p falls as networks are added. {wording.REPLICATES}"
    )
    tables = [
        table("condition", "Observed differences in regression index", "{} - {}", "", in_terminal=True),
        table("source", "The networks' differences minus the observed ones", "{}", misfit),
        table("contrast", "The observed differences against each other", "({}) - ({})", ""),
    ]
    return [each for each in tables if each.rows]


def _tests_paragraph(conditions: int) -> str:
    if conditions == 1:
        return "With one condition there is no difference to test."
    most = wording.MOST_CONDITIONS_FOR_CONTRASTS
    return (
        f"{wording.MIXED_MODELS} Each model had a random intercept per subject, and used the subjects who took part in "
        "all the conditions compared."
        + f" With more than {most} conditions, differences are not tested against each other."
        * (conditions > most)
    )


def _network_table(networks: pd.DataFrame) -> Table:
    rows = [
        [str(row.network), "diverged" if row.diverged else number(row.nll), number(row.r), number(row.rmse)]
        for row in networks.itertuples()
    ]
    return Table("Each network's fit", ["network", "NLL", "r", "RMSE"], rows, in_terminal=False)


def training_sentence(config: FitConfig) -> str:
    if config.recipe == "paper":
        return (
            f"Training followed the paper: Adam at a rate of {config.paper.rate:g}, "
            f"on all trials at once, for {config.paper.steps:,} epochs."
        )
    return (
        f"Training used percept's fast recipe: the SOAP optimiser, for {config.fast.steps:,} steps on stratified "
        f"batches of {config.fast.batch} trials, at a peak rate of {config.fast.rate:g}."
    )


def data_sentences(config: FitConfig, summary: dict[str, Any]) -> str:
    data, settings = summary["data"], config.data
    changes = [f"Rows were kept where {' and '.join(settings.keep)}."] if settings.keep else []
    changes += [f"Each {name} was multiplied by {factor:g}." for name, factor in settings.multiply if factor != 1]
    changes += [f"Responses were unwrapped with a period of {settings.period:g}."] if settings.period else []
    changes += [f"{settings.offset:g} was added to every magnitude."] if settings.offset else []
    design = (
        f"The data were {counted(data['trials'], 'trial')} from {wording.data_name(summary)}, with "
        f"{counted(data['subjects'], 'subject')} in {counted(data['conditions'], 'condition')}."
    )
    return " ".join([design, *changes, *drop_cautions(data["dropped"])])


def _data_paragraph(config: FitConfig, summary: dict[str, Any]) -> str:
    return (
        f"{data_sentences(config, summary)} "
        f"Magnitudes were divided by {summary['scale']:.4g} and presented as ramps of 22 steps; "
        f"{counted(summary['data']['beyond_scale'], 'response')} lay beyond that scale, and none was dropped for it."
    )


def network_shape(config: FitConfig) -> str:
    return (
        f"Each had {config.model.units} units, a time constant of {config.model.tau:g}, a sensor variance of "
        f"{config.model.sensor_variance:g} and one learned initial state per subject and condition."
    )


def _model_paragraph(config: Any, summary: dict[str, Any]) -> str:
    evaluation = config.evaluation
    noise = f"averaged over {counted(evaluation.draws, 'draw')} of the posterior noise"
    return (
        f"{wording.networks_sentence(summary)} {network_shape(config)} "
        f"{'' if config.pretrained else training_sentence(config)} The seed was "
        f"{config.seed}. Reproductions were {noise if evaluation.sample else 'made without posterior sampling'}. "
        f"The negative log-likelihood (NLL) per trial and step was {summary['nll']:.3f}. The regression index is 1 "
        "minus the least-squares slope of response on stimulus; r and RMSE compare each cell's observed index with "
        "a network's, on the trials that it was trained on, and are averaged over networks."
    )


def describe(run: Run) -> Report:
    summary, loss = run.summary, run.table("loss")
    cells = cell_means(run.table("regression_index"))
    conditions = list(cells.condition.unique())
    rows, columns = figures.panel_grid(len(conditions))
    first = f" The first {figures.MOST_PANELS} conditions are shown." * (len(conditions) > figures.MOST_PANELS)
    drawn = [
        Figure(
            "responses",
            f"Responses against stimuli. Grey dots are single trials (at most {figures.MOST_DOTS:,} a panel), black "
            f"dots their means, and the line the networks' mean. The dashed line is perfect reproduction.{first}",
            lambda figure: figures.draw_responses(run.table("trials"), conditions, summary["scale"], figure),
            (min(7.0, 1.2 + 2 * columns), 0.6 + 2.2 * rows),
        ),
        Figure(
            "regression_index",
            "Regression index by condition. Dots are subjects; bars show the mean and its standard error.",
            partial(figures.draw_conditions, cells, conditions),
            (min(7.0, 2 + 0.9 * len(conditions)), 3.2),
        ),
        Figure(
            "agreement",
            "The networks' mean regression index against the observed one, for each subject and condition.",
            partial(figures.draw_scatter, cells, conditions),
            (3.6, 3.5),
        ),
    ]
    if len(loss):
        caption = "Each network's loss during training. The first steps lie above the axis."
        drawn.append(Figure("loss", caption, partial(figures.draw_loss, loss), (4.7, 2.8)))
    beyond = summary["data"]["beyond_scale"]
    return Report(
        "S-CTRNN fit" + " to synthetic data" * summary["synthetic"],
        [
            _condition_table(cells),
            *_test_tables(run.table("tests"), len(conditions)),
            _network_table(run.table("networks")),
        ],
        drawn,
        [
            _data_paragraph(run.config, summary),
            _model_paragraph(run.config, summary),
            _tests_paragraph(len(conditions)),
        ],
        wording.fit_cautions(summary)
        + drop_cautions(summary["data"]["dropped"])
        + wording.pair_cautions(len(conditions))
        + [f"Kept {counted(beyond, 'response')} beyond the scale of {summary['scale']:.4g}."] * bool(beyond),
        wording.stamp(summary),
    )
