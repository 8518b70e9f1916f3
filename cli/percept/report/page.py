"""A run's figures and its self-contained report.html, drawn from its saved tables."""

from __future__ import annotations

import base64
import shutil
import warnings
from importlib import import_module
from importlib.resources import files as package_files
from pathlib import Path
from typing import TYPE_CHECKING

from percept.report.content import Figure, Report
from percept.report.style import RC
from percept.runner import files

if TYPE_CHECKING:
    from percept.runner.stored import Run


def import_drawing_libraries() -> None:
    for module in ("jinja2", "matplotlib.figure", "matplotlib.style", "matplotlib.backends.backend_svg"):
        import_module(module)


def describe(run: Run) -> Report:
    return (import_module("percept.report.grid") if run.is_grid else run.experiment.part("report")).describe(run)


def save_figure(figure: Figure, stamp: str, folder: Path) -> Path:
    """Writes the PNG and the SVG, and returns the SVG's path."""
    import matplotlib.figure
    import matplotlib.style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    if isinstance(figure.draw, Path):
        for suffix in (".png", ".svg"):
            with files.replacing(copy := folder / f"{figure.name}{suffix}") as partial:
                shutil.copyfile(figure.draw.with_suffix(suffix), partial)
        return copy
    with matplotlib.style.context(["default", RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG keeps such text for the viewer's own fonts.
        footer = 0.14 / figure.inches[1] if stamp else 0
        layout = ConstrainedLayoutEngine(rect=(0, footer, 1, 1 - footer))
        drawing = matplotlib.figure.Figure(figsize=figure.inches, dpi=RC["savefig.dpi"], layout=layout)
        FigureCanvasAgg(drawing)
        figure.draw(drawing)
        if stamp:
            drawing.text(0.995, 0.008, stamp, ha="right", va="bottom", color="#B00020", size=8, in_layout=False)
        # Laid out once for both formats: savefig would otherwise draw the figure twice for each.
        layout.execute(drawing)
        drawing.set_layout_engine(None)
        with files.replacing(folder / f"{figure.name}.png") as partial:
            drawing.savefig(partial, format="png", pil_kwargs={"compress_level": 1})
        with files.replacing(svg := folder / f"{figure.name}.svg") as partial:
            drawing.savefig(partial, format="svg", metadata={"Date": None})
    return svg


def write_report(run: Run) -> Path:
    import jinja2

    report = describe(run)
    drawn = [save_figure(figure, report.stamp, run.path / "figures") for figure in report.figures]
    images = [base64.b64encode(path.read_bytes()).decode() for path in drawn]
    template = package_files("percept.report").joinpath("page.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        report=report,
        finding=run.summary["finding"],
        figures=zip(report.figures, images, strict=True),
        manifest=run.manifest,
        config=run.file("config.yaml").read_text(encoding="utf-8"),
    )
    files.write_text(run.path / "report.html", page)
    return run.path / "report.html"
