"""What an experiment gives the runner. See docs/adding-an-experiment.md."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from percept.report.content import Uncertainty as Uncertainty

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from percept.config.schema import RunConfig

Arrays = Mapping[str, "np.ndarray"]
ConfigT = TypeVar("ConfigT", bound="RunConfig", covariant=True)
InputsT = TypeVar("InputsT", covariant=True)


class Task(Protocol):
    """An independent piece of work: a frozen dataclass of plain data that touches no files.

    Its state is any pytree of numeric arrays with a fixed structure. The runner may save it after any
    `advance` and hand it back, as NumPy arrays, to another thread, process or machine. So each method
    sets its own precision and derives its keys from the seed, the task's identity and `chunk`.
    The runner may still be reading a state that it has handed over: do not donate or change it.
    """

    @property
    def chunks(self) -> int:
        """How many times to call `advance`. Each call should last about a second, or less."""

    def start(self) -> Any: ...

    def advance(self, state: Any, chunk: int) -> Any: ...

    def finish(self, state: Any) -> Arrays: ...


@dataclass(frozen=True)
class Part:
    """A whole run inside another, stored under parts/NAME."""

    name: str
    experiment: str
    config: str
    """A `Preset` or a file."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    builds_on: str | None = None
    """The earlier part that is this one's `run`."""


@dataclass(frozen=True)
class Plan(Generic[ConfigT, InputsT]):
    """A validated run that has not started. Making one reads the inputs, but computes and writes nothing."""

    config: ConfigT
    """With every choice made, so that it repeats the run."""
    tasks: Sequence[Task]
    inputs: InputsT
    """Whatever `tabulate` needs besides the config and the tasks' results."""
    task_bytes: int
    """Estimated peak memory of the largest task."""
    files: Sequence[Path] = ()
    """The input files. Their hashes go in the manifest, and resuming checks them."""
    notices: Sequence[str] = ()
    """Shown before work starts."""
    parts: Sequence[Part] = ()
    """For an experiment made of others, which has no tasks. Its `tabulate` is given the parts' runs."""
    unused: Mapping[str, str] = field(default_factory=dict)
    """The dotted keys or sections that cannot affect this run, each with why. One that was changed is refused."""


AnyPlan = Plan["RunConfig", object]


@dataclass(frozen=True)
class Results:
    """What a finished run stores."""

    finding: str
    """The result in a sentence or two. It leads the report."""
    headline: Mapping[str, float | None]
    """A few named numbers, the main one first, for grids and the run history."""
    tables: Mapping[str, pd.DataFrame]
    """The main one first: a grid joins that one over its points."""
    summary: object = field(default_factory=dict)
    """Further JSON values, as a dataclass that `Run.summary_as` reads back. NaN is stored as None."""
    arrays: Mapping[str, Arrays] = field(default_factory=dict)
    """Each is stored as NAME.npz."""
    uncertainty: Mapping[str, Uncertainty] = field(default_factory=dict)
    """By the names in `headline`."""
