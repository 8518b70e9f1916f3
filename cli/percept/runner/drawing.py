"""Writing a run's figures and report.html, from its saved tables."""

import gc
import json
import os
import sys
from importlib import import_module
from pathlib import Path

from percept.catalogue import experiments
from percept.config.resolved import to_yaml
from percept.report.content import Figure, Report
from percept.runner import files
from percept.runner.painter import Painter
from percept.runner.stored import Run, as_run

SUFFIXES = (".png", ".svg", ".pdf")


def import_drawing_libraries() -> None:
    for module in (
        "percept.report.page",
        "percept.report.figures",
        "matplotlib.backends.backend_svg",
        "fontTools.subset",
    ):
        import_module(module)


def save_figure(figure: Figure, stamp: str, folder: Path) -> None:
    from percept.report.figures import render

    if isinstance(figure.draw, Path):
        images = {suffix: figure.draw.with_suffix(suffix).read_bytes() for suffix in SUFFIXES}
    else:
        images = render(figure, stamp)
    for suffix, image in images.items():
        with files.replacing(folder / f"{figure.name}{suffix}") as partial:
            partial.write_bytes(image)


def _save_figures(run: Run, report: Report, names: list[str]) -> None:
    for figure in report.figures:
        if figure.name in names:
            save_figure(figure, report.stamp, run.path / "figures")


def draw_on_request() -> None:
    """All that the second painter's process does."""
    gc.disable()
    import_module("pandas")
    experiments()[sys.argv[1]].part("report")
    import_drawing_libraries()
    path, manifest, names = json.load(sys.stdin.buffer)
    run = as_run(Path(path), manifest)
    _save_figures(run, run.describe(), names)
    os._exit(0)  # The command is waiting, and unloading the libraries takes as long as a figure.


def write_report(run: Run, painter: Painter | None = None) -> Path:
    from percept.report.page import page_html

    report, folder = run.describe(), run.path / "figures"
    names = [figure.name for figure in report.figures]
    if painter and len(names) > 1:
        painter.ask(run.path, run.manifest, names[1::2])
        _save_figures(run, report, names[::2])
        names = [] if painter.succeeded() else names[1::2]  # Drawing them here shows why it failed.
    _save_figures(run, report, names)
    versions, started = run.manifest["versions"], run.manifest["started"][:16].replace("T", " ")
    page = page_html(
        report,
        finding=run.without_paths.within(run.finding),
        images=[(folder / f"{figure.name}.svg").read_bytes() for figure in report.figures],
        config=to_yaml(run.without_paths.within(run.settings)),
        footer=f"percept {versions.get('percept')}, JAX {versions.get('jax')} on {run.manifest['device'].get('kind')}; "
        f"started {started} UTC.",
    )
    files.write_text(run.path / "report.html", page)
    return run.path / "report.html"
