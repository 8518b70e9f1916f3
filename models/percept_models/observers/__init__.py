"""Observer models of central tendency, and all that is needed to write and fit another."""

from percept_models.fitting.parameters import Parameter
from percept_models.observers.fitter import Fitter
from percept_models.observers.model import Cell, Observer
from percept_models.observers.one_cell import OBSERVERS, CellFit, fit
from percept_models.observers.response import Stage
from percept_models.observers.trials import Trials

__all__ = ["OBSERVERS", "Cell", "CellFit", "Fitter", "Observer", "Parameter", "Stage", "Trials", "fit"]
