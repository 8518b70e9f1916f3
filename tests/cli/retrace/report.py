from percept.report.content import Report


def describe(run):
    return Report("A walk retraced", [], [], [f"The run {run.config.run} was read."])
