"""Terminal output. Text is printed as typed: never as Rich markup, never as control codes."""

import re
import sys
from contextlib import suppress

from rich.console import Console

from percept.report.content import Table

MOST_ROWS = 40
UNWRAPPED = 100_000


def printable(text: str) -> str:
    """Control characters, other than line feeds, are written as escapes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """For text that may hold a user's label, whose line feed would pass for a line of ours."""
    return printable(text).replace("\n", "\\n")


def say(text: str) -> None:
    """A message on standard error, which is where everything but results goes. Its further lines are indented."""
    if sys.stderr is not None:
        with suppress(OSError, ValueError):  # A run does not fail because nobody reads its progress.
            print(re.sub(r"\n(?=\S)", "\n  ", printable(text)), file=sys.stderr, flush=True)


def say_line(text: str) -> None:
    say(one_line(text))


def show(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text))


def show_line(text: str) -> None:
    show(one_line(text))


def show_table(table: Table, most_rows: int | None = MOST_ROWS) -> None:
    from rich import box
    from rich import table as tables
    from rich.text import Text

    drawn = tables.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.header[: table.terminal_columns]:
        drawn.add_column(Text(one_line(name)), overflow="fold")
    for row in table.rows[:most_rows]:
        drawn.add_row(*(Text(one_line(cell)) for cell in row[: table.terminal_columns]))
    show(f"\n{one_line(table.title)}")
    Console(width=None if sys.stdout.isatty() else UNWRAPPED).print(drawn)
    if drawn.row_count < len(table.rows):
        show(f"... and {len(table.rows) - drawn.row_count} more rows in the report.")
    if table.note:
        show_line(table.note)
