"""Drawing a figure in percept's style, and leaving the caller's Matplotlib settings as they were."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.layout_engine import ConstrainedLayoutEngine

from percept.report.content import Figure, markup_safe
from percept.report.style import RC, TEXT_AS_TEXT

NOTEBOOK_DPI = 100

# Matplotlib's settings are global. Two threads that each changed and restored them would restore each other's.
_settings_lock = threading.RLock()


@contextmanager
def _styled(*styles: Any) -> Iterator[None]:
    with _settings_lock, matplotlib.style.context(list(styles)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG keeps such text for the viewer's own fonts.
        yield


class Drawing(matplotlib.figure.Figure):
    """A figure that keeps its text as text when saved, and that a notebook shows without pyplot."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # A PDF of several pages embeds its fonts later, under the caller's settings, and the two must agree.
        with _styled({} if isinstance(fname, PdfPages) else TEXT_AS_TEXT):
            super().savefig(fname, **options)

    def image(self, kind: str, **options: Any) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format=kind, **options)
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.image("png"), {"width": round(NOTEBOOK_DPI * self.get_figwidth())}


def draw(figure: Figure, stamp: str) -> Drawing:
    assert not isinstance(figure.draw, Path)
    with _styled("default", RC):
        footer = 0.14 / figure.inches[1] if stamp else 0
        layout = ConstrainedLayoutEngine(rect=(0, footer, 1, 1 - footer))
        drawing = Drawing(figsize=figure.inches, dpi=RC["savefig.dpi"], layout=layout)
        FigureCanvasAgg(drawing)
        figure.draw(drawing)
        if stamp:
            drawing.text(0.995, 0.008, stamp, ha="right", va="bottom", color="#B00020", size=8, in_layout=False)
        layout.execute(drawing)
    return drawing


def render(figure: Figure, stamp: str) -> dict[str, bytes]:
    """The figure's files, by suffix. They hold no date, so the same tables give the same bytes."""
    with _styled("default", RC):
        drawing = draw(figure, stamp)
        drawing.set_layout_engine(None)  # It is laid out already, and savefig would do so again for each format.
        return {
            ".png": drawing.image("png", pil_kwargs={"compress_level": 1}),
            ".svg": markup_safe(drawing.image("svg", metadata={"Date": None}).decode()).encode(),
            ".pdf": drawing.image("pdf", metadata={"CreationDate": None}),
        }
