"""The tables and figures with which a report shows the simulated listener."""

from functools import partial

import pandas as pd

from percept.paradigms.streaming import figures
from percept.paradigms.streaming.fit_content import Content, with_error
from percept.paradigms.streaming.units import Answer, Timing
from percept.report.content import Figure, Table, number
from percept.report.plots import palette
from percept.runner.stored import Run

MOST_TERMINAL_ROWS = 25


def _notes(table: pd.DataFrame) -> str:
    return "".join(f" {note[0].upper()}{note[1:]}." for note in table.note.dropna().unique())


def map_content(run: Run, answer: Answer) -> Content:
    boundaries = run.table("boundaries")
    scan = run.table("w_scan") if "w_scan" in run.tables else None
    labels, suffix = list(boundaries.w.unique()), "_semitones" if answer.in_semitones else ""
    rows = [
        [f"{soa:g}"]
        + [
            f"{number(edge, '.2f')} ({number(width, '.2f')})"
            for edge, width in zip(own[f"boundary{suffix}"], own[f"width{suffix}"], strict=True)
        ]
        for soa, own in boundaries.groupby(answer.soa.column)
    ]
    table = Table(
        f"Boundary (and width), in {answer.separation.unit}",
        [f"SOA ({answer.soa.unit})", *(f"W {label}" for label in labels)],
        rows,
        "The boundary is where the chance of two streams reaches 0.5; the width runs from 0.2 to 0.8."
        + _notes(boundaries),
        len(rows) <= MOST_TERMINAL_ROWS,
    )
    return [table], [
        Figure(
            "map",
            "The share of full windows that are heard as two streams, by stimulus onset asynchrony (SOA) and "
            "separation. The line is the boundary.",
            partial(figures.draw_map, answer, palette(labels), run.table("map"), boundaries),
            figures.inches(len(labels), 4, 2.2),
        ),
        Figure(
            "boundaries",
            "The separation at which half of the windows are heard as two streams, with its 95% limits. "
            "A curve that never crosses 0.5 has no point.",
            partial(figures.draw_boundaries, answer, palette(labels), boundaries, scan),
            figures.inches(1 if scan is None else 2, 2),
        ),
    ]


def buildup_content(run: Run, answer: Answer) -> Content:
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
    draw = partial(figures.draw_buildup, answer, run.table("buildup"))
    caption = "The share of trials that are heard as two streams, at each tone."
    return [table], [Figure("buildup", caption, draw, figures.inches(landmarks.w.nunique(), 2))]


def switching_content(run: Run, answer: Answer) -> Content:
    statistics, fits = run.table("switching"), run.table("interval_fits")
    seconds_per_tone = Timing(*statistics.loc[0, ["soa", "soa_ms"]]).seconds_per_tone
    scale = seconds_per_tone if answer.in_ms else 1
    rows = [
        [
            str(row.hold),
            f"{row.intervals:,}",
            with_error(row.mean_tones * scale, row.mean_tones_se * scale, ".2f"),
            number(row.cv, ".2f"),
            number(row.p_segregated, ".2f"),
        ]
        for row in statistics.itertuples()
    ]
    header = ["hold", "Intervals", f"Mean ± SE ({answer.time.unit})", "CV", "Share of two streams"]
    tables = [Table("Switching", header, rows, "hold 1 is the chapter's model." + _notes(statistics))]
    leads = [
        [str(row.hold), row.likelihood, row.distribution, with_error(row.lognormal_lead, row.lognormal_lead_se, ".3f")]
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
            partial(figures.draw_trace, answer, run.table("trace")),
            (7.0, 2.2 + 0.2 * len(statistics)),
        ),
        Figure(
            "intervals",
            "How long a percept lasts, up to the 98th percentile, with the continuous fits to all intervals.",
            partial(figures.draw_intervals, answer, seconds_per_tone, statistics, run.table("interval_histogram")),
            figures.inches(len(statistics), 2, 2.3),
        ),
    ]
