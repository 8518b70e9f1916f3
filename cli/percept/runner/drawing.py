"""Writing a run's figures and report.html, from its saved tables."""

from importlib import import_module
from pathlib import Path

from percept.config.resolved import to_yaml
from percept.report.content import Figure
from percept.runner import files
from percept.runner.stored import Run

SUFFIXES = (".png", ".svg", ".pdf")


def import_drawing_libraries() -> None:
    for module in ("percept.report.page", "percept.report.figures"):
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


def write_report(run: Run) -> Path:
    from percept.report.page import page_html

    report, folder = run.describe(), run.path / "figures"
    for figure in report.figures:
        save_figure(figure, report.stamp, folder)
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
