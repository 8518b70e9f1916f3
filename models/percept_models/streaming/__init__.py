"""Auditory streaming as a choice between one Gaussian source and two (Kashino, Adachi & Hirose, 2013).

These names are imported on first use, so that reading listeners' reports (`phases`) does not load JAX.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from percept_models.streaming.dynamics import Fluctuation, fluctuate, reported_percept
    from percept_models.streaming.judgment import Judgments, judge, judge_windows
    from percept_models.streaming.listener import Listener, Listening, aba, judge_full_windows, listen
    from percept_models.streaming.mixture import Evidence, Prior, evidence

__all__ = [
    "Evidence",
    "Fluctuation",
    "Judgments",
    "Listener",
    "Listening",
    "Prior",
    "aba",
    "evidence",
    "fluctuate",
    "judge",
    "judge_full_windows",
    "judge_windows",
    "listen",
    "reported_percept",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from percept_models.streaming import dynamics, judgment, listener, mixture

    modules = dynamics, judgment, listener, mixture
    return next(getattr(module, name) for module in modules if hasattr(module, name))
