"""The claims of the chapter, judged from the tables of a `stream` run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from percept.papers.claims import Check, Claim
from percept.papers.judging import Row, judged
from percept.paradigms.streaming.units import FLUCTUATING
from percept.report.content import number, with_interval
from percept_models.statistics.estimates import Estimate
from percept_models.statistics.proportions import binomial_margin
from percept_models.streaming import curves

if TYPE_CHECKING:
    import pandas as pd

    from percept.runner.stored import Run

PAPER = "Kashino, Adachi & Hirose (2013)"
PRESET = "stream"
FEWEST_TRIALS = 300
FEWEST_TONES = 60_000


def PARTS(quick: bool) -> dict[str, dict[str, object]]:
    """The whole preset takes seconds, so a quick run needs no less."""
    return {PRESET: {}}


def _shown(row: pd.Series, name: str = "boundary") -> str:
    return with_interval(row[name], row[f"{name}_low"], row[f"{name}_high"], ".2f")


def _above(upper: pd.Series | pd.DataFrame, lower: pd.Series | pd.DataFrame, name: str = "boundary") -> bool:
    """The 95% limits lie apart. A value that does not exist is above nothing."""
    return bool(np.all(upper[f"{name}_low"] > lower[f"{name}_high"]))


def _boundaries(run: Run, w: str) -> pd.DataFrame:
    return run.table("boundaries").query("w == @w").drop(columns=["w", "note"]).set_index("soa")


def _two_boundaries(run: Run) -> list[Check]:
    strict, lenient = _boundaries(run, "0.1"), _boundaries(run, "10")
    fast, slow = strict.index.min(), strict.index.max()
    rises = [table.boundary[slow] - table.boundary[fast] for table in (strict, lenient)]
    most = lenient.boundary_high[slow] - lenient.boundary_low[fast]
    return [
        Check(
            "The boundary at W 0.1 lies above that at W 10 at every soa, with 95% limits apart",
            f"at soa 10: {_shown(strict.loc[10])} against {_shown(lenient.loc[10])}",
            _above(strict, lenient),
        ),
        Check(
            "Like the coherence boundary, the one at W 0.1 rises with soa",
            f"{_shown(strict.loc[fast])} at soa {fast:g}, {_shown(strict.loc[slow])} at {slow:g}",
            _above(strict.loc[slow], strict.loc[fast]),
        ),
        Check(
            "Like the fission boundary, the one at W 10 is nearly flat: it rises by under a quarter as much",
            f"by {number(rises[1], '.2f')} (at most {number(most, '.2f')}) against {number(rises[0], '.2f')}",
            bool(most < rises[0] / 4),
        ),
    ]


def _ambiguous_zone(run: Run) -> list[Check]:
    drifting = _boundaries(run, FLUCTUATING).loc[10]
    fixed = {w: _boundaries(run, w).loc[10] for w in ("0.1", "1", "10")}
    others = ", ".join(f"{_shown(row, 'width')} at W {w}" for w, row in fixed.items())
    return [
        Check(
            "At soa 10, P takes a wider range of df to rise from 0.2 to 0.8 than at any fixed W, with limits apart",
            f"{_shown(drifting, 'width')} against {others}",
            all(_above(drifting, row, "width") for row in fixed.values()),
        )
    ]


def _curves(run: Run, w: str) -> list[np.ndarray]:
    return [own.p_segregated.to_numpy() for _, own in run.table("buildup").query("w == @w").groupby("df")]


def _plateaus(run: Run, w: str) -> tuple[np.ndarray, np.ndarray, str]:
    """With the 95% margin of a single tone, which that of a mean over tones cannot exceed."""
    levels = np.array([curves.plateau(p) for p in _curves(run, w)])
    reach = binomial_margin(levels, run.config.buildup.trials)
    return levels, reach, f"{', '.join(f'{level:.3f}' for level in levels)} (each ± {reach.max():.3f} at most)"


def _fixed_buildup(run: Run) -> list[Check]:
    (levels, reach, said), trials = _plateaus(run, "0.1"), run.config.buildup.trials
    means = [curves.triplet_means(p) for p in _curves(run, "0.1")]
    halves = np.array(
        [
            [curves.crossing(*mean, level / 2), *curves.crossing_limits(*mean, level / 2, trials)]
            for mean, level in zip(means, levels, strict=True)
        ],
        float,
    )
    rises = np.array([[curves.width(*mean), *curves.width_limits(*mean, trials)] for mean in means], float)
    return [
        Check(
            "At W 0.1, P builds up to the same plateau, above 0.95, at every df", said, bool(all(levels - reach > 0.95))
        ),
        Check(
            "The half-rise comes earlier with each larger df, with 95% limits apart",
            "tone " + ", ".join(with_interval(value, low, high, ".1f") for value, low, high in halves),
            bool(all(halves[1:, 2] < halves[:-1, 1])),
        ),
        Check(
            "The curves are shifts of one curve: their rises from 0.2 to 0.8 take equally long, to within a quarter",
            ", ".join(with_interval(value, low, high, ".1f") for value, low, high in rises) + " tones",
            bool(rises[:, 1].max() <= 1.25 * rises[:, 2].min()),
            core=False,
        ),
    ]


def _fluctuating_buildup(run: Run) -> list[Check]:
    levels, reach, said = _plateaus(run, FLUCTUATING)
    condition = "As in people, the plateau is higher at each larger df, with 95% limits apart"
    return [Check(condition, said, bool(all((levels - reach)[1:] > (levels + reach)[:-1])))]


def _lognormal_leads(fits: pd.DataFrame, intervals: int) -> tuple[str, bool]:
    rivals = fits[fits.distribution != "lognormal"]
    leads = rivals[["lognormal_lead", "lognormal_lead_se"]].to_numpy(float)
    low, high = Estimate(leads[:, 0], leads[:, 1], np.array(intervals - 1)).interval()
    said = [
        f"{with_interval(lead, *limits)} over {rival}"
        for rival, lead, *limits in zip(rivals.distribution, leads[:, 0], low, high, strict=True)
    ]
    return f"lead in nats per interval: {', '.join(said) or 'none fitted'}", len(said) > 0 and bool(all(low > 0))


def _switching(run: Run) -> list[Check]:
    checks, fits = [], run.table("interval_fits")
    for row in run.table("switching").itertuples():
        own = fits[fits.hold == row.hold]
        usual, leads = _lognormal_leads(own[own.likelihood == "continuous"], row.intervals)
        checks += [
            Check(
                f"With hold {row.hold}, the percept switches, and by the usual likelihood a log-normal fits the "
                "intervals better than a gamma or a normal, with 95% limits above 0",
                f"{row.intervals:,} intervals of {number(row.mean_tones, '.1f')} tones on average; {usual}",
                leads,
                core=row.hold == 1,
            ),
            Check(
                f"With hold {row.hold}, it still beats the gamma when the likelihood allows for intervals being whole "
                "numbers of tones",
                *_lognormal_leads(own[own.likelihood == "whole tones"], row.intervals),
                core=False,
            ),
        ]
    return checks


def _smaller_w(run: Run) -> list[Check]:
    scan = run.table("w_scan").set_index("w")
    at = {w: scan.loc[w] for w in ("0.1", "1", "10", "1000")}
    return [
        Check(
            "At soa 10, the boundary falls from W 0.1 to 1 to 10, with 95% limits apart",
            ", ".join(_shown(at[w]) for w in ("0.1", "1", "10")),
            _above(at["0.1"], at["1"]) and _above(at["1"], at["10"]),
        ),
        Check(
            "It does not rise again beyond the chapter's range, at W 1,000",
            f"{_shown(at['1000'])} against {_shown(at['10'])} at W 10",
            not _above(at["1000"], at["10"]),
            core=False,
        ),
    ]


ROWS = [
    Row(
        "W 0.1 is like the coherence boundary, and W 10 like the fission boundary",
        _two_boundaries,
        [PRESET],
        "boundaries",
    ),
    Row("A fluctuating W opens an ambiguous zone", _ambiguous_zone, [PRESET], "map"),
    Row(
        "Evidence builds up with tones, and at a fixed W df only shifts the curve", _fixed_buildup, [PRESET], "buildup"
    ),
    Row("A fluctuating W lets df change the curve's shape, as in people", _fluctuating_buildup, [PRESET], "buildup"),
    Row("A fluctuating W makes the percept switch, at log-normal intervals", _switching, [PRESET], "intervals"),
    Row("A smaller W means more integration", _smaller_w, [PRESET], "boundaries"),
]


def _is_large_enough(run: Run) -> bool:
    config = run.config
    is_whole = {"map", "buildup", "switching"} <= set(config.sections)
    trials = min(config.map.trials, config.buildup.trials)
    return is_whole and trials >= FEWEST_TRIALS and config.switching.tones >= FEWEST_TONES


def claims(parts: Mapping[str, Run]) -> list[Claim]:
    def obstacle(preset: str) -> str:
        if preset in parts and _is_large_enough(parts[preset]):
            return ""
        return f"It needs {FEWEST_TRIALS} trials a point, and {FEWEST_TONES:,} tones of switching: percept stream"

    return judged(ROWS, parts, obstacle)
