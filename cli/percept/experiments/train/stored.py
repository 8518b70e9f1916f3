"""A stored training run, and what the analyses take from it."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from percept.runner.directory import shown
from percept.runner.stored import Run

if TYPE_CHECKING:
    from percept.data.study import Study
    from percept.experiments.train.ensemble import Ensemble


class StoredRun(Run):
    @cached_property
    def ensemble(self) -> Ensemble:
        from percept.experiments.train.ensemble import Ensemble

        return Ensemble.read(self.file("networks.npz"))

    @cached_property
    def study(self) -> Study:
        from percept.data.study import study_from_trials

        return study_from_trials(self.table("trials"))

    @property
    def analysed_files(self) -> list[Path]:
        return [self.file("networks.npz"), self.file("tables/trials.csv")]

    @property
    def notice(self) -> str:
        """What an analysis says first."""
        return f"Using the training run {shown(self.path)}, fitted to {self.summary['data']['source']}."

    @property
    def provenance(self) -> dict[str, Any]:
        """For an analysis's summary, so that its report needs no other run. `wording.py` reads it."""
        training = {name: value for name, value in self.summary.items() if name not in ("finding", "headline")}
        return {
            "synthetic": self.summary["synthetic"],
            "training": training | {"model": self.settings["model"]},
        }
