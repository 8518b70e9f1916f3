"""A stored training run, and what the analyses take from it."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from percept.errors import InputError
from percept.runner.directory import shown
from percept.runner.stored import Run

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike

    from percept.networks.ensemble import Ensemble
    from percept.paradigms.magnitude.study import Study


class StoredRun(Run):
    @cached_property
    def ensemble(self) -> Ensemble:
        from percept.networks.ensemble import Ensemble

        return Ensemble.read(self.file("networks.npz"))

    @cached_property
    def study(self) -> Study:
        from percept.paradigms.magnitude.study import study_from_trials

        return study_from_trials(self.table("trials"))

    def network_numbers(self, network: int | None = None) -> list[int]:
        """All of them, or just the one that is asked for."""
        numbers = list(self.ensemble.networks)
        if network is not None and network not in numbers:
            gaps = ", less those that diverged" * bool(self.summary["diverged"])
            raise InputError(f"The run has no network {network}: it has {numbers[0]} to {numbers[-1]}{gaps}.")
        return numbers if network is None else [network]

    def predict(
        self,
        stimulus: ArrayLike,
        subject: ArrayLike,
        condition: ArrayLike | None = None,
        *,
        h_prior: float = 1.0,
        h_sensor: float = 1.0,
        network: int | None = None,
        draws: int = 10,
        sample: bool = True,
        seed: int = 0,
    ) -> pd.DataFrame:
        """The response to each stimulus, pooled over the networks unless one is named.

        `stimulus`, `subject` and `condition` are single values or lists of one length; a study with one condition
        needs none. Magnitudes are in the units of the run's `trials` table. In the result, `mean` and `sd` describe
        a single response, and `reproduction` is the read-out that regression indices are computed from.
        """
        from percept.networks.probing import Probe

        return Probe.of(self, stimulus, subject, condition, h_prior, h_sensor, network).predict(draws, sample, seed)

    def hidden_states(
        self,
        stimulus: ArrayLike,
        subject: ArrayLike,
        condition: ArrayLike | None = None,
        *,
        h_prior: float = 1.0,
        h_sensor: float = 1.0,
        network: int | None = None,
        sample: bool = True,
        seed: int = 0,
    ) -> np.ndarray:
        """The potentials after each update, as networks by trials by 22 steps by units. See `predict`.

        Naming a `network` drops the first axis. With `sample`, each trial has one draw of the posterior noise.
        """
        from percept.networks.probing import Probe

        states = Probe.of(self, stimulus, subject, condition, h_prior, h_sensor, network).states(sample, seed)
        return states if network is None else states[0]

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
