"""From `data.path` to a list of files, and from a file's name to labels."""

import re
from itertools import islice
from pathlib import Path

from percept.data import limits
from percept.data.wording import listed
from percept.errors import InputError

TEXT = {".csv", ".tsv", ".txt", ".dat", ".tab"}
WORKBOOK = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
_FOREIGN = {".json", ".mat", ".npy", ".npz", ".sav", ".rds", ".rdata", ".psydat", ".zip", ".gz", ".yaml"}


def find_files(path: Path, notices: list[str]) -> list[Path]:
    if path.is_file():
        files = [path]
    elif path.is_dir():
        files = _tables_among(path, "*", notices)
    elif path.exists():
        raise InputError(f"{path} is not an ordinary file. Save the data to a file first.")
    elif re.search(r"[*?\[]", str(path)):
        # The folder above the pattern is taken literally: its own name may hold brackets.
        folder = next(parent for parent in path.parents if parent.is_dir())
        files = _tables_among(folder, str(path.relative_to(folder)), notices)
    else:
        raise InputError(f"There is no file or folder {path}.")
    limits.check("bytes of data", sum(file.stat().st_size for file in files), limits.BYTES)
    if files[0].suffix.lower() in _FOREIGN:
        raise InputError(f"{files[0].name} is not a CSV, text, Excel or Parquet file. Export it as one.")
    return files


def _tables_among(folder: Path, pattern: str, notices: list[str]) -> list[Path]:
    def is_visible(path: Path) -> bool:
        return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)

    def is_table(path: Path) -> bool:
        asked_for = path.suffix and pattern.endswith(path.suffix)
        known = asked_for or path.suffix.lower() in TEXT | WORKBOOK | PARQUET
        return bool(known) and not path.is_dir() and path.stat().st_size > 0

    try:
        found = sorted(islice(filter(is_visible, folder.glob(pattern)), 10 * limits.FILES + 1))
    except ValueError:
        raise InputError(f"In {pattern}, ** must stand alone between slashes: raw/**/*.csv.") from None
    limits.check(f"entries in {folder}", len(found), 10 * limits.FILES)
    tables = dict.fromkeys(filter(is_table, found))
    limits.check("files", len(tables), limits.FILES, "Join them into fewer.")
    if not tables:
        hint = f" To search its subfolders, use {folder / '**' / '*.csv'}." if found else ""
        raise InputError(f"No CSV, text, Excel or Parquet file matches {folder / pattern}.{hint}")
    searched = {parent for table in tables for parent in table.parents}
    if skipped := [path.name for path in found if path not in tables and path not in searched]:
        notices.append(f"Skipped as a subfolder, an empty file or no table: {listed(skipped, 5)}.")
    return list(tables)


def labels_in_name(file: Path, pattern: str | None) -> dict[str, str]:
    """Match `data.file_name` to the end of a path. The extension may be left out of the pattern."""
    if pattern is None:
        return {}
    pieces = re.split(r"(\{\w+\}|\*)", pattern)
    names = [piece[1:-1] for piece in pieces[1::2] if piece != "*"]
    expression = "".join(
        re.escape(piece) if position % 2 == 0 else "[^/]*" if piece == "*" else "([^/]+?)"
        for position, piece in enumerate(pieces)
    )
    tail = Path(*file.parts[-1 - pattern.count("/") :])
    for name in (tail.with_suffix("").as_posix(), tail.as_posix()):
        if match := re.fullmatch(expression, name):
            greedy = re.fullmatch(expression.replace("+?)", "+)"), name)
            # `{subject}_*` plainly ends at the first underscore; `{subject}_{condition}` has no plain reading.
            if "*" not in pattern and greedy and greedy.groups() != match.groups():
                raise InputError(
                    f"{tail} fits data.file_name in two ways: {listed(match.groups())} or "
                    f"{listed(greedy.groups())}. Spell out more of the name in the pattern."
                )
            return dict(zip(names, match.groups(), strict=True))
    raise InputError(f"{tail} does not fit data.file_name ({pattern}). Change the pattern, or data.path.")
