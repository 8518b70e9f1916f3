"""Upper limits on input, well above real use. Each is checked before the work that it bounds."""

from percept.errors import InputError

FILES = 10_000
BYTES = 300_000_000
"""Of all files together, once unpacked."""
WORKBOOK_BYTES = 200_000_000
NESTED_BYTES = 100_000_000
"""Of one JSON or MATLAB file. These and workbooks take far more time and memory per value than text."""
ROWS = 5_000_000
COLUMNS = 5_000
LINE_LENGTH = 1_000_000
VALUES = 60_000_000
"""Rows times columns."""
SLOW_VALUES = 10_000_000
"""Of one sheet or JSON file."""
LABELS = 10_000
LABEL_LENGTH = 200
MAGNITUDE = 1e15


def check(what: str, amount: int, limit: int, remedy: str = "Use a part of the data.") -> None:
    if amount > limit:
        raise InputError(f"Too many {what}: at least {amount:,}, and the limit is {limit:,}. {remedy}")


class Budget:
    """Adds up what the files of one table hold, before each is parsed."""

    def __init__(self) -> None:
        self.bytes = self.rows = self.values = 0

    def unpack(self, name: str, size: int) -> None:
        self.bytes += size
        check(f"bytes with {name} once unpacked", self.bytes, BYTES)

    def spend(self, name: str, rows: int, columns: int) -> None:
        self.rows += rows
        self.values += rows * columns
        check(f"columns in {name}", columns, COLUMNS, "The table needs one row per trial.")
        check(f"rows with {name}", self.rows, ROWS)
        check(f"values (rows times columns) with {name}", self.values, VALUES, "Remove unused columns.")
