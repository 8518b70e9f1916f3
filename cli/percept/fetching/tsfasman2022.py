"""Where the files of Tsfasman et al. (2022) are, their SHA-256 hashes, and what is in them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from percept_models.sctrnn.network import Network

NAME = "tsfasman2022"
UNIT = "cm"
SCALE = 21.5
"""The largest length in the trials, by which the published networks' inputs were divided."""
URL = "https://raw.githubusercontent.com/mmtsfasman/TheCentralTendency_model/bc5a700472e306dd735bf823c936c90b558fbc2d/"
CREDIT = """These files are other people's work, and their repository states no licence. If you use them, cite:
  the trials: Mazzola, Aroyo, Rea & Sciutti (2020), doi:10.1145/3319502.3374819
  their release, and the model: Tsfasman, Philippsen, Mazzola, Thill, Sciutti & Nagai (2022),
  doi:10.1371/journal.pone.0273643"""

TRIALS = {
    "human_data/subjects.npy": "d2393c196d886ebf69e780e29bc5dd4eb0a032cce5d5b763fa56b71fa75eb51c",
    "human_data/conditions.npy": "20d43e35b63f133ef5e4b188a0702ef64577107af24e8c4127960b6c29f462f7",
    "human_data/presented.npy": "34ace2cb35fb11f7426e63d3dc3f655ac66df6459f7b947f741e9f3da258a535",
    "human_data/human.npy": "6aff08f1a29f55bd458c84122b80d2cfc4215851b9417b7fdf8d15466b268086",
}
_TRAININGS = {
    "2020-12-18_17-01_0997494": "bc4a16d1a3fbec3bff3d3d73df8f8c2cd7a394959a708661b725ebee18ca0fc4",
    "2021-01-21_13-38_0701178": "e6980dd046388281bd2dd10a5e2d327f5a9e687b69899c588e296dc535eb0bba",
    "2021-01-21_13-46_0242292": "9a00f24db516403f0be6982e44df33424d131b9be59e464b812db2de3ca9396b",
    "2021-01-21_13-47_0425773": "59fc5e4d056b8fe0a210bc619656d773471dd800d27de9ad7006e177fa2df37e",
    "2021-01-21_13-47_0470388": "b1ab9bae85f1e6a08111dc2457091b7157e1e917b3cea70b0ff16fa33a6129eb",
    "2021-01-21_13-48_0583639": "84d479ebc13f874695e8514144093b5b83887f352c81678023da9924f3943ee1",
    "2021-01-22_10-26_0684351": "9c5c27bf9f78336f83b79020681902e560411de93d2ae9e1a9fc70b00da260b4",
    "2021-01-22_10-27_0506050": "74a33b4a605741ea5fe5223c810206de188db8d2714f07751897eb30ba185605",
    "2021-01-22_10-27_0591835": "4dbc6849f6e05cb81fde68547aeefb191954af35bdddfbd0cff2662a5721668c",
    "2021-01-22_10-27_0679615": "84e9adab633b1ce2103fc92b1b30536eb65b2356e1aba92872bd525a9651598e",
}
_FOLDER = "results/training/all_human/human_training_" + "_".join(map(str, range(25)))
NETWORKS = {f"{_FOLDER}_{started}/1/network-final.npz": digest for started, digest in _TRAININGS.items()}
_CONDITIONS = np.array(["individual", "mechanical", "social"])


def trials(files: Sequence[Path]) -> pd.DataFrame:
    """From the files of `TRIALS`, in that order. A trial is stored as a ramp that ends at its length in cm."""
    subject, condition, stimulus, response = map(np.load, files)
    lengths = {"stimulus": stimulus[:, -1].round(6), "response": response[:, -1].round(6)}
    return pd.DataFrame({"subject": subject, "condition": _CONDITIONS[condition], **lengths})


def network(file: Path) -> Network:
    """Row `3 * subject + condition` of the initial states is that cell's, which is our order of cells too."""
    from percept_models.sctrnn.network import Network

    with np.load(file) as layers:
        return Network(
            w_in=layers["x_to_h/W"][:, 0],
            w_rec=layers["h_to_h/W"],
            bias=layers["x_to_h/b"] + layers["h_to_h/b"],
            w_mean=layers["h_to_y/W"][0],
            b_mean=layers["h_to_y/b"][0],
            w_var=layers["h_to_v/W"][0],
            b_var=layers["h_to_v/b"][0],
            initial_states=layers["initial_states/W"],
        )
