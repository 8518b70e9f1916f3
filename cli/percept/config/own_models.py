"""A user's own model, in a form that can travel to another process."""

from __future__ import annotations

import hashlib
import sys
import threading
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from percept.errors import InputError, PerceptError

_running_a_file = threading.RLock()
_first_arrivals: dict[str, object] = {}


@contextmanager
def blamed_on(file: Path | None, subject: str) -> Iterator[None]:
    """Turns an exception into an `InputError` that points at the last line of the user's that it passed."""
    try:
        yield
    except PerceptError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        message = str(error).strip().partition("\n")[0]
        if isinstance(error, SyntaxError) and error.filename == str(file):
            lines, message = [error.lineno], error.msg
        place = subject if file is None else f"{file.name}, line {lines[-1]}" if lines else file.name
        raise InputError(f"{place}: {type(error).__name__}: {message}") from error


@cache
def _module(file: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"own_model_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    with blamed_on(file, file.name), redirect_stdout(sys.stderr):  # Standard output is for results.
        exec(compile(source, str(file), "exec", dont_inherit=True), vars(module))
    return module


def run_file(file: Path, source: bytes) -> dict[str, object]:
    """What the file defines. It is run once in a process."""
    with _running_a_file:
        return vars(_module(file, source))


@dataclass(frozen=True)
class OwnModel:
    """Only `--model` or a Python call makes one. No config or stored run can."""

    name: str
    sha256: str
    file: Path | None
    """Where its code is, if that is known."""
    source: bytes | None = field(default=None, repr=False)
    """The whole file, for a model that was given as one."""
    given: object = field(default=None, repr=False, compare=False)
    """The model itself, or else the name of its variable in `source`."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False, compare=False)

    def load(self) -> Any:
        """The model. Every copy of this in a process gives the same object, so that it is compiled once."""
        if self.file and self.source is not None:
            return run_file(self.file, self.source)[str(self.given)]
        return _first_arrivals.setdefault(self.token, self.given)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        with blamed_on(self.file, f"The model {self.name}"):
            yield

    def __deepcopy__(self, memo: object) -> OwnModel:
        return self
