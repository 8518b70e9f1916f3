"""Terminal output. Text is printed as typed: never as Rich markup, never as control codes."""

import re
import sys

from rich.console import Console

from percept.report.content import Table

MOST_ROWS = 40
UNWRAPPED = 100_000


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    """A line on standard error, which is where everything but results goes."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text))


def show_table(table: Table, most_rows: int | None = MOST_ROWS) -> None:
    from rich import box
    from rich import table as tables
    from rich.text import Text

    drawn = tables.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.header[: table.terminal_columns]:
        drawn.add_column(Text(printable(name)), overflow="fold")
    for row in table.rows[:most_rows]:
        drawn.add_row(*(Text(printable(cell)) for cell in row[: table.terminal_columns]))
    show(f"\n{table.title}")
    Console(width=None if sys.stdout.isatty() else UNWRAPPED).print(drawn)
    if drawn.row_count < len(table.rows):
        show(f"... and {len(table.rows) - drawn.row_count} more rows in the report.")
    if table.note:
        show(table.note)
