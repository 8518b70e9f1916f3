"""`percept fetch`: a paper's own trials and networks, checked and converted."""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from percept.errors import InputError
from percept.fetching import tsfasman2022
from percept.fetching.download import obtain
from percept.runner.stored import Run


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
    run = None
    if networks:
        from percept.experiments.train.imported import store_networks

        run = store_networks(published, trials, folder / "run" if out else None)
    return Fetched(trials, run, tsfasman2022.CREDIT)
