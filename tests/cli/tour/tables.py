import pandas as pd

from percept.runner.contract import Results


def tabulate(plan, runs):
    return Results("Home again.", {}, {"ends": pd.concat(run.table("ends").assign(part=run.path.name) for run in runs)})
