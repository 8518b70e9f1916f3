import pandas as pd

from percept.runner.contract import Results, Uncertainty


def tabulate(plan, results):
    ends = pd.DataFrame([{name: float(value) for name, value in result.items()} for result in results])
    mean, error = ends.position.mean(), ends.position.sem()
    return Results(
        f"{plan.config.label} reached {mean:.2f}.",
        {"mean": mean},
        {"ends": ends.assign(label=plan.config.label)},
        arrays={"steps": {"taken": plan.config.steps}},
        uncertainty={
            "mean": Uncertainty(mean - 2 * error, mean + 2 * error, error, "off the map" if mean > 99 else "")
        },
    )
