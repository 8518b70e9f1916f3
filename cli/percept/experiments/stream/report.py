"""What the report of a `stream` run says."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from percept.data.wording import drop_cautions
from percept.experiments.stream import figures, methods
from percept.report.content import Figure, Report, Table, number

if TYPE_CHECKING:
    import pandas as pd

    from percept.runner.stored import Run

Content = tuple[list[Table], list[Figure]]
MOST_TERMINAL_ROWS = 25


def _notes(table: pd.DataFrame) -> str:
    return "".join(f" {note[0].upper()}{note[1:]}." for note in table.note.dropna().unique())


def _with_error(value: float | None, error: float | None, spec: str) -> str:
    return number(value, spec) + (f" ± {number(error, spec)}" if number(error) != "none" else "")


def _map(run: Run) -> Content:
    config, boundaries = run.config, run.table("boundaries")
    scan = run.table("w_scan") if "w_scan" in run.tables else None
    labels, suffix = list(boundaries.w.unique()), "_semitones" if config.map.semitones else ""
    rows = [
        [f"{soa:g} ({own.soa_ms.iloc[0]:g} ms)"]
        + [
            f"{number(edge, '.2f')} ({number(width, '.2f')})"
            for edge, width in zip(own[f"boundary{suffix}"], own[f"width{suffix}"], strict=True)
        ]
        for soa, own in boundaries.groupby("soa")
    ]
    table = Table(
        f"Boundary (and width), in {'semitones' if suffix else 'units of df'}",
        ["soa", *(f"W {label}" for label in labels)],
        rows,
        "The boundary is where P(segregated) reaches 0.5; the width runs from 0.2 to 0.8." + _notes(boundaries),
        len(rows) <= MOST_TERMINAL_ROWS,
    )
    return [table], [
        Figure(
            "map",
            "The share of full windows that are heard as two streams. The line is the boundary.",
            partial(figures.draw_map, config, run.table("map"), boundaries),
            figures.inches(len(labels), 4, 2.2),
        ),
        Figure(
            "boundaries",
            "The separation at which half of the windows are heard as two streams. "
            "A curve that never crosses 0.5 has no point.",
            partial(figures.draw_boundaries, config, boundaries, scan),
            figures.inches(1, 1),
        ),
    ]


def _buildup(run: Run) -> Content:
    landmarks = run.table("buildup_landmarks")
    rows = [
        [
            row.w,
            f"{row.df:g}",
            f"{row.semitones:g}",
            number(row.plateau),
            number(row.half_rise, ".1f"),
            number(row.half_rise_seconds, ".2f"),
        ]
        for row in landmarks.itertuples()
    ]
    table = Table(
        "Buildup",
        ["W", "df", "Semitones", "Plateau", "Half-rise (tone)", "Half-rise (s)"],
        rows,
        "The plateau is the mean of the last 18 tones." + _notes(landmarks),
        len(rows) <= MOST_TERMINAL_ROWS,
    )
    draw = partial(figures.draw_buildup, run.config, run.table("buildup"))
    caption = "The share of trials that are heard as two streams, at each tone."
    return [table], [Figure("buildup", caption, draw, figures.inches(landmarks.w.nunique(), 2))]


def _switching(run: Run) -> Content:
    statistics, fits, holds = run.table("switching"), run.table("interval_fits"), run.config.switching.hold
    rows = [
        [
            str(row.hold),
            f"{row.intervals:,}",
            _with_error(row.mean_tones, row.mean_tones_se, ".1f"),
            number(row.mean_seconds, ".2f"),
            number(row.cv, ".2f"),
            number(row.p_segregated, ".2f"),
        ]
        for row in statistics.itertuples()
    ]
    header = ["hold", "Intervals", "Mean (tones)", "Mean (s)", "CV", "Segregated"]
    tables = [Table("Switching", header, rows, "hold 1 is the chapter's model." + _notes(statistics))]
    leads = [
        [str(row.hold), row.likelihood, row.distribution, _with_error(row.lognormal_lead, row.lognormal_lead_se, ".3f")]
        for row in fits[fits.distribution != "lognormal"].itertuples()
    ]
    if leads:
        note = (
            "Nats per interval, ± one standard error; below 0, the rival fits better. The likelihood of whole "
            "tones allows for intervals being counts of at least `hold`."
        )
        tables.append(Table("Lead of the log-normal", ["hold", "Likelihood", "Rival", "Lead"], leads, note))
    return tables, [
        Figure(
            "trace",
            "W over the opening tones, and the reported percept: filled where it is two streams.",
            partial(figures.draw_trace, run.table("trace")),
            (7.0, 2.2 + 0.2 * len(holds)),
        ),
        Figure(
            "intervals",
            "How long a percept lasts, up to the 98th percentile, with the continuous fits to all intervals.",
            partial(figures.draw_intervals, statistics, run.table("interval_histogram")),
            figures.inches(len(holds), 2, 2.3),
        ),
    ]


def _fit(run: Run) -> Content:
    scores = [
        [
            row.model,
            str(row.parameters),
            number(row.rmse),
            number(row.held_out_rmse),
            "" if row.model == "fitted" else _with_error(row.held_out_excess, row.held_out_excess_se, ".3f"),
        ]
        for row in run.table("fit_scores").itertuples()
    ]
    values = [
        [row.parameter, _with_error(row.value, row.se, ".2f"), f"{row.start:g}"]
        for row in run.table("fit_parameters").itertuples()
    ]
    tables = [
        Table(
            "Error (RMSE)",
            ["Model", "Parameters", "Group means", "Held-out listeners", "Held out, minus fitted"],
            scores,
            "A held-out listener's own curves are predicted from a fit to the others, so that error includes "
            "how much listeners differ. ± one standard error over listeners.",
        ),
        Table("Parameters", ["Parameter", "Estimate", "Start"], values, "± one jackknife standard error."),
    ]
    caption = "Listeners (dots: the group mean, with one standard error) and the model (lines)."
    return tables, [Figure("fit", caption, partial(figures.draw_fit, run.table("fit")))]


SECTIONS: dict[str, Any] = {"map": _map, "buildup": _buildup, "switching": _switching, "fit": _fit}


def describe(run: Run) -> Report:
    sections, fit = run.config.sections, run.summary.get("fit", {})
    contents = [SECTIONS[section](run) for section in sections]
    return Report(
        title="Auditory streaming" + (": the fit to listeners" if sections == ["fit"] else ""),
        tables=[table for tables, _ in contents for table in tables],
        figures=[figure for _, drawn in contents for figure in drawn],
        methods=methods.paragraphs(run.config, run.summary),
        cautions=[*run.summary["cautions"], *drop_cautions(fit.get("dropped", {}))],
    )
