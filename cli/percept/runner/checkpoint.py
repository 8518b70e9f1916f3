"""One file per task, which holds its state so far or its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from percept.runner import files
from percept.runner.contract import Task
from percept.runner.runtime import jax_settings

DONE = "chunks done"
COUNT = "arrays stored"


class Progressed(NamedTuple):
    chunks: int
    value: Any
    """None before the first chunk, the result after the last, and the state in between."""


NOT_STARTED = Progressed(0, None)


@dataclass(frozen=True)
class Checkpoint:
    """A file that is damaged in any way counts as absent, so that its task starts again."""

    path: Path
    task: Task

    def chunks_done(self) -> int:
        return self._read().chunks

    def load(self) -> Progressed:
        import jax

        chunks, arrays = stored = self._read()
        if chunks in (0, self.task.chunks):
            return stored
        # Only arrays are stored, so that nothing is unpickled. A fresh state gives their structure.
        with jax_settings():
            leaves, structure = jax.tree.flatten(self.task.start())
        if len(leaves) != len(arrays):
            return NOT_STARTED
        return Progressed(chunks, jax.tree.unflatten(structure, arrays.values()))

    def save(self, progressed: Progressed) -> None:
        import jax

        chunks, value = progressed
        if chunks < self.task.chunks:
            value = {str(index): leaf for index, leaf in enumerate(jax.tree.leaves(value))}
        files.write_arrays(self.path, {DONE: chunks, COUNT: len(value), **value})

    def _read(self) -> Progressed:
        try:
            with self.path.open("rb") as file, np.load(file) as archive:
                # NumPy trusts an array's header, and so can stop reading before the checksum is reached.
                if archive.zip.testzip():
                    return NOT_STARTED
                arrays = dict(archive)
            chunks, count = int(arrays.pop(DONE)), int(arrays.pop(COUNT))
        except Exception:  # One wrong byte raises any of a dozen kinds, in zipfile or in NumPy.
            return NOT_STARTED
        return Progressed(chunks, arrays) if 0 < chunks <= self.task.chunks and count == len(arrays) else NOT_STARTED
