from percept.report.content import Report


def describe(run):
    return Report("A tour", [], [], [])
