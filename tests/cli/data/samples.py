"""Small synthetic studies, and reading them back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from percept.errors import InputError
from percept.paradigms.magnitude.reading import read_study
from percept.paradigms.magnitude.settings import TrialSettings


def trials(levels=(15, 27.5, 40, 52.5, 65), repeats=4, decimals=2, seed=0, subjects=("007", "NA", "Zoë")):
    generator = np.random.default_rng(seed)
    cells = [(subject, condition) for subject in subjects for condition in ("Vis/Mix", "touch")]
    rows = [(*cell, level) for cell in cells for level in generator.permutation(np.tile(levels, repeats))]
    frame = pd.DataFrame(rows, columns=["subject", "condition", "stimulus"])
    noise = generator.lognormal(0, 0.12, len(frame))
    return frame.assign(response=((0.7 * frame.stimulus + 0.3 * np.mean(levels)) * noise).round(decimals))


def read(content, name="trials.csv", **settings):
    """`content` is a frame, text, bytes, or None for files that are already there."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_study(TrialSettings(path=name, **settings))


def refusal(content, name="trials.csv", **settings):
    with pytest.raises(InputError) as error:
        read(content, name, **settings)
    return str(error.value)


def assert_reads_as(study, frame):
    """Against NumPy's own line through each cell of the frame."""
    expected = {
        labels: (len(cell), pytest.approx(1 - np.polyfit(cell.stimulus, cell.response, 1)[0]))
        for labels, cell in frame.groupby(["subject", "condition"])
    }
    assert {(c.subject, c.condition): (c.trials, c.regression_index) for c in study.cells.itertuples()} == expected
