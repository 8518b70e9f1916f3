"""What `percept.fit` and `percept.load_run` return for a fit."""

from percept.fitted.stored import FitRun


class StoredRun(FitRun):
    pass
