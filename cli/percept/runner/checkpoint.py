"""One file per task, which holds its state so far or its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from percept.runner import files
from percept.runner.contract import Task

DONE = "chunks done"


class Progressed(NamedTuple):
    chunks: int
    value: Any
    """None before the first chunk, the result after the last, and the state in between."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    task: Task

    def chunks_done(self) -> int:
        return int(self._read(only=DONE).get(DONE, 0))

    def load(self) -> Progressed:
        import jax

        arrays = self._read()
        chunks = int(arrays.pop(DONE, 0))
        if chunks == 0:
            return Progressed(0, None)
        if chunks == self.task.chunks:
            return Progressed(chunks, arrays)
        # Only arrays are stored, so that nothing is unpickled. A fresh state gives their structure.
        return Progressed(chunks, jax.tree.unflatten(jax.tree.structure(self.task.start()), arrays.values()))

    def save(self, progressed: Progressed) -> None:
        import jax

        chunks, value = progressed
        if chunks < self.task.chunks:
            value = {str(index): leaf for index, leaf in enumerate(jax.tree.leaves(value))}
        files.write_arrays(self.path, {DONE: chunks, **value})

    def _read(self, only: str | None = None) -> dict[str, Any]:
        try:
            with self.path.open("rb") as file, np.load(file) as arrays:
                return {name: arrays[name] for name in arrays if only in (None, name)}
        except (FileNotFoundError, BadZipFile, EOFError, ValueError):
            return {}  # Not started, or cut short by a power failure: the task starts again.
