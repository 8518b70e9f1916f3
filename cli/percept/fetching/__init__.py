"""`percept fetch`: a paper's own trials and networks, checked and converted."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

from percept.errors import InputError
from percept.fetching import tsfasman2022
from percept.fetching.download import obtain
from percept.runner.files import write_arrays
from percept.runner.stored import Run

if TYPE_CHECKING:
    from percept_models.sctrnn.network import Network


@dataclass(frozen=True)
class Fetched:
    trials: Path
    """A tidy CSV file."""
    run: Run | None
    """The published networks as a training run, if they were asked for."""
    credit: str


def fetch(
    name: str,
    *,
    networks: bool = False,
    source: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Fetched:
    """Write a paper's trials to `trials.csv` in `out`, which defaults to `data/NAME`.

    `source` is a URL or a folder to use in place of the authors' repository. With `networks`, their ten networks
    also become a training run: `out/run`, or a new run under `runs/` if `out` is not given.
    """
    if name != tsfasman2022.NAME:
        raise InputError(f"There is no data set {name!r}. The only one is {tsfasman2022.NAME}.")
    folder = Path(out or Path("data", name)).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out needs a folder, and {folder} is a file.")
    origin = os.fspath(source or tsfasman2022.URL)
    with TemporaryDirectory() as scratch:
        table = tsfasman2022.trials(obtain(origin, tsfasman2022.TRIALS, Path(scratch)))
        files = obtain(origin, tsfasman2022.NETWORKS, Path(scratch)) if networks else []
        published = [tsfasman2022.network(file) for file in files]

    trials, content = folder / "trials.csv", table.to_csv(index=False, lineterminator="\n").encode()
    if not trials.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = trials.with_name(".trials.csv.part")
        partial.write_bytes(content)
        partial.replace(trials)
    elif trials.read_bytes() != content:
        raise InputError(f"{trials} exists and holds something else. Move it, or give another --out.")
    run = store_networks(published, trials, folder / "run" if out else None) if networks else None
    return Fetched(trials, run, tsfasman2022.CREDIT)


def store_networks(networks: Sequence[Network], trials: Path, out: Path | None) -> Run:
    """The authors' networks as a training run on their trials."""
    from percept.api import function_for
    from percept.catalogue import experiments
    from percept.networks.ensemble import Ensemble, cell_labels
    from percept.networks.settings import Model
    from percept.paradigms.magnitude.reading import read_study
    from percept.paradigms.magnitude.settings import TrialSettings
    from percept_models.sctrnn.ranges import Placement

    cells, model = cell_labels(read_study(TrialSettings(path=trials)).cells), Model()
    placement = Placement.fixed(len(cells), tsfasman2022.SCALE, model.sensor_variance)
    ensemble = Ensemble(dict(enumerate(networks)), cells, placement, model, "published", "paper")
    write_arrays(converted := trials.with_name("published-networks.npz"), ensemble.to_arrays())
    train = function_for(experiments()["train"])
    return cast(Run, train(data={"path": trials, "unit": tsfasman2022.UNIT}, pretrained=converted, out=out))
