"""From a table's numbers to magnitudes that can be fitted, stopping at believable mistakes."""

import numpy as np

from percept.data.table import Table
from percept.data.wording import others
from percept.errors import InputError
from percept.paradigms.magnitude import magnitudes
from percept.paradigms.magnitude.settings import TrialSettings
from percept.report.content import counted
from percept_models.groups import Groups


def _times(values: np.ndarray, factor: float) -> np.ndarray:
    return values if factor == 1 else values * factor


class Screening:
    """Holds the trials that are left. `rows` are their places in the table."""

    def __init__(self, table: Table, cell: np.ndarray, settings: TrialSettings) -> None:
        self.table, self.settings, self.cells = table, settings, Groups(cell)
        self.rows: range | np.ndarray = range(len(cell))
        self.typed = table.coded["response"].to_numpy()
        self.stimulus = _times(table.coded["stimulus"].to_numpy(), settings.multiply.stimulus)
        self.response = _times(self.typed, settings.multiply.response)
        self.dropped = dict(table.dropped)
        self.notices = list(table.notices)

        # In this order, because each mistake would also trip the tests after it, with a worse message.
        self._placeholders()
        if settings.units == "stop":
            self._units()
        self._circle()
        self._wild_values()
        self._offset()
        self._flat_cells()

    def _where(self, row: int | np.integer) -> str:
        return self.table.where(self.rows[row])

    def _cell_of(self, row: int) -> str:
        labels = self.table.coded.iloc[self.rows[row]]
        return f"subject {labels['subject']!r} in condition {labels['condition']!r}"

    def _drop(self, rows: np.ndarray, reason: str) -> None:
        if rows.all():
            raise InputError(f"No trials are left after dropping each {reason}. Check data.columns.")
        self.dropped[reason] = int(rows.sum())
        self.rows, self.cells = np.asarray(self.rows)[~rows], Groups(self.cells.codes[~rows])
        self.typed, self.stimulus, self.response = self.typed[~rows], self.stimulus[~rows], self.response[~rows]

    def _placeholders(self) -> None:
        choice, factor = self.settings.placeholders, self.settings.multiply.response
        codes = magnitudes.placeholders(self.cells, self.stimulus, self.typed, factor)
        rows = np.isin(self.typed, codes)
        # Codes that the user keeps are not held against the data again, as wild values or other units.
        self.kept_codes = codes
        if not codes:
            zeros = self.typed == 0
            if zeros.any() and self.stimulus.min() > 0:
                self.notices.append(
                    f"{self._where(zeros.argmax())}: a response of 0 was kept{others(zeros.sum())}. If 0 means no "
                    "answer, set data.missing to 0."
                )
            return
        spelled = ", ".join(f"{code:g}" for code in codes)
        pile = f"{rows.sum():,} of {len(rows):,} responses are exactly {spelled}"
        if choice == "stop":
            raise InputError(
                f"{pile} (first: {self._where(rows.argmax())}), which looks like a code for no answer. Check "
                f"that {self.settings.columns.response!r} is the right data.columns.response. Then set "
                f"data.missing to [{spelled}] to drop them, or data.placeholders to keep if they are answers."
            )
        if choice == "drop":
            self._drop(rows, "placeholder response")
        else:
            self.notices.append(f"{pile}, and were kept as answers.")

    def _units(self) -> None:
        if self.kept_codes and self.settings.placeholders == "keep":
            # Kept codes are no evidence about units, so each stands in for a perfect answer.
            response = np.where(np.isin(self.typed, self.kept_codes), self.stimulus, self.response)
        else:
            response = self.response
        stimulus = self.stimulus
        remedy = "or set data.units to keep if this is right."
        if ratio := magnitudes.unit_ratio(stimulus, response):
            raise InputError(
                f"The responses seem to be in other units than the stimuli: their median is "
                f"{np.median(np.abs(response)):.4g} against {np.median(np.abs(stimulus)):.4g}. Set "
                f"data.multiply.response to the true factor (the medians suggest about "
                f"{self.settings.multiply.response / ratio:.3g}), {remedy}"
            )
        files = [Groups(self.table.source[np.asarray(self.rows)])] if self.table.source[-1] > 0 else []
        for groups in (self.cells, *files):
            if found := magnitudes.group_in_other_units(groups, stimulus, response):
                row = found[0]
                raise InputError(
                    f"The responses of {self._cell_of(row)} seem to be in other units: from {self._where(row)} "
                    f"on, they are {found[1]:.3g} times the stimuli. Convert them, {remedy}"
                )
            if apart := magnitudes.groups_far_apart(groups, stimulus):
                large, small = map(self._where, apart[:2])
                raise InputError(
                    f"Parts of the data seem to be in different units: stimuli from {large} on are "
                    f"{apart[2]:.0f} times those from {small} on. Convert them, {remedy}"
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

    def _wild_values(self) -> None:
        odd = magnitudes.wild_stimuli(self.stimulus)
        self._outliers(odd, "stimulus", f"more than {magnitudes.WILD} times all ordinary stimuli")
        largest = magnitudes.sizes(self.stimulus).max()
        answers = ~np.isin(self.typed, self.kept_codes)
        if self.settings.period is not None:
            wild = np.abs(self.response - self.stimulus) > self.settings.period
            self._outliers(wild & answers, "response", "more than two turns from its stimulus")
            return
        wild = magnitudes.sizes(self.response) > magnitudes.WILD * largest
        fault = f"more than {magnitudes.WILD} times the largest stimulus ({largest:g})"
        if self.stimulus.min() > 0 and not self.settings.offset and (negative := self.response < 0).any():
            wild |= negative
            fault = "negative" if negative[wild.argmax()] else fault
        self._outliers(wild & answers, "response", fault)

    def _outliers(self, rows: np.ndarray, role: str, fault: str) -> None:
        if not rows.any():
            return
        row = int(rows.argmax())
        value = self.table.coded[role].iloc[self.rows[row]]
        finding = f"{self._where(row)}: the {role} {value:g} is {fault}{others(rows.sum())}."
        if self.settings.outliers == "stop":
            raise InputError(f"{finding} Correct it, or set data.outliers to drop or keep.")
        if self.settings.outliers == "drop":
            self._drop(rows, f"wild {role}")
        else:
            self.notices.append(f"{finding} Kept, as data.outliers says.")

    def _offset(self) -> None:
        offset, row = self.settings.offset, int(self.stimulus.argmin())
        if self.stimulus[row] + offset < 0:
            raise InputError(
                f"{self._where(row)}: the stimulus {self.stimulus[row] + offset:g} is negative"
                f"{' after data.offset' * bool(offset)}, and the model fits positive magnitudes. Set data.offset "
                f"above {-self.stimulus[row]:g}; it is added to stimuli and responses."
            )
        if offset:
            self.stimulus, self.response = self.stimulus + offset, self.response + offset

    def _flat_cells(self) -> None:
        cell = self.cells.codes
        span = self.cells.reduce(np.maximum, self.stimulus) - self.cells.reduce(np.minimum, self.stimulus, np.inf)
        # 0.1 + 0.2 and 0.3 are one stimulus.
        flat = (self.cells.sizes > 0) & (span <= max(1e-9 * self.stimulus.max(), 1e-100))
        if not flat.any():
            return
        rows = flat[cell]
        if self.settings.flat_cells == "stop":
            row = int(rows.argmax())
            raise InputError(
                f"The cell of {self._cell_of(row)} has only one stimulus value ({self.stimulus[row]:g}, in "
                f"{counted(int(self.cells.sizes[cell[row]]), 'trial')} from {self._where(row)} on), so it has "
                "no regression index. Check data.columns, or set data.flat_cells to drop."
            )
        self._drop(rows, "trial in a cell with one stimulus value")
