from percept.runner.contract import Results


def tabulate(plan, results):
    return Results(f"Retraced {plan.config.run}.", {"furthest": plan.inputs.furthest.max()}, {"ends": plan.inputs})
