"""A stored training run, and what the analyses take from it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from percept.errors import InputError
from percept.networks import format1
from percept.networks.summary import TrainingSummary
from percept.runner.directory import shown
from percept.runner.stored import Run

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike

    from percept.networks.ensemble import Ensemble
    from percept.paradigms.magnitude.study import Study


class TrainingRun(Run):
    @cached_property
    def training(self) -> TrainingSummary:
        return self.summary_as(TrainingSummary)

    @cached_property
    def ensemble(self) -> Ensemble:
        from percept.networks.ensemble import Ensemble

        return Ensemble.read(self.file("networks.npz"))

    @cached_property
    def study(self) -> Study:
        from percept.paradigms.magnitude.source import stored_study

        if self.format == 1:
            return format1.checked_study(self, self.ensemble.cells)
        return stored_study(self)

    @cached_property
    def indices(self) -> pd.DataFrame:
        """The observed regression indices as subjects by conditions, less the cells that are too small to compare."""
        return self.study.by_subject(self.study.cells.regression_index)

    def network_numbers(self, network: int | None = None) -> list[int]:
        """All of them, or just the one that is asked for."""
        numbers = list(self.ensemble.networks)
        if network is not None and network not in numbers:
            gaps = ", less those that diverged" if self.training.diverged else ""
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

        probe = Probe.of(self.ensemble, self.network_numbers(network), stimulus, subject, condition, h_prior, h_sensor)
        return probe.predict(draws, sample, seed)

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

        probe = Probe.of(self.ensemble, self.network_numbers(network), stimulus, subject, condition, h_prior, h_sensor)
        states = probe.states(sample, seed)
        return states if network is None else states[0]

    @property
    def analysed_files(self) -> list[Path]:
        return [self.file("networks.npz"), *self.study.files]

    @property
    def notice(self) -> str:
        """What an analysis says first."""
        return f"Using the training run {shown(self.path)}, fitted to {self.training.data.name}."

    @property
    def basis(self) -> TrainingSummary:
        """For an analysis's summary, so that its report needs no other run. Format 1 stored no cautions of its own."""
        return replace(self.training, data=self.study.describe(), conditions=list(self.indices))
