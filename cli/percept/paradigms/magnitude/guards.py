"""From a table's numbers to magnitudes that can be fitted, stopping at believable mistakes."""

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.joined import Joined
from percept.data.wording import listed, others
from percept.errors import InputError
from percept.paradigms.magnitude import magnitudes
from percept.paradigms.magnitude.settings import TrialSettings
from percept.report.content import counted

CELLS = 10_000


class Screening:
    """Holds the `trials` that are left, by their row in `joined`, and their `stimulus` and `response`."""

    def __init__(self, trials: pd.DataFrame, joined: Joined, settings: TrialSettings) -> None:
        self.trials, self.joined, self.settings = trials, joined, settings
        subject, condition = trials.subject.cat, trials.condition.cat
        self.cell = pd.factorize(subject.codes.astype(int) * len(condition.categories) + condition.codes)[0]
        limits.check("cells (subjects in conditions)", self.cell.max() + 1, CELLS, "Check data.columns.")
        self.stimulus = trials.stimulus.to_numpy() * settings.multiply.stimulus
        self.response = trials.response.to_numpy() * settings.multiply.response
        self.dropped: dict[str, pd.Index] = {}
        self.criteria: dict[str, str] = {}
        self.notices: list[str] = []

        # In this order, because each mistake would also trip the tests after it, with a worse message.
        if settings.units == "stop" and not settings.offset and settings.period is None:
            self._error_column()
        self._placeholders()
        if settings.units == "stop":
            self._units()
        self._circle()
        self._wild_stimuli()
        self._wild_responses()
        self._flat_cells()

    def _where(self, row: int | np.integer) -> str:
        return self.joined.place(self.trials.index[row])

    def _cell_of(self, row: int) -> str:
        return f"subject {self.trials.subject.iloc[row]!r} in condition {self.trials.condition.iloc[row]!r}"

    def _drop(self, rows: np.ndarray, reason: str, criterion: str | None = None) -> None:
        if rows.all():
            raise InputError(f"No trials are left after dropping each {reason}. Check data.columns.")
        self.dropped[reason] = self.trials.index[rows]
        if criterion:
            self.criteria[reason] = criterion
        self.trials, self.cell = self.trials[~rows], self.cell[~rows]
        self.stimulus, self.response = self.stimulus[~rows], self.response[~rows]

    def _error_column(self) -> None:
        if magnitudes.holds_errors(self.stimulus, self.response):
            raise InputError(
                f"The column {self.settings.columns.response!r} seems to hold errors (response minus stimulus): "
                f"{(self.response < 0).mean():.0%} of its values are negative, and no stimulus is. Set "
                "data.columns.response to the magnitude that was reproduced, adding the stimulus to the error if "
                "need be, or set data.units to keep if these are responses."
            )

    def _placeholders(self) -> None:
        choice, typed = self.settings.placeholders, self.trials.response.to_numpy()
        codes = magnitudes.placeholders(self.cell, self.stimulus, typed, self.settings.multiply.response)
        rows = np.isin(typed, codes)
        self.kept_codes = codes
        if not codes:
            if (zeros := typed == 0).any() and self.stimulus.min() > 0:
                self.notices.append(
                    f"{self._where(zeros.argmax())}: a response of 0 was kept{others(zeros.sum())}. If 0 means no "
                    "answer, set data.missing to 0."
                )
            return
        spelled = ", ".join(f"{code:.15g}" for code in codes)
        pile = f"{rows.sum():,} of {len(rows):,} responses are exactly {spelled}"
        if choice == "stop":
            raise InputError(
                f"{pile} (first: {self._where(rows.argmax())}), which looks like a deadline or a code for no answer. "
                f"Check that {self.settings.columns.response!r} is the right data.columns.response. Then set "
                f"data.missing to [{spelled}] to drop them, or data.placeholders to keep if they are answers."
            )
        if choice == "drop":
            self._drop(rows, "placeholder response", f"whose response was a code for no answer ({spelled})")
        else:
            self.notices.append(f"{pile}, and were not taken for a code, as data.placeholders says.")

    def _units(self) -> None:
        subjects, checked = self.trials.subject, self.settings.units_checked
        if unknown := set(checked).difference(subjects.cat.categories):
            raise InputError(f"data.units_checked names {listed(sorted(unknown))}, which is no subject.")
        # Kept codes and checked subjects are no evidence about units, so they stand in for perfect answers.
        is_checked = subjects.isin(checked).to_numpy()
        trusted = is_checked | np.isin(self.trials.response, self.kept_codes)
        stimulus, response = self.stimulus, np.where(trusted, self.stimulus, self.response)
        if ratio := magnitudes.unit_ratio(stimulus, response):
            advice = (
                "No usual change of unit explains that. Check data.columns, convert them with data.multiply.response"
            )
            if change := magnitudes.unit_change(stimulus, response, ratio):
                factor = self.settings.multiply.response / change
                advice = f"Set data.multiply.response to the true factor (probably {factor:.6g})"
            raise InputError(
                f"The responses seem to be in other units than the stimuli: their median is "
                f"{np.median(np.abs(response)):.4g} against {np.median(np.abs(stimulus)):.4g}. {advice}, or set "
                "data.units to keep if this is right."
            )
        files = [self.joined.source[self.trials.index]] if len(self.joined.sources) > 1 else []
        for group in (self.cell, *files):
            if found := magnitudes.groups_in_other_units(group, stimulus, response):
                row, people = min(found), [*checked, *subjects.iloc[sorted(found)].unique()]
                raise InputError(
                    f"The responses of {self._cell_of(row)} are {found[row]:.3g} times the stimuli, from "
                    f"{self._where(row)} on. If they are in other units, convert them. If they are real answers, set "
                    f"data.units_checked to [{listed(people, 100)}], which leaves this check on for everybody else."
                )
            if apart := magnitudes.groups_far_apart(group, np.where(is_checked, 0, stimulus)):
                large, small, ratio = apart
                people = [*checked, *min(subjects[large].unique(), subjects[small].unique(), key=len)]
                raise InputError(
                    f"Some stimuli are {ratio:.0f} times others: compare {self._where(large.argmax())} with "
                    f"{self._where(small.argmax())}. If they are in different units, convert them. If the ranges "
                    f"really differ, set data.units_checked to [{listed(people, 100)}], which leaves the checks on "
                    "units on for everybody else."
                )

    def _circle(self) -> None:
        period = self.settings.period
        if period is not None:
            if np.ptp(self.stimulus) > 1.01 * period:
                raise InputError(
                    f"The stimuli span {np.ptp(self.stimulus):g}, more than data.period ({period:g}). The period "
                    "is the full circle, in the unit of the stimuli after data.multiply."
                )
            # A wild response stays as it is: unwrapping would pass it off as a good one.
            tame = np.abs(self.response - self.stimulus) <= 2 * period
            self.response = np.where(tame, magnitudes.unwrap(self.stimulus, self.response, period), self.response)
        # Also after unwrapping: too long a period leaves the errors as they were.
        if self.settings.wrapping == "stop" and (found := magnitudes.wrapped(self.stimulus, self.response)):
            name, rows = found
            row = rows.argmax()
            raise InputError(
                f"The errors seem to wrap around a circle: {self._where(row)} answers {self.response[row]:g} to "
                f"{self.stimulus[row]:g}{others(rows.sum())}. Set data.period to {name} to unwrap them, or "
                "data.wrapping to keep if the quantity is not circular."
            )

    def _wild_stimuli(self) -> None:
        wild, fault = magnitudes.wild_stimuli(self.stimulus), "more than three times all ordinary stimuli"
        if not self.settings.offset and (codes := magnitudes.stimulus_codes(self.stimulus, self.response)).any():
            wild, fault = codes, "negative among positive stimuli and responses"
        elif self.stimulus.min() < 0:
            fault = "more than five times as far from the median as all ordinary stimuli"
        self._outliers(wild, "stimulus", fault)

    def _wild_responses(self) -> None:
        least, most = magnitudes.tame_range(self.stimulus)
        if self.settings.period is not None:
            wild = np.abs(self.response - self.stimulus) > self.settings.period
            fault = "more than two turns from its stimulus"
        elif self.stimulus.min() < 0:
            wild = (self.response < least) | (self.response > most)
            fault = f"outside {least:g} to {most:g}, which is twice the stimuli's range beyond their ends"
        else:
            largest = magnitudes.largest_stimulus(self.trials.subject.cat.codes.to_numpy(), self.stimulus)
            least = -most if self.settings.offset else least
            wild = (self.response < least) | (self.response > magnitudes.WILD * largest)
            which = "in the subject's range" if np.ptp(largest) else f"({largest[0]:g})"
            fault = f"more than {magnitudes.WILD} times the largest stimulus {which}"
            fault = f"negative or {fault}" if least == 0 else fault
        if self.settings.outliers != "drop":  # A code that the user keeps is not held against the data again.
            wild &= ~np.isin(self.trials.response, self.kept_codes)
        self._outliers(wild, "response", fault)
        if (huge := np.maximum(np.abs(self.stimulus), np.abs(self.response)) > limits.MAGNITUDE).any():
            raise InputError(
                f"{self._where(huge.argmax())} holds a number beyond {limits.MAGNITUDE:g}, which cannot be fitted. "
                "Correct it, or set data.outliers to drop."
            )

    def _outliers(self, rows: np.ndarray, role: str, fault: str) -> None:
        if not rows.any():
            return
        row = int(rows.argmax())
        finding = f"{self._where(row)}: the {role} {self.trials[role].iloc[row]:g} is {fault}{others(rows.sum())}."
        if self.settings.outliers == "stop":
            raise InputError(f"{finding} Correct it, or set data.outliers to drop or keep.")
        if self.settings.outliers == "drop":
            self._drop(rows, f"wild {role}", f"whose {role} was {fault}")
        else:
            self.notices.append(f"{finding} Kept, as data.outliers says.")

    def _flat_cells(self) -> None:
        # 0.1 + 0.2 and 0.3 are one stimulus.
        deviation = np.abs(self.stimulus - magnitudes.group_means(self.cell, self.stimulus)[self.cell])
        varies = deviation > max(1e-9 * np.abs(self.stimulus).max(), 1e-100)
        rows = (np.bincount(self.cell, varies) == 0)[self.cell]
        if rows.any() and self.settings.flat_cells == "stop":
            row = int(rows.argmax())
            raise InputError(
                f"The cell of {self._cell_of(row)} has only one stimulus value ({self.stimulus[row]:g}, in "
                f"{counted(int((self.cell == self.cell[row]).sum()), 'trial')} from {self._where(row)} on), so it has "
                "no regression index. Check data.columns, or set data.flat_cells to drop."
            )
        if rows.any():
            self._drop(rows, "trial in a cell with one stimulus value")
