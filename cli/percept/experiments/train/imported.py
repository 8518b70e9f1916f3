"""The authors' published networks as a training run."""

from collections.abc import Sequence
from pathlib import Path

import percept
from percept.data.settings import TrialSettings
from percept.networks.ensemble import Ensemble, cell_labels
from percept.paradigms.magnitude.source import scale_for
from percept.paradigms.magnitude.study import read_study
from percept.runner.files import write_arrays
from percept.runner.stored import Run
from percept_models.sctrnn.network import Constants, Network


def store_networks(networks: Sequence[Network], data_path: Path, out: Path | None) -> Run:
    """Initial states are in the study's cell order: by subject, then by condition."""
    study = read_study(TrialSettings(path=data_path))
    scale = scale_for(study.trials, None)
    ensemble = Ensemble(dict(enumerate(networks)), cell_labels(study.cells), scale, Constants(), "published")
    converted = data_path.with_name("published-networks.npz")
    write_arrays(converted, ensemble.to_arrays())
    return percept.train(data=data_path, pretrained=converted, out=out)
