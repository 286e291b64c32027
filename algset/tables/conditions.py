"""Conditions on one column that tell in which rows a regime holds."""

import keyword
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from ..polynomials.arrays import Mask
from .frames import is_comparable

Value = str | bool | int | float

COMPARISONS: dict[str, Any] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": pd.Series.isin,
}
_MOST_LISTED, _MOST_VALUES = 12, 60
# A condition may be wrong in this share of the rows on the smaller side.
_ERRORS = 0.05
_ISO_DATE = re.compile(r"\d{4}-\d\d.*")


class Clause(NamedTuple):
    """One of the ``COMPARISONS``, and the value to compare with, which is a list for "in"."""

    comparison: str
    value: Value | list[Value]


@dataclass(frozen=True)
class Condition:
    """Clauses about one ``column``, which must all hold. It is kept as data, so that no text is ever evaluated.

    >>> Condition("kind of sale", (Clause("in", ["trade", "o'clock"]),)).text()
    '`kind of sale` in [\\'trade\\', "o\\'clock"]'
    """

    column: str
    clauses: tuple[Clause, ...]

    def text(self) -> str:
        """Return the condition as an expression for ``DataFrame.eval`` and ``DataFrame.query``."""
        name = self.column
        if not name.isidentifier() or keyword.iskeyword(name):
            name = "`" + name.replace("`", "``") + "`"
        # pandas looks for backticks before it reads strings.
        return " and ".join(
            f"{name} {comparison} " + repr(value).replace("`", r"\x60") for comparison, value in self.clauses
        )

    def holds(self, frame: pd.DataFrame) -> Mask:
        """Return whether each row meets the condition. A row with an empty cell does not."""
        column = frame[self.column]
        meets = column.notna().to_numpy(bool, copy=True)
        for comparison, value in self.clauses:
            bound = pd.Timestamp(value) if column.dtype.kind == "M" and isinstance(value, str) else value
            meets[meets] = COMPARISONS[comparison](column[meets], bound).to_numpy(bool)
        return meets


def find_condition(frame: pd.DataFrame, inside: Mask, columns: Sequence[str]) -> Condition | None:
    """Return a condition that is true of the rows ``inside`` and of no others, but for a few, or None.

    Of conditions that are equally good, that on the earliest of the ``columns`` is taken.
    """
    smaller = min(inside.sum(), (~inside).sum())
    if smaller < 5:
        return None
    best, most = None, 0.0
    for name in columns:
        present = frame[name].notna().to_numpy()
        if present.mean() < 0.5:
            continue
        own = inside[present]
        for clauses, price in _candidates(frame[name][present], own):
            condition = Condition(name, clauses)
            meets = condition.holds(frame)[present]
            # Wrong rows break a regime wherever they are, so a few among those that meet the condition are expected.
            errors = np.sum(own & ~meets) + max(np.sum(meets & ~own) - 0.02 * meets.sum(), 0)
            saving = len(own) * entr([own.mean(), 1 - own.mean()]).sum() - np.log(len(own)) * np.sum(meets != own) / 2
            evidence = saving - price - np.log(len(columns)) - 8
            if errors <= _ERRORS * smaller and meets[~own].mean() < 0.5 and evidence > most + 3:
                best, most = condition, evidence
    return best


def _candidates(column: pd.Series, inside: Mask) -> Iterator[tuple[tuple[Clause, ...], float]]:
    """Yield the best list of values and the best interval of a column without gaps, each with its price in nats."""
    if not is_comparable(column):
        return
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    codes, values = pd.factorize(column.astype(object) if is_category else column, sort=not is_category)
    balance = np.bincount(codes, np.where(inside, 1, -1))
    if len(values) <= _MOST_VALUES:
        chosen, others = values[balance > 0].tolist(), values[balance <= 0].tolist()
        if all(isinstance(value, Value) for value in (*chosen, *others)) and chosen and others:
            if len(chosen) == 1:
                yield (Clause("==", chosen[0]),), np.log(len(values))
            elif len(others) == 1 and column.dtype.kind not in "iuf":
                yield (Clause("!=", others[0]),), np.log(len(values))
            elif len(chosen) <= _MOST_LISTED:
                yield (Clause("in", chosen),), len(values) * np.log(2) + 4 * len(chosen)
    is_date_text = all(isinstance(value, str) and _ISO_DATE.fullmatch(value) for value in values[:20])
    if not is_category and len(values) > 2 and (column.dtype.kind in "iufM" or is_date_text):
        # The best interval is the run of values with the greatest balance.
        totals = np.r_[0, np.cumsum(balance)]
        stop = int(np.argmax(totals - np.minimum.accumulate(totals)))
        start = int(totals[: stop + 1].argmin())
        ends = [(start, (">", ">=")), (stop, ("<=", "<"))]
        clauses = tuple(
            _bound(values[place - 1], values[place], signs) for place, signs in ends if 0 < place < len(values)
        )
        if clauses and totals[stop] - totals[start] > inside.sum() / 2:
            yield clauses, len(clauses) * np.log(len(values))


def _bound(below: Any, above: Any, comparisons: tuple[str, str]) -> Clause:
    """Return a clause that parts two neighbouring values at the roundest number.

    The first of the ``comparisons`` is for a bound that may equal the lower value, and the second for the upper.
    """
    if isinstance(above, str | pd.Timestamp):
        return Clause(comparisons[1], str(above).removesuffix(" 00:00:00"))
    below, above = float(below), float(above)
    for digits in range(1, 18):
        bound = float(f"{(below + above) / 2:.{digits}g}")
        if below <= bound <= above:
            break
    return Clause(comparisons[0] if bound < above else comparisons[1], int(bound) if bound.is_integer() else bound)
