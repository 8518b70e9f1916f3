"""What reports say about the observers."""

import pandas as pd

from percept.data.wording import drop_cautions
from percept.fitted.lineup import Entry, Lineup
from percept.paradigms.magnitude.summary import SYNTHETIC, DataSummary
from percept.report.content import Table, listed, number, with_interval

DESCRIPTIONS = {
    "mean": "gives the same estimate for every stimulus",
    "line": "weighs the stimulus against a fixed Gaussian prior (Cicchini et al., 2012; Sciutti et al., 2014)",
    "log_observer": "weighs the stimulus against a fixed Gaussian prior on a log scale",
    "bls": "takes the posterior mean of a measurement with scalar noise, under a uniform prior over the stimuli's "
    "range (Jazayeri & Shadlen, 2010)",
    "bls_gauss": "takes the posterior mean of a measurement with scalar noise, under a Gaussian prior of free width "
    "(Acerbi, Wolpert & Vijayakumar, 2012)",
    "irm": "mixes each stimulus into an internal reference (Dyjas, Bausenhart & Ulrich, 2012)",
    "kalman": "tracks the log stimulus with a Kalman filter (Petzschner & Glasauer, 2011)",
    "two_state": "tracks a drifting mean about which log stimuli vary (Glasauer & Shi, 2022)",
}
SELECTION = (
    "Models were compared by random-effects selection over subjects, summing each subject's conditions, and we report "
    "protected exceedance probabilities (Stephan et al., 2009; Rigoux et al., 2014). A model was called the best only "
    "if that probability reached 0.95 and the 95% paired t interval of its lead over every rival excluded zero."
)


def data_cautions(data: DataSummary) -> list[str]:
    return [*([SYNTHETIC] if data.synthetic else []), *data.cautions, *drop_cautions(data.dropped)]


def stamp(data: DataSummary) -> str:
    return "synthetic data" if data.synthetic else ""


def lineup_cautions(lineup: Lineup, winner: str | None) -> list[str]:
    cautions = []
    if lineup.need_order:
        cautions.append(
            "The order of trials is not declared, so nothing here tells a fixed prior from the pull of the previous "
            f"trial. Setting `data.order` would add {listed(lineup.need_order)}, which learn from trial to trial, "
            "and in `percept fit` the weights of the previous stimuli."
        )
    if lineup.need_positive:
        cautions.append(f"Some stimuli are not positive, which rules out {listed(lineup.need_positive)}.")
    if winner in lineup.names:
        cautions.append(
            "Similar observers are easily mistaken for each other. `percept recover`, on a fit, shows which of them "
            "this design can tell apart."
        )
    return cautions


def lineup_notices(lineup: Lineup) -> list[str]:
    return [
        f"The model {entry.name} runs as plain Python, cell by cell. Written with jax.numpy it would be much faster."
        for entry in lineup.entries
        if entry.runs == "plain"
    ]


def _described(entry: Entry) -> str:
    what = f"is our own, from {entry.origin}" if entry.origin else DESCRIPTIONS[entry.name]
    fixed = [f"{name} fixed at {value:g}" for name, value in entry.fixed.items()]
    return f"The model “{entry.name}” {what}" + (f", with {listed(fixed)}." if fixed else ".")


def _bounds(lineup: Lineup) -> list[str]:
    free = [(name, entry.parameters[name]) for entry in lineup.entries for name in entry.free]
    return list(dict.fromkeys(f"{name} ({each.low:g} to {each.high:g})" for name, each in free))


def observer_methods(lineup: Lineup) -> str:
    if lineup.signed_range is None:
        response = (
            "A response was Gaussian about the estimate times a gain, with an SD that grew as a power, between 0 and "
            "1, of that mean."
        )
        spread = "from zero to three times the largest stimulus"
    else:
        response = "A response was Gaussian about the estimate plus a bias, with a constant SD."
        spread = "over three times the range of the stimuli"
    sentences = [*map(_described, lineup.entries), response]
    if bounds := _bounds(lineup):
        sentences.append(f"The free parameters and their bounds were {listed(bounds)}.")
    if lineup.lapse:
        sentences.append(f"A fixed {100 * lineup.lapse:g}% of responses were taken to be lapses, uniform {spread}.")
    if any(entry.log_scale for entry in lineup.entries):
        origin = f"{lineup.d0:g}" if lineup.d0 else "a tenth of the cell's mean stimulus"
        sentences.append(f"The log scale was ln(1 + s / d0), where d0 was {origin}.")
    if any(entry.sequential for entry in lineup.entries):
        sentences.append("Sequential models saw every stimulus of a sequence, whether or not its response counted.")
    return " ".join(sentences)


def ranking_table(title: str, ranking: pd.DataFrame, before: dict[str, list[str]]) -> Table:
    """`before` holds the columns that come between the model and its standing."""
    leader = ranking.minus_best.argmax()
    rows = [
        [
            row.model,
            *(column[place] for column in before.values()),
            "" if place == leader else with_interval(row.minus_best, row.low, row.high, "+.3f"),
            str(row.subjects_best),
            number(row.pxp, ".2f"),
        ]
        for place, row in enumerate(ranking.itertuples())
    ]
    note = (
        "Scores are in nats per trial, averaged over subjects, and more is better. pxp is the protected exceedance "
        "probability: that the model is the most common best one, among these, in the population."
    )
    if ranking.subjects_best.sum() == 1:
        own = [cells for *cells, _best_in, _pxp in rows]
        return Table(
            title, ["model", *before, "minus the best"], own, "Scores are in nats per trial, and more is better."
        )
    return Table(title, ["model", *before, "minus the best (95% interval)", "best in", "pxp"], rows, note)
