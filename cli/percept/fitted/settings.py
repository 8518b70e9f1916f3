"""The settings of the experiments that fit observer models. Imports no JAX."""

from typing import Annotated

from pydantic import Discriminator, Field, Tag

from percept.config.schema import Distinct, Positive, RunConfig
from percept.paradigms.magnitude.settings import TrialSettings

FixedValues = Annotated[
    Annotated[float, Tag("value")] | Annotated[dict[str, float], Tag("values")],
    Discriminator(lambda given: "values" if isinstance(given, dict) else "value"),
]


class ObserverConfig(RunConfig):
    data: TrialSettings = Field(default_factory=TrialSettings)
    """The trials. Without `data.path`, a built-in synthetic study."""
    models: Distinct[str] | None = None
    """Any of `line`, `log_observer`, `bls`, `bls_gauss`, `irm`, `kalman`, `two_state`, and your own from `--model`.
    `null`: all that the data allow."""
    fixed: dict[str, FixedValues] = Field(default_factory=dict)
    """Values that are not fitted: `{gain: 1}` in every model with that parameter, `{bls: {gain: 1}}` in one."""
    lapse: float = Field(0.01, ge=0, le=0.5, title="Lapse rate (share of responses)")
    """The share of responses that ignore the stimulus. It is the same for every model, and is never fitted."""
    d0: Positive | None = Field(None, title="Origin of the log scale (data units)")
    """The log scale is ln(1 + stimulus / d0). `null`: a tenth of each cell's mean stimulus."""
