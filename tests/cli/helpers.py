from pathlib import Path

import numpy as np
import pandas as pd


def table_bytes(run):
    tables = {path.name: path.read_bytes() for path in Path(run).glob("tables/*.csv")}
    assert tables
    return tables


def small_study():
    """Synthetic trials of four subjects, whose central tendency is stronger alone than in pairs."""
    random = np.random.default_rng(0)
    design = [["007", "8", "9", "NA"], ["alone", "pair"], np.linspace(6, 14, 5), range(4)]
    rows = pd.MultiIndex.from_product(design, names=["subject", "condition", "stimulus", "repeat"]).to_frame(False)
    slope = np.where(rows.condition == "alone", 0.6, 0.8)
    return rows.assign(response=random.normal(10 + slope * (rows.stimulus - 10), 0.5).round(3))
