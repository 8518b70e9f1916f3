"""Makes the archive of the current format: a small run of every kind, on synthetic data.

python -m tests.cli.stored.make_archive

Run it again whenever what a run stores changes before a release, and never for a format that has been released.
"""

import json
import shutil
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import percept
from percept.runner.directory import FORMAT
from percept.runner.files import sha256, to_json, write_text

ARCHIVE = Path(__file__).resolve().with_name(f"format-{FORMAT}.tar.xz")
NOWHERE = "/study"
"""Where the archived runs say that they were made."""


def synthetic_trials(random):
    """Two groups in two conditions, in presentation order, with a covariate."""
    design = [range(1, 7), ["alone", "pair"], range(1, 31)]
    rows = pd.MultiIndex.from_product(design, names=["subject", "condition", "trial"]).to_frame(False)
    stimulus = random.integers(6, 15, len(rows))
    slope = np.where(rows.condition == "alone", 0.6, 0.8) + 0.01 * rows.subject
    response = random.normal(10 + slope * (stimulus - 10), 0.5).round(2)
    group = np.where(rows.subject % 2, "odd", "even")
    return rows.assign(stimulus=stimulus, response=response, group=group, age=20 + rows.subject**2)


def synthetic_curves(random):
    design = [["a", "b", "c"], [3, 6, 9], range(1, 11)]
    rows = pd.MultiIndex.from_product(design, names=["subject", "df_st", "time_s"]).to_frame(False)
    rising = rows.df_st / 10 * (1 - np.exp(-rows.time_s / 3))
    return rows.assign(p_seg=np.clip(random.normal(rising, 0.04), 0, 1).round(2))


def synthetic_phases(random, trial_s=40):
    rows = []
    for listener, semitones, trial in pd.MultiIndex.from_product([["a", "b", "c"], [3, 7], range(4)]):
        ends = np.cumsum(random.lognormal(1.5, 0.5, 40)).round(2)
        edges = [0, *ends[ends < trial_s], trial_s]
        for number, duration in enumerate(np.diff(edges).round(2)):
            rows.append([listener, semitones, trial, ("one", "two")[number % 2], edges[number], duration])
    return pd.DataFrame(rows, columns=["listener", "semitones", "trial", "percept", "onset_s", "duration_s"])


def make_runs():
    random = np.random.default_rng(0)
    synthetic_trials(random).to_csv("synthetic-trials.csv", index=False)
    synthetic_curves(random).to_csv("synthetic-listeners.csv", index=False)
    synthetic_phases(random).to_csv("synthetic-phases.csv", index=False)
    trials = {"path": "synthetic-trials.csv", "order": "rows", "columns.group": "group", "covariates": "age"}
    small = {"data": trials, "model.units": 8, "fast.steps": 300}
    percept.train(**small, networks=3, out="train")
    percept.sweep_h(run="train", h_prior=[0.01, 0.1], out="sweep-h")
    percept.dynamics(run="train", out="dynamics")
    percept.recover(run="train", studies=10, out="recover")
    percept.fit(data=trials, models=["line", "two_state"], out="fit")
    percept.recover(run="fit", studies=1, out="recover-fit")
    percept.crossval(**small, models=["sctrnn", "mean", "line"], networks=1, folds=2, out="crossval")

    percept.localize(steps=2000, runs=2, bins=20, agents=["mos", "joint"], out="localize")
    percept.localize(steps=500, runs=2, bins=5, agents="mos", grid={"alpha": [0.1, 0.2]}, out="grid")

    simulated = {"map.trials": 30, "map.soa": [5, 10], "buildup.trials": 10, "switching.tones": 3000}
    percept.stream(**simulated, out="stream")
    curves = {"path": "synthetic-listeners.csv", "soa_ms": 120}
    percept.stream("stream-fit", data=curves, fit={"trials": 20, "score_trials": 20}, out="stream-fit")
    phases = {"path": "synthetic-phases.csv", "soa_ms": 120, "trial_s": 40}
    fit = {"trials": 5, "score_trials": 10, "evaluations": 20}
    percept.stream("stream-phases", data=phases, fit=fit, out="stream-phases")
    percept.reproduce(models=["sctrnn", "streaming"], out="reproduce")


def disown(run, folder):
    """Takes the folder's name out of a run, and with it what can be drawn again."""
    shutil.rmtree(run / "figures", ignore_errors=True)
    (run / "report.html").unlink(missing_ok=True)
    for file in (run / "config.yaml", run / "manifest.json"):
        write_text(file, file.read_text(encoding="utf-8").replace(str(folder), NOWHERE))
    manifest = json.loads((run / "manifest.json").read_bytes())
    write_text(run / "manifest.json", to_json(manifest | {"config_sha256": sha256(run / "config.yaml")}))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as scratch, chdir(folder := Path(scratch).resolve()):
        make_runs()
        for manifest in Path().rglob("manifest.json"):
            disown(manifest.parent, folder)
        leaks = [file for file in Path().rglob("*.*") if folder.name.encode() in file.read_bytes()]
        assert not leaks, f"These name the folder that they were made in: {leaks}"
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for entry in sorted(Path().glob("[!.]*")):
                archive.add(entry, filter=anonymous)


if __name__ == "__main__":
    main()
