"""Getting files with known hashes from a server or a folder."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import pooch

from percept.errors import InputError, RunError

TIMEOUT_SECONDS = 30


def obtain(source: str, hashes: Mapping[str, str], folder: Path) -> list[Path]:
    """Put each file in `folder`. `source` is the URL or the folder that the files' paths start from."""
    is_url = source.startswith(("http://", "https://"))
    if not is_url and not Path(source).expanduser().is_dir():
        raise InputError(f"--from needs an http(s) URL or a folder, and there is no folder {source}.")
    pooch.get_logger().setLevel("WARNING")
    files = []
    for name, digest in hashes.items():
        origin = f"{source.rstrip('/')}/{name}"
        if not is_url and not Path(origin).expanduser().is_file():
            raise InputError(f"{source} has no {name}. --from needs the top folder of the authors' repository.")
        download = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS) if is_url else _copy
        try:
            files.append(Path(pooch.retrieve(origin, digest, digest, folder, downloader=download)))
        except OSError as error:  # which the errors of `requests` are too
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise RunError(
                f"Cannot get {origin} ({f'HTTP {status}' if status else type(error).__name__}). Check the "
                "connection, or give a copy of the authors' repository with --from."
            ) from None
        except ValueError:
            raise InputError(f"{origin} is not the published file: its SHA-256 hash differs.") from None
    return files


def _copy(origin: str, target: str, _: object) -> None:
    shutil.copyfile(Path(origin).expanduser(), target)
