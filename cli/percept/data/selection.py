"""Which rows are used, and why the others are not."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from percept.data.column import is_among, spelled
from percept.data.header import folded
from percept.data.joined import Joined
from percept.data.rules import Rule, parse_rule
from percept.data.wording import listed, others, quoted
from percept.errors import InputError
from percept.report.content import counted

_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_TRUTH = {"true": 1.0, "false": 0.0}
_STATISTIC = (
    r"(grand |overall )?(mean|average|avg|median|m|s\.?d|st(d|andard)?\.? ?(dev(iation)?|err(or)?)?|s\.?e\.?m?"
    r"|var(iance)?|sum|total|count|n|min(imum)?|max(imum)?|mittelwert|moyenne|media)[.:= ]*(\(.*\))?"
)
_SUMMARY_ROWS = 12


class Selection:
    """Masks over all rows: `trial` holds a trial, `kept` also passes `data.keep`, and `used` can also be scored."""

    def __init__(self, joined: Joined, require_listed: Callable[[np.ndarray], None]) -> None:
        self.joined, self.request, self.settings = joined, joined.request, joined.request.settings
        self.used = np.ones(len(joined), bool)
        self.dropped: Counter[str] = Counter()
        *self.design, self.measured = self.request.numbers
        self.absent = {role: np.isnan(joined.numbers(name)) for role, name in self.request.numbers.items()}
        self.undesigned = np.any([self.absent[role] for role in self.design] or [np.zeros_like(self.used)], axis=0)
        self._drop_other_rows()
        self._drop_endings()
        self.trial = self.used & ~self.undesigned
        for text in sorted(self.settings.keep, key=lambda text: folded(parse_rule(text).column) in joined.looked_up):
            if folded(parse_rule(text).column) in joined.looked_up:
                require_listed(self.used)
            self._keep(text)
        self.kept = self.used.copy()
        self._drop_missing()
        self._require_numbers()
        require_listed(self.used)

    def drop(self, rows: np.ndarray, reason: str, naming: str = "") -> None:
        rows = rows & self.used
        if count := int(rows.sum()):
            self.dropped[reason] += count
            self.used &= ~rows
            if naming:
                self.request.notices.append(f"{self.joined.place(rows.argmax())} {naming}{others(count)}.")

    def _test(self, name: str, rows: np.ndarray, pattern: str) -> np.ndarray:
        """Those of a few rows whose cell matches, without examining the whole column."""
        found, matches = rows.copy(), re.compile(pattern, re.IGNORECASE).fullmatch
        found[rows] = [bool(matches(spelled(cell).strip())) for cell in self.joined.cells[folded(name)][rows]]
        return found

    def _drop_other_rows(self) -> None:
        """Empty rows, repeated headers, and the instruction screens of PsychoPy and jsPsych."""
        other = np.all([self.absent[role] for role in self.design or [self.measured]], axis=0)
        # jsPsych keeps a screen's HTML in `stimulus` and the number of the pressed button in `response`.
        if "trial_type" not in self.joined.own:
            other &= self.absent[self.measured]
        empty = other
        for name in self.joined.own:
            empty = self._test(name, empty, "")
        self.used &= ~empty
        other = other & ~empty
        if other.any():
            self._drop_headers(other)
        for role in self.design:
            # "8 cm" is a mistyped number, not an instruction.
            other &= ~self._test(self.request.numbers[role], other, r"[+-]?([.,]?\d.{0,20}|inf)|#[a-z/0]+[!?]")
        self.drop(other, f"not a trial (no {' or '.join(self.design or [self.measured])})")

    def _drop_headers(self, rows: np.ndarray) -> None:
        def holds(name: str, names: list[str]) -> np.ndarray:
            return rows & is_among(self.joined.text(name), (*names, *(f"\ufeff{each}" for each in names)))

        headers = np.all([holds(name, self.joined.own) for name in self.request.numbers.values()], axis=0)
        in_place = np.all([holds(name, [name, folded(name)]) for name in self.request.wanted], axis=0)
        if (moved := headers & ~in_place).any():
            raise InputError(
                f"{self.joined.place(moved.argmax())} is a second header, with its columns in another "
                "order. Keep the parts in separate files, which are joined by column name."
            )
        self.drop(headers, "repeated header")

    def _drop_endings(self) -> None:
        """Rows such as `Mean` below the trials, and a last row that a crash left unfinished."""
        joined, rows = self.joined, np.flatnonzero(self.used)
        last, ending = np.zeros_like(self.used), np.zeros_like(self.used)
        for own in np.split(rows, np.searchsorted(rows, joined.starts[1:-1])):
            last[own[-1:]] = True
            ending[own[len(own) - min(_SUMMARY_ROWS, len(own) // 3) :]] = True
        labels = [name for names in self.request.labels.values() for name in names if folded(name) in joined.own]
        unlabelled = [joined.text(name) == "" for name in labels]
        counters = [pd.Series(joined.text(name)) for name in joined.own if joined.counts_up(name)]
        unnumbered = [~counter.str.fullmatch(r"[\d.]+") for counter in counters]
        suspect = self.used & np.any([ending, self.undesigned, *unlabelled, *unnumbered], axis=0)
        summary = np.zeros_like(suspect)
        for name in set(joined.own) - {folded(self.request.numbers[self.measured])}:
            if (words := self._test(name, suspect, _STATISTIC)).any():
                # A subject's initials may be SD, and a condition may be max, but those come again and again.
                codes = joined.text(name).codes
                is_label = np.isin(codes, codes[self.used & ~suspect]) | (codes == np.roll(codes, 1))
                summary |= words & ~is_label & (codes != np.roll(codes, -1))
        self.drop(summary, "summary row", naming="was left out as a summary of the trials")
        gaps = [self._test(self.request.numbers[role], last, "") for role in self.design]
        gaps.append(np.all(unlabelled, axis=0) if len(unlabelled) > 1 else np.zeros_like(last))
        self.drop(last & np.any(gaps, axis=0), "cut off", naming="was left out as unfinished")

    def _keep(self, text: str) -> None:
        rule, before = parse_rule(text), self.used.copy()
        if rule.operator in _COMPARE:
            words = self.joined.unreadable(rule.column, self.used, self.settings.missing)
            if words.any() and self.settings.unreadable == "stop":
                raise InputError(
                    f"{self.joined.describe_text(rule.column, words)} So data.keep cannot test {quoted(text)}. "
                    "Correct the file, or set data.unreadable to drop."
                )
            passes = _COMPARE[rule.operator](self.joined.numbers(rule.column), rule.values[0].number or 0.0)
        else:
            passes = self._is_among(rule) == (rule.operator == "in")
        self.drop(~passes, f"fails {text}")
        if before.any() and not self.used.any():
            seen = self.joined.text(rule.column)[before].unique()
            raise InputError(f"No row passes {quoted(text)} in data.keep. The column holds {listed(seen)}.")

    def _is_among(self, rule: Rule) -> np.ndarray:
        column, found = self.joined.text(rule.column), np.zeros_like(self.used)
        for value in rule.values:
            equal, alike = column == value.text, is_among(column, [value.text])
            # Programs write the same flag as 1, 1.0, True or TRUE.
            number = _TRUTH.get(value.text.lower(), value.number)
            if number is not None:
                words = tuple(word for word, truth in _TRUTH.items() if truth == number)
                equal = alike | (self.joined.numbers(rule.column) == number) | is_among(column, words)
            elif self.settings.case == "merge":
                equal = alike
            elif self.settings.case == "stop" and (near := alike & ~equal & self.used).any():
                raise InputError(
                    f"{self.joined.place(near.argmax(), rule.column)}: {quoted(column[near.argmax()])} differs only in "
                    f"case from {quoted(value.text)} in data.keep. Correct the rule, or set data.case to merge or keep."
                )
            if value.text and not equal.any():
                self.request.notices.append(
                    f"data.keep names {quoted(value.text)}, which {quoted(rule.column)} never holds."
                )
            found |= equal
        return found

    def _drop_missing(self) -> None:
        name, before = self.request.numbers[self.measured], int(self.used.sum())
        is_word = self.joined.unreadable(name, self.used, self.settings.missing)
        self.drop(self.absent[self.measured] & ~is_word, f"no {self.measured}")
        for code in self.settings.missing:
            self.drop(self.joined.numbers(name) == pd.to_numeric(code, errors="coerce"), f"{self.measured} is {code}")
        if (lost := before - int(self.used.sum())) > before / 5:
            self.request.notices.append(
                f"{counted(lost, 'trial')} of {before:,} have no {self.measured}. Check that {quoted(name)} "
                "holds it in every condition."
            )

    def _require_numbers(self) -> None:
        words = {role: self.joined.unreadable(name, self.used) for role, name in self.request.numbers.items()}
        found = [
            self.joined.describe_text(self.request.numbers[role], rows) for role, rows in words.items() if rows.any()
        ]
        if found and self.settings.unreadable == "stop":
            raise InputError(
                f"{' '.join(found)} Correct the file, or set data.unreadable to drop. A word that means no "
                f"{self.measured} belongs in data.missing."
            )
        for role, rows in words.items():
            self.drop(rows, f"unreadable {role}")
        for role in self.design:
            if (absent := self.absent[role] & self.used).any():
                raise InputError(
                    f"{self.joined.place(absent.argmax())} has a {self.measured} but no {role} in column "
                    f"{quoted(self.request.numbers[role])}{others(absent.sum())}. Fill it in, or leave it out with "
                    "data.keep."
                )
