"""Rows that sum up a table's other rows, and so are no points. Such a row must both say so and be so."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .table import listed, warn

TOTAL_WORDS = "total[es]?|totaal|sum|summe|somme|suma|gesamt|σ|合计|合計"
TOTAL = re.compile(rf"\W*(grand |sub-? ?|zwischen|gesamt)?({TOTAL_WORDS})\b", re.I)
STATISTICS: dict[str, Callable[..., Any]] = {
    "mean|average|avg": np.nanmean,
    "median": np.nanmedian,
    "min(imum)?": np.nanmin,
    "max(imum)?": np.nanmax,
    "count": lambda values, axis: np.isfinite(values).sum(axis),
    r"sd|st\.? ?dev|std( ?dev)?": lambda values, axis: np.nanstd(values, axis, ddof=1),
}
# Statistics are sought in this many last rows.
FOOT = 8
# A total of rounded cells differs from their sum by about this share at most.
ROUNDING = 1e-3


def summary_rows(cells: pd.DataFrame, numeric: list[str], parse: Callable[[pd.Series], np.ndarray]) -> np.ndarray:
    """Mark the rows of totals and statistics, and warn of them. ``parse`` gives a ``numeric`` column as floats."""
    found, labels = np.zeros(len(cells), bool), _labels(cells)
    if not (labels and numeric):
        return found
    values = np.column_stack([parse(cells[name]) for name in numeric])
    totals = np.array([row for row, label in labels.items() if TOTAL.match(label)], int)
    statistics = sorted(labels.keys() - set(totals))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Columns may be empty or infinite.
        found[totals] = _are_totals(values, totals, statistics)
        others = np.delete(values, [*np.flatnonzero(found), *statistics], axis=0)
        for row in statistics:
            found[row] = len(others) > 1 and _is_statistic(labels[row], values[row], others)
    if found.any():
        words, lines = [labels[row] for row in np.flatnonzero(found).tolist()], cells.index[found].tolist()
        warn(f"Left out {listed(words)} on line {listed(lines)}: totals and statistics are no points.")
    last = len(cells) - 1
    if last in totals and not found[last]:
        warn(f"Kept {labels[last]!r} on line {cells.index[last]} as a point, since it is not the sum of the others.")
    return found


def _labels(cells: pd.DataFrame) -> dict[int, str]:
    """The words that call a row a total or a statistic, by the row's position in ascending order."""
    labels: dict[int, str] = {}
    for _, column in cells.items():
        if column.dtype.kind != "O":
            continue
        texts = column.astype(str).reset_index(drop=True).dropna()
        # pandas finds the few cells with such a word far quicker than a loop would.
        candidates = texts[texts.str.contains(TOTAL_WORDS, case=False)]
        labels |= {row: cell for row, cell in candidates.items() if TOTAL.match(cell)}
        labels |= {row: cell for row, cell in texts.loc[len(cells) - FOOT :].items() if _statistic(cell)}
    return dict(sorted(labels.items()))


def _statistic(label: str) -> Callable[..., Any] | None:
    for word, compute in STATISTICS.items():
        if re.fullmatch(rf"\W*({word})\W*", label, re.I):
            return compute
    return None


def _are_totals(values: np.ndarray, rows: np.ndarray, statistics: list[int]) -> np.ndarray:
    """Whether each of these rows is the sum of those since the last such row, or of all rows that are no totals."""
    terms = np.nan_to_num(values, posinf=0, neginf=0)
    own = terms[rows]
    terms[rows] = terms[statistics] = 0
    running = np.cumsum(terms, axis=0)
    subtotals = np.diff(running[rows], axis=0, prepend=0)
    # Neighbouring rows often share most of their cells, such as a date, so the total of one row must be its copy.
    is_copy = ((own == terms[rows - 1]) | (own == 0)).all(axis=1) & own.any(axis=1)
    has_one_term = np.diff(rows, prepend=-1) == 2
    found = np.where(has_one_term, is_copy, _agree(own, subtotals)) | _agree(own, running[-1])
    # A row that is only called Total, as a firm may be, counts towards the real total.
    return found | _agree(own, running[-1] + own[~found].sum(axis=0) - own)


def _agree(rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Whether most numbers of each row are these sums. A row of totals may give the average of a column of rates."""
    is_sum = np.isclose(rows, sums, rtol=ROUNDING, atol=0) & (rows != 0)
    return 2 * is_sum.sum(axis=1) > (rows != 0).sum(axis=1)


def _is_statistic(label: str, row: np.ndarray, others: np.ndarray) -> bool:
    """Whether all the row's numbers are the statistic that the label names, to the digits that the row shows."""
    compute, given = _statistic(label), np.isfinite(row)
    if compute is None or not given.any():
        return False
    decimals = [len(np.format_float_positional(number).partition(".")[2]) for number in row[given]]
    slack = 0.5 / 10.0 ** np.array(decimals)
    if compute in (np.nanmin, np.nanmax):  # A person called Max may be close to the greatest.
        slack = np.minimum(slack, ROUNDING * np.abs(row[given]))
    return bool((np.abs(row[given] - compute(others[:, given], axis=0)) <= slack + 1e-12 * np.abs(row[given])).all())
