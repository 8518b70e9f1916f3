"""A run's networks, and their form in networks.npz."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.runner.contract import Arrays
from percept.runner.files import read_arrays
from percept_models.sctrnn.network import Constants, Network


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
    scale: float
    constants: Constants
    recipe: str
    """fast, paper, or published for the authors' own networks."""

    @property
    def units(self) -> int:
        return len(next(iter(self.networks.values())).bias)

    def to_arrays(self) -> dict[str, np.ndarray]:
        subject, condition = np.array(self.cells, str).T
        values = {
            "network": list(self.networks),
            "subject": subject,
            "condition": condition,
            "scale": self.scale,
            "tau": self.constants.tau,
            "sensor_variance": self.constants.sensor_variance,
            "recipe": self.recipe,
        }
        return stack(list(self.networks.values())) | {name: np.asarray(value) for name, value in values.items()}

    @classmethod
    def read(cls, path: Path) -> Ensemble:
        try:
            arrays = read_arrays(path)
            return cls(
                dict(zip(arrays["network"].tolist(), unstack(arrays), strict=True)),
                list(zip(arrays["subject"].tolist(), arrays["condition"].tolist(), strict=True)),
                float(arrays["scale"]),
                Constants(float(arrays["tau"]), float(arrays["sensor_variance"])),
                str(arrays["recipe"]),
            )
        except (OSError, KeyError, ValueError, TypeError, EOFError, BadZipFile):
            raise InputError(f"{path} is missing, damaged, or not a training run's networks.npz.") from None


def cell_labels(cells: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(cells.subject, cells.condition, strict=True))
