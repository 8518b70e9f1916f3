"""A run's networks, and their form in networks.npz."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.networks import format1
from percept.networks.settings import Model
from percept.runner.contract import Arrays
from percept.runner.files import read_arrays
from percept_models.sctrnn.evaluation import Readout
from percept_models.sctrnn.network import Constants, Network
from percept_models.sctrnn.ranges import Placement


def stack(networks: Sequence[Network]) -> dict[str, np.ndarray]:
    return {name: np.stack([getattr(network, name) for network in networks]) for name in Network._fields}


def unstack(arrays: Arrays) -> list[Network]:
    return [Network._make(row) for row in zip(*(arrays[name] for name in Network._fields), strict=True)]


@dataclass(frozen=True)
class Ensemble:
    networks: dict[int, Network]
    """By number. A network that diverged leaves a gap."""
    cells: list[tuple[str, str]]
    """The subject and condition of each initial state."""
    placement: Placement
    model: Model
    recipe: str
    """fast, paper, or published for the authors' own networks."""
    readout: Readout

    @property
    def constants(self) -> Constants:
        return Constants(self.model.tau, self.placement.sensor_variance)

    def to_arrays(self) -> dict[str, np.ndarray]:
        subject, condition = np.array(self.cells, str).T
        values = self.placement._asdict() | {
            "network": list(self.networks),
            "subject": subject,
            "condition": condition,
            "tau": self.model.tau,
            "configured_sensor_variance": self.model.sensor_variance,
            "recipe": self.recipe,
            "readout": self.readout,
        }
        return stack(list(self.networks.values())) | {name: np.asarray(value) for name, value in values.items()}

    @classmethod
    def read(cls, path: Path) -> Ensemble:
        try:
            arrays = format1.network_arrays(read_arrays(path))
            sensor_variance = float(arrays["configured_sensor_variance"])
            return cls(
                dict(zip(arrays["network"].tolist(), unstack(arrays), strict=True)),
                list(zip(arrays["subject"].tolist(), arrays["condition"].tolist(), strict=True)),
                Placement._make(arrays[name] for name in Placement._fields),
                Model(units=arrays["bias"].shape[1], tau=float(arrays["tau"]), sensor_variance=sensor_variance),
                str(arrays["recipe"]),
                "trained" if arrays["readout"] == "trained" else "paper",
            )
        except (OSError, LookupError, ValueError, TypeError, EOFError, BadZipFile):
            raise InputError(f"{path} is missing, damaged, or not a training run's networks.npz.") from None


def cell_labels(cells: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(cells.subject, cells.condition, strict=True))
