"""Auditory streaming as a choice between one Gaussian source and two (Kashino, Adachi & Hirose, 2013)."""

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
