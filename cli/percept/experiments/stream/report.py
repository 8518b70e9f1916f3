"""What the report of a `stream` run says."""

from percept.data.wording import drop_cautions
from percept.experiments.stream import methods
from percept.experiments.stream.summary import Summary
from percept.paradigms.streaming.fit_content import Content, curve_content, rival_content
from percept.paradigms.streaming.simulation_content import buildup_content, map_content, switching_content
from percept.report.content import Report
from percept.runner.stored import Run


def _content(run: Run, summary: Summary, section: str) -> Content:
    if section != "fit":
        simulated = {"map": map_content, "buildup": buildup_content, "switching": switching_content}
        return simulated[section](run, getattr(run.config, section).answer)
    if summary.data and summary.comparison:
        return rival_content(run, summary.data, summary.comparison)
    return curve_content(run)


def describe(run: Run) -> Report:
    config, summary = run.config, run.summary_as(Summary)
    contents = [_content(run, summary, section) for section in config.sections]
    return Report(
        title="Auditory streaming" + (": the fit to listeners" if config.sections == ["fit"] else ""),
        tables=[table for tables, _ in contents for table in tables],
        figures=[figure for _, drawn in contents for figure in drawn],
        methods=methods.paragraphs(run, summary),
        cautions=[*summary.cautions, *drop_cautions(summary.data.dropped if summary.data else {})],
    )
