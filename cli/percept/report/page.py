"""A report as HTML: a self-contained page, or the output of a notebook's cell."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache

import jinja2

from percept.report.content import Report, markup_safe

MOST_NOTEBOOK_ROWS = 40


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("percept.report", "")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined).get_template(name)


def _render(template: str, report: Report, images: Sequence[bytes], **values: object) -> str:
    figures = zip(report.figures, (b64encode(image).decode() for image in images), strict=True)
    return markup_safe(_template(template).render(report=report, figures=figures, **values))


def page_html(report: Report, *, finding: str, images: Sequence[bytes], config: str, footer: str) -> str:
    """`images` holds each figure's SVG."""
    return _render("page.html", report, images, finding=finding, config=config, footer=footer)


def notebook_html(report: Report, finding: str, images: Sequence[bytes]) -> str:
    """`images` holds each figure's PNG, which every viewer of notebooks shows."""
    return _render("notebook.html", report, images, finding=finding, most_rows=MOST_NOTEBOOK_ROWS)
