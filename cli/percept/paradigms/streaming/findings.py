"""The finding and the cautions of a fit to reports."""

from collections.abc import Iterator, Mapping

import pandas as pd

from percept.data.wording import in_words
from percept.paradigms.comparisons import pair_cautions
from percept.paradigms.streaming.listener_figures import MODEL_NAMES
from percept.paradigms.streaming.summary import MEASURES, NOTABLE_LOSS, Comparison, DataSummary
from percept.report.content import counted, span
from percept_models.streaming.competition import PUBLISHED_SOA_MS

Tables = Mapping[str, pd.DataFrame]
NOTABLE_OPENING_GAP = 0.15
FEWEST_OPENINGS = 20
MOST_DIFFERENCES = 3


def _lead(data: DataSummary, comparison: Comparison, scores: pd.DataFrame) -> str:
    assert data.cleaning is not None
    subject = f"{counted(data.cleaning.phases, 'phase')} of {counted(data.listeners, 'listener')} in {data.name}"
    if comparison.best is None:
        return f"The models were fitted to {subject}. Nobody could be held out, so no model is said to lead."
    best, name = scores.iloc[0], MODEL_NAMES[comparison.best]
    if len(scores) == 1:
        return f"On {subject}, {name} has a held-out score of {best.held_out_score:.3f} nats per phase."
    # The runner-up may be clearly behind while a model below it, on which listeners disagree, is not.
    rivals = scores.iloc[1:]
    level = rivals[~(rivals.difference_high < 0) | (rivals.difference > -NOTABLE_LOSS)]
    nearest = (level if len(level) else rivals).iloc[0]
    rival = MODEL_NAMES[nearest.model] + ("" if nearest.parameters else " (not fitted)")
    interval = span(-nearest.difference_high, -nearest.difference_low, "z.3f")
    margin = f"{-nearest.difference:z.3f} nats per phase (95% interval {interval})"
    if len(level):
        return f"On {subject}, {name} has the best held-out score, but its lead over {rival} is not clear: {margin}."
    return f"On {subject}, {name} leads: it predicts held-out listeners better than the next, {rival}, by {margin}."


def _misses(tables: Tables) -> Iterator[str]:
    scores = tables["fit_scores"].set_index("model")
    if "mixture" not in scores.index:
        return
    if (misses := tables.get("mixture_misses")) is not None:
        clear = misses[(misses.p_holm < 0.05) & (misses.difference < -NOTABLE_LOSS)].sort_values("difference")
        rival = MODEL_NAMES[misses.rival[0]]
        parts = [f"{row.part} (by {-row.difference:.3f})" for row in clear.itertuples()]
        if parts:
            yield f"The mixture listener falls behind {rival} on {in_words(parts)}."
        else:
            yield f"The mixture listener is not clearly behind {rival} on any part of the score."
    error, others = scores.buildup_rmse["mixture"], scores.buildup_rmse.drop("mixture")
    against = f", against {others.min():.2f} for {MODEL_NAMES[others.idxmin()]}" if len(others) else ""
    yield f"{'It' if misses is not None else 'The mixture listener'} misses buildup by an RMSE of {error:.2f}{against}."
    openings = tables["fit_opening"].query("trials >= @FEWEST_OPENINGS")
    gaps = (openings.observed - openings.mixture).abs()
    if len(gaps) and gaps.max() > NOTABLE_OPENING_GAP:
        worst = openings.loc[gaps.idxmax()]
        where = f" in {worst.condition}" if tables["fit_opening"].condition.nunique() > 1 else ""
        yield (
            f"At {worst.semitones:g} semitones{where} it opens with two streams in {worst.mixture:.0%} of trials, "
            f"and listeners in {worst.observed:.0%}."
        )


def _difference(test: pd.Series) -> str:
    name, is_duration = MEASURES[test.measure].removesuffix(" (s)").lower(), test.measure.endswith("_s")
    more, less = test[["first", "second"] if test.effect > 0 else ["second", "first"]]
    comparative, unit = ("longer", " s") if is_duration else ("higher", "")
    return f"the {name} is {abs(test.effect):.2f}{unit} {comparative} in '{more}' than in '{less}'"


def _differences(tests: pd.DataFrame) -> str:
    if tests.p.isna().all():
        return "The conditions have too few listeners to be compared."
    clear = tests[tests.p_holm < 0.05].sort_values("p", kind="stable")
    if clear.empty:
        return "No measure clearly differs between the conditions, after correcting for all the tests."
    said = [_difference(test) for _, test in clear.head(MOST_DIFFERENCES).iterrows()]
    if len(clear) > len(said):
        said.append(f"the table has {counted(len(clear) - len(said), 'more difference')}")
    return f"After correcting for all the tests, {in_words(said)}."


def finding(data: DataSummary, comparison: Comparison, tables: Tables) -> str:
    sentences = [_lead(data, comparison, tables["fit_scores"]), *_misses(tables)]
    if "tests" in tables:
        sentences.append(_differences(tables["tests"]))
    return " ".join(sentences)


def cautions(soa_ms: float | None, data: DataSummary, comparison: Comparison, tables: Tables) -> list[str]:
    assert data.cleaning is not None
    said = pair_cautions(len(data.conditions))
    if data.listeners == 1:
        said.append("With one listener nobody can be held out. The fitted scores favour models with more parameters.")
    elif unscored := data.cleaning.phases - comparison.scored_phases:
        said.append(
            f"{unscored:,} of {data.cleaning.phases:,} phases have no held-out score: no listener outside their fold "
            "heard that separation in that condition."
        )
    if not comparison.shared_semitones:
        said.append("No separation was heard in every condition, so the conditions also differ in their separations.")
    if tables["fit_scores"].model.eq("competition").any() and soa_ms != PUBLISHED_SOA_MS:
        said.append(
            f"The competition model's published parameters are for tones {PUBLISHED_SOA_MS:g} ms apart, and these "
            f"were {soa_ms:g} ms apart."
        )
    if "fit_parameters" in tables:
        for row in tables["fit_parameters"].query("at_bound").itertuples():
            where = f" in {row.condition}" if len(data.conditions) > 1 else ""
            said.append(f"For {MODEL_NAMES[row.model]}{where}, {row.parameter} ended {row.flag}, at {row.value:.3g}.")
    if "fit_renewal" in tables and (bounded := tables["fit_renewal"].at_bound.sum()):
        said.append(
            f"In {counted(bounded, 'renewal fit')} an estimate is at a bound: too few phases ended, or all were equal."
        )
    return said
