from percept.report.content import Figure, Report, Table


def describe(run):
    ends, label = run.table("ends"), str(run.config.label)

    def draw(figure):
        axes = figure.subplots()
        axes.plot(ends.position)
        axes.set_title(label)

    table = Table("Ends", ["label", "position"], [[label, f"{position:.2f}"] for position in ends.position])
    figures = [Figure("ends", label, draw, (2, 1.5))] if run.config.label else []
    return Report("A walk", [table], figures, [f"{run.config.steps} steps were taken."])
