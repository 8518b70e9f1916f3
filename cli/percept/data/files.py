"""From `data.path` to a list of files, and from a file's name to labels."""

import re
from itertools import islice
from pathlib import Path

from percept.data import limits
from percept.data.wording import listed
from percept.errors import InputError

_SUFFIXES = {
    "text": ".csv .tsv .txt .dat .tab",
    "workbook": ".xlsx .xlsm .xlsb .xls .ods",
    "Parquet": ".parquet .pq",
    "JSON": ".json .jsonl .ndjson",
    "MATLAB": ".mat",
}
_EXPORTS = {
    ".rda .rdata .rds": 'In R, export the trials with write.csv(trials, "trials.csv").',
    ".sav .zsav .dta .sas7bdat .jasp .omv": "Export the trials as CSV from the program that saved them.",
    ".edat .edat2 .edat3 .emrg2 .emrg3": "In E-DataAid, export the trials as tab-delimited text.",
    ".psydat": "Use the CSV file that PsychoPy saved beside it.",
    ".npy .npz .pkl .pickle .h5 .hdf5 .feather .arrow .db .sqlite .yaml .yml .xml": (
        "In Python, load it into a data frame, and give that as `data` or export it with to_csv."
    ),
    ".zip .tar .tgz .bz2 .xz .7z .rar .zst": "Unpack it, or export the trials as CSV.",
}


def suffix_of(file: Path) -> str:
    """That of the file inside, for a gzipped one."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def format_of(file: Path) -> str | None:
    return next((name for name, suffixes in _SUFFIXES.items() if suffix_of(file) in suffixes.split()), None)


def _refuse_foreign(files: list[Path]) -> None:
    for suffixes, advice in _EXPORTS.items():
        if foreign := [file for file in files if suffix_of(file) in suffixes.split()]:
            raise InputError(f"{foreign[0].name} is in a format that percept does not read. {advice}")


def find_files(path: Path, notices: list[str], besides: Path | None = None) -> list[Path]:
    if path.is_file():
        files = [path]
    elif path.is_dir():
        files = _tables_among(path, "*", notices, besides)
    elif path.exists():
        raise InputError(f"{path} is not an ordinary file. Save the data to a file first.")
    elif re.search(r"[*?\[]", str(path)):
        # The folder above the pattern is taken literally: its own name may hold brackets.
        folder = next(parent for parent in path.parents if parent.is_dir())
        files = _tables_among(folder, str(path.relative_to(folder)), notices, besides)
    else:
        raise InputError(f"There is no file or folder {path}.")
    limits.check("bytes of data", sum(file.stat().st_size for file in files), limits.BYTES)
    _refuse_foreign(files)
    return files


def _tables_among(folder: Path, pattern: str, notices: list[str], besides: Path | None) -> list[Path]:
    def is_visible(path: Path) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        return not hidden and path != besides

    try:
        found = sorted(set(islice(filter(is_visible, folder.glob(pattern)), 10 * limits.FILES + 1)))
    except ValueError:
        raise InputError(f"In {pattern}, ** must stand alone between slashes: raw/**/*.csv.") from None
    limits.check(f"entries in {folder}", len(found), 10 * limits.FILES)
    filled = [path for path in found if not path.is_dir() and path.stat().st_size]
    tables = (
        [path for path in filled if path.suffix and pattern.endswith(path.suffix)]
        # Beside other tables, a MATLAB or JSON file is usually a copy of one, or its description.
        or [path for path in filled if format_of(path) in ("text", "workbook", "Parquet")]
        or [path for path in filled if format_of(path) == "MATLAB"]
        or [path for path in filled if format_of(path) == "JSON"]
    )
    tables = [path for path in tables if not (path.suffix == ".gz" and path.with_suffix("").is_file())] or tables
    limits.check("files", len(tables), limits.FILES, "Join them into fewer.")
    if not tables:
        _refuse_foreign([path for path in filled if path.suffix not in (".yaml", ".yml")])
        hint = f" To search its subfolders, use {folder / '**' / '*.csv'}." if found else ""
        raise InputError(f"No text, Excel, Parquet, MATLAB or JSON file matches {folder / pattern}.{hint}")
    searched = {*tables, *(parent for table in tables for parent in table.parents)}
    if skipped := [path.name for path in found if path not in searched]:
        notices.append(f"Skipped as a subfolder, an empty file or another kind of file: {listed(skipped, 5)}.")
    return tables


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
    for name in (re.sub(r"\.\w+(\.gz)?$", "", tail.as_posix()), tail.as_posix()):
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
