import pandas as pd

from percept.runner.contract import Results


def tabulate(plan, results):
    ends = pd.DataFrame([{name: float(value) for name, value in result.items()} for result in results])
    mean = ends.position.mean()
    return Results(
        f"{plan.config.label} reached {mean:.2f}.",
        {"mean": mean},
        {"ends": ends.assign(label=plan.config.label)},
    )
