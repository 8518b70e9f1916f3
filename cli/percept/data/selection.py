"""Which rows are used, and why the others are not."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from percept.data.header import folded
from percept.data.joined import Joined
from percept.data.numbers import is_missing, mask
from percept.data.rules import Rule, parse_rule
from percept.data.wording import listed, others, quoted
from percept.errors import InputError
from percept.report.content import counted

_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_TRUTH = {"true": 1.0, "false": 0.0}


class Selection:
    """`used` marks the rows that are left, and `dropped` counts the others by reason."""

    def __init__(self, joined: Joined) -> None:
        self.joined, self.request = joined, joined.request
        self.used = np.ones(len(joined), bool)
        self.dropped: Counter[str] = Counter()
        *self.design, self.measured = self.request.numbers
        self._drop_other_rows()
        for rule in self.request.settings.keep:
            self._keep(rule)
        self._drop_missing()
        self._require_numbers()

    def _drop(self, rows: np.ndarray, reason: str) -> None:
        if count := int((rows & self.used).sum()):
            self.dropped[reason] += count
            self.used &= ~rows

    def _no_number(self, role: str) -> np.ndarray:
        return np.isnan(self.joined.numbers(self.request.numbers[role]))

    def _among(self, rows: np.ndarray, flags: np.ndarray) -> np.ndarray:
        """Spread flags that were computed for some rows only over all rows."""
        spread = rows.copy()
        spread[rows] = flags
        return spread

    def _text(self, role: str, rows: np.ndarray) -> pa.ChunkedArray:
        return self.joined.text(self.request.numbers[role]).filter(rows)

    def _drop_other_rows(self) -> None:
        """Empty rows, repeated headers, and the instruction screens of PsychoPy and jsPsych."""
        other = np.logical_and.reduce([self._no_number(role) for role in self.design or [self.measured]])
        if not other.any():
            return
        # jsPsych keeps a screen's HTML in `stimulus` and the number of the pressed button in `response`.
        if "trial_type" not in self.joined.shared:
            other &= self._no_number(self.measured)
        empty = other
        for column in self.joined.shared.values():
            empty = self._among(empty, mask(pc.equal(pc.utf8_trim_whitespace(column.filter(empty)), "")))
        self.used &= ~empty
        other = other & ~empty
        self._drop_headers(other)
        for role in self.design:
            # "8 cm" is a mistyped number, not an instruction.
            mistyped = pc.match_substring_regex(self._text(role, other), r"(?i)^\s*[+-]?([.,]?\d.{0,20}|inf)$")
            other = self._among(other, ~mask(mistyped))
        self._drop(other, f"not a trial (no {' or '.join(self.design or [self.measured])})")

    def _drop_headers(self, rows: np.ndarray) -> None:
        def holds(role: str, names: list[str]) -> np.ndarray:
            text = pc.utf8_lower(pc.utf8_trim(self._text(role, rows), " \t\ufeff"))
            return self._among(rows, mask(pc.is_in(text, pa.array(names, pa.string()))))

        numbers = self.request.numbers
        same = np.logical_and.reduce([holds(role, [folded(name)]) for role, name in numbers.items()])
        moved = np.logical_and.reduce([holds(role, list(self.joined.shared)) for role in numbers]) & ~same
        for name in self.request.wanted if same.any() else []:
            values = self.joined.text(name).filter(same).to_pylist()
            moved |= self._among(same, np.array([folded(value) != folded(name) for value in values]))
        if moved.any():
            raise InputError(
                f"{self.joined.place(int(moved.argmax()))} is a second header, with its columns in another "
                "order. Keep the parts in separate files, which are joined by column name."
            )
        self._drop(same, "repeated header")

    def _keep(self, text: str) -> None:
        rule = parse_rule(text)
        before = self.used.copy()
        if rule.operator in _COMPARE:
            values = self.joined.numbers(rule.column)
            self._refuse_text(rule.column, np.isnan(values), f"so data.keep cannot test {quoted(text)}")
            passes = _COMPARE[rule.operator](values, rule.values[0].number or 0.0)
        else:
            found = self._is_among(rule)
            passes = found if rule.operator == "in" else ~found
        self._drop(~passes, f"fails {text}")
        if before.any() and not self.used.any():
            seen = self.joined.text(rule.column).filter(before).unique()[:9].to_pylist()
            raise InputError(f"No row passes {quoted(text)} in data.keep. The column holds {listed(seen)}.")

    def _is_among(self, rule: Rule) -> np.ndarray:
        text = pc.utf8_trim_whitespace(self.joined.text(rule.column))
        lower = pc.utf8_lower(text)
        found = np.zeros(len(text), bool)
        for value in rule.values:
            equal = mask(pc.equal(text, value.text))
            alike = mask(pc.equal(lower, value.text.lower()))
            # Programs write the same flag as 1, 1.0, True or TRUE.
            number = _TRUTH.get(value.text.lower(), value.number)
            if number is not None:
                words = pa.array([word for word, truth in _TRUTH.items() if truth == number], pa.string())
                equal = alike | (self.joined.numbers(rule.column) == number) | mask(pc.is_in(lower, words))
            elif self.request.settings.case == "merge":
                equal = alike
            elif self.request.settings.case == "stop" and (near := alike & ~equal & self.used).any():
                row = int(near.argmax())
                raise InputError(
                    f"{self.joined.place(row)}: {self.joined.value(rule.column, row)} differs only in case from "
                    f"{quoted(value.text)} in data.keep. Correct the rule, or set data.case to merge or keep."
                )
            if value.text and not equal.any():
                self.request.notices.append(
                    f"data.keep names {quoted(value.text)}, which {quoted(rule.column)} never holds."
                )
            found |= equal
        return found

    def _drop_missing(self) -> None:
        name, codes = self.request.numbers[self.measured], tuple(self.request.settings.missing)
        before = int(self.used.sum())
        rows = self._no_number(self.measured) & self.used
        if rows.any():
            absent = self._among(rows, is_missing(self._text(self.measured, rows), codes))
            self._drop(absent, f"no {self.measured}")
        for code in codes:
            try:
                self._drop(self.joined.numbers(name) == float(code), f"{self.measured} is {code}")
            except ValueError:
                continue  # a word, which was matched above
        if (lost := before - int(self.used.sum())) > before / 5:
            self.request.notices.append(
                f"{counted(lost, 'trial')} of {before:,} have no {self.measured}. Check that {quoted(name)} "
                "holds it in every condition."
            )

    def _require_numbers(self) -> None:
        for role, name in self.request.numbers.items():
            absent = self._no_number(role) & self.used
            remedy = "list it in data.missing" if role == self.measured else "leave it out with data.keep"
            self._refuse_text(name, absent, f"which the {role} must be. Correct it, or {remedy}")
            if absent.any():
                raise InputError(
                    f"{self.joined.place(int(absent.argmax()))} has a {self.measured} but no {role} in column "
                    f"{quoted(name)}{others(absent.sum())}. Fill it in, or leave it out with data.keep."
                )

    def _refuse_text(self, name: str, no_number: np.ndarray, consequence: str) -> None:
        rows = no_number & self.used
        if rows.any() and (words := self._among(rows, ~is_missing(self.joined.text(name).filter(rows)))).any():
            row = int(words.argmax())
            raise InputError(
                f"{self.joined.place(row)}, column {quoted(name)}: {self.joined.value(name, row)}"
                f"{others(words.sum())} is not a finite number, {consequence}."
            )
